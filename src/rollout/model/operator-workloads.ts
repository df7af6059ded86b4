import { partition, uniqBy } from 'es-toolkit';
import type { Pod } from './kubernetes.js';
import type { Baseline, BaselineEntry } from './progress.js';
import { withoutPods, type Lookup, type Workload } from './workload-lookup.js';

// Only Deployments, StatefulSets and DaemonSets say how many pods they want. For any other controller,
// a pod that goes with its node has to come back, and one that goes otherwise was scaled away.

/** Kubernetes replaces these pods at once, so fewer of them always means a smaller size. */
const BUILT_IN = /^(ReplicaSet|ReplicationController|Deployment|StatefulSet|DaemonSet) /;

export function isOperators(name: string): boolean {
  return !BUILT_IN.test(name);
}

/** Adds pods that the rollout is about to take down. */
export function withExposed(known: BaselineEntry | undefined, pods: readonly Pod[]) {
  const added = pods.flatMap(({ uid, node }) => (node ? { uid, node } : []));
  return uniqBy([...(known?.exposed ?? []), ...added], ({ uid }) => uid);
}

export function trackSize(
  workload: Workload,
  known: BaselineEntry,
  lookup: Lookup,
  settleTime: number,
) {
  const { pods, replicas } = workload;
  const { at } = lookup.read;
  const { ready, exposed = [], shortSince = at } = known;
  const live = pods.filter(({ goneBy }) => goneBy === undefined);
  const uids = new Set(live.map(({ uid }) => uid));
  const [staying, gone] = partition(exposed, ({ uid }) => uids.has(uid));
  if (replicas >= ready) return { exposed: staying.length > 0 ? staying : undefined };

  const isDown = (name: string | undefined) => {
    const node = lookup.nodes.get(name);
    return !node?.isSchedulable || !node.isReady;
  };
  const lost = gone.filter(({ node }) => known.isUnreplaced ?? isDown(node));
  // An operator that has just made a pod, or removed one itself, is at work.
  const isAtWork =
    ready - replicas > lost.length ||
    live.some(({ createdAt }) => createdAt >= shortSince - settleTime);
  // An owner of a single pod often stands for its node, and is deleted with it.
  const isUnreplaced = (ready > 1 && !isAtWork) || undefined;
  // An operator may make the next pod only some time after an evicted one has gone.
  const isLeaving = pods.some(({ goneBy, node }) => goneBy !== undefined && isDown(node));
  const shrunkSince = (isUnreplaced ?? isLeaving) ? undefined : (known.shrunkSince ?? at);
  return { exposed: known.exposed, isUnreplaced, shrunkSince };
}

const exposedNames = new WeakMap<Baseline, string[]>();

/** Those that have had no pod since the rollout took their nodes down. */
export function findVanished(record: Baseline, lookup: Lookup): Workload[] {
  const names =
    exposedNames.get(record) ?? Object.keys(record).filter((name) => record[name]?.exposed);
  exposedNames.set(record, names);
  return names.flatMap((name) => (lookup.workloads.has(name) ? [] : withoutPods(name)));
}
