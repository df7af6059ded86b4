import type { Unit } from '../model/cluster.js';
import { exemptionOf, hasSettings, isBehind, nameOf } from '../model/goal.js';
import { poolPolicy } from '../model/policy.js';
import type { Upgrade } from '../model/progress.js';
import { duration, sentence } from '../model/text.js';
import { compareVersions } from '../model/version.js';
import { surgeOf } from '../surge/pools.js';
import { barOf, recordBar } from './bars.js';
import { groupsOf, idsInFlight, inGroup } from './capacity.js';
import { recordTiming } from './estimate.js';
import { isOfSurge, isPreparing, openFlight, revisionOf, subjectOf } from './flight.js';
import { findBrokenIngress, hasGates, passGates } from './gates.js';
import { countMiss, failFlight, neverSurfaced, type Tracking } from './requests.js';
import { isDownAlready } from './schedule.js';

/** Takes on upgrades that are under way without a record, as a step that died leaves them. */
export function adoptFlights(tracking: Tracking): void {
  const { roll, view, now, journal, adopts } = tracking;
  // One that finished unrecorded has still to pass its hooks and gates.
  const isUnchecked = (unit: Unit) =>
    unit.condition === 'up' &&
    hasGates(unit.pool, tracking) &&
    !isBehind(unit, tracking) &&
    roll.cleared?.includes(unit.id) === false;
  // A leaving worker goes first, so that one being built can count as its successor.
  const kinds = [
    (unit: Unit) => unit.condition === 'leaving' && !unit.workers,
    (unit: Unit) => unit.condition === 'busy' && !mayBeOtherWork(unit),
    (unit: Unit) => adopts === 'all' && isUnchecked(unit),
  ];
  for (const isOfKind of kinds) {
    claimSuccessors(tracking);
    const inFlight = idsInFlight(roll);
    for (const unit of view.units.filter(isOfKind)) {
      if (inFlight.has(unit.id) || exemptionOf(unit.pool, tracking)) continue;
      if (surgeOf(unit.pool, roll)) continue;
      // With no record at all it may be anybody's upgrade, so it is followed only for its gates.
      if (view.pacedBy === 'action' && adopts !== 'all' && !hasGates(unit.pool, tracking)) continue;
      openFlight(unit, 'adopted', tracking, now);
      journal.note(`Following an upgrade of ${nameOf(unit.id, view)} that began earlier.`);
    }
  }
}

/** A resize or an edit makes a pool busy too, but counts no nodes. */
function mayBeOtherWork(unit: Unit | undefined): boolean {
  return unit?.workers !== undefined && unit.isQueued === true;
}

export function trackFlights(tracking: Tracking): void {
  const { roll, view } = tracking;
  claimSuccessors(tracking);
  roll.flights = roll.flights.filter((flight) => !hasEnded(flight, tracking));
  const listed = new Set(view.units.map((unit) => unit.id));
  roll.accounted = roll.flights.length > 0 ? roll.accounted.filter((id) => listed.has(id)) : [];
}

/** The cloud links no worker to its predecessor, so any newcomer to the pool and zone will do. */
function claimSuccessors({ roll, view }: Tracking): void {
  for (const flight of roll.flights) {
    if (isPreparing(flight) || isOfSurge(flight) || subjectOf(flight, view.units)) continue;
    const newcomers = view.units
      .filter(inGroup(flight))
      .filter(({ id, condition }) => condition !== 'leaving' && !roll.accounted.includes(id));
    const successor = newcomers.find((unit) => unit.condition === 'up') ?? newcomers[0];
    flight.successor = successor?.id;
    if (successor) roll.accounted.push(successor.id);
  }
}

function hasEnded(flight: Upgrade, tracking: Tracking): boolean {
  const { view, journal } = tracking;
  const subject = subjectOf(flight, view.units);
  if (isOfSurge(flight) && !subject) return true;
  if (flight.role === 'retiring') return false;
  if (isPreparing(flight)) {
    // A worker that has recovered is no longer free to take down.
    if (flight.role === 'repair' && subject && !isDownAlready(subject)) flight.role = 'regular';
    if (subject && subject.condition !== 'busy' && revisionOf(subject, view) === flight.from)
      return false;
    // A step that died may have sent the request after the checkpoint was saved.
    Object.assign(flight, {
      stage: 'upgrade',
      answer: 'accepted',
      role: 'adopted',
      mustPass: true,
      at: tracking.now,
    });
    if (subject) return hasEnded(flight, tracking);
    const peers = view.units.filter((unit) => unit.condition === 'up').map(({ id }) => id);
    tracking.roll.accounted = [...new Set([...tracking.roll.accounted, ...peers])];
    return false;
  }
  if (flight.answer === 'sending') return false;
  if (!subject && isSurplus(flight, tracking)) {
    journal.advance(`${sentence(nameOf(flight.unit, view))} is gone, and is no longer needed.`);
    return true;
  }
  // A successor that the pool does not want is not overdue.
  if (!subject && flight.surplusSince !== undefined) return false;
  if (flight.stage === 'upgrade') trackUpgrade(flight, subject, tracking);
  // What kept the pool busy was no upgrade, so the pool is due as before.
  if (flight.role === 'adopted' && !flight.seen && subject?.workers && subject.condition === 'up')
    return true;
  if (flight.stage === 'after-worker' || flight.stage === 'verify') {
    if (passGates(flight, subject, tracking) && subject) return land(flight, subject, tracking);
  }
  return mayTryAgain(flight, tracking);
}

