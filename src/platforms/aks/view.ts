import type { PoolsView, PoolUnit } from '../../rollout/model/cluster.js';
import type { KubeNode } from '../../rollout/model/kubernetes.js';
import { listOf } from '../../rollout/model/text.js';
import { compareVersions, minorsAhead } from '../../rollout/model/version.js';
import { ALL_ZONES, describeUnreadKubelets } from '../common/kubelets.js';
import { countOtherNodes, describeTrailing, type Kind } from '../common/other-nodes.js';
import { toMaster } from './master.js';
import { POOL_LABEL, toUnit } from './pool.js';
import type { Evidence } from './reader.js';
import { isRunning, isStopped, type AgentPool, type ManagedCluster } from './replies.js';
import { describeSettings, mostDownOf, UPGRADE_SETTINGS } from './upgrade-settings.js';
import { SKEW, STRICT_SKEW } from './version.js';

const MINUTE = 60_000;

const inSettings = (name: string) => `Set ${name} in the pool's ${UPGRADE_SETTINGS}.`;
const NO_HOOKS = 'AKS runs no command between nodes. Use health-check, which runs after each pool.';

const SUBSTITUTES = {
  'max-unavailable': inSettings('max_unavailable'),
  'max-surge': inSettings('max_surge'),
  'one-zone-at-a-time': 'AKS picks the nodes. Give each zone a pool of its own.',
  soak: inSettings('node_soak_duration_in_minutes'),
  drain: 'AKS drains by itself, and honours disruption budgets.',
  'drain-timeout': inSettings('drain_timeout_in_minutes'),
  'before-worker': NO_HOOKS,
  'after-worker': NO_HOOKS,
};

const AUTO_PROVISIONED: Kind = {
  kind: 'auto-provisioned',
  followMaster: true,
  remedy: 'AKS replaces them on its own schedule.',
};

const MANAGED_ELSEWHERE: Kind = {
  kind: 'separately managed',
  followMaster: false,
  remedy: 'Upgrade them where they are declared.',
};

/** `areOwn`: the nodes are known to be this cluster's. */
export function toView(
  read: Evidence,
  name: string,
  given: readonly KubeNode[] | undefined,
  areOwn: boolean,
): PoolsView {
  const { cluster, pools } = read;
  const isForeign = !areOwn && given?.every((node) => !isIn(cluster, node)) === true;
  const nodes = isForeign ? undefined : given;
  const units = pools.map((pool) => toUnit(pool, nodes, read));
  const otherNodes = findOtherNodes(nodes ?? [], pools);
  const master = toMaster(read, name, units);
  const working = pools.filter(isRunning).map((pool) => pool.name);
  const ofPools = working.length > 0 ? `its work on ${listOf(working)}` : undefined;
  const ofCluster = `its operation (${master.poolWork?.progress ?? master.detail})`;
  return {
    strategy: 'pools',
    name,
    master: { ...master, awaits: describeTrailing(otherNodes, name, cluster.version, SKEW) },
    units,
    otherNodes,
    pools: pools.map((pool, index) => ({
      name: pool.name,
      sizes: { [ALL_ZONES]: 1 },
      settings: { [UPGRADE_SETTINGS]: describeSettings(pool.upgradeSettings) },
      mostDown: mostDownOf(pool),
      upgradesItself: isLeftToChannel(units[index], cluster),
    })),
    skew: SKEW,
    strictSkew: STRICT_SKEW,
    usual: { master: 8 * MINUTE, worker: 5 * MINUTE },
    buildSeparator: '-',
    busyWith: isRunning(cluster) ? ofCluster : ofPools,
    takesMorePools: !isRunning(cluster),
    caveat: nodes ? undefined : describeUnreadKubelets(name, gapOf(read), isForeign),
    substitutes: SUBSTITUTES,
    howToAddRoom: `With max_surge in ${UPGRADE_SETTINGS}, new nodes come before old ones are drained.`,
  };
}

/** Pools of different clusters often share a name, but their machines never share a resource group. */
function isIn({ nodeResourceGroup }: ManagedCluster, { providerId }: KubeNode): boolean {
  return providerId.toLowerCase().includes(`/${nodeResourceGroup?.toLowerCase() ?? 'providers'}/`);
}

/** A virtual node has no kubelet of its own to upgrade. */
function findOtherNodes(nodes: readonly KubeNode[], pools: readonly AgentPool[]) {
  const others = nodes.filter(
    ({ labels }) =>
      labels.type !== 'virtual-kubelet' && !pools.some(({ name }) => name === labels[POOL_LABEL]),
  );
  return countOtherNodes(others, ({ labels }) =>
    'karpenter.sh/nodepool' in labels ? AUTO_PROVISIONED : MANAGED_ELSEWHERE,
  );
}

/** No channel finishes a failed upgrade, and `patch` takes no pool to another minor. */
function isLeftToChannel(unit: PoolUnit | undefined, cluster: ManagedCluster): boolean {
  const channel = cluster.autoUpgradeProfile?.upgradeChannel?.toLowerCase() ?? '';
  const version = unit?.condition === 'up' ? unit.version : undefined;
  if (!version || compareVersions(version, cluster.version) >= 0) return false;
  const isOnSameMinor = minorsAhead(cluster.version, version) === 0;
  return ['stable', 'rapid'].includes(channel) || (channel === 'patch' && isOnSameMinor);
}

export function quarantiningPools(pools: readonly AgentPool[]): string[] {
  return pools.flatMap(({ name, upgradeSettings }) =>
    upgradeSettings.undrainableNodeBehavior?.toLowerCase() === 'cordon' ? name : [],
  );
}

function gapOf({ cluster, pools }: Evidence): string | false {
  if (isStopped(cluster)) return 'The cluster is stopped.';
  const names = quarantiningPools(pools);
  return names.length > 0 && `Old nodes may be left in quarantine in ${listOf(names)}.`;
}
