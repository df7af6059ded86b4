import type { Master, PoolsView } from '../../rollout/model/cluster.js';
import type { KubeNode } from '../../rollout/model/kubernetes.js';
import { listOf } from '../../rollout/model/text.js';
import { ALL_ZONES, areOfAnotherCluster, describeUnreadKubelets } from '../common/kubelets.js';
import {
  describeOperation,
  errorOf,
  isRunning,
  nodeCountsOf,
  targetOf,
  upgradesOf,
} from './operations.js';
import { toUnit, type Evidence } from './pool.js';
import { describeSettings, UPGRADE_SETTINGS } from './settings.js';
import { BUILD_SEPARATOR, parseVersion, SKEW } from './version.js';

const MINUTE = 60_000;
const POOL_LABEL = 'cloud.google.com/gke-nodepool';
const BLUE_GREEN = 'upgrade_settings.blue_green_settings';
const OWN_DRAIN = `GKE drains by itself, and honours disruption budgets for an hour; ${BLUE_GREEN} gives pods longer.`;
const NO_HOOKS = `GKE offers no pause between nodes. Use health-check, which runs after each pool, or batch_soak_duration in ${BLUE_GREEN}.`;

const SUBSTITUTES = {
  'max-unavailable': 'Set upgrade_settings.max_unavailable and max_surge on the pool.',
  'max-surge': 'Set upgrade_settings.max_surge on the pool.',
  'one-zone-at-a-time':
    'GKE always takes one zone at a time; upgrade_settings.max_surge sets the pace.',
  soak: `Set batch_soak_duration or node_pool_soak_duration in ${BLUE_GREEN}.`,
  drain: OWN_DRAIN,
  'drain-timeout': OWN_DRAIN,
  'before-worker': NO_HOOKS,
  'after-worker': NO_HOOKS,
};

export function toView(read: Evidence, nodes?: readonly KubeNode[]): PoolsView {
  const { cluster, pools } = read;
  const kubelets = nodes?.map(({ labels, kubelet }) => ({
    pool: labels[POOL_LABEL] ?? '',
    version: parseVersion(kubelet),
  }));
  const poolNames = cluster.nodePools.map(({ name }) => name);
  const isForeign = areOfAnotherCluster(kubelets ?? [], poolNames);
  const evidence = isForeign ? read : { ...read, kubelets };
  return {
    name: cluster.name,
    master: toMaster(evidence),
    units: pools.map((pool) => {
      const kubeNodes = nodes?.filter(({ labels }) => labels[POOL_LABEL] === pool.name);
      return {
        ...toUnit(pool, evidence),
        kubeNodes,
        isHeld: kubeNodes?.some(({ isHeld }) => isHeld),
      };
    }),
    pools: pools.map((pool) => ({
      name: pool.name,
      sizes: { [ALL_ZONES]: 1 },
      settings: { [UPGRADE_SETTINGS]: describeSettings(pool.upgradeSettings) },
      upgradesItself: pool.management.autoUpgrade,
      mostDown:
        pool.upgradeSettings.strategy === 'BLUE_GREEN'
          ? 0
          : (pool.upgradeSettings.maxUnavailable ?? 0),
    })),
    strategy: 'pools',
    skew: SKEW,
    usual: { master: 20 * MINUTE, worker: 6 * MINUTE },
    buildSeparator: BUILD_SEPARATOR,
    ...workOf(read),
    caveat: caveatOf(evidence, isForeign),
    substitutes: SUBSTITUTES,
    howToAddRoom:
      'With upgrade_settings.max_unavailable = 0, new nodes come before old ones are drained.',
  };
}

function workOf({ cluster, operations }: Evidence): Pick<PoolsView, 'busyWith' | 'takesMorePools'> {
  const running = operations.filter(isRunning);
  if (running.length > 0)
    return {
      busyWith: running.map(describeOperation).join(' and '),
      takesMorePools: running.every((operation) => targetOf(operation).pool !== undefined),
    };
  const isChanging = [cluster, ...cluster.nodePools].some(({ status }) => status === 'RECONCILING');
  return { busyWith: isChanging ? 'an operation that is not listed yet' : undefined };
}

function caveatOf({ cluster, pools, kubelets, operations, history }: Evidence, isForeign: boolean) {
  if (cluster.autopilot.enabled)
    return `Google upgrades the nodes of ${cluster.name} on its own schedule, as it is an Autopilot cluster.`;
  if (kubelets || pools.length === 0) return undefined;
  const hasRecord = (pool: string) =>
    upgradesOf(pool, operations).some(nodeCountsOf) || history.get(pool)?.length;
  const unrecorded = pools.map(({ name }) => name).filter((name) => !hasRecord(name));
  const gap =
    unrecorded.length > 0 &&
    `GKE has no upgrade on record for ${listOf(unrecorded)}, so one that failed there long ago would not show.`;
  return describeUnreadKubelets(cluster.name, gap, isForeign);
}

function toMaster({ cluster, operations, soak }: Evidence): Master {
  const upgrade = operations.find(({ operationType }) => operationType === 'UPGRADE_MASTER');
  let state: Master['state'] = 'ready';
  if ((upgrade && isRunning(upgrade)) || cluster.status === 'PROVISIONING') state = 'busy';
  else if (!['RUNNING', 'RECONCILING'].includes(cluster.status)) state = 'unhealthy';
  const words = [
    cluster.status,
    ...cluster.conditions.map(({ message }) => message),
    upgrade && errorOf(upgrade),
  ];
  return {
    state,
    soak,
    version: parseVersion(cluster.currentMasterVersion),
    detail: words.filter(Boolean).join(', ').replace(/\.$/, ''),
  };
}
