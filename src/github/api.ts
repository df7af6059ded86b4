import { getOctokit } from '@actions/github';
import { z } from 'zod';
import { mayPass, SlowDown, type Http } from '../http/client.js';
import { Failure, Outage } from '../rollout/model/failure.js';
import type { Clock, Log } from '../rollout/model/ports.js';
import type { Context } from './context.js';
import { RateLimit, RateLimited, throwIfThrottled } from './rate-limit.js';

export const PERMISSIONS = 'permissions:\n  contents: read\n  actions: write';
export const PAGE_SIZE = 100;

/** A replica that lags does not know a new token or run: https://github.com/octokit/auth-app.js/issues/65 */
const TRIES_PAST_LAG = 4;
/** How long GitHub may be down before a step that cannot go on without it fails. */
const LONGEST_OUTAGE = 15 * 60_000;

type Octokit = ReturnType<typeof getOctokit>;
type Rest = Octokit['rest'];
type RestMethod<P> = ((parameters?: P) => unknown) & Pick<Rest['repos']['get'], 'endpoint'>;
type WithoutRepository<P> = { [Key in keyof P as Exclude<Key, 'owner' | 'repo'>]: P[Key] };
type ApiRequest = ReturnType<GitHubApi['request']>;

const replySchema = z.object({
  status: z.number(),
  headers: z.record(z.string(), z.string()).transform((all) => new Headers(all)),
  data: z.unknown().optional(),
});

type GitHubReply = z.infer<typeof replySchema>;

export function createOctokit(token: string, { apiUrl }: Context): Octokit {
  return getOctokit(token, { baseUrl: apiUrl, userAgent: 'terraform-rolling-upgrade' });
}

export class GitHubApi {
  readonly clock: Clock;
  readonly rest: Rest;

  constructor(
    readonly context: Context,
    private readonly octokit: Octokit,
    readonly http: Http,
    readonly log: Log,
    readonly rateLimit = new RateLimit(http.clock, log),
  ) {
    this.clock = http.clock;
    this.rest = octokit.rest;
  }

  /** The same Octokit and rate limit, with the pauses of another `Http`. */
  withHttp(http: Http): GitHubApi {
    return new GitHubApi(this.context, this.octokit, http, this.log, this.rateLimit);
  }

  request<P>({ endpoint }: RestMethod<P>, parameters: NoInfer<WithoutRepository<P>>) {
    const { apiUrl, repository } = this.context;
    const [owner, repo] = repository.split('/');
    const headers = { 'x-github-api-version': '2022-11-28' };
    const options = endpoint.merge({ owner, repo, headers, ...parameters });
    const { method, url } = endpoint.parse(options);
    return { options, name: `${method} ${url.replace(`${apiUrl}/repos/${repository}`, '')}` };
  }

  /** Octokit throws for a refusal, and wraps the errors of `fetch`. Both are undone here. */
  private async sendOnce({ options }: ApiRequest, signal?: AbortSignal): Promise<GitHubReply> {
    const fetch = async (url: string, init: RequestInit) => {
      const { status, headers, text } = await this.http.send(url, init, signal);
      const copy = new Response(text || null, { status: Math.min(status, 599), headers });
      // A proxy's label is not trusted. Octokit keeps a body that does not parse as text.
      copy.headers.set('content-type', 'application/json');
      return copy;
    };
    // Octokit would warn of every deprecation header, which no user can act on.
    const log = { warn: () => undefined };
    const answer = await this.octokit
      .request({
        ...options,
        request: { ...options.request, fetch, log },
      })
      .catch((error: unknown) => {
        const { response, cause = error } = error as { response?: unknown; cause?: unknown };
        if (response) return response;
        throw cause;
      });
    const reply = replySchema.parse(answer);
    if (reply.status >= 400)
      throwIfThrottled(reply.status, reply.headers, JSON.stringify(reply.data));
    return reply;
  }

  /** Takes effect at most once: it is sent again only after a refusal. */
  async send(request: ApiRequest, signal?: AbortSignal): Promise<GitHubReply> {
    for (let tries = 1; ; tries++) {
      const reply = await this.rateLimit.respect(() => this.sendOnce(request, signal), signal);
      if (![401, 404].includes(reply.status) || tries === TRIES_PAST_LAG) return reply;
      await this.clock.sleep(this.http.backoff, signal);
    }
  }

