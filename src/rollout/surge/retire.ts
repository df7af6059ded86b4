import type { Unit } from '../model/cluster.js';
import type { ClusterScope } from '../model/goal.js';
import type { Upgrade } from '../model/progress.js';
import type { Action } from '../roll/next.js';
import { DRAIN_TRIES } from '../roll/schedule.js';

export function retiringIn(pool: string, { roll }: ClusterScope): Upgrade[] {
  return roll.flights.filter((flight) => flight.role === 'retiring' && flight.pool === pool);
}

export function isEmptied({ stage }: Upgrade): boolean {
  return stage === 'ready' || stage === 'upgrade';
}

export function allAreEmptied(pool: string, chosen: readonly Unit[], scope: ClusterScope): boolean {
  const emptied = new Set(retiringIn(pool, scope).flatMap((f) => (isEmptied(f) ? f.unit : [])));
  return chosen.every(({ id }) => emptied.has(id));
}

/** Gives back the workers that were being emptied and are to stay after all. */
export function spareOthers(pool: string, chosen: readonly Unit[], scope: ClusterScope): Action[] {
  const going = new Set(chosen.map(({ id }) => id));
  return retiringIn(pool, scope)
    .filter(({ unit, stage }) => !going.has(unit) && stage !== 'upgrade')
    .map(({ unit }) => ({ kind: 'withdraw', flight: unit, why: 'another worker goes instead' }));
}

/** Cordons all of `chosen`, so that no pod moves from one to another. Blocked ones come last. */
export function cordonAll(pool: string, chosen: readonly Unit[], scope: ClusterScope): Action[] {
  const flights = retiringIn(pool, scope);
  const begun = new Set(flights.map(({ unit }) => unit));
  const tries = flights.every(isEmptied) ? DRAIN_TRIES : 1;
  return chosen
    .filter(({ id }) => !begun.has(id) && (scope.roll.blocked[id]?.tries ?? 0) < tries)
    .map((unit) => ({ kind: 'begin', unit, role: 'retiring' }));
}

/** Lets the cordoned workers of `pools` be drained, a zone at a time across all of them. */
export function drainNextZone(pools: readonly string[], scope: ClusterScope): Action[] {
  const retiring = scope.roll.flights.filter(({ role }) => role === 'retiring');
  if (retiring.some(({ stage }) => stage === 'cordon')) return [];
  const queued = retiring.filter(({ pool, stage }) => stage === 'queued' && pools.includes(pool));
  const draining = retiring.find(({ stage }) => stage === 'before-worker' || stage === 'drain');
  const zone = draining?.zone ?? queued.map((flight) => flight.zone).sort()[0];
  return queued
    .filter((flight) => !scope.policy.oneZoneAtATime || flight.zone === zone)
    .map(({ unit }) => ({ kind: 'empty', flight: unit }));
}
