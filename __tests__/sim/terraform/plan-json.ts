import { isDeepStrictEqual } from 'node:util';
import { parseAddress, withoutKeys } from './addresses.js';
import { PLAN_FORMAT, providerOf } from './recordings.js';
import { knownPartOf, unknownPartOf } from './references.js';
import { since } from './versions.js';

const flags = (names) => Object.fromEntries(names.map((name) => [name, true]));
const mapValues = (object, map) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, map(value)]));
/** Terraform leaves empty collections out. */
const unlessEmpty = (collection) => (Object.keys(collection).length > 0 ? collection : undefined);

/** Sensitivity mirrors the value's shape: collections appear, plain leaves do not. */
function shapeOf(value) {
  if (Array.isArray(value)) return value.map(shapeOf);
  if (value === null || typeof value !== 'object') return false;
  return Object.fromEntries(Object.entries(mapValues(value, shapeOf)).filter(([, shape]) => shape));
}

function resourceChange({ address, actions, before, after, unknown, sensitive, reason, forcing }) {
  const { module, mode, type, name, key } = parseAddress(address);
  const marks = (value) => (value ? { ...shapeOf(value), ...flags(sensitive) } : false);
  return {
    address,
    module_address: module,
    mode,
    type,
    name,
    index: key,
    provider_name: providerOf(type),
    change: {
      actions,
      before,
      after: knownPartOf(after),
      after_unknown: { ...flags(unknown), ...unknownPartOf(after) },
      before_sensitive: marks(before),
      after_sensitive: marks(after),
      replace_paths: unlessEmpty((forcing ?? []).map((attribute) => [attribute])),
    },
    action_reason: reason,
  };
}

export function outputChanges({ prior, outputs }) {
  const names = Object.keys({ ...prior.outputs, ...outputs });
  const describe = (before, after) => {
    const kept = isDeepStrictEqual(before, after) ? 'no-op' : 'update';
    const sensitive = Boolean(before?.sensitive || after?.sensitive);
    return {
      actions: [before && after ? kept : after ? 'create' : 'delete'],
      before: before?.value ?? null,
      after: after?.value ?? null,
      after_unknown: false,
      before_sensitive: sensitive,
      after_sensitive: sensitive,
    };
  };
  return Object.fromEntries(
    names.map((name) => [name, describe(prior.outputs[name], outputs[name])]),
  );
}

function rootModule({ resources, variables }) {
  const root = {};
  for (const [instance, { attributes }] of Object.entries(resources)) {
    const { module = '', mode, type, name } = parseAddress(withoutKeys(instance));
    let parent = root;
    for (const call of module.split('.').filter((_, index) => index % 2)) {
      parent = ((parent.module_calls ??= {})[call] ??= { source: `./${call}`, module: {} }).module;
    }
    const address = `${type}.${name}`;
    if (parent.resources?.some((resource) => resource.address === address)) continue;
    const written = mapValues(attributes, (value) =>
      typeof value === 'function' ? { references: ['local.value'] } : { constant_value: value },
    );
    const expressions = unlessEmpty(written);
    const provider_config_key = type.split('_')[0];
    (parent.resources ??= []).push({ address, mode, type, name, provider_config_key, expressions });
  }
  const declare = ({ value, sensitive }) => ({ default: value, sensitive: sensitive || undefined });
  return { ...root, variables: unlessEmpty(mapValues(variables, declare)) };
}

export const hasChanges = (plan) =>
  [...plan.changes, ...Object.values(outputChanges(plan))].some(
    ({ actions }) => actions[0] !== 'no-op',
  );

/** The plan as `terraform show -json` prints it. */
export function toPlanJson(plan, standIn, now) {
  const { configuration, version } = standIn;
  const record = ([name, value]) => [
    name,
    { value: configuration.variables[name].use === 'ephemeral' ? null : value },
  ];
  return {
    format_version: PLAN_FORMAT,
    terraform_version: version,
    variables: unlessEmpty(Object.fromEntries(Object.entries(plan.variables).map(record))),
    resource_drift: unlessEmpty(plan.drift.map(resourceChange)),
    resource_changes: unlessEmpty(plan.changes.map(resourceChange)),
    output_changes: plan.targeted ? undefined : unlessEmpty(outputChanges(plan)),
    configuration: { root_module: rootModule(configuration) },
    timestamp: new Date(now).toISOString().replace(/\.\d+/, ''),
    ...(since(standIn, 8, Infinity) && {
      applyable: !plan.errored && hasChanges(plan),
      complete: !plan.errored && !plan.targeted,
    }),
    ...(since(standIn, 6) && { errored: plan.errored }),
  };
}
