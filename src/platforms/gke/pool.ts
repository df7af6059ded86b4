import type { Unit } from '../../rollout/model/cluster.js';
import type { KubeNode } from '../../rollout/model/kubernetes.js';
import { count } from '../../rollout/model/text.js';
import { compareVersions } from '../../rollout/model/version.js';
import { findFailure } from './failure.js';
import { isRunning, newestFirst, nodeCountsOf, upgradesOf } from './operations.js';
import type { GkeCluster, GkePool, Operation, UpgradeRecord } from './replies.js';
import { drainWaitOf } from './settings.js';
import { parseVersion } from './version.js';

export const POOL_LABEL = 'cloud.google.com/gke-nodepool';

export interface Evidence {
  readonly cluster: GkeCluster;
  /** Those that the rollout answers for. */
  readonly pools: readonly GkePool[];
  /** This cluster's, newest first. */
  readonly operations: readonly Operation[];
  readonly history: ReadonlyMap<string, readonly UpgradeRecord[]>;
  readonly nodes?: readonly KubeNode[];
}

/** A pool shows its target from the start of an upgrade and after a failed one, so that proves nothing. */
export function toUnit(pool: GkePool, { cluster, operations, history, nodes }: Evidence): Unit {
  const upgrades = upgradesOf(pool.name, operations);
  const [record] = newestFirst(history.get(pool.name) ?? []);
  const shown = parseVersion(pool.version) ?? [];
  const own = nodes?.filter(({ labels }) => labels[POOL_LABEL] === pool.name);
  const old = own?.filter(({ kubelet }) => compareVersions(parseVersion(kubelet) ?? [], shown) < 0);
  const counts = upgrades.map(nodeCountsOf).find(Boolean);
  const total =
    own?.length ??
    Math.max(counts?.total ?? 0, pool.initialNodeCount * (pool.locations.length || 1));
  const unit = {
    ...{ id: pool.name, pool: pool.name, zone: 'all zones', settings: {} },
    providerWouldRoll: false,
    offer: parseVersion(cluster.currentMasterVersion),
    version: shown,
    workers: { total, done: 0 },
  };

  if (pool.status === 'STOPPING') return { ...unit, condition: 'leaving', detail: pool.status };
  const running = upgrades.find(isRunning);
  const isChanging = ['RECONCILING', 'PROVISIONING'].includes(pool.status);
  if (running || record?.state === 'RUNNING' || isChanging)
    return { ...unit, ...progressOf(pool, running, old?.length) };

  const isProven = old?.length === 0;
  const trouble =
    pool.status === 'RUNNING'
      ? undefined
      : [pool.status, ...pool.conditions.map(({ message }) => message)].join(', ');
  const failure = findFailure(pool, upgrades, record, isProven) ?? (isProven ? undefined : trouble);
  const left = old?.length || (counts && counts.total - counts.done) || total;
  const unsure = {
    ...unit,
    version: undefined,
    workers: { total, done: Math.max(0, total - left) },
  };
  if (failure) return { ...unsure, condition: 'failed', detail: failure };
  // Not yet a failure: the nodes may have been read just before the upgrade ended.
  if (old?.length) {
    const detail = `${old.length} of its ${total} nodes do not run ${pool.version}`;
    return { ...unsure, condition: 'up', detail };
  }
  return { ...unit, condition: trouble ? 'sick' : 'up', detail: trouble ?? pool.status };
}

export function hasRecord({ name }: GkePool, { operations, history }: Evidence): boolean {
  return upgradesOf(name, operations).some(nodeCountsOf) || Boolean(history.get(name)?.length);
}

/** The operation's count comes first, since surge and green nodes swell the number of kubelets. */
function progressOf(pool: GkePool, running: Operation | undefined, oldKubelets = 0) {
  const counts = running && nodeCountsOf(running);
  const { phase = '', bluePoolDeletionStartTime = '' } = pool.updateInfo?.blueGreenInfo ?? {};
  const drainWait = drainWaitOf(pool.upgradeSettings);
  const restEnds: Record<string, number> = {
    NODE_POOL_SOAKING: Date.parse(bluePoolDeletionStartTime),
    DRAINING_BLUE_POOL: drainWait && Date.parse(running?.startTime ?? '') + drainWait,
  };
  const uncounted = oldKubelets > 0 ? `${count(oldKubelets, 'old node')} left` : 'starting';
  const words = [counts ? `${counts.done} of ${counts.total} nodes upgraded` : uncounted, phase];
  return {
    ...(counts && { workers: counts }),
    restsUntil: restEnds[phase] || undefined,
    condition: 'busy',
    isQueued: !counts,
    detail: words.filter(Boolean).join(', '),
  } as const;
}
