import { idsOf } from '../../../model/cluster.js';
import type { ClusterScope } from '../../../model/goal.js';
import type { Surge } from '../../../model/progress.js';
import type { Retirement } from '../../../model/upgrades.js';
import type { Worker } from '../../../model/views.js';
import { withdraw, type NodesAction, type NodesScope } from '../worker/events.js';
import { DRAIN_TRIES, drainTriesOf } from '../worker/tasks.js';

export function retiringIn(pool: string, { roll }: ClusterScope): Retirement[] {
  return roll.upgrades
    .filter((one) => one.kind === 'retirement')
    .filter((one) => one.pool === pool);
}

export function isEmptied({ stage }: Retirement): boolean {
  return stage === 'ready' || stage === 'delete';
}

/** Gives back the workers that were being emptied and are to stay after all. */
export function spareOthers(
  pool: string,
  chosen: readonly Worker[],
  scope: NodesScope,
): NodesAction[] {
  const going = new Set(idsOf(chosen));
  return retiringIn(pool, scope)
    .filter(({ unit, stage }) => !going.has(unit) && stage !== 'delete')
    .map((retirement) => withdraw(retirement, 'another worker goes instead'));
}

/** Cordons all of `chosen`, so that no pod moves from one to another. Blocked ones come last. */
export function cordonAll(
  pool: string,
  chosen: readonly Worker[],
  scope: NodesScope,
): NodesAction[] {
  const retiring = retiringIn(pool, scope);
  const begun = new Set(retiring.map(({ unit }) => unit));
  const tries = retiring.every(isEmptied) ? DRAIN_TRIES : 1;
  return chosen
    .filter(({ id }) => !begun.has(id) && drainTriesOf(id, scope) < tries)
    .map((worker) => ({ kind: 'retire', worker }));
}

/** Lets the cordoned workers of these waves be drained, a zone at a time across all of them. */
export function drainNextZone(
  waves: readonly Surge[],
  { roll, policy }: NodesScope,
): NodesAction[] {
  const retiring = roll.upgrades.filter((one) => one.kind === 'retirement');
  if (retiring.some(({ stage }) => stage === 'cordon')) return [];
  const waiting = retiring.filter(
    ({ pool, stage }) => stage === 'cordoned' && waves.some((one) => one.pool === pool),
  );
  const draining = retiring.find(({ stage }) => stage === 'before-worker' || stage === 'drain');
  const next = draining?.zone ?? waiting.map(({ zone }) => zone).sort()[0];
  return waiting
    .filter(({ zone }) => !policy.oneZoneAtATime || zone === next)
    .map(({ unit }) => ({ kind: 'start-drain', unit }));
}

export function resize(pool: string, size: number): NodesAction {
  return { kind: 'send', request: { kind: 'resize-pool', pool, size } };
}
