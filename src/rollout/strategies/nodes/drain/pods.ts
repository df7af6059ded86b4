import {
  explainBarePods,
  explainOverlap,
  namesOf,
  withRemedy,
} from '../../../model/disruption-budgets.js';
import type { ListedPod } from '../../../model/kubernetes.js';
import { union } from '../../../model/text.js';
import type { Lookup } from '../../../model/workload-lookup.js';
import type { NodesScope } from '../worker/events.js';

/** A pod that is still there this long after its grace period is taken for dead. */
const DEAD_POD = 120_000;

/**
 * The listed pods that are still on the node. Like `kubectl drain`, it leaves out later ones, since
 * a pod that tolerates the cordon could come back for ever.
 */
export function podsLeft(listed: readonly ListedPod[], lookup: Lookup, scope: NodesScope) {
  const node = listed[0]?.node;

  const { isSilent = true } = lookup.nodes.get(node) ?? {};
  const staying: ListedPod[] = [];
  const terminating: ListedPod[] = [];
  for (const original of listed) {
    const { answer } = scope.drains.tries.get(original.uid) ?? {};
    const namesake = lookup.podNamed(original.name);
    const seen = namesake?.uid === original.uid ? namesake : undefined;
    // The copy of the pods may lag behind the list, so one that it lacks is evicted to be sure.
    const wasDeleted = answer === 'accepted' || original.goneBy !== undefined;
    const isReplaced = namesake !== undefined && namesake.createdAt >= original.createdAt;
    if (answer === 'gone' || (!seen && (wasDeleted || isReplaced))) continue;
    const pod = seen ? { ...seen, isOrphan: original.isOrphan } : original;
    if (pod.goneBy === undefined && answer !== 'accepted') staying.push(pod);
    // Only a kubelet can confirm that a pod has ended.
    else if (!isSilent && scope.now <= (pod.goneBy ?? Infinity) + DEAD_POD) terminating.push(pod);
  }
  return { staying, terminating };
}

/** Why the node cannot be drained however long that takes. */
export function findRefusal(staying: readonly ListedPod[], lookup: Lookup, scope: NodesScope) {
  const { policy, drains } = scope;
  const guarded = policy.drain === 'force' ? [] : staying.filter(({ isFinished }) => !isFinished);
  const bare = guarded.filter(({ controller, isOrphan }) => !controller || isOrphan);
  if (bare.length > 0) return withRemedy(explainBarePods(bare));

  const overlapped = staying.filter(
    (pod) => !pod.isFinished && !pod.isPending && lookup.budgetsOf(pod).length > 1,
  );
  const budgets = union(overlapped.flatMap((pod) => lookup.budgetsOf(pod)));
  if (overlapped.length > 0) return withRemedy(explainOverlap(overlapped, budgets));
  for (const pod of staying) {
    const last = drains.tries.get(pod.uid);
    if (last?.answer === 'impossible')
      return `${namesOf([pod])} cannot be evicted: ${last.detail}.`;
  }
  return undefined;
}
