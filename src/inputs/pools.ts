import { closest } from 'fastest-levenshtein';
import { isAlias, isMap, parseDocument, visit, type Document } from 'yaml';
import { z } from 'zod';
import { Failure, messageOf } from '../rollout/model/failure.js';
import { HOOK_NAMES, isZero, type Policy, type PoolPolicy } from '../rollout/model/policy.js';
import { allowance, duration, flag, positiveDuration, type Values } from './schema.js';

const script = z.string('a shell command, in quotes if it begins with [ or {').optional();
const poolSchema = z.object({
  skip: flag.optional(),
  'max-unavailable': allowance.optional(),
  'max-surge': allowance.optional(),
  soak: duration.optional(),
  'worker-timeout': positiveDuration.optional(),
  'before-worker': script,
  'after-worker': script,
  'health-check': script,
});

const skip = z
  .string()
  .regex(/^skip$/i)
  .transform(() => ({ skip: 'true' }));
const outline = z.record(z.string(), z.union([skip, z.record(z.string(), z.unknown())]));

/** An empty command switches a hook off. */
export function toPoolPolicy(values: Values): PoolPolicy {
  return {
    maxUnavailable: values['max-unavailable'],
    maxSurge: values['max-surge'],
    soak: values.soak,
    workerTimeout: values['worker-timeout'],
    hooks: Object.fromEntries(HOOK_NAMES.map((name) => [name, values[name] || undefined])),
  };
}

/** Reads the `pools` input. What a pool does not set, it takes from `general`. */
export function parsePools(text: string | undefined, general: Values): Policy['pools'] {
  // The failsafe schema reads every value as text, just as the action's own inputs arrive.
  const document = parseDocument(text ?? '', { schema: 'failsafe', uniqueKeys: false });
  const [error] = document.errors;
  if (error) throw refusal(`this is not valid YAML: ${error.message.split('\n')[0] ?? ''}`);
  const pools = outline.safeParse(toValue(document) ?? {}).data;
  if (!pools)
    throw refusal(
      'each pool name takes "skip" or settings, as in "gpu: skip" or "database: { soak: 10m }"',
    );
  return new Map(
    Object.entries(pools).map(([name, values]) => [name, parsePool(name, values, general)]),
  );
}

/** YAML gives a leading ! or * a meaning of its own: `! grep Error` would lose its negation. */
function toValue(document: Document): unknown {
  // The library's own searches for an anchor and for a repeated key take quadratic time.
  const anchors = new Set<string>();
  visit(document, {
    Node(_, node) {
      if (node.anchor) anchors.add(node.anchor);
      if (isMap(node)) refuseRepeats(node.items.map(({ key }) => String(key)));
      if (isAlias(node) ? anchors.has(node.source) : !node.tag) return;
      throw refusal(
        isAlias(node)
          ? `"*${node.source}" names no YAML anchor, and pool names take no wildcards`
          : 'text that begins with ! needs quotes around it',
      );
    },
  });
  try {
    return document.toJS();
  } catch (error) {
    throw refusal(`this is not valid YAML: ${messageOf(error)}`);
  }
}

function refuseRepeats(keys: readonly string[]): void {
  const seen = new Set<string>();
  for (const key of keys) {
    if (seen.has(key)) throw refusal(`this is not valid YAML: "${key}" is given twice`);
    seen.add(key);
  }
}

function parsePool(name: string, given: Record<string, unknown>, general: Values) {
  const keys = Object.keys(poolSchema.shape);
  const entries = Object.entries(given).map(
    ([key, value]) =>
      [key.toLowerCase(), typeof value === 'string' ? value.trim() : value] as const,
  );
  const [unknown] = entries.find(([key]) => !keys.includes(key)) ?? [];
  if (unknown !== undefined)
    throw refusal(
      `${name} has no setting "${unknown}"; the nearest is "${closest(unknown, keys)}"`,
    );

  const { data: values, error } = poolSchema.safeParse(Object.fromEntries(entries));
  if (!values) {
    throw refusal(
      error.issues
        .map(({ path, message }) => `${path.join()} of ${name} must be ${message}`)
        .join('; '),
    );
  }
  return { skip: values.skip ?? false, ...toPoolPolicy({ ...general, ...values }) };
}

/** The general `max-unavailable` caps the whole cluster, so at 0 no pool can roll. */
export function refuseStandstill(general: PoolPolicy, pools: Policy['pools']): void {
  const advice = 'so no worker could ever be upgraded. Write max-unavailable: 1, or max-surge: 1';
  const mayNotRoll = isZero(general.maxUnavailable);
  if (mayNotRoll && isZero(general.maxSurge)) {
    throw new Failure('invalid-input', `max-unavailable is "0" without max-surge, ${advice}.`);
  }
  for (const [name, { skip, maxSurge, maxUnavailable }] of pools) {
    if (skip || !isZero(maxSurge) || !(mayNotRoll || isZero(maxUnavailable))) continue;
    throw refusal(
      `max-unavailable is 0 for ${name}, or for the cluster, without max-surge, ${advice}`,
    );
  }
}

function refusal(what: string): Failure {
  return new Failure('invalid-input', `pools: ${what}.`);
}
