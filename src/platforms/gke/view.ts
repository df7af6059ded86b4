import type { ClusterView, Master, Unit } from '../../rollout/cluster.js';
import type { KubeNode } from '../../rollout/kubernetes.js';
import { compareVersions } from '../../rollout/version.js';
import {
  describeOperation,
  errorOf,
  isRunning,
  newestFirst,
  nodeCountsOf,
  upgradesOf,
} from './operations.js';
import type { GkeCluster, GkePool, Operation, UpgradeRecord } from './replies.js';
import { describeSettings, paceOf, UPGRADE_SETTINGS } from './settings.js';
import { BUILD_SEPARATOR, parseVersion } from './version.js';

const MINUTE = 60_000;
const POOL_LABEL = 'cloud.google.com/gke-nodepool';
const BLUE_GREEN = 'upgrade_settings.blue_green_settings';
const OWN_DRAIN = `GKE drains by itself, and honours disruption budgets for an hour; ${BLUE_GREEN} gives pods longer.`;
const NO_HOOKS = `GKE offers no pause between nodes. Use health-check, which runs after each pool, or batch_soak_duration in ${BLUE_GREEN}.`;

const SUBSTITUTES = {
  'max-unavailable': 'Set upgrade_settings.max_unavailable and max_surge on the pool.',
  'one-zone-at-a-time':
    'GKE always takes one zone at a time; upgrade_settings.max_surge sets the pace.',
  canary: `Set batch_node_count in ${BLUE_GREEN}.`,
  soak: `Set batch_soak_duration or node_pool_soak_duration in ${BLUE_GREEN}.`,
  drain: OWN_DRAIN,
  'drain-timeout': OWN_DRAIN,
  'before-worker': NO_HOOKS,
  'after-worker': NO_HOOKS,
};

export interface Evidence {
  readonly cluster: GkeCluster;
  /** This cluster's, newest first. */
  readonly operations: readonly Operation[];
  readonly history: ReadonlyMap<string, readonly UpgradeRecord[]>;
  readonly nodes?: readonly KubeNode[];
}

/** Google runs the nodes of an Autopilot cluster itself. */
export function poolsOf(cluster: GkeCluster): GkePool[] {
  return cluster.autopilot.enabled ? [] : cluster.nodePools;
}

export function toView(evidence: Evidence): ClusterView {
  const { cluster, operations, nodes } = evidence;
  const pools = poolsOf(cluster).map((pool) => ({ pool, unit: toUnit(pool, evidence) }));
  const running = operations.find(isRunning);
  const isChanging = [cluster, ...cluster.nodePools].some(({ status }) => status === 'RECONCILING');
  const unlisted = isChanging ? 'an operation that is not listed yet' : undefined;
  return {
    name: cluster.name,
    master: toMaster(evidence),
    units: pools.map(({ unit }) => unit),
    pools: pools.map(({ pool, unit }) => ({
      name: pool.name,
      sizes: { [unit.zone]: 1 },
      settings: { [UPGRADE_SETTINGS]: describeSettings(pool.upgradeSettings) },
      pace: paceOf(pool.upgradeSettings, unit.workers?.total ?? 0),
      upgradesItself: pool.management.autoUpgrade,
    })),
    pacedBy: 'cloud',
    skew: 2,
    usual: { master: 20 * MINUTE, worker: 6 * MINUTE },
    buildSeparator: BUILD_SEPARATOR,
    busyWith: running ? describeOperation(running) : unlisted,
    caveat:
      nodes || pools.length === 0
        ? undefined
        : `The kubelets of ${cluster.name} could not be read, so its pools are judged by their versions and operations alone.`,
    substitutes: SUBSTITUTES,
  };
}

function toMaster({ cluster, operations }: Evidence): Master {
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
    version: parseVersion(cluster.currentMasterVersion) ?? [],
    detail: words.filter(Boolean).join(', ').replace(/\.$/, ''),
  };
}

/** A pool shows its target from the start of an upgrade and after a failed one, so that proves nothing. */
function toUnit(pool: GkePool, { cluster, operations, history, nodes }: Evidence): Unit {
  const upgrades = upgradesOf(pool.name, operations);
  const [record] = newestFirst(history.get(pool.name) ?? []);
  const own = nodes?.filter(({ labels }) => labels[POOL_LABEL] === pool.name);
  const kubelets = (own ?? [])
    .map(({ kubelet }) => parseVersion(kubelet) ?? [])
    .sort(compareVersions);
  const shown = parseVersion(pool.version) ?? [];
  const [oldest = shown] = kubelets;
  const running = upgrades.find(isRunning);
  const counts = running && nodeCountsOf(running);
  const total =
    own?.length ??
    Math.max(counts?.total ?? 0, pool.initialNodeCount * (pool.locations.length || 1));
  const unit = {
    ...{
      id: pool.name,
      pool: pool.name,
      zone: 'all zones',
      settings: {},
      providerWouldRoll: false,
    },
    offer: parseVersion(cluster.currentMasterVersion),
    version: compareVersions(oldest, shown) < 0 ? oldest : shown,
    workers: { total, done: counts ? Math.max(0, total - counts.total + counts.done) : 0 },
  };

  if (pool.status === 'STOPPING') return { ...unit, condition: 'leaving', detail: pool.status };
  if (
    running ||
    record?.state === 'RUNNING' ||
    ['RECONCILING', 'PROVISIONING'].includes(pool.status)
  ) {
    const { phase = '', bluePoolDeletionStartTime: soakEnd = '' } =
      pool.updateInfo?.blueGreenInfo ?? {};
    const words = [counts ? `${counts.done} of ${counts.total} nodes upgraded` : 'starting', phase];
    const restsUntil = phase === 'NODE_POOL_SOAKING' ? Date.parse(soakEnd) || undefined : undefined;
    return {
      ...unit,
      restsUntil,
      condition: 'busy',
      isQueued: !counts,
      detail: words.filter(Boolean).join(', '),
    };
  }
  const isProven = own !== undefined && compareVersions(oldest, shown) >= 0;
  const trouble =
    pool.status === 'RUNNING'
      ? undefined
      : [pool.status, ...pool.conditions.map((c) => c.message)].join(', ');
  const failure = findFailure(upgrades, record) ?? (isProven ? undefined : trouble);
  if (failure) return { ...unit, version: undefined, condition: 'failed', detail: failure };
  return { ...unit, condition: trouble ? 'sick' : 'up', detail: trouble ?? pool.status };
}

/** An edit of settings is an error-free operation of the same type, and must not hide a failure. */
function findFailure(upgrades: readonly Operation[], record: UpgradeRecord | undefined) {
  const last = upgrades.find((operation) => nodeCountsOf(operation) ?? errorOf(operation));
  const isRedeemed =
    record?.state === 'SUCCEEDED' &&
    Date.parse(record.startTime) > Date.parse(last?.startTime ?? '');
  const counts = last && nodeCountsOf(last);
  const isShort = counts && counts.done < counts.total && record?.state !== 'SUCCEEDED';
  const fromOperation =
    last &&
    (errorOf(last) ??
      (isShort ? `it ended after ${counts.done} of ${counts.total} nodes` : undefined));
  const fromRecord = ['FAILED', 'CANCELED'].includes(record?.state ?? '')
    ? `its last upgrade is ${record?.state ?? ''}`
    : undefined;
  return (isRedeemed ? undefined : fromOperation) ?? fromRecord;
}
