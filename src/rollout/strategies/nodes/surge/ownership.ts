import { idsOf, type Worker } from '../../../model/cluster.js';
import type { Problem } from '../../../model/failure.js';
import { isBehind, unitsDue } from '../../../model/goal.js';
import { zonesOf } from '../../../model/groups.js';
import type { Review } from '../../../model/plan.js';
import { knowsGoal, type RollDraft } from '../../../model/progress.js';
import { perZone, sentence, union } from '../../../model/text.js';
import { compareVersions } from '../../../model/version.js';
import { isSettling } from '../../common/recovery.js';
import { neverShowed } from '../../common/requests.js';
import type { NodesRead, NodesScope } from '../worker/events.js';
import { resizingOf, surgeOf, vacanciesOf, wantsSurge, workersOf, type Surge } from './pools.js';

const zoneCountOf = ({ originals, base }: Surge) => originals.length / base;

/** The record names every worker that the wave adds, so no later growth can be taken for it. */
export function namesItsWorkers(surge: Surge): boolean {
  return surge.added.length >= (surge.size - surge.base) * zoneCountOf(surge);
}

/**
 * How the pool is no longer as the wave made it, which ends the wave. `unrecorded`: it has the wave's
 * size, but no record shows that the action asked for that. `refilled`: it has been smaller since.
 */
export function findOutsideChange(surge: Surge, read: NodesRead) {
  const { pool, base, stage, request, grownAt } = surge;
  const { size = base, obstacle } = resizingOf(pool, read) ?? {};
  if (size === base && !obstacle) return undefined;
  if (stage === 'growing' && !request && grownAt === undefined)
    return size === surge.size ? 'unrecorded' : 'before-growth';
  if (obstacle || size !== surge.size || hasOtherZones(surge, read)) return 'resized';
  return wasRefilled(surge, read) ? 'refilled' : undefined;
}

/** The pool keeps whatever size it has. */
export function recordOutsideChange(
  change: ReturnType<typeof findOutsideChange>,
  surge: Surge,
  read: NodesRead,
): void {
  if (change === 'before-growth') return;
  const { roll, view, journal } = read;
  const { pool, base } = surge;
  const { size = base, obstacle } = resizingOf(pool, read) ?? {};
  const subject = `pool ${pool} of ${view.name}`;
  const finding = `${sentence(subject)} has ${perZone(size)}, where it had ${base}`;
  keepSize(pool, roll);
  if (change === 'unrecorded') {
    roll.unsurgeable.push(pool);
    return journal.warn(
      `${finding}. A run that died may have added those workers for a surge, but no record shows that. The action keeps that size, and rolls the pool without surge.`,
    );
  }
  if (change === 'refilled') {
    return journal.warn(
      `${finding}, but its workers are not those of the recorded surge. It may still have extra workers. The action keeps that size.`,
    );
  }
  const cause = obstacle
    ? `In the middle of a surge, the action can no longer resize ${subject}: ${obstacle}.`
    : `Somebody else has resized ${subject} to ${perZone(size)}, or changed its zones.`;
  const text = `${cause} The action had grown it from ${base} to ${surge.size}, and now leaves its size alone.`;
  if (surge.stage === 'shrinking' || surge.undo)
    return journal.warn(`${text} It may still have extra workers.`);
  const message = `${text} Give it the size that you want, then run the workflow again.`;
  journal.fail({ reason: 'cloud-error', message });
}

/** A resize sets every zone, so it would take from one that the wave did not make this size. */
function hasOtherZones(surge: Surge, read: NodesRead): boolean {
  const zones = zonesOf(surge.pool, read).filter(({ wanted }) => wanted > 0);
  return (
    zones.length !== zoneCountOf(surge) || zones.some(({ present }) => present.length > surge.size)
  );
}

/**
 * The pool has the wave's size, but has been smaller since. A shrink takes a worker from every zone,
 * and the growth after it brings as many that the record does not know.
 */
