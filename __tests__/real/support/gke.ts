import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { serve } from '../../sim/serve.js';
import {
  clusterArguments,
  inlinePoolArguments,
  poolArguments,
} from '../../sim/terraform/google-arguments.js';
import { createRootModule, providerHost } from './terraform.js';

const ADDRESS = 'google_container_cluster.cluster';
const poolAddress = (name) => `google_container_node_pool.${name}`;

/**
 * Serves the cloud on loopback and puts a cluster and its pools under the real provider, by
 * import, so that the next plan is empty. `edit` and `editPool` rewrite the configuration.
 */
export async function importGkeCluster(google, cluster, options = {}) {
  const { binary, inlinePools, followMaster, attributes = {}, fetch = google.fetch } = options;
  const mirror = join(process.env.REAL_TOOLS, 'plugins');
  const server = await serve(fetch);
  const root = createRootModule({ mirror, binary, env: google.env(server.origin) });

  const names = cluster.model.autopilot ? [] : cluster.pools.map(({ name }) => name);
  const separatePool = (name) => ({
    ...poolArguments(cluster, name),
    cluster: `\${${ADDRESS}.name}`,
    ...(followMaster && { version: `\${${ADDRESS}.master_version}` }),
  });
  const declare = (name) => (inlinePools ? inlinePoolArguments(cluster, name) : separatePool(name));
  const pools = Object.fromEntries(names.map((name) => [name, declare(name)]));
  const separate = inlinePools ? [] : names;
  const main = {
    ...clusterArguments(cluster),
    ...(!cluster.model.autopilot && { initial_node_count: 1 }),
    ...(inlinePools && { node_pool: Object.values(pools) }),
    deletion_protection: false,
    ...attributes,
  };

  function save() {
    // With the host spelt out, OpenTofu finds the provider in the same mirror.
    const source = `${providerHost(mirror)}/hashicorp/google`;
    // In the default universe the provider would start by asking Google who it is.
    const settings = { universe_domain: 'sim.invalid', poll_interval: '200ms' };
    root.write('main.tf.json', {
      terraform: { required_providers: { google: { source } } },
      provider: { google: { project: cluster.project, ...settings } },
      resource: {
        google_container_cluster: { cluster: main },
        ...(separate.length > 0 && { google_container_node_pool: pools }),
      },
    });
  }

  async function close() {
    await server.close();
    root.remove();
  }

  try {
    save();
    const poolId = (name) => [cluster.project, cluster.location, cluster.name, name].join('/');
    const imports = separate.map((name) => ({ to: poolAddress(name), id: poolId(name) }));
    root.write('imports.tf.json', { import: [{ to: ADDRESS, id: cluster.id }, ...imports] });
    await root.run('init', '-input=false');
    // This also records the arguments that the API cannot tell, and writes nothing to the cloud.
    await root.run('apply', '-input=false', '-no-color', '-auto-approve');
    rmSync(join(root.path, 'imports.tf.json'));
  } catch (error) {
    await close();
    throw error;
  }

  const editing = (target, changes) => {
    Object.assign(target, changes);
    save();
  };
  return {
    ...root,
    origin: server.origin,
    address: ADDRESS,
    poolAddress,
    edit: (changes) => editing(main, changes),
    editPool: (name, changes) => editing(pools[name], changes),
    removePool(name) {
      Reflect.deleteProperty(pools, name);
      save();
    },
    close,
  };
}
