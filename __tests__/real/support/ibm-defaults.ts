import { expect } from 'vitest';
import { watchPromises } from '../../sim/ibm/promises.js';
import {
  expectChainToComplete,
  expectEachOnce,
  expectUpgraded,
} from '../../support/expectations.js';
import { addDeployment, watchEvictions, watchReadyPods } from './control-plane-workloads.js';
import { expectEmptyPlan } from './ibm-rollout.js';
import { findLeaks } from './leaks.js';
import { pathWith } from './path.js';
import { addControlPlane, SHORT_WAITS } from './workload-world.js';

/** The only inputs that differ from their defaults, unless DEFAULT_WAITS is set. */
const WAITS = process.env.DEFAULT_WAITS ? {} : SHORT_WAITS;

/**
 * Runs the bundle on a root module, with real Terraform and kubectl. The cluster gets a real
 * control plane, and an application that may lose one replica at a time. Resolves to the jobs.
 */
export async function expectSafeUpgrade({ world, cluster, root, to, inputs = {}, path }) {
  const { cloud, github } = world;
  const { workers } = cluster;
  const { plane, kubelets } = await addControlPlane(cluster);
  const replicas = workers.length;
  await addDeployment(plane, { name: 'web', replicas, minAvailable: replicas - 1 });
  const { items } = await plane.request('GET', '/api/v1/pods');
  const [pods, drained] = [await watchReadyPods(plane, 'app=web'), await watchEvictions(plane)];
  const promises = watchPromises(cluster, { oneZone: true, grace: 0 });
  world.runBundle({
    inputs: { ...WAITS, ...inputs },
    env: root.env,
    workspace: root.path,
    path: path ?? pathWith('terraform', 'kubectl', 'node'),
    node: 'node',
  });

  const jobs = await world.settle(() => github.push({ files: { 'main.tf': '' } }));

  expectChainToComplete(jobs);
  expectUpgraded(cluster, to);
  expect(cluster.outdated()).toEqual([]);
  expectEachOnce(
    cloud,
    workers.map(({ id }) => id),
  );
  expect(promises).toMatchObject({ violations: [], peakDown: 1 });
  expect([...drained]).toEqual(expect.arrayContaining(items.map(({ spec }) => spec.nodeName)));
  expect([pods.lowest, await kubelets.cordoned()]).toEqual([replicas - 1, []]);
  expect(jobs.at(-1).summary).toMatch(/^.*: complete\n/);
  const secrets = [cloud.apiKey, ...cloud.tokens, plane.admin['client-key-data']];
  expect(findLeaks(secrets, jobs, github)).toEqual([]);
  await expectEmptyPlan(root);
  expect(await root.run('state', 'pull')).toContain(`"kube_version": "${to}.`);
  return jobs;
}
