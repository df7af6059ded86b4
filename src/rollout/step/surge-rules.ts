import { isZero, type Policy } from '../policy.js';
import { DRAIN_TRIES } from '../roll/schedule.js';
import { describeWait } from '../roll/waits.js';
import { nextActions } from '../roll/next.js';
import { hasSurges, resizingOf } from '../surge/pools.js';
import { describeDoubts, findSuspects, judgeSize, type Doubt } from '../surge/recovery.js';
import { duration } from '../words.js';
import type { Rule } from './decide.js';
import { fail, isReadFresh, SETTLING } from './guards.js';
import type { Decision, Move } from './moves.js';
import { essenceOf, scenesOf, type State } from './state.js';

/** A surged size must never pass for the original: not for the next wave, nor for Terraform. */
export const recoverSizes: Rule = (state, policy) => {
  const { carriedSizes = {} } = state.facts;
  if (!state.progress.sizesInDoubt) return undefined;
  const doubts: Doubt[] = [];
  for (const scene of scenesOf(state, policy)) {
    const { cluster } = scene.roll;
    for (const pool of findSuspects(scene, carriedSizes)) {
      const { key = '', size } = resizingOf(pool, scene) ?? {};
      const sizes = state.configuredSizes.get(cluster.id);
      if (!(key in carriedSizes) && !sizes) return { start: [{ kind: 'find-sizes', cluster }] };
      const configured = sizes?.get(pool);
      const base = carriedSizes[key] ?? judgeSize(pool, configured, scene);
      if (base === undefined) doubts.push({ pool, configured, scene });
      else if (base !== size) return { start: [{ kind: 'recover', cluster, pool, base }] };
    }
  }
  if (doubts.length === 0) return undefined;
  return { end: { status: 'failed', problem: describeDoubts(doubts), sizesAreTold: true } };
};

/** Terraform may resize a pool, and with its wave still on record that would pass for a surge. */
export const recordEndOfWaves: Rule = ({ review, saved, progress }) =>
  review?.changes.length && saved.length > essenceOf(progress).length
    ? { start: [{ kind: 'save', progress }] }
    : undefined;

/** A step that left no record may have grown a pool, and nobody has looked yet. */
function mayHideSurge({ progress }: State, policy: Policy): boolean {
  const maySurge = [policy, ...policy.pools.values()].some(({ maxSurge }) => !isZero(maxSurge));
  return maySurge && progress.sizesInDoubt === true && progress.rolls.length > 0;
}

/** A failure or an abandonment takes effect once the pools have their sizes back. */
export function restoreSizesFirst(decision: Decision, state: State, policy: Policy): Decision {
  if (!('end' in decision)) return decision;
  const { end } = decision;
  const { progress, facts } = state;
  if (end.status === 'abandoned' && !progress.closing) {
    const mustLook = hasSurges(progress) || (facts.recovering && mayHideSurge(state, policy));
    return mustLook ? { start: [{ kind: 'close' }] } : decision;
  }
  // While a size is in doubt, nothing is touched until a person has looked.
  if (end.status !== 'failed' || end.sizesAreTold || !hasSurges(progress)) return decision;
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

export const endOnceRestored: Rule = (state, policy) => {
  const { progress, readAt = 0 } = state;
  if (hasSurges(progress)) return undefined;
  if (progress.closing?.problem) return fail(progress.closing.problem);
  const abandoned: Decision = { end: { status: 'abandoned', why: 'It was abandoned.' } };
  if (!mayHideSurge(state, policy)) return abandoned;
  if (readAt < progress.settleUntil) return { waitFor: SETTLING };
  return recoverSizes(state, policy) ?? abandoned;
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
