import type { ClusterScope } from '../model/goal.js';
import type { Intent } from '../model/plan.js';
import { waitsOf } from '../model/policy.js';
import { isDraining, isFinished, isUnderWay } from '../model/status.js';
import { rollback, strategyOf, type Obstacle } from '../strategies/index.js';
import { fail, handOver, SETTLING, type Rule } from './decisions.js';
import type { Decision } from './events.js';
import { inspectClusters, refuseUnreadyClusters } from './readiness-rules.js';
import { hasSettled, mustPersist, scopesOf, type State } from './state.js';

/** Waits, except that a scheduled rollout leaves its waiting to the next run. */
export function waitFor(reason: string, state: State): Decision {
  const { now, running, readAt = now, progress, policy } = state;
  const mayLeave =
    running.length === 0 &&
    !scopesOf(state).some(isDraining) &&
    readAt >= progress.settleUntil &&
    !progress.rollback &&
    !progress.rolls.some((roll) => rollback.isIncomplete(roll, policy, now));
  return policy.continueBy === 'schedule' && mayLeave
    ? handOver(`It is waiting for ${reason}.`)
    : { waitFor: reason };
}

/** Fails with `message` once nothing has moved for `timeout`. */
export function waitUpTo(timeout: number, reason: string, message: string, state: State): Decision {
  return hasStalled(state, timeout) ? fail({ reason: 'stalled', message }) : waitFor(reason, state);
}

export function hasStalled({ now, progress }: State, timeout: number): boolean {
  return now - (progress.idleSince ?? now) > timeout;
}

export function isReadFresh(state: State): boolean {
  return state.now - (state.readAt ?? -Infinity) <= freshnessOf(state);
}

/** A read of the pods takes over a second, however short `poll-interval` is. */
function freshnessOf({ policy, workloads }: State): number {
  return Math.max(waitsOf(policy).freshness, workloads.size > 0 ? 5000 : 0);
}

export function obstaclesOf(scope: ClusterScope, rebuilt: readonly string[] = []): Obstacle[] {
  return strategyOf(scope).findObstacles(scope, rebuilt);
}

/** Finds what would break the rollout later, in any of its clusters. */
export const preflight: Rule = (state) => {
  const [first] = scopesOf(state).flatMap((scope) => obstaclesOf(scope));
  if (first) return fail(first.problem);
  return inspectClusters(state) ?? refuseUnreadyClusters(state) ?? checkDispatch(state);
};

export const checkDispatch: Rule = ({ policy, dispatchChecked }) =>
  policy.continueBy === 'dispatch' && !dispatchChecked
    ? { effects: [{ kind: 'check-dispatch' }] }
    : undefined;

export const saveIfDue: Rule = ({ progress, saved }) =>
  saved.rest === mustPersist(progress).rest ? undefined : { effects: [{ kind: 'save', progress }] };

/** What must come before a master or a worker is touched. */
export const beforeDisruption: Rule = (state) => {
  const unready = preflight(state) ?? saveIfDue(state);
  if (unready) return unready;
  if (!hasSettled(state)) return SETTLING;
  if (!isReadFresh(state))
    return { waitFor: 'a new read of the cloud, as the last one took too long to act on' };
  const mayBePaused = state.now - state.stopCheckedAt > freshnessOf(state);
  return mayBePaused ? { effects: [{ kind: 'check-for-stop', checksQueue: false }] } : undefined;
};

/** Whether there is a roll to get on with while these applies wait. */
export function othersRoll(postponed: readonly Intent[], state: State): boolean {
  return scopesOf(state).some((scope) => {
    const waitsToo = postponed.some(({ clusterId }) => clusterId === scope.roll.cluster.id);
    return waitsToo
      ? isUnderWay(scope)
      : !isFinished(scope) && !strategyOf(scope).needs(scope).apply;
  });
}
