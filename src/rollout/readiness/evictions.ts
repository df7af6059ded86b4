import {
  explainBarePods,
  explainBudget,
  explainOverlap,
  mayGoUnready,
  sparesNoPod,
} from '../model/disruption-budgets.js';
import type { Finding } from '../model/findings.js';
import type { Pod, PodDisruptionBudget } from '../model/kubernetes.js';
import { union } from '../model/text.js';
import { idOf, type Subject } from './subject.js';

export function checkBudgets({
  pods,
  lookup,
  drainer,
  isPrepared,
  howToAddRoom,
}: Subject): Finding[] {
  const held = new Map<PodDisruptionBudget, Pod[]>();
  const overlaps = new Map<PodDisruptionBudget, Pod[]>();
  for (const pod of pods.filter(({ isPending }) => !isPending)) {
    const [budget, other] = lookup.budgetsOf(pod);
    const isShut = budget?.disruptionsAllowed === 0 && !mayGoUnready(pod, budget);
    const found = other ? overlaps : isShut && held;
    if (budget && found) found.set(budget, [...(found.get(budget) ?? []), pod]);
  }
  const isOwnDrain = drainer !== 'cloud';
  const outcome = isOwnDrain ? '' : ' The upgrade would wait for it, and then fail or override it.';
  return [
    ...[...overlaps].map(([{ name }, own]): Finding => {
      const text = explainOverlap(own, union(own.flatMap((pod) => lookup.budgetsOf(pod))));
      const severity = isOwnDrain && !isPrepared ? 'blocker' : 'risk';
      return { ...text, id: idOf('overlapping-budgets', name), severity, object: name };
    }),
    ...[...held].map(([budget, own]): Finding => {
      const { problem, remedy } = explainBudget(budget, own, lookup, howToAddRoom);
      const check = sparesNoPod(budget) ? 'disruption-budget' : 'unmet-budget';
      const object = `PodDisruptionBudget ${budget.name}`;
      return {
        id: idOf(check, object),
        severity: 'risk',
        object,
        problem: problem + outcome,
        remedy,
      };
    }),
  ];
}

/** One that runs to its end may be gone by the time that its node is drained. */
export function checkBarePods({ pods, drainer, isPrepared }: Subject): Finding[] {
  const bare = drainer === 'force' ? [] : pods.filter(({ controller }) => !controller);
  return bare.map((pod) => ({
    ...explainBarePods([pod]),
    ...(drainer !== 'safe' && {
      remedy: 'The upgrade deletes it. Give it a controller if it is needed.',
    }),
    id: idOf('no-controller', pod.name),
    severity: drainer === 'safe' && !pod.runsToItsEnd && !isPrepared ? 'blocker' : 'risk',
    object: `Pod ${pod.name}`,
  }));
}

export function checkRunner({ pods, lookup, drainer }: Subject): Finding[] {
  const runner = pods.find(({ uid }) => uid === lookup.read.runner);
  if (!runner || drainer === 'safe' || drainer === 'force') return [];
  return [
    {
      id: idOf('runner-in-cluster', runner.namespace),
      severity: 'risk',
      object: `Pod ${runner.name}`,
      problem: `This job runs in the pod ${runner.name}. The action does not drain its node, so it cannot hand over before the upgrade ends the job.`,
      remedy: 'Use a runner outside the cluster, or add a schedule that runs command: continue.',
    },
  ];
}

export function noteSingleReplicas({ pods, lookup }: Subject): Finding[] {
  return pods.flatMap((pod): Finding[] => {
    const workload = lookup.workloads.get(pod.workload);
    if (workload?.replicas !== 1 || !lookup.isServing(pod)) return [];
    const object = workload.name;
    const problem = `${object} has one replica, and will be down while its pod moves.`;
    const remedy = 'Add a replica if that matters.';
    return [{ id: idOf('single-replica', object), severity: 'note', object, problem, remedy }];
  });
}
