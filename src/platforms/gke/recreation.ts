import { groupBy } from 'es-toolkit';
import type { AttributeChange, Change, Intent } from '../../rollout/model/plan.js';
import { isBlank, isGoing } from '../common/values.js';
import { clusterIdOf } from './resources.js';

/** How a pool's nodes are built. An attribute that is new to these blocks counts too. */
const OF_NODES = /^(node_pool\.\d+\.)?(node_config|network_config)(\.|$)/;
/** GKE changes these on running nodes. */
const IN_PLACE = /node_config\.0\.(labels|taint|effective_taints|tags)(\.|$)/;
/** From Google's page "Manage cluster lifecycle changes to minimize disruption". */
const OF_CLUSTER =
  /^(enable_shielded_nodes|enable_intranode_visibility|network_policy|node_pool_defaults|node_pool_auto_config\.0\.(node_kubelet_config|linux_node_config)|addons_config\.0\.(dns_cache_config|network_policy_config))(\.|$)/;

function needsNewNodes({ path, before, after, unknown }: AttributeChange): boolean {
  // Beside a real edit, a plan can turn an attribute from null into an empty value.
  if (!unknown && isBlank(before) && isBlank(after)) return false;
  return OF_CLUSTER.test(path) || (OF_NODES.test(path) && !IN_PLACE.test(path));
}

function takesNodesDown(change: Change): boolean {
  return change.action === 'update' ? change.attributes.some(needsNewNodes) : isGoing(change);
}

export function findRecreations(changes: readonly Change[]): Intent[] {
  const disruptive = changes.filter((one) => takesNodesDown(one) && clusterIdOf(one.before));
  const byCluster = groupBy(disruptive, ({ before }) => clusterIdOf(before));
  return Object.entries(byCluster).map(([clusterId, own]) => ({
    clusterId,
    addresses: own.map(({ address }) => address),
    onlyByApply: true,
  }));
}
