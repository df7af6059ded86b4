import type { Pod, PodDisruptionBudget } from './kubernetes.js';
import { count, listOf } from './text.js';
import type { Lookup } from './workload-lookup.js';

const BUILT_IN = ['ReplicaSet', 'StatefulSet', 'ReplicationController', 'Job'];

export function namesOf(objects: readonly { readonly name: string }[]): string {
  return listOf(
    objects.map(({ name }) => name),
    5,
  );
}

export function withRemedy({ problem, remedy }: { problem: string; remedy: string }): string {
  return `${problem} ${remedy}`;
}

/** It wants as many pods healthy as there are, so that not even a healthy workload can spare one. */
export function sparesNoPod({ desiredHealthy, expectedPods }: PodDisruptionBudget): boolean {
  return desiredHealthy >= expectedPods;
}

/** An operator may move such a pod, or lift its budget, once it sees the drain. */
export function hasOperator({ controller }: Pod, { hasOwner }: PodDisruptionBudget): boolean {
  return hasOwner || (controller !== undefined && !BUILT_IN.includes(controller.kind));
}

/** Why a budget allows no eviction of the `held` pods. */
export function explainBudget(
  budget: PodDisruptionBudget,
  held: readonly Pod[],
  lookup: Lookup,
  howToAddRoom = '',
) {
  const { name, desiredHealthy, currentHealthy, expectedPods } = budget;
  const subject = `PodDisruptionBudget ${name} allows no eviction of ${namesOf(held)}`;
  const alone = lookup.nodes.size === 1 ? ` ${howToAddRoom}`.trimEnd() : '';
  if (expectedPods === 0) {
    return {
      problem: `${subject}, as no controller tells it how many pods to expect.`,
      remedy: 'Give it minAvailable as a whole number, or narrow its selector.',
    };
  }
  if (sparesNoPod(budget)) {
    return {
      problem: `${subject}, as it wants ${desiredHealthy} of ${expectedPods} pods healthy.`,
      remedy: `Add a replica or relax the budget, unless an operator moves the pod once its node is cordoned.${alone}`,
    };
  }
  if (budget.disruptionsAllowed > 0) {
    const problem = `PodDisruptionBudget ${name} lets only ${count(budget.disruptionsAllowed, 'pod')} go at once.`;
    return { problem, remedy: `The eviction of ${namesOf(held)} waits its turn.` };
  }
  const problem = `${subject}, as it has ${currentHealthy} healthy pods and wants ${desiredHealthy}.`;
  const down = lookup.downUnder(budget).filter(({ goneBy }) => goneBy === undefined);
  const roomless = down.filter(({ lacksRoom }) => lacksRoom);
  if (roomless.length > 0)
    return {
      problem,
      remedy: `No node has room for ${namesOf(roomless)}. Add capacity. ${howToAddRoom}`.trimEnd(),
    };
  const policy = held.some((pod) => !pod.isReady)
    ? ', or set unhealthyPodEvictionPolicy: AlwaysAllow'
    : '';
  const awaited = down.length > 0 ? namesOf(down) : 'its other pods';
  return {
    problem,
    remedy: `It waits for ${awaited} to be ready. If that does not come, repair the workload${policy}.`,
  };
}

export function explainOverlap(pods: readonly Pod[], budgets: readonly PodDisruptionBudget[]) {
  const names = namesOf(budgets.toSorted((a, b) => (a.name < b.name ? -1 : 1)));
  return {
    problem: `More than one PodDisruptionBudget selects ${namesOf(pods)}, which makes eviction impossible.`,
    remedy: `Leave each pod only one of ${names}.`,
  };
}

export function explainBarePods(pods: readonly Pod[]) {
  return {
    problem: `No controller would recreate ${namesOf(pods)} after an eviction.`,
    remedy: 'Delete such pods, or set drain: force.',
  };
}

/** The API server's rule for a running pod that is not ready. */
export function mayGoUnready(pod: Pod, budget: PodDisruptionBudget): boolean {
  const { evictsUnhealthyPods, currentHealthy, desiredHealthy } = budget;
  const isMet = desiredHealthy > 0 && currentHealthy >= desiredHealthy;
  return !pod.isReady && (evictsUnhealthyPods || isMet);
}
