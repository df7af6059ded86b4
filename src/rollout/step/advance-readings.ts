import type { ClusterView, Unit } from '../model/cluster.js';
import type { ClusterScope } from '../model/goal.js';
import { waitsOf } from '../model/policy.js';
import { duration } from '../model/text.js';
import { compareVersions } from '../model/version.js';
import { groupsOf, idsInFlight } from '../roll/capacity.js';
import { isPreparing } from '../roll/flight.js';
import { suspectUncleared } from '../roll/hold.js';
import { hasWork, restEndOf } from '../roll/status.js';
import { track } from '../roll/track.js';
import { namesItsWorkers, recordSizes, warnOfUnrecordedWaves } from '../surge/ownership.js';
import { surgeOf } from '../surge/pools.js';
import { describeSurgeLimits } from './advance-surges.js';
import type { Draft } from './draft.js';
import type { Observation } from './moves.js';
import { scopesOf, type State } from './state.js';
import {
  warnOfIdleInputs,
  warnOfMasters,
  warnOfUncheckedStorage,
  warnOfVacancies,
} from './warnings.js';

export function observed(observation: Observation, draft: Draft): void {
  const { state, policy, journal } = draft;
  const { progress, facts } = state;
  state.readAt = undefined;
  if (observation.kind === 'skipped') return;
  if (observation.kind === 'unreadable') return unreadable(observation, draft);

  // A plan that met a moving master would send its upgrade a second time.
  const masterMoved = [...observation.views].some(([id, { master, busyWith }]) => {
    const before = state.views.get(id)?.master ?? master;
    return (
      master.state === 'busy' ||
      busyWith !== undefined ||
      compareVersions(before.version, master.version) !== 0
    );
  });
  const cloudMoved = [...observation.views].some(([id, { busyWith }]) => {
    const before = state.views.get(id)?.busyWith;
    return before && busyWith && before !== busyWith;
  });
  if (cloudMoved) delete progress.idleSince;
  if (masterMoved && facts.mode !== 'preview') state.review = undefined;
  const isFirstLook = state.views.size === 0 && facts.approves;
  if (isFirstLook) warnOfIdleInputs([...observation.views.values()], draft);
  warnOfMasters(observation.views, draft);
  const settleAgain = () => {
    progress.settleUntil = Math.max(progress.settleUntil, observation.since + policy.settleTime);
  };
  if (
    progress.workersInDoubt &&
    scopesOf(state, policy).some((old) => hasLostWorker(old, observation.views))
  )
    settleAgain();
  state.views = observation.views;
  state.nodeAccess = observation.access;
  state.readAt = observation.since;
  delete progress.unreadableSince;
  const settling = observation.since < progress.settleUntil;
  // A request may show as late as the end of the settle-time, so the next read looks for it too.
  const looksBack = settling || state.wasSettling;
  const adopts = looksBack ? (facts.recovering ? 'all' : 'gated') : undefined;
  state.wasSettling = settling;
  const knowsGoal = progress.terraform.next !== 'now';

  for (const roll of progress.rolls) {
    const view = observation.views.get(roll.cluster.id);
    const { name, address } = roll.cluster;
    const terraformMayRebuild =
      address && facts.mode !== 'workers' && progress.terraform.next === 'now' && !state.review;
    const mayBeLeftOut = !knowsGoal && !state.discovered && roll.surges.length === 0;
    if (view) {
      if (progress.workersInDoubt) suspectUncleared({ roll, view, policy });
      const unnamed = roll.surges.filter((surge) => !namesItsWorkers(surge));
      track({ roll, view, policy, journal, knowsGoal, settling, adopts, now: observation.since });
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
  const scopes = scopesOf(state, policy);
  resolveDoubts(scopes, observation.since >= progress.settleUntil && knowsGoal, draft);
  if (isFirstLook) for (const notice of scopes.flatMap(describeSurgeLimits)) journal.warn(notice);
  if (isFirstLook) for (const scope of scopes) warnOfVacancies(scope, draft);
  for (const scope of scopes) warnOfUncheckedStorage(scope, draft);
  // Only a plan tells which pools the configuration keeps back.
  const lacksPins = progress.terraform.next === 'now' && !state.review;
  state.sawChanges ||= scopes.some(
    (scope) => hasWork(scope) && !(lacksPins && scope.view.pacedBy === 'cloud'),
  );
  // What is under way has a timeout of its own, but a worker that is ready and cannot go has none.
  const isMoving = scopes.some(
    (scope) =>
      restEndOf(scope, state.now) !== undefined ||
      scope.roll.masterRequest !== undefined ||
      scope.roll.flights.some(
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
function hasLostWorker({ roll, view: before }: ClusterScope, views: State['views']): boolean {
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
  scopes: readonly ClusterScope[],
  canTell: boolean,
  { state, journal }: Draft,
): void {
  const { progress, facts } = state;
  if (progress.sizesInDoubt && !canTell) return;
  for (const scope of scopes) {
    if (progress.sizesInDoubt) warnOfUnrecordedWaves(scope, facts.approves, journal);
    recordSizes(scope);
  }
  delete progress.sizesInDoubt;
  // The successor of a worker that such a step replaced may not be listed yet.
  const lacksWorkers = (scope: ClusterScope) => groupsOf(scope).some(({ missing }) => missing > 0);
  if (progress.workersInDoubt && canTell && !scopes.some(lacksWorkers))
    delete progress.workersInDoubt;
}

function unreadable(
  { problem, mayPass }: Extract<Observation, { kind: 'unreadable' }>,
  { state, policy, journal }: Draft,
): void {
  const { progress, now } = state;
  const timeout = waitsOf(policy).outage;
  if (!mayPass || (!progress.began && state.views.size === 0 && state.facts.approves)) {
    return journal.fail(problem);
  }
  if (progress.unreadableSince === undefined) {
    progress.unreadableSince = now;
    journal.warn(`${problem.message} Nothing starts until the cloud answers.`);
  } else if (now - progress.unreadableSince > timeout) {
    const message = `The cloud has not answered for ${duration(timeout)}. ${problem.message}`;
    journal.fail({ ...problem, message });
  }
}
