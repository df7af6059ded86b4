import { mapValues } from 'es-toolkit';
import { z } from 'zod';
import { arrayOf } from '../../http/json.js';
import { NODE_NAME, type Labels, type Selector } from '../../rollout/model/kubernetes.js';

export const labels = z.record(z.string(), z.string()).default({});
export const amount = z.number().default(0);
export const time = z.string().transform(Date.parse);

export const conditions = arrayOf(
  z.object({
    type: z.string(),
    status: z.string(),
    reason: z.string().optional(),
    message: z.string().optional(),
    lastTransitionTime: time.nullish(),
  }),
);

export function conditionOf(type: string, all: z.infer<typeof conditions>) {
  return all.find((condition) => condition.type === type);
}

export const metadata = z.object({
  name: z.string(),
  namespace: z.string().default(''),
  labels,
  ownerReferences: arrayOf(
    z.object({ kind: z.string(), name: z.string(), controller: z.boolean().optional() }),
  ),
});

export function nameOf({ namespace, name }: { namespace: string; name: string }): string {
  return `${namespace}/${name}`;
}

const requirements = arrayOf(
  z.object({ key: z.string(), operator: z.string(), values: arrayOf(z.string()) }),
);

export function selectorOf(wanted: Labels): Selector {
  return Object.entries(wanted).map(([key, value]) => ({ key, operator: 'In', values: [value] }));
}

export const labelSelector = z
  .object({ matchLabels: labels, matchExpressions: requirements })
  .transform(({ matchLabels, matchExpressions }): Selector => [
    ...selectorOf(matchLabels),
    ...matchExpressions,
  ]);

/** A node's name is the only field that a term may ask for. */
export const nodeSelector = z
  .object({
    nodeSelectorTerms: arrayOf(
      z.object({ matchExpressions: requirements, matchFields: requirements }),
    ),
  })
  .transform(({ nodeSelectorTerms }): Selector[] =>
    nodeSelectorTerms.map(({ matchExpressions, matchFields }) => [
      ...matchExpressions,
      ...matchFields.map((field) => ({ ...field, key: NODE_NAME })),
    ]),
  );

const FACTORS: Readonly<Record<string, number>> = {
  ...{ n: 1e-9, u: 1e-6, m: 1e-3, k: 1e3, M: 1e6, G: 1e9, T: 1e12, P: 1e15, E: 1e18 },
  ...{ Ki: 2 ** 10, Mi: 2 ** 20, Gi: 2 ** 30, Ti: 2 ** 40, Pi: 2 ** 50, Ei: 2 ** 60 },
};

export const resources = labels.transform((quantities) =>
  mapValues(quantities, (text) => parseFloat(text) * (FACTORS[/\D*$/.exec(text)?.[0] ?? ''] ?? 1)),
);
