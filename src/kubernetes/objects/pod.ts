import { z } from 'zod';
import { arrayOf } from '../../http/json.js';
import {
  CRASH_LOOP_RESET,
  NODE_NAME,
  type Placement,
  type Pod,
} from '../../rollout/model/kubernetes.js';
import * as field from './fields.js';
import { conditionOf, nameOf } from './fields.js';

const CRASH_LOOP_RESTARTS = 3;
const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';

const antiAffinityTerm = z.object({
  labelSelector: field.labelSelector.optional(),
  topologyKey: z.string(),
});

const spec = z.object({
  nodeName: z.string().optional(),
  restartPolicy: z.string().default('Always'),
  terminationGracePeriodSeconds: z.number().optional(),
  nodeSelector: field.labels,
  affinity: z
    .object({
      nodeAffinity: z.object({ [REQUIRED]: field.nodeSelector.optional() }).optional(),
      podAntiAffinity: z.object({ [REQUIRED]: arrayOf(antiAffinityTerm) }).optional(),
    })
    .optional(),
  tolerations: arrayOf(
    z
      .object({ key: z.string(), operator: z.string(), value: z.string(), effect: z.string() })
      .partial(),
  ),
  containers: arrayOf(
    z.object({
      resources: z.object({ requests: field.resources }).optional(),
      readinessProbe: z.object({}).optional(),
    }),
  ),
  volumes: arrayOf(
    z.object({ persistentVolumeClaim: z.object({ claimName: z.string() }).optional() }),
  ),
});

const run = z.object({ startedAt: field.time.nullish(), finishedAt: field.time.nullish() });

const containerStatus = z.object({
  restartCount: field.amount,
  state: z
    .object({ running: run, waiting: z.object({ reason: z.string().optional() }) })
    .partial()
    .default({}),
  lastState: z.object({ terminated: run.optional() }).default({}),
});

export const podObject = z
  .object({
    metadata: field.metadata.extend({
      uid: z.string(),
      creationTimestamp: field.time,
      deletionTimestamp: field.time.nullish(),
      annotations: z.object({ 'kubernetes.io/config.mirror': z.string().optional() }).default({}),
    }),
    spec,
    status: z.object({
      phase: z.string().default('Pending'),
      conditions: field.conditions,
      containerStatuses: arrayOf(containerStatus),
    }),
  })
  .transform(({ metadata, spec, status }): Pod => {
    const { uid, namespace, labels } = metadata;
    const controller = metadata.ownerReferences.find((owner) => owner.controller);
    const placement = placementOf(spec);
    const isMirror = metadata.annotations['kubernetes.io/config.mirror'] !== undefined;
    const runsToItsEnd = spec.restartPolicy !== 'Always';
    const meantFor = placement.nodeSelectors[0]?.find(({ key }) => key === NODE_NAME)?.values[0];
    const ready = conditionOf('Ready', status.conditions);
    const containers = status.containerStatuses;
    return {
      uid,
      namespace,
      labels,
      controller,
      placement,
      isMirror,
      runsToItsEnd,
      name: nameOf(metadata),
      node: spec.nodeName ?? (controller?.kind === 'DaemonSet' ? meantFor : undefined),
      workload:
        controller && !isMirror && !runsToItsEnd ? workloadOf(controller, metadata) : undefined,
      createdAt: metadata.creationTimestamp,
      goneBy: metadata.deletionTimestamp ?? undefined,
      isFinished: status.phase === 'Succeeded' || status.phase === 'Failed',
      isPending: status.phase === 'Pending',
      hasReadinessProbe: spec.containers.some(({ readinessProbe }) => readinessProbe),
      stopsAtOnce: spec.terminationGracePeriodSeconds === 0,
      isReady: ready?.status === 'True',
      changedAt: ready?.lastTransitionTime ?? metadata.creationTimestamp,
      lacksRoom: conditionOf('PodScheduled', status.conditions)?.reason === 'Unschedulable',
      restartedAt: containers.find(hasCrashedOften)?.state.running?.startedAt ?? undefined,
      waitingReason: containers.find(({ state }) => state.waiting)?.state.waiting?.reason,
      claims: spec.volumes.flatMap(({ persistentVolumeClaim: claim }) =>
        claim ? `${namespace}/${claim.claimName}` : [],
      ),
    };
  });

/** A Deployment names each of its ReplicaSets after itself and the hash of the pods' template. */
function workloadOf(
  { kind, name }: { kind: string; name: string },
  { namespace, labels }: z.infer<typeof field.metadata>,
): string {
  const suffix = `-${labels['pod-template-hash'] ?? ''}`;
  return kind === 'ReplicaSet' && name.endsWith(suffix)
    ? `Deployment ${namespace}/${name.slice(0, -suffix.length)}`
    : `${kind} ${namespace}/${name}`;
}

function hasCrashedOften({ restartCount, lastState }: z.infer<typeof containerStatus>): boolean {
  const { startedAt, finishedAt } = lastState.terminated ?? {};
  const lastRun = startedAt && finishedAt ? finishedAt - startedAt : 0;
  return restartCount >= CRASH_LOOP_RESTARTS && lastRun < CRASH_LOOP_RESET;
}

function placementOf(pod: z.infer<typeof spec>): Placement {
  const { nodeSelector, affinity, tolerations, containers } = pod;
  const requests: Record<string, number> = { pods: 1 };
  for (const { resources } of containers)
    for (const [name, amount] of Object.entries(resources?.requests ?? {}))
      requests[name] = (requests[name] ?? 0) + amount;
  const terms = affinity?.nodeAffinity?.[REQUIRED] ?? [[]];
  return {
    requests,
    tolerations,
    nodeSelectors: terms.map((term) => [...field.selectorOf(nodeSelector), ...term]),
    antiAffinity: (affinity?.podAntiAffinity?.[REQUIRED] ?? []).flatMap(
      ({ labelSelector: selector, topologyKey }) => (selector ? { selector, topologyKey } : []),
    ),
  };
}
