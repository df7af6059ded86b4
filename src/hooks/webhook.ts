import { mayPass, SlowDown, type Http } from '../http/client.js';
import { messageOf } from '../rollout/model/failure.js';
import type { Log } from '../rollout/model/ports.js';

const TIMEOUT = 20_000;

/** Posts to `notify-url`. It never throws. */
export class Webhook {
  private posted = Promise.resolve();

  /** `timeLeft` is of the time budget, which a slow webhook must not outlast. */
  constructor(
    private readonly url: string,
    private readonly http: Http,
    private readonly log: Log,
    private readonly timeLeft: () => number,
  ) {}

  /** Bodies are delivered in order. */
  post(body: { readonly event: string }): void {
    this.posted = this.posted.then(() => this.deliver(body));
  }

  /** Resolves once every body has been delivered or given up. */
  get idle(): Promise<void> {
    return this.posted;
  }

  private async deliver(body: { readonly event: string }): Promise<void> {
    const { http, url } = this;
    const timer = new AbortController();
    const { signal } = timer;
    void http.clock.sleep(Math.min(TIMEOUT, this.timeLeft() / 2), signal).then(() => timer.abort());
    const request: RequestInit = {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
      // Slack redirects a misspelt webhook to its documentation, which would pass for a success.
      redirect: 'manual',
    };
    let cause = 'it did not answer in time';
    const attempt = async () => {
      const { status, headers } = await http.send(url, request, signal);
      if (status >= 200 && status < 300) return;
      const answer = `it answered with status ${status}`;
      throw status === 429 || status >= 500 ? new SlowDown(answer, headers) : new Error(answer);
    };
    const mayRetry = (error: Error) => {
      if (!signal.aborted) cause = error.message;
      return mayPass(error);
    };
    try {
      await http.retry(attempt, mayRetry, signal);
    } catch (error) {
      const why = signal.aborted ? cause : messageOf(error);
      this.log.warn(
        `The notice "${body.event}" did not reach notify-url: ${why}. The rollout is not affected. Check the webhook.`,
      );
    } finally {
      timer.abort();
    }
  }
}
