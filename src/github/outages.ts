import { Outage } from '../rollout/model/failure.js';
import type { GitHubApi } from './api.js';
import { RateLimited } from './rate-limit.js';

/** How long GitHub may be down before a step that cannot go on without it fails. */
const LONGEST_OUTAGE = 15 * 60_000;

/**
 * For work that is safe to repeat, and whose failure would end the chain. A step that is under way
 * passes its `signal`, and at its deadline closes unfinished, so that a schedule can carry it on.
 */
export async function retryThroughOutage<T>(
  { rateLimit, clock, log }: GitHubApi,
  pause: number,
  work: () => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  let limit: number | undefined;
  for (;;) {
    const began = clock.now();
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      const isLimited = error instanceof RateLimited;
      const nextTry = isLimited ? rateLimit.resetsAt - clock.now() : pause + clock.now() - began;
      limit ??= began + LONGEST_OUTAGE;
      if (!isLimited && clock.now() + nextTry > limit) throw error;
      if (!signal && nextTry > rateLimit.timeLeft) throw error;
      if (!isLimited) log.info(`Trying again after this error: ${error.message}`);
      await clock.sleep(isLimited ? nextTry : pause, signal);
      signal?.throwIfAborted();
    }
  }
}
