import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import {
  expectChainToComplete,
  expectEachOnce,
  expectFailure,
  expectUpgraded,
  workerWrites,
} from '../support/expectations.js';
import { followSchedule, letPass, warningsIn } from '../support/meanwhile.js';
import { lagging } from '../support/upgrading.js';

const TWELVE = [{ name: 'default', perZone: 4 }];

test.each([
  [{ 'max-unavailable': '1' }, { peakDown: 1, peakZones: 1 }],
  [{ 'max-unavailable': '20%' }, { peakDown: 3, peakZones: 1 }],
  [{ 'max-unavailable': '6' }, { peakDown: 4, peakZones: 1 }],
  [{ 'max-unavailable': '6', 'one-zone-at-a-time': 'false' }, { peakDown: 6 }],
  [{ 'max-unavailable': '50', 'one-zone-at-a-time': 'false', canary: '0' }, { peakDown: 11 }],
  [{ 'max-unavailable': '100%', 'one-zone-at-a-time': 'false', canary: '0' }, { peakDown: 12 }],
])('%o fills the window to %o', async (inputs, peaks) => {
  const { world, cluster } = lagging(inputs, { pools: TWELVE });
  expectChainToComplete(await world.settle());
  expect(cluster.promises).toMatchObject(peaks);
  expectEachOnce(world.cloud, cluster.ids);
});

test('the window slides: a slow worker does not hold up the next', async () => {
  const { world, cluster, writes } = lagging(
    {
      'max-unavailable': '2',
      canary: '0',
      'worker-timeout': '10h',
      'wait-for-ingress': 'false',
      'continue-by': 'manual',
      'time-budget': '3h',
    },
    { pools: [{ name: 'default', perZone: 5 }], zones: 1 },
  );
  cluster.spoilUpgrade('hang');
  await world.settle();
  expect(writes()).toHaveLength(5);
});

test('canaries go one by one, from the largest pool', async () => {
  const pools = [
    { name: 'a-small', perZone: 1 },
    { name: 'big', perZone: 3 },
  ];
  const { world, cluster, writes } = lagging({ canary: '2', 'max-unavailable': '4' }, { pools });
  const downAtRequest = [];
  cluster.model.watchers.push(
    ({ kind }) => kind === 'worker' && downAtRequest.push(cluster.down().length),
  );
  expectChainToComplete(await world.settle());
  expect(downAtRequest.slice(0, 3)).toEqual([1, 1, 2]);
  const order = writes().map(({ pool }) => pool);
  expect(order.slice(0, 2)).toEqual(['big', 'big']);
  // These two start together, and either drain may end first.
  expect(order.slice(2, 4).sort()).toEqual(['a-small', 'big']);
});

describe('a worker that fails', () => {
  test.each([
    ['vpc', 'fail', /_failed/],
    ['classic', 'fail', /_failed/],
    ['vpc', 'hang', /worker-timeout of 1h 30m, the new worker .* reports no version yet/],
    ['classic', 'ignore', /worker-timeout/],
    ['vpc', 'ignore', /worker-timeout/],
    ['vpc', 'sick', /critical/],
    ['vpc', 'old-version', /came back on 1\.31/],
    ['classic', 'old-version', /came back on 1\.31/],
  ])('as the canary stops the rollout: %s, %s', async (kind, fate, message) => {
    const { world, cluster, writes } = lagging({}, { kind });
    cluster.spoilUpgrade(fate);
    expectFailure((await world.settle()).at(-1), 'worker-failed', message);
    expect(writes()).toHaveLength(1);
  });

  test('within max-failures lets the others go, and the rollout still ends as failed', async () => {
    const { world, cluster, writes } = lagging({ 'max-failures': '1', 'max-unavailable': '2' });
    cluster.spoilUpgrade('fail');
    const jobs = await world.settle();
    expectFailure(jobs.at(-1), 'worker-failed', cluster.ids[0]);
    expect(writes()).toHaveLength(6);
    expect(jobs.at(-1).outputs['workers-remaining']).toBe('1');
  });

  test('is tried again, first, when a person runs the workflow', async () => {
    const { world, cluster, writes } = lagging();
    cluster.spoilUpgrade('fail');
    await world.settle();
    const failed = cluster.workers.find(({ up }) => !up);
    expectChainToComplete(await world.byHand('apply'));
    expect(writes()[1].worker).toBe(failed.id);
    expectUpgraded(cluster, '1.32');
  });
});

