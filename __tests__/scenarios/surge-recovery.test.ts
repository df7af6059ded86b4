import { describe, expect, test } from 'vitest';
import { findSizes } from '../../src/platforms/ibm/resizing.js';
import { HOUR, MINUTE } from '../sim/clock.js';
import {
  expectChainToComplete,
  expectFailure,
  expectUpgraded,
  statusesOf,
} from '../support/expectations.js';
import { recover } from '../support/recover.js';
import { expectOriginalSizes, resizesOf, surging } from '../support/surging.js';
import { TWO_POOLS } from '../support/world.js';

const POOL = 'ibm_container_vpc_worker_pool.default';

/** The run dies once `count` pools have grown. An hour on, their new workers are up. */
async function crashOnceGrown(
  world,
  { count = 1, lose = () => world.github.loseArtifacts() } = {},
) {
  world.executor.crashAfter(() => resizesOf(world).length === count);
  world.onJobEnd = (job) => job.crashed && lose(job);
  await world.settle();
  await world.settle(() => world.clock.sleep(HOUR));
}

const itsOwnCheckpoints = (world) => ({ lose: (job) => world.github.loseArtifacts(job.run) });

describe('a surged size does not pass for the original', () => {
  test('between two minors, where the new workers are behind the goal too', async () => {
    const spec = { openshift: true, master: '4.16', workers: '4.16' };
    const { world, cluster } = surging({ 'time-budget': '12m' }, spec);
    cluster.edit({ kube_version: '4.18_openshift' });
    await crashOnceGrown(world, itsOwnCheckpoints(world));
    expectChainToComplete(await world.watchdog());
    expectUpgraded(cluster, '4.18');
    expectOriginalSizes(cluster);
  });

  test.each([false, true])('in a roll of a patch (a newer one is out: %s)', async (isFollowed) => {
    const { world, cluster } = surging({}, { workers: '1.32' });
    cluster.publishWorkerPatch();
    cluster.edit({ patch_version: '9' });
    await crashOnceGrown(world);
    if (isFollowed) cluster.publishWorkerPatch();
    expectChainToComplete(await world.byHand('apply'));
    expect([cluster.outdated(), cluster.promises.undrained]).toEqual([[], []]);
    expectOriginalSizes(cluster);
  });

  test('in a second pool, when neither size is known', async () => {
    const { world, cluster } = surging({}, { terraform: null, pools: TWO_POOLS });
    world.inputs.clusters = cluster.crn;
    await crashOnceGrown(world, { count: 2 });
    const [job] = await world.byHand('apply');
    expectFailure(job, 'preflight-failed', /Pool default of demo has 2[^]*Pool edge of demo has 2/);
  });

  test('in a second pool, when only its size is known', async () => {
    const { world, cluster } = surging({}, { pools: TWO_POOLS.toReversed() });
    await crashOnceGrown(world, { count: 2 });
    const [job] = await world.byHand('apply');
    expectFailure(job, 'preflight-failed', /Pool edge of demo has 2[^]*Pool default of demo may/);
    cluster.resize('edge', 1);
    await world.settle(() => world.clock.sleep(HOUR));
    world.inputs.pools = 'edge:\n  max-surge: 0';
    expectChainToComplete(await world.byHand('apply'));
    expectOriginalSizes(cluster);
  });
});

