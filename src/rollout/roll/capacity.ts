import type { Unit } from '../cluster.js';
import { limitOf, poolPolicy } from '../policy.js';
import type { Roll } from '../progress.js';
import type { Scene } from './goal.js';

/** The workers of one pool in one zone. Replacements have new ids, so only these counts hold. */
export interface Group {
  readonly pool: string;
  readonly zone: string;
  readonly wanted: number;
  /** Listed, and not being deleted. */
  readonly present: readonly Unit[];
  readonly missing: number;
  /** Sick, missing, cordoned, queued or requested, whoever caused it. */
  readonly down: number;
}

export function inGroup(group: { pool: string; zone: string }) {
  return (item: { pool: string; zone: string }) =>
    item.pool === group.pool && item.zone === group.zone;
}

export function idsInFlight(roll: Roll): Set<string> {
  return new Set(roll.flights.flatMap(({ unit, successor }) => [unit, successor ?? unit]));
}

export function isServing(unit: Unit): boolean {
  return unit.condition === 'up' && !unit.cordon;
}

export function groupsOf({ roll, view }: Scene): Group[] {
  const places = new Map<string, { pool: string; zone: string; wanted: number }>();
  const add = (pool: string, zone: string, wanted: number) => {
    const key = `${pool}\n${zone}`;
    if (!places.has(key)) places.set(key, { pool, zone, wanted });
  };
  for (const pool of view.pools) {
    for (const [zone, size] of Object.entries(pool.sizes)) add(pool.name, zone, size);
  }
  for (const { pool, zone } of [...view.units, ...roll.flights]) add(pool, zone, 0);

  const inFlight = idsInFlight(roll);
  return [...places.values()].map((place) => {
    const present = view.units.filter(inGroup(place)).filter((u) => u.condition !== 'leaving');
    const others = present.filter((unit) => !inFlight.has(unit.id));
    const flights = roll.flights.filter(inGroup(place)).length;
    const missing = Math.max(0, place.wanted - others.length - flights);
    const down = missing + flights + others.filter((unit) => !isServing(unit)).length;
    return { ...place, present, missing, down };
  });
}

export function sum<T>(items: readonly T[], amount: (item: T) => number): number {
  return items.reduce((total, item) => total + amount(item), 0);
}

/** How many more workers may go down. Below zero, too many are down already. */
export interface Headroom {
  readonly limit: number;
  readonly cluster: number;
  readonly pools: Map<string, { readonly size: number; free: number }>;
}

export function headroomOf(scene: Scene): Headroom {
  const groups = groupsOf(scene);
  const pools: Headroom['pools'] = new Map();
  for (const name of new Set(groups.map((group) => group.pool))) {
    const own = groups.filter((group) => group.pool === name);
    const size = sum(own, (group) => group.wanted) || sum(own, (group) => group.present.length);
    const allowance = poolPolicy(scene.policy, name).maxUnavailable;
    const mayEmpty = size < 2 || ('percent' in allowance && allowance.percent === 100);
    const limit = Math.min(limitOf(allowance, size), mayEmpty ? size : size - 1);
    pools.set(name, { size, free: limit - sum(own, (group) => group.down) });
  }
  const size = sum([...pools.values()], (pool) => pool.size);
  const limit = limitOf(scene.policy.maxUnavailable, size);
  return { limit, pools, cluster: limit - sum(groups, (group) => group.down) };
}
