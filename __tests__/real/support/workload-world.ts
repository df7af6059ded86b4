import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { watchPromises } from '../../sim/ibm/promises.js';
import { liveWorld } from '../../support/live-world.js';
import { startControlPlane } from './control-plane.js';
import { followCloud } from './kubelets.js';
import { pathWith } from './path.js';

export const STEERING_TAINT = 'terraform-rolling-upgrade/outdated';

/** A read of pods takes a second, and the action acts on none that is older than four polls. */
export const SHORT_WAITS = { 'poll-interval': '1s', 'settle-time': '2s' };

const removeNodes = (plane) => plane.request('DELETE', '/api/v1/nodes');

/** Gives a simulated IBM cluster a real Kubernetes, until the test ends. */
export async function addControlPlane(cluster, { sharedPlane, serverFlags, ...behaviour } = {}) {
  const plane = sharedPlane ?? (await startControlPlane(serverFlags));
  onTestFinished(sharedPlane ? () => removeNodes(plane) : plane.stop);
  const kubelets = await followCloud(plane, cluster, { readyAfter: 1000, ...behaviour });
  onTestFinished(() => kubelets.stop());
  return { plane, kubelets };
}

/**
 * The bundle and real kubectl, before a simulated IBM cluster whose workers are a minor behind and
 * whose Kubernetes is real. `inputs` may be edited between runs. `options` go to the kubelets.
 */
export async function workloadWorld(inputs, spec = {}, options = {}) {
  const world = await liveWorld();
  onTestFinished(world.close);
  const cluster = world.cloud.addCluster({ master: '1.32', workers: '1.31', ...spec });
  const { plane, kubelets } = await addControlPlane(cluster, options);

  const path = pathWith('kubectl');
  const [node, pidFile] = [join(path, 'run-action'), join(path, 'pid')];
  // Not sh, which may drop variables with a hyphen in their name, as inputs have.
  const script = `#!/bin/bash\necho $$ >'${pidFile}'\nexec '${process.execPath}' "$@"\n`;
  writeFileSync(node, script, { mode: 0o755 });
  const actionPid = () => Number(readFileSync(pidFile, 'utf8'));
  const given = {
    command: 'workers',
    clusters: cluster.crn,
    ...SHORT_WAITS,
    ...inputs,
  };
  world.runBundle({ inputs: given, path, node });

  return Object.assign(world, {
    cluster,
    plane,
    kubelets,
    path,
    inputs: given,
    workers: cluster.workers,
    promises: watchPromises(cluster, { maxUnavailable: given['max-unavailable'], grace: 0 }),
    actionPid,
    killAction: () => process.kill(actionPid(), 'SIGKILL'),

    /** The nodes that are cordoned, or that carry the action's mark or taint. */
    async touchedNodes() {
      const { items } = await plane.request('GET', '/api/v1/nodes');
      return items
        .map(({ metadata: { name, annotations = {} }, spec }) => ({
          name,
          isCordoned: spec.unschedulable ?? false,
          isMarked: 'terraform-rolling-upgrade/cordon' in annotations,
          isTainted: spec.taints?.some(({ key }) => key === STEERING_TAINT) ?? false,
        }))
        .filter(({ isCordoned, isMarked, isTainted }) => isCordoned || isMarked || isTainted);
    },
  });
}

/** Scenarios mostly wait, so they can run together. None is cleaned up while another still runs. */
export async function sideBySide(runs) {
  await Promise.allSettled(runs);
  return Promise.all(runs);
}

/** Gives the scenario the `inputs`, and then only `wait-for-workloads: false`. */
export const withAndWithoutWaiting = (scenario, inputs = {}) =>
  sideBySide([scenario(inputs), scenario({ 'wait-for-workloads': 'false' })]);
