import type { Unit } from '../model/cluster.js';
import { unitsDue, type ClusterScope } from '../model/goal.js';
import type { Surge } from '../model/progress.js';
import { perZone, sentence } from '../model/text.js';
import { compareVersions } from '../model/version.js';
import { vacanciesOf } from '../roll/capacity.js';
import { neverSurfaced, type Journal, type Tracking } from '../roll/requests.js';
import { resizingOf, surgeOf, wantsSurge, zonesOf } from './pools.js';

const zoneCountOf = ({ originals, base }: Surge) => originals.length / base;

/** The record names every worker that the wave adds, so no later growth can pass for it. */
export function namesItsWorkers(surge: Surge): boolean {
  return surge.added.length >= (surge.size - surge.base) * zoneCountOf(surge);
}

/** Ends a wave whose pool is no longer as the wave made it. Whatever the pool has, it keeps. */
export function yieldToOthers(surge: Surge, tracking: Tracking): boolean {
  const { pool, base, stage, request, grownAt } = surge;
  const { view, journal } = tracking;
  const { size = base, obstacle } = resizingOf(pool, tracking) ?? {};
  const subject = `pool ${pool} of ${view.name}`;
  if (stage === 'growing' && !request && grownAt === undefined) {
    if (size === surge.size) {
      keepSize(pool, tracking);
      tracking.roll.unsurgeable.push(pool);
      journal.warn(
        `${sentence(subject)} has ${perZone(size)}, where it had ${base}. It may still be grown by a step that died as it began a wave, but no record shows that. The action keeps that size, and rolls the pool without surge.`,
      );
    }
    return size !== base || obstacle !== undefined;
  }
  if (size === base && !obstacle) return false;

  const isReshaped = obstacle ?? (size !== surge.size || hasOtherZones(surge, tracking));
  if (!isReshaped && !wasRefilled(surge, tracking)) return false;
  keepSize(pool, tracking);
  const cause = obstacle
    ? `${sentence(subject)} changed hands during a surge: ${obstacle}.`
    : `Somebody else has resized ${subject} to ${perZone(size)}, or changed its zones.`;
  const outcome = `The action had grown it from ${base} to ${surge.size}, and now leaves its size alone.`;
  if (!isReshaped) {
    journal.warn(
      `${sentence(subject)} has ${perZone(size)}, where it had ${base}, but no longer the workers of the wave on record. It may still be grown. The action keeps that size.`,
    );
  } else if (stage === 'shrinking' || surge.undo) {
    journal.warn(`${cause} ${outcome} It may still be grown.`);
  } else {
    const message = `${cause} ${outcome} Give it the size that you want, then run the workflow again.`;
    journal.fail({ reason: 'cloud-error', message });
  }
  return true;
}

/** A resize sets every zone, so it would take from one that the wave did not make this size. */
function hasOtherZones(surge: Surge, tracking: Tracking): boolean {
  const zones = zonesOf(surge.pool, tracking).filter(({ wanted }) => wanted > 0);
  return (
    zones.length !== zoneCountOf(surge) || zones.some(({ present }) => present.length > surge.size)
  );
}

/**
 * The pool has the wave's size, but has been smaller since. A shrink takes a worker from every zone,
 * and the growth after it brings as many that the record does not know.
 */
function wasRefilled(surge: Surge, tracking: Tracking): boolean {
  const { pool, size, originals, added, removed = [], request, undo, stage, isBack } = surge;
  const hasShrunk = request?.size === surge.base && request.answer === 'accepted';
  if (isBack || (hasShrunk && neverSurfaced(request, tracking))) return true;
  if (stage === 'growing' && !request) return true;

  const present = zonesOf(pool, tracking).flatMap((zone) => zone.present.map(({ id }) => id));
  const recorded = [...originals, ...added];
  const zones = zoneCountOf(surge);
  if (new Set([...recorded, ...present]).size >= (size + 1) * zones) return true;
  // Workers can show as leaving before their pool shows its new size.
  if (request?.size === surge.base && !neverSurfaced(request, tracking)) return false;
  // A step that died may have deleted workers by name, whose places stay empty until a resize.
  if (undo && vacanciesOf(pool, tracking) > 0) return false;
  const accounted = new Set([...present, ...removed]);
  return recorded.filter((id) => !accounted.has(id)).length >= zones;
}

export function keepSize(pool: string, { roll }: Pick<ClusterScope, 'roll'>): void {
  roll.mayBeGrown = [...new Set([...(roll.mayBeGrown ?? []), pool])];
}

export function recordSizes({ roll, view }: ClusterScope): void {
  for (const { name, resizing } of view.pools) {
    if (resizing && !surgeOf(name, roll)) (roll.lastBases ??= {})[name] = resizing.size;
  }
}

/**
 * A wave leaves old workers beside new ones. So do other things, so no size is changed for it. With
 * nobody watching, such a pool rolls: each lost record would otherwise leave it larger still.
 */
export function warnOfUnrecordedWaves(
  scope: ClusterScope,
  isAttended: boolean,
  journal: Journal,
): void {
  const { roll, view } = scope;
  const due = new Set(unitsDue(scope));
  for (const { name, resizing } of view.pools) {
    if (!resizing || resizing.obstacle || !wantsSurge(name, scope) || surgeOf(name, roll)) continue;
    if (resizing.size <= (roll.lastBases?.[name] ?? 0)) continue;
    const old = countOldByZone(name, due, scope);
    if (!old.some(Boolean) || old.some((workers) => workers >= resizing.size)) continue;
    keepSize(name, scope);
    if (!isAttended) roll.unsurgeable.push(name);
    journal.warn(
      `Pool ${name} of ${view.name} has ${perZone(resizing.size)}, some old and some new, and no checkpoint tells of a surge. It may still be grown from a wave whose record was lost. The action keeps that size${isAttended ? '' : ', and rolls the pool without surge'}. If it is too large, drain the surplus and resize the pool.`,
    );
  }
}

/** A wave's own workers are due too once a newer patch is out, but are not the pool's oldest. */
function countOldByZone(pool: string, due: ReadonlySet<Unit>, scope: ClusterScope): number[] {
  const zones = zonesOf(pool, scope).map(({ present }) =>
    present.flatMap((unit) => (unit.version && due.has(unit) ? [unit.version] : [])),
  );
  const [oldest = []] = zones.flat().sort(compareVersions);
  return zones.map((all) => all.filter((one) => compareVersions(one, oldest) === 0).length);
}
