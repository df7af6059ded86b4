import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { realClock } from '../sim/clock.js';
import { watchPromises } from '../sim/ibm/promises.js';
import { scaledTerraformTiming, TerraformStandIn } from '../sim/terraform/index.js';
import { serveStandIn } from '../sim/terraform/shim.js';
import { liveWorld } from './live-world.js';

export const ADDRESS = 'ibm_container_vpc_cluster.demo';

/** A live world with a merged upgrade of six workers. It needs nothing but Node.js. */
export async function standInWorld({ speed = 600, timing } = {}) {
  const world = await liveWorld({ speed, timing });
  const { cloud } = world;
  const cluster = cloud.addCluster({ pools: [{ name: 'default' }, { name: 'edge' }] });
  const terraform = new TerraformStandIn({
    clock: realClock,
    cloud,
    timing: scaledTerraformTiming(1 / speed),
  });
  terraform.manage(ADDRESS, cluster, { update_all_workers: true });
  terraform.edit(ADDRESS, { kube_version: '1.32' });

  const bin = mkdtempSync(join(tmpdir(), 'stand-in-'));
  const shim = await serveStandIn(terraform, bin);
  const closeServers = world.close;
  return Object.assign(world, {
    cluster,
    terraform,
    bin,
    ids: cluster.workers.map(({ id }) => id),
    promises: watchPromises(cluster, { oneZone: true, grace: 0 }),
    async close() {
      await Promise.all([shim.close(), closeServers()]);
      rmSync(bin, { recursive: true });
    },
  });
}

export const QUICK = {
  path: 'infra',
  drain: 'off',
  'poll-interval': '100ms',
  'settle-time': '500ms',
};
