import type { Unit } from './cluster.js';
import { CHURN, findDaemonSetFaults, shortfallOf } from './daemon-sets.js';
import type { ClusterScope } from './goal.js';
import type { KubeNode, Pod } from './kubernetes.js';
import { findVanished } from './operator-workloads.js';
import { listOf } from './text.js';
import { isOut } from './upgrades.js';
import { requiredOf } from './workload-baseline.js';
import { describePod, lookUp, quarterOf, type Lookup, type Workload } from './workload-lookup.js';

// Whether the workloads that the rollout has disturbed are as ready as they were. Each function
// gives what is wrong as a clause, such as "Deployment default/web has 2 of 3 pods ready".

/** The API gives times in whole seconds. */
const GRAIN = 1000;

/** Which pods that do not serve are not held against whoever asks. */
type Excuse = (pod: Pod, workload: Workload) => boolean;

/** The record, if the rollout waits for workloads and has been able to see them. */
function recordOf({ roll, policy }: ClusterScope) {
  return policy.waitForWorkloads ? roll.workloads : undefined;
}

export function hasDisturbedWorkloads(scope: ClusterScope): boolean {
  return recordOf(scope) !== undefined && scope.roll.hasDisturbed === true;
}

/** `watched` are the nodes of the worker whose gates are being judged. */
export function findUnreadyWorkloads(
  scope: ClusterScope,
  isExcused?: Excuse,
  watched?: readonly KubeNode[],
): string | undefined {
  const { workloads, workloadsProblem = 'They have yet to be read.' } = scope;
  if (!hasDisturbedWorkloads(scope)) return undefined;
  if (!workloads?.controllers)
    return `the workloads cannot be checked (${workloads?.denial ?? workloadsProblem})`;
  const lookup = lookUp(workloads);
  const record = recordOf(scope) ?? {};
  const lost = findVanished(record, lookup).filter(({ name }) => record[name]?.unreplacedSince);
  const faults = [...lookup.short, ...lost].flatMap((workload) => {
    const known = record[workload.name];
    if (workload.isDaemonSet)
      return known?.isOwed ? describeShortfall(workload, workload.replicas, lookup) : [];
    if (!known?.isDisturbed) return [];
    const expected = requiredOf(workload, known.ready, known);
    if (workload.serving >= expected) return [];
    const down = workload.pods.filter((pod) => !lookup.isServing(pod));
    if (
      isRecent(known.shortSince, scope) &&
      isPassingDip(workload, expected, lookup, scope, watched)
    )
      return [];
    const excused = down.filter((pod) => isExcused?.(pod, workload));
    // A StatefulSet makes no new pod until the old one is gone.
    const live = workload.pods.filter(({ goneBy }) => goneBy === undefined).length;
    const leaving = excused.filter(({ goneBy }) => goneBy !== undefined).length;
    const awaited = Math.min(leaving, Math.max(0, Math.max(workload.replicas, expected) - live));
    if (workload.serving + excused.length - leaving + awaited >= expected) return [];
    return describeShortfall(workload, expected, lookup);
  });
  return listOf(faults, 3) || undefined;
}

/**
 * In a large cluster some workload is always a pod short. So once the wait has lasted for the
 * settle-time, a dip that began after the rollout's last disturbance has to last that long too.
 */
function isRecent(shortSince = 0, { roll, policy, now }: ClusterScope): boolean {
  const { disturbedAt = now } = roll;
  return shortSince > now - policy.settleTime && now - policy.settleTime >= disturbedAt;
}

/**
 * It lacks only a few pods, none of which has relapsed on a `watched` node. Pods that are just starting,
 * as from zero, do not restart a worker's soak either, however many they are.
 */
function isPassingDip(
  workload: Workload,
  expected: number,
  lookup: Lookup,
  { policy, now }: ClusterScope,
  watched?: readonly KubeNode[],
): boolean {
  const { pods, serving } = workload;
  const isStarting = (pod: Pod) =>
    now - pod.createdAt < policy.settleTime && !lookup.isCrashLooping(pod);
  const relapsed = pods.filter(
    (pod) => pod.goneBy === undefined && !lookup.isServing(pod) && !isStarting(pod),
  );
  if (watched && relapsed.length === 0) return true;
  const isShallow = serving > 0 && expected - serving <= quarterOf(expected);
  return isShallow && !relapsed.some(({ node }) => watched?.some(({ name }) => name === node));
}

