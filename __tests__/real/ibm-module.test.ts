import { cpSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { subnetOf, VPC } from '../sim/ibm/cluster-views.js';
import { liveWorld } from '../support/live-world.js';
import { warningsOf } from './support/annotations.js';
import { expectSafeUpgrade } from './support/ibm-defaults.js';
import { expectEmptyPlan } from './support/ibm-rollout.js';
import { adoptArguments, IBM_MIRROR } from './support/ibm.js';
import { createRootModule } from './support/terraform.js';

const CLUSTER = 'module.platform.ibm_container_vpc_cluster.frozen[0]';
const POOLS = 'module.platform.module.pools.ibm_container_vpc_worker_pool.named';

/** OpenShift 4.16 on RHEL 8, in a module that ignores edits to both. */
async function inModule() {
  const world = await liveWorld();
  onTestFinished(world.close);
  const pools = ['default', 'edge'].map((name) => ({ name, perZone: 1, os: 'REDHAT_8_64' }));
  const cluster = world.cloud.addCluster({ openshift: true, zones: 1, pools });
  const root = createRootModule({ mirror: IBM_MIRROR, env: world.cloud.env(world.origin) });
  onTestFinished(root.remove);
  cpSync(new URL('../fixtures/ibm-module', import.meta.url), root.path, { recursive: true });
  const subnets = Object.fromEntries(cluster.zones.map((zone) => [zone, subnetOf(zone)]));
  const fixed = { vpc: VPC, subnets, flavor: cluster.pool('default').flavor };
  const configure = (values) => root.write('terraform.tfvars.json', { ...fixed, ...values });

  configure({ openshift: '4.16', system: 'REDHAT_8_64' });
  await root.run('init', '-input=false');
  await root.run('import', CLUSTER, cluster.id);
  for (const { id, name } of cluster.model.pools)
    await root.run('import', `${POOLS}["${name}"]`, `${cluster.id}/${id}`);
  await adoptArguments(root, 'ibm_container_vpc_cluster');
  return { world, cluster, root, configure };
}

describe.skipIf(!IBM_MIRROR)("with IBM's real provider and a real control plane", () => {
  test('on-unapplied-edit: apply makes the edits that a module ignores', async () => {
    const { world, cluster, root, configure } = await inModule();
    configure({ openshift: '4.17', system: 'RHEL_9_64' });
    await expectEmptyPlan(root);

    const inputs = { 'on-unapplied-edit': 'apply' };
    const jobs = await expectSafeUpgrade({ world, cluster, root, to: '4.17', inputs });

    expect(cluster.workers.map(({ os }) => os)).toEqual(['RHEL_9_64', 'RHEL_9_64']);
    // The real control plane is plain Kubernetes, and so has no ClusterVersion.
    expect(jobs.flatMap(warningsOf)).toEqual([expect.stringContaining('(unchecked/upgradeable)')]);
    expect(JSON.parse(jobs.at(-1).outputs['terraform-outputs']).running).toMatch(/^4\.17\./);
  });
});
