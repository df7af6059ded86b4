import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import {
  expectChainToComplete,
  expectFailure,
  expectUpgraded,
  statusesOf,
} from '../support/expectations.js';
import { warningsIn } from '../support/meanwhile.js';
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

/** Some job has warned of the pool, the last headline counts it, and it has lost nothing. */
function expectKept(world, cluster, name, perZone) {
  expect(warningsIn(world.jobs)).toMatch(
    new RegExp(`Pool ${name} of demo has ${perZone} .*(extra workers|added those workers)`),
  );
  expect(world.jobs.at(-1).log).toMatch(/Status: complete, with .*may still have extra workers/);
  expect(cluster.pool(name).perZone).toBe(perZone);
  expect([cluster.outdated(), cluster.promises.undrained]).toEqual([[], []]);
}

describe('a pool whose wave is no longer on record keeps its size, and is named', () => {
  test('between two minors, where the new workers are behind the goal too', async () => {
    const spec = { openshift: true, master: '4.16', workers: '4.16' };
    const { world, cluster } = surging({ 'time-budget': '12m' }, spec);
    cluster.edit({ kube_version: '4.18_openshift' });
    await crashOnceGrown(world, itsOwnCheckpoints(world));
    expectChainToComplete(await world.watchdog());
    expectUpgraded(cluster, '4.18');
    expectKept(world, cluster, 'default', 4);
  });

  test.each([false, true])('in a roll of a patch (a newer one is out: %s)', async (isFollowed) => {
    const { world, cluster } = surging({}, { workers: '1.32' });
    cluster.publishWorkerPatch();
    cluster.edit({ patch_version: '9' });
    await crashOnceGrown(world);
    if (isFollowed) cluster.publishWorkerPatch();
    expectChainToComplete(await world.byHand('apply'));
    expectKept(world, cluster, 'default', 4);
  });

  test('and so does a second pool', async () => {
    const { world, cluster } = surging({}, { pools: TWO_POOLS });
    await crashOnceGrown(world, { count: 2 });
    expectChainToComplete(await world.byHand('apply'));
    for (const { name } of TWO_POOLS) expectKept(world, cluster, name, 2);
  });

  test('in a chain that loses every checkpoint, which grows it no further', async () => {
    const { world, cluster } = surging({ 'time-budget': '15m' });
    world.onJobEnd = () => world.github.loseArtifacts();
    expectChainToComplete(await world.byHand('workers'));
    expect(resizesOf(world)).toEqual(['default 4']);
    expectUpgraded(cluster, '1.32');
    expect(warningsIn(world.jobs)).toMatch(/Pool default of demo has 4 .*extra workers/);
  });

  test('through abandon', async () => {
    const { world, cluster } = surging({ 'time-budget': '12m' }, { master: '1.31' });
    cluster.edit({ kube_version: '1.32' });
    await crashOnceGrown(world, itsOwnCheckpoints(world));
    const jobs = await world.byHand('abandon');
    expect(statusesOf(jobs).at(-1)).toBe('abandoned');
    expect(jobs.at(-1).log).toMatch(/may still have extra workers/);
    expect(resizesOf(world)).toEqual(['default 4']);
  });
});

describe('a size that somebody wants does not pass for a surge', () => {
  test('when the pool has more old workers than its configuration gives it', async () => {
    const pools = [{ name: 'default', perZone: 4 }];
    const { world, cluster } = surging({}, { pools, attributes: { worker_count: 2 } });
    for (const zone of cluster.zones)
      cluster.replaceWorker(cluster.workers.find((worker) => worker.zone === zone).id);
    await world.settle(() => world.clock.sleep(HOUR));
    expectChainToComplete(await world.settle());
    expect(resizesOf(world)).toEqual(['default 7', 'default 4']);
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

test('a growth that no step recorded for hours is kept, and not grown on', async () => {
  const { world, cluster } = surging({ 'max-surge': '1' }, { zones: 2 });
  await crashOnceGrown(world, { lose: () => {} });
  await world.settle(() => world.clock.sleep(3 * HOUR));
  expectChainToComplete(await world.watchdog());
  expect(resizesOf(world)).toEqual(['default 3']);
  expectKept(world, cluster, 'default', 3);
});