export function describeShortfall(workload: Workload, expected: number, lookup: Lookup): string {
  const down = workload.pods.filter((pod) => pod.goneBy === undefined && !lookup.isServing(pod));
  const newest = down.toSorted((a, b) => b.createdAt - a.createdAt)[0];
  const cause = newest ? ` (${describePod(newest)})` : '';
  return `${workload.name} has ${workload.serving} of ${expected} pods ready${cause}`;
}

/**
 * Other workers may be on their way at any moment of a wide roll. So a pod that their drains made is
 * excused while one of them is still out, if it came after `judgedUntil` or only lacks room.
 * No excuse covers a pod on one of the `ownNodes`.
 */
export function excuseOthers(
  scope: ClusterScope,
  judgedUntil = -Infinity,
  ownNodes: readonly KubeNode[] = [],
): Excuse {
  const { roll, view } = scope;
  const takenDown = nodesTakenDown(scope);
  let outSince: number | undefined;
  let down: Unit[] | undefined;
  return (pod) => {
    if (ownNodes.some(({ name }) => name === pod.node)) return false;
    if (takenDown.has(pod.node ?? '')) return true;
    outSince ??= Math.min(...roll.upgrades.map((one) => (isOut(one) ? one.since : Infinity)));
    if (pod.goneBy !== undefined && outSince < Infinity) return true;
    if (pod.createdAt + GRAIN > outSince && (pod.lacksRoom || pod.createdAt + GRAIN > judgedUntil))
      return true;
    // A sick worker is repaired only once the others are through.
    down ??= view.units.filter(({ condition }) => condition === 'sick' || condition === 'failed');
    return down.some(
      ({ kubeNodes = [] }) => pod.lacksRoom || kubeNodes.some(({ name }) => name === pod.node),
    );
  };
}

/** The names of the nodes that are not ready in pools which the cloud is upgrading for the rollout. */
export function nodesTakenDown({ roll, view }: ClusterScope): Set<string> {
  const rolling = roll.upgrades.filter((one) => one.kind === 'pool' && isOut(one));
  const nodes = rolling.flatMap(
    ({ unit }) => view.units.find(({ id }) => id === unit)?.kubeNodes ?? [],
  );
  return new Set(nodes.flatMap(({ name, isReady }) => (isReady ? [] : name)));
}

/** What is wrong with upgraded nodes: their conditions, and the pods of DaemonSets that were healthy. */
export function findNodeFaults(
  nodes: readonly KubeNode[],
  scope: ClusterScope,
): string | undefined {
  if (!scope.policy.waitForWorkloads) return undefined;
  const lookup = scope.workloads?.controllers && lookUp(scope.workloads);
  const faultsOf = (node: KubeNode) => {
    const states = node.faults.map((fault) => `${fault === 'NotReady' ? 'is' : 'has'} ${fault}`);
    if (states.length > 0) return [`node ${node.name} ${states.join(' and ')}`];
    return lookup ? findDaemonSetFaults(node, recordOf(scope), lookup, scope.view) : [];
  };
  const faulty = nodes.map(faultsOf).filter(({ length }) => length > 0);
  return faulty.length > nodes.length * CHURN ? listOf(faulty.flat(), 3) : undefined;
}

/** All that must hold at the end, when nothing is under way and so nothing is excused. */
export function findHarm(scope: ClusterScope): string | undefined {
  const { roll, view } = scope;
  const names = new Set(roll.disturbedNodes);
  const nodes = names.size > 0 ? view.units.flatMap(({ kubeNodes = [] }) => kubeNodes) : [];
  const disturbed = nodes.filter(({ name }) => names.has(name));
  return findNodeFaults(disturbed, scope) ?? findUnreadyWorkloads(scope);
}

/** A workload may break only some time after the master has moved. */
export function isWatchingAfterMaster(scope: ClusterScope): boolean {
  return scope.roll.masterMovedAt !== undefined && hasDisturbedWorkloads(scope);
}

/** The workloads that lack pods, where the rollout does not take the blame for that. */
export function findStillShort(scope: ClusterScope): string[] {
  const record = recordOf(scope);
  if (!record || !scope.workloads?.controllers) return [];
  const lookup = lookUp(scope.workloads);
  const short = lookup.short.flatMap((workload) => {
    const { name, serving, replicas, isDaemonSet } = workload;
    const known = record[name];
    if (!known || serving >= replicas) return [];
    const isNamed = isDaemonSet
      ? shortfallOf(workload, lookup).down.length > 0
      : (known.isDisturbed ?? serving < known.ready);
    return isNamed ? `${name} (${serving} of ${replicas})` : [];
  });
  return [...short, ...findVanished(record, lookup).map(({ name }) => `${name} (no pod)`)];
}
