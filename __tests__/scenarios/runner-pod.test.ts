import { expect, test } from 'vitest';
import { expectChainToComplete, expectFailure, expectUpgraded } from '../support/expectations.js';
import { warningsOf } from '../support/gke-world.js';
import {
  evictionsOf,
  expectNoMarks,
  gkeMerged,
  logOf,
  workersBehind,
} from '../support/workload-worlds.js';

/**
 * Jobs run in a pod of the cluster, and die if it is evicted. An `isEphemeral` pod is replaced after
 * each job, as actions-runner-controller does.
 */
function onOwnCluster(setting, { isEphemeral = true, ...spec } = {}) {
  const { world, kube } = setting;
  kube.addCustomWorkload({
    name: 'runner',
    kind: 'EphemeralRunner',
    stopTime: 0,
    startTime: 0,
    ...spec,
  });
  const pod = () => kube.podsOf('runner').find(({ deletedAt }) => deletedAt === undefined);
  const inside = () => ({ KUBERNETES_SERVICE_HOST: 'kubernetes.localhost', HOSTNAME: pod().name });
  Object.assign(world.env, inside());
  world.executor.crashAfter(() => kube.evictions.some((one) => one.pod === world.env.HOSTNAME));
  world.onJobEnd = () => {
    if (isEphemeral) kube.deletePod(pod().name);
    Object.assign(world.env, inside());
  };
  return setting;
}

test.each([
  ['rolling', {}],
  ['in a surge', { 'max-surge': '100%' }],
])('a runner hands over before its own node is drained (%s)', async (_, inputs) => {
  const { world, cluster, kube } = onOwnCluster(workersBehind(3, inputs));
  kube.addDeployment({ name: 'web', replicas: 3 });
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expectUpgraded(cluster, '1.32');
  expect(jobs[0].log).toMatch(/This job runs in the pod default\/runner/);
  expect(jobs.length).toBeLessThanOrEqual(4);
  expect(evictionsOf(kube, 'runner')).toEqual([]);
});

test('a runner that stays on its node blocks only that worker, and the chain ends', async () => {
  const { world, kube, writes } = onOwnCluster(workersBehind(3), { isEphemeral: false });
  const jobs = await world.settle();
  expectFailure(jobs.at(-1), 'drain-blocked', /default\/runner.*outside the cluster/);
  expect([writes().length, kube.evictions]).toEqual([2, []]);
  expect(jobs.length).toBeLessThanOrEqual(3);
  expectNoMarks(kube);
});

test('idle runners that wait on the node end the hand-overs after five', async () => {
  const { world, kube } = workersBehind(2, { canary: '0', 'max-unavailable': '1' });
  const [{ name: node }] = kube.nodes;
  const idle = Array.from({ length: 20 }, (_, index) => `runner-${index}`);
  for (const name of idle) kube.addPod({ name, node });
  world.inputs.drain = 'force';
  const takeNext = () =>
    Object.assign(world.env, {
      KUBERNETES_SERVICE_HOST: 'kubernetes.localhost',
      HOSTNAME: idle.shift(),
    });
  takeNext();
  world.onJobEnd = takeNext;
  const jobs = await world.settle();
  expectFailure(jobs.at(-1), 'drain-blocked', /as the run before it did/);
  expect([jobs.length, kube.evictions]).toEqual([6, []]);
});

test('a runner that has room nowhere else does not hand over to a run that could not start', async () => {
  const { world, kube } = onOwnCluster(workersBehind(1));
  const jobs = await world.settle();
  expectFailure(jobs[0], 'drain-blocked', /no other node has room/);
  expect([jobs.length, kube.evictions, world.cloud.writes]).toEqual([1, [], []]);
  expectNoMarks(kube);
});

test("a pod that only shares its name with a runner's host is evicted", async () => {
  const { world, kube } = workersBehind(2);
  kube.addStatefulSet({ name: 'build' });
  world.env.HOSTNAME = 'build-0';
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(logOf(jobs)).not.toContain('This job runs in');
  expect(evictionsOf(kube, 'build')).not.toEqual([]);
});

test.each([
  ['GKE', () => gkeMerged()],
  ['IBM with drain: off', () => workersBehind(2, { drain: 'off' })],
])('on %s, where the cloud drains, the preview warns of the runner', async (_, build) => {
  const { world } = onOwnCluster(build());
  expect(warningsOf(await world.byHand('plan')).join()).toContain('runner-in-cluster/default');
});
