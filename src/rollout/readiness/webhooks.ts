import { namesOf } from '../model/disruption-budgets.js';
import type { Finding } from '../model/findings.js';
import type { Pod, Webhook } from '../model/kubernetes.js';
import { matches } from '../model/selectors.js';
import { needsEviction } from '../model/workload-lookup.js';
import type { Subject } from './subject.js';

/** While such a webhook has no pod, the API server refuses whatever it is asked about, often new pods. */
export function checkWebhooks(subject: Subject, webhooks: readonly Webhook[]): Finding[] {
  const { lookup, windows, drainer, caresForWorkloads } = subject;
  const findings = new Map<string, Finding>();
  for (const { name, namespace, selector } of webhooks) {
    const pods = lookup.read.pods.filter(
      (pod) =>
        pod.namespace === namespace && matches(selector, pod.labels) && lookup.isServing(pod),
    );
    const isKept = (pod: Pod) =>
      (drainer !== 'none' &&
        lookup.budgetsOf(pod).some(({ desiredHealthy }) => desiredHealthy > 0)) ||
      (caresForWorkloads && needsEviction(pod));
    const [first] = pods;
    if (!first || (pods.length > 1 && pods.every(isKept))) continue;
    if (!windows.some((nodes) => pods.every(({ node = '' }) => nodes.includes(node)))) continue;
    findings.set(name, {
      id: `webhook/${name}`,
      severity: 'risk',
      object: `Webhook ${name}`,
      problem: `The webhook ${name} fails closed, and the upgrade would take down all of its pods at once: ${namesOf(pods)}. Until one is back, the API server refuses the requests that it covers.`,
      remedy:
        'Give it two replicas on different nodes and a disruption budget, or set failurePolicy: Ignore.',
    });
  }
  return [...findings.values()];
}
