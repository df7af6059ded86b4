import { describe, expect, test } from 'vitest';
import { MINUTE } from '../sim/clock.js';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import { rewriteReplies } from '../support/intercept-kubernetes.js';
import { letPass, meanwhile } from '../support/meanwhile.js';
import {
  DEFAULT_POLLS,
  headlineOf,
  ibmMerged,
  isUpgraded,
  workersBehind,
} from '../support/workload-worlds.js';

const FAULT = 'DaemonSet kube-system/cni is not ready there';

describe('a DaemonSet that fails on upgraded nodes', () => {
  test('fails the canary, although one of its pods was broken before', async () => {
    const { world, kube, writes } = workersBehind(6);
    const odd = kube.nodes.at(-1);
    kube.addDaemonSet({ name: 'cni', failsOn: (node) => isUpgraded(node) || node === odd });
    expectFailure((await world.settle()).at(-1), 'unhealthy', FAULT);
    expect(writes()).toHaveLength(1);
  });

  test('stops a surge, although it was broken in a pool as large', async () => {
    const pools = [
      { name: 'default', perZone: 3 },
      { name: 'arm', perZone: 3, workers: '1.32' },
    ];
    const { world, kube } = workersBehind(0, { 'max-surge': '100%' }, { pools });
    kube.addDaemonSet({ name: 'cni', failsOn: isUpgraded });
    expectFailure((await world.settle()).at(-1), 'unhealthy', FAULT);
    expect(kube.readyPods('cni')).toBe(3);
  });

  test('is not excused by an edit that was meant to mend it', async () => {
    const { world, kube, writes } = workersBehind(6);
    kube.addDaemonSet({ name: 'cni', failsOn: isUpgraded });
    await world.settle();
    kube.rollOut('cni');
    expectFailure((await world.settle()).at(-1), 'unhealthy', FAULT);
    expect(writes()).toHaveLength(1);
  });

  test('fails the canary in the middle of its own rollout', async () => {
    const { world, kube, writes } = workersBehind(6, { 'max-unavailable': '1' });
    kube.addDaemonSet({ name: 'cni', failsOn: isUpgraded, startTime: 20 * MINUTE });
    const jobs = await meanwhile(
      world,
      () => writes().length > 0,
      () => kube.rollOut('cni'),
    );
    expectFailure(jobs.at(-1), 'unhealthy', FAULT);
    expect(writes()).toHaveLength(1);
  });
});

describe('a DaemonSet does not hold a worker up', () => {
  test.each([
    ['rolling', {}],
    ['in a surge', { 'max-surge': '100%' }],
  ])('in a pool where it was broken before, %s', async (_, inputs) => {
    const pools = [
      { name: 'default', perZone: 3 },
      { name: 'arm', perZone: 2 },
    ];
    const { world, kube } = workersBehind(0, inputs, { pools });
    kube.addDaemonSet({ name: 'cni', failsOn: ({ pool }) => pool === 'arm' });
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(headlineOf(jobs.at(-1))).toContain('DaemonSet kube-system/cni (3 of 5)');
  });

  test('whose pod was broken before, and whose node was NotReady for a while', async () => {
    const { world, kube, masterWrites } = ibmMerged({}, '1.33', { kind: 'classic' });
    const isOdd = ({ name }) => name === odd;
    const odd = kube.nodes.at(-1).name;
    kube.addDaemonSet({ name: 'cni', failsOn: isOdd });
    const jobs = await meanwhile(
      world,
      () => masterWrites().length > 0,
      async () => {
        const lift = kube.addNodeFault('NotReady', isOdd);
        await world.clock.sleep(6 * MINUTE);
        lift();
      },
    );
    expectChainToComplete(jobs);
    expect(headlineOf(jobs.at(-1))).toContain('DaemonSet kube-system/cni (1 of 2)');
  });

  test('in a crash loop from before, whose new pods are ready until they crash', async () => {
    const pools = [
      { name: 'default', perZone: 2 },
      { name: 'small', perZone: 3 },
    ];
    const { world, kube } = workersBehind(0, DEFAULT_POLLS, { pools });
    const crashLooping = ({ pool }) => pool === 'small';
    kube.addDaemonSet({ name: 'logs', crashLooping, startTime: 2000, crashesAfter: 30_000 });
    await letPass(world, 60 * MINUTE);
    expectChainToComplete(await world.settle());
  });

  test('by its own rollout', async () => {
    const { world, kube, writes } = workersBehind(4);
    kube.addDaemonSet({ name: 'cni', startTime: 20 * MINUTE });
    expectChainToComplete(
      await meanwhile(
        world,
        () => writes().length > 0,
        () => kube.rollOut('cni'),
      ),
    );
  });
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
