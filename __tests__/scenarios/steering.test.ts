import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE, SECOND } from '../sim/clock.js';
import { expectChainToComplete, expectFailure, statusesOf } from '../support/expectations.js';
import { warningsOf } from '../support/gke-world.js';
import { interceptKubernetes } from '../support/intercept-kubernetes.js';
import { meanwhile } from '../support/meanwhile.js';
import { HOLD } from '../support/snapshots.js';
import { WORKFLOW } from '../support/workflow.js';
import {
  evictionsOf,
  expectNoMarks,
  isUpgraded,
  workersBehind,
} from '../support/workload-worlds.js';

const isOurs = ({ key }) => key.startsWith('terraform-rolling-upgrade/');

function steered(inputs = {}, spec = {}) {
  const options = { workflow: { concurrency: undefined } };
  const setting = workersBehind(4, { 'max-unavailable': '1', ...inputs }, spec, options);
  const { world, kube } = setting;
  kube.addDeployment({ name: 'web', replicas: 8 });
  const isTainted = () => kube.nodes.some(({ taints }) => taints.some(isOurs));
  return { ...setting, isTainted, onceTainted: (event) => meanwhile(world, isTainted, event) };
}

/** The next follow-up waits two minutes for its runner, and `stop` comes meanwhile. */
async function stopInQueue({ github, clock }, stop) {
  const take = github.queue.onQueued;
  const run = await new Promise((resolve) => (github.queue.onQueued = resolve));
  github.queue.onQueued = take;
  await clock.sleep(SECOND);
  stop(github, run);
  await clock.sleep(2 * MINUTE);
  if (run.status !== 'completed') take(run);
}

const cancel = (github, run) => github.cancel(run);

test('a pod moves about once, and more often without steering', async () => {
  async function evictionsPerPod(inputs) {
    const { world, kube } = workersBehind(12, { 'max-unavailable': '1', ...inputs });
    for (const name of ['a', 'b', 'c'])
      kube.addDeployment({ name, replicas: 12, maxUnavailable: 3 });
    expectChainToComplete(await world.settle());
    return evictionsOf(kube).length / 36;
  }
  expect(await evictionsPerPod({})).toBeLessThanOrEqual(1.3);
  expect(await evictionsPerPod({ 'wait-for-workloads': 'false' })).toBeGreaterThan(1.3);
});

test('the taint is a preference, on outdated nodes only, and names its owner', async () => {
  const { world, kube, onceTainted } = steered();
  let tainted;
  const jobs = await onceTainted(() => {
    tainted = kube.nodes.filter(({ taints }) => taints.length > 0).map((node) => ({ ...node }));
  });
  expectChainToComplete(jobs);
  expect(tainted.filter(isUpgraded)).toEqual([]);
  expect(tainted[0].taints).toEqual([
    {
      key: 'terraform-rolling-upgrade/outdated',
      value: expect.stringContaining(String(world.jobs[0].run.id)),
      effect: 'PreferNoSchedule',
    },
  ]);
  expect(tainted[0].taints[0].value).toMatch(/^[a-z\d]([\w.-]{0,61}[a-z\d])?$/i);
});

test('taints that people set before and after it stay', async () => {
  const { world, kube, onceTainted } = steered();
  const { name } = kube.nodes.at(-1);
  const [before, after] = ['before', 'after'].map((key) => ({ key, effect: 'PreferNoSchedule' }));
  kube.taint(name, before);
  await onceTainted(() => {
    expect(kube.node(name).taints.filter(isOurs)).toHaveLength(1);
    kube.taint(name, after);
    world.github.dispatch(WORKFLOW, { command: 'abandon' });
  });
  expect(kube.node(name).taints).toEqual([before, after]);
});

