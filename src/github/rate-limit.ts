import { Outage } from '../rollout/model/failure.js';
import type { Clock, Log } from '../rollout/model/ports.js';

const SECOND = 1000;
const MINUTE = 60 * SECOND;

/** GitHub did not act on the request, so even a dispatch can be sent again. */
class Throttled extends Error {
  constructor(readonly headers: Headers) {
    super('rate limit exceeded');
  }
}

/** A rate limit that lasts longer than the job can wait. */
export class RateLimited extends Outage {
  readonly observation: string;

  constructor(resetsAt: number) {
    const observation = `the rate limit of github-token lasts until ${timeOfDay(resetsAt)}, which is longer than this job can wait`;
    super('github-error', `GitHub takes no requests: ${observation}. Run the workflow again then.`);
    this.observation = observation;
  }
}

// https://docs.github.com/rest/using-the-rest-api/rate-limits-for-the-rest-api#exceeding-the-rate-limit
export function throwIfThrottled(status: number, headers: Headers, text: string): void {
  const saysSo = headers.has('retry-after') || isUsedUp(headers) || /rate limit/i.test(text);
  if (status === 429 || (status === 403 && saysSo)) throw new Throttled(headers);
}

/** Holds a token's requests back while GitHub limits it, since more of them can get it banned. */
export class RateLimit {
  resetsAt = 0;
  timeBudgetEndsAt = Infinity;
  jobEndsAt?: number;

  constructor(
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  /** How long the job can wait for GitHub: a minute, until `jobEndsAt` is set. */
  get timeLeft(): number {
    return this.jobEndsAt === undefined ? MINUTE : this.jobEndsAt - this.clock.now();
  }

  /** For calls that can be left out. A step that Terraform has kept past its time budget has no limit. */
  get timeBudgetLeft(): number {
    const left = this.timeBudgetEndsAt - this.clock.now();
    return left > 0 ? left : Infinity;
  }

  /** Repeats `attempt` whenever `throwIfThrottled` ends it, once the limit has reset. */
  async respect<T>(attempt: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    for (let refusals = 0; ; refusals++) {
      await this.waitForReset(signal);
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof Throttled)) throw error;
        const now = this.clock.now();
        this.resetsAt = Math.max(this.resetsAt, now + pauseAfter(error.headers, refusals, now));
        this.log.info(`GitHub's rate limit holds requests back until ${timeOfDay(this.resetsAt)}.`);
      }
    }
  }

  private async waitForReset(signal?: AbortSignal): Promise<void> {
    while (this.clock.now() < this.resetsAt) {
      const pause = this.resetsAt - this.clock.now();
      if (pause > this.timeLeft) throw new RateLimited(this.resetsAt);
      await this.clock.sleep(pause, signal);
      signal?.throwIfAborted();
    }
  }
}

const isUsedUp = (headers: Headers) => headers.get('x-ratelimit-remaining') === '0';

const timeOfDay = (time: number) => `${new Date(time).toISOString().slice(11, 19)} UTC`;

/** It grows with each refusal, in case this machine's clock is ahead of GitHub's. */
function pauseAfter(headers: Headers, refusals: number, now: number): number {
  const [after = 0, reset = 0] = ['retry-after', 'x-ratelimit-reset'].map(
    (name) => Number(headers.get(name)) * SECOND || 0,
  );
  const growth = 2 ** refusals;
  if (reset && isUsedUp(headers)) return Math.max(after, reset - now, 0) + growth * SECOND;
  return after ? Math.max(after, growth * SECOND) : growth * MINUTE;
}
