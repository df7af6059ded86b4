import { dirname } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { SECOND } from '../../sim/clock.js';
import { watchPromises } from '../../sim/ibm/promises.js';
import { liveWorld } from '../../support/live-world.js';
import { pathWith } from './path.js';
import { importCluster } from './ibm.js';

export const TWO_POOLS = [
  { name: 'default', perZone: 1 },
  { name: 'edge', perZone: 1 },
];

/** A simulated cluster under IBM's real provider, with the bundle ready to run on it. */
export async function ibmRollout(options) {
  const { spec, attributes, inputs = {}, timing = {}, module, binary = 'terraform' } = options;
  const world = await liveWorld({ timing });
  const cluster = world.cloud.addCluster(spec);
  const root = await importCluster(world.cloud, cluster, { attributes, module, binary });
  onTestFinished(() => Promise.all([root.close(), world.close()]));
  world.runBundle({
    inputs: {
      path: 'infra',
      drain: 'off',
      'poll-interval': '200ms',
      'settle-time': '1s',
      ...inputs,
    },
    env: root.env,
    workspace: dirname(root.path),
    path: pathWith(binary, 'node'),
    node: 'node',
  });
  const maxUnavailable = inputs['max-unavailable'];
  const promises = watchPromises(cluster, { maxUnavailable, oneZone: true, grace: 0 });
  const ids = cluster.workers.map(({ id }) => id);
  return { ...world, cluster, root, promises, ids };
}

export async function expectEmptyPlan(root) {
  const { code, stdout } = await root.attempt('plan', '-no-color', '-detailed-exitcode');
  expect(code, stdout).toBe(0);
}

export const fixed = (seconds) => [seconds * SECOND, seconds * SECOND];