describe('no taint is left', () => {
  test.each(['vpc', 'classic'])('by a complete rollout on %s', async (kind) => {
    const { kube, onceTainted } = steered({}, { kind });
    expectChainToComplete(await onceTainted(() => {}));
    expectNoMarks(kube);
  });

  test('by a failure', async () => {
    const { cluster, kube, onceTainted } = steered();
    const jobs = await onceTainted(() => cluster.spoilUpgrade('fail'));
    expect(jobs.at(-1).outputs.status).toBe('failed');
    expect(kube.tainted()).toEqual([]);
  });

  test('by a failure, if the run dies as soon as it has saved that', async () => {
    const { world, kube, isTainted } = steered({ 'before-worker': 'prepare' });
    world.shell.scripts.prepare = () => ({ code: isTainted() ? 1 : 0 });
    world.executor.crashAfter(({ label }) => label.endsWith('-closed'));
    const jobs = await world.settle();
    expect(jobs.map(({ crashed }) => crashed)).toEqual([true]);
    expect(statusesOf(await world.watchdog())).toEqual(['idle']);
    expectNoMarks(kube);
  });

  test('by the schedule, if a cancelled run had no time to remove them', async () => {
    const { world, kube, onceTainted, isTainted } = steered();
    await onceTainted(() => {
      const [run] = world.github.runs;
      interceptKubernetes(kube, async (_, serve) => {
        if (run.status !== 'completed') await world.clock.sleep(MINUTE);
        return serve();
      });
      world.github.cancel(run);
    });
    expect(isTainted()).toBe(true);
    await world.watchdog();
    expect(kube.tainted()).toEqual([]);
    expect(statusesOf(await world.byHand('status'))).toEqual(['paused']);
  });

  test.each([
    ['pause', 'paused'],
    ['abandon', 'abandoned'],
  ])('by %s', async (command, status) => {
    const { world, kube, onceTainted } = steered();
    const jobs = await onceTainted(() => world.github.dispatch(WORKFLOW, { command }));
    expect(statusesOf(jobs)).toContain(status);
    expect(kube.tainted()).toEqual([]);
  });

  test('by a cancel', async () => {
    const { world, kube, onceTainted } = steered();
    const [job] = await onceTainted(() => world.github.cancel(world.github.runs[0]));
    expect([job.conclusion, kube.tainted()]).toEqual(['cancelled', []]);
  });

  // Virtual time begins at 09:00 UTC.
  test('while the rollout waits for its window', async () => {
    const { kube, onceTainted } = steered({ window: '09:00-10:05 UTC' });
    const jobs = await onceTainted(() => {});
    expect([jobs.at(-1).outputs.status, kube.tainted()]).toEqual(['waiting', []]);
  });

  async function crashed(keeps) {
    const setting = steered();
    const { world, isTainted } = setting;
    world.executor.crashAfter(isTainted);
    await world.settle();
    expect(isTainted()).toBe(true);
    if (!keeps) world.github.loseArtifacts();
    return setting;
  }

  test('by abandon after a crash', async () => {
    const { world, kube } = await crashed(true);
    expect(statusesOf(await world.byHand('abandon'))).toEqual(['abandoned']);
    expectNoMarks(kube);
  });

  test('by the schedule, when a rollout is paused after a crash', async () => {
    const { world, kube } = await crashed(true);
    await world.byHand('pause');
    const { length } = world.cloud.writes;
    expect(statusesOf(await world.watchdog())).toEqual(['paused']);
    expectNoMarks(kube);
    expect(statusesOf(await world.watchdog())).toEqual(['idle']);
    expect(world.cloud.writes).toHaveLength(length);
    expectChainToComplete(await world.byHand('resume'));
  });

  describe('when a rollout stops between two steps', () => {
    async function stopped(stop) {
      const setting = steered({ 'time-budget': '40m' });
      const { world, onceTainted } = setting;
      await onceTainted(() => stopInQueue(world, stop));
      return setting;
    }

    test('by the follow-up that finds a pause', async () => {
      const { world, kube } = await stopped((github) =>
        github.dispatch(WORKFLOW, { command: 'pause' }),
      );
      expect(statusesOf(world.jobs).slice(-3)).toEqual(['in-progress', 'paused', 'paused']);
      expect(kube.tainted()).toEqual([]);
      expectChainToComplete(await world.byHand('resume'));
    });

    test('by the schedule, after a cancel in the queue', async () => {
      const { world, kube, isTainted } = await stopped(cancel);
      expect(isTainted()).toBe(true);
      expect(statusesOf(await world.watchdog())).toEqual(['paused']);
      expect(kube.tainted()).toEqual([]);
      expect(statusesOf(await world.watchdog())).toEqual(['idle']);
      expectChainToComplete(await world.byHand('resume'));
    });
  });

  describe.each([true, false])('after a crash (checkpoint kept: %s)', (keeps) => {
    test('by the run that finishes the rollout', async () => {
      const { world, kube } = await crashed(keeps);
      expectChainToComplete(await world.byHand('apply'));
      expectNoMarks(kube);
    });

    test('by a run that finds the node in mid-drain held', async () => {
      const { world, kube } = await crashed(keeps);
      kube.label(kube.cordoned()[0], { [HOLD]: 'true' });
      expectChainToComplete(await world.byHand('apply'));
      expectNoMarks(kube);
    });

    test('by a run whose pools are all skipped now', async () => {
      const { world, cluster, kube } = await crashed(keeps);
      world.inputs.pools = 'default: skip';
      cluster.skipped = 'default';
      expectChainToComplete(await world.byHand('apply'));
      expectNoMarks(kube);
    });
  });
});

