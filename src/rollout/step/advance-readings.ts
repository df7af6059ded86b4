import type { ClusterView, Unit } from '../model/cluster.js';
import type { Scene } from '../model/goal.js';
import { waitsOf } from '../model/policy.js';
import { compareVersions } from '../model/version.js';
import { duration } from '../model/words.js';
import { groupsOf, idsInFlight } from '../roll/capacity.js';
import { isPreparing } from '../roll/flight.js';
import { suspectUncleared } from '../roll/hold.js';
import { hasWork, restEndOf } from '../roll/standing.js';
import { track } from '../roll/track.js';
import { namesItsWorkers, recordSizes, warnOfUnrecordedWaves } from '../surge/ownership.js';
import { surgeOf } from '../surge/pools.js';
import { describeSurgeLimits } from './advance-surges.js';
import type { Draft } from './draft.js';
import type { Reading } from './moves.js';
import { scenesOf, type State } from './state.js';
import {
  warnOfIdleInputs,
  warnOfMasters,
  warnOfUncheckedStorage,
  warnOfVacancies,
} from './warnings.js';

export function observed(reading: Reading, draft: Draft): void {
  const { state, policy, journal } = draft;
  const { progress, facts } = state;
  state.readAt = undefined;
  if (reading.kind === 'skipped') return;
  if (reading.kind === 'unreadable') return unreadable(reading, draft);

  // A plan that met a moving master would send its upgrade a second time.
  const masterMoved = [...reading.views].some(([id, { master, busyWith }]) => {
    const before = state.views.get(id)?.master ?? master;
    return (
      master.state === 'busy' ||
      busyWith !== undefined ||
      compareVersions(before.version, master.version) !== 0
    );
  });
  const cloudMoved = [...reading.views].some(([id, { busyWith }]) => {
    const before = state.views.get(id)?.busyWith;
    return before && busyWith && before !== busyWith;
  });
  if (cloudMoved) delete progress.idleSince;
  if (masterMoved && facts.scope !== 'preview') state.review = undefined;
  const isFirstLook = state.views.size === 0 && facts.approves;
  if (isFirstLook) warnOfIdleInputs([...reading.views.values()], draft);
  warnOfMasters(reading.views, draft);
  const settleAgain = () => {
    progress.settleUntil = Math.max(progress.settleUntil, reading.since + policy.settleTime);
  };
  if (
    progress.workersInDoubt &&
    scenesOf(state, policy).some((old) => hasLostWorker(old, reading.views))
  )
    settleAgain();
  state.views = reading.views;
  state.nodeAccess = reading.access;
  state.readAt = reading.since;
  delete progress.unreadableSince;
  const settling = reading.since < progress.settleUntil;
  // A request may show as late as the end of the settle-time, so the next read looks for it too.
  const looksBack = settling || state.wasSettling;
  const adopts = looksBack ? (facts.recovering ? 'all' : 'gated') : undefined;
  state.wasSettling = settling;
  const knowsGoal = progress.terraform.next !== 'now';

  for (const roll of progress.rolls) {
    const view = reading.views.get(roll.cluster.id);
    const { name, address } = roll.cluster;
    const terraformMayRebuild =
      address && facts.scope !== 'workers' && progress.terraform.next === 'now' && !state.review;
    const mayBeLeftOut = !knowsGoal && !state.surveyed && roll.surges.length === 0;
    if (view) {
      if (progress.workersInDoubt) suspectUncleared({ roll, view, policy });
      const unnamed = roll.surges.filter((surge) => !namesItsWorkers(surge));
      track({ roll, view, policy, journal, knowsGoal, settling, adopts, now: reading.since });
      // A wave that is given up this early leaves workers that no record names.
      if (unnamed.some(({ pool }) => !surgeOf(pool, roll) && roll.mayBeGrown?.includes(pool))) {
        progress.workersInDoubt = true;
        settleAgain();
        suspectUncleared({ roll, view, policy });
      }
      // The provider takes a cancelled upgrade for a finished one, so its apply settled nothing.
      if (address && roll.masterCancelledSince !== undefined) {
        const { terraform } = progress;
        terraform.covered = terraform.covered.filter((mark) => !mark.startsWith(`${address}:`));
      }
    } else if (!terraformMayRebuild && !mayBeLeftOut) {
      journal.fail({
        reason: address ? 'cloud-error' : 'invalid-input',
        message: `The cloud has no cluster ${name}. Check the clusters input, and that the credentials belong to its account.`,
      });
    }
  }
  const scenes = scenesOf(state, policy);
  resolveDoubts(scenes, reading.since >= progress.settleUntil && knowsGoal, draft);
  if (isFirstLook) for (const notice of scenes.flatMap(describeSurgeLimits)) journal.warn(notice);
  if (isFirstLook) for (const scene of scenes) warnOfVacancies(scene, draft);
  for (const scene of scenes) warnOfUncheckedStorage(scene, draft);
  // Only a plan tells which pools the configuration keeps back.
  const lacksPins = progress.terraform.next === 'now' && !state.review;
  state.sawChanges ||= scenes.some(
    (scene) => hasWork(scene) && !(lacksPins && scene.view.pacedBy === 'cloud'),
  );
  // What is under way has a timeout of its own, but a worker that is ready and cannot go has none.
  const isMoving = scenes.some(
    (scene) =>
      restEndOf(scene, state.now) !== undefined ||
      scene.roll.masterRequest !== undefined ||
      scene.roll.flights.some(
        (flight) => !flight.failure && !isPreparing(flight) && flight.role !== 'retiring',
      ),
  );
  if (isMoving || state.running.length > 0) delete progress.idleSince;
  else progress.idleSince ??= state.now;
}

