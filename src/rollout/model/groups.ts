import {
  isStaying,
  poolOf,
  type ClusterView,
  type Unit,
  type Worker,
  type WorkerPool,
} from './cluster.js';
import type { ClusterScope } from './goal.js';
import type { Roll } from './progress.js';
import { union } from './text.js';
import { successorOf, type Upgrade } from './upgrades.js';

/** Any unit. Only a worker ever has a cordon. */
export type Cordonable = Unit & Pick<Worker, 'cordon'>;

type Place = Pick<Unit, 'pool' | 'zone'>;

export function inGroup(group: Place) {
  return (item: Place) => item.pool === group.pool && item.zone === group.zone;
}

export function isServing({ condition, cordon }: Cordonable): boolean {
  return condition === 'up' && !cordon;
}

/** The ids of the units that are being upgraded, and of their successors. */
export function idsUnderWay({ upgrades }: Pick<Roll, 'upgrades'>): Set<string> {
  const ids = new Set<string>();
  for (const upgrade of upgrades) ids.add(upgrade.unit).add(successorOf(upgrade) ?? upgrade.unit);
  return ids;
}

/** A read never changes, and every upgrade is looked up in it at every poll. */
const indexes = new WeakMap<readonly Unit[], Map<string | undefined, Unit>>();

/** The unit that an upgrade now concerns: the original while it stays, then its successor. */
export function subjectOf<U extends Unit>(upgrade: Upgrade, { units }: ClusterView<U>) {
  let staying = indexes.get(units);
  if (!staying) {
    staying = new Map();
    for (const unit of units) if (isStaying(unit)) staying.set(unit.id, unit);
    indexes.set(units, staying);
  }
  return (staying.get(upgrade.unit) ?? staying.get(successorOf(upgrade))) as U | undefined;
}

/** A pool's group in each of its zones. Replacements have new ids, so capacity is counted by group. */
export function zonesOf<U extends Unit>(
  pool: string,
  scope: ClusterScope<ClusterView<U, WorkerPool>>,
) {
  const { sizes = {}, vacancies = {} } = poolOf(pool, scope.view) ?? {};
  const units = scope.view.units.filter((unit) => unit.pool === pool);
  const ours = scope.roll.upgrades.filter((upgrade) => upgrade.pool === pool);
  const underWay = idsUnderWay({ upgrades: ours });
  const occupied = new Set([...units, ...ours].map(({ zone }) => zone));
  return union(Object.keys(sizes), occupied).map((zone) => {
    const present = units.filter((unit) => unit.zone === zone && isStaying(unit));
    const upgrades = ours.filter((upgrade) => upgrade.zone === zone);
    const others = present.filter(({ id }) => !underWay.has(id));
    const othersDown = others.filter((unit) => !isServing(unit));
    // A worker that went in the action's own upgrade still fills its place, so it is no vacancy.
    const filled = others.length + upgrades.length;
    const size = sizes[zone] ?? 0;
    const wanted = Math.min(size, Math.max(filled, size - (vacancies[zone] ?? 0)));
    const missing = Math.max(0, wanted - filled);
    // Sick, missing, cordoned, queued or requested, whoever caused it.
    const down = othersDown.length + upgrades.length + missing;
    return { pool, zone, wanted, present, upgrades, othersDown, missing, down };
  });
}

export function groupsOf<U extends Unit>(scope: ClusterScope<ClusterView<U>>) {
  const { roll, view } = scope;
  const sized = view.pools
    .filter(({ sizes }) => Object.keys(sizes).length > 0)
    .map(({ name }) => name);
  const occupied = new Set([...view.units, ...roll.upgrades].map(({ pool }) => pool));
  return union(sized, occupied).flatMap((pool) => zonesOf(pool, scope));
}
