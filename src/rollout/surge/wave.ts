import type { Unit } from '../model/cluster.js';
import { currentOffer, unitsDue, type Scene } from '../model/goal.js';
import type { Surge } from '../model/progress.js';
import { isServing } from '../roll/capacity.js';
import { findBrokenIngress } from '../roll/gates.js';
import type { Action } from '../roll/next.js';
import { planWave, removalQueuesOf, resizingOf, usesSurge, zonesOf, type Wave } from './pools.js';
import { allAreEmptied, cordonAll, drainNextZone, spareOthers } from './retire.js';
import { undoActions } from './undo.js';

/** The next wave of every pool that surges and has outdated workers. */
export function wavesDue(scene: Scene): Wave[] {
  const pools = scene.view.pools.map(({ name }) => name).filter((name) => usesSurge(name, scene));
  if (pools.length === 0) return [];
  const due = unitsDue(scene).filter((unit) => currentOffer(unit, scene.view));
  const dueSet = new Set(due);
  return pools
    .filter((pool) => due.some((unit) => unit.pool === pool))
    .map((pool) => planWave(pool, dueSet, scene));
}

/** Pools grow together and only from rest, so one save of the checkpoint covers a whole wave. */
export function openWave(scene: Scene): Action[] {
  if (scene.roll.flights.some((flight) => !flight.failure)) return [];
  const waves = wavesDue(scene).filter(({ pool }) => isAtRest(pool, scene));
  const futile = waves.filter(({ extra }) => extra === 0);
  if (futile.length > 0) {
    const why = 'a shrink would remove none of its outdated workers';
    return futile.map(({ pool }) => ({ kind: 'call-off', pool, why }));
  }
  return waves.length > 0 ? [{ kind: 'surge', waves }] : [];
}

function isAtRest(pool: string, scene: Scene): boolean {
  const isLeaving = (unit: Unit) => unit.pool === pool && unit.condition === 'leaving';
  return (
    !scene.view.units.some(isLeaving) &&
    zonesOf(pool, scene).every(({ down, present, wanted }) => !down && present.length === wanted)
  );
}

/** What carries the open wave forward. */
export function waveActions(scene: Scene): Action[] {
  const surges = scene.roll.surges.filter(({ request }) => !request);
  const undone = surges.filter(({ undo }) => undo);
  if (scene.roll.surges.some(({ undo }) => undo)) return undoActions(undone, scene);
  const growing = surges.filter(({ stage }) => stage === 'growing');
  if (growing.length > 0) {
    const waves = wavesDue(scene);
    return growing.map((surge) => grow(surge, waves, scene));
  }

  const grown = surges
    .filter(({ stage }) => stage === 'grown')
    .map((surge) => ({ ...surge, ...divide(surge, scene) }));
  const spared = grown.flatMap(({ pool, victims }) => spareOthers(pool, victims, scene));
  if (spared.length > 0 || findBrokenIngress([], scene).length > 0) return spared;

  const covered = grown.filter(({ isCovered }) => isCovered);
  const cordons = covered.flatMap(({ pool, victims }) => cordonAll(pool, victims, scene));
  if (cordons.length > 0) return cordons;
  const shrinks = covered
    .filter(({ pool, victims }) => allAreEmptied(pool, victims, scene))
    .map(({ pool, base }): Action => ({ kind: 'send', order: { kind: 'size', pool, size: base } }));
  return [
    ...shrinks,
    ...drainNextZone(
      covered.map(({ pool }) => pool),
      scene,
    ),
  ];
}

/** The record may be older than the pool, so the wave is planned again before it is paid for. */
function grow({ pool, size }: Surge, waves: readonly Wave[], scene: Scene): Action {
  const wave = waves.find((one) => one.pool === pool);
  const planned = (resizingOf(pool, scene)?.size ?? 0) + (wave?.extra ?? 0);
  return planned === size && isAtRest(pool, scene)
    ? { kind: 'send', order: { kind: 'size', pool, size } }
    : { kind: 'call-off', pool };
}

/**
 * Who a shrink would remove now. They are covered when every new worker has passed its gates, and
 * those that stay are as many as the pool had, all serving.
 */
export function divide({ pool, base, size, added }: Surge, scene: Scene) {
  const queues = removalQueuesOf(pool, scene);
  const victims = queues.flatMap((queue) => queue.slice(0, Math.max(0, queue.length - base)));
  const isCovered =
    queues.every((queue) => queue.length === size && queue.slice(-base).every(isServing)) &&
    !victims.some(({ id, condition }) => condition !== 'up' && added.includes(id)) &&
    !scene.roll.flights.some((flight) => flight.pool === pool && flight.role !== 'retiring');
  return { victims, isCovered };
}
