import { clamp } from 'es-toolkit';
import type { KubeNode } from './kubernetes.js';
import { wouldRunOn } from './placement.js';
import type { Baseline, BaselineEntry } from './progress.js';
import { describePod, type Lookup, type Workload } from './workload-lookup.js';

// A DaemonSet's pod comes back under another name, and often on a node of another name. So what was
// broken before is kept as a count, and a DaemonSet is held against a node only once that has grown.

const counts = new WeakMap<Workload, number>();

/** On how many live nodes it lacks a ready pod. */
export function unreadyOf(daemonSet: Workload, lookup: Lookup): number {
  const known = counts.get(daemonSet);
  if (known !== undefined) return known;
  const pods = daemonSet.pods.filter(({ node }) => lookup.nodes.has(node));
  const down = pods.filter((pod) => !lookup.isServing(pod) && lookup.nodes.get(pod.node)?.isReady);
  const count = down.length + Math.max(0, daemonSet.replicas - pods.length);
  counts.set(daemonSet, count);
  return count;
}

/** During an upgrade, a pod that was broken may be absent rather than mended. */
export function nextDaemonSetEntry(
  daemonSet: Workload,
  known: BaselineEntry | undefined,
  lookup: Lookup,
  isUpgrading: boolean,
): BaselineEntry | undefined {
  if (!known && daemonSet.serving === 0) return undefined;
  const now = unreadyOf(daemonSet, lookup);
  const before = known ? (known.unready ?? 0) : now;
  const unready = isUpgrading ? before : Math.min(before, now);
  const ready = (known ? known.ready + before : daemonSet.replicas) - unready;
  return { ready, unready: unready || undefined };
}

/** Its own rollout is no excuse: a new node gets the new pod, and so would every node after it. */
function hasWorsened(daemonSet: Workload, record: Baseline | undefined, lookup: Lookup): boolean {
  const known = record?.[daemonSet.name];
  if (!known) return false;
  const { ready, unready = 0 } = known;
  // Nodes may have been added that are like those on which it was broken.
  const added = clamp(daemonSet.replicas - ready - unready, 0, unready);
  return unreadyOf(daemonSet, lookup) > unready + added;
}

export function findDaemonSetFaults(node: KubeNode, record: Baseline | undefined, lookup: Lookup) {
  const worsened = lookup.daemonSets.filter((one) => hasWorsened(one, record, lookup));
  return worsened.flatMap(({ name, pods, replicas }) => {
    const own = lookup.podsOn(node.name).filter((pod) => pod.workload === name && !pod.isFinished);
    const isWanted = pods.length < replicas && pods[0] && wouldRunOn(node, pods[0]);
    if (own.length === 0)
      return isWanted ? `${name} lacks a pod, and has none on node ${node.name}` : [];
    const unready = own.filter((pod) => !lookup.isServing(pod));
    return unready.map((pod) => `${name} is not ready there (${describePod(pod)})`);
  });
}
