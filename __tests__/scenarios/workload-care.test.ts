import { describe, expect, test } from 'vitest';
import { MINUTE } from '../sim/clock.js';
import { expectChainToComplete, expectFailure, expectUpgraded } from '../support/expectations.js';
import { lagging } from '../support/upgrading.js';
import {
  DEFAULT_POLLS,
  evictionsOf,
  isUpgraded,
  logOf,
  WIDE,
  workersBehind,
} from '../support/workload-worlds.js';

const HALF = { ...WIDE, 'max-unavailable': '50%' };

describe('a workload without a budget', () => {
  test.each([
    [2, 1],
    [3, 2],
    [7, 6],
    [8, 6],
    [16, 12],
  ])('of %i replicas keeps %i ready, in a window of half the workers', async (replicas, least) => {
    const { world, kube } = workersBehind(8, HALF);
    kube.addDeployment({ name: 'web', replicas, startTime: 4 * MINUTE });
    expectChainToComplete(await world.settle());
    expect(kube.lowestReady('web')).toBe(least);
  });

  test('is cared for as a StatefulSet too', async () => {
    const { world, kube } = workersBehind(4, HALF);
    kube.addStatefulSet({ name: 'db', replicas: 4, startTime: 4 * MINUTE, stopTime: MINUTE });
    expectChainToComplete(await world.settle());
    expect(kube.lowestReady('db')).toBe(3);
  });

  test('is not outrun if its pods start more slowly than a worker', async () => {
    const { world, kube } = lagging({ 'time-budget': '5h' });
    kube.addDeployment({ name: 'web', replicas: 3, startTime: 70 * MINUTE });
    expectChainToComplete(await world.settle());
    expect([kube.lowestReady('web'), kube.readyPods('web')]).toEqual([2, 3]);
  });

  test('whose pods start more slowly than drain-timeout does not block the drain', async () => {
    const { world, cluster, kube } = workersBehind(2, { 'drain-timeout': '15m' });
    kube.addDeployment({ name: 'web', replicas: 7, startTime: 25 * MINUTE });
    expectChainToComplete(await world.settle());
    expectUpgraded(cluster, '1.32');
    expect(kube.lowestReady('web')).toBe(6);
  });

  test('loses no more once a pod was placed and does not get ready', async () => {
    const { world, kube } = workersBehind(8, HALF);
    kube.addDeployment({ name: 'web', replicas: 8, startTime: Infinity });
    expectFailure((await world.settle()).at(-1), 'unhealthy', /Deployment default\/web/);
    expect([kube.lowestReady('web'), evictionsOf(kube).length]).toEqual([6, 2]);
  });

  test('is left to the window with wait-for-workloads: false', async () => {
    const { world, kube } = workersBehind(8, { ...HALF, 'wait-for-workloads': 'false' });
    kube.addDeployment({ name: 'web', replicas: 8, startTime: 4 * MINUTE });
    expectChainToComplete(await world.settle());
    expect(kube.lowestReady('web')).toBeLessThanOrEqual(4);
  });
});

test('a budget that allows more than a quarter is followed', async () => {
  const { world, kube } = workersBehind(8, HALF);
  kube.addDeployment({ name: 'web', replicas: 8, maxUnavailable: 4, startTime: 4 * MINUTE });
  expectChainToComplete(await world.settle());
  expect(kube.lowestReady('web')).toBe(4);
});

describe('pods that have no room until their worker is back', () => {
  test('do not narrow the window', async () => {
    const { world, cluster, kube } = workersBehind(6, HALF);
    kube.addDeployment({ name: 'web', replicas: 6, onePerNode: true });
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect([cluster.promises.peakDown, kube.readyPods('web')]).toEqual([3, 6]);
    expect(logOf(jobs)).not.toMatch(/could not be drained/);
  });

  test('all leave a full worker', async () => {
    const { world, kube } = workersBehind(2);
    kube.addDeployment({ name: 'web', replicas: 8, cpu: 1 });
    expectChainToComplete(await world.settle());
    expect([kube.lowestReady('web'), kube.readyPods('web')]).toEqual([4, 8]);
  });

  test('all leave the only worker', async () => {
    const { world, kube } = workersBehind(1);
    kube.addDeployment({ name: 'web', replicas: 3 });
    expectChainToComplete(await world.settle());
    expect([evictionsOf(kube).length, kube.readyPods('web')]).toEqual([3, 3]);
  });

  test('keep their last replica while another worker is coming back', async () => {
    const { world, kube, writes } = workersBehind(3, WIDE);
    kube.addDeployment({ name: 'web', replicas: 3, onePerNode: true });
    expectChainToComplete(await world.settle());
    const [first, second] = writes();
    expect(second.at - first.at).toBeLessThan(10 * MINUTE);
    expect(kube.lowestReady('web')).toBe(1);
  });
});

describe('the first pods on upgraded nodes', () => {
  /** The canary has no pod, so that nothing is known about upgraded nodes once it is back. */
  function afterEmptyCanary(failsOn?) {
    const setting = workersBehind(5, { 'max-unavailable': '4' });
    const { kube } = setting;
    const [canary, ...others] = kube.nodes.map(({ name }) => name);
    kube.cordon(canary);
    kube.addDeployment({ name: 'web', replicas: 4, failsOn, startTime: 2 * MINUTE });
    for (const name of others) kube.addDeployment({ name: `single-${name}`, failsOn });
    kube.uncordon(canary);
    return { ...setting, singles: others.map((name) => `single-${name}`) };
  }

  test('are of a workload with replicas to spare, so that no single replica is lost', async () => {
    const { world, kube, singles } = afterEmptyCanary(isUpgraded);
    expectFailure((await world.settle()).at(-1), 'unhealthy', /Deployment default\/web/);
    expect(evictionsOf(kube).map(({ workload }) => workload)).toEqual(['web']);
    expect(singles.map((name) => kube.lowestReady(name))).toEqual([1, 1, 1, 1]);
  });

  test('open the whole window once they serve', async () => {
    const { world, cluster, kube } = afterEmptyCanary();
    expectChainToComplete(await world.settle());
    const [first, second] = evictionsOf(kube);
    expect(second.at - first.at).toBeGreaterThanOrEqual(2 * MINUTE);
    expect(cluster.promises.peakDown).toBe(4);
  });
});

test('a drained worker is upgraded while another drain still has pods to evict at every read', async () => {
  const { world, kube, writes } = workersBehind(3, {
    ...DEFAULT_POLLS,
    'max-unavailable': '2',
    canary: '0',
  });
  const others = kube.nodes.slice(1);
  for (const { name } of others) kube.cordon(name);
  kube.addDeployment({ name: 'web', replicas: 40, maxUnavailable: 1, startTime: 0, stopTime: 0 });
  for (const { name } of others) kube.uncordon(name);
  expectChainToComplete(await world.settle());
  expect(writes()[0].at).toBeLessThan(evictionsOf(kube, 'web')[20].at);
});
