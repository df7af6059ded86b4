import { groupBy } from 'es-toolkit';
import type { Finding } from '../model/findings.js';
import type { Pod } from '../model/kubernetes.js';
import { union } from '../model/text.js';
import { idOf, type Subject } from './subject.js';

/**
 * A cloud's drain waits only for disruption budgets, so the action cannot pace these workloads. They
 * are notes, as a workload may well be meant to do without.
 */
export function noteExposedWorkloads(subject: Subject): Finding[] {
  const { pods, lookup, drainer } = subject;
  if (drainer !== 'cloud') return [];
  const serving = pods.filter((pod) => lookup.isServing(pod));
  return Object.entries(groupBy(serving, ({ workload = '' }) => workload)).flatMap(
    ([object, own]) => {
      const { replicas = 0 } = lookup.workloads.get(object) ?? {};
      const note = (check: string, problem: string, remedy: string): Finding[] => [
        {
          id: idOf(check, object),
          severity: 'note',
          object,
          problem: `${object} ${problem}`,
          remedy,
        },
      ];
      const hasBudget = own.some((pod) => lookup.budgetsOf(pod).length > 0);
      const isUnguarded = replicas > 1 && !hasBudget && lookup.read.budgets !== undefined;
      return [
        ...(isUnguarded
          ? note('no-budget', describeExposure(own, replicas), 'Give it a PodDisruptionBudget.')
          : []),
        ...(hasBudget && own.some(({ hasReadinessProbe }) => !hasReadinessProbe)
          ? note(
              'no-readiness-probe',
              'has no readiness probe, so its budget counts a pod as soon as it has started.',
              'Give it one.',
            )
          : []),
        ...(object.startsWith('StatefulSet ') && own.some(({ stopsAtOnce }) => stopsAtOnce)
          ? note(
              'no-grace-period',
              'has a grace period of zero, so a new pod may start while the old one still runs.',
              'Raise terminationGracePeriodSeconds.',
            )
          : []),
      ];
    },
  );
}

function describeExposure(pods: readonly Pod[], replicas: number): string {
  const [node, ...others] = union(pods.map(({ node = '' }) => node));
  return others.length === 0 && pods.length >= replicas
    ? `has no disruption budget, and all its ${replicas} pods are on node ${node ?? ''}, so it will be down while they move.`
    : 'has no disruption budget, so the cloud may drain the next node before its moved pods are ready.';
}
