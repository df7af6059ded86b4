import { z } from 'zod';
import type { Controller, PodDisruptionBudget } from '../../rollout/model/kubernetes.js';
import { amount, conditionOf, conditions, labelSelector, metadata, nameOf } from './fields.js';

const STALLED = 'ProgressDeadlineExceeded';
const ROLLOUT_REASONS = [
  'NewReplicaSetCreated',
  'FoundNewReplicaSet',
  'ReplicaSetUpdated',
  STALLED,
];

const replicas = z.number().default(1);

const strategy = z
  .object({
    type: z.string(),
    rollingUpdate: z.object({
      partition: amount,
      maxUnavailable: z.union([z.number(), z.string()]).optional(),
    }),
  })
  .partial()
  .prefault({});

type Strategy = z.infer<typeof strategy>;

/** With `OnDelete` or a partition, old pods stay for as long as their owner likes. */
function updatesByItself({ type, rollingUpdate }: Strategy): boolean {
  return type !== 'OnDelete' && !rollingUpdate?.partition;
}

function mostUnavailable({ type, rollingUpdate }: Strategy, usual: number | string, pods: number) {
  const limit = type === 'Recreate' ? pods : (rollingUpdate?.maxUnavailable ?? usual);
  return typeof limit === 'number' ? limit : Math.floor((parseInt(limit, 10) * pods) / 100);
}

export const deploymentObject = z
  .object({ metadata, spec: z.object({ replicas, strategy }), status: z.object({ conditions }) })
  .transform(({ metadata, spec, status }): Controller => {
    const { reason = '' } = conditionOf('Progressing', status.conditions) ?? {};
    return {
      name: `Deployment ${nameOf(metadata)}`,
      replicas: spec.replicas,
      mostUnavailable: mostUnavailable(spec.strategy, '25%', spec.replicas),
      isRollingOut: ROLLOUT_REASONS.includes(reason),
      isStalled: reason === STALLED,
    };
  });

export const statefulSetObject = z
  .object({
    metadata,
    spec: z.object({ replicas, updateStrategy: strategy }),
    status: z.object({ currentRevision: z.string(), updateRevision: z.string() }).partial(),
  })
  .transform(({ metadata, spec, status }): Controller => ({
    name: `StatefulSet ${nameOf(metadata)}`,
    replicas: spec.replicas,
    mostUnavailable: Math.max(1, mostUnavailable(spec.updateStrategy, 1, spec.replicas)),
    isRollingOut:
      updatesByItself(spec.updateStrategy) && status.currentRevision !== status.updateRevision,
  }));

export const daemonSetObject = z
  .object({ metadata, status: z.object({ desiredNumberScheduled: amount }) })
  .transform(({ metadata, status }): Controller => ({
    name: `DaemonSet ${nameOf(metadata)}`,
    replicas: status.desiredNumberScheduled,
  }));

export const budgetObject = z
  .object({
    metadata,
    spec: z.object({
      selector: labelSelector.nullish(),
      unhealthyPodEvictionPolicy: z.string().optional(),
    }),
    status: z
      .object({
        disruptionsAllowed: amount,
        desiredHealthy: amount,
        currentHealthy: amount,
        expectedPods: amount,
      })
      .prefault({}),
  })
  .transform(({ metadata, spec, status }): PodDisruptionBudget => ({
    ...status,
    name: nameOf(metadata),
    namespace: metadata.namespace,
    selector: spec.selector ?? undefined,
    hasOwner: metadata.ownerReferences.length > 0,
    evictsUnhealthyPods: spec.unhealthyPodEvictionPolicy === 'AlwaysAllow',
  }));
