import type { EarliestEnd, Master, PoolUnit } from '../../rollout/model/cluster.js';
import { count } from '../../rollout/model/text.js';
import { ALL_ZONES, countKubelets, judgeIdlePool, type Kubelet } from '../common/kubelets.js';
import { earliestEndOf } from './blue-green.js';
import { findFailure } from './failure.js';
import { isRunning, newestFirst, nodeCountsOf, upgradesOf } from './operations.js';
import type { GkeCluster, GkePool, Operation, UpgradeRecord } from './replies.js';
import { blueGreenOf, paceOf } from './settings.js';
import { parseVersion } from './version.js';

export interface Evidence {
  readonly cluster: GkeCluster;
  /** Those that the rollout upgrades. */
  readonly pools: readonly GkePool[];
  /** This cluster's, newest first. */
  readonly operations: readonly Operation[];
  readonly history: ReadonlyMap<string, readonly UpgradeRecord[]>;
  /** When the pools were read. */
  readonly readAt: number;
  readonly earliestEnds?: readonly EarliestEnd[];
  readonly soak: Master['soak'];
  readonly kubelets?: readonly Kubelet[];
}

export function toUnit(pool: GkePool, evidence: Evidence): PoolUnit {
  const { cluster, operations, history, readAt, earliestEnds } = evidence;
  const upgrades = upgradesOf(pool.name, operations);
  const [record] = newestFirst(history.get(pool.name) ?? []);
  const shown = parseVersion(pool.version);
  const kubelets = evidence.kubelets && countKubelets(evidence.kubelets, pool.name, shown);
  const zones = pool.locations.length || 1;
  const counts = upgrades.map(nodeCountsOf).find(Boolean);
  const total = kubelets?.total ?? Math.max(counts?.total ?? 0, pool.initialNodeCount * zones);
  const unit = {
    id: pool.name,
    pool: pool.name,
    zone: ALL_ZONES,
    settings: {},
    offer: parseVersion(cluster.currentMasterVersion),
    version: shown,
    nodes: { total, done: 0 },
    pace: paceOf(pool.upgradeSettings, total, zones),
    earliestEnd: earliestEndOf(pool, upgrades, readAt, earliestEnds),
  };

  if (pool.status === 'STOPPING') return { ...unit, condition: 'leaving', detail: pool.status };
  const running = upgrades.find(isRunning);
  const isChanging = ['RECONCILING', 'PROVISIONING'].includes(pool.status);
  if (running || record?.state === 'RUNNING' || isChanging) {
    const progress = progressOf(pool, running, kubelets?.old);
    const pace = paceOf(pool.upgradeSettings, progress.nodes?.total ?? total, zones);
    return { ...unit, ...progress, pace };
  }

  const isHealthy = pool.status === 'RUNNING';
  const conditions = isHealthy ? [] : pool.conditions.map(({ message }) => message);
  const judged = judgeIdlePool(total, kubelets?.old, {
    version: pool.version,
    status: [pool.status, ...conditions].join(', '),
    isHealthy,
    failure: findFailure(pool, upgrades, record, kubelets?.old, unit.earliestEnd),
    nodesLeft: counts && counts.total - counts.done,
  });
  const isOver = upgrades.some(({ name }) => name === unit.earliestEnd?.operation);
  return {
    ...unit,
    ...judged,
    ...(isOver && !judged.mayHaveOldNodes && { earliestEnd: undefined }),
  };
}

/** The operation's count comes first, since surge and green nodes swell the number of kubelets. */
function progressOf(pool: GkePool, running: Operation | undefined, oldKubelets = 0) {
  const counts = running && nodeCountsOf(running);
  const { phase = '', bluePoolDeletionStartTime = '' } = pool.updateInfo?.blueGreenInfo ?? {};
  const drainWait = (blueGreenOf(pool.upgradeSettings).drainWait ?? 0) * 1000;
  const soakEnds: Record<string, number> = {
    NODE_POOL_SOAKING: Date.parse(bluePoolDeletionStartTime),
    DRAINING_BLUE_POOL: drainWait && Date.parse(running?.startTime ?? '') + drainWait,
  };
  const uncounted = oldKubelets > 0 ? `${count(oldKubelets, 'old node')} left` : 'starting';
  const words = [counts ? `${counts.done} of ${counts.total} nodes upgraded` : uncounted, phase];
  return {
    ...(counts && { nodes: counts }),
    soaksUntil: soakEnds[phase] || undefined,
    condition: 'busy',
    mayHaveOldNodes: true,
    mayBeOtherWork: !counts,
    detail: words.filter(Boolean).join(', '),
  } as const;
}
