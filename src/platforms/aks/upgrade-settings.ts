import { isEqual } from 'es-toolkit';
import type { Pace, PoolSetting } from '../../rollout/model/cluster.js';
import type { Values } from '../../rollout/model/plan.js';
import { blocksOf, isBlank, record } from '../common/values.js';
import { isAzapi, valueAt, type Edit } from './declarations.js';
import { sizeOf, upgradeSettings, type AgentPool, type UpgradeSettings } from './replies.js';

export const UPGRADE_SETTINGS = 'upgrade_settings';

const MINUTE = 60_000;
const USUAL_DRAIN_MINUTES = 30;

/** By azurerm's attribute: the API's field, and what the provider sends for one that is taken out. */
const FIELDS = {
  max_surge: ['maxSurge', '0'],
  max_unavailable: ['maxUnavailable', '0'],
  drain_timeout_in_minutes: ['drainTimeoutInMinutes', 0],
  node_soak_duration_in_minutes: ['nodeSoakDurationInMinutes', 0],
  undrainable_node_behavior: ['undrainableNodeBehavior', undefined],
} as const;

function countOf(limit: string | null | undefined, nodes: number): number {
  const amount = parseInt(limit ?? '') || 0;
  return limit?.endsWith('%') ? Math.ceil((nodes * amount) / 100) : amount;
}

/** How many nodes are drained with no new one in their place. A Spot pool gets no surge. */
export function mostDownOf(pool: AgentPool): number {
  const down = countOf(pool.upgradeSettings.maxUnavailable, sizeOf(pool));
  return pool.scaleSetPriority === 'Spot' ? Math.max(1, down) : down;
}

export function batchesOf(pool: AgentPool): number {
  return Math.ceil(sizeOf(pool) / atOnceIn(pool));
}

function atOnceIn(pool: AgentPool): number {
  return Math.max(1, countOf(pool.upgradeSettings.maxSurge, sizeOf(pool)) + mostDownOf(pool));
}

function soakOf({ upgradeSettings }: AgentPool): number {
  return (upgradeSettings.nodeSoakDurationInMinutes ?? 0) * MINUTE;
}

export function paceOf(pool: AgentPool): Pace {
  return { atOnce: atOnceIn(pool), extra: batchesOf(pool) * soakOf(pool) };
}

/** How long AKS itself lets one batch of nodes wait. */
export function longestWaitOf(pool: AgentPool): number {
  const drain = pool.upgradeSettings.drainTimeoutInMinutes || USUAL_DRAIN_MINUTES;
  return drain * MINUTE + soakOf(pool);
}

/** In Terraform's words, so that equal settings read the same. */
export function describeSettings(settings: UpgradeSettings): string {
  const words = Object.entries(FIELDS).flatMap(([attribute, [field]]) => {
    const value = settings[field];
    return value && !/^0%?$/.test(String(value)) ? `${attribute} ${value}` : [];
  });
  return words.join(', ') || `default ${UPGRADE_SETTINGS}`;
}

/** Only what the plan changes. A field that the configuration omits would plan a replacement. */
function editedFields({ change: { type, before, after }, prefix }: Edit): Values {
  if (isAzapi(type)) {
    const wanted = valueAt(after, `${prefix}upgradeSettings`);
    const fields = record.catch({}).parse(wanted);
    return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));
  }
  const blockIn = (values: Values) => blocksOf(valueAt(values, prefix + UPGRADE_SETTINGS))[0];
  const [was = {}, wanted = {}] = [blockIn(before), blockIn(after)];
  const fields = Object.entries(FIELDS).flatMap(([attribute, [field, none]]) => {
    const [old, value] = [was[attribute], wanted[attribute]];
    // An unknown value is missing from the block.
    const isKept = value === undefined || old === value || (isBlank(old) && isBlank(value));
    const sent = isBlank(value) ? none : value;
    return isKept || sent === undefined ? [] : [[field, sent] as const];
  });
  return Object.fromEntries(fields);
}

/** They go into the request for the version, as one of their own would resume a failed upgrade. */
export function settingOf(edit: Edit, live: AgentPool): PoolSetting | undefined {
  const fields = editedFields(edit);
  const wanted = upgradeSettings.safeParse({ ...live.upgradeSettings, ...fields }).data;
  if (!wanted || isEqual(wanted, live.upgradeSettings)) return undefined;
  return {
    pool: live.name,
    name: UPGRADE_SETTINGS,
    value: describeSettings(wanted),
    request: JSON.stringify(fields),
    pace: paceOf({ ...live, upgradeSettings: wanted }),
    withUpgrade: 'each',
  };
}
