import type { Unit } from '../cluster.js';
import type { Flight, Roll } from '../progress.js';
import { formatVersion } from '../version.js';
import { duration } from '../words.js';
import { groupsOf, idsInFlight, inGroup } from './capacity.js';
import { countMiss, neverSurfaced, type Tracking } from './requests.js';

function revisionOf({ version, operatingSystem }: Unit): string {
  return [version ? formatVersion(version) : 'no version', operatingSystem]
    .filter(Boolean)
    .join(' with ');
}

/** `peers` are the workers that cannot be this unit's successor. */
export function openFlight(
  roll: Roll,
  unit: Unit,
  role: Flight['role'],
  peers: readonly Unit[],
  now: number,
): void {
  const adopted = role === 'adopted';
  const { id, pool, zone } = unit;
  const answer = adopted ? 'accepted' : 'sending';
  const from = adopted ? '' : revisionOf(unit);
  roll.flights.push({ unit: id, pool, zone, from, role, answer, at: now, seen: adopted });
  const peerIds = peers.filter(inGroup(unit)).map((peer) => peer.id);
  roll.accounted = [...new Set([...roll.accounted, id, ...peerIds])];
}

/** Takes on upgrades that a step which died may have started without recording them. */
export function adoptFlights(tracking: Tracking): void {
  const { roll, view, now, journal } = tracking;
  const settled = view.units.filter((unit) => unit.condition !== 'busy');
  // A leaving worker goes first, so that one being built can count as its successor.
  for (const condition of ['leaving', 'busy']) {
    claimSuccessors(tracking);
    const inFlight = idsInFlight(roll);
    for (const unit of view.units) {
      if (unit.condition !== condition || inFlight.has(unit.id)) continue;
      openFlight(roll, unit, 'adopted', settled, now);
      journal.note(`Worker ${unit.id} is already being upgraded; following it.`);
    }
  }
}

export function trackFlights(tracking: Tracking): void {
  const { roll, view } = tracking;
  claimSuccessors(tracking);
  roll.flights = roll.flights.filter((flight) => !hasEnded(flight, tracking));
  const listed = new Set(view.units.map((unit) => unit.id));
  roll.accounted = roll.flights.length > 0 ? roll.accounted.filter((id) => listed.has(id)) : [];
}

/** The worker that a flight now concerns: the original while it stays, then its successor. */
export function subjectOf(flight: Flight, units: readonly Unit[]): Unit | undefined {
  const staying = (id?: string) => units.find((u) => u.id === id && u.condition !== 'leaving');
  return staying(flight.unit) ?? staying(flight.successor);
}

/** The cloud links no worker to its predecessor, so any newcomer to the pool and zone will do. */
function claimSuccessors({ roll, view }: Tracking): void {
  for (const flight of roll.flights) {
    if (subjectOf(flight, view.units)) continue;
    const newcomers = view.units
      .filter(inGroup(flight))
      .filter(({ id, condition }) => condition !== 'leaving' && !roll.accounted.includes(id));
    const successor = newcomers.find((unit) => unit.condition === 'up') ?? newcomers[0];
    flight.successor = successor?.id;
    if (successor) roll.accounted.push(successor.id);
  }
}

function hasEnded(flight: Flight, tracking: Tracking): boolean {
  const { roll, view, now, policy, journal } = tracking;
  if (flight.answer === 'sending') return false;
  const subject = subjectOf(flight, view.units);
  const replaced = subject?.id !== flight.unit;
  const changed = subject !== undefined && revisionOf(subject) !== flight.from;
  if (!flight.seen && (replaced || changed || subject.condition === 'busy')) {
    flight.seen = true;
    roll.misses = 0;
  }

  if (subject?.condition === 'up' && changed) return land(flight, subject, tracking);
  if (!subject && isSurplus(flight, tracking)) {
    journal.advance(`Worker ${flight.unit} is gone, and pool ${flight.pool} no longer needs it.`);
    return true;
  }
  if (flight.answer === 'unknown' && neverSurfaced(flight, tracking)) {
    countMiss(`The request to upgrade worker ${flight.unit} did not arrive`, tracking);
    return true;
  }

  const fail = (failure: string) => {
    if (flight.failure) return;
    flight.failure = failure;
    journal.warn(`The upgrade of worker ${flight.unit} failed: ${failure}.`);
  };
  if (subject?.condition === 'failed' && flight.seen) {
    fail(`${subject.id} reads "${subject.detail}"`);
  } else if (subject?.condition === 'up' && replaced) {
    fail(`its replacement ${subject.id} still runs ${flight.from}`);
  } else if (now - flight.at > policy.workerTimeout) {
    const state = subject
      ? `${subject.id} reads "${subject.detail}" and runs ${revisionOf(subject)}`
      : 'no replacement has appeared';
    fail(`after the worker-timeout of ${duration(policy.workerTimeout)}, ${state}`);
  }
  return false;
}

function land(flight: Flight, subject: Unit, { roll, now, journal }: Tracking): true {
  if (flight.role !== 'adopted') {
    roll.upgraded++;
    roll.timeSpent += now - flight.at;
  }
  const who = subject.id === flight.unit ? '' : `, which replaces ${flight.unit},`;
  journal.advance(
    `Worker ${subject.id}${who} is healthy on ${revisionOf(subject)} after ${duration(now - flight.at)}.`,
  );
  return true;
}

/** The pool shrank, so no successor will come. */
function isSurplus(flight: Flight, tracking: Tracking): boolean {
  const group = groupsOf(tracking).find(inGroup(flight));
  const isFull = !group || group.present.length >= group.wanted;
  flight.surplusSince = isFull ? (flight.surplusSince ?? tracking.now) : undefined;
  return isFull && tracking.now - (flight.surplusSince ?? 0) >= tracking.policy.settleTime;
}