test('a pause after a crash leaves the cordon of a worker whose request does not show yet', async () => {
  const options = { ibm: { timing: { lag: [150 * SECOND, 150 * SECOND] } } };
  const { world, kube } = workersBehind(2, {}, { kind: 'classic' }, options);
  kube.addDeployment({ name: 'web', replicas: 4 });
  world.executor.crashAfter(() => world.cloud.writes.length > 0);
  await world.settle();
  const cordoned = kube.cordoned();
  expect(cordoned).toHaveLength(1);
  await world.byHand('pause');
  expect(statusesOf(await world.watchdog())).toEqual(['paused']);
  expect(kube.cordoned()).toEqual(cordoned);
});

test('the run that lifts the marks of a cancelled rollback does not carry it on', async () => {
  const inputs = { 'max-surge': '100%', 'time-budget': '15m', canary: '0' };
  const { world, kube } = workersBehind(4, inputs);
  const { github, clock, cloud } = world;
  kube.addDeployment({ name: 'web', replicas: 8, startTime: 6 * MINUTE, maxUnavailable: 1 });
  await meanwhile(
    world,
    () => evictionsOf(kube).length >= 4,
    async () => {
      github.dispatch(WORKFLOW, { command: 'abandon' });
      await clock.sleep(35 * MINUTE);
      await stopInQueue(world, cancel);
    },
  );
  const before = [cloud.writes.length, kube.evictions.length];
  expect(kube.cordoned()).not.toEqual([]);
  expect(statusesOf(await world.watchdog())).toEqual(['paused']);
  expect([cloud.writes.length, kube.evictions.length]).toEqual(before);
  expectNoMarks(kube);
});

test('pods are not steered to a canary that is failing', async () => {
  const { world, kube } = steered({ 'max-unavailable': '2', 'health-check': 'smoke' });
  world.shell.scripts.smoke = () => ({ code: 1 });
  const seen = new Set();
  const jobs = await world.settle(async () => {
    world.github.push();
    for (let time = 0; time < 2 * HOUR; time += MINUTE) {
      await world.clock.sleep(MINUTE);
      for (const name of kube.tainted()) seen.add(name);
    }
  });
  expectFailure(jobs.at(-1), 'unhealthy', 'health-check');
  expect([...seen]).toEqual([]);
});

test('a refusal to taint is one warning, and the rollout goes on', async () => {
  const { world, kube } = steered();
  const answer = kube.api.answer.bind(kube.api);
  const message = 'admission webhook "nodes.example" denied the request: taints are managed';
  const refusal = { status: 400, type: 'application/json', lines: [JSON.stringify({ message })] };
  kube.api.answer = (request, target) =>
    request.body?.includes('taints') ? refusal : answer(request, target);
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(warningsOf(jobs)).toEqual([expect.stringContaining('taints are managed')]);
});
