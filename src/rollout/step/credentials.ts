import type { Problem } from '../model/failure.js';
import type { ReviewedChange } from '../model/plan.js';
import { duration } from '../model/text.js';
import { fail, handOver } from './decisions.js';
import type { Decision } from './events.js';
import type { State } from './state.js';

/** Credentials that last less than this give a step no time to get anything done. */
const SHORTEST_USEFUL_LIFE = 5 * 60_000;
const MAX_EARLY_EXPIRIES = 3;

const USUAL_CREATION_TIME = { cluster: 90 * 60_000, pool: 30 * 60_000 };

/** How long a change usually takes during which Terraform must not be stopped. */
export function uninterruptibleTimeOf({ traits }: ReviewedChange): number {
  return traits?.uninterruptible ? (traits.creationTime ?? USUAL_CREATION_TIME[traits.kind]) : 0;
}

export function countEarlyExpiries({ problem, progress, facts, now, openedAt }: State): number {
  const endedAt = problem?.isExpiry ? now : (facts.expiry?.at ?? Infinity);
  // A plan that is refused would be refused again, however late in its step it came.
  const isOfPlan = problem?.isExpiry && problem.reason === 'terraform-failed';
  const isEarly = endedAt - openedAt < SHORTEST_USEFUL_LIFE || isOfPlan;
  return isEarly ? (progress.earlyExpiries ?? 0) + 1 : 0;
}

/** Why another run would get no further than this one. */
export function findShortCredentials(state: State): Problem | undefined {
  const { problem, facts } = state;
  if (countEarlyExpiries(state) < MAX_EARLY_EXPIRIES) return undefined;
  const remedy =
    problem?.message ??
    `${facts.expiry?.variable ?? ''} left each run less than ${duration(SHORTEST_USEFUL_LIFE)}. Give the job credentials that last longer, then run the workflow again.`;
  return {
    reason: problem?.reason ?? 'cloud-error',
    message: `The credentials ran out too soon in ${MAX_EARLY_EXPIRIES} runs in a row. ${remedy}`,
  };
}

/** Credentials that worked and then stopped have probably expired, and a new run gets fresh ones. */
export function handOverOnExpiry(state: State): Decision | undefined {
  const { problem, views, facts, hasWaited } = state;
  const mayHaveWorked = views.size > 0 || hasWaited;
  if (!problem?.isExpiry || !mayHaveWorked || facts.mode === 'preview') return undefined;
  const why = `The credentials stopped working, and the next run may have fresh ones. ${problem.message}`;
  return handOver(why);
}

/** An apply that outlives its credentials cannot save its state, or leaves a cluster half built. */
export function refuseShortCredentials(
  changes: readonly ReviewedChange[],
  { facts: { terraformExpiry }, now }: State,
): Decision | undefined {
  if (!terraformExpiry) return undefined;
  const left = Math.max(terraformExpiry.at - now, 0);
  const longest = changes.find((change) => uninterruptibleTimeOf(change) > left);
  if (!longest) return undefined;
  return fail({
    reason: 'preflight-failed',
    message: `Applying ${longest.address} cannot safely be stopped and often takes ${duration(uninterruptibleTimeOf(longest))}, but ${terraformExpiry.variable} shows that Terraform's credentials expire in ${duration(left)}. The apply was not started. Give the job credentials that last longer or can be renewed, then run the workflow again.`,
  });
}
