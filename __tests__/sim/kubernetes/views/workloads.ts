import { statusOf } from '../model/budgets.js';
import { metadataOf, ownedBy, truth, unlessZero } from './metadata.js';
import { podSpecOf } from './pod.js';

const ROLLING = 'RollingUpdate';

function viewOf(workload, cluster, spec, status) {
  const { labels, generation } = workload;
  const template = { metadata: { labels }, spec: podSpecOf(workload, cluster) };
  return {
    metadata: metadataOf(workload),
    spec: { selector: { matchLabels: labels }, template, ...spec },
    status: { observedGeneration: generation, ...status },
  };
}

export function deploymentView(workload, cluster) {
  const { replicas, revision, oldRevisions, ready, progress } = workload;
  const rollingUpdate = { maxUnavailable: '25%', maxSurge: '25%' };
  const spec = { replicas, strategy: { type: ROLLING, rollingUpdate } };
  const total = oldRevisions.reduce((sum, { pods }) => sum + pods.size, revision.pods.size);
  const isMoving = progress !== 'ProgressDeadlineExceeded';
  return viewOf(workload, cluster, spec, {
    replicas: unlessZero(total),
    updatedReplicas: unlessZero(revision.pods.size),
    readyReplicas: unlessZero(ready),
    availableReplicas: unlessZero(ready),
    conditions: [{ type: 'Progressing', status: truth(isMoving), reason: progress }],
  });
}

export function statefulSetView(workload, cluster) {
  const {
    name,
    replicas,
    revision,
    oldRevisions,
    ready,
    updateStrategy: type = ROLLING,
  } = workload;
  const updateStrategy = { type, ...(type === ROLLING && { rollingUpdate: { partition: 0 } }) };
  const spec = { replicas, podManagementPolicy: 'Parallel', updateStrategy };
  return viewOf(workload, cluster, spec, {
    replicas: workload.pods.size,
    readyReplicas: unlessZero(ready),
    updatedReplicas: unlessZero(revision.pods.size),
    currentRevision: `${name}-${(oldRevisions[0] ?? revision).hash}`,
    updateRevision: `${name}-${revision.hash}`,
    availableReplicas: ready,
  });
}

export function daemonSetView(workload, cluster) {
  const { podOn, revision, ready, updateStrategy: type = ROLLING } = workload;
  const rollingUpdate = type === ROLLING ? { maxUnavailable: 1, maxSurge: 0 } : undefined;
  const spec = { updateStrategy: { type, rollingUpdate } };
  // A pod counts as scheduled as soon as it exists, even if its node has no room for it.
  return viewOf(workload, cluster, spec, {
    currentNumberScheduled: podOn.size,
    numberMisscheduled: 0,
    desiredNumberScheduled: podOn.size,
    numberReady: ready,
    updatedNumberScheduled: unlessZero(revision.pods.size),
  });
}

export function budgetView(budget) {
  const { labels, owner, limits } = budget;
  const { minAvailable, maxUnavailable, unhealthyPodEvictionPolicy } = limits;
  const status = statusOf(budget);
  const allows = status.disruptionsAllowed > 0;
  const reason = allows ? 'SufficientPods' : 'InsufficientPods';
  const conditions = [{ type: 'DisruptionAllowed', status: truth(allows), reason }];
  const selector = { matchLabels: labels };
  return {
    metadata: { ...metadataOf(budget), generation: 1, ownerReferences: owner && ownedBy(owner) },
    spec: { minAvailable, selector, maxUnavailable, unhealthyPodEvictionPolicy },
    status: { observedGeneration: 1, ...status, conditions },
  };
}
