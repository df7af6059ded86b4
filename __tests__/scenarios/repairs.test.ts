import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import {
  expectChainToComplete,
  expectEachOnce,
  expectFailure,
  expectUpgraded,
} from '../support/expectations.js';
import { meanwhile } from '../support/meanwhile.js';
import { lagging } from '../support/upgrading.js';

// A zone with no healthy worker has no ingress either, which would stop the roll by itself.
const SERIAL = { 'max-unavailable': '1', 'wait-for-ingress': 'false' };

const onePool = (perZone, zones = 3) => ({ zones, pools: [{ name: 'default', perZone }] });

describe('a sick worker that recovers during before-worker', () => {
  function repairing(inputs = {}) {
    const limits = { ...SERIAL, 'before-worker': 'prepare', ...inputs };
    const setting = lagging(limits, onePool(1));
    const { world, cluster } = setting;
    world.shell.scripts.prepare = () => ({
      takes: world.shell.runs.length === 1 ? 10 * MINUTE : 0,
    });
    cluster.makeSick(cluster.ids[0]);
    return setting;
  }

  test.each([
    ['with a drain', {}],
    ['without a drain', { drain: 'off' }],
    ['across a hand-over', { 'time-budget': '12m' }],
  ])('waits for another that has fallen sick, %s', async (_, inputs) => {
    const { world, cluster, writes } = repairing(inputs);
    const [recovered, sick] = cluster.ids;
    const jobs = await meanwhile(
      world,
      () => world.shell.runs.length > 0,
      () => {
        cluster.makeHealthy(recovered);
        cluster.makeSick(sick);
      },
    );
    expectChainToComplete(jobs);
    expect([writes()[0].worker, cluster.promises.peakDown]).toEqual([sick, 1]);
    expectEachOnce(world.cloud, cluster.ids);
  });

  test('is drained like any other, if the budget has room', async () => {
    const { world, cluster, kube } = repairing();
    const jobs = await meanwhile(
      world,
      () => world.shell.runs.length > 0,
      () => cluster.makeHealthy(cluster.ids[0]),
    );
    expectChainToComplete(jobs);
    expect(kube.drains.map(({ id }) => id).sort()).toEqual(cluster.ids.toSorted());
  });
});

describe('an outage', () => {
  const inZone = (cluster) => cluster.workers.filter(({ zone }) => zone === cluster.zones[0]);
  const inPool = (cluster) => cluster.workers.filter(({ pool }) => pool === 'edge');
  const all = (cluster) => cluster.workers;

  test.each([
    ['a zone', inZone, onePool(2)],
    ['most of a zone', (cluster) => inZone(cluster).slice(1), onePool(3)],
    ['a zone of a classic cluster', inZone, { ...onePool(2), kind: 'classic' }],
    ['a zone of a pool that may surge', inZone, onePool(2), { 'max-surge': '1' }],
    ['a pool', inPool, {}],
    ['every worker', all, onePool(1)],
    ['the only worker', all, onePool(1, 1)],
  ])('of %s deletes nothing, and stops after worker-timeout', async (_, pick, spec, inputs?) => {
    const { world, cluster } = lagging({ 'worker-timeout': '70m', ...inputs }, spec);
    for (const { id } of pick(cluster)) cluster.makeSick(id);
    const jobs = await world.settle();
    expect(world.cloud.writes).toEqual([]);
    expectFailure(jobs.at(-1), 'stalled', /demo/);
    const waited = jobs.at(-1).endedAt - jobs[0].startedAt;
    expect(waited).toBeGreaterThanOrEqual(70 * MINUTE);
    expect(waited).toBeLessThan(90 * MINUTE);
  });

  test('that passes only delays the rollout', async () => {
    const { world, cluster, writes } = lagging({}, onePool(2, 2));
    const endsAt = world.clock.now() + HOUR;
    for (const { id } of inZone(cluster)) {
      cluster.makeSick(id);
      cluster.after(
        HOUR,
        () => cluster.workers.some((w) => w.id === id) && cluster.makeHealthy(id),
      );
    }
    expectChainToComplete(await world.settle());
    expect(writes()[0].at).toBeGreaterThan(endsAt);
    expectUpgraded(cluster, '1.32');
  });

  test('that begins in mid-roll deletes nothing more', async () => {
    const { world, cluster, writes } = lagging(SERIAL, onePool(2, 2));
    const jobs = await meanwhile(
      world,
      () => writes().length === 1,
      () => cluster.ids.slice(2).forEach((id) => cluster.makeSick(id)),
    );
    expect(writes()).toHaveLength(1);
    expectFailure(jobs.at(-1), 'stalled', /demo/);
  });

  test('that begins after a worker was chosen spares that worker', async () => {
    const { world, cluster, writes } = lagging(
      { ...SERIAL, 'max-unavailable': '3', 'before-worker': 'slow' },
      onePool(2),
    );
    world.shell.scripts.slow = () => ({ takes: 10 * MINUTE });
    const jobs = await meanwhile(
      world,
      () => world.shell.runs.length > 0,
      () => inZone(cluster).forEach(({ id }) => cluster.makeSick(id)),
    );
    expectFailure(jobs.at(-1), 'stalled', /outage/);
    expect(writes()).toEqual([]);
  });

  test('is not assumed for one sick worker in each of two zones', async () => {
    const { world, cluster, writes } = lagging({}, onePool(2));
    const sick = [cluster.ids[1], cluster.ids[3]];
    for (const id of sick) cluster.makeSick(id);
    expectChainToComplete(await world.settle());
    expect(
      writes()
        .slice(0, 2)
        .map(({ worker }) => worker),
    ).toEqual(sick);
  });
});