describe('a worker that is down already', () => {
  /** A rollout that touches nothing. Its checkpoint shows that no later upgrade was the action's. */
  async function leaveRecord(world) {
    world.inputs.window = 'Sun 01:00-23:00';
    await world.settle();
    await world.settle(() => world.clock.sleep(10 * MINUTE));
    await world.watchdog();
    expect((await world.byHand('abandon'))[0].outputs.status).toBe('abandoned');
    delete world.inputs.window;
  }

  test('may be a failed upgrade if it is current and nothing is on record, so no other goes', async () => {
    const pools = [{ name: 'default', workers: '1.32' }, { name: 'edge' }];
    const { world, cluster, writes } = lagging({ 'max-unavailable': '3' }, { pools });
    cluster.makeSick(cluster.ids[0]);
    expectFailure((await world.settle()).at(-1), 'worker-failed', cluster.ids[0]);
    expect(writes()).toEqual([]);
  });

  test('goes first, alone and at no cost, if it is outdated', async () => {
    const { world, cluster, writes } = lagging({ 'max-unavailable': '1' });
    const sick = [cluster.ids[1], cluster.ids[5]];
    for (const id of sick) cluster.makeSick(id);
    expectChainToComplete(await world.settle());
    const [first, second] = writes();
    expect([first.worker, second.worker]).toEqual(sick);
    expect(second.at - first.at).toBeGreaterThan(6 * MINUTE);
  });

  test('uses up the budget if it is current, and the rollout stalls instead of idling', async () => {
    const pools = [{ name: 'default', workers: '1.32' }, { name: 'edge' }];
    const { world, cluster, writes } = lagging({ 'max-unavailable': '1' }, { pools });
    await leaveRecord(world);
    cluster.makeSick(cluster.ids[0]);
    const jobs = await world.settle();
    expectFailure(jobs.at(-1), 'stalled', `${cluster.ids[0]} (deployed, critical`);
    expect([writes(), jobs.length]).toEqual([[], 2]);
  });

  test("holds no zone if it is somebody else's work, and is no canary", async () => {
    const { world, cluster, writes } = lagging(
      { 'max-unavailable': '3' },
      { pools: TWELVE, kind: 'vpc' },
    );
    await leaveRecord(world);
    cluster.spoilUpgrade('hang');
    cluster.replaceWorker(cluster.ids.at(-1));
    await world.settle(() => world.clock.sleep(5 * MINUTE));
    expectFailure((await world.settle()).at(-1), 'stalled', /down/);
    expect(writes()).toHaveLength(11);
    expect(writes()[0].zone).toBe('us-south-1');
    expect(writes()[1].at).toBeGreaterThan(writes()[0].at + 6 * MINUTE);
  });
});

test.each([2, -2])('an autoscaler may add %i workers to a zone in mid-roll', async (change) => {
  const pools = [{ name: 'default', perZone: 3, autoscale: true }];
  const { world, cluster } = lagging({}, { pools });
  cluster.after(8 * MINUTE, () => cluster.autoscale('default', 'us-south-1', change));
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(jobs.at(-1).outputs['workers-total']).toBe(`${9 + change}`);
});

describe('in an autoscaled pool', () => {
  const exactly = (seconds) => [seconds * 1000, seconds * 1000];

  test('a replace that is on no record counts while neither worker is listed', async () => {
    const timing = { lag: exactly(150), delete: exactly(30), gap: exactly(170) };
    const inputs = { 'max-unavailable': '1', 'wait-for-ingress': 'false' };
    const pools = [{ name: 'default', perZone: 3, autoscale: true }];
    const { world, cluster, writes } = lagging(inputs, { zones: 1, pools }, { ibm: { timing } });
    world.executor.crashAfter(({ label }) => label.includes('replaceWorker'));
    await world.settle();
    expectChainToComplete(await world.watchdog());
    expect(writes()[1].at - writes()[0].at).toBeGreaterThan(9 * MINUTE);
    expectUpgraded(cluster, '1.32');
  });

  test.each([
    ['the watchdog', (world) => world.watchdog()],
    [
      'a merge that finds no checkpoint',
      (world) => {
        world.github.loseArtifacts();
        return world.settle();
      },
    ],
  ])('a last replace that is on no record is waited for by %s', async (_, carryOn) => {
    const timing = { lag: exactly(100), delete: exactly(60), gap: exactly(100) };
    const inputs = { 'max-unavailable': '1', 'wait-for-ingress': 'false', 'poll-interval': '30s' };
    const pools = [{ name: 'default', perZone: 3, autoscale: true }];
    const { world, cluster } = lagging(inputs, { zones: 1, pools }, { ibm: { timing } });
    let replaces = 0;
    world.executor.crashAfter(({ label }) => label.includes('replaceWorker') && ++replaces === 3);
    await world.settle();
    await letPass(world, 150_000);
    const jobs = await carryOn(world);
    expectChainToComplete(jobs);
    expect(jobs.at(-1).outputs['workers-total']).toBe('3');
    expectUpgraded(cluster, '1.32');
  });

  test('a successor that the autoscaler took away between two visits has not failed', async () => {
    const inputs = { 'continue-by': 'schedule', 'worker-timeout': '30m' };
    const pools = [{ name: 'default', perZone: 1, autoscale: true }];
    const { world, cluster, writes } = lagging(inputs, { zones: 3, pools });
    await world.settle();
    await followSchedule(world, () => writes().length > 0);
    await letPass(world, 40 * MINUTE);
    cluster.autoscale('default', cluster.zones[0], -1);
    await letPass(world, 10 * MINUTE);
    expect(cluster.workers.map(({ id }) => id)).toEqual(cluster.ids.slice(1));
    const last = await followSchedule(world);
    expect(last.outputs.status, last.log).toBe('complete');
    expect(warningsIn(world.jobs)).not.toMatch(/failed/);
  });
});

