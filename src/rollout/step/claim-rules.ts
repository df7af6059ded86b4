import { waitsOf } from '../model/policy.js';
import { fail, handOver, type Rule } from './decisions.js';
import { waitFor } from './guards.js';
import { findUnclaimed } from './state.js';

/** Comes before the rules that fail a step, since only the holder may lift cordons or roll back. */
export const claimClusters: Rule = (state) => {
  const roll = findUnclaimed(state);
  if (!roll || state.now < state.claimAfter) return undefined;
  return { effects: [{ kind: 'claim', cluster: roll.cluster, claimedAt: roll.claimedAt }] };
};

export const awaitClusters: Rule = (state) => {
  const { blocker, facts, policy, now } = state;
  const roll = findUnclaimed(state);
  if (!roll) return undefined;
  if (blocker?.clusterId !== roll.cluster.id)
    return {
      waitFor: `the claim on ${roll.cluster.name}, which only one rollout can have at a time`,
    };
  const wait = `${blocker.name} to finish with ${roll.cluster.name}`;
  const why = `It is waiting for ${wait}.`;
  if (blocker.state === 'waiting') {
    if (facts.hasSchedule || policy.continueBy !== 'dispatch') return handOver(why, 'schedule');
    return fail({
      reason: 'preflight-failed',
      message: `${roll.cluster.name} belongs to ${blocker.name}, which is waiting for its next run. Finish or abandon that rollout, then run this workflow again. If that rollout has no run for a day, its claim on the cluster expires.`,
    });
  }
  // Its follow-up may be queued behind this very run.
  const isInItsWay =
    blocker.state === 'between-steps' && now - blocker.since >= waitsOf(policy).lease;
  return isInItsWay ? handOver(why) : waitFor(wait, state);
};
