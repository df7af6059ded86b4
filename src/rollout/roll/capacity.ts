import type { Unit } from '../cluster.js';
import type { Allowance } from '../policy.js';
import type { Roll } from '../progress.js';
import { isBehind, masterIsBehind, poolsToChange, type Scene } from './goal.js';

/** The workers of one pool in one zone. Replacements have new ids, so only these counts hold. */
export interface Group {
  readonly pool: string;
  readonly zone: string;
  readonly wanted: number;
  /** Listed, and not being deleted. */
  readonly present: readonly Unit[];
  /** Sick, missing, queued or requested, whoever caused it. */
  readonly down: number;
}

export function inGroup(group: { pool: string; zone: string }) {
  return (item: { pool: string; zone: string }) =>
    item.pool === group.pool && item.zone === group.zone;
}

export function idsInFlight(roll: Roll): Set<string> {
  return new Set(roll.flights.flatMap(({ unit, successor }) => [unit, successor ?? unit]));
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
    const up = others.filter((unit) => unit.condition === 'up').length;
    const flights = roll.flights.filter(inGroup(place)).length;
    return { ...place, present, down: Math.max(place.wanted, others.length + flights) - up };
  });
}

export function sum<T>(items: readonly T[], amount: (item: T) => number): number {
  return items.reduce((total, item) => total + amount(item), 0);
}

export function sizeOf(groups: readonly Group[]): number {
  return sum(groups, (group) => group.wanted) || sum(groups, (group) => group.present.length);
}

export function clusterLimit(allowance: Allowance, size: number): number {
  return 'count' in allowance ? allowance.count : Math.ceil((allowance.percent * size) / 100);
}

export function poolLimit(allowance: Allowance, size: number): number {
  const mayEmpty = size < 2 || ('percent' in allowance && allowance.percent === 100);
  return Math.min(clusterLimit(allowance, size), mayEmpty ? size : size - 1);
}

export interface Tally {
  readonly total: number;
  readonly remaining: number;
}

export function tally(scene: Scene): Tally {
  const inFlight = idsInFlight(scene.roll);
  const groups = groupsOf(scene);
  const waiting = scene.view.units.filter(
    (unit) => unit.condition === 'up' && !inFlight.has(unit.id),
  );
  const down = sum(groups, (group) => group.down);
  return {
    total: waiting.length + down,
    remaining: waiting.filter((unit) => isBehind(unit, scene)).length + down,
  };
}

/** The master is at the goal and every worker is done. */
export function isFinished(scene: Scene): boolean {
  return (
    scene.view.master.state === 'ready' &&
    !scene.roll.masterRequest &&
    !masterIsBehind(scene) &&
    poolsToChange(scene).length === 0 &&
    tally(scene).remaining === 0 &&
    lingering(scene).length === 0
  );
}

/** Old workers on their way out, which the provider's loop would still try to upgrade. */
export function lingering({ roll, view }: Scene): Unit[] {
  const isInTheWay = (unit: Unit) => unit.condition === 'leaving' && unit.providerWouldRoll;
  return roll.goal.patches ? view.units.filter(isInTheWay) : [];
}

/** Whether the action has anything to send, as opposed to something to wait for. */
export function hasWork(scene: Scene): boolean {
  return (
    masterIsBehind(scene) ||
    poolsToChange(scene).length > 0 ||
    scene.view.units.some((unit) => isBehind(unit, scene))
  );
}
