import type { Intent, Pin } from '../model/plan.js';
import type { Roll, RollDraft } from '../model/progress.js';

type Goal = RollDraft['goal'];

/** Of two items with one key, the later holds. */
function lastOfEach<T>(items: readonly T[], keyOf: (item: T) => string): T[] {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}

/** What the plan changes comes before what the configuration merely has. */
export function goalOfPools(
  { cluster, goal }: Roll,
  configured: readonly Pin[],
  { pins = [], spared = [], settings = [] }: Partial<Intent> = {},
): Pick<Goal, 'pins' | 'settings'> {
  const own = configured.filter(({ clusterId }) => clusterId === cluster.id);
  const versions = [
    ...[...own, ...pins].map(({ pool, version }) => ({ pool, version })),
    ...spared.map(({ pool, version }) => ({ pool, version, isSpared: true })),
  ];
  const all = [
    // A setting stays a goal after Terraform has written it, as the cloud may be slow to show it.
    ...goal.settings.filter(({ withUpgrade }) => !withUpgrade),
    ...own.flatMap((pin) => pin.settings ?? []),
    ...settings,
  ];
  return {
    pins: lastOfEach(versions, ({ pool }) => pool),
    settings: lastOfEach(all, ({ pool, name }) => `${pool} ${name}`),
  };
}

/** A plan that is made once the master has moved may not tell that an add-on is behind. */
export function goalOfAddOns({ goal }: Roll, { addOns = [] }: Partial<Intent> = {}) {
  const kept = (goal.addOns ?? []).filter(({ name }) => !addOns.some((one) => one.name === name));
  return kept.length + addOns.length > 0 ? [...kept, ...addOns] : undefined;
}
