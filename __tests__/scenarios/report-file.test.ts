import { describe, expect, test } from 'vitest';
import { MINUTE } from '../sim/clock.js';
import { aksUpgrade } from '../support/aks-world.js';
import { eksUpgrade } from '../support/eks-world.js';
import { expectChainToComplete, expectFailure, workerWrites } from '../support/expectations.js';
import { recover } from '../support/recover.js';
import { surging } from '../support/surging.js';
import { lagging, upgrading } from '../support/upgrading.js';
import { gkeMerged, ibmMerged, onePool, rkeMerged } from '../support/workload-worlds.js';

const reportOf = (job) => JSON.parse(job.report);
const clusterOf = (job) => reportOf(job).clusters[0];
const resultsOf = (items) => items.map(({ result }) => result).sort();
const on = (minor) => ({ version: expect.stringMatching(`^v?${minor}\\.`) });
const UPGRADED = { before: on('1.31'), after: on('1.32'), result: 'upgraded' };

function expectTimes({ startedAt, endedAt }, jobs) {
  const times = [
    jobs[0].startedAt,
    Date.parse(startedAt),
    Date.parse(endedAt),
    jobs.at(-1).endedAt,
  ];
  expect(times.every(Number.isFinite)).toBe(true);
  expect(times.toSorted((a, b) => a - b)).toEqual(times);
  expect(times[2] - times[1]).toBeGreaterThan(MINUTE);
}

test('on VPC it has the master, each pool, and each worker with the one that replaced it', async () => {
  const { world, cluster } = upgrading();
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(reportOf(jobs.at(-1))).toMatchObject({
    format: 1,
    rollout: 'infra',
    commit: jobs[0].run.sha,
    status: 'complete',
    failureReason: null,
    events: [
      { event: 'started', by: jobs[0].run.actor, trigger: 'push' },
      { event: 'completed', by: null, run: expect.stringMatching(`/${jobs.at(-1).run.id}$`) },
    ],
  });
  const { master, pools, workers } = clusterOf(jobs.at(-1));
  expect(pools.map(({ name }) => name)).toEqual(['default', 'edge']);
  expect(workers.map(({ id }) => id).sort()).toEqual(cluster.ids.toSorted());
  const successors = workers.map(({ replacedBy }) => replacedBy);
  expect(successors.sort()).toEqual(cluster.workers.map(({ id }) => id).sort());
  for (const item of [master, ...pools, ...workers]) {
    expect(item).toMatchObject(UPGRADED);
    expectTimes(item, jobs);
  }
  for (const { id, startedAt } of workers) {
    const { at } = workerWrites(world.cloud).find(({ worker }) => worker === id);
    expect(Math.abs(at - Date.parse(startedAt))).toBeLessThan(10 * MINUTE);
  }

  for (const job of jobs.slice(0, -1)) {
    const done = clusterOf(job).workers.filter(({ result }) => result === 'upgraded');
    expect(clusterOf(job).workers).toHaveLength(6);
    expect(done.length).toBeLessThanOrEqual(Number(job.outputs['workers-upgraded']));
  }
  for (const [later] of [await world.byHand('status'), await world.watchdog()])
    expect(reportOf(later)).toMatchObject({
      status: 'complete',
      clusters: [clusterOf(jobs.at(-1))],
    });
});

test.each([
  ['classic', { classic: true }],
  ['VPC', {}],
])('over two minors on %s, each worker has one entry', async (_, spec) => {
  const { world } = ibmMerged({}, '1.33', { ...spec, workers: '1.30' });
  const { master, workers } = clusterOf((await world.settle()).at(-1));
  expect(master).toMatchObject({ ...UPGRADED, after: on('1.33') });
  const one = { result: 'upgraded', before: on('1.30'), after: on('1.33') };
  expect(workers).toMatchObject([one, one]);
});

test('a surge adds workers and removes others, and upgrades the pool', async () => {
  const { world } = surging({}, onePool(2));
  const jobs = await world.settle();
  const { master, pools, workers } = clusterOf(jobs.at(-1));
  const [removed, added] = [
    { result: 'removed', before: on('1.31'), after: null },
    { result: 'added', before: null, after: on('1.32') },
  ];
  expect(workers).toMatchObject([removed, removed, added, added]);
  expect([master, ...pools]).toMatchObject([{ result: 'unchanged', startedAt: null }, UPGRADED]);
  for (const worker of workers) expectTimes(worker, jobs);
});

