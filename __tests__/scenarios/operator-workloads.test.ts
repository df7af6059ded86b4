import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import { rewriteReplies } from '../support/intercept-kubernetes.js';
import { followSchedule, letPass, meanwhile } from '../support/meanwhile.js';
import {
  DEFAULT_POLLS,
  evictionsOf,
  gkeMerged,
  headlineOf,
  nodeOf,
  workersBehind,
} from '../support/workload-worlds.js';

const asOperators = (line) =>
  line.replaceAll('"kind":"StatefulSet","name"', '"kind":"StrimziPodSet","name"');

/** Its operator has stopped, so it keeps only the pods that it has. */
function neglect(kube) {
  const workload = kube.workload('kafka');
  const original = kube.podsOf('kafka');
  const left = () =>
    original.filter((pod) => workload.pods.has(pod) && pod.deletedAt === undefined);
  Object.defineProperty(workload, 'replicas', { get: () => left().length });
}

function addNeglected({ kube }, replicas) {
  kube.addCustomWorkload({ name: 'kafka', replicas });
  neglect(kube);
}

describe('when an operator no longer replaces its pods', () => {
  test('the drains stop after the first', async () => {
    const setting = workersBehind(4);
    addNeglected(setting, 3);
    expectFailure((await setting.world.settle()).at(-1), 'unhealthy', /default\/kafka has 2 of 3/);
    expect(evictionsOf(setting.kube)).toHaveLength(1);
  });

  test('a pod that it has only just replaced is no sign of life', async () => {
    const inputs = { 'poll-interval': '30s', 'max-unavailable': '3', canary: '0' };
    const { world, kube } = workersBehind(6, inputs);
    kube.addCustomWorkload({ name: 'kafka', replicas: 2, startTime: 20_000 });
    const isReplaced = () => evictionsOf(kube).length > 0 && kube.readyPods('kafka') === 2;
    const jobs = await meanwhile(world, isReplaced, () => neglect(kube));
    expectFailure(jobs.at(-1), 'unhealthy', /default\/kafka has 1 of 2/);
  });

  test('the rollout goes on once that workload is scaled down', async () => {
    const setting = workersBehind(4);
    const { world, kube } = setting;
    addNeglected(setting, 3);
    await world.settle();
    for (const { name } of kube.podsOf('kafka').slice(1)) kube.deletePod(name);
    expectChainToComplete(await world.settle());
  });

  test('a pool that GKE has emptied of them fails', async () => {
    const setting = gkeMerged(DEFAULT_POLLS);
    addNeglected(setting, 4);
    expectFailure((await setting.world.settle()).at(-1), 'unhealthy', /default\/kafka has 0 of 4/);
  });

  test('so does one in which it stopped between two scheduled runs', async () => {
    const pools = [{ name: 'web', nodes: 4 }];
    const { world, kube } = gkeMerged({ 'continue-by': 'schedule' }, '1.32', { pools });
    kube.addCustomWorkload({ name: 'kafka', replicas: 4 });
    const original = kube.podsOf('kafka');
    const isReplaced = () => kube.podsOf('kafka').some((pod) => !original.includes(pod));
    await world.settle();
    await letPass(world, HOUR);
    await world.watchdog();
    expect(isReplaced()).toBe(false);
    await world.settle(async () => {
      await world.until(isReplaced);
      neglect(kube);
    });
    await letPass(world, HOUR);
    expectFailure(await followSchedule(world), 'unhealthy', /default\/kafka has 1 of 4/);
  });

  test('a single pod, whose owner may have gone with its node, is named', async () => {
    const setting = workersBehind(2);
    addNeglected(setting, 1);
    const jobs = await setting.world.settle();
    expectChainToComplete(jobs);
    expect(headlineOf(jobs.at(-1))).toContain('Cluster default/kafka (no pod)');
  });
});

test.each([1, 0])('an operator may scale a disturbed workload down to %i', async (replicas) => {
  const { world, kube, writes } = workersBehind(4, { 'max-unavailable': '1' });
  kube.addCustomWorkload({ name: 'kafka', replicas: 4 });
  const jobs = await meanwhile(
    world,
    () => writes().length > 0,
    async () => {
      await world.clock.sleep(5 * MINUTE);
      kube.update('kafka', { replicas });
    },
  );
  expectChainToComplete(jobs);
  expect(headlineOf(jobs.at(-1))).not.toContain('kafka');
});

test.each([7, 6])('an operator may scale down to %i in the middle of a drain', async (replicas) => {
  const { world, kube } = workersBehind(2, { ...DEFAULT_POLLS, 'max-unavailable': '1' });
  kube.addCustomWorkload({ name: 'kafka', replicas: 8, startTime: MINUTE });
  const jobs = await meanwhile(
    world,
    () => kube.evictions.length > 0,
    async () => {
      await world.clock.sleep(MINUTE / 2);
      kube.update('kafka', { replicas });
    },
  );
  expectChainToComplete(jobs);
});

test.each([
  ['shortly before', ({ world }) => world.clock.sleep(2 * MINUTE)],
  ['along with', ({ world, kube }) => world.until(() => kube.cordoned().length > 0)],
])('an operator may scale down by one %s the first drain', async (_, moment) => {
  const setting = workersBehind(8, DEFAULT_POLLS);
  const { world, kube } = setting;
  kube.addCustomWorkload({ name: 'kafka', replicas: 8 });
  const jobs = await world.settle(async () => {
    world.github.push();
    await moment(setting);
    kube.update('kafka', { replicas: 7 });
  });
  expectChainToComplete(jobs);
});

test("an operator's pods, made anew only once the old ones are gone, go one at a time", async () => {
  const { world, kube } = workersBehind(6, { 'max-unavailable': '3', canary: '0' });
  kube.addStatefulSet({ name: 'kafka', replicas: 3, stopTime: 20_000 });
  rewriteReplies(kube, asOperators);
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(jobs[0].log).toContain('StrimziPodSet default/kafka');
  expect(kube.lowestReady('kafka')).toBe(2);
});

test("an operator's only pod is still owed after a long termination", async () => {
  const { world, kube } = workersBehind(2, DEFAULT_POLLS);
  const slow = { stopTime: 10 * MINUTE, gracePeriod: 10 * MINUTE };
  kube.addStatefulSet({ name: 'kafka', replicas: 1, ...slow });
  const first = nodeOf(kube, 'kafka').name;
  kube.update('kafka', { failsOn: ({ name }) => name !== first });
  rewriteReplies(kube, asOperators);
  expectFailure((await world.settle()).at(-1), 'unhealthy', /default\/kafka has 0 of 1/);
});
