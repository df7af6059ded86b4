import type { ClusterView, Unit } from '../../model/cluster.js';
import { exemptionOf, isBehind, unitsDue, type ClusterScope } from '../../model/goal.js';
import { idsUnderWay, subjectOf } from '../../model/groups.js';
import { poolPolicy } from '../../model/policy.js';
import { union } from '../../model/text.js';
import {
  isPreparing,
  isVerifying,
  type Requested,
  type UpgradeFields,
  type Verifying,
} from '../../model/upgrades.js';
import type { ClusterDraft, ClusterRead } from './strategy.js';
import { adopt, dropUpgrades, type Noun } from './upgrades.js';

// Upgrades that have no record of this step: those of a step that died, and those that failed in an
// earlier run. Each has to pass its gates before another unit is taken down.

/** A hook runs for each of them. */
const MAX_CHECKED_AT_ONCE = 20;

export type Adopted = UpgradeFields & { readonly role: 'adopted' } & (
    Requested | (Verifying & { readonly skipsSoak: true })
  );

/** Adds an upgrade that was found, rather than begun, to the record. */
type Follow<U> = (upgrade: Adopted, unit: U) => void;

/** Requests of a step that left no record may still show. */
export function isSettling({ now, progress }: ClusterDraft): boolean {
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
  return (
    read.facts.recovering &&
    looksForRequests(read) &&
    unit.condition === 'up' &&
    hasGates(unit.pool, read) &&
    !isBehind(unit, read) &&
    read.roll.cleared?.includes(unit.id) === false
  );
}

export function adoptUpgrades<U extends Unit>(
  units: readonly U[],
  noun: Noun,
  follow: Follow<U>,
  read: ClusterRead,
): void {
  const underWay = idsUnderWay(read.roll);
  for (const unit of units) {
    if (underWay.has(unit.id) || exemptionOf(unit.pool, read)) continue;
    follow(adopt(unit, read.now), unit);
    read.journal.info(`Following an upgrade of ${noun} ${unit.id} that began earlier.`);
  }
}

/** Any unit that the record has not cleared may be a failed upgrade of a step that left none. */
export function suspectUncleared({ roll, view, progress }: ClusterDraft): void {
  if (!progress.workersInDoubt) return;
  const cleared = new Set(roll.cleared);
  roll.unproven = union(
    roll.unproven,
    view.units.map(({ id }) => id).filter((id) => !cleared.has(id)),
  );
}

export function recordCleared(draft: ClusterDraft): void {
  const { roll, view } = draft;
  const [underWay, before] = [idsUnderWay(roll), new Set(roll.cleared)];
  roll.cleared = view.units
    .filter(({ id, condition }) => !underWay.has(id) && (condition === 'up' || before.has(id)))
    .filter((unit) => !isBehind(unit, draft))
    .map(({ id }) => id);
}

/** An upgrade that asks nothing of the cloud, and ends when its unit has passed the gates. */
function recheck(unit: Unit, now: number): Adopted {
  const upgrade = adopt(unit, now);
  return unit.condition === 'up'
    ? { ...upgrade, stage: 'verify', upAt: now, skipsSoak: true }
    : upgrade;
}

/**
 * Checks the suspects among `units` that have their upgrade. Returns those that the cloud gave up
 * on: they show no new version, and would look like units that are only due.
 */
export function checkSuspects<U extends Unit>(
  mayCheck: (unit: U) => boolean,
  noun: Noun,
  follow: Follow<U>,
  read: ClusterRead<ClusterView<U>>,
): U[] {
  const { roll, view, policy, journal } = read;
  if (!roll.unproven || !read.knowsGoal) return [];
  const [due, unproven, underWay] = [
    new Set(unitsDue(read)),
    new Set(roll.unproven),
    idsUnderWay(roll),
  ];
  const unwatched = view.units
    .filter(({ id, condition }) => due.size > 0 && unproven.has(id) && condition !== 'leaving')
    .filter((unit) => !underWay.has(unit.id) && !exemptionOf(unit.pool, read) && mayCheck(unit));
  const suspects = unwatched.filter((unit) => {
    const hasCheck = poolPolicy(policy, unit.pool).hooks['health-check'] !== undefined;
    return unit.condition === 'busy' || (!due.has(unit) && (unit.condition !== 'up' || hasCheck));
  });
  const room = isSettling(read) ? 0 : Math.max(0, MAX_CHECKED_AT_ONCE - roll.upgrades.length);
  for (const unit of suspects.splice(0, room)) {
    follow(recheck(unit, read.now), unit);
    journal.info(`Checking ${noun} ${unit.id} first, as no checkpoint tells how its upgrade went.`);
  }
  roll.unproven = suspects.length > 0 ? suspects.map(({ id }) => id) : undefined;
  return unwatched.filter((unit) => unit.condition === 'failed' && due.has(unit));
}

/**
 * A unit that failed in an earlier run is upgraded again if it still lacks something and `mayRetry`,
 * and is otherwise watched again. Which of the two holds can change with each plan.
 */
export function trackEarlierFailures<U extends Unit>(
  mayRetry: (unit: U) => boolean,
  follow: Follow<U>,
  read: ClusterRead<ClusterView<U>>,
): void {
  const { roll, view, policy, now } = read;
  if (!roll.failedWorkers && !roll.upgrades.some(({ isRevived }) => isRevived)) return;
  const due = new Set(unitsDue(read));
  const isSkipped = (unit: U) => exemptionOf(unit.pool, read) !== undefined;
  const isDue = (unit: U) => due.has(unit) && unit.condition !== 'busy';
  const retried = new Map(
    roll.upgrades.flatMap((upgrade) => {
      const unit = upgrade.isRevived && !upgrade.failure && subjectOf(upgrade, view);
      if (!unit) return [];
      // Another upgrade would forget the failed check, and this run could not repeat it.
      const keepsCheck = upgrade.owesCheck && !poolPolicy(policy, unit.pool).hooks['health-check'];
      const staysAtGates = keepsCheck || (isVerifying(upgrade) && !mayRetry(unit));
      return isSkipped(unit) || (isDue(unit) && !staysAtGates) ? [[upgrade, unit.id]] : [];
    }),
  );
  dropUpgrades(roll, (upgrade) => retried.has(upgrade));

  const failed = new Set(union(roll.failedWorkers, retried.values()));
  const upgrades = new Map(roll.upgrades.map((upgrade) => [upgrade.unit, upgrade]));
  const left: string[] = [];
  for (const unit of view.units.filter(({ id }) => failed.has(id))) {
    const upgrade = upgrades.get(unit.id);
    if (upgrade) {
      if (isPreparing(upgrade)) left.push(unit.id);
    } else if (isSkipped(unit)) {
      if (unit.condition !== 'up') left.push(unit.id);
    } else if (isDue(unit) && mayRetry(unit)) left.push(unit.id);
    else follow({ ...(isDue(unit) ? recheck : adopt)(unit, now), isRevived: true }, unit);
  }
  roll.failedWorkers = left.length > 0 ? left : undefined;
}
