import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import { expectChainToComplete, expectUpgraded, statusesOf } from '../support/expectations.js';
import { expectOriginalSizes, resizesOf, surging } from '../support/surging.js';

const WEB = { name: 'web', replicas: 3, minAvailable: 2, startTime: MINUTE };

describe.each(['vpc', 'classic'])('on %s', (kind) => {
  test.each([true, false])(
    'a pool that may double takes one wave and loses no capacity (size shows at once: %s)',
    async (resizeShowsAtOnce) => {
      const options = { ibm: { switches: { resizeShowsAtOnce } } };
      const { world, cluster, kube, writes } = surging({}, { kind }, options);
      kube.addDeployment(WEB);
      const jobs = await world.settle();
      expectChainToComplete(jobs);
      expectUpgraded(cluster, '1.32');
      expect([resizesOf(world), writes()]).toEqual([['default 4', 'default 2'], []]);
      expect(cluster.promises).toMatchObject({ peakDown: 0, undrained: [] });
      expect([kube.lowestReady('web'), kube.cordoned()]).toEqual([2, []]);
      expect(jobs.at(-1).outputs).toMatchObject({ 'workers-total': '6', 'workers-upgraded': '6' });
    },
  );

  test('a count takes several waves, across runs, each from the original size', async () => {
    const { world, cluster } = surging({ 'max-surge': '1', 'time-budget': '15m' }, { kind });
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(jobs.length).toBeGreaterThan(2);
    expect(resizesOf(world)).toEqual(['default 3', 'default 2', 'default 3', 'default 2']);
    expectUpgraded(cluster, '1.32');
    expect(cluster.promises.undrained).toEqual([]);
  });
});

test('all old workers are cordoned before the first drain, so pods move once', async () => {
  const { world, cluster, kube } = surging();
  kube.addDeployment(WEB);
  const cordonedAtFirstDrain = [];
  await world.settle(async () => {
    world.github.push();
    await world.until(() => kube.drains.length > 0, 1000);
    cordonedAtFirstDrain.push(...kube.cordoned());
  });
  expect(cordonedAtFirstDrain).toHaveLength(6);
  const zones = kube.drains.map(({ id }) => cluster.zoneOf[id]);
  expect(zones).toEqual(cluster.zones.flatMap((zone) => [zone, zone]));
});

test('the new workers pass their gates before any old one is touched', async () => {
  const { world, cluster, kube } = surging({ 'health-check': 'check', soak: '10m' });
  expectChainToComplete(await world.settle());
  const checks = world.shell.runsOf('check');
  expect(new Set(checks.map(({ worker }) => worker))).toEqual(
    new Set(cluster.workers.map(({ id }) => id)),
  );
  expect(checks.at(-1).at).toBeLessThan(kube.drains[0].at);
  expect(resizesOf(world)).toHaveLength(2);
});

test('with drain: off it warns and goes on', async () => {
  const { world, cluster } = surging({ drain: 'off' });
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(jobs[0].log).toMatch(/::warning::With drain: off, a shrink .* with their pods on them/);
  expect(cluster.promises.undrained.toSorted()).toEqual(cluster.ids.toSorted());
});

test('max-unavailable: 0 is allowed beside a surge', async () => {
  const { world, cluster } = surging({ 'max-unavailable': '0' });
  expectChainToComplete(await world.settle());
  expectUpgraded(cluster, '1.32');
});

test('a pool can surge while another rolls', async () => {
  const pools = [{ name: 'default' }, { name: 'edge' }];
  const inputs = { 'max-surge': '0', pools: 'edge:\n  max-surge: 1' };
  const { world, cluster, writes } = surging(inputs, { pools });
  expectChainToComplete(await world.settle());
  expect(resizesOf(world)).toEqual(['edge 2', 'edge 1']);
  expect(writes().map(({ pool }) => pool)).toEqual(['default', 'default', 'default']);
  expectUpgraded(cluster, '1.32');
});

describe('a pool rolls instead, with a notice,', () => {
  test.each([
    [
      'when it is autoscaled',
      (cluster) => (cluster.model.pool('default').autoscale = true),
      /an autoscaler sets its size/,
    ],
    ['when the quota is used up', (cluster) => (cluster.model.quota = 8), /quota of 8 workers/],
  ])('%s', async (_, arrange, why) => {
    const { world, cluster, writes } = surging();
    arrange(cluster);
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(jobs[0].log).toMatch(/::warning::Pool default of demo is rolled without surge/);
    expect(jobs[0].log).toMatch(why);
    expect([resizesOf(world), writes().length]).toEqual([[], 6]);
  });

  test('when a shrink removed other workers than the drained ones', async () => {
    const { world, cluster, kube } = surging();
    cluster.model.fleet.removesNewestFirst = true;
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(jobs.map(({ log }) => log).join()).toMatch(
      /instead of the workers that had been drained/,
    );
    expect([resizesOf(world), kube.cordoned()]).toEqual([['default 4', 'default 2'], []]);
    expectUpgraded(cluster, '1.32');
  });
});

test('no shrink goes out while a new worker is sick', async () => {
  const { world, cluster, kube } = surging({ 'before-worker': 'prepare' });
  world.shell.scripts.prepare = () => ({ takes: 3 * MINUTE });
  let recoveredAt;
  const jobs = await world.settle(async () => {
    world.github.push();
    await world.until(() => kube.drains.length >= 3, 200);
    const { id } = cluster.workers.at(-1);
    cluster.makeSick(id);
    await world.clock.sleep(20 * MINUTE);
    cluster.makeHealthy(id);
    recoveredAt = world.clock.now();
  });
  expectChainToComplete(jobs);
  expect(world.cloud.writes.at(-1).at).toBeGreaterThan(recoveredAt);
  expect(resizesOf(world)).toEqual(['default 4', 'default 2']);
  expect(cluster.promises.undrained).toEqual([]);
});

test('a merge in the middle of a wave is applied only when the pool has shrunk', async () => {
  const { world, cluster } = surging();
  let sizeAtApply;
  const jobs = await world.settle(async () => {
    world.github.push();
    await world.until(() => cluster.pool('default').perZone === 4);
    world.terraform.add('dns_record.www', {});
    world.github.push();
    await world.until(() => world.terraform.stored('dns_record.www'));
    sizeAtApply = cluster.pool('default').perZone;
  });
  expect([sizeAtApply, statusesOf(jobs)]).toEqual([2, expect.arrayContaining(['complete'])]);
  expectOriginalSizes(cluster);
});

test('a pause names the pool that stays grown, and resume finishes its wave', async () => {
  const { world, cluster } = surging();
  const [job] = await world.settle(async () => {
    const [run] = world.github.push().runs;
    await world.until(() => cluster.pool('default').perZone === 4);
    world.github.cancel(run);
  });
  expect(job.outputs.status).toBe('paused');
  expect(job.log).toMatch(/Pool default of demo may still have 4 workers a zone, all billed/);
  await world.settle(() => world.clock.sleep(HOUR));
  expectChainToComplete(await world.byHand('resume'));
  expect(resizesOf(world)).toEqual(['default 4', 'default 2']);
});
