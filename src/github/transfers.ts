import { z } from 'zod';
import { mayPass, NoAnswer, SlowDown } from '../http/client.js';
import { Failure, messageOf, Outage } from '../rollout/model/failure.js';
import { closingTime } from '../rollout/model/policy.js';
import type { Connection } from './connect.js';
import { throwIfThrottled } from './rate-limit.js';
import type { ArtifactRef } from './toolkit.js';

const SHORTEST_UPLOAD_LIMIT = 30_000;
const DOWNLOAD_LIMIT = 60_000;

/** What Octokit throws, and the artifact library passes on. */
const requestError = z.object({
  status: z.number(),
  response: z.object({ headers: z.record(z.string(), z.coerce.string()) }).optional(),
});

const isQuotaFull = (error: unknown) => messageOf(error).includes('storage quota');

/** Adds retries and time limits to the artifact library, which gives up on a reset and can hang. */
export class Transfers {
  private readonly overdue = new Set<string>();

  /** `onLateUpload` hears of an upload that succeeded after its caller was told that it failed. */
  constructor(
    private readonly github: Connection,
    private readonly onLateUpload: (name: string) => Promise<void>,
  ) {}

  /** After a failed try, `exists` may mean that this try created the artifact. */
  async upload(name: string, text: string, { once = false } = {}): Promise<'created' | 'exists'> {
    const { api, artifacts, timeBudget } = this.github;
    // A closing step still has a second name to try, and a follow-up to dispatch.
    const share = Math.min(api.rateLimit.timeLeft / 3, closingTime(timeBudget) / 2);
    const limit = Math.max(share, SHORTEST_UPLOAD_LIMIT);
    const start = (timeIsUp: AbortSignal) => {
      const mayRetry = (error: Error) => !once && !isQuotaFull(error);
      const upload = api.http.retry(() => artifacts.upload(name, text), mayRetry, timeIsUp);
      timeIsUp.addEventListener('abort', () => void this.disown(name, upload));
      return upload;
    };
    try {
      if (this.overdue.has(name)) throw new NoAnswer('an earlier upload of it has not ended');
      return await this.within(limit, start);
    } catch (error) {
      const cause = `The artifact ${name} could not be saved: ${messageOf(error).replace(/\.$/, '')}.`;
      throw isQuotaFull(error)
        ? new Failure('github-error', `${cause} Free some storage, then run the workflow again.`)
        : new Outage(
            'github-error',
            `${cause} Check that GitHub is up and that the runner can reach its artifact service, then run the workflow again.`,
          );
    }
  }

  /** Undefined if the artifact is gone, or twice failed to match its digest. */
  async download(artifact: ArtifactRef, signal?: AbortSignal): Promise<string | undefined> {
    const { api } = this.github;
    const attempt = () => api.rateLimit.respect(() => this.downloadOnce(artifact, signal), signal);
    const download = () => api.retry(attempt, signal);
    try {
      return (await download()) ?? (await download());
    } catch (error) {
      if (!mayPass(error)) throw error;
      const message = `The rollout's checkpoint, artifact ${artifact.id}, could not be downloaded: ${error.message}. Run the workflow again, or delete that artifact.`;
      throw new Outage('github-error', message);
    }
  }

  private async downloadOnce(artifact: ArtifactRef, signal?: AbortSignal) {
    try {
      signal?.throwIfAborted();
      const download = () => this.github.artifacts.download(artifact);
      return await this.within(DOWNLOAD_LIMIT, download, signal);
    } catch (error) {
      signal?.throwIfAborted();
      const { status = 0, response } = requestError.safeParse(error).data ?? {};
      if (status === 404 || status === 410) return undefined;
      const text = messageOf(error);
      throwIfThrottled(status, new Headers(response?.headers), text);
      throw new SlowDown(text);
    }
  }

  /** An upload cannot be aborted. One that ends late is deleted, or it would count as the newest. */
  private async disown(name: string, upload: Promise<'created' | 'exists'>): Promise<void> {
    this.overdue.add(name);
    await upload
      .then((result) => (result === 'created' ? this.onLateUpload(name) : undefined))
      .catch(() => undefined);
    this.overdue.delete(name);
  }

  private async within<T>(
    limit: number,
    work: (timeIsUp: AbortSignal) => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    const ended = new AbortController();
    const timeIsUp = new AbortController();
    const wakes = signal ? AbortSignal.any([ended.signal, signal]) : ended.signal;
    const timer = this.github.clock.sleep(limit, wakes).then(() => {
      const error = new NoAnswer('it took too long');
      if (!ended.signal.aborted) timeIsUp.abort(error);
      throw error;
    });
    try {
      return await Promise.race([timer, work(timeIsUp.signal)]);
    } finally {
      ended.abort();
    }
  }
}