test('a failed canary has its cause, and the others are pending or skipped', async () => {
  const pools = ['default', 'gpu'].map((name) => ({ name, perZone: 2 }));
  const { world } = lagging({ pools: 'gpu: skip', 'health-check': 'check' }, { zones: 1, pools });
  world.shell.scripts.check = () => ({ code: 1 });
  const last = (await world.settle()).at(-1);
  expectFailure(last, 'unhealthy', /health-check/);
  const cluster = clusterOf(last);
  expect(resultsOf(cluster.workers)).toEqual(['failed', 'pending', 'skipped', 'skipped']);
  expect(resultsOf(cluster.pools)).toEqual(['failed', 'skipped']);
  expect(cluster.workers.find(({ result }) => result === 'failed').cause).toContain('health-check');
  expect(reportOf(last).events.at(-1)).toMatchObject({
    event: 'failed',
    failureReason: 'unhealthy',
  });
});

test.each([
  ['GKE', () => gkeMerged()],
  ['EKS', () => eksUpgrade({}, { inputs: { 'time-budget': '5h' } })],
  ['AKS', () => aksUpgrade({}, { inputs: { 'time-budget': '5h' } })],
  ['RKE', () => rkeMerged()],
])('on %s it has the master, the pools and their nodes', async (_, merged) => {
  const { world } = merged();
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  const { master, pools, workers } = clusterOf(jobs.at(-1));
  for (const item of [master, ...pools]) {
    expect(item).toMatchObject({
      result: 'upgraded',
      after: { version: expect.stringContaining('1.32') },
    });
    expectTimes(item, jobs);
  }
  const versions = (key) => workers.flatMap((worker) => worker[key] ?? []);
  const total = Number(jobs.at(-1).outputs['workers-total']);
  expect(versions('before')).toMatchObject(Array(total).fill(on('1.31')));
  expect(versions('after')).toMatchObject(Array(total).fill(on('1.32')));
});

test('a dead run costs no entry', async () => {
  const { world, cluster } = ibmMerged();
  world.executor.crashAfter(() => workerWrites(world.cloud).length > 0);
  await world.settle();
  await recover(world);
  const { master, workers } = clusterOf(world.jobs.at(-1));
  expect(master).toMatchObject(UPGRADED);
  const old = workers.filter(({ before }) => before);
  expect(old).toMatchObject(cluster.ids.map((id) => ({ id, before: on('1.31') })));
  expect(workers.flatMap(({ after }) => after ?? [])).toMatchObject([on('1.32'), on('1.32')]);
});

describe('who did what', () => {
  const as = (world, actor, command) => {
    world.env = { ...world.env, GITHUB_TRIGGERING_ACTOR: actor };
    return command ? world.byHand(command) : world.settle();
  };
  const eventsOf = (jobs) => reportOf(jobs.at(-1)).events.map(({ event, by }) => `${event} ${by}`);

  test('is on record from the start to the abandonment', async () => {
    const { world } = lagging({ 'continue-by': 'schedule' });
    await as(world, 'starter');
    expect(eventsOf(await as(world, 'pauser', 'pause'))).toEqual([
      'started starter',
      'paused pauser',
    ]);
    await as(world, 'merger');
    await as(world, 'resumer', 'resume');
    await as(world, 'nobody', 'continue');
    await as(world, 'second-pauser', 'pause');
    await as(world, 'repeater', 'pause');
    await as(world, 'quitter', 'abandon');
    expect(eventsOf(await world.byHand('status'))).toEqual([
      'started starter',
      'paused pauser',
      'approved merger',
      'resumed resumer',
      'paused second-pauser',
      'abandoned quitter',
    ]);
  });

  test('has no name for a cancel, and begins afresh with the next rollout', async () => {
    const { world } = lagging({}, onePool(1));
    const jobs = await world.settle(async () => {
      world.github.push();
      await world.until(() => workerWrites(world.cloud).length > 0);
      world.github.cancel(world.github.runs[0]);
    });
    const started = `started ${jobs[0].run.actor}`;
    expect(eventsOf(await as(world, 'resumer', 'resume'))).toEqual([
      started,
      'paused null',
      'resumed resumer',
      'completed null',
    ]);
    expect(eventsOf(await as(world, 'merger'))).toEqual(['started merger', 'completed null']);
  });
});

test('a secret that happens to be part of a result or a time changes neither', async () => {
  const { world } = lagging({}, onePool(1));
  world.terraform.variable('secret', ['upgrade', 2027], { sensitive: true });
  const jobs = await world.settle();
  expect(clusterOf(jobs.at(-1)).workers).toMatchObject([UPGRADED]);
  expectTimes(clusterOf(jobs.at(-1)).workers[0], jobs);
});

test('a run without a rollout still has a report', async () => {
  const [job] = await lagging({ canary: 'many' }).world.settle();
  expect(reportOf(job)).toMatchObject({
    id: null,
    failureReason: 'invalid-input',
    message: expect.stringContaining('canary is "many"'),
    events: [],
    clusters: [],
  });
});
