import type { Problem } from '../model/failure.js';
import { masterIsBehind, nameOf, showVersion, type ClusterScope } from '../model/goal.js';
import { waitsOf } from '../model/policy.js';
import type { PendingRequest, Upgrade } from '../model/progress.js';
import { duration } from '../model/text.js';
import { compareVersions } from '../model/version.js';

/** One read of a cluster being worked into the record. `roll` is a draft, free to change. */
export interface Tracking extends ClusterScope {
  readonly now: number;
  readonly journal: Journal;
  /** No plan is due that could change which workers are behind. */
  readonly knowsGoal: boolean;
  /** Requests of a step that left no record may still surface. */
  readonly settling: boolean;
  /** Which upgrades of workers are followed although there is no record of them. */
  readonly adopts?: 'all' | 'gated';
}

export interface Journal {
  note(text: string): void;
  /** A note that also counts as progress. */
  advance(text: string): void;
  warn(text: string): void;
  fail(problem: Problem): void;
}

const MAX_MISSES = 6;
/** Spread over the time that a master is given. */
const MASTER_RETRIES = 12;

/** The cloud has had its time to show the request, and has not. */
export function neverSurfaced(request: PendingRequest, { now, policy }: Tracking): boolean {
  return request.answer !== 'sending' && !request.seen && now - request.at >= policy.settleTime;
}

/** Backs off after a request that had no effect, and gives up after several in a row. */
export function countMiss(
  what: string,
  { roll, policy, now, journal }: Omit<Tracking, 'knowsGoal' | 'settling'>,
): void {
  // Requests that were sent together miss together.
  if (now >= roll.retryAt) {
    roll.retryAt = now + policy.pollInterval * 2 ** roll.misses;
    roll.misses++;
  }
  if (roll.misses < MAX_MISSES) return journal.note(`${what}. It will be sent again.`);
  journal.fail({
    reason: 'cloud-error',
    message: `${what}. That makes ${MAX_MISSES} tries in a row without effect on ${roll.cluster.name}. Check the cloud's status, then run the workflow again.`,
  });
}

export function failFlight(
  flight: Upgrade,
  reason: 'worker-failed' | 'unhealthy',
  text: string,
  { roll, view, journal }: Tracking,
): void {
  if (flight.failure) return;
  // What a failed worker has taken down with it would otherwise fail every worker after it.
  const isHealthy = (id: string) =>
    view.loadBalancers?.some((one) => one.id === id && one.state === 'healthy');
  const broken = roll.ingress.filter((id) => !isHealthy(id));
  flight.brokenIngress = [...(flight.brokenIngress ?? []), ...broken];
  roll.ingress = roll.ingress.filter(isHealthy);
  flight.failure = { reason, text };
  journal.warn(`The upgrade of ${nameOf(flight.unit, view)} failed: ${text}.`);
}

export function trackMaster(tracking: Tracking): void {
  const { roll, view, now, policy, journal } = tracking;
  const request = roll.masterRequest;
  if (!masterIsBehind(tracking)) delete roll.masterCancelledSince;
  if (!request || request.answer === 'sending') return;
  const { master, name } = view;
  const target = showVersion(request.version, view);
  const fail = (what: string) =>
    journal.fail({
      reason: 'master-failed',
      message: `The upgrade of the master of ${name} to ${target} ${what}. The cloud says: ${master.detail}. Remove the cause, then run the workflow again.`,
    });

  if (master.state === 'busy') {
    request.seen = true;
    roll.misses = 0;
    const limit = waitsOf(policy).master;
    if (now - request.at > limit) fail(`has not finished in ${duration(limit)}`);
  } else if (master.state !== 'failed' && compareVersions(master.version, request.version) >= 0) {
    delete roll.masterRequest;
    delete roll.masterCancelledSince;
    journal.advance(`The master of ${name} is now on ${showVersion(master.version, view)}.`);
  } else if (master.wasPostponed && (request.seen || neverSurfaced(request, tracking))) {
    const { master: limit } = waitsOf(policy);
    const pause = limit / MASTER_RETRIES;
    roll.masterCancelledSince ??= now;
    delete roll.masterRequest;
    if (now - roll.masterCancelledSince > limit) {
      delete roll.masterCancelledSince;
      return fail(`has been cancelled for ${duration(limit)}`);
    }
    roll.retryAt = now + pause;
    journal.note(
      `The cloud cancelled the upgrade of the master of ${name}: ${master.detail}. It will be sent again in ${duration(pause)}.`,
    );
  } else if (master.state === 'failed' && request.seen) {
    fail('failed');
  } else if (request.seen) {
    // A master can read as ready between the request and the work, so give it time again.
    Object.assign(request, { seen: false, at: now });
  } else if (neverSurfaced(request, tracking)) {
    // A failure from an earlier attempt stays on show until the new request surfaces.
    if (master.state === 'failed') return fail('failed');
    if (request.answer === 'accepted') return fail('was accepted, but did not happen');
    delete roll.masterRequest;
    countMiss(`The request to upgrade the master of ${name} did not arrive`, tracking);
  }
}

export function trackPool(tracking: Tracking): void {
  const { roll, view, journal } = tracking;
  const request = roll.poolRequest;
  if (!request) return;
  const pool = view.pools.find(({ name }) => name === request.pool);
  if (!pool || pool.settings[request.name] === request.value) {
    delete roll.poolRequest;
    roll.misses = 0;
    journal.advance(`Pool ${request.pool} of ${view.name} now has ${request.value}.`);
  } else if (!view.busyWith && neverSurfaced(request, tracking)) {
    delete roll.poolRequest;
    countMiss(`The new ${request.name} of pool ${request.pool} does not show`, tracking);
  }
}
