import { idsOf, poolOf } from '../../../model/cluster.js';
import { exemptionOf, unitsDue } from '../../../model/goal.js';
import { subjectOf, zonesOf } from '../../../model/groups.js';
import { poolPolicy } from '../../../model/policy.js';
import { isDraining } from '../../../model/status.js';
import { duration, listOf, perZone } from '../../../model/text.js';
import { minorOf } from '../../../model/version.js';
import { foundUnderWay, isSettling } from '../../common/recovery.js';
import { countMiss, neverShowed } from '../../common/requests.js';
import { findBrokenIngress } from '../../common/stages.js';
import { REPAIR_WORKLOADS } from '../../common/waits.js';
import type { NodesRead } from '../worker/events.js';
import { isAdded } from '../worker/retirement.js';
import { needsDrain, recordBlockedDrain } from '../worker/tasks.js';
import { findOutsideChange, namesItsWorkers, recordOutsideChange } from './ownership.js';
import {
  hasLeavingWorkers,
  resizingOf,
  retiringIn,
  workersOf,
  type Surge,
  type SurgeDraft,
} from './pools.js';
import { applyToRetirement, closeWave, stopSurging, undoWave } from './record.js';
import { describeWaveWait, findHarmOfWave, planShrink } from './wave.js';

/**
 * The pool's live size tells how far a wave has come, whatever a step that died got done. Returns
 * whether a wave was given up before the record named the workers that it added.
 */
export function trackSurges(read: NodesRead): boolean {
  const { roll } = read;
  const unnamed = roll.surges.filter((surge) => !namesItsWorkers(surge));
  const over = roll.surges.filter((surge) => followWave(surge, read) === 'ended');
  for (const { pool } of over) closeWave(pool, read);
  return unnamed.some((surge) => over.includes(surge) && roll.mayBeGrown?.includes(surge.pool));
}

function followWave(surge: SurgeDraft, read: NodesRead): 'ended' | undefined {
  const { pool, base } = surge;
  const { size, key } = resizingOf(pool, read) ?? {};
  if (size === undefined || key !== surge.key) return 'ended';
  const change = findOutsideChange(surge, read);
  if (change) {
    recordOutsideChange(change, surge, read);
    return 'ended';
  }
  trackResize(surge, size, read);
  if (size > base) {
    if (!surge.request) surge.stage = 'grown';
    const wouldLoseHeld =
      workersOf(pool, read).some(({ isHeld }) => isHeld) && surge.stage !== 'shrinking';
    if (exemptionOf(pool, read) ?? wouldLoseHeld) undoWave(surge, 'back', read.roll);
    followNewWorkers(surge, read);
    trackRetirements(surge, read);
    failIfHeldTooLong(surge, read);
    return undefined;
  }
  if (surge.stage === 'growing') return undefined;
  surge.stage = 'shrinking';
  surge.isBack = true;
  const hasShrunk = zonesOf(pool, read).every(({ present }) => present.length <= base);
  // A step that died may have sent more requests.
  if (isSettling(read) || !hasShrunk || hasLeavingWorkers(pool, read)) return undefined;
  recordShrink(surge, read);
  return 'ended';
}

function trackResize(surge: SurgeDraft, size: number, read: NodesRead): void {
  const { request, pool } = surge;
  if (!request || request.answer === 'sending') return;
  if (request.size === size) {
    delete surge.request;
    read.roll.misses = 0;
  } else if (neverShowed(request, read)) {
    delete surge.request;
    countMiss(`The new size of pool ${pool} does not show`, read);
  }
}

function followNewWorkers(surge: SurgeDraft, { roll, view, now, policy }: NodesRead): void {
  const { pool, grownAt } = surge;
  const known = new Set([...surge.originals, ...surge.added]);
  const { settings = {} } = poolOf(pool, view) ?? {};
  for (const worker of view.units) {
    if (worker.pool !== pool || worker.condition === 'leaving' || known.has(worker.id)) continue;
    surge.added.push(worker.id);
    if (surge.undo) continue;
    roll.upgrades.push({
      ...foundUnderWay(worker, now),
      kind: 'node',
      role: 'added',
      mustPass: undefined,
      to: minorOf(view.master.version),
      settings,
      since: grownAt ?? now,
      isWatched: policy.continueBy === 'dispatch' && grownAt !== undefined,
    });
  }
}

function trackRetirements({ pool, request }: Surge, read: NodesRead): void {
  for (const retirement of retiringIn(pool, read)) {
    if (request || retirement.stage !== 'delete' || !neverShowed(retirement, read)) continue;
    applyToRetirement(retirement, { kind: 'declined' }, read);
    countMiss(`The removal of worker ${retirement.unit} does not show`, read);
  }
  // A drained worker waits for the other zones, and without its cordon it fills again. That counts
  // as a blocked drain, so that whatever lifts cordons cannot keep a wave going for ever.
  for (const retirement of retiringIn(pool, read)) {
    const worker = subjectOf(retirement, read.view);
    if (retirement.stage !== 'ready' || !worker?.isSchedulable || !needsDrain(worker, read))
      continue;
    const why = 'Its node was open to pods again before the worker could be deleted.';
    recordBlockedDrain(retirement, why, read);
    read.journal.warn(`Worker ${worker.id} has to be drained again. ${why}`);
  }
}

/** Every step drains the waiting workers again, which the rollout's own timer takes for progress. */
function failIfHeldTooLong(surge: SurgeDraft, read: NodesRead): void {
  const { roll, view, now, policy, journal } = read;
  // New workers have a timeout of their own, and health means little while the master is busy.
  const isBuilding = roll.upgrades.some((one) => one.pool === surge.pool && isAdded(one));
  const isExcused = surge.undo ?? (isBuilding || isSettling(read) || view.master.state === 'busy');
  // A drain that has pods to evict has a timeout of its own.
  const harm = isDraining(read) ? undefined : findHarmOfWave(read);
  const isHeld =
    !isExcused &&
    (!planShrink(surge, read).isCovered || findBrokenIngress(read).length > 0 || harm);
  surge.heldSince = isHeld ? (surge.heldSince ?? now) : undefined;
  const { workerTimeout } = poolPolicy(policy, surge.pool);
  if (now - (surge.heldSince ?? now) <= workerTimeout) return;
  const wait = `A surge has waited ${duration(workerTimeout)} for ${describeWaveWait(read) ?? `pool ${surge.pool}`}.`;
  journal.fail(
    harm
      ? { reason: 'unhealthy', message: `${wait} ${REPAIR_WORKLOADS}` }
      : { reason: 'stalled', message: `${wait} Repair that, then run the workflow again.` },
  );
}

function recordShrink({ pool, base, keepers, added, undo }: Surge, read: NodesRead): void {
  const { roll, view, now, journal } = read;
  journal.progress(`Pool ${pool} of ${view.name} is back at ${perZone(base)}.`);
  if (roll.measured.backAt !== undefined) roll.measured.retirement = now - roll.measured.backAt;
  const listed = new Set(idsOf(view.units));
  const due = new Set(idsOf(unitsDue(read)));
  const lost = keepers.filter((id) => !listed.has(id));
  if (lost.length > 0) {
    roll.unsurgeable.push(pool);
    journal.warn(
      `The cloud removed ${listOf(lost)} from pool ${pool}, instead of the workers that had been drained. The rest of that pool is rolled without surge.`,
    );
  } else if (!undo && keepers.length > 0 && added.every((id) => !listed.has(id) || due.has(id))) {
    // The shrink took the new workers, or they came outdated. Every later wave would do the same.
    stopSurging(pool, 'the last surge added no upgraded worker that stayed', read);
  }
}
