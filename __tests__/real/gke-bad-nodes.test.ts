import { expect, onTestFinished, test } from 'vitest';
import { serve } from '../sim/serve.js';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import { requestsOf } from '../support/gke-world.js';
import { liveWorld } from '../support/live-world.js';
import { addDeployment, watchReadyPods } from './support/control-plane-workloads.js';
import { startControlPlane } from './support/control-plane.js';
import { followMachines } from './support/kubelets.js';
import { pathWith } from './support/path.js';
import { SHORT_WAITS, withAndWithoutWaiting } from './support/workload-world.js';

const POOLS = ['first', 'second'].map((name) => ({ name, nodes: 2, version: '1.31' }));

/** GKE reports each pool's upgrade as done, while Kubernetes never hears from the new nodes. */
async function rollToDeadNodes(inputs) {
  const world = await liveWorld();
  onTestFinished(world.close);
  const { google } = world;
  const cluster = google.addCluster({ master: '1.32', pools: POOLS });
  const server = await serve(google.fetch);
  onTestFinished(server.close);
  const plane = await startControlPlane();
  onTestFinished(plane.stop);
  const kubelets = await followMachines(plane, () =>
    cluster.nodes().map((node) => ({ ...node, ready: node.kubeletVersion.startsWith('v1.31.') })),
  );
  onTestFinished(() => kubelets.stop());
  await addDeployment(plane, { name: 'app', replicas: 4 });
  const pods = await watchReadyPods(plane, 'app=app');
  world.runBundle({
    inputs: {
      ...{ command: 'workers', clusters: cluster.id, kubeconfig: plane.kubeconfigPath },
      ...SHORT_WAITS,
      ...inputs,
    },
    env: google.env(server.origin),
    path: pathWith('kubectl'),
  });
  return { google, pods, jobs: await world.settle() };
}

test('on GKE, the first pool whose new nodes are NotReady fails, and the next is spared', async () => {
  const [guarded, unguarded] = await withAndWithoutWaiting(rollToDeadNodes, {
    'worker-timeout': '10s',
  });

  const { google, pods, jobs } = guarded;
  expectFailure(jobs.at(-1), 'unhealthy', /node gke-gke-1-first-\w+ is NotReady/);
  expect(jobs.at(-1).log).not.toMatch(/Pool first .*is healthy/);
  expect([requestsOf(google), pods.current]).toEqual([['first'], 4]);

  expectChainToComplete(unguarded.jobs);
  expect([requestsOf(unguarded.google), unguarded.pods.current]).toEqual([['first', 'second'], 0]);
});
