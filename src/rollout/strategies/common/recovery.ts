import { difference } from 'es-toolkit';
import { idsOf, isStaying, type ClusterView, type Unit } from '../../model/cluster.js';
import {
  exemptionOf,
  isBehind,
  isLeftAsItIs,
  masterIsBehind,
  unitsDue,
  type ClusterScope,
} from '../../model/goal.js';
import { idsUnderWay, subjectOf } from '../../model/groups.js';
import { shorten } from '../../model/names.js';
import { poolPolicy } from '../../model/policy.js';
import { knowsGoal } from '../../model/progress.js';
import { union } from '../../model/text.js';
import { isPreparing, isVerifying } from '../../model/upgrades.js';
import type { ClusterDraft, ClusterRead } from './strategy.js';
import { dropUpgrades, excludeAsSuccessors, nameOf } from './upgrades.js';

// Upgrades that this step has no record of: those of a step that died, and those that failed in an
// earlier run. Each has to pass its gates before another unit is taken down.

/** A hook runs for each of them. */
const MAX_CHECKED_AT_ONCE = 20;

/** Requests of a step that left no record may still show. */
export function isSettling({ now, progress }: ClusterScope): boolean {
  return now < progress.settleUntil;
}

/** A request may show as late as the end of the settle-time, so the next read looks for it too. */
export function looksForRequests(read: ClusterRead): boolean {
  return isSettling(read) || read.wasSettling;
}

/** Whether the user asks for more of an upgraded unit than that the cloud calls it healthy. */
export function hasGates(pool: string, { policy }: ClusterScope): boolean {
  const { hooks, soak } = poolPolicy(policy, pool);
  return Boolean(hooks['after-worker'] ?? hooks['health-check']) || soak > 0;
}

/** A step that died has upgraded the unit, which has still to pass its hooks and gates. */
export function wasUpgradedUnseen(unit: Unit, read: ClusterRead): boolean {
  const isDone = unit.condition === 'up' && hasGates(unit.pool, read) && !isBehind(unit, read);
  const isUncleared = () => read.roll.cleared?.includes(unit.id) === false;
  return read.facts.recovering && looksForRequests(read) && isDone && isUncleared();
}

/** The record of an upgrade that is found under way. Nothing tells how long it has been failing. */
export function foundUnderWay({ id, pool, zone }: Unit, now: number) {
  const request = { stage: 'upgrade', answer: 'accepted', at: now, seen: true } as const;
  const unknown = { from: '', to: [], settings: {}, mustPass: true };
  return { ...request, ...unknown, role: 'adopted', unit: id, pool, zone, since: now } as const;
}

/** With `onlyChecks`, a unit that is up needs only its gates. */
function adopt(unit: Unit, read: ClusterRead, { onlyChecks = false, isRevived = false } = {}) {
  const { roll, view, now } = read;
  const kind = unit.id === unit.pool ? 'pool' : 'node';
  // A step that died may have cordoned it, and a pause must not lift that.
  const node = kind === 'node' ? unit.kubeNodes?.[0]?.name : undefined;
  const found = {
    ...foundUnderWay(unit, now),
    kind,
    node,
    isRevived: isRevived || undefined,
  } as const;
  const isUp = onlyChecks && unit.condition === 'up';
  roll.upgrades.push(isUp ? { ...found, stage: 'verify', upAt: now, skipsSoak: true } : found);
  const settled = view.units.filter(({ condition }) => condition !== 'busy');
  excludeAsSuccessors(unit, settled, roll);
  return nameOf(found);
}

export function adoptUpgrades(units: readonly Unit[], read: ClusterRead): void {
  const underWay = idsUnderWay(read.roll);
  for (const unit of units.filter(({ id, pool }) => !underWay.has(id) && !exemptionOf(pool, read)))
    read.journal.info(`Following an upgrade of ${shorten(adopt(unit, read))} that began earlier.`);
}

/** Any unit that the record has not cleared may be a failed upgrade of a step that left none. */
export function suspectUncleared({ roll, view, progress }: ClusterDraft): void {
  if (!progress.workersInDoubt) return;
  roll.unproven = union(roll.unproven, difference(idsOf(view.units), roll.cleared ?? []));
}

