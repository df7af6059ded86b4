import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE, SECOND } from '../sim/clock.js';
import { expectChainToComplete, expectFailure, expectUpgraded } from '../support/expectations.js';
import { warningsOf } from '../support/gke-world.js';
import { errorOf, meanwhile } from '../support/meanwhile.js';
import { lagging } from '../support/upgrading.js';
import {
  DEFAULT_POLLS,
  evictionsOf,
  expectNoMarks,
  headlineOf,
  logOf,
  nodeOf,
  workersBehind,
} from '../support/workload-worlds.js';

const DEFAULT_POLL = 15 * SECOND;
const durationOf = (jobs) => jobs.at(-1).endedAt - jobs[0].startedAt;

describe('drains that need the same budgets', () => {
  /**
   * A budget refuses evictions while its status is being written. That befalls the first try in each
   * zone, so that of two drains which begin together, each could get some of the allowances.
   */
  function stageRace(kube, workload) {
    const evict = kube.evict.bind(kube);
    const zones = new Set();
    kube.evict = (request) => {
      const outcome = evict({ ...request, dryRun: true });
      const { pod, status } = outcome;
      if (status !== 201 || pod.workload.name !== workload || zones.has(pod.node.zone))
        return evict(request);
      zones.add(pod.node.zone);
      return { ...outcome, status: 429 };
    };
  }

  test.each([2, 4])('do not hold each other up, with %i workloads', async (workloads) => {
    const { world, cluster, kube } = lagging({ 'time-budget': '5h' });
    const names = ['a', 'b', 'c', 'd'].slice(0, workloads);
    for (const [index, name] of names.entries())
      kube.addDeployment({
        name,
        replicas: 6,
        maxUnavailable: 1,
        startTime: (20 + 7 * index) * SECOND,
      });
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(cluster.promises.peakDown).toBe(2);
    expect(Math.max(...kube.drains.map(({ at, endedAt }) => endedAt - at))).toBeLessThan(
      15 * MINUTE,
    );
    expect(names.map((name) => kube.lowestReady(name))).toEqual(names.map(() => 5));
  });

  test.each([2, 3, 4])('take turns if %i workloads have no room elsewhere', async (workloads) => {
    const { world, kube } = lagging({ 'time-budget': '5h' });
    for (const name of ['a', 'b', 'c', 'd'].slice(0, workloads))
      kube.addDeployment({ name, replicas: 6, maxUnavailable: 1, onePerNode: true });
    stageRace(kube, 'b');
    const cordons = new Map();
    const waits = [];
    kube.watchers.push(({ node, cordons: isSet }) => {
      if (isSet) cordons.set(node.name, world.clock.now());
      else waits.push(world.clock.now() - cordons.get(node.name));
    });
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(Math.max(0, ...waits)).toBeLessThan(15 * MINUTE);
    expect(logOf(jobs)).not.toMatch(/could not be drained|drain-timeout|Somebody is needed/);
  });
});

describe.each([
  ['a budget of zero', { maxUnavailable: 0 }, 'disruption-budget/default/store'],
  [
    'a crash loop under an unmet budget',
    { minAvailable: 1, crashLooping: true },
    'unmet-budget/default/store',
  ],
])('with %s on every node', (_, spec, id) => {
  function blocked(workers, inputs = {}) {
    const setting = workersBehind(workers, { 'time-budget': '55m', ...inputs });
    setting.kube.addDeployment({ name: 'store', replicas: workers, onePerNode: true, ...spec });
    setting.kube.addDeployment({ name: 'web', replicas: workers });
    return setting;
  }

  test('the preview warns', async () => {
    const jobs = await blocked(3).world.byHand('plan');
    expect(warningsOf(jobs)).toContainEqual(expect.stringContaining(id));
  });

  test('the pod and the budget are named within two default polls, and a person is asked for', async () => {
    const { world, kube } = blocked(3, {
      ...DEFAULT_POLLS,
      'time-budget': '20m',
      'continue-by': 'manual',
    });
    const { github } = world;
    const pull = github.openPull();
    const [job] = await world.settle(() => github.merge(pull));
    const [{ at, node }] = kube.drains;
    const pod = kube.podsOf('store').find((one) => one.node.name === node);
    const cause = `PodDisruptionBudget default/store allows no eviction of default/${pod.name}`;
    const line = job.lines.find((one) => one.at >= at && one.text.includes(cause));
    expect(line.at - at).toBeLessThanOrEqual(2 * DEFAULT_POLL);
    const asking = github.statuses.find(({ description }) =>
      /Somebody is needed/.test(description),
    );
    expect(asking.at - at).toBeLessThanOrEqual(2 * DEFAULT_POLL);
    expect(headlineOf(job)).toContain('Somebody is needed');
    for (const text of [job.summary, pull.comments.at(-1).body]) {
      expect(text).toContain('Somebody is needed');
      expect(text).toContain('default/store');
      expect(text).not.toMatch(/nobody is needed/i);
    }
  });

  test('twelve workers stop early, and no pod is evicted for nothing', async () => {
    const { world, kube } = blocked(12);
    const jobs = await world.settle();
    expectFailure(jobs.at(-1), 'drain-blocked', 'PodDisruptionBudget default/store');
    expect(durationOf(jobs)).toBeLessThan(75 * MINUTE);
    expect([evictionsOf(kube), world.cloud.writes]).toEqual([[], []]);
    for (const { summary } of jobs) expect(summary).not.toMatch(/nobody is needed/i);
    expectNoMarks(kube);
  });
});

