import { expect, test } from 'vitest';
import { expectChainToComplete, expectEachOnce, expectUpgraded } from '../support/expectations.js';
import { warningsOf } from './support/annotations.js';
import { addDeployment, watchReadyPods } from './support/control-plane-workloads.js';
import { withAndWithoutWaiting, workloadWorld } from './support/workload-world.js';

test('the roll waits for pods that are slow to start and have no budget', async () => {
  const [guarded, unguarded] = await withAndWithoutWaiting(async (inputs) => {
    const world = await workloadWorld(inputs, { pools: [{ name: 'default', perZone: 1 }] });
    await addDeployment(world.plane, { name: 'web', replicas: 3 });
    // Without the gate, no pod starts in time however slowly this machine runs the roll.
    world.kubelets.readyAfter = inputs['wait-for-workloads'] ? Infinity : 8000;
    const pods = await watchReadyPods(world.plane, 'app=web');
    const jobs = await world.settle();
    return { world, jobs, lowest: pods.lowest, atTheEnd: pods.current };
  });

  expectChainToComplete(guarded.jobs);
  expectUpgraded(guarded.world.cluster, '1.32');
  expect(guarded).toMatchObject({ lowest: 2, atTheEnd: 3 });

  expectChainToComplete(unguarded.jobs);
  expect(unguarded.lowest).toBe(0);
});

test('drains that want the same budgets do not wait for each other to time out', async () => {
  // `drain-timeout` stays at 30 minutes, so a step that waited for it would hand over first.
  const world = await workloadWorld({ 'time-budget': '4m' });
  const { plane, cloud, workers, promises } = world;
  const names = ['a', 'b', 'c', 'd'];
  const onePerNode = (app) => ({
    topologySpreadConstraints: [
      {
        ...{ maxSkew: 1, topologyKey: 'kubernetes.io/hostname' },
        ...{ whenUnsatisfiable: 'DoNotSchedule', nodeTaintsPolicy: 'Honor' },
        labelSelector: { matchLabels: { app } },
      },
    ],
  });
  await Promise.all(
    names.map((name) =>
      addDeployment(plane, { name, replicas: 6, maxUnavailable: 1, podSpec: onePerNode(name) }),
    ),
  );
  const places = [...world.kubelets.pods.values()].map(
    ({ metadata, spec }) => `${metadata.labels.app} on ${spec.nodeName}`,
  );
  expect(new Set(places).size).toBe(24);
  const counts = await Promise.all(names.map((name) => watchReadyPods(plane, `app=${name}`)));

  const jobs = await world.settle();

  expectChainToComplete(jobs);
  expect(jobs).toHaveLength(1);
  expect(warningsOf(jobs[0])).toEqual([]);
  expect(jobs[0].log).not.toMatch(/could not be drained|drain-timeout/);
  expectEachOnce(
    cloud,
    workers.map(({ id }) => id),
  );
  // Two at once is what makes the drains compete.
  expect(promises).toMatchObject({ violations: [], peakDown: 2 });
  expect(counts.map(({ lowest }) => lowest)).toEqual([5, 5, 5, 5]);
  expect(await world.touchedNodes()).toEqual([]);
});
