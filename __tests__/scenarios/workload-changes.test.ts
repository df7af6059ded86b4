import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import { requestsOf, THREE_POOLS } from '../support/gke-world.js';
import { interceptKubernetes } from '../support/intercept-kubernetes.js';
import {
  DEFAULT_POLLS,
  evictionsOf,
  gkeMerged,
  headlineOf,
  isUpgraded,
  workersBehind,
} from '../support/workload-worlds.js';

const BREAKS = { name: 'web', replicas: 3, failsOn: isUpgraded };
const HOLD = { 'terraform-rolling-upgrade/hold': 'true' };

function rewriteReplies(kube, rewrite) {
  interceptKubernetes(kube, async (request, serve) => {
    const reply = await serve();
    return { ...reply, lines: [...reply.lines].map((line) => rewrite(line, request)) };
  });
}

describe("a workload's own rollout does not hide a bad version", () => {
  test.each(['addDeployment', 'addStatefulSet'])('after a stop (%s)', async (add) => {
    const { world, kube } = workersBehind(6);
    kube[add](BREAKS);
    expectFailure((await world.settle()).at(-1), 'unhealthy', /default\/web has 2 of 3/);
    const evictions = evictionsOf(kube).length;
    kube.rollOut('web', { failsOn: () => true });
    expectFailure((await world.settle()).at(-1), 'unhealthy', /default\/web has 2 of 3/);
    expect(evictionsOf(kube)).toHaveLength(evictions);
  });

  test('while GKE upgrades a pool', async () => {
    const { world, kube, google } = gkeMerged({}, '1.32', { pools: THREE_POOLS });
    kube.addDeployment({ ...BREAKS, pool: 'web' });
    const jobs = await world.settle(async () => {
      world.github.push();
      await world.until(() => requestsOf(google).includes('web'));
      kube.rollOut('web', { failsOn: () => true });
    });
    expectFailure(jobs.at(-1), 'unhealthy', /Deployment default\/web/);
    expect(requestsOf(google)).toEqual(['master', 'web']);
  });

  test('that was stuck long before', async () => {
    const { world, kube } = workersBehind(6);
    kube.addStatefulSet(BREAKS);
    kube.rollOut('web', { failsOn: () => true });
    await world.settle(() => world.clock.sleep(2 * HOUR));
    expectFailure((await world.settle()).at(-1), 'unhealthy', /StatefulSet default\/web/);
    expect(kube.lowestReady('web')).toBeGreaterThan(0);
  });
});

test('a workload that is scaled to zero and back is guarded again', async () => {
  const { world, kube, writes } = workersBehind(6, { 'max-unavailable': '1' });
  kube.addDeployment({ name: 'web', replicas: 6 });
  const jobs = await world.settle(async () => {
    world.github.push();
    await world.until(() => writes().length > 0);
    kube.update('web', { replicas: 0 });
    await world.clock.sleep(7 * MINUTE);
    kube.update('web', { replicas: 4, failsOn: isUpgraded });
  });
  expectFailure(jobs.at(-1), 'unhealthy', /default\/web has 3 of 4/);
});

test("an operator's pods, made anew only once the old ones are gone, go one at a time", async () => {
  const { world, kube } = workersBehind(6, { 'max-unavailable': '3', canary: '0' });
  kube.addStatefulSet({ name: 'kafka', replicas: 3, stopTime: 20_000 });
  rewriteReplies(kube, (line) =>
    line.replaceAll('"kind":"StatefulSet","name"', '"kind":"StrimziPodSet","name"'),
  );
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(jobs[0].log).toContain('StrimziPodSet default/kafka');
  expect(kube.lowestReady('kafka')).toBe(2);
});

test('a DaemonSet that loses a pod is not held against a node of another pool', async () => {
  const pools = [
    { name: 'default', perZone: 3 },
    { name: 'gpu', perZone: 2, workers: '1.32' },
  ];
  const { world, kube, writes } = workersBehind(0, {}, { pools });
  kube.addDaemonSet({ name: 'driver', pool: 'gpu' });
  const wantsMore = (line) =>
    line.replace('"desiredNumberScheduled":2', '"desiredNumberScheduled":3');
  rewriteReplies(kube, (line) => (writes().length > 0 ? wantsMore(line) : line));
  world.inputs['time-budget'] = '20m';
  expectChainToComplete(await world.settle());
});

test('workloads that dip in turn, each for a moment, do not keep a pool from passing', async () => {
  const { world, kube, google } = gkeMerged(DEFAULT_POLLS);
  const names = ['a', 'b', 'c', 'd'];
  for (const name of names) kube.addDeployment({ name, replicas: 4, startTime: MINUTE });
  const jobs = await world.settle(async () => {
    world.github.push();
    await world.until(() => requestsOf(google).includes('web'));
    for (let turn = 0; world.jobs.every(({ endedAt }) => !endedAt); turn++) {
      kube.deletePod(kube.podsOf(names[turn % names.length])[0].name);
      await world.clock.sleep(MINUTE / 2);
    }
  });
  expectChainToComplete(jobs);
  expect(headlineOf(jobs.at(-1))).toMatch(/Short of pods .* Deployment default\/\w \(3 of 4\)/);
});

describe('when the first read of the nodes fails', () => {
  function failOnce(kube) {
    let isFirst = true;
    interceptKubernetes(kube, async (_, serve) => {
      if (!isFirst) return serve();
      isFirst = false;
    });
  }

  test('the workloads are still guarded, and a strict rollout does not stop for it', async () => {
    const { world, kube } = gkeMerged({ readiness: 'strict' });
    kube.addDeployment(BREAKS);
    failOnce(kube);
    expectFailure((await world.settle()).at(-1), 'unhealthy', /Deployment default\/web/);
  });

  test('a held worker still stays', async () => {
    const { world, kube, writes } = workersBehind(2, { drain: 'off' });
    const [held, other] = kube.nodes;
    kube.label(held.name, HOLD);
    failOnce(kube);
    expectChainToComplete(await world.settle());
    expect(writes().map(({ worker }) => worker)).toEqual([other.id]);
  });
});

test('workers that went before the cluster could be reached are owned up to', async () => {
  const { world, kube, writes } = workersBehind(4, { drain: 'off', 'max-unavailable': '1' });
  kube.unreachable = true;
  const jobs = await world.settle(async () => {
    world.github.push();
    await world.until(() => writes().length > 0);
    kube.unreachable = false;
  });
  expect(headlineOf(jobs.at(-1))).toMatch(/complete, with .*workloads not checked/);
});

test('a taint that something takes off again does not hold up the drains', async () => {
  const { world, kube } = workersBehind(4, { 'max-steps': '2' });
  kube.addDeployment({ name: 'web', replicas: 8 });
  interceptKubernetes(kube, async (request, serve) => {
    const reply = await serve();
    for (const node of kube.nodes.filter(({ taints }) => taints.length > 0))
      kube.patchNode(node, { spec: { taints: [] } }, 'outside');
    return reply;
  });
  expectChainToComplete(await world.settle());
  expect(kube.calls.filter(({ method }) => method === 'PATCH').length).toBeLessThan(20);
});

test('a pod without a controller stops nothing if before-worker removes it', async () => {
  const { world, kube } = workersBehind(2, { 'before-worker': 'tidy' });
  kube.addPod({ name: 'debug', node: kube.nodes[0].name });
  world.shell.scripts.tidy = () => void kube.deletePod('debug');
  expectChainToComplete(await world.settle());
});
