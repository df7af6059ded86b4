import { idsOf, type Worker } from '../../../model/cluster.js';
import { currentOffer, unitsDue } from '../../../model/goal.js';
import { isServing, zonesOf } from '../../../model/groups.js';
import { limitOf, poolPolicy } from '../../../model/policy.js';
import { activeUpgrades } from '../../../model/status.js';
import { count, listOf, perZone } from '../../../model/text.js';
import type { Retirement } from '../../../model/upgrades.js';
import { findUnreadyWorkloads } from '../../../model/workload-health.js';
import { findBrokenIngress } from '../../common/stages.js';
import { estimator } from '../worker/estimate.js';
import { withdraw, type NodesAction, type NodesScope, type Wave } from '../worker/events.js';
import { DRAIN_TRIES, drainTriesOf } from '../worker/tasks.js';
import {
  hasLeavingWorkers,
  resizingOf,
  retiringIn,
  usesSurge,
  workersOf,
  type Surge,
} from './pools.js';

export function wavesDue(scope: NodesScope): Wave[] {
  const pools = scope.view.pools.map(({ name }) => name).filter((name) => usesSurge(name, scope));
  if (pools.length === 0) return [];
  const due = new Set(unitsDue(scope).filter((worker) => currentOffer(worker, scope.view)));
  const poolsDue = new Set([...due].map(({ pool }) => pool));
  return pools.filter((pool) => poolsDue.has(pool)).map((pool) => planWave(pool, due, scope));
}

/** As wide as max-surge allows, and as the zone with the most to do needs. */
function planWave(pool: string, due: ReadonlySet<Worker>, scope: NodesScope): Wave {
  const zones = removalOrdersOf(pool, scope);
  const { size = 0 } = resizingOf(pool, scope) ?? {};
  const limit = limitOf(poolPolicy(scope.policy, pool).maxSurge, size);
  const reachOf = (zone: readonly Worker[]) =>
    zone.slice(0, limit).findLastIndex((worker) => due.has(worker)) + 1;
  const extra = Math.max(0, ...zones.map(reachOf));
  return { pool, extra, retiring: zones.flatMap((zone) => zone.slice(0, extra)) };
}

/** The workers of each zone, in the order in which a shrink would delete them. */
function removalOrdersOf(pool: string, scope: NodesScope): Worker[][] {
  const places = new Map(resizingOf(pool, scope)?.removalOrder.map((id, place) => [id, place]));
  const placeOf = ({ id }: Worker) => places.get(id) ?? places.size;
  return zonesOf(pool, scope).map(({ present }) =>
    present.toSorted((a, b) => placeOf(a) - placeOf(b)),
  );
}

/** Pools grow together, and only when nothing is under way, so one save covers a whole wave. */
export function openWaves(scope: NodesScope): NodesAction[] {
  if (activeUpgrades(scope.roll).length > 0 || findUnreadyWorkloads(scope)) return [];
  const waves = wavesDue(scope).filter(({ pool }) => isSteady(pool, scope));
  const useless = waves.filter(({ extra }) => extra === 0);
  const why = 'a shrink would remove none of its outdated workers';
  if (useless.length > 0) return useless.map(({ pool }) => ({ kind: 'cancel-wave', pool, why }));
  const [first] = waves;
  return first ? [{ kind: 'open-waves', waves, windowTime: estimator(scope)(first) }] : [];
}

function isSteady(pool: string, scope: NodesScope): boolean {
  return (
    !hasLeavingWorkers(pool, scope) &&
    zonesOf(pool, scope).every(({ down, present, wanted }) => !down && present.length === wanted)
  );
}

/** What carries the open waves forward. Once a pool has grown, the window no longer applies. */
export function waveActions(scope: NodesScope): NodesAction[] {
  const surges = scope.roll.surges.filter(({ request }) => !request);
  const growing = surges.filter(({ stage }) => stage === 'growing');
  if (growing.length > 0) {
    const waves = wavesDue(scope);
    return growing.map((surge) => grow(surge, waves, scope));
  }

  const grown = surges
    .filter(({ stage }) => stage === 'grown')
    .map((surge) => ({ ...surge, ...planShrink(surge, scope) }));
  const spared = grown.flatMap((wave) => spareOthers(wave, scope));
  if (spared.length > 0 || findBrokenIngress(scope).length > 0 || findHarmOfWave(scope))
    return spared;

  const covered = grown.filter(({ isCovered }) => isCovered);
  const cordons = covered.flatMap((wave) => cordonAll(wave, scope));
  if (cordons.length > 0) return cordons;
  const retirements = covered.flatMap(({ pool }) => retiringIn(pool, scope));
  const emptied = new Set(retirements.filter(isEmptied).map(({ unit }) => unit));
  const drained = covered.filter(({ retiring }) => retiring.every(({ id }) => emptied.has(id)));
  return [...drained.map(({ pool, base }) => resize(pool, base)), ...drainNextZone(covered, scope)];
}

