import { z } from 'zod';
import type { StateSnapshot } from '../rollout/model/plan.js';
import { member, parseDocument } from './json.js';
import { collectAll, type Collect } from './sensitive.js';

const pathStep = z.object({ value: z.unknown() });

const stateSchema = z.object({
  lineage: z.string().default(''),
  outputs: z
    .record(z.string(), z.object({ value: z.unknown(), sensitive: z.boolean().optional() }))
    .nullish(),
  resources: z
    .array(
      z.object({
        module: z.string().optional(),
        mode: z.string(),
        type: z.string(),
        name: z.string(),
        instances: z.array(
          z.object({
            index_key: z.union([z.string(), z.number()]).optional(),
            deposed: z.string().optional(),
            attributes: z.record(z.string(), z.unknown()).default({}),
            sensitive_attributes: z.array(z.array(pathStep)).nullish(),
          }),
        ),
      }),
    )
    .nullish(),
});

/** Reads the output of `state pull`, which unlike `show` works across provider upgrades. */
export function parseState(text: string, collect: Collect): StateSnapshot & { lineage: string } {
  const state = parseDocument(text.trim() || '{}', stateSchema, 'state pull');
  const outputs = Object.entries(state.outputs ?? {});
  for (const [, { value, sensitive }] of outputs) if (sensitive) collectAll(value, collect);

  const resources = (state.resources ?? []).flatMap(({ module, mode, type, name, instances }) =>
    instances.flatMap(({ index_key: key, deposed, attributes, sensitive_attributes: paths }) => {
      for (const path of paths ?? []) collectAll(path.reduce(follow, attributes), collect);
      if (mode !== 'managed' || deposed) return [];
      const index = key === undefined ? '' : `[${JSON.stringify(key)}]`;
      const address = `${module ? `${module}.` : ''}${type}.${name}${index}`;
      return [{ address, type, values: attributes }];
    }),
  );
  return {
    resources,
    // Known only to those who can read the state.
    lineage: resources.length > 0 ? state.lineage : '',
    outputs: Object.fromEntries(
      outputs.filter(([, { sensitive }]) => !sensitive).map(([name, { value }]) => [name, value]),
    ),
  };
}

/** An attribute's step holds its name; an index's holds `{ value, type }`. */
function follow(value: unknown, step: z.infer<typeof pathStep>): unknown {
  const key = String(member(step.value, 'value') ?? step.value);
  return member(value, key) ?? member(member(value, 'value'), key);
}
