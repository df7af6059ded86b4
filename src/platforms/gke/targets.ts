import type { Plan, Resource } from '../../rollout/model/plan.js';
import type { ReadConfigured } from '../../rollout/model/platform.js';
import type { GkeCluster } from './replies.js';
import { CLUSTER_TYPE, clusterIdOf, configuredPoolsIn, POOL_TYPE } from './resources.js';

/**
 * The pools that the user's own `-target` or `-exclude` leaves out. The plan does not tell whether the
 * configuration pins them, so they must not follow the master.
 */
export async function findUntargeted(
  clusterId: string,
  { nodePools }: GkeCluster,
  { resources }: Plan,
  readConfigured: ReadConfigured,
): Promise<string[]> {
  const own = (wanted: string) =>
    resources.filter(({ type, values }) => type === wanted && clusterIdOf(values) === clusterId);
  const [cluster] = own(CLUSTER_TYPE);
  const targeted = [
    ...own(POOL_TYPE).map(({ values }) => values.name),
    ...(cluster ? await readDeclaredPools(cluster, readConfigured) : []),
  ];
  return nodePools.map(({ name }) => name).filter((name) => !targeted.includes(name));
}

/** In the state, a cluster's `node_pool` lists the pools of other resources too. */
async function readDeclaredPools({ type, address, values }: Resource, read: ReadConfigured) {
  const [configured] = await read([address]);
  const names = configuredPoolsIn(type, configured?.values ?? {}, values).map(({ name }) => name);
  const [, ...inline] = names;
  return values.remove_default_node_pool === true ? inline : names;
}
