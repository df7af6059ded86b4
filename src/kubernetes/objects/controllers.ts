import { z } from 'zod';
import type { Controller, PodDisruptionBudget } from '../../rollout/model/kubernetes.js';
import { amount, conditionOf, conditions, labelSelector, metadata, nameOf } from './fields.js';

/** A rollout that has passed its deadline has stopped, and what it left is judged as it is. */
const PROGRESS_REASONS = ['NewReplicaSetCreated', 'FoundNewReplicaSet', 'ReplicaSetUpdated'];

const replicas = z.number().default(1);

/** With `OnDelete` or a partition, old pods stay for as long as their owner likes. */
const updatesByItself = z
  .object({ type: z.string(), rollingUpdate: z.object({ partition: amount }) })
  .partial()
  .prefault({})
  .transform(({ type, rollingUpdate }) => type !== 'OnDelete' && !rollingUpdate?.partition);

export const deploymentObject = z
  .object({ metadata, spec: z.object({ replicas }), status: z.object({ conditions }) })
  .transform(({ metadata, spec, status }): Controller => ({
    name: `Deployment ${nameOf(metadata)}`,
    replicas: spec.replicas,
    isRollingOut: PROGRESS_REASONS.includes(
      conditionOf('Progressing', status.conditions)?.reason ?? '',
    ),
  }));

export const statefulSetObject = z
  .object({
    metadata,
    spec: z.object({ replicas, updateStrategy: updatesByItself }),
    status: z.object({ currentRevision: z.string(), updateRevision: z.string() }).partial(),
  })
  .transform(({ metadata, spec, status }): Controller => ({
    name: `StatefulSet ${nameOf(metadata)}`,
    replicas: spec.replicas,
    isRollingOut: spec.updateStrategy && status.currentRevision !== status.updateRevision,
  }));

export const daemonSetObject = z
  .object({
    metadata,
    spec: z.object({ updateStrategy: updatesByItself }),
    status: z.object({
      desiredNumberScheduled: amount,
      currentNumberScheduled: amount,
      updatedNumberScheduled: amount,
    }),
  })
  .transform(({ metadata, spec, status }): Controller => ({
    name: `DaemonSet ${nameOf(metadata)}`,
    replicas: status.desiredNumberScheduled,
    isRollingOut:
      spec.updateStrategy && status.updatedNumberScheduled < status.currentNumberScheduled,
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
