import type { Problem } from '../model/failure.js';
import type { ClusterScope } from '../model/goal.js';
import { waitsOf, type Policy } from '../model/policy.js';
import type { Progress, Surge } from '../model/progress.js';
import { findObstacle } from '../roll/obstacles.js';
import { hasWork } from '../roll/status.js';
import { findUnplannedStorage } from '../roll/storage.js';
import { findWindowFault } from '../roll/timing.js';
import { namesItsWorkers } from '../surge/ownership.js';
import type { Decision, Effect } from './moves.js';
import { mustPersist, scopesOf, type State } from './state.js';

export function fail(problem: Problem): Decision {
  return { end: { status: 'failed', problem } };
}

/** Waits, except that a scheduled rollout leaves its waiting to the next run. */
export function waitFor(reason: string, state: State, policy: Policy): Decision {
  const { now, running, readAt = now, progress } = state;
  const awaitsNewWorkers = (surge: Surge) =>
    !namesItsWorkers(surge) && now - (surge.grownAt ?? 0) < policy.settleTime;
  const isFree =
    running.length === 0 &&
    readAt >= progress.settleUntil &&
    !progress.rolls.some(({ surges }) => surges.some(awaitsNewWorkers));
  return policy.continueBy === 'schedule' && isFree && !state.progress.closing
    ? { end: { status: 'unfinished', why: `It is waiting for ${reason}.` } }
    : { waitFor: reason };
}

/** What would break the rollout later, in any of its clusters. */
export function findFaults(scope: ClusterScope, state: State): Problem[] {
  const inspection = state.inspections.get(scope.roll.cluster.id);
  return [
    findObstacle(scope, state.progress.began),
    findWindowFault(scope, state.now),
    findUnplannedStorage(scope, inspection),
  ].filter((problem) => problem !== undefined);
}

export function inspectWorkloads(state: State, policy: Policy): Decision | undefined {
  const start = scopesOf(state, policy)
    .filter(({ view }) => view.pacedBy === 'action' && view.units.some((unit) => unit.node))
    .filter((scope) => hasWork(scope) && !state.inspections.has(scope.roll.cluster.id))
    .map(({ roll }): Effect => ({ kind: 'inspect', cluster: roll.cluster }));
  return start.length > 0 ? { start } : undefined;
}

export function preflight(state: State, policy: Policy): Decision | undefined {
  const [problem] = scopesOf(state, policy).flatMap((scope) => findFaults(scope, state));
  if (problem) return fail(problem);
  if (state.now < state.inspectAfter) return { waitFor: 'the Kubernetes API' };
  return inspectWorkloads(state, policy) ?? checkDispatch(state, policy);
}

export function checkDispatch(state: State, policy: Policy): Decision | undefined {
  return policy.continueBy === 'dispatch' && !state.dispatchChecked
    ? { start: [{ kind: 'check-dispatch' }] }
    : undefined;
}

export function isReadFresh({ now, readAt = -Infinity }: State, policy: Policy): boolean {
  return now - readAt <= waitsOf(policy).freshness;
}

export const SETTLING =
  'the settle-time, in case an earlier run left requests that do not show yet';

export function saveIfDue({ progress, saved }: State): Decision | undefined {
  return saved.rest === mustPersist(progress).rest
    ? undefined
    : { start: [{ kind: 'save', progress }] };
}

/** What must come before a master or a worker is touched. */
export function beforeDisruption(state: State, policy: Policy): Decision | undefined {
  const { now, progress, stopCheckedAt, readAt = -Infinity } = state;
  const unready = preflight(state, policy) ?? saveIfDue(state);
  if (unready) return unready;
  if (readAt < progress.settleUntil) return { waitFor: SETTLING };
  if (!isReadFresh(state, policy)) return { waitFor: 'a prompt answer from the cloud' };
  const mayBePaused = now - stopCheckedAt > waitsOf(policy).freshness;
  return mayBePaused ? { start: [{ kind: 'consult', checksQueue: false }] } : undefined;
}

export function describePause({ rolls }: Progress): string {
  const roll = rolls.find(({ pausedIn }) => pausedIn);
  return roll?.pausedIn
    ? `Work on ${roll.cluster.name} was paused in ${roll.pausedIn}. Run command: resume, there or here, to go on.`
    : 'The rollout is paused.';
}