describe('a size that somebody wants does not pass for a surge', () => {
  test('when the pool has more old workers than its configuration gives it', async () => {
    const pools = [{ name: 'default', perZone: 4 }];
    const { world, cluster } = surging({}, { pools, attributes: { worker_count: 2 } });
    for (const zone of cluster.zones)
      cluster.replaceWorker(cluster.workers.find((worker) => worker.zone === zone).id);
    await world.settle(() => world.clock.sleep(HOUR));
    expectFailure((await world.settle()).at(-1), 'preflight-failed', /has 4 workers a zone/);
    expect(resizesOf(world)).toEqual([]);
  });

  test('when the pool was resized during a pause', async () => {
    const { world, cluster } = surging();
    await world.settle(async () => {
      const [run] = world.github.push().runs;
      await world.until(() => cluster.workers.length > 6);
      world.github.cancel(run);
    });
    cluster.resize('default', 3);
    const jobs = await world.byHand('resume');
    expectFailure(
      jobs.at(-1),
      'cloud-error',
      /Somebody else has resized pool default of demo to 3/,
    );
    expect(resizesOf(world)).toEqual(['default 4']);
  });

  test('when a checkpoint knows it, and the configuration has an older one', async () => {
    const pools = [{ name: 'default', perZone: 3 }];
    const spec = { pools, attributes: { worker_count: 2 } };
    const { world, cluster } = surging({ 'max-surge': '1', 'time-budget': '12m' }, spec);
    await crashOnceGrown(world, { count: 2, lose: () => {} });
    expectChainToComplete(await world.watchdog());
    expectOriginalSizes(cluster);
  });

  test('when Terraform grew the pool between two waves, and the run died', async () => {
    const { world, cluster } = surging({ 'max-surge': '1', 'time-budget': '3h' });
    world.terraform.managePool(POOL, cluster, 'default', {}, { applyTime: MINUTE });
    world.executor.crashAfter(() => world.cloud.writes.some(({ by }) => by === 'provider'));
    await world.settle(async () => {
      world.github.push();
      await world.until(() => cluster.workers.length > 6);
      world.terraform.edit(POOL, { worker_count: 3 });
      world.github.push();
    });
    await recover(world);
    expect(resizesOf(world).slice(2)).toEqual(['default 3', 'default 4', 'default 3']);
  });

  test('when Terraform grew the pool after its wave, and the run left no record', async () => {
    const { world, cluster } = surging({ 'time-budget': '12m' }, { master: '1.31' });
    world.terraform.managePool(POOL, cluster, 'default');
    cluster.edit({ kube_version: '1.32', update_all_workers: true });
    world.terraform.edit(POOL, { worker_count: 3 });
    await crashOnceGrown(world, { count: 3, ...itsOwnCheckpoints(world) });
    await recover(world);
    expect(resizesOf(world)).toEqual(['default 4', 'default 2', 'default 3']);
  });
});

test('abandon undoes a wave that only a lost checkpoint told of', async () => {
  const { world, cluster } = surging({ 'time-budget': '12m' }, { master: '1.31' });
  cluster.edit({ kube_version: '1.32' });
  await crashOnceGrown(world, itsOwnCheckpoints(world));
  expect(statusesOf(await world.byHand('abandon')).at(-1)).toBe('abandoned');
  await world.settle(() => world.clock.sleep(10 * MINUTE));
  expectOriginalSizes(cluster);
  expect(cluster.workers.map(({ id }) => id)).toEqual(cluster.ids);
});

test.each([
  ['is not in the plan', [], []],
  ['has no name in the plan', [{ worker_count: 5 }], [['default', 5]]],
])("a pool resource that %s still overrides the cluster's own size", async (_, planned, sizes) => {
  const cluster = { id: 'c1', name: 'demo', address: 'ibm_container_vpc_cluster.demo' };
  const poolOf = (name, values) => ({
    address: `ibm_container_vpc_worker_pool.${name}`,
    type: 'ibm_container_vpc_worker_pool',
    values,
  });
  const state = ['default', 'edge'].map((name) =>
    poolOf(name, { cluster: 'c1', worker_pool_name: name }),
  );
  const plan = [
    { address: cluster.address, type: 'ibm_container_vpc_cluster', values: { worker_count: 1 } },
    ...planned.flatMap((values) => [
      poolOf('default', values),
      poolOf('edge', { worker_count: 2 }),
    ]),
  ];
  const found = await findSizes(cluster, state, () => Promise.resolve(plan));
  expect([...found].filter(([pool]) => pool === 'default')).toEqual(sizes);
});
