import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import {
  expectChainToComplete,
  expectFailure,
  expectUpgraded,
  statusesOf,
} from '../support/expectations.js';
import {
  addLintWorkflow,
  followSchedule,
  letPass,
  meanwhile,
  warningsIn,
  withoutLint,
} from '../support/meanwhile.js';
import { resizesOf, surging } from '../support/surging.js';
import { lagging } from '../support/upgrading.js';

const POOL = 'ibm_container_vpc_worker_pool.default';
const TWO_ZONES = { zones: 2 };

const idsOf = (cluster) => cluster.workers.map(({ id }) => id);
const writesOf = ({ cloud }, wanted) => cloud.writes.filter(({ kind }) => kind === wanted);
const removedIn = (world) => writesOf(world, 'removal').map(({ worker }) => worker);

async function expectSize({ world, cluster }, perZone) {
  await letPass(world, HOUR);
  expect([cluster.pool('default').perZone, cluster.workers.length]).toEqual([perZone, 2 * perZone]);
}

function expectNeverBelow(world, perZone) {
  expect(writesOf(world, 'pool-size').filter(({ size }) => size < perZone)).toEqual([]);
}

describe('a pool that somebody enlarged before the rollout', () => {
  /** Terraform knows of one worker a zone. The second has a later patch, as a wave's would. */
  async function enlarged(inputs = {}, poolOptions = undefined) {
    const pools = [{ name: 'default', perZone: 1 }];
    const setting = surging(inputs, { ...TWO_ZONES, pools });
    const { world, cluster } = setting;
    if (poolOptions) world.terraform.managePool(POOL, cluster, 'default', {}, poolOptions);
    cluster.resize('default', 2);
    await letPass(world, HOUR);
    return setting;
  }

  test.each([
    ['is running', { takes: 10 * MINUTE }],
    ['has failed', { takes: 1000, code: 1 }],
  ])('keeps its size while a lint workflow %s', async (_, lint) => {
    const setting = await enlarged({ drain: 'off' });
    const { world, cluster } = setting;
    addLintWorkflow(world, lint);
    expectChainToComplete(withoutLint(await world.settle()));
    expectNeverBelow(world, 2);
    await expectSize(setting, 2);
    expectUpgraded(cluster, '1.32');
  });

  const IGNORED = { ignoreChanges: ['worker_count'] };

  test('keeps a size that Terraform is told to ignore', async () => {
    const setting = await enlarged({}, IGNORED);
    expectChainToComplete(await setting.world.settle());
    expectNeverBelow(setting.world, 2);
    await expectSize(setting, 2);
  });

  test.each([
    ['plan-digest is wrong', { 'plan-digest': '0'.repeat(64) }, 'failed'],
    ['the window is closed', { window: 'Sat 01:00-05:00 UTC' }, 'waiting'],
  ])('is not touched when %s', async (_, inputs, status) => {
    const { world, kube } = await enlarged(inputs, IGNORED);
    const jobs = await world.settle();
    expect([world.cloud.writes, kube.drains]).toEqual([[], []]);
    expect(statusesOf(jobs)).toEqual([status]);
  });

  test('is not shrunk to an unapplied size by command: workers', async () => {
    const setting = surging({}, TWO_ZONES);
    const { world, cluster } = setting;
    world.terraform.managePool(POOL, cluster, 'default');
    for (const zone of cluster.zones)
      cluster.replaceWorker(cluster.workers.find((worker) => worker.zone === zone).id);
    await letPass(world, HOUR);
    world.terraform.edit(POOL, { worker_count: 1 });
    expectChainToComplete(await world.byHand('workers'));
    expectNeverBelow(world, 2);
    await expectSize(setting, 2);
    expect(world.terraform.applied).toEqual([]);
  });

  test('loses only the workers of the wave when health-check fails', async () => {
    const { world, cluster } = await enlarged({ 'health-check': 'check', 'worker-timeout': '40m' });
    const before = idsOf(cluster);
    world.shell.scripts.check = () => ({ code: 1 });
    expectFailure((await world.settle()).at(-1), 'unhealthy', /health-check/);
    await letPass(world, HOUR);
    expect(idsOf(cluster)).toEqual(before);
  });

  test('is shrunk back by Terraform only with a plan-digest that shows it', async () => {
    const setting = await enlarged({}, {});
    const { world } = setting;
    const jobs = await world.settle();
    expect(world.cloud.writes).toEqual([]);
    expectFailure(jobs[0], 'preflight-failed', /Pool default.*without draining/);

    world.inputs['plan-digest'] = (await world.byHand('plan'))[0].outputs['plan-digest'];
    expectChainToComplete(await world.settle());
    await expectSize(setting, 1);
  });
});

