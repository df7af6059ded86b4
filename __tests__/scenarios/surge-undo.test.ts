import { describe, expect, test } from 'vitest';
import { MINUTE } from '../sim/clock.js';
import {
  expectChainToComplete,
  expectFailure,
  expectUpgraded,
  statusesOf,
} from '../support/expectations.js';
import { expectOriginalSizes, resizesOf, surging } from '../support/surging.js';
import { WORKFLOW } from '../support/workflow.js';

const idsOf = (cluster) => cluster.workers.map(({ id }) => id);

/** Lets the cloud finish deleting. */
const later = (world) => world.settle(() => world.clock.sleep(10 * MINUTE));

describe('a failure gives the pool its size and its old workers back', () => {
  test.each([
    ['fail', 'worker-failed', /provision_failed/],
    ['hang', 'worker-failed', /worker-timeout/],
    ['sick', 'worker-failed', /worker-timeout/],
  ])('when a new worker meets the fate "%s"', async (fate, reason, message) => {
    const { world, cluster, kube } = surging({ 'worker-timeout': '40m' });
    cluster.spoilUpgrade(fate);
    expectFailure((await world.settle()).at(-1), reason, message);
    await later(world);
    expectOriginalSizes(cluster);
    expect([idsOf(cluster), cluster.down(), kube.cordoned()]).toEqual([cluster.ids, [], []]);
    expect(kube.drains.filter(({ id }) => cluster.ids.includes(id))).toEqual([]);
  });

  test('when the new workers fail the health check, and a later run starts afresh', async () => {
    const { world, cluster } = surging({ 'health-check': 'check', 'worker-timeout': '30m' });
    world.shell.scripts.check = () => ({ code: 1 });
    expectFailure((await world.settle()).at(-1), 'unhealthy', /health-check/);
    await later(world);
    expect([idsOf(cluster), cluster.promises.undrained]).toEqual([cluster.ids, []]);

    delete world.shell.scripts.check;
    expectChainToComplete(await world.byHand('apply'));
    expectUpgraded(cluster, '1.32');
    expectOriginalSizes(cluster);
  });
});

test('a blocked drain keeps that worker, and what the wave has won', async () => {
  const { world, cluster, kube } = surging({ 'drain-timeout': '5m' });
  kube.addDeployment({ name: 'db', replicas: 1, minAvailable: 1, budget: 'db-budget' });
  const stuck = kube.workloads.pods[0].node.id;
  expectFailure((await world.settle()).at(-1), 'drain-blocked', /db-budget/);
  await later(world);
  expectOriginalSizes(cluster);
  expect(cluster.outdated().map(({ id }) => id)).toEqual([stuck]);
  expect([kube.cordoned(), kube.lowestReady('db')]).toEqual([[], 1]);
});

test.each([
  ['grows', (cluster) => cluster.workers.length > 6],
  ['is drained', (cluster) => cluster.kube.drains.length > 0],
])('abandon restores the size while the pool %s', async (_, isTime) => {
  const { world, cluster, kube } = surging({ 'before-worker': 'prepare' });
  world.shell.scripts.prepare = () => ({ takes: 5 * MINUTE });
  const jobs = await world.settle(async () => {
    world.github.push();
    await world.until(() => isTime(cluster));
    world.github.dispatch(WORKFLOW, { command: 'abandon' });
  });
  expect(statusesOf(jobs)).toContain('abandoned');
  await later(world);
  expectOriginalSizes(cluster);
  expect([idsOf(cluster), cluster.down(), kube.cordoned()]).toEqual([cluster.ids, [], []]);
});

test("somebody else's resize fails the rollout, naming the pool", async () => {
  const { world, cluster } = surging();
  const jobs = await world.settle(async () => {
    world.github.push();
    await world.until(() => cluster.workers.length > 6);
    cluster.resize('default', 5);
  });
  expectFailure(jobs.at(-1), 'cloud-error', /Somebody else has resized pool default of demo to 5/);
  expect(resizesOf(world)).toEqual(['default 4']);
});
