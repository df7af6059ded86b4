import { difference } from 'es-toolkit';
import type { ClusterView } from './cluster.js';
import type { KubeNode, Pod } from './kubernetes.js';
import { wouldRunOn } from './placement.js';
import type { Baseline, BaselineEntry } from './progress.js';
import { union } from './text.js';
import { describePod, quarterOf, type Lookup, type Workload } from './workload-lookup.js';

// A DaemonSet's pod comes back under another name, and often on a node of another name. So what was
// broken before is kept as whole zones of pools, and elsewhere as a count that must not grow.

const places = new WeakMap<ClusterView, Map<string | undefined, string>>();

/** By node, its pool and zone. */
function placesOf(view: ClusterView): ReadonlyMap<string | undefined, string> {
  const known = places.get(view) ?? new Map<string | undefined, string>();
  if (places.has(view)) return known;
  for (const { pool, zone, kubeNodes = [] } of view.units)
    for (const { name } of kubeNodes) known.set(name, `${pool} ${zone}`);
  places.set(view, known);
  return known;
}

const shortfalls = new WeakMap<Workload, { readonly down: Pod[]; readonly absent: number }>();

/** Its pods on live nodes that do not serve, and how many more it wants. */
export function shortfallOf(daemonSet: Workload, lookup: Lookup) {
  const known = shortfalls.get(daemonSet);
  if (known) return known;
  const pods = daemonSet.pods.filter(({ node }) => lookup.nodes.has(node));
  const down = pods.filter((pod) => !lookup.isServing(pod) && lookup.nodes.get(pod.node)?.isReady);
  const shortfall = { down, absent: Math.max(0, daemonSet.replicas - pods.length) };
  shortfalls.set(daemonSet, shortfall);
  return shortfall;
}

function countUnready(
  daemonSet: Workload,
  brokenIn: readonly string[],
  lookup: Lookup,
  view: ClusterView,
) {
  const { down, absent } = shortfallOf(daemonSet, lookup);
  return (
    absent + down.filter(({ node }) => !brokenIn.includes(placesOf(view).get(node) ?? '')).length
  );
}

/** In a large pool, some node is always joining or being preempted. */
export const CHURN = 0.05;

interface ClusterNow {
  readonly view: ClusterView;
  readonly isUpgrading: boolean;
  readonly hasMasterMoved: boolean;
}

export function nextDaemonSetEntry(
  daemonSet: Workload,
  known: BaselineEntry | undefined,
  lookup: Lookup,
  cluster: ClusterNow,
): BaselineEntry | undefined {
  if (!known && daemonSet.serving === 0) return undefined;
  const isSound = known && !known.brokenIn && !known.unready;
  const entry = isSound ? known : trackBroken(daemonSet, known, lookup, cluster);
  const { brokenIn = [], unready = 0 } = entry;
  // One pod, or a few of many, may be down for its own rollout. Once more were, all are awaited.
  const allowed = known?.isOwed ? daemonSet.replicas * CHURN : quarterOf(daemonSet.replicas);
  const isOwed =
    (cluster.hasMasterMoved || known?.isOwed === true) &&
    countUnready(daemonSet, brokenIn, lookup, cluster.view) - unready > allowed;
  return { ...entry, isOwed: isOwed || undefined };
}

/** What was broken before stops being excused once it has been mended. During an upgrade, it may only be absent. */
function trackBroken(
  daemonSet: Workload,
  known: BaselineEntry | undefined,
  lookup: Lookup,
  { view, isUpgrading }: ClusterNow,
): BaselineEntry {
  const { pods, serving } = daemonSet;
  const sound = pods.filter((pod) => (known ? lookup.hasLasted(pod) : lookup.isServing(pod)));
  const placesWith = (some: readonly Pod[]) =>
    union(some.flatMap(({ node }) => placesOf(view).get(node) ?? []));
  const suspected = known ? (known.brokenIn ?? []) : placesWith(pods);
  const brokenIn = difference(suspected, placesWith(sound));
  const now = countUnready(daemonSet, brokenIn, lookup, view);
  // A place where a first pod serves now may still have others that were broken from the start.
  const before = known
    ? (known.unready ?? 0) + now - countUnready(daemonSet, suspected, lookup, view)
    : now;
  const ready = known?.ready ?? serving;
  const unready = !isUpgrading && sound.length > ready ? Math.min(before, now) : before;
  return {
    ready,
    brokenIn: brokenIn.length > 0 ? brokenIn : undefined,
    unready: unready || undefined,
  };
}

/** Its own rollout is no excuse: a new node gets the new pod, and so would every node after it. */
export function findDaemonSetFaults(
  node: KubeNode,
  record: Baseline | undefined,
  lookup: Lookup,
  view: ClusterView,
) {
  const hasWorsened = (daemonSet: Workload) => {
    const known = record?.[daemonSet.name];
    const { brokenIn = [], unready = 0 } = known ?? {};
    const isExcused = !known || brokenIn.includes(placesOf(view).get(node.name) ?? '');
    return !isExcused && countUnready(daemonSet, brokenIn, lookup, view) > unready;
  };
  return lookup.daemonSets.filter(hasWorsened).flatMap(({ name, pods, replicas }) => {
    const own = lookup.podsOn(node.name).filter((pod) => pod.workload === name && !pod.isFinished);
    if (own.length === 0 && pods.length < replicas && pods[0] && wouldRunOn(node, pods[0]))
      return `${name} lacks a pod, and has none on node ${node.name}`;
    const unready = own.filter((pod) => !lookup.isServing(pod));
    return unready.map((pod) => `${name} is not ready there (${describePod(pod)})`);
  });
}
