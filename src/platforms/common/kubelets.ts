import type { PoolUnit, Unit } from '../../rollout/model/cluster.js';
import { compareVersions, type Version } from '../../rollout/model/version.js';

// Evidence for a cloud that paces the nodes of a pool. Such a pool may show its new version from the
// start of an upgrade, and after a failed one, so only its kubelets prove that it is done.

export const ALL_ZONES = 'all zones';

/** A node's pool and version, which each cloud names in its own way. */
export interface Kubelet {
  readonly pool: string;
  readonly version: Version;
}

export function countKubelets(kubelets: readonly Kubelet[], pool: string, wanted: Version) {
  const own = kubelets.filter((kubelet) => kubelet.pool === pool);
  const old = own.filter(({ version }) => compareVersions(version, wanted) < 0);
  return { total: own.length, old: old.length };
}

/** The nodes of another cluster would show that no pool has an old node left. */
export function areOfAnotherCluster(
  kubelets: readonly Pick<Kubelet, 'pool'>[],
  pools: readonly string[],
) {
  return kubelets.length > 0 && !kubelets.some(({ pool }) => pools.includes(pool));
}

/** For the view's `caveat`. `gap` is what the cloud's own records leave open. */
export function describeUnreadKubelets(
  cluster: string,
  gap: string | false,
  wereOfAnotherCluster: boolean,
): string {
  const sentences = [
    `The kubelets of ${cluster} could not be read, so its pools are judged by their versions and operations alone.`,
    gap,
    wereOfAnotherCluster && 'None of the nodes that the kubeconfig shows is in one of its pools.',
  ];
  return sentences.filter(Boolean).join(' ');
}

/** What the cloud says of a pool on which no operation is running. */
interface PoolRecord {
  readonly version: string;
  readonly status: string;
  readonly isHealthy: boolean;
  /** Why its last upgrade did not succeed, and how many nodes that left. */
  readonly failure?: string;
  readonly nodesLeft?: number;
}

/** `old` is undefined where the kubelets could not be read. */
export function judgeIdlePool(
  total: number,
  old: number | undefined,
  record: PoolRecord,
): Partial<PoolUnit> & Pick<Unit, 'condition' | 'detail'> {
  const { version, status, isHealthy, nodesLeft } = record;
  const failure = record.failure ?? (isHealthy || old === 0 ? undefined : status);
  const done = Math.max(0, total - (old || nodesLeft || total));
  const unfinished = { version: undefined, mayHaveOldNodes: true, nodes: { total, done } };
  if (failure) return { ...unfinished, condition: 'failed', detail: failure };
  // Not yet a failure: the nodes may have been read just before the upgrade ended.
  if (old)
    return {
      ...unfinished,
      condition: 'up',
      detail: `${old} of its ${total} nodes do not run ${version}`,
    };
  return { condition: isHealthy ? 'up' : 'sick', detail: status };
}
