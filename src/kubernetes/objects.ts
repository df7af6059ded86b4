import { z } from 'zod';
import type { KubeNode } from '../rollout/model/kubernetes.js';

/** Marks a cordon as the action's own. Its value is the version of this convention. */
export const CORDON_MARK = 'terraform-rolling-upgrade/cordon';

const texts = z.record(z.string(), z.string()).default({});
const conditions = z.array(z.object({ type: z.string(), status: z.string() })).default([]);
const metadata = z.object({
  name: z.string(),
  namespace: z.string().default(''),
  labels: texts,
  annotations: texts,
  ownerReferences: z
    .array(z.object({ kind: z.string(), controller: z.boolean().optional() }))
    .default([]),
});

const arrayOf = <T>(item: z.ZodType<T>) =>
  z.object({ items: z.array(item) }).transform(({ items }) => items);

const holds = (condition: string, all: z.infer<typeof conditions>) =>
  all.some(({ type, status }) => type === condition && status === 'True');

export const nodeList = arrayOf(
  z
    .object({
      metadata,
      spec: z
        .object({ providerID: z.string().default(''), unschedulable: z.boolean().default(false) })
        .prefault({}),
      status: z
        .object({ conditions, nodeInfo: z.object({ kubeletVersion: z.string() }).optional() })
        .prefault({}),
    })
    .transform(({ metadata: { name, labels, annotations }, spec, status }): KubeNode => {
      const theirs = spec.unschedulable ? 'theirs' : undefined;
      return {
        name,
        labels,
        isSchedulable: !spec.unschedulable,
        providerId: spec.providerID,
        kubelet: status.nodeInfo?.kubeletVersion ?? '',
        isReady: holds('Ready', status.conditions),
        // A mark that outlives its cordon must go too, or it would claim somebody's later one.
        cordon: CORDON_MARK in annotations ? 'ours' : theirs,
      };
    }),
);

export const podList = arrayOf(
  z
    .object({
      metadata: metadata.extend({ deletionTimestamp: z.string().nullish() }),
      spec: z.object({ nodeName: z.string().default('') }),
      status: z.object({ phase: z.string().default(''), conditions }).prefault({}),
    })
    .transform(({ metadata, spec, status }) => {
      const controller = metadata.ownerReferences.find((owner) => owner.controller)?.kind;
      const isLeftAlone =
        controller === 'DaemonSet' || 'kubernetes.io/config.mirror' in metadata.annotations;
      return {
        metadata,
        node: spec.nodeName,
        controller,
        needsEviction: !isLeftAlone && !['Succeeded', 'Failed'].includes(status.phase),
        isReady: holds('Ready', status.conditions),
        isTerminating: Boolean(metadata.deletionTimestamp),
      };
    }),
);

const selector = z.object({
  matchLabels: texts,
  matchExpressions: z
    .array(
      z.object({ key: z.string(), operator: z.string(), values: z.array(z.string()).default([]) }),
    )
    .default([]),
});

const amount = z.number().default(0);

export const pdbList = arrayOf(
  z.object({
    metadata,
    spec: z.object({ selector: selector.nullish() }),
    status: z
      .object({
        disruptionsAllowed: amount,
        desiredHealthy: amount,
        currentHealthy: amount,
        expectedPods: amount,
      })
      .prefault({}),
  }),
);

export const configMap = z.object({ data: texts });

/** Of OpenShift's ClusterVersion. */
export const isProgressing = z
  .object({ status: z.object({ conditions }).prefault({}) })
  .transform(({ status }) => holds('Progressing', status.conditions));

export type Pod = z.infer<typeof podList>[number];
export type PodDisruptionBudget = z.infer<typeof pdbList>[number];

export function covers({ metadata, spec }: PodDisruptionBudget, pod: Pod): boolean {
  if (!spec.selector || metadata.namespace !== pod.metadata.namespace) return false;
  const { matchLabels, matchExpressions } = spec.selector;
  return (
    Object.entries(matchLabels).every(([key, value]) => pod.metadata.labels[key] === value) &&
    matchExpressions.every(({ key, operator, values }) => {
      const value = pod.metadata.labels[key];
      const has = value !== undefined && (operator.endsWith('In') ? values.includes(value) : true);
      return has === ['In', 'Exists'].includes(operator);
    })
  );
}