function trackUpgrade(flight: Upgrade, subject: Unit | undefined, tracking: Tracking): void {
  const { roll, view, now, policy } = tracking;
  const replaced = subject?.id !== flight.unit;
  const changed = subject !== undefined && revisionOf(subject, view) !== flight.from;
  const isBusy = subject?.condition === 'busy';
  const isUnconfirmed = flight.role === 'adopted' || flight.answer === 'unknown';
  const isUnderWay = isBusy && !(isUnconfirmed && mayBeOtherWork(subject));
  if (!flight.seen && (replaced || changed || isUnderWay)) {
    flight.seen = true;
    roll.misses = 0;
  }
  if (flight.isQueued && !subject?.isQueued) flight.movedAt = now;
  flight.isQueued = subject?.isQueued;
  const hasSurfaced = now - flight.at >= policy.settleTime;
  const fail = (text: string) => failFlight(flight, 'worker-failed', text, tracking);

  const isBack = subject?.condition === 'up' && flight.seen;
  const isRight =
    isBack &&
    changed &&
    compareVersions(subject.version ?? [], flight.to) >= 0 &&
    hasSettings(subject, flight.settings);
  // The parts of one read are not of one moment, so a wrong version has to last.
  flight.wrongSince = isBack && !isRight ? (flight.wrongSince ?? now) : undefined;
  if (isBack && !isRight && now - (flight.wrongSince ?? now) >= policy.settleTime) {
    const why = subject.workers && !subject.version ? `: ${subject.detail}` : '';
    return fail(`${subject.id} came back on ${revisionOf(subject, view)}${why}`);
  }
  if (isRight) {
    // A pool shows its new version before its operation shows, so that alone proves nothing.
    if (view.nodesProblem || (view.pacedBy === 'cloud' && view.caveat && !hasSurfaced)) return;
    const hook = view.pacedBy === 'action' && poolPolicy(policy, flight.pool).hooks['after-worker'];
    Object.assign(flight, {
      stage: hook ? 'after-worker' : 'verify',
      upAt: now,
      failure: undefined,
    });
    // The cloud's queue has moved, so neither those in it nor those that await them are overdue.
    for (const other of roll.flights) {
      const awaitsIngress = other.upAt !== undefined && !other.sawIngress;
      if (awaitsIngress || other.isQueued) other.movedAt = now;
    }
    roll.pace.backAt = now;
    if (findBrokenIngress([], tracking).length > 0) roll.pace.isInBatches = true;
    return;
  }
  if (flight.answer === 'unknown' && !isBusy && neverSurfaced(flight, tracking)) {
    Object.assign(flight, { stage: 'ready', answer: 'sending' });
    return countMiss(
      `The request to upgrade ${nameOf(flight.unit, view)} did not arrive`,
      tracking,
    );
  }
  if (subject?.condition === 'failed' && (flight.seen || hasSurfaced)) {
    return fail(`${subject.id} reads "${subject.detail}"`);
  }
  if (subject) restartOnProgress(flight, subject, tracking);
  const timeout = poolPolicy(policy, flight.pool).workerTimeout;
  // A cloud does not announce every pause that a pool's settings ask for.
  const pauses = view.pools.find(({ name }) => name === flight.pool)?.pace?.extra ?? 0;
  if (now - (flight.movedAt ?? flight.at) <= timeout + pauses) return;
  const state = subject
    ? `${subject.id} reads "${subject.detail}" and runs ${revisionOf(subject, view)}`
    : 'no replacement has appeared';
  fail(`after the worker-timeout of ${duration(timeout)}, ${state}`);
}

/** The timeout of a pool counts from the last of its nodes that finished. */
function restartOnProgress(flight: Upgrade, subject: Unit, { now, view, journal }: Tracking): void {
  if ((subject.restsUntil ?? 0) > now) flight.movedAt = subject.restsUntil;
  if (!subject.workers || subject.condition !== 'busy' || subject.detail === flight.lastDetail)
    return;
  Object.assign(flight, {
    lastDetail: subject.detail,
    movedAt: Math.max(now, flight.movedAt ?? 0),
  });
  journal.advance(`${sentence(nameOf(subject.id, view))}: ${subject.detail}.`);
}

function land(flight: Upgrade, subject: Unit, { roll, view, now, journal }: Tracking): true {
  if (flight.role !== 'adopted') {
    roll.proof.passed++;
    roll.upgraded++;
    recordTiming(flight, roll, now);
  }
  (roll.cleared ??= []).push(subject.id);
  recordBar(roll, barOf(flight, view, now));
  const who = subject.id === flight.unit ? '' : `, which replaces ${flight.unit},`;
  journal.advance(
    `${sentence(nameOf(subject.id, view))}${who} is healthy on ${revisionOf(subject, view)} after ${duration(now - flight.at)}.`,
  );
  return true;
}

/** A pool's upgrade picks up where it failed, so it is sent again while max-failures allows. */
function mayTryAgain(flight: Upgrade, { roll, view, policy }: Tracking): boolean {
  const failed = view.pacedBy === 'cloud' && flight.failure?.reason === 'worker-failed';
  if (!failed || roll.retries >= policy.maxFailures) return false;
  roll.retries++;
  return true;
}

/** The pool shrank, so no successor will come. */
function isSurplus(flight: Upgrade, tracking: Tracking): boolean {
  const group = groupsOf(tracking).find(inGroup(flight));
  const isFull = !group || group.present.length >= group.wanted;
  flight.surplusSince = isFull ? (flight.surplusSince ?? tracking.now) : undefined;
  return isFull && tracking.now - (flight.surplusSince ?? 0) >= tracking.policy.settleTime;
}
