import type { Plan } from '../../rollout/model/plan.js';
import type { ReadConfigured } from '../../rollout/model/platform.js';
import { blocksOf } from '../common/values.js';
import type { GkeCluster } from './replies.js';
import { CLUSTER_TYPE, clusterIdOf, POOL_TYPE } from './resources.js';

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
  // In the state, a cluster's `node_pool` lists the pools of other resources too.
  const [configured] = cluster ? await readConfigured([cluster.address]) : [];
  const stored = blocksOf(cluster?.values.node_pool);
  const targeted = [
    ...own(POOL_TYPE).map(({ values }) => values.name),
    // A name that is made from `name_prefix` is known only to the state.
    ...blocksOf(configured?.values.node_pool).map(({ name }, index) => name ?? stored[index]?.name),
    ...(cluster && cluster.values.remove_default_node_pool !== true ? ['default-pool'] : []),
  ];
  return nodePools.map(({ name }) => name).filter((name) => !targeted.includes(name));
}