describe('a request without a clear answer', () => {
  const WRITE = /^(POST .*replaceWorker|PUT .*clusters)/;

  test('is given up after a few tries', async () => {
    const { world } = lagging();
    world.network.inject(WRITE, 'error before', Infinity);
    expectFailure((await world.settle()).at(-1), 'cloud-error', /6 tries in a row/);
  });
});

test.each([
  [20 * MINUTE, 'complete'],
  [3 * HOUR, 'failed'],
])('an IAM outage of %i ms in mid-roll ends as %s', async (length, status) => {
  const { world, cluster } = lagging();
  const from = world.clock.now() + 30 * MINUTE;
  const isOut = () => world.clock.now() > from && world.clock.now() < from + length;
  cluster.after(30 * MINUTE, () => world.cloud.revokeTokens());
  world.network.inject((label) => label.includes('/identity') && isOut(), 'html before', Infinity);
  expect((await world.settle()).at(-1).outputs.status).toBe(status);

  await world.clock.drive(world.clock.sleep(length));
  expectChainToComplete(await world.byHand('apply'));
  expectEachOnce(world.cloud, cluster.ids);
});

test('max-steps ends a chain', async () => {
  const { world } = lagging({ 'max-steps': '2', 'time-budget': '15m' });
  const jobs = await world.settle();
  expect(jobs).toHaveLength(2);
  expectFailure(jobs[1], 'stalled', /after 2 runs/);
});

test("time in classic's own queue does not count against worker-timeout", async () => {
  const inputs = { drain: 'off', canary: '0', 'max-unavailable': '6', 'wait-for-ingress': 'false' };
  const { world, cluster } = lagging(inputs, {
    kind: 'classic',
    zones: 1,
    pools: [{ name: 'default', perZone: 9 }],
  });
  expectChainToComplete(await world.settle());
  expect(cluster.promises.peakDown).toBe(6);
});

test('a canary vouches only for the minor that it got', async () => {
  const { world, cluster } = lagging(
    { 'max-unavailable': '3', 'max-steps': '1' },
    { pools: TWELVE },
  );
  await world.settle();
  await world.settle(() => world.clock.sleep(HOUR));
  world.inputs['max-steps'] = '';
  cluster.edit({ kube_version: '1.33' });
  cluster.spoilUpgrade('fail');
  expectFailure((await world.settle()).at(-1), 'worker-failed', /_failed/);
  expect(
    workerWrites(world.cloud).filter(({ version }) => version.startsWith('1.33')),
  ).toHaveLength(1);
});

test('a current cluster with a sick worker does not hold up the next', async () => {
  const { world, cluster } = lagging({}, { name: 'b' });
  const unwell = world.addCluster({ name: 'a' });
  unwell.makeSick(unwell.ids[0]);
  expectFailure((await world.settle()).at(-1), 'stalled', unwell.ids[0]);
  expectUpgraded(cluster, '1.32');
});

test('a cluster that falls behind waits for the one that is rolling', async () => {
  const { world, cluster } = lagging({ 'worker-updates': 'all' }, { name: 'b' });
  const earlier = world.addCluster({ name: 'a' });
  earlier.after(20 * MINUTE, () => earlier.publishWorkerPatch());
  expectChainToComplete(await world.settle());
  const clusters = workerWrites(world.cloud).map((write) => write.cluster);
  expect(clusters).toEqual([...Array(6).fill(cluster.id), ...Array(6).fill(earlier.id)]);
});

test('a cloud that only ever answers slowly is a stall, not a chain of idle runs', async () => {
  const { world } = lagging({ 'poll-interval': '15s' });
  world.network.inject(
    /^GET \/global/,
    (deliver) => world.clock.sleep(25_000).then(deliver),
    Infinity,
  );
  const jobs = await world.settle();
  expectFailure(jobs.at(-1), 'stalled', /Nothing has moved/);
  expect(jobs).toHaveLength(2);
});

test("waiting in classic's queue, or for workers in it, does not count against worker-timeout", async () => {
  const inputs = { 'max-unavailable': '4', canary: '0', drain: 'off', 'worker-timeout': '40m' };
  const spec = { kind: 'classic', zones: 1, pools: [{ name: 'default', perZone: 5 }] };
  const ibm = { timing: { reload: [28 * MINUTE, 28 * MINUTE] } };
  expectChainToComplete(await lagging(inputs, spec, { ibm }).world.settle());
});
