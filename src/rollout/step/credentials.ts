import type { ReviewedChange } from '../plan/plan.js';
import { duration } from '../words.js';
import { fail } from './guards.js';
import type { Decision } from './moves.js';
import type { State } from './state.js';

/** Credentials that last less than this give a step no time to get anything done. */
const SHORTEST_USEFUL_LIFE = 5 * 60_000;
const MAX_EARLY_EXPIRIES = 3;

/** What creating one commonly takes. */
export const USUAL_CREATION_TIME = { cluster: 90 * 60_000, pool: 30 * 60_000 };

export function countEarlyExpiries({ problem, progress, now, openedAt }: State): number {
  // A plan that is refused would be refused again, however late in its step it came.
  const isEarly =
    problem?.isExpiry &&
    (now - openedAt < SHORTEST_USEFUL_LIFE || problem.reason === 'terraform-failed');
  return isEarly ? (progress.earlyExpiries ?? 0) + 1 : 0;
}

/** Credentials that worked and then stopped have probably expired, and a new run gets fresh ones. */
export function handOverOnExpiry(state: State): Decision | undefined {
  const { problem, views, facts } = state;
  if (!problem?.isExpiry || views.size === 0 || facts.scope === 'preview') return undefined;
  if (countEarlyExpiries(state) < MAX_EARLY_EXPIRIES) {
    const why = `The credentials stopped working, and the next run may have fresh ones. ${problem.message}`;
    return { end: { status: 'unfinished', why } };
  }
  return fail({
    reason: problem.reason,
    message: `The credentials stopped working too soon in ${MAX_EARLY_EXPIRIES} steps in a row. ${problem.message}`,
  });
}

/** An apply that outlives its credentials cannot save its state, or leaves a cluster half built. */
export function refuseShortCredentials(
  changes: readonly ReviewedChange[],
  { facts: { terraformExpiry }, now }: State,
): Decision | undefined {
  if (!terraformExpiry) return undefined;
  const left = terraformExpiry.at - now;
  const needOf = ({ traits }: ReviewedChange) =>
    traits?.uninterruptible ? USUAL_CREATION_TIME[traits.kind] : 0;
  const longest = changes.find((change) => needOf(change) > Math.max(left, 0));
  return (
    longest &&
    fail({
      reason: 'preflight-failed',
      message: `Applying ${longest.address} cannot safely be stopped and often takes ${duration(needOf(longest))}, but ${terraformExpiry.variable} shows that Terraform's credentials expire in ${duration(Math.max(left, 0))}. The apply was not started. Give the job credentials that last longer or can be renewed, then run the workflow again.`,
    })
  );
}
