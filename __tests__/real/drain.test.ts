import { expect, test, vi } from 'vitest';
import {
  expectChainToComplete,
  expectEachOnce,
  expectFailure,
  expectUpgraded,
} from '../support/expectations.js';
import { addDeployment, watchReadyPods } from './support/control-plane-workloads.js';
import { workloadWorld } from './support/workload-world.js';

const WIDE = { 'max-unavailable': '4', 'one-zone-at-a-time': 'false', canary: '0' };
const PATIENTLY = { timeout: 120_000, interval: 100 };
const idsOf = (workers) => workers.map(({ id }) => id);

async function rollUnderWeb(drain) {
  const pools = [{ name: 'default' }, { name: 'edge' }];
  const world = await workloadWorld({ ...WIDE, drain, 'time-budget': '15s' }, { pools });
  await addDeployment(world.plane, { name: 'web', replicas: 3, minAvailable: 2, pool: 'default' });
  const pods = await watchReadyPods(world.plane, 'app=web');

  const jobs = await world.settle();

  expectChainToComplete(jobs);
  expectUpgraded(world.cluster, '1.32');
  expectEachOnce(world.cloud, idsOf(world.workers));
  expect(world.promises.violations).toEqual([]);
  expect(await world.touchedNodes()).toEqual([]);
  expect(jobs.flatMap((job) => job.leftovers)).toEqual([]);
  expect(jobs.map((job) => job.log).join()).not.toContain(world.plane.admin['client-key-data']);
  await vi.waitUntil(() => pods.current === 3, PATIENTLY);
  return { jobs, lowest: pods.lowest };
}

test('three replicas with minAvailable: 2 never drop below two, over several runs', async () => {
  const { jobs, lowest } = await rollUnderWeb('safe');
  expect(lowest).toBe(2);
  expect(jobs.length).toBeGreaterThan(1);
});

test('the same roll with drain: off does drop', async () => {
  expect((await rollUnderWeb('off')).lowest).toBeLessThan(2);
});

/** Three workers. The first to go holds a pod that its budget never lets go. */
async function withStuckWorker(kind, inputs) {
  const pools = ['a', 'b', 'c'].map((name) => ({ name }));
  const world = await workloadWorld(
    { 'max-unavailable': '1', ...inputs },
    { kind, pools, zones: 1 },
  );
  await addDeployment(world.plane, { name: 'db', minAvailable: 1, budget: 'guard', pool: 'a' });
  const [stuck, ...others] = world.workers;
  return { world, stuck, others, pods: await watchReadyPods(world.plane, 'app=db') };
}

test.each(['vpc', 'classic'])(
  'on %s, a budget that never allows an eviction blocks only its worker',
  async (kind) => {
    const { world, stuck, others, pods } = await withStuckWorker(kind, { 'drain-timeout': '4s' });

    const [job] = await world.settle();

    const blame = 'PodDisruptionBudget default/guard allows no eviction of default/db-';
    expectFailure(job, 'drain-blocked', `${stuck.id} (node ${stuck.ip}): ${blame}`);
    expect(job.annotations[0].message).toContain(`In demo: ${blame}`);
    expectEachOnce(world.cloud, idsOf(others));
    expect([world.cluster.outdated(), world.cluster.down()]).toEqual([[stuck], []]);
    expect([pods.lowest, await world.touchedNodes()]).toEqual([1, []]);
  },
);

test.each([
  ['with its checkpoint', () => {}],
  ['without it', (world) => world.github.loseArtifacts()],
])('the run after a kill in mid-drain lifts the cordon, %s', async (_, aftermath) => {
  const { world, stuck, others } = await withStuckWorker('classic', {});
  const killed = world.settle();
  await vi.waitUntil(async () => (await world.touchedNodes()).length > 0, PATIENTLY);
  world.killAction();
  await killed;
  expect(await world.touchedNodes()).toEqual([
    { name: stuck.ip, isCordoned: true, isMarked: true, isTainted: false },
  ]);

  aftermath(world);
  // The worker stays, so its cordon cannot go with it.
  world.inputs.pools = 'a: skip';
  expectChainToComplete(await world.settle());

  expect(await world.touchedNodes()).toEqual([]);
  expectEachOnce(world.cloud, idsOf(others));
});
