import type { DrainMode, Inspection } from '../rollout/model/kubernetes.js';
import { listOf } from '../rollout/model/text.js';
import { covers, type Pod, type PodDisruptionBudget } from './objects.js';

/** Storage whose data lives on the workers, by the label that its makers' guides select pods with. */
const STORAGE = [
  { system: 'OpenShift Data Foundation', label: 'app', value: 'rook-ceph-osd' },
  { system: 'Portworx', label: 'name', value: 'portworx' },
];

type Named = Pod | PodDisruptionBudget;

const nameOf = ({ metadata }: Named) => `${metadata.namespace}/${metadata.name}`;
const namesOf = (objects: readonly Named[]) => listOf(objects.map(nameOf), 5);

/** It wants as many pods healthy as there are, so that not even a healthy workload can spare one. */
function neverAllows({ status }: PodDisruptionBudget): boolean {
  return status.desiredHealthy >= status.expectedPods;
}

export function inspectWorkloads(
  pods: readonly Pod[],
  pdbs: readonly PodDisruptionBudget[],
  drain: DrainMode,
): Inspection {
  const evictable = pods.filter((pod) => pod.needsEviction && pod.node && !pod.isTerminating);
  const storage = pods.flatMap(({ node, metadata: { labels } }) =>
    STORAGE.filter(({ label, value }) => labels[label] === value).map(
      ({ system }) => [node, system] as const,
    ),
  );
  const hazards = [
    ...describePdbs(evictable, pdbs.filter(neverAllows)),
    ...describeOverlap(evictable, pdbs),
    ...describeBarePods(evictable, drain),
  ];
  return { hazards: drain === 'off' ? [] : hazards, storage: Object.fromEntries(storage) };
}

/** kubectl's own messages leave out the budget's name. `pods` are those still on the node. */
export function explainBlock(
  pods: readonly Pod[],
  pdbs: readonly PodDisruptionBudget[],
  drain: DrainMode,
): string {
  const staying = pods.filter((pod) => pod.needsEviction && !pod.isTerminating);
  const terminating = pods.filter((pod) => pod.isTerminating);
  return [
    ...describeBarePods(staying, drain),
    ...describePdbs(
      staying,
      pdbs.filter(({ status }) => status.disruptionsAllowed === 0),
    ),
    ...describeOverlap(staying, pdbs),
    terminating.length > 0 &&
      `${namesOf(terminating)} did not finish terminating. Look at finalizers, or raise drain-timeout.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function describePdbs(pods: readonly Pod[], pdbs: readonly PodDisruptionBudget[]): string[] {
  return pdbs.flatMap((pdb) => {
    const held = pods.filter((pod) => covers(pdb, pod));
    if (held.length === 0) return [];
    const { desiredHealthy, currentHealthy, expectedPods } = pdb.status;
    const subject = `PodDisruptionBudget ${nameOf(pdb)}`;
    if (expectedPods === 0) {
      return `${subject} can never allow the eviction of ${namesOf(held)}, as no controller tells it how many pods to expect. Give it minAvailable as a whole number, or narrow its selector.`;
    }
    if (neverAllows(pdb)) {
      return `${subject} can never allow the eviction of ${namesOf(held)}, as it wants ${desiredHealthy} of ${expectedPods} pods healthy. Add a replica, or relax the budget.`;
    }
    const remedy = held.some((pod) => !pod.isReady)
      ? 'Repair the pods that are not ready, or set unhealthyPodEvictionPolicy: AlwaysAllow.'
      : 'Make room for the missing pods, or repair them.';
    return `${subject} allows no eviction of ${namesOf(held)}, as it has ${currentHealthy} healthy pods and wants ${desiredHealthy}. ${remedy}`;
  });
}

function describeOverlap(pods: readonly Pod[], pdbs: readonly PodDisruptionBudget[]): string[] {
  const overlapped = pods.filter((pod) => pdbs.filter((one) => covers(one, pod)).length > 1);
  if (overlapped.length === 0) return [];
  const involved = pdbs.filter((pdb) => overlapped.some((pod) => covers(pdb, pod)));
  return [
    `More than one PodDisruptionBudget selects ${namesOf(overlapped)}, which makes eviction impossible. Leave each pod only one of ${namesOf(involved)}.`,
  ];
}

function describeBarePods(pods: readonly Pod[], drain: DrainMode): string[] {
  const bare = drain === 'force' ? [] : pods.filter((pod) => !pod.controller);
  if (bare.length === 0) return [];
  return [
    `Nothing would bring back ${namesOf(bare)}, for lack of a controller. Delete such pods, or set drain: force.`,
  ];
}
