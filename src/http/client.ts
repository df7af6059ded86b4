import pRetry from 'p-retry';

export type Fetch = (request: Request) => Promise<Response>;

interface Clock {
  now(): number;
  sleep(milliseconds: number, signal?: AbortSignal): Promise<void>;
}

export interface Reply {
  readonly status: number;
  readonly headers: Headers;
  readonly text: string;
}

/** No answer came, so the request may or may not have had its effect. */
export class NoAnswer extends Error {}

const TIMEOUT = 30_000;
const RETRIES = 5;

export class Http {
  /** `backoff` is the first pause between tries; each next one is twice as long. */
  constructor(
    private readonly fetch: Fetch,
    readonly clock: Clock,
    readonly backoff: number,
  ) {}

  /** Sends the request exactly once. */
  async send(url: string, init: RequestInit, signal?: AbortSignal): Promise<Reply> {
    signal?.throwIfAborted();
    const finished = new AbortController();
    const stop = () => finished.abort();
    signal?.addEventListener('abort', stop);
    void this.clock.sleep(TIMEOUT, finished.signal).then(stop);
    try {
      const response = await this.fetch(new Request(url, { ...init, signal: finished.signal }));
      return { status: response.status, headers: response.headers, text: await response.text() };
    } catch (error) {
      signal?.throwIfAborted();
      throw new NoAnswer(finished.signal.aborted ? 'it timed out' : describe(error));
    } finally {
      signal?.removeEventListener('abort', stop);
      stop();
    }
  }

  /** Repeats `attempt`, which must be safe to repeat, while it throws errors that may pass. */
  retry<T>(
    attempt: () => Promise<T>,
    mayRetry: (error: Error, pause: number) => boolean,
    signal?: AbortSignal,
  ): Promise<T> {
    // The pauses are taken here rather than by p-retry, so that they run on the host's clock.
    return pRetry(attempt, {
      retries: RETRIES,
      minTimeout: 0,
      shouldRetry: async ({ error, retriesConsumed }) => {
        const asked = error instanceof SlowDown ? error.pause : 0;
        const pause = Math.max(asked, this.backoff * 2 ** retriesConsumed);
        if (!mayRetry(error, pause)) return false;
        await this.clock.sleep(pause, signal);
        signal?.throwIfAborted();
        return true;
      },
    });
  }
}

/** A reply that says to try again, perhaps with a `Retry-After`. */
export class SlowDown extends Error {
  readonly pause: number;

  constructor(message: string, headers?: Headers) {
    super(message);
    this.pause = Math.min((Number(headers?.get('retry-after')) || 0) * 1000, 2 * TIMEOUT);
  }
}

export const mayPass = (error: unknown) => error instanceof SlowDown || error instanceof NoAnswer;

function describe(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.cause instanceof Error ? error.cause.message : error.message;
}
