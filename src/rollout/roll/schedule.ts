import type { Unit } from '../cluster.js';
import type { Flight } from '../progress.js';
import { clusterLimit, groupsOf, idsInFlight, poolLimit, sizeOf, sum } from './capacity.js';
import { currentOffer, unitsDue, type Scene } from './goal.js';

export interface Start {
  readonly unit: Unit;
  readonly role: Flight['role'];
}

/** The units that may start now, in order. */
export function chooseStarts(scene: Scene, now: number): Start[] {
  const { roll, policy } = scene;
  const active = roll.flights.filter((flight) => !flight.failure);
  if (active.some((flight) => flight.role === 'repair')) return [];

  const pools = poolBudgets(scene);
  const inFlight = idsInFlight(roll);
  const candidates = unitsDue(scene)
    .filter((unit) => !inFlight.has(unit.id) && currentOffer(unit, scene.view))
    .sort(
      (a, b) =>
        (pools.get(b.pool)?.size ?? 0) - (pools.get(a.pool)?.size ?? 0) ||
        compare(a.pool, b.pool) ||
        compare(a.zone, b.zone) ||
        compare(a.id, b.id),
    );

  const broken = candidates.find(({ condition }) => condition === 'sick' || condition === 'failed');
  if (broken) {
    // Workers read sick for a moment after a master upgrade; only a lasting fault makes one free.
    const lasting = now - (roll.sickSince[broken.id] ?? now) >= policy.settleTime;
    return lasting && active.length === 0 ? [{ unit: broken, role: 'repair' }] : [];
  }

  const isCanary = roll.upgraded < policy.canary;
  const all = [...pools.values()];
  const limit = clusterLimit(
    policy.maxUnavailable,
    sum(all, (pool) => pool.size),
  );
  let free = limit - sum(all, (pool) => pool.down);
  if (isCanary) free = Math.min(free, 1 - active.length);

  const zones = new Set(active.map((flight) => flight.zone));
  const starts: Start[] = [];
  for (const unit of candidates) {
    const pool = pools.get(unit.pool);
    const zoneIsFree = !policy.oneZoneAtATime || [...zones].every((zone) => zone === unit.zone);
    if (starts.length >= free) break;
    if (unit.condition !== 'up' || !pool || pool.down >= pool.limit || !zoneIsFree) continue;
    pool.down++;
    zones.add(unit.zone);
    starts.push({ unit, role: isCanary ? 'canary' : 'regular' });
  }
  return starts;
}

function poolBudgets(scene: Scene): Map<string, { size: number; down: number; limit: number }> {
  const groups = groupsOf(scene);
  const names = new Set(groups.map((group) => group.pool));
  return new Map(
    [...names].map((name) => {
      const own = groups.filter((group) => group.pool === name);
      const size = sizeOf(own);
      const limit = poolLimit(scene.policy.maxUnavailable, size);
      return [name, { size, limit, down: sum(own, (group) => group.down) }];
    }),
  );
}

/** Not `localeCompare`: the order must be the same on every runner. */
function compare(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}
