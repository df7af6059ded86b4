import { isLeftAsItIs, unitsDue } from '../../../model/goal.js';
import { inGroup, isServing } from '../../../model/groups.js';
import type { Pod } from '../../../model/kubernetes.js';
import { wouldRunOn } from '../../../model/placement.js';
import { poolPolicy } from '../../../model/policy.js';
import { findUnreadyWorkloads } from '../../../model/workload-health.js';
import type { Lookup } from '../../../model/workload-lookup.js';
import type { NodesScope } from '../worker/events.js';

/**
 * A canary comes back empty, so its passing says nothing about real pods. Until one serves on an
 * upgraded node, drains take turns, and each batch of evictions waits for the one before.
 * Undefined once that is over; otherwise what the next batch waits for, if anything.
 */
export function findTrial(lookup: Lookup, scope: NodesScope): { awaits?: string } | undefined {
  const { roll, policy, progress, drains } = scope;
  if (!policy.waitForWorkloads || policy.canary === 0 || !roll.workloads || progress.rollback)
    return undefined;
  const upgraded = upgradedNodes(scope);
  const proves = (pod: Pod) =>
    pod.workload && pod.controller?.kind !== 'DaemonSet' && lookup.isServing(pod);
  if (upgraded.length === 0 || upgraded.some((node) => lookup.podsOn(node).some(proves)))
    return undefined;
  const isLagging = [...drains.tries].some(
    ([uid, { answer, node }]) =>
      answer === 'accepted' &&
      lookup.podsOn(node).some((pod) => pod.uid === uid && pod.goneBy === undefined),
  );
  const awaits = findUnreadyWorkloads(scope, ({ lacksRoom }) => lacksRoom);
  return { awaits: awaits ?? (isLagging ? 'the last evictions do not show yet' : undefined) };
}

/** The nodes that take pods, and that the rollout has no need to upgrade now. */
export function upgradedNodes(scope: NodesScope): string[] {
  const due = new Set(unitsDue(scope));
  return scope.view.units.flatMap((unit) =>
    !due.has(unit) && isServing(unit) && !isLeftAsItIs(unit, scope) ? (unit.node ?? []) : [],
  );
}

/**
 * The workers that these pods run on would come back like their upgraded peers, none of which could
 * take them. That is so when a label was put on nodes by hand, unless `after-worker` restores it.
 */
export function fitsNoUpgradedNode(pods: readonly Pod[], lookup: Lookup, scope: NodesScope) {
  const { view, policy } = scope;
  const upgraded = new Set<string | undefined>(upgradedNodes(scope));
  const isShutOut = (pod: Pod) => {
    const worker = view.units.find(({ node }) => node === pod.node);
    if (!worker || poolPolicy(policy, worker.pool).hooks['after-worker']) return false;
    const peers = view.units.filter((one) => inGroup(worker)(one) && upgraded.has(one.node));
    const nodes = peers.flatMap(({ kubeNodes = [] }) => kubeNodes);
    return nodes.length > 0 && !nodes.some((node) => wouldRunOn(node, pod));
  };
  const serving = pods.filter((pod) => lookup.isServing(pod));
  return serving.length > 0 && serving.every(isShutOut);
}

/** A workload of several replicas goes first, as it can lose one without an outage. */
export function firstForTrial(pods: readonly Pod[], lookup: Lookup): readonly Pod[] {
  const replicated = pods.filter((pod) => (lookup.workloads.get(pod.workload)?.serving ?? 0) > 1);
  return replicated.length > 0 ? replicated : pods;
}
