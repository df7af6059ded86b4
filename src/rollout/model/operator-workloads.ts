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

export function trackSize(workload: Workload, known: BaselineEntry, lookup: Lookup) {
  const { pods, replicas } = workload;
  const { at } = lookup.read;
  const { ready, unreplacedSince: since } = known;
  const live = pods.filter(({ goneBy }) => goneBy === undefined);
  const uids = new Set(live.map(({ uid }) => uid));
  const [staying, gone] = partition(known.exposed ?? [], ({ uid }) => uids.has(uid));
  const remaining = staying.length > 0 ? staying : undefined;
  const newestPodAt = Math.max(known.newestPodAt ?? 0, ...live.map(({ createdAt }) => createdAt));
  if (replicas >= ready) return { exposed: remaining, newestPodAt };

  const isDown = (name: string | undefined) => {
    const node = lookup.nodes.get(name);
    return !node?.isSchedulable || !node.isReady;
  };
  const lost = gone.filter(({ node }) => since !== undefined || isDown(node));
  // An operator is at work if it has replaced those, has made a pod since, or has removed one itself.
  const made = live.filter(({ createdAt }) => createdAt > (known.newestPodAt ?? Infinity));
  const hasMadePod = made.length >= (since === undefined ? Math.max(lost.length, 1) : 1);
  const isAtWork = hasMadePod || ready - replicas > lost.length;
  // An owner of a single pod often stands for its node, and is deleted with it.
  const isOwed = ready > 1 && !isAtWork;
  // An operator may make the next pod only some time after an evicted one has gone.
  const isLeaving = pods.some(({ goneBy, node }) => goneBy !== undefined && isDown(node));
  return {
    exposed: hasMadePod ? remaining : known.exposed,
    newestPodAt,
    unreplacedSince: isOwed ? (since ?? at) : undefined,
    shrunkSince: isOwed || isLeaving ? undefined : (known.shrunkSince ?? at),
  };
}

const exposedNames = new WeakMap<Baseline, string[]>();

/** Those that have had no pod since the rollout took their nodes down. */
export function findVanished(record: Baseline, lookup: Lookup): Workload[] {
  const names =
    exposedNames.get(record) ?? Object.keys(record).filter((name) => record[name]?.exposed);
  exposedNames.set(record, names);
  return names.flatMap((name) => (lookup.workloads.has(name) ? [] : withoutPods(name)));
}
