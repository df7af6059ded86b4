import type { Unit } from '../model/cluster.js';
import { exemptionOf, nameOf, unitsDue, type ClusterScope } from '../model/goal.js';
import { limitOf, poolPolicy } from '../model/policy.js';
import type { Upgrade } from '../model/progress.js';
import { surgeOf, usesSurge } from '../surge/pools.js';
import { idsInFlight } from './capacity.js';
import { isPreparing, openFlight, subjectOf } from './flight.js';
import type { Tracking } from './requests.js';

/** A hook runs for each of them. */
const MAX_CHECKED_AT_ONCE = 20;

/** More workers have failed, or may have, than `max-failures` allows. Only they may be touched. */
export function isHeldByFailures({ roll, policy }: ClusterScope): boolean {
  const { failedWorkers = [], unproven = [] } = roll;
  const flights = roll.flights.filter(({ failure, mustPass }) => failure ?? mustPass);
  const workers = new Set([...flights.map(({ unit }) => unit), ...failedWorkers, ...unproven]);
  return workers.size > policy.maxFailures;
}

/** Any worker that the record has not cleared may be a failed upgrade of a step that left none. */
export function suspectUncleared({ roll, view }: ClusterScope): void {
  if (view.pacedBy === 'terraform') return;
  const cleared = new Set(roll.cleared);
  const ids = view.units.map(({ id }) => id).filter((id) => !cleared.has(id));
  roll.unproven = [...new Set([...(roll.unproven ?? []), ...ids])];
}

/** A flight that asks nothing of the cloud, and ends when its worker has passed the gates. */
function openCheck(unit: Unit, tracking: Tracking): Upgrade {
  const flight = openFlight(unit, 'adopted', tracking, tracking.now);
  if (unit.condition === 'up')
    Object.assign(flight, { stage: 'verify', upAt: tracking.now, skipsSoak: true });
  return flight;
}

/** A suspect that has its upgrade must be healthy, and pass its health check, before another goes. */
export function checkSuspects(tracking: Tracking): void {
  const { roll, view, policy, journal, settling, knowsGoal } = tracking;
  if (!roll.unproven || !knowsGoal) return;
  const [due, unproven] = [new Set(unitsDue(tracking)), new Set(roll.unproven)];
  const inFlight = idsInFlight(roll);
  const unwatched = view.units.filter(
    ({ id, pool, condition }) =>
      due.size > 0 &&
      unproven.has(id) &&
      condition !== 'leaving' &&
      !inFlight.has(id) &&
      !(exemptionOf(pool, tracking) ?? surgeOf(pool, roll)),
  );
  // A worker that the cloud gave up on shows no new version, so it looks like one that is only due.
  const failed = unwatched.filter((unit) => unit.condition === 'failed' && due.has(unit));
  if (failed.length > 0 && view.pacedBy === 'action')
    roll.failedWorkers = [
      ...new Set([...(roll.failedWorkers ?? []), ...failed.map(({ id }) => id)]),
    ];

  const needsCheck = (unit: Unit) => {
    // A cloud that paces nodes has its busy pools followed anyway.
    if (unit.condition === 'busy') return view.pacedBy === 'action';
    const hasCheck = poolPolicy(policy, unit.pool).hooks['health-check'] !== undefined;
    return !due.has(unit) && (unit.condition !== 'up' || hasCheck);
  };
  const suspects = unwatched.filter(needsCheck);
  const room = settling ? 0 : Math.max(0, MAX_CHECKED_AT_ONCE - roll.flights.length);
  for (const unit of suspects.splice(0, room)) {
    openCheck(unit, tracking);
    journal.note(
      `Checking ${nameOf(unit.id, view)} first, as no checkpoint tells how its upgrade went.`,
    );
  }
  roll.unproven = suspects.length > 0 ? suspects.map(({ id }) => id) : undefined;
}

/**
 * A worker that failed in an earlier run is upgraded again if it still lacks something, and is
 * otherwise watched again. Which of the two holds can change with each plan.
 */
export function trackFailedWorkers(tracking: Tracking): void {
  const { roll, view, now } = tracking;
  if (!roll.failedWorkers && !roll.flights.some(({ isRevived }) => isRevived)) return;
  const due = new Set(unitsDue(tracking));
  const isSkipped = (unit: Unit) => exemptionOf(unit.pool, tracking) !== undefined;
  const failed = new Set(roll.failedWorkers);
  roll.flights = roll.flights.filter((flight) => {
    const unit = flight.isRevived && !flight.failure ? subjectOf(flight, view.units) : undefined;
    // Another upgrade would lose the memory of the check, and nothing here could run it.
    const mayGo =
      !flight.owesCheck || poolPolicy(tracking.policy, flight.pool).hooks['health-check'];
    const staysAtGates = unit && flight.upAt !== undefined && needsWave(unit, tracking);
    const isRetried =
      unit &&
      (isSkipped(unit) || (mayGo && !staysAtGates && due.has(unit) && unit.condition !== 'busy'));
    if (isRetried) failed.add(unit.id);
    return !isRetried;
  });

  const flights = new Map(roll.flights.map((flight) => [flight.unit, flight]));
  const left: string[] = [];
  for (const unit of view.units.filter(({ id }) => failed.has(id))) {
    const flight = flights.get(unit.id);
    const isBeingRenewed = unit.condition === 'busy' || unit.condition === 'leaving';
    if (flight) {
      if (isPreparing(flight)) left.push(unit.id);
    } else if (isSkipped(unit)) {
      if (unit.condition !== 'up') left.push(unit.id);
    } else if (due.has(unit) && !isBeingRenewed) {
      if (needsWave(unit, tracking)) openCheck(unit, tracking).isRevived = true;
      else left.push(unit.id);
    } else openFlight(unit, 'adopted', tracking, now).isRevived = true;
  }
  roll.failedWorkers = left.length > 0 ? left : undefined;
}

/** Where no serving worker may go down, only a wave can replace one, so it has to pass as it is. */
function needsWave({ pool, condition }: Unit, scope: ClusterScope): boolean {
  const { policy, view } = scope;
  const allowsNone = [policy, poolPolicy(policy, pool)].some(
    ({ maxUnavailable }) => limitOf(maxUnavailable, view.units.length) === 0,
  );
  return condition === 'up' && allowsNone && usesSurge(pool, scope);
}
