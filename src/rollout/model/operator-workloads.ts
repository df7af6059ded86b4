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

export function trackSize(workload: Workload, known: BaselineEntry, lookup: Lookup) {
  const { pods, replicas } = workload;
  const { at } = lookup.read;
  const live = pods.filter(({ goneBy }) => goneBy === undefined);
  if (replicas >= known.ready) {
    const nodes = known.nodes?.filter((name) => live.some(({ node }) => node === name));
    return { nodes: nodes?.length ? nodes : undefined };
  }
  const isDown = (name: string | undefined) => {
    const node = lookup.nodes.get(name);
    return !node?.isSchedulable || !node.isReady;
  };
  // An owner of a single pod often stands for its node, and is deleted with it.
  const wentWithNode = known.isUnreplaced ?? (known.ready > 1 && known.nodes?.some(isDown));
  const isNew = ({ createdAt }: Pod) => createdAt >= (known.shortSince ?? at);
  const isUnreplaced = (wentWithNode === true && !live.some(isNew)) || undefined;
  // An operator may make the next pod only some time after an evicted one has gone.
  const isLeaving = pods.some(({ goneBy, node }) => goneBy !== undefined && isDown(node));
  const shrunkSince = (isUnreplaced ?? isLeaving) ? undefined : (known.shrunkSince ?? at);
  return { nodes: known.nodes, isUnreplaced, shrunkSince };
}

const exposed = new WeakMap<Baseline, string[]>();

/** Those that have had no pod since the rollout took their nodes down. */
export function findVanished(record: Baseline, lookup: Lookup): Workload[] {
  const names = exposed.get(record) ?? Object.keys(record).filter((name) => record[name]?.nodes);
  exposed.set(record, names);
  return names.flatMap((name) => (lookup.workloads.has(name) ? [] : withoutPods(name)));
}