/**
 * An autoscaled zone is as large as the workers that it has. So until a successor is listed, a
 * replace that is on no record looks like a zone that has shrunk.
 */
function hasLostWorker({ roll, view: before }: Scene, views: State['views']): boolean {
  const view = views.get(roll.cluster.id);
  if (view?.pacedBy !== 'action') return false;
  const known = new Set([...idsInFlight(roll), ...view.units.map(({ id }) => id)]);
  const sizeAt = ({ pool, zone }: Unit, { pools }: ClusterView) =>
    pools.find(({ name }) => name === pool)?.sizes[zone] ?? 0;
  return before.units.some(
    (unit) => !known.has(unit.id) && sizeAt(unit, view) < sizeAt(unit, before),
  );
}

/** What a step without a record did can be seen once its requests show, and the goal is known. */
function resolveDoubts(
  scenes: readonly Scene[],
  canTell: boolean,
  { state, journal }: Draft,
): void {
  const { progress, facts } = state;
  if (progress.sizesInDoubt && !canTell) return;
  for (const scene of scenes) {
    if (progress.sizesInDoubt) warnOfUnrecordedWaves(scene, facts.approves, journal);
    recordSizes(scene);
  }
  delete progress.sizesInDoubt;
  // The successor of a worker that such a step replaced may not be listed yet.
  const lacksWorkers = (scene: Scene) => groupsOf(scene).some(({ missing }) => missing > 0);
  if (progress.workersInDoubt && canTell && !scenes.some(lacksWorkers))
    delete progress.workersInDoubt;
}

function unreadable(
  { problem, mayPass }: Extract<Reading, { kind: 'unreadable' }>,
  { state, policy, journal }: Draft,
): void {
  const { progress, now } = state;
  const patience = waitsOf(policy).outage;
  if (!mayPass || (!progress.began && state.views.size === 0 && state.facts.approves)) {
    return journal.fail(problem);
  }
  if (progress.unreadableSince === undefined) {
    progress.unreadableSince = now;
    journal.warn(`${problem.message} Nothing starts until the cloud answers.`);
  } else if (now - progress.unreadableSince > patience) {
    const message = `The cloud has not answered for ${duration(patience)}. ${problem.message}`;
    journal.fail({ ...problem, message });
  }
}
