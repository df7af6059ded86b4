import { poolPolicy } from '../model/policy.js';
import type { Surge } from '../model/progress.js';
import { duration } from '../model/text.js';
import { needsDrain, subjectOf } from '../roll/flight.js';
import { findBrokenIngress } from '../roll/gates.js';
import type { Tracking } from '../roll/requests.js';
import { retiringIn } from './retire.js';
import { describeWaveWait } from './trouble.js';
import { divide } from './wave.js';

/**
 * A drained worker waits for the other zones, and without its cordon it fills again. That counts as
 * a blocked drain, so that whatever lifts cordons cannot keep a wave going for ever.
 */
export function redoLiftedCordons({ pool }: Surge, tracking: Tracking): void {
  const { roll, view, journal } = tracking;
  for (const flight of retiringIn(pool, tracking)) {
    const unit = subjectOf(flight, view.units);
    if (flight.stage !== 'ready' || !unit?.isSchedulable || !needsDrain(unit, tracking)) continue;
    const why = 'Its node was open to pods again before the worker could be deleted.';
    roll.blocked[unit.id] = { tries: (roll.blocked[unit.id]?.tries ?? 0) + 1, why };
    roll.flights = roll.flights.filter((other) => other !== flight);
    journal.warn(`Worker ${unit.id} has to be drained again. ${why}`);
  }
}

/** Every step drains the waiting workers again, which the rollout's own timer takes for progress. */
export function failIfHeldTooLong(surge: Surge, tracking: Tracking): void {
  const { now, policy, journal } = tracking;
  surge.heldSince = isHeld(surge, tracking) ? (surge.heldSince ?? now) : undefined;
  const { workerTimeout } = poolPolicy(policy, surge.pool);
  if (now - (surge.heldSince ?? now) <= workerTimeout) return;
  journal.fail({
    reason: 'stalled',
    message: `A surge has waited ${duration(workerTimeout)} for ${describeWaveWait(tracking) ?? `pool ${surge.pool}`}. Repair that, then run the workflow again.`,
  });
}

/** New workers have a timeout of their own, and health means little while the master is busy. */
function isHeld(surge: Surge, tracking: Tracking): boolean {
  const { roll, view, settling } = tracking;
  const isBuilding = roll.flights.some(({ pool, role }) => pool === surge.pool && role === 'added');
  if (surge.undo || isBuilding || settling || view.master.state === 'busy') return false;
  return !divide(surge, tracking).isCovered || findBrokenIngress([], tracking).length > 0;
}
