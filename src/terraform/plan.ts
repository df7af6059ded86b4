import { createHmac, hash } from 'node:crypto';
import { z } from 'zod';
import type { AttributeChange, Change, Values } from '../rollout/model/plan.js';
import { diffValues, findUnknownPaths, isWithin, withoutPaths } from './diff.js';
import { isObject, member, parseDocument } from './json.js';
import { collectAll, findMasked, type Collect } from './sensitive.js';

const changeSchema = z.object({
  actions: z.array(z.string()),
  before: z.unknown().optional(),
  after: z.unknown().optional(),
  after_unknown: z.unknown().optional(),
  before_sensitive: z.unknown().optional(),
  after_sensitive: z.unknown().optional(),
  replace_paths: z.array(z.array(z.unknown())).nullish(),
  importing: z.unknown().optional(),
});

const resourceChange = z.object({
  address: z.string(),
  previous_address: z.string().optional(),
  deposed: z.string().optional(),
  action_reason: z.string().optional(),
  mode: z.string(),
  type: z.string(),
  name: z.string().optional(),
  change: changeSchema,
});

const variable = z.object({ value: z.unknown().optional() }).transform(({ value }) => value);

const planSchema = z.object({
  format_version: z.string(),
  variables: z.record(z.string(), variable).nullish(),
  resource_changes: z.array(resourceChange).nullish(),
  resource_drift: z.array(resourceChange).nullish(),
  output_changes: z.record(z.string(), changeSchema).nullish(),
  prior_state: z.unknown().optional(),
  configuration: z.unknown().optional(),
});

export type PlanDocument = z.infer<typeof planSchema>;

type ResourceChange = z.infer<typeof resourceChange>;

const FORCED_REPLACEMENTS: readonly ResourceChange['action_reason'][] = [
  'replace_because_tainted',
  'replace_by_triggers',
  'replace_by_request',
];

export function parsePlanDocument(text: string): PlanDocument {
  return parseDocument(text, planSchema, 'show -json');
}

/**
 * Reads the output of `show -json`. Fingerprints end up in checkpoints, so they are keyed with
 * the state's lineage: without it, a weak password cannot be guessed from its fingerprint.
 */
export function parsePlan(text: string, lineage: string, collect: Collect) {
  const plan = parsePlanDocument(text);
  collectAll(sensitiveValuesOf(plan), collect);
  const managed = (plan.resource_changes ?? []).filter(({ mode }) => mode === 'managed');
  const outputs = Object.entries(plan.output_changes ?? {});
  const variables = plan.variables ?? {};
  return {
    // A plan does not keep the value of an ephemeral variable.
    unshownSecrets: sensitiveVariablesOf(plan).filter((name) => (variables[name] ?? null) === null),
    variables,
    resources: managed.flatMap(({ address, type, deposed, change }) =>
      isObject(change.before) && !deposed ? [{ address, type, values: change.before }] : [],
    ),
    changes: [
      ...managed.flatMap((entry) => toChange(entry, lineage) ?? []),
      ...outputs.flatMap(([name, change]) => toOutputChange(name, change, lineage) ?? []),
    ],
    drift: (plan.resource_drift ?? []).flatMap((entry) => toChange(entry, lineage) ?? []),
  };
}

/** Well inside what Linux allows one environment variable. */
const MAX_VARIABLE_CHARACTERS = 16_000;

/** Collections are left out: how their text is read depends on a type that the plan omits. */
export function variablesAsEnvironment(variables: Values): Record<string, string> {
  const entries = Object.entries(variables).flatMap(([name, value]) =>
    typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean'
      ? [[`TF_VAR_${name}`, String(value)] as const]
      : [],
  );
  return Object.fromEntries(entries.filter(([, text]) => text.length <= MAX_VARIABLE_CHARACTERS));
}

export function digestOf(fingerprints: readonly string[]): string {
  return hash('sha256', fingerprints.toSorted().join());
}

function actionOf(entry: ResourceChange) {
  const has = (action: string) => entry.change.actions.includes(action);
  if (has('delete')) return has('create') ? 'replace' : 'delete';
  if (has('create')) return 'create';
  if (has('update')) return 'update';
  return has('forget') || movesOrImports(entry) ? 'record' : undefined;
}

function movesOrImports({ address, previous_address, change }: ResourceChange): boolean {
  return (previous_address ?? address) !== address || Boolean(change.importing);
}

