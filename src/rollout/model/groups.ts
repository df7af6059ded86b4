import type { ClusterView, Unit } from './cluster.js';
import type { ClusterScope } from './goal.js';
import type { Roll } from './progress.js';
import { successorOf, type Upgrade } from './upgrades.js';
import type { Worker, WorkerPool } from './views.js';

/** The units of one pool in one zone. Replacements have new ids, so capacity is counted by group. */
export interface Group<U extends Unit = Unit> {
  readonly pool: string;
  readonly zone: string;
  readonly wanted: number;
  /** Listed, and not being deleted. */
  readonly present: readonly U[];
  readonly missing: number;
  /** Sick, missing, cordoned, queued or requested, whoever caused it. */
  readonly down: number;
}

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
export function idsUnderWay({ upgrades }: Roll): Set<string> {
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
    for (const unit of units) if (unit.condition !== 'leaving') staying.set(unit.id, unit);
    indexes.set(units, staying);
  }
  return (staying.get(upgrade.unit) ?? staying.get(successorOf(upgrade))) as U | undefined;
}

export function groupsOf<U extends Unit>(
  scope: ClusterScope<ClusterView<U, WorkerPool>>,
): Group<U>[] {
  const { roll, view } = scope;
  const underWay = idsUnderWay(roll);
  const pools = new Map<
    string,
    Map<string, Place & { wanted: number; present: U[]; filled: number; down: number }>
  >();
  const placeOf = ({ pool, zone }: Place, wanted = 0) => {
    const zones = pools.get(pool) ?? new Map<string, never>();
    const place = zones.get(zone) ?? { pool, zone, wanted, present: [] as U[], filled: 0, down: 0 };
    pools.set(pool, zones.set(zone, place));
    return place;
  };
  for (const { name: pool, sizes } of view.pools)
    for (const [zone, size] of Object.entries(sizes)) placeOf({ pool, zone }, size);
  for (const unit of view.units) {
    const place = placeOf(unit);
    if (unit.condition === 'leaving') continue;
    place.present.push(unit);
    if (underWay.has(unit.id)) continue;
    place.filled++;
    if (!isServing(unit)) place.down++;
  }
  for (const place of roll.upgrades.map((upgrade) => placeOf(upgrade))) {
    place.filled++;
    place.down++;
  }
  const vacancies = new Map(view.pools.map((pool) => [pool.name, pool.vacancies]));
  return [...pools.values()].flatMap((zones) =>
    [...zones.values()].map(({ filled, down, ...place }) => {
      // A worker that went in the action's own upgrade still fills its place, so it is no vacancy.
      const vacant = vacancies.get(place.pool)?.[place.zone] ?? 0;
      const wanted = Math.min(place.wanted, Math.max(filled, place.wanted - vacant));
      const missing = Math.max(0, wanted - filled);
      return { ...place, wanted, missing, down: down + missing };
    }),
  );
}