/** The record may be older than the pool, so the wave is planned again before the pool grows. */
function grow({ pool, size }: Surge, waves: readonly Wave[], scope: NodesScope): NodesAction {
  const planned =
    (resizingOf(pool, scope)?.size ?? 0) + (waves.find((one) => one.pool === pool)?.extra ?? 0);
  const cancel = { kind: 'cancel-wave', pool } as const;
  return planned === size && isSteady(pool, scope)
    ? { ...resize(pool, size), windowTime: 1, otherwise: cancel }
    : cancel;
}

/**
 * The workers that a shrink would delete now. They are covered when every new worker has passed its
 * gates, and those that stay are as many as the pool had, all serving.
 */
export function planShrink({ pool, base, size, added }: Surge, scope: NodesScope) {
  const zones = removalOrdersOf(pool, scope);
  const retiring = zones.flatMap((zone) => zone.slice(0, Math.max(0, zone.length - base)));
  const isCovered =
    zones.every((zone) => zone.length === size && zone.slice(-base).every(isServing)) &&
    !retiring.some(({ id, condition }) => condition !== 'up' && added.includes(id)) &&
    !scope.roll.upgrades.some((upgrade) => upgrade.pool === pool && upgrade.kind !== 'retirement');
  return { retiring, isCovered };
}

/** What an open wave waits for when none of its workers is being worked on. */
export function describeWaveWait(scope: NodesScope): string | undefined {
  const waits = scope.roll.surges.flatMap(({ pool, stage, size, base, undo }) => {
    // An undo deletes workers by name, so the pool is short of its size on the way back.
    if (stage === 'shrinking' || undo) return `pool ${pool} to shrink to ${perZone(base)}`;
    if (zonesOf(pool, scope).some(({ present }) => present.length < size))
      return `pool ${pool} to grow to ${perZone(size)}`;
    const down = workersOf(pool, scope)
      .filter(({ condition, cordon }) => condition !== 'up' || cordon === 'theirs')
      .map(({ id, cordon, detail }) => `${id} (${cordon === 'theirs' ? 'cordoned' : detail})`);
    if (down.length > 0)
      return `${count(down.length, 'worker')} of pool ${pool} to be healthy: ${listOf(down, 3)}`;
    const ingress = findBrokenIngress(scope);
    return ingress.length > 0 ? `ingress to recover: ${listOf(ingress)}` : [];
  });
  const harm = scope.roll.surges.length > 0 && findHarmOfWave(scope);
  return listOf(waits) || (harm ? `workloads to recover: ${harm}` : undefined);
}

/**
 * The old workers are the way back, so they stay until the workloads serve again. Rules of spread
 * count a cordoned node too, so some pods of a workload may find room only once it is gone.
 */
export function findHarmOfWave(scope: NodesScope): string | undefined {
  return findUnreadyWorkloads(scope, ({ lacksRoom }, { serving }) => lacksRoom && serving > 0);
}

export function isEmptied({ stage }: Retirement): boolean {
  return stage === 'ready' || stage === 'delete';
}

/** Gives back the workers that were being emptied and are to stay after all. */
export function spareOthers({ pool, retiring }: Omit<Wave, 'extra'>, scope: NodesScope) {
  const going = new Set(idsOf(retiring));
  return retiringIn(pool, scope)
    .filter(({ unit, stage }) => !going.has(unit) && stage !== 'delete')
    .map((retirement) => withdraw(retirement, 'another worker goes instead'));
}

/** Cordons all of `retiring`, so that no pod moves from one to another. Blocked ones come last. */
export function cordonAll({ pool, retiring }: Omit<Wave, 'extra'>, scope: NodesScope) {
  const retirements = retiringIn(pool, scope);
  const begun = new Set(retirements.map(({ unit }) => unit));
  const tries = retirements.every(isEmptied) ? DRAIN_TRIES : 1;
  return retiring
    .filter(({ id }) => !begun.has(id) && drainTriesOf(id, scope) < tries)
    .map((worker): NodesAction => ({ kind: 'retire', worker }));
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
