import type { Unit } from '../model/cluster.js';
import { currentOffer, unitsDue, type ClusterScope } from '../model/goal.js';
import type { Surge } from '../model/progress.js';
import { isServing } from '../roll/capacity.js';
import { findBrokenIngress } from '../roll/gates.js';
import type { Action } from '../roll/next.js';
import { planWave, removalQueuesOf, resizingOf, usesSurge, zonesOf, type Wave } from './pools.js';
import { allAreEmptied, cordonAll, drainNextZone, spareOthers } from './retire.js';
import { undoActions } from './undo.js';

/** The next wave of every pool that surges and has outdated workers. */
export function wavesDue(scope: ClusterScope): Wave[] {
  const pools = scope.view.pools.map(({ name }) => name).filter((name) => usesSurge(name, scope));
  if (pools.length === 0) return [];
  const due = unitsDue(scope).filter((unit) => currentOffer(unit, scope.view));
  const dueSet = new Set(due);
  return pools
    .filter((pool) => due.some((unit) => unit.pool === pool))
    .map((pool) => planWave(pool, dueSet, scope));
}

/** Pools grow together and only from rest, so one save of the checkpoint covers a whole wave. */
export function openWave(scope: ClusterScope): Action[] {
  if (scope.roll.flights.some((flight) => !flight.failure)) return [];
  const waves = wavesDue(scope).filter(({ pool }) => isAtRest(pool, scope));
  const futile = waves.filter(({ extra }) => extra === 0);
  if (futile.length > 0) {
    const why = 'a shrink would remove none of its outdated workers';
    return futile.map(({ pool }) => ({ kind: 'call-off', pool, why }));
  }
  return waves.length > 0 ? [{ kind: 'surge', waves }] : [];
}

function isAtRest(pool: string, scope: ClusterScope): boolean {
  const isLeaving = (unit: Unit) => unit.pool === pool && unit.condition === 'leaving';
  return (
    !scope.view.units.some(isLeaving) &&
    zonesOf(pool, scope).every(({ down, present, wanted }) => !down && present.length === wanted)
  );
}

/** What carries the open wave forward. */
export function waveActions(scope: ClusterScope): Action[] {
  const surges = scope.roll.surges.filter(({ request }) => !request);
  const undone = surges.filter(({ undo }) => undo);
  if (scope.roll.surges.some(({ undo }) => undo)) return undoActions(undone, scope);
  const growing = surges.filter(({ stage }) => stage === 'growing');
  if (growing.length > 0) {
    const waves = wavesDue(scope);
    return growing.map((surge) => grow(surge, waves, scope));
  }

  const grown = surges
    .filter(({ stage }) => stage === 'grown')
    .map((surge) => ({ ...surge, ...divide(surge, scope) }));
  const spared = grown.flatMap(({ pool, victims }) => spareOthers(pool, victims, scope));
  if (spared.length > 0 || findBrokenIngress([], scope).length > 0) return spared;

  const covered = grown.filter(({ isCovered }) => isCovered);
  const cordons = covered.flatMap(({ pool, victims }) => cordonAll(pool, victims, scope));
  if (cordons.length > 0) return cordons;
  const shrinks = covered
    .filter(({ pool, victims }) => allAreEmptied(pool, victims, scope))
    .map(({ pool, base }): Action => ({ kind: 'send', order: { kind: 'size', pool, size: base } }));
  return [
    ...shrinks,
    ...drainNextZone(
      covered.map(({ pool }) => pool),
      scope,
    ),
  ];
}

/** The record may be older than the pool, so the wave is planned again before it is paid for. */
function grow({ pool, size }: Surge, waves: readonly Wave[], scope: ClusterScope): Action {
  const wave = waves.find((one) => one.pool === pool);
  const planned = (resizingOf(pool, scope)?.size ?? 0) + (wave?.extra ?? 0);
  return planned === size && isAtRest(pool, scope)
    ? { kind: 'send', order: { kind: 'size', pool, size } }
    : { kind: 'call-off', pool };
}

/**
 * Who a shrink would remove now. They are covered when every new worker has passed its gates, and
 * those that stay are as many as the pool had, all serving.
 */
export function divide({ pool, base, size, added }: Surge, scope: ClusterScope) {
  const queues = removalQueuesOf(pool, scope);
  const victims = queues.flatMap((queue) => queue.slice(0, Math.max(0, queue.length - base)));
  const isCovered =
    queues.every((queue) => queue.length === size && queue.slice(-base).every(isServing)) &&
    !victims.some(({ id, condition }) => condition !== 'up' && added.includes(id)) &&
    !scope.roll.flights.some((flight) => flight.pool === pool && flight.role !== 'retiring');
  return { victims, isCovered };
}