  /**
   * Repeats `attempt` a few times after faults that may pass. A caller with a signal keeps its own
   * time; for any other, the job's is kept here.
   */
  retry<T>(attempt: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const mayRetry = (error: Error, pause: number) =>
      mayPass(error) && (signal !== undefined || pause < this.rateLimit.timeLeft);
    return this.http.retry(attempt, mayRetry, signal);
  }

  /** For requests that are safe to repeat. Retries with backoff, and resolves to undefined for 404. */
  call<P, T>(
    method: RestMethod<P>,
    parameters: NoInfer<WithoutRepository<P>>,
    schema: z.ZodType<T>,
    signal?: AbortSignal,
  ): Promise<T | undefined> {
    const request = this.request(method, parameters);
    return this.repeat(request, signal, (reply) => {
      if (reply.status === 404) return undefined;
      if (reply.status >= 400) throw refused(request, reply);
      return parseReply(reply, schema);
    });
  }

  /** Like `call`, for what the rollout can do without. A 403 or 404 throws `Denied`. */
  callOptional<T>(request: ApiRequest, schema: z.ZodType<T>, signal: AbortSignal): Promise<T> {
    return this.repeat(request, signal, (reply) => parseReply(accepted(reply), schema));
  }

  /** For requests that are safe to repeat. `read` sees only the replies that will not pass. */
  async repeat<T>(
    request: ApiRequest,
    signal: AbortSignal | undefined,
    read: (reply: GitHubReply) => T,
  ) {
    const attempt = async () => {
      const reply = await this.send(request, signal);
      throwIfPassing(reply);
      return read(reply);
    };
    try {
      return await this.retry(attempt, signal);
    } catch (error) {
      if (!mayPass(error)) throw error;
      throw new Outage(
        'github-error',
        `GitHub did not answer ${request.name}: ${error.message}. Run the workflow again once it does.`,
      );
    }
  }

  /**
   * For work that is safe to repeat, and whose failure would end the chain. A step that is under way
   * passes its `signal`, and at its deadline closes unfinished, so that a schedule can carry it on.
   */
  async retryThroughOutage<T>(
    pause: number,
    work: () => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    const { rateLimit, clock, log } = this;
    const limit = clock.now() + LONGEST_OUTAGE;
    for (;;) {
      const began = clock.now();
      try {
        return await work();
      } catch (error) {
        if (!(error instanceof Outage)) throw error;
        const isLimited = error instanceof RateLimited;
        const nextTry = isLimited ? rateLimit.resetsAt - clock.now() : pause + clock.now() - began;
        if (!isLimited && clock.now() + nextTry > limit) throw error;
        if (!signal && nextTry > rateLimit.timeLeft) throw error;
        if (!isLimited) log.info(`Trying again after this error: ${error.message}`);
        await clock.sleep(isLimited ? nextTry : pause, signal);
        signal?.throwIfAborted();
      }
    }
  }
}

function parseReply<T>({ status, data }: GitHubReply, schema: z.ZodType<T>): T {
  const parsed = schema.safeParse(data);
  if (parsed.success) return parsed.data;
  throw new SlowDown(`${status} with an unexpected body`);
}

/** GitHub answers in JSON or with 204. Anything else comes from a proxy, whatever its status. */
export function isUnclear({ status, data }: GitHubReply): boolean {
  return status >= 500 || (status !== 204 && typeof data !== 'object');
}

export function throwIfPassing(reply: GitHubReply): void {
  if (isUnclear(reply)) throw new SlowDown(describeReply(reply), reply.headers);
}

/** The token lacks a permission that the rollout can do without. */
export class Denied extends Error {}

export function accepted(reply: GitHubReply): GitHubReply {
  if (reply.status < 400) return reply;
  throw new (reply.status === 403 || reply.status === 404 ? Denied : Error)(describeReply(reply));
}

export function describeReply({ status, data }: Omit<GitHubReply, 'headers'>): string {
  const message = z.object({ message: z.string() }).safeParse(data).data?.message;
  return message ? `${status} ${message}` : `HTTP ${status}`;
}

/** GitHub has turned a request down, and would do so again. */
export function refused({ name }: ApiRequest, reply: Omit<GitHubReply, 'headers'>): Failure {
  const advice = [401, 403, 404].includes(reply.status)
    ? `Check github-token, and that the workflow has:\n${PERMISSIONS}`
    : 'Run the workflow again. If the error returns, please report it.';
  return new Failure(
    reply.status === 403 ? 'preflight-failed' : 'github-error',
    `GitHub refused ${name}: ${describeReply(reply)}. ${advice}`,
  );
}
