import type { Unit } from '../model/cluster.js';
import { currentOffer, unitsDue, type ClusterScope } from '../model/goal.js';
import type { Upgrade } from '../model/progress.js';
import { usesSurge } from '../surge/pools.js';
import { headroomOf, idsInFlight, isServing, type Headroom } from './capacity.js';
import { findBrokenIngress } from './gates.js';
import { isHeldByFailures } from './hold.js';
import { describeOutage } from './outage.js';

/** A worker whose drain was blocked gets this many tries in all. */
export const DRAIN_TRIES = 2;

export interface Start {
  readonly unit: Unit;
  readonly role: Upgrade['role'];
}

/** The units that may start now, in order. */
export function chooseStarts(scope: ClusterScope, now: number): Start[] {
  const { roll, view, policy } = scope;
  const active = roll.flights.filter((flight) => !flight.failure);
  if (view.pacedBy === 'terraform' || active.some(({ role }) => role === 'repair')) return [];
  const headroom = headroomOf(scope);
  const candidates = candidatesOf(scope, headroom, active.length === 0);
  if (view.pacedBy === 'cloud') {
    const unit = candidates.find(({ condition }) => condition === 'failed') ?? candidates[0];
    return unit && unit.condition !== 'busy' && active.length === 0
      ? [{ unit, role: 'regular' }]
      : [];
  }

  // More workers could keep the load balancers down for as long as the roll lasts.
  const isBack = active.some(({ upAt }) => upAt !== undefined);
  if (isBack && findBrokenIngress([], scope).length > 0) return [];

  const broken = candidates.find(isDownAlready);
  if (!broken) {
    const surging = view.pools.filter(({ name }) => usesSurge(name, scope)).map(({ name }) => name);
    const rolling = candidates.filter(
      ({ id, pool }) => !surging.includes(pool) || roll.failedWorkers?.includes(id),
    );
    return fillSlots(rolling, active, headroom, scope);
  }
  // Workers read sick for a moment after a master upgrade; only a lasting fault makes one free.
  const lasting = now - (roll.downSince[broken.id] ?? now) >= policy.settleTime;
  const mayRepair = lasting && active.length === 0 && !describeOutage(scope);
  return mayRepair ? [{ unit: broken, role: 'repair' }] : [];
}

export function isDownAlready({ condition, cordon }: Unit): boolean {
  return (
    condition === 'sick' || condition === 'failed' || (condition === 'up' && cordon === 'theirs')
  );
}

/** Workers whose drain was blocked come again only when all the others are through. */
function candidatesOf(scope: ClusterScope, { pools }: Headroom, isQuiet: boolean): Unit[] {
  const { roll, view } = scope;
  const inFlight = idsInFlight(roll);
  const sizeOf = (unit: Unit) => unit.workers?.total ?? pools.get(unit.pool)?.size ?? 0;
  const triesOf = (unit: Unit) => roll.blocked[unit.id]?.tries ?? 0;
  const isHeld = isHeldByFailures(scope);
  const due = unitsDue(scope)
    .filter((unit) => !inFlight.has(unit.id) && currentOffer(unit, view))
    .filter(({ id }) => !isHeld || roll.failedWorkers?.includes(id))
    .sort(
      (a, b) =>
        sizeOf(b) - sizeOf(a) ||
        compare(a.pool, b.pool) ||
        compare(a.zone, b.zone) ||
        compare(a.id, b.id),
    );
  const fresh = due.filter((unit) => triesOf(unit) === 0);
  if (fresh.length > 0 || !isQuiet) return fresh;
  return due.filter((unit) => triesOf(unit) < DRAIN_TRIES);
}

function fillSlots(
  candidates: readonly Unit[],
  active: readonly Upgrade[],
  headroom: Headroom,
  scope: ClusterScope,
): Start[] {
  const { roll, policy } = scope;
  const isCanary = roll.proof.passed < policy.canary;
  const free = isCanary ? Math.min(headroom.cluster, 1 - active.length) : headroom.cluster;
  const queues = roomInQueues(scope);
  const zones = new Set(active.map((flight) => flight.zone));
  const starts: Start[] = [];
  for (const unit of candidates) {
    if (starts.length >= free) break;
    const pool = headroom.pools.get(unit.pool);
    const zoneIsFree = !policy.oneZoneAtATime || [...zones].every((zone) => zone === unit.zone);
    const passes = (unit.queues ?? []).filter((name) => queues.has(name));
    const wouldQueue = passes.some((name) => (queues.get(name) ?? 0) <= 0);
    if (!isServing(unit) || !pool || pool.free <= 0 || !zoneIsFree || wouldQueue) continue;
    pool.free--;
    for (const name of passes) queues.set(name, (queues.get(name) ?? 0) - 1);
    zones.add(unit.zone);
    starts.push({ unit, role: isCanary ? 'canary' : 'regular' });
  }
  return starts;
}

/** A worker that is drained and then waits in the cloud's queue is lost for nothing. */
function roomInQueues({ roll, view }: ClusterScope): Map<string, number> {
  const waiting = new Set(
    roll.flights.filter(({ upAt }) => upAt === undefined).map(({ unit }) => unit),
  );
  const taken = view.units.filter(({ id, condition }) => waiting.has(id) || condition === 'busy');
  return new Map(
    (view.queues ?? []).map(({ name, limit }) => [
      name,
      limit - taken.filter((unit) => unit.queues?.includes(name)).length,
    ]),
  );
}

/** Not `localeCompare`: the order must be the same on every runner. */
function compare(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}
