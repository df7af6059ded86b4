// Small states for the table tests of the pure core.
import { readInputs } from '../../src/inputs/inputs.js';
import { newProgress, newRoll } from '../../src/rollout/model/progress.js';
import { initialState } from '../../src/rollout/step/state.js';
import { MINUTE } from '../sim/clock.js';

/** A Monday at noon. */
export const NOW = Date.UTC(2026, 0, 5, 12);
export const OLD = [1, 31, 8];
export const NEW = [1, 32, 7];
export const CLUSTER = { platform: 'ibm', id: 'c1', name: 'prod', locator: {} };
export const IDS = ['a1', 'a2', 'a3', 'b1', 'b2', 'b3'];

function policyOf(inputs) {
  const given = Object.entries({ 'github-token': 'x', ...inputs });
  const env = Object.fromEntries(
    given.map(([name, value]) => [`INPUT_${name.toUpperCase()}`, value]),
  );
  return readInputs(env).policy;
}

/** The first letter of `id` is its zone. */
export function worker(id, fields = {}) {
  const place = {
    id,
    pool: 'default',
    zone: id[0],
    node: `node-${id}`,
    nodes: { total: 1, done: 0 },
  };
  return {
    ...place,
    condition: 'up',
    detail: 'normal',
    version: OLD,
    offer: NEW,
    settings: {},
    ...fields,
  };
}

export function upgradeOf(unit, fields) {
  const place = { kind: 'node', role: 'regular', unit, pool: 'default', zone: unit[0] };
  return { ...place, since: NOW, at: NOW, from: '1.31.8', to: [1, 32], settings: {}, ...fields };
}

/** A step that holds one cluster of six outdated workers, has read it just now, and may start. */
export function stateOf({
  inputs,
  workers = {},
  master,
  view,
  roll,
  progress,
  terraform,
  facts,
  ...rest
} = {}) {
  const start = newProgress({});
  const state = initialState(
    { mode: 'apply', timeBudget: 300 * MINUTE, deadline: NOW + 200 * MINUTE, ...facts },
    policyOf({ canary: '0', 'max-unavailable': '2', ...inputs }),
    {
      ...start,
      terraform: { ...start.terraform, next: 'never', approved: [], ...terraform },
      rolls: [{ ...newRoll(CLUSTER), ...roll }],
      ...progress,
    },
    NOW,
  );
  const resizing = { key: 'k', size: 3, removalOrder: IDS };
  const read = {
    strategy: 'nodes',
    name: 'prod',
    skew: 2,
    buildSeparator: '_',
    master: { version: NEW, state: 'ready', detail: 'normal', ...master },
    pools: [{ name: 'default', sizes: { a: 3, b: 3 }, settings: {}, resizing }],
    units: IDS.map((id) => worker(id, { ...workers.all, ...workers[id] })),
    usual: { master: 30 * MINUTE, worker: 15 * MINUTE },
    ...view,
  };
  return {
    ...state,
    views: new Map([[CLUSTER.id, read]]),
    readAt: NOW,
    claimed: new Set([CLUSTER.id]),
    inspections: new Map([
      [CLUSTER.id, { at: NOW, master: read.master.version, findings: [], storage: {} }],
    ]),
    discovered: true,
    dispatchChecked: true,
    ...rest,
  };
}

/** So that a function which writes to its argument throws. */
export function frozen(value) {
  if (typeof value !== 'object' || value === null) return value;
  (value instanceof Map ? [...value.values()] : Object.values(value)).forEach(frozen);
  return Object.freeze(value);
}
