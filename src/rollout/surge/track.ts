import { exemptionOf, unitsDue, type ClusterScope } from '../model/goal.js';
import type { Roll, Surge } from '../model/progress.js';
import { listOf, perZone } from '../model/text.js';
import { minorOf } from '../model/version.js';
import { openFlight } from '../roll/flight.js';
import { countMiss, neverSurfaced, type Tracking } from '../roll/requests.js';
import { yieldToOthers } from './ownership.js';
import { resizingOf, zonesOf } from './pools.js';
import { failIfHeldTooLong, redoLiftedCordons } from './setbacks.js';

/** The pool's live size tells how far a wave has come, whatever a step that died got done. */
export function trackSurges(tracking: Tracking): void {
  const { roll } = tracking;
  const over = roll.surges.filter((surge) => hasEnded(surge, tracking));
  for (const surge of over) closeSurge(surge.pool, tracking);
}

/** From now on the wave is undone, so its new workers owe no gate. */
export function turnBack(surge: Surge, way: NonNullable<Surge['undo']>, roll: Roll): void {
  surge.undo ??= way;
  roll.flights = roll.flights.filter(({ pool, role }) => pool !== surge.pool || role !== 'added');
}

export function closeSurge(pool: string, scope: ClusterScope): void {
  const { roll } = scope;
  roll.surges = roll.surges.filter((surge) => surge.pool !== pool);
  roll.flights = roll.flights.filter((one) => one.pool !== pool || one.role !== 'retiring');
}

function hasEnded(surge: Surge, tracking: Tracking): boolean {
  const { roll, settling } = tracking;
  const { pool, base } = surge;
  const { size, key } = resizingOf(pool, tracking) ?? {};
  if (size === undefined || key !== surge.key || yieldToOthers(surge, tracking)) return true;
  trackResize(surge, size, tracking);
  if (size > base) {
    if (!surge.request) surge.stage = 'grown';
    if (exemptionOf(pool, tracking)) turnBack(surge, 'back', roll);
    followNewcomers(surge, tracking);
    resendLostRemovals(surge, tracking);
    redoLiftedCordons(surge, tracking);
    failIfHeldTooLong(surge, tracking);
    return false;
  }
  if (surge.stage === 'growing') return false;
  surge.stage = 'shrinking';
  surge.isBack = true;
  // A step that died may have sent more requests.
  return !settling && hasShrunk(surge, tracking);
}

function trackResize(surge: Surge, size: number, tracking: Tracking): void {
  const { request, pool } = surge;
  if (!request || request.answer === 'sending') return;
  if (request.size === size) {
    delete surge.request;
    tracking.roll.misses = 0;
  } else if (neverSurfaced(request, tracking)) {
    delete surge.request;
    countMiss(`The new size of pool ${pool} does not show`, tracking);
  }
}

function followNewcomers(surge: Surge, tracking: Tracking): void {
  const { view, now, policy } = tracking;
  const known = new Set([...surge.originals, ...surge.added]);
  for (const unit of view.units) {
    if (unit.pool !== surge.pool || unit.condition === 'leaving' || known.has(unit.id)) continue;
    surge.added.push(unit.id);
    if (surge.undo) continue;
    Object.assign(openFlight(unit, 'added', tracking, now), {
      to: minorOf(view.master.version),
      since: surge.grownAt ?? now,
      isWatched: policy.continueBy === 'dispatch' && surge.grownAt !== undefined,
    });
  }
}

function resendLostRemovals({ pool, request }: Surge, tracking: Tracking): void {
  if (request) return;
  for (const flight of tracking.roll.flights) {
    const wasSent =
      flight.pool === pool && flight.role === 'retiring' && flight.stage === 'upgrade';
    if (!wasSent || !neverSurfaced(flight, tracking)) continue;
    flight.stage = 'ready';
    countMiss(`The removal of worker ${flight.unit} does not show`, tracking);
  }
}

function hasShrunk(surge: Surge, tracking: Tracking): boolean {
  const { pool, base, keepers } = surge;
  const { roll, view, journal } = tracking;
  const units = view.units.filter((unit) => unit.pool === pool);
  const isOversized = zonesOf(pool, tracking).some(({ present }) => present.length > base);
  if (isOversized || units.some(({ condition }) => condition === 'leaving')) return false;

  journal.advance(`Pool ${pool} of ${view.name} is back at ${perZone(base)}.`);
  if (roll.pace.backAt !== undefined) roll.pace.retirement = tracking.now - roll.pace.backAt;
  const listed = new Set(units.map(({ id }) => id));
  const lost = keepers.filter((id) => !listed.has(id));
  if (lost.length > 0) {
    roll.unsurgeable.push(pool);
    journal.warn(
      `The cloud removed ${listOf(lost)} from pool ${pool}, instead of the workers that had been drained. The rest of that pool is rolled without surge.`,
    );
  } else if (wasInVain(surge, listed, tracking)) {
    roll.unsurgeable.push(pool);
    journal.warn(
      `Pool ${pool} of ${view.name} is rolled without surge: a wave left it no newer than it was.`,
    );
  }
  return true;
}

/** The shrink took the new workers, or they came outdated. Every later wave would do the same. */
function wasInVain({ added, keepers, undo }: Surge, listed: Set<string>, scope: Tracking): boolean {
  if (undo || keepers.length === 0) return false;
  const due = new Set(unitsDue(scope).map(({ id }) => id));
  return added.every((id) => !listed.has(id) || due.has(id));
}
