import type { Policy } from '../model/policy.js';
import { duration } from '../model/text.js';
import { nextActions } from '../roll/next.js';
import { DRAIN_TRIES } from '../roll/schedule.js';
import { describeWait } from '../roll/waits.js';
import { hasSurges } from '../surge/pools.js';
import type { Rule } from './decide.js';
import { fail, isReadFresh, SETTLING } from './guards.js';
import type { Decision, Effect } from './moves.js';
import { findUnclaimed, mustPersist, scopesOf, type State } from './state.js';

/** Only a stored record lets a later step finish or undo a wave, and it has to end with the wave. */
export const recordWaves: Rule = ({ saved, progress }) =>
  saved.waves === mustPersist(progress).waves ? undefined : { start: [{ kind: 'save', progress }] };

/** A failure or an abandonment takes effect once the pools have their sizes back. */
export function restoreSizesFirst(decision: Decision, state: State): Decision {
  const { progress } = state;
  if (!('end' in decision) || !hasSurges(progress) || findUnclaimed(state)) return decision;
  const { end } = decision;
  if (end.status === 'abandoned' && !progress.closing) return { start: [{ kind: 'close' }] };
  if (end.status !== 'failed') return decision;
  if (!progress.closing) return { start: [{ kind: 'close', problem: end.problem }] };
  const { reason, message } = progress.closing.problem ?? {
    ...end.problem,
    message: 'The rollout was to be abandoned.',
  };
  return fail({
    reason,
    message: `${message}\nThe surge could not be undone. ${end.problem.message}\nTerraform is not applied while a pool is grown. If the remedy is a change to the configuration, make it by hand, or give the pool the size that you want.`,
  });
}

export const endOnceRestored: Rule = ({ progress }) => {
  if (hasSurges(progress)) return undefined;
  const { problem } = progress.closing ?? {};
  return problem ? fail(problem) : { end: { status: 'abandoned', why: 'It was abandoned.' } };
};

export function restore(state: State, policy: Policy): Decision {
  const { now, progress, readAt = 0 } = state;
  const scope = scopesOf(state, policy).find(({ roll }) => roll.surges.length > 0);
  if (!scope) return fail({ reason: 'cloud-error', message: 'Its cluster is gone.' });
  const { cluster, blocked } = scope.roll;
  const block = Object.entries(blocked).find(([, { tries }]) => tries >= DRAIN_TRIES);
  if (block) return fail({ reason: 'drain-blocked', message: `${block[0]}: ${block[1].why}` });

  if (readAt < progress.settleUntil) return { waitFor: SETTLING };
  const start = nextActions(scope, now).map((action): Effect => ({ ...action, cluster }));
  if (start.length > 0 && isReadFresh(state, policy)) return { start };
  const wait = describeWait(scope, now);
  if (now - (progress.idleSince ?? now) <= policy.workerTimeout) return { waitFor: wait };
  const message = `Nothing has moved for ${duration(policy.workerTimeout)} while waiting for ${wait}.`;
  return fail({ reason: 'stalled', message });
}
