import { expect, test, vi } from 'vitest';
import { MINUTE } from '../sim/clock.js';
import { expectChainToComplete, expectUpgraded, workerWrites } from '../support/expectations.js';
import { warningsOf } from './support/annotations.js';
import {
  addController,
  addDeployment,
  addJob,
  APPS,
  BATCH,
  jobSpecOf,
  SETTLING,
  waitForPods,
  waitUntil,
} from './support/control-plane-workloads.js';
import { sideBySide, workloadWorld } from './support/workload-world.js';

const AUTOSCALERS = '/apis/autoscaling/v2/namespaces/default/horizontalpodautoscalers';

function stateOf({ app, age }) {
  if (app === 'broken') return 'crashing';
  const isDone = app === 'migration' || (app === 'report' && age > 3000);
  return isDone ? 'succeeded' : 'ready';
}

async function addWorkloads(plane) {
  await Promise.all([
    addDeployment(plane, { name: 'web', replicas: 6 }),
    addController(plane, 'statefulsets', { name: 'db', replicas: 2 }),
    addController(plane, 'daemonsets', { name: 'agent' }),
    addController(plane, 'deployments', { name: 'broken', replicas: 1 }),
    addJob(plane, { name: 'migration' }),
    plane.request('POST', `${BATCH}/cronjobs`, {
      metadata: { name: 'report' },
      spec: { schedule: '* * * * *', jobTemplate: { spec: jobSpecOf({ name: 'report' }) } },
    }),
  ]);
  const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' };
  await plane.request('POST', AUTOSCALERS, {
    metadata: { name: 'web' },
    spec: { scaleTargetRef, minReplicas: 6, maxReplicas: 6 },
  });
  await waitForPods(plane, 'db', 2);
  await waitForPods(plane, 'agent', 6);
  await waitForPods(plane, 'broken', 1, ({ status }) => status.containerStatuses);
  await waitUntil(plane, `${BATCH}/jobs/migration`, ({ status }) => status.completionTime);
}

/** With no metrics, the autoscaler still keeps a workload within its bounds. */
async function autoscale(plane, replicas) {
  const spec = { minReplicas: replicas, maxReplicas: replicas };
  await plane.request('PATCH', `${AUTOSCALERS}/web`, { spec });
  await waitUntil(plane, `${APPS}/deployments/web`, (web) => web.spec.replicas === replicas);
}

/** A roll may take less than a minute, so the controller is told that it has missed a run. */
async function runCronJob(plane) {
  const status = { lastScheduleTime: new Date(Date.now() - 2 * MINUTE).toISOString() };
  await plane.request('PATCH', `${BATCH}/cronjobs/report/status`, { status });
  const isOfCronJob = ({ metadata }) => metadata.name.startsWith('report-');
  await waitUntil(plane, `${BATCH}/jobs`, ({ items }) => items.some(isOfCronJob));
}

test('jobs, an autoscaler and a pod that was crash-looping already stop nothing', async () => {
  const world = await workloadWorld({ 'worker-timeout': '1m' }, {}, { stateOf });
  const { plane, cloud, cluster } = world;
  await addWorkloads(plane);
  const upgradesBegin = (count) =>
    vi.waitUntil(() => workerWrites(cloud).length >= count, SETTLING);
  async function stayBusy() {
    await upgradesBegin(1);
    await Promise.all([autoscale(plane, 9), runCronJob(plane)]);
    await upgradesBegin(3);
    await autoscale(plane, 3);
    return cluster.outdated().length;
  }

  const [jobs, outdatedAtLastScaling] = await sideBySide([world.settle(), stayBusy()]);

  expectChainToComplete(jobs);
  expectUpgraded(cluster, '1.32');
  expect(outdatedAtLastScaling).toBeGreaterThan(0);
  expect(jobs.flatMap(warningsOf)).toEqual([]);
  const evicted = plane.evictions().map(({ pod }) => pod.split('-')[0]);
  expect(evicted).toEqual(expect.arrayContaining(['web', 'db', 'broken', 'migration']));
  expect([world.promises.violations, await world.touchedNodes()]).toEqual([[], []]);
});
