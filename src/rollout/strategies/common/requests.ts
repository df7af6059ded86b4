import type { Policy } from '../../model/policy.js';
import type { PendingRequest } from '../../model/stored-progress.js';
import type { ClusterDraft, RequestEvent } from './strategy.js';

const MAX_MISSES = 6;

/** The cloud has had the settle-time to show the request, and has not. */
export function neverShowed(
  { answer, at, seen }: Pick<PendingRequest, 'answer' | 'at'> & { readonly seen?: boolean },
  { policy, now }: { readonly policy: Pick<Policy, 'settleTime'>; readonly now: number },
): boolean {
  return answer !== 'sending' && !seen && now - at >= policy.settleTime;
}

/** Backs off after a request that had no effect, and gives up after several in a row. */
export function countMiss(what: string, { roll, policy, now, journal }: ClusterDraft): void {
  // Requests that were sent together count as one miss.
  if (now >= roll.retryAt) {
    roll.retryAt = now + policy.pollInterval * 2 ** roll.misses;
    roll.misses++;
  }
  if (roll.misses < MAX_MISSES) return journal.info(`${what}. It will be sent again.`);
  journal.fail({
    reason: 'cloud-error',
    message: `${what}. That makes ${MAX_MISSES} tries in a row without effect on ${roll.cluster.name}. Check the cloud's status, then run the workflow again.`,
  });
}

/** Takes in a request as it is sent, and again with its answer. Returns its new record, if it has one. */
export function recordRequest(event: RequestEvent, subject: string, draft: ClusterDraft) {
  const { roll, progress, policy, now, journal } = draft;
  const { answer, detail = '', problem } = event;
  if (answer === 'accepted') progress.idleSince = roll.refusals = undefined;
  if (answer === 'unknown')
    journal.info(
      `The request for ${subject} got no clear answer: ${detail}. It is sent again only if it does not show.`,
    );
  if (answer !== 'declined' && answer !== 'busy') return { answer, at: now, seen: false };

  // Other waits may have used up the timeout, so it starts again until the cloud has had a few tries.
  roll.refusals = (roll.refusals ?? 0) + 1;
  if (roll.refusals <= MAX_MISSES) delete progress.idleSince;
  const postponed = `The cloud put off the request for ${subject}: ${detail}`;
  if (problem) journal.fail(problem);
  else if (answer === 'declined') countMiss(postponed, draft);
  else {
    roll.retryAt = now + 4 * policy.pollInterval;
    journal.info(`${postponed}.`);
  }
  return undefined;
}