test.each(['1', '100%'])(
  'a larger worker_count that is merged during a wave stays, with max-surge: %s',
  async (limit) => {
    const inputs = { 'max-surge': limit, 'time-budget': '12m' };
    const setting = surging(inputs, { ...TWO_ZONES, master: '1.31' });
    const { world, cluster } = setting;
    cluster.edit({ kube_version: '1.32' });
    world.terraform.managePool(POOL, cluster, 'default');
    addLintWorkflow(world, { takes: 3 * HOUR });
    const jobs = await meanwhile(
      world,
      () => cluster.workers.length > 4,
      () => {
        world.terraform.edit(POOL, { worker_count: 4 });
        world.github.push();
      },
    );
    expect(jobs.at(-1).outputs.status).toBe('complete');
    await expectSize(setting, 4);
    expectUpgraded(cluster, '1.32');
  },
);

describe('during a wave', () => {
  function autoscale(cluster) {
    cluster.model.pool('default').autoscale = true;
    for (const zone of cluster.zones) cluster.autoscale('default', zone, 2);
  }

  test.each([
    ['an autoscaler takes over', autoscale, 6, /autoscal/i],
    ['a person enlarges', (cluster) => cluster.resize('default', 6), 6, /resized/],
    ['a person reduces', (cluster) => cluster.resize('default', 3), 3, /resized/],
  ])('a pool that %s is left alone, by abandon too', async (_, change, perZone, message) => {
    const setting = surging({}, TWO_ZONES);
    const { world, cluster, kube } = setting;
    const jobs = await meanwhile(
      world,
      () => cluster.workers.length === 8,
      () => change(cluster),
    );
    await world.byHand('abandon');
    expect([resizesOf(world), removedIn(world), kube.cordoned()]).toEqual([['default 4'], [], []]);
    expectFailure(jobs.at(-1), 'cloud-error', message);
    await letPass(world, HOUR);
    expect(cluster.workers).toHaveLength(2 * perZone);
  });
});

test.each([3, 4])(
  'a pool resized to %i after its shrink was sent keeps that size',
  async (size) => {
    const setting = surging({ 'continue-by': 'schedule' }, TWO_ZONES);
    const { world, cluster } = setting;
    await world.settle();
    await followSchedule(world, () => resizesOf(world).length === 2);
    await letPass(world, 10 * MINUTE);
    cluster.resize('default', size);
    const before = world.jobs.length;
    const last = await followSchedule(world);
    expect([resizesOf(world), removedIn(world)]).toEqual([['default 4', 'default 2'], []]);
    expect(last.outputs.status, last.log).toBe('complete');
    expect(warningsIn(world.jobs.slice(before))).toMatch(/pool default/i);
    await expectSize(setting, size);
  },
);

describe('once the record of an open wave has expired', () => {
  async function grownAndForgotten() {
    const pools = [{ name: 'default', perZone: 1 }];
    const setting = surging({ 'continue-by': 'schedule' }, { ...TWO_ZONES, pools });
    const { world } = setting;
    await world.settle();
    await followSchedule(world, () => resizesOf(world).length === 1);
    await letPass(world, HOUR);
    world.github.loseArtifacts();
    delete world.inputs['continue-by'];
    return setting;
  }

  test('abandon says that a pool may still have extra workers', async () => {
    const { world } = await grownAndForgotten();
    const [job] = await world.byHand('abandon');
    expect([job.outputs.status, resizesOf(world)]).toEqual(['idle', ['default 2']]);
    expect(job.log).toMatch(/may still have extra workers/);
  });

  test('a new rollout names the pool, and goes on at the size that it finds', async () => {
    const setting = await grownAndForgotten();
    const { world, cluster } = setting;
    const jobs = await world.byHand('apply');
    expectChainToComplete(jobs);
    expectNeverBelow(world, 2);
    expect(warningsIn(jobs)).toMatch(/pool default.*may still have extra workers/i);
    await expectSize(setting, 2);
    expectUpgraded(cluster, '1.32');
  });
});

test.each([
  ['is running', { takes: 5 * HOUR }],
  ['has failed', { takes: 1000, code: 1 }],
])('a lint workflow that %s costs the next step no settle-time', async (_, lint) => {
  const spec = { zones: 1, workers: '1.32' };
  const { world, cluster } = lagging({ 'worker-updates': 'all', 'time-budget': '2h' }, spec);
  expect(statusesOf(await world.settle())).toEqual(['complete']);
  cluster.publishWorkerPatch();
  addLintWorkflow(world, lint);
  const [job] = withoutLint(await world.settle());
  expect(world.cloud.writes[0].at - job.startedAt).toBeLessThan(2 * MINUTE);
});

test('a wave that was announced long ago, and never sent, does not claim a later growth', async () => {
  const setting = surging({ 'max-surge': '1' }, TWO_ZONES);
  const { world, cluster } = setting;
  const { history } = world.github.artifacts;
  world.executor.crashAfter(() => history.some(({ text }) => text.includes('"growing"')));
  await world.settle();
  expect(resizesOf(world)).toEqual([]);
  await letPass(world, 24 * HOUR);
  cluster.resize('default', 3);
  await letPass(world, HOUR);
  expectChainToComplete(await world.watchdog());
  expectNeverBelow(world, 3);
  await expectSize(setting, 3);
});
