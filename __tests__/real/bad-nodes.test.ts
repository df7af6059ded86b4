import { expect, test } from 'vitest';
import { expectChainToComplete, expectFailure, workerWrites } from '../support/expectations.js';
import {
  addController,
  addDeployment,
  waitForPods,
  watchReadyPods,
} from './support/control-plane-workloads.js';
import { withAndWithoutWaiting, workloadWorld } from './support/workload-world.js';

const isNew = ({ kubeletVersion }) => kubeletVersion.startsWith('v1.32.');
const crashesOnNewNodes = ({ machine }) => (isNew(machine) ? 'crashing' : 'ready');

test('pods that cannot start on new nodes stop the rollout while most replicas serve', async () => {
  const [guarded, unguarded] = await withAndWithoutWaiting(
    async (inputs) => {
      const world = await workloadWorld(inputs, {}, { stateOf: crashesOnNewNodes });
      await addDeployment(world.plane, { name: 'web', replicas: 3 });
      const pods = await watchReadyPods(world.plane, 'app=web');
      return { world, pods, jobs: await world.settle() };
    },
    { 'worker-timeout': '15s', 'drain-timeout': '5s' },
  );

  const { world, pods, jobs } = guarded;
  const blame = /Deployment default\/web has 2 of 3 pods ready \(.* is in CrashLoopBackOff on node/;
  expectFailure(jobs.at(-1), 'unhealthy', blame);
  expect(pods.lowest).toBe(2);
  expect([await world.touchedNodes(), world.promises.violations]).toEqual([[], []]);

  expectChainToComplete(unguarded.jobs);
  expect(unguarded.pods.current).toBe(0);
});

test.each([
  ['is Ready but has no network', { lacksNetwork: isNew }, /node \S+ has NetworkUnavailable/],
  [
    "never gets a DaemonSet's pod ready",
    { stateOf: crashesOnNewNodes },
    /DaemonSet default\/agent is not ready there/,
  ],
])('a canary fails that %s', async (_, behaviour, blame) => {
  const [guarded, unguarded] = await withAndWithoutWaiting(
    async (inputs) => {
      const spec = { pools: [{ name: 'default', perZone: 1 }] };
      const world = await workloadWorld(inputs, spec, behaviour);
      await addController(world.plane, 'daemonsets', { name: 'agent' });
      await waitForPods(world.plane, 'agent', 3);
      const pods = await watchReadyPods(world.plane, 'app=agent');
      return { world, pods, jobs: await world.settle() };
    },
    { 'worker-timeout': '10s' },
  );

  const { world, pods, jobs } = guarded;
  expectFailure(jobs.at(-1), 'unhealthy', blame);
  expect(workerWrites(world.cloud)).toHaveLength(1);
  expect([pods.lowest, await world.touchedNodes()]).toEqual([2, []]);

  expectChainToComplete(unguarded.jobs);
  expect(unguarded.pods.current).toBe(0);
});