function toChange(entry: ResourceChange, lineage: string): Change | undefined {
  const action = actionOf(entry);
  if (!action) return undefined;
  const { address, type, change } = entry;
  const before = asValues(change.before);
  const after = asValues(change.after);
  const isEdit = action === 'update' || action === 'replace';
  const sensitive = [change.before_sensitive, change.after_sensitive];
  const masks = { unknown: change.after_unknown, sensitive };
  const attributes = isEdit ? diffValues(before, after, masks) : [];
  const shown = lineage ? after : withoutSensitive(after, change.after_sensitive);
  const fingerprintsAs = (asAction: string, unknownPaths: readonly string[]) => {
    // An update is fingerprinted by attribute, since a held one is later applied only in part.
    const parts: unknown[] =
      asAction === 'update' && attributes.length > 0
        ? attributes
            .filter(({ path }) => !isWithin(path, unknownPaths))
            .map(({ path, after: value, unknown }) => [
              path,
              lineage && withoutPaths(value, unknownPaths, path),
              unknown,
            ])
        : [withoutPaths(shown, unknownPaths)];
    return parts.map((part) => fingerprint([address, asAction, part], lineage));
  };
  return {
    address,
    type,
    action,
    before,
    after,
    attributes,
    fingerprintsAs,
    hasOtherCause: movesOrImports(entry) || FORCED_REPLACEMENTS.includes(entry.action_reason),
    isDeposed: entry.deposed !== undefined,
    cause: causeOf(entry, attributes),
    fingerprints: fingerprintsAs(action, []),
    unknownPaths: findUnknownPaths(change.after_unknown, change.after_sensitive),
  };
}

/** A path goes no deeper than the changed attribute, which stops short of a sensitive map's keys. */
function causeOf(
  { action_reason: reason, change }: ResourceChange,
  attributes: readonly AttributeChange[],
): Change['cause'] {
  if (!change.actions.includes('delete')) return undefined;
  const paths = (change.replace_paths ?? []).map((steps) => {
    // A step into a set is the element itself, with its values.
    const end = steps.findIndex(isObject);
    const whole = (end < 0 ? steps : steps.slice(0, end)).join('.');
    return attributes.find(({ path }) => whole.startsWith(`${path}.`))?.path ?? whole;
  });
  return { reason, paths: [...new Set(paths)] };
}

/** An output's value follows the cloud, so only its name is part of what was approved. */
function toOutputChange(name: string, change: z.infer<typeof changeSchema>, lineage: string) {
  const address = `output.${name}`;
  const wrapped = {
    actions: change.actions,
    before: { value: change.before },
    after: { value: change.after },
    after_unknown: { value: change.after_unknown },
    before_sensitive: { value: change.before_sensitive },
    after_sensitive: { value: change.after_sensitive },
  };
  const result = toChange({ address, mode: 'managed', type: 'output', change: wrapped }, lineage);
  return result && { ...result, fingerprints: [fingerprint(address, lineage)], unknownPaths: [] };
}

function fingerprint(value: unknown, key: string): string {
  return createHmac('sha256', key).update(JSON.stringify(value)).digest('base64url').slice(0, 22);
}

function asValues(value: unknown): Values {
  return isObject(value) ? value : {};
}

function withoutSensitive(value: unknown, mask: unknown): unknown {
  if (mask === true) return null;
  if (!isObject(value)) return value;
  return Object.entries(value).map(([key, inner]) => [
    key,
    withoutSensitive(inner, member(mask, key)),
  ]);
}

export function sensitiveValuesOf(plan: PlanDocument): unknown[] {
  const entries = [...(plan.resource_changes ?? []), ...(plan.resource_drift ?? [])];
  const changes = [...entries.map((e) => e.change), ...Object.values(plan.output_changes ?? {})];
  return [
    ...changes.flatMap((change) => [
      ...findMasked(change.before, change.before_sensitive),
      ...findMasked(change.after, change.after_sensitive),
    ]),
    ...sensitiveVariablesOf(plan).map((name) => plan.variables?.[name]),
    ...sensitiveValuesIn(member(member(plan.prior_state, 'values'), 'root_module')),
  ];
}

function sensitiveVariablesOf({ configuration }: PlanDocument): string[] {
  const declared = asValues(member(member(configuration, 'root_module'), 'variables'));
  return Object.keys(declared).filter((name) => member(declared[name], 'sensitive') === true);
}

/** Data sources that were read while planning appear only in the prior state. */
function sensitiveValuesIn(module: unknown): unknown[] {
  const all = (key: string) => Object.values(asValues(member(module, key)));
  return [
    ...all('resources').flatMap((resource) =>
      findMasked(member(resource, 'values'), member(resource, 'sensitive_values')),
    ),
    ...all('child_modules').flatMap(sensitiveValuesIn),
  ];
}
