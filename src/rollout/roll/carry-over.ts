import type { Roll } from '../model/progress.js';
import { isOfSurge, isPreparing } from './flight.js';

/** The part of a record that describes the cluster, and so outlives the rollout that wrote it. */
export function leftoversOf(roll: Roll) {
  const { surges, accounted, cleared, failedWorkers, unproven } = roll;
  const flights = roll.flights.filter((flight) => !isPreparing(flight));
  return structuredClone({ flights, surges, accounted, cleared, failedWorkers, unproven });
}

export function hasLeftovers({
  flights,
  surges,
  failedWorkers = [],
  unproven = [],
}: Roll): boolean {
  return flights.length + surges.length + failedWorkers.length + unproven.length > 0;
}

/** A worker that failed gets another chance, and has to pass before another goes. */
export function reviveFailures(roll: Roll): void {
  // A patch that has come out since may be the remedy.
  if (roll.flights.some(({ failure }) => failure)) roll.floors = [];
  for (const flight of roll.flights.filter(({ failure }) => failure)) {
    Object.assign(flight, {
      failure: undefined,
      check: undefined,
      isRevived: true,
      mustPass: true,
    });
  }
  Object.assign(roll, {
    misses: 0,
    retries: 0,
    blocked: {},
    ingress: [],
    masterRequest: undefined,
  });
}

/**
 * Time in which no step watched says nothing of a worker being stuck, so its timeout starts again.
 * It may have been failing all along, so no other worker goes meanwhile.
 */
export function restartFlights(roll: Roll, now: number): void {
  delete roll.timeSpent;
  for (const flight of roll.flights) {
    Object.assign(flight, { at: now, movedAt: undefined, upAt: flight.upAt && now });
    if (!isPreparing(flight) && !isOfSurge(flight)) flight.mustPass = true;
  }
}

/** A person who takes the health check out of a rollout no longer asks for it. */
export function waiveChecks({ flights }: Roll): void {
  for (const flight of flights) if (flight.owesCheck === 'own') delete flight.owesCheck;
}

/** After this long, a pool of the size that a wave only announced may be somebody else's work. */
const LIFE_OF_ANNOUNCEMENT = 3 * 3_600_000;

/** A wave is recorded before its pool grows, so a step that died may have sent that request. */
export function expectUnrecordedGrowth({ surges }: Roll, now: number): void {
  for (const surge of surges.filter(({ stage }) => stage === 'growing')) {
    const { grownAt, openedAt = now, size } = surge;
    const isStale = grownAt === undefined && now - openedAt > LIFE_OF_ANNOUNCEMENT;
    surge.request = isStale ? undefined : { answer: 'unknown', at: now, seen: false, size };
  }
}
