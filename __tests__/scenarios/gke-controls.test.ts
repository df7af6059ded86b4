import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import { expectChainToComplete, expectFailure, statusesOf } from '../support/expectations.js';
import { ALL_ONCE, expectAllOn, gkeUpgrade, requestsOf } from '../support/gke-world.js';

describe('skip', () => {
  const inputs = { pools: 'batch: { skip: true }' };

  test('leaves a pool as it is, and says so', async () => {
    const { world, cluster, google } = gkeUpgrade({ layout: 'unversioned' }, { inputs });
    cluster.leftOut = ['batch'];
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(requestsOf(google)).toEqual(['master', 'web', 'system']);
    expect(jobs.at(-1).summary).toContain('Pool batch of gke-1 is skipped in pools.');
  });

  test.each(['separate', 'inline'])(
    'is refused before any write where Terraform would upgrade %s pools anyway',
    async (layout) => {
      const { world, google } = gkeUpgrade({ layout }, { inputs });
      expectFailure((await world.settle()).at(-1), 'preflight-failed', /Pool batch .* is skipped/);
      expect(google.writes).toEqual([]);
    },
  );

  test('of a pool that follows master_version is refused once a plan shows its upgrade', async () => {
    const { world, google } = gkeUpgrade({ layout: 'following' }, { inputs });
    expectFailure((await world.settle()).at(-1), 'preflight-failed', /Pool batch .* is skipped/);
    expect(requestsOf(google)).toEqual(['master', 'web', 'system']);
  });
});

test('the window gates the start of the master and of each pool', async () => {
  const { world, cluster, google } = gkeUpgrade({}, { inputs: { window: '02:00-03:00 UTC' } });
  expect(statusesOf(await world.settle())).toEqual(['waiting']);
  for (let hour = 0; hour < 100 && world.jobs.at(-1).outputs.status !== 'complete'; hour++) {
    await world.settle(() => world.clock.sleep(HOUR - (world.clock.now() % HOUR)));
    await world.watchdog();
  }
  expectAllOn(cluster);
  expect(requestsOf(google)).toEqual(ALL_ONCE);
  expect(google.writes.map(({ at }) => new Date(at).getUTCHours())).toEqual([2, 2, 2, 2]);
  expect(google.writes.at(-1).at - google.writes[0].at).toBeGreaterThan(23 * HOUR);
});

describe('health-check', () => {
  const inputs = { 'health-check': 'check' };

  test('has to pass after each pool before the next one starts', async () => {
    const { world, google } = gkeUpgrade({}, { inputs });
    const { shell } = world;
    shell.scripts.check = () => ({ code: shell.runs.length % 3 ? 1 : 0 });
    expectChainToComplete(await world.settle());
    const events = [
      ...google.writes.map(({ at, pool = 'master' }) => ({ at, what: pool })),
      ...shell.runs.map(({ at, env }) => ({ at, what: `check ${env.ROLLOUT_POOL}` })),
    ];
    const each = (pool) => [pool, ...Array(3).fill(`check ${pool}`)];
    expect(events.sort((a, b) => a.at - b.at).map(({ what }) => what)).toEqual([
      'master',
      ...['web', 'batch', 'system'].flatMap(each),
    ]);
    expect(shell.runs[0].env.KUBECONFIG).toMatch(/kubeconfig$/);
  });

  test('that keeps failing stops the rollout', async () => {
    const { world, google } = gkeUpgrade({}, { inputs });
    world.shell.scripts.check = () => ({ code: 1 });
    expectFailure(
      (await world.settle()).at(-1),
      'unhealthy',
      /web.*health-check exited with code 1/,
    );
    expect(requestsOf(google)).toEqual(['master', 'web']);
  });
});

test.each([
  ['pause', 'paused', 'resume'],
  ['abandon', 'abandoned', 'apply'],
])('%s lets the running pool finish and starts no other', async (command, status, next) => {
  const { world, cluster, google } = gkeUpgrade();
  world.addWorkflow('control.yml', {
    concurrency: undefined,
    on: { workflow_dispatch: { inputs: { command: {} } } },
  });
  const jobs = await world.settle(async () => {
    world.github.push();
    await world.until(() => cluster.pool('web').busy);
    world.github.dispatch('control.yml', { command });
    await world.clock.sleep(2 * HOUR);
  });
  expect(statusesOf(jobs.slice(-2))).toEqual([status, status]);
  expect(statusesOf(await world.watchdog())).toEqual(['idle']);
  expect(requestsOf(google)).toEqual(['master', 'web']);
  expect(cluster.outdated()).toHaveLength(5);

  expectChainToComplete(await world.byHand(next));
  expect(requestsOf(google)).toEqual(ALL_ONCE);
});

test('continue-by: schedule starts one upgrade a run, and does not wait for it', async () => {
  const { world, cluster, google } = gkeUpgrade({}, { inputs: { 'continue-by': 'schedule' } });
  await world.settle();
  for (let hour = 0; hour < 4; hour++) {
    await world.settle(() => world.clock.sleep(HOUR));
    await world.watchdog();
  }
  expect(statusesOf(world.jobs)).toEqual([...Array(4).fill('waiting'), 'complete']);
  expect(Math.max(...world.jobs.map((job) => job.endedAt - job.startedAt))).toBeLessThan(
    8 * MINUTE,
  );
  expect(requestsOf(google)).toEqual(ALL_ONCE);
  expectAllOn(cluster);
});