function wasRefilled(surge: Surge, read: NodesRead): boolean {
  const { pool, size, originals, added, removed = [], request, undo, stage, isBack } = surge;
  const hasShrunk = request?.size === surge.base && request.answer === 'accepted';
  if (isBack || (hasShrunk && neverShowed(request, read))) return true;
  if (stage === 'growing' && !request) return true;

  const present = idsOf(workersOf(pool, read));
  const recorded = [...originals, ...added];
  const zones = zoneCountOf(surge);
  if (new Set([...recorded, ...present]).size >= (size + 1) * zones) return true;
  // Workers can show as leaving before their pool shows its new size.
  if (request?.size === surge.base && !neverShowed(request, read)) return false;
  // A step that died may have deleted workers by name, whose places stay empty until a resize.
  if (undo && vacanciesOf(pool, read) > 0) return false;
  const accounted = new Set([...present, ...removed]);
  return recorded.filter((id) => !accounted.has(id)).length >= zones;
}

export function keepSize(pool: string, roll: RollDraft): void {
  roll.mayBeGrown = union(roll.mayBeGrown, [pool]);
}

/** What a step without a record did can be seen once its requests show, and the goal is known. */
export function trackSizes(read: NodesRead): void {
  const { roll, view, progress } = read;
  if (progress.sizesInDoubt && (isSettling(read) || !knowsGoal(progress))) return;
  if (progress.sizesInDoubt) warnOfUnrecordedWaves(read);
  for (const { name, resizing } of view.pools)
    if (resizing && !surgeOf(name, roll)) (roll.lastBases ??= {})[name] = resizing.size;
}

/** To Terraform, a wave whose record was lost is drift, which it would undo without a drain. */
export function refuseUndrainedShrink(
  { changes, grownOutside }: Review,
  scope: NodesScope,
): Problem | undefined {
  const { roll, view, facts, progress } = scope;
  // A plan whose digest a person has approved may shrink what it likes.
  if (facts.mode === 'preview' || progress.terraform.wantedDigest) return undefined;
  for (const { address, traits, before } of changes) {
    const { growth = 0, pools: [pool = ''] = [] } = traits ?? {};
    if (growth >= 0 || !grownOutside.includes(address)) continue;
    const isOwn = [roll.cluster.id, view.name].includes(String(before.cluster));
    const isMidUpgrade = view.units.some((unit) => unit.pool === pool && isBehind(unit, scope));
    if (!isOwn || !((isMidUpgrade && wantsSurge(pool, scope)) || roll.mayBeGrown?.includes(pool)))
      continue;
    return {
      reason: 'preflight-failed',
      message: `Pool ${pool} of ${view.name} has ${perZone(resizingOf(pool, scope)?.size ?? 0)}, more than Terraform gave it, and applying ${address} would delete workers without draining them. It may still have extra workers from a surge whose record was lost, or somebody may have enlarged it. This plan was not applied. Set that size in the configuration, or drain the surplus and resize the pool. Then run the workflow again.`,
    };
  }
  return undefined;
}

/**
 * A wave leaves old workers beside new ones. So do other things, so no size is changed for it. With
 * nobody watching, such a pool rolls: each lost record would otherwise leave it larger still.
 */
function warnOfUnrecordedWaves(scope: NodesRead): void {
  const { roll, view, journal } = scope;
  const isAttended = scope.facts.approves;
  const due = new Set(unitsDue(scope));
  for (const { name, resizing } of view.pools) {
    if (!resizing || resizing.obstacle || !wantsSurge(name, scope) || surgeOf(name, roll)) continue;
    if (resizing.size <= (roll.lastBases?.[name] ?? 0)) continue;
    const old = countOldByZone(name, due, scope);
    if (!old.some(Boolean) || old.some((workers) => workers >= resizing.size)) continue;
    keepSize(name, roll);
    if (!isAttended) roll.unsurgeable.push(name);
    journal.warn(
      `Pool ${name} of ${view.name} has ${perZone(resizing.size)}, some old and some new, and no checkpoint records a surge. It may still have extra workers from a surge whose record was lost. The action keeps that size${isAttended ? '' : ', and rolls the pool without surge'}. If it is too large, drain the surplus and resize the pool.`,
    );
  }
}

/** A wave's own workers are due too once a newer patch is out, but are not the pool's oldest. */
function countOldByZone(pool: string, due: ReadonlySet<Worker>, scope: NodesScope): number[] {
  const zones = zonesOf(pool, scope).map(({ present }) =>
    present.flatMap((unit) => (unit.version && due.has(unit) ? [unit.version] : [])),
  );
  const [oldest = []] = zones.flat().sort(compareVersions);
  return zones.map((all) => all.filter((one) => compareVersions(one, oldest) === 0).length);
}
