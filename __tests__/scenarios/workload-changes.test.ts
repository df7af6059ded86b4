import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import { requestsOf, THREE_POOLS } from '../support/gke-world.js';
import { interceptKubernetes, rewriteReplies } from '../support/intercept-kubernetes.js';
import { meanwhile } from '../support/meanwhile.js';
import {
  BREAKS,
  DEFAULT_POLLS,
  evictionsOf,
  gkeMerged,
  headlineOf,
  isUpgraded,
  workersBehind,
} from '../support/workload-worlds.js';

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

  test('that has passed its deadline, and may take all pods down at once', async () => {
    const { world, kube } = workersBehind(6);
    kube.addDeployment(BREAKS);
    kube.addDeployment({ name: 'other', replicas: 6 });
    kube.workload('web').progress = 'ProgressDeadlineExceeded';
    rewriteReplies(kube, (line) =>
      line.replaceAll(
        /"strategy":\{"type":"RollingUpdate".*?\}\}/g,
        '"strategy":{"type":"Recreate"}',
      ),
    );
    expectFailure((await world.settle()).at(-1), 'unhealthy', /default\/web has 2 of 3/);
    expect(kube.lowestReady('web')).toBe(2);
  });
});

test("the pods that a workload's own rollout has left down for good are not owed", async () => {
  const { world, kube, writes } = workersBehind(4, { 'max-unavailable': '1' });
  kube.addDeployment({ name: 'web', replicas: 8 });
  const jobs = await meanwhile(
    world,
    () => writes().length > 0 && kube.readyPods('web') === 8,
    async () => {
      await world.clock.sleep(5 * MINUTE);
      kube.rollOut('web', { failsOn: true });
    },
  );
  expectChainToComplete(jobs);
  expect(kube.workload('web').progress).toBe('ProgressDeadlineExceeded');
  expect(headlineOf(jobs.at(-1))).toContain('Deployment default/web (6 of 8)');
});

test('in its own rollout, a workload loses a quarter of its pods in each settle-time', async () => {
  const { world, kube } = workersBehind(2, { ...DEFAULT_POLLS, canary: '0' });
  kube.addDeployment({ name: 'web', replicas: 8, startTime: 2 * MINUTE });
  kube.workload('web').progress = 'ReplicaSetUpdated';
  expectChainToComplete(await world.settle());
  expect(kube.lowestReady('web')).toBe(6);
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

test('a workload that comes back from zero onto upgraded nodes has to get ready', async () => {
  const { world, kube, writes } = workersBehind(6, { 'max-unavailable': '1' });
  kube.addDeployment({ name: 'web', replicas: 6 });
  const jobs = await meanwhile(
    world,
    () => writes().length > 0,
    async () => {
      kube.update('web', { replicas: 0 });
      await world.until(() => writes().length > 3);
      kube.update('web', { replicas: 4, failsOn: isUpgraded });
    },
  );
  expectFailure(jobs.at(-1), 'unhealthy', /default\/web has 2 of 4/);
});

describe('a brief relapse starts the soak again', () => {
  const soaking = () => workersBehind(3, { ...DEFAULT_POLLS, soak: '20m' });

  /** From the second upgrade on, `failsOn` holds for two minutes in every four. */
  function flap({ world, kube, writes }, failsOn) {
    return meanwhile(
      world,
      () => writes().length > 1,
      async () => {
        while (world.jobs.every(({ endedAt }) => !endedAt)) {
          kube.update('web', { failsOn });
          await world.clock.sleep(2 * MINUTE);
          kube.update('web', { failsOn: undefined });
          await world.clock.sleep(2 * MINUTE);
        }
      },
    );
  }

  test('if it takes most of a workload down', async () => {
    const setting = soaking();
    setting.kube.addDeployment({ name: 'web', replicas: 3 });
    expectFailure((await flap(setting, true)).at(-1), 'unhealthy', /default\/web/);
    expect(setting.writes()).toHaveLength(2);
  });

  test('if it is of one pod, on the worker that soaks', async () => {
    const setting = soaking();
    const { kube, writes } = setting;
    kube.addDeployment({ name: 'web', replicas: 3, onePerNode: true });
    const isLatest = (node) =>
      node === kube.nodes.findLast(isUpgraded) && kube.nodes.filter(isUpgraded).length > 1;
    expectFailure((await flap(setting, isLatest)).at(-1), 'unhealthy', /default\/web has 2 of 3/);
    expect(writes()).toHaveLength(2);
  });
});

test.each([
  ['wakes from zero', (kube, isUp) => kube.update('queue', { replicas: Number(isUp) })],
  [
    'has its only pod replaced',
    (kube, isUp) => isUp && kube.deletePod(kube.podsOf('queue')[0].name),
  ],
])('a workload that %s now and then does not keep a soak from ending', async (_, change) => {
  const { world, kube, writes } = workersBehind(3, { ...DEFAULT_POLLS, soak: '10m' });
  kube.addDeployment({ name: 'queue', replicas: 1, startTime: 45_000 });
  const jobs = await meanwhile(
    world,
    () => writes().length > 0,
    async () => {
      for (let isUp = false; world.jobs.every(({ endedAt }) => !endedAt); isUp = !isUp) {
        change(kube, isUp);
        await world.clock.sleep(4 * MINUTE);
      }
    },
  );
  expectChainToComplete(jobs);
});

describe('pods that select a label which was put on the nodes by hand', () => {
  function labelled(inputs) {
    const setting = workersBehind(4, inputs);
    const { world, kube } = setting;
    const label = () => kube.nodes.forEach(({ name }) => kube.label(name, { tier: 'web' }));
    label();
    world.shell.scripts.label = () => void (kube.nodes.every(isUpgraded) && label());
    kube.addDeployment({ name: 'web', replicas: 4, nodeSelector: { tier: 'web' } });
    return setting;
  }

  test('keep their last node', async () => {
    const { world, kube, writes } = labelled();
    expectFailure((await world.settle()).at(-1), 'drain-blocked', /lack a label that it selects/);
    expect([kube.lowestReady('web'), writes().length]).toEqual([3, 3]);
  });

  test('leave it if after-worker may restore the label', async () => {
    expectChainToComplete(await labelled({ 'after-worker': 'label' }).world.settle());
  });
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
  expect(headlineOf(jobs.at(-1))).toMatch(
    /These workloads lack pods.* Deployment default\/\w \(3 of 4\)/,
  );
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
