import { expect, test } from 'vitest';
import { expectChainToComplete, expectUpgraded } from '../support/expectations.js';
import { addDeployment } from './support/control-plane-workloads.js';
import { withAndWithoutWaiting, workloadWorld } from './support/workload-world.js';

const [DEPLOYMENTS, REPLICAS] = [9, 4];
const SIZES = ['10m', '50m', '250m'];
const TWELVE_WORKERS = { pools: [{ name: 'default', perZone: 4 }] };

async function measureEvictions(inputs) {
  const oneAtATime = { 'max-unavailable': '1', ...inputs };
  const world = await workloadWorld(oneAtATime, TWELVE_WORKERS, { readyAfter: 0 });
  const add = (_, index) =>
    addDeployment(world.plane, { name: `app-${index}`, replicas: REPLICAS, cpu: SIZES[index % 3] });
  await Promise.all(Array.from({ length: DEPLOYMENTS }, add));

  expectChainToComplete(await world.settle());

  expectUpgraded(world.cluster, '1.32');
  expect(await world.touchedNodes()).toEqual([]);
  return world.plane.evictions().length / (DEPLOYMENTS * REPLICAS);
}

test('with steering, twelve workers roll with at most 1.3 evictions a pod', async () => {
  const [steered, unsteered] = await withAndWithoutWaiting(measureEvictions);

  process.stdout.write(
    `Evictions a pod: ${steered.toFixed(2)} with steering, ${unsteered.toFixed(2)} without.\n`,
  );
  expect(steered).toBeGreaterThanOrEqual(1);
  expect(steered).toBeLessThanOrEqual(1.3);
  // The scheduler breaks ties at random, and one run of each can come within a single eviction.
  expect(unsteered).toBeGreaterThanOrEqual(1);
});
