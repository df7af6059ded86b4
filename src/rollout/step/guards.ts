import type { Problem } from '../failure.js';
import { waitsOf, type Policy } from '../policy.js';
import { findObstacle } from '../roll/next.js';
import type { Decision } from './moves.js';
import { scenesOf, type State } from './state.js';

export function fail(problem: Problem): Decision {
  return { end: { status: 'failed', problem } };
}

/** Waits, except that a scheduled rollout leaves its waiting to the next run. */
export function waitFor(reason: string, state: State, policy: Policy): Decision {
  const leaves = policy.continueBy === 'schedule' && state.now >= state.progress.settleUntil;
  return leaves
    ? { end: { status: 'unfinished', why: `It is waiting for ${reason}.` } }
    : { waitFor: reason };
}

/** Finds what would break the rollout later, while nothing has been changed yet. */
function preflight(state: State, policy: Policy): Decision | undefined {
  const { began } = state.progress;
  const [obstacle] = scenesOf(state, policy).flatMap((scene) => findObstacle(scene, began) ?? []);
  if (obstacle) return fail(obstacle);
  return checkDispatch(state, policy);
}

export function checkDispatch(state: State, policy: Policy): Decision | undefined {
  return policy.continueBy === 'dispatch' && !state.dispatchChecked
    ? { start: [{ kind: 'check-dispatch' }] }
    : undefined;
}

/** What must come before a master or a worker is touched. */
export function beforeDisruption(state: State, policy: Policy): Decision | undefined {
  const { now, progress, consultedAt, readAt = -Infinity } = state;
  const { freshness } = waitsOf(policy);
  const unchecked = preflight(state, policy);
  if (unchecked) return unchecked;
  if (readAt < progress.settleUntil) {
    return {
      waitFor: 'the settle-time, in case an earlier run left requests that do not show yet',
    };
  }
  if (now - consultedAt > freshness) return { start: [{ kind: 'consult', thorough: false }] };
  if (now - readAt > freshness) return { waitFor: 'a prompt answer from the cloud' };
  return undefined;
}