test('a person who relaxes the budget is no longer asked for', async () => {
  const { world, cluster, kube } = workersBehind(3, { 'time-budget': '30m' });
  kube.addDeployment({ name: 'store', replicas: 3, maxUnavailable: 0 });
  const jobs = await meanwhile(
    world,
    () => kube.evictions.length > 1,
    () => kube.update('store', { maxUnavailable: 1 }),
  );
  expectChainToComplete(jobs);
  expectUpgraded(cluster, '1.32');
  expect(jobs.map(headlineOf).join()).not.toContain('Somebody');
});

test('a rollout that stopped early goes through once the budget is relaxed', async () => {
  const { world, cluster, kube } = workersBehind(4);
  kube.addDeployment({ name: 'store', replicas: 4, maxUnavailable: 0 });
  expectFailure((await world.settle()).at(-1), 'drain-blocked', 'default/store');
  kube.update('store', { maxUnavailable: 1 });
  expectChainToComplete(await world.byHand('apply'));
  expectUpgraded(cluster, '1.32');
});

describe('a budget of zero that an operator manages', () => {
  const movesOnCordon = ({ kube, world }) =>
    kube.watchers.push(({ node, cordons }) => {
      const [pod] = kube.podsOf('pg');
      if (cordons && pod.node === node)
        void world.clock.sleep(MINUTE).then(() => kube.deletePod(pod.name));
    });
  const movesOnAttempt = ({ kube }) => {
    kube.onEviction = ({ workload, pod, status }) => {
      if (workload === 'pg' && status === 429) kube.deletePod(pod);
    };
  };
  const liftsWhenAlone = ({ kube }) => {
    kube.onEviction = ({ workload, status }) => {
      const { residents } = nodeOf(kube, 'pg') ?? { residents: [] };
      const isAlone = [...residents].every((pod) => pod.workload.name === 'pg' || pod.deletedAt);
      if (workload === 'pg' && status === 201) kube.update('pg', { minAvailable: 1 });
      else if (isAlone) kube.update('pg', { minAvailable: 0 });
    };
  };

  test.each([
    ['moves its pod on the cordon', movesOnCordon],
    ['moves its pod when an eviction is tried', movesOnAttempt],
    ["lifts it once the node's other pods are gone", liftsWhenAlone],
  ])('rolls, with advice that is true, if the operator %s', async (_, operate) => {
    const setting = workersBehind(3);
    const { world, cluster, kube } = setting;
    kube.addCustomWorkload({ name: 'pg', minAvailable: 1 });
    kube.addDeployment({ name: 'web', replicas: 6 });
    operate(setting);
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expectUpgraded(cluster, '1.32');
    expect(warningsOf(jobs)).toEqual([expect.stringMatching(/default\/pg.*operator/)]);
    expect(logOf(jobs)).not.toMatch(/never|could not be drained/);
    expect(world.github.statuses.map(({ description }) => description).join()).not.toMatch(
      /Somebody/,
    );
  });

  test('rolls too if nothing shows that there is an operator', async () => {
    const setting = workersBehind(3);
    const { world, kube } = setting;
    kube.addStatefulSet({ name: 'pg', replicas: 3, maxUnavailable: 0 });
    movesOnAttempt(setting);
    expectChainToComplete(await world.settle());
    expect(kube.readyPods('pg')).toBe(3);
  });

  test('stops twelve workers early if the operator does nothing', async () => {
    const { world, kube } = workersBehind(12);
    kube.addCustomWorkload({ name: 'pg', replicas: 12, maxUnavailable: 0 });
    const jobs = await world.settle();
    expectFailure(jobs.at(-1), 'drain-blocked', 'PodDisruptionBudget default/pg');
    expect(durationOf(jobs)).toBeLessThan(2 * HOUR);
  });
});

test('a drain does not wait for the kubelet of a dead node', async () => {
  const { world, cluster, kube } = workersBehind(3);
  const week = 7 * 24 * HOUR;
  kube.addDeployment({ name: 'batch', gracePeriod: week, stopTime: 3 * SECOND });
  const { id } = nodeOf(kube, 'batch');
  cluster.makeSick(id);
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expectUpgraded(cluster, '1.32');
  expect(world.cloud.writes[0]).toMatchObject({ worker: id });
  expect(world.cloud.writes[0].at - jobs[0].startedAt).toBeLessThan(20 * MINUTE);
});

test('a drain does wait for a pod that is slow to end on a live node', async () => {
  const { world, kube, writes } = workersBehind(1);
  kube.addDeployment({ name: 'batch', stopTime: 20 * MINUTE });
  expectChainToComplete(await world.settle());
  expect(writes()[0].at - evictionsOf(kube)[0].at).toBeGreaterThanOrEqual(20 * MINUTE);
});

test.each([
  ['one replica', { replicas: 1, minAvailable: 1 }],
  ['two replicas', { replicas: 2, minAvailable: 1 }],
])('on the only node, the remedy for a budget over %s names max-surge', async (_, spec) => {
  const { world, kube } = workersBehind(1);
  kube.addDeployment({ name: 'web', ...spec });
  const last = (await world.settle()).at(-1);
  expectFailure(last, 'drain-blocked', 'PodDisruptionBudget default/web');
  expect(errorOf(last)).toContain('max-surge');
});

test('max-surge is indeed the remedy for the only node', async () => {
  const { world, kube } = workersBehind(1, { 'max-surge': '1' });
  kube.addDeployment({ name: 'web', replicas: 2, minAvailable: 1 });
  expectChainToComplete(await world.settle());
  expect(kube.lowestReady('web')).toBe(1);
});
