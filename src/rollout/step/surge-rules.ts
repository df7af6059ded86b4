import type { Policy } from '../policy.js';
import { DRAIN_TRIES } from '../roll/schedule.js';
import { describeWait } from '../roll/trouble.js';
import { nextActions } from '../roll/next.js';
import { hasSurges, resizingOf } from '../surge/pools.js';
import { findSuspects, judgeSize } from '../surge/recovery.js';
import { duration } from '../words.js';
import type { Rule } from './decide.js';
import { fail, isReadFresh, SETTLING } from './guards.js';
import type { Decision, Ending, Move } from './moves.js';
import { scenesOf, type State } from './state.js';

/** A surged size must never pass for the original: not for the next wave, nor for Terraform. */
export const recoverSizes: Rule = (state, policy) => {
  const { carriedSizes = {} } = state.facts;
  if (!state.progress.sizesInDoubt) return undefined;
  for (const scene of scenesOf(state, policy)) {
    const { cluster } = scene.roll;
    for (const pool of findSuspects(scene, carriedSizes)) {
      const { key = '', size } = resizingOf(pool, scene) ?? {};
      const configured = state.configuredSizes.get(cluster.id);
      if (!(key in carriedSizes) && !configured)
        return { start: [{ kind: 'find-sizes', cluster }] };
      const base = carriedSizes[key] ?? judgeSize(pool, configured?.get(pool), scene);
      if (typeof base !== 'number')
        return { end: { status: 'failed', problem: base, sizesAreTold: true } };
      if (base !== size) return { start: [{ kind: 'recover', cluster, pool, base }] };
    }
  }
  return undefined;
};

/** A failure or an abandonment takes effect once the pools have their sizes back. */
export function restoreSizesFirst(decision: Decision, { progress }: State): Decision {
  if (!('end' in decision) || !hasSurges(progress)) return decision;
  const { end } = decision;
  if (end.status === 'abandoned') return { start: [{ kind: 'close' }] };
  if (end.status !== 'failed') return decision;
  if (!progress.closing) return { start: [{ kind: 'close', problem: end.problem }] };
  const { reason, message } = progress.closing.problem ?? {
    ...end.problem,
    message: 'The rollout was to be abandoned.',
  };
  return fail({
    reason,
    message: `${message}\nThe surge could not be undone. ${end.problem.message}`,
  });
}

export const endOnceRestored: Rule = ({ progress }) => {
  const problem = progress.closing?.problem;
  const end: Ending = problem
    ? { status: 'failed', problem }
    : { status: 'abandoned', why: 'It was abandoned.' };
  return hasSurges(progress) ? undefined : { end };
};

export function restore(state: State, policy: Policy): Decision {
  const { now, progress, readAt = 0 } = state;
  const scene = scenesOf(state, policy).find(({ roll }) => roll.surges.length > 0);
  if (!scene) return fail({ reason: 'cloud-error', message: 'Its cluster is gone.' });
  const { cluster, blocked } = scene.roll;
  const block = Object.entries(blocked).find(([, { tries }]) => tries >= DRAIN_TRIES);
  if (block) return fail({ reason: 'drain-blocked', message: `${block[0]}: ${block[1].why}` });

  if (readAt < progress.settleUntil) return { waitFor: SETTLING };
  const start = nextActions(scene, now).map((action): Move => ({ ...action, cluster }));
  if (start.length > 0 && isReadFresh(state, policy)) return { start };
  const wait = describeWait(scene, now);
  if (now - (progress.idleSince ?? now) <= policy.workerTimeout) return { waitFor: wait };
  const message = `Nothing has moved for ${duration(policy.workerTimeout)} while waiting for ${wait}.`;
  return fail({ reason: 'stalled', message });
}
