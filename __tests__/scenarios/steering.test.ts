import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import { expectChainToComplete, expectFailure, statusesOf } from '../support/expectations.js';
import { warningsOf } from '../support/gke-world.js';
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