export function recordCleared(draft: ClusterDraft): void {
  const { roll, view } = draft;
  const [underWay, before] = [idsUnderWay(roll), new Set(roll.cleared)];
  roll.cleared = view.units
    .filter(({ id, condition }) => !underWay.has(id) && (condition === 'up' || before.has(id)))
    .filter((unit) => !isBehind(unit, draft))
    .map(({ id }) => id);
}

/**
 * Checks the suspects among `units` that have their upgrade. Returns those that the cloud gave up
 * on: they show no new version, and would look like units that are only due.
 */
export function checkSuspects(units: readonly Unit[], read: ClusterRead): Unit[] {
  const { roll, policy, journal } = read;
  if (!roll.unproven || !knowsGoal(read.progress)) return [];
  const [due, unproven] = [new Set(unitsDue(read)), new Set(roll.unproven)];
  const underWay = idsUnderWay(roll);
  const takesMoreDown = due.size > 0 || (masterIsBehind(read) && read.view.master.takesPools);
  const unwatched = units
    .filter((unit) => takesMoreDown && unproven.has(unit.id) && isStaying(unit))
    .filter((unit) => !underWay.has(unit.id) && !isLeftAsItIs(unit, read));
  const suspects = unwatched.filter((unit) => {
    const hasCheck = poolPolicy(policy, unit.pool).hooks['health-check'] !== undefined;
    return unit.condition === 'busy' || (!due.has(unit) && (unit.condition !== 'up' || hasCheck));
  });
  const room = isSettling(read) ? 0 : Math.max(0, MAX_CHECKED_AT_ONCE - roll.upgrades.length);
  for (const unit of suspects.splice(0, room)) {
    const name = adopt(unit, read, { onlyChecks: true });
    journal.info(`Checking ${shorten(name)} first, as no checkpoint records how its upgrade went.`);
  }
  roll.unproven = suspects.length > 0 ? idsOf(suspects) : undefined;
  return unwatched.filter((unit) => unit.condition === 'failed' && due.has(unit));
}

/**
 * A unit that failed in an earlier run is upgraded again if it still lacks something and `mayRetry`,
 * and is otherwise watched again. Which of the two holds can change with each plan.
 */
export function trackEarlierFailures<U extends Unit>(
  read: ClusterRead<ClusterView<U>>,
  mayRetry: (unit: U) => boolean,
) {
  const { roll, view, policy } = read;
  if (!roll.failedWorkers && !roll.upgrades.some(({ isRevived }) => isRevived)) return;
  const due = new Set(unitsDue(read).filter(({ condition }) => condition !== 'busy'));
  const failed = new Set(roll.failedWorkers);
  for (const upgrade of roll.upgrades.filter(({ isRevived, failure }) => isRevived && !failure)) {
    const unit = subjectOf(upgrade, view);
    if (!unit) continue;
    // Another upgrade would forget the failed check, and this run could not repeat it.
    const keepsCheck = upgrade.owesCheck && !poolPolicy(policy, unit.pool).hooks['health-check'];
    const staysAtGates = keepsCheck || (isVerifying(upgrade) && !mayRetry(unit));
    if (!isLeftAsItIs(unit, read) && (staysAtGates || !due.has(unit))) continue;
    failed.add(unit.id);
    dropUpgrades(roll, (other) => other === upgrade);
  }

  const left: string[] = [];
  for (const unit of view.units.filter(({ id }) => failed.has(id))) {
    const upgrade = roll.upgrades.findLast((one) => one.unit === unit.id);
    if (upgrade) {
      if (isPreparing(upgrade)) left.push(unit.id);
    } else if (isLeftAsItIs(unit, read)) {
      if (unit.condition !== 'up') left.push(unit.id);
    } else if (due.has(unit) && mayRetry(unit)) left.push(unit.id);
    else adopt(unit, read, { onlyChecks: due.has(unit), isRevived: true });
  }
  roll.failedWorkers = left.length > 0 ? left : undefined;
}
