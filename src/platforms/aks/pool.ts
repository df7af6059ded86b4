import { countBy } from 'es-toolkit';
import type { PoolUnit } from '../../rollout/model/cluster.js';
import type { KubeNode } from '../../rollout/model/kubernetes.js';
import { count, listOf } from '../../rollout/model/text.js';
import { compareVersions, formatVersion } from '../../rollout/model/version.js';
import { ALL_ZONES, judgeIdlePool } from '../common/kubelets.js';
import { describeFailure } from './errors.js';
import type { Evidence } from './reader.js';
import { hasFailed, isRunning, isStopped, sizeOf, type AgentPool } from './replies.js';
import { paceOf } from './upgrade-settings.js';
import { isOlderImage, parseVersion } from './version.js';

// A pool shows its target from the first reply, whatever becomes of the upgrade. It is done only
// when its state is Succeeded and its kubelets agree.

const LABELS = 'kubernetes.azure.com/';
export const POOL_LABEL = `${LABELS}agentpool`;
const IMAGE_LABEL = `${LABELS}node-image-version`;
const STATUS_LABEL = `${LABELS}upgrade-status`;

const NODE_IMAGE = 'node image';
const RESIZING = ['Creating', 'Scaling', 'Starting', 'Stopping'];

/** `all` are the cluster's nodes, where they could be read. */
export function toUnit(
  pool: AgentPool,
  all: readonly KubeNode[] | undefined,
  read: Evidence,
): PoolUnit {
  const { name, version, provisioningState: state } = pool;
  const { cluster, latestImages } = read;
  const image = pool.nodeImageVersion ?? '';
  const kubeNodes = all && liveNodesOf(pool, all);
  const unit = {
    id: name,
    pool: name,
    zone: ALL_ZONES,
    version,
    kubeNodes,
    isHeld: kubeNodes?.some(({ isHeld }) => isHeld),
    offer: cluster.version,
    settings: { [NODE_IMAGE]: image },
    outdatedSetting: isOlderImage(image, latestImages?.get(name)) ? NODE_IMAGE : undefined,
    nodes: { total: sizeOf(pool), done: 0 },
    pace: paceOf(pool),
    goesFirst: pool.mode === 'System',
    showsNoProgress: !kubeNodes,
    showsTargetAtOnce: true,
  };
  if (state === 'Deleting') return { ...unit, condition: 'leaving', detail: state };
  if (isRunning(pool)) return { ...unit, ...progressOf(pool, kubeNodes, isRunning(cluster)) };

  const judged = judgeIdle(pool, kubeNodes, read);
  const awaitsCluster = isRunning(cluster) || (hasFailed(cluster) && !read.lacksMaster);
  // The cluster's operation is to finish this pool too, and may not have got to it yet.
  return awaitsCluster && judged.mayHaveOldNodes && !judged.needsManualRepair
    ? { ...unit, ...judged, condition: 'busy', mayBeOtherWork: true }
    : { ...unit, ...judged };
}

/** A machine that is stopped or deallocated keeps its node, and gets its upgrade when it starts. */
function liveNodesOf(pool: AgentPool, all: readonly KubeNode[]): KubeNode[] {
  const own = all.filter(({ labels }) => labels[POOL_LABEL] === pool.name);
  const awake = own.filter(({ isSilent }) => !isSilent);
  const mayHaveSleepers = isStopped(pool) || pool.scaleDownMode === 'Deallocate';
  return mayHaveSleepers && awake.length >= sizeOf(pool) ? awake : own;
}

function countOld(pool: AgentPool, nodes: readonly KubeNode[], byImageToo: boolean): number {
  return nodes.filter(
    ({ kubelet, labels }) =>
      compareVersions(parseVersion(kubelet), pool.version) < 0 ||
      (byImageToo && isOlderImage(labels[IMAGE_LABEL], pool.nodeImageVersion ?? '')),
  ).length;
}

function judgeIdle(pool: AgentPool, nodes: readonly KubeNode[] | undefined, read: Evidence) {
  const { provisioningState: state } = pool;
  const quarantined = nodes?.filter(({ labels }) => labels[STATUS_LABEL] === 'Quarantined') ?? [];
  const needsManualRepair = quarantined.length > 0;
  const old = nodes && countOld(pool, nodes, read.latestImages !== undefined || hasFailed(pool));
  // Spot machines may all have been taken away.
  const isEmpty = sizeOf(pool) > 0 && nodes?.length === 0 && pool.scaleSetPriority !== 'Spot';
  const faults = [
    hasFailed(pool) && describeFailure(pool),
    needsManualRepair && describeQuarantine(quarantined),
  ];
  const judged = judgeIdlePool(Math.max(sizeOf(pool), old ?? 0), old, {
    version: `${formatVersion(pool.version)} on ${pool.nodeImageVersion ?? 'its image'}`,
    status: isEmpty ? `${state}, but no node has joined` : state,
    isHealthy: !isEmpty,
    failure: faults.filter(Boolean).join('. ') || undefined,
  });
  const isUnfinished =
    needsManualRepair || (old === undefined ? mayBeHalfDone(pool, read) : old > 0);
  const resumesAt = judged.mayHaveOldNodes ? pool.version : undefined;
  return { ...judged, needsManualRepair, isUnfinished, resumesAt };
}

/** A pool that its cluster's failed upgrade left alone may show that failure too, but has no error of its own. */
function mayBeHalfDone(pool: AgentPool, { cluster }: Evidence): boolean {
  const wasLeftAlone = hasFailed(cluster) && compareVersions(pool.version, cluster.version) < 0;
  return hasFailed(pool) && (!wasLeftAlone || Boolean(pool.status?.provisioningError));
}

/** A write to the pool may remove such a node, and with it the pod that a budget protects. */
function describeQuarantine(nodes: readonly KubeNode[]): string {
  const names = listOf(nodes.map(({ name }) => name));
  return `AKS could not drain ${names}, and left ${nodes.length > 1 ? 'them' : 'it'} quarantined. Let the pods there be evicted, drain each such node, and delete it with az aks nodepool delete-machines`;
}

/** An operation has no progress of its own, so the nodes tell it. */
function progressOf(
  pool: AgentPool,
  nodes: readonly KubeNode[] | undefined,
  isClusterBusy: boolean,
) {
  const { provisioningState: state } = pool;
  const old = nodes ? countOld(pool, nodes, true) : 0;
  // An upgrade that is resumed may read Updating, or some other state.
  const isUpgrade = state.startsWith('Upgrading') || (old > 0 && !RESIZING.includes(state));
  const busy = {
    condition: 'busy',
    mayHaveOldNodes: isUpgrade,
    // Every pool may show the state of an operation on its cluster.
    mayBeOtherWork: !isUpgrade || isClusterBusy,
  } as const;
  if (!nodes || !isUpgrade) return { ...busy, detail: state };
  if (old === 0) {
    const images = Object.entries(
      countBy(nodes, ({ labels }) => labels[IMAGE_LABEL] ?? 'no image'),
    );
    const mix = images.sort().map(([image, size]) => `${count(size, 'node')} on ${image}`);
    return { ...busy, detail: [state, ...mix].join(', ') };
  }
  const total = Math.max(sizeOf(pool), old);
  const done = total - old;
  return { ...busy, nodes: { total, done }, detail: `${done} of ${total} nodes upgraded` };
}
