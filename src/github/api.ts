import { getOctokit } from '@actions/github';
import { z } from 'zod';
import { NoAnswer, parseJson, SlowDown, type Http, type Reply } from '../http/client.js';
import type { Clock, Log } from '../rollout/model/environment.js';
import { Failure, Outage } from '../rollout/model/failure.js';
import type { Context } from './context.js';
import { RateLimit, throwIfThrottled } from './rate-limit.js';

export const PERMISSIONS = 'permissions:\n  contents: read\n  actions: write';
export const PAGE_SIZE = 100;
const USER_AGENT = 'terraform-rolling-upgrade';

/** A replica that lags does not know a new token or run: https://github.com/octokit/auth-app.js/issues/65 */
const TRIES_PAST_LAG = 4;

type Rest = ReturnType<typeof getOctokit>['rest'];
type RestMethod<P> = ((parameters?: P) => unknown) & Pick<Rest['repos']['get'], 'endpoint'>;
type WithoutRepository<P> = { [Key in keyof P as Exclude<Key, 'owner' | 'repo'>]: P[Key] };
type ApiRequest = ReturnType<GitHubApi['request']>;

export const mayPass = (error: unknown) => error instanceof SlowDown || error instanceof NoAnswer;

/** The REST API of the run's own repository. */
export class GitHubApi {
  readonly clock: Clock;

  constructor(
    readonly context: Context,
    private readonly token: string,
    readonly http: Http,
    readonly log: Log,
    readonly rateLimit = new RateLimit(http.clock, log),
    readonly rest = getOctokit(token, { baseUrl: context.apiUrl, userAgent: USER_AGENT }).rest,
  ) {
    this.clock = http.clock;
  }

  /** The same Octokit and rate limit, with the pauses of another `Http`. */
  withHttp(http: Http): GitHubApi {
    return new GitHubApi(this.context, this.token, http, this.log, this.rateLimit, this.rest);
  }

  /**
   * Octokit builds the request and `send` sends it. Octokit's own sending would parse the reply,
   * turn a lost connection into a 500, and log past the redactor.
   */
  request<P>({ endpoint }: RestMethod<P>, parameters: NoInfer<WithoutRepository<P>>) {
    const { apiUrl, repository } = this.context;
    const [owner, repo] = repository.split('/');
    const request = endpoint({ owner, repo, ...parameters });
    const { method, url } = request;
    const headers = {
      ...(request.headers as Record<string, string>),
      authorization: `Bearer ${this.token}`,
      'x-github-api-version': '2022-11-28',
    };
    const name = `${method} ${url.replace(`${apiUrl}/repos/${repository}`, '')}`;
    return { name, url, init: { method, headers, body: JSON.stringify(request.body) } };
  }

  /** Takes effect at most once: it is sent again only after a refusal. */
  async send({ url, init }: ApiRequest, signal?: AbortSignal): Promise<Reply> {
    const attempt = async () => {
      const reply = await this.http.send(url, init, signal);
      throwIfThrottled(reply);
      return reply;
    };
    for (let tries = 1; ; tries++) {
      const reply = await this.rateLimit.respect(attempt, signal);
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

  /** Retries with backoff. Resolves to undefined for 404. */
  get<T>(request: ApiRequest, schema: z.ZodType<T>, signal?: AbortSignal): Promise<T | undefined> {
    return this.repeat(request, signal, (reply) => {
      if (reply.status === 404) return undefined;
      if (reply.status >= 400) throw refused(request, reply);
      return parseReply(reply, schema);
    });
  }

  /** For requests that are safe to repeat. `read` sees only the replies that will not pass. */
  async repeat<T>(request: ApiRequest, signal: AbortSignal | undefined, read: (reply: Reply) => T) {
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
}

export function parseReply<T>({ status, text }: Reply, schema: z.ZodType<T>): T {
  const parsed = schema.safeParse(parseJson(text));
  if (parsed.success) return parsed.data;
  throw new SlowDown(`${status} with an unexpected body`);
}

/** GitHub answers in JSON or with 204. Anything else comes from a proxy, whatever its status. */
export function isUnclear({ status, text }: Reply): boolean {
  return status >= 500 || (status !== 204 && !/^\s*[[{]/.test(text));
}

export function throwIfPassing(reply: Reply): void {
  if (isUnclear(reply)) throw new SlowDown(describeReply(reply), reply.headers);
}

/** The token lacks a permission that the rollout can do without. */
export class Denied extends Error {}

export function accepted(reply: Reply): Reply {
  if (reply.status < 400) return reply;
  throw new (reply.status === 403 || reply.status === 404 ? Denied : Error)(describeReply(reply));
}

export function describeReply({ status, text }: Pick<Reply, 'status' | 'text'>): string {
  const message = z.object({ message: z.string() }).safeParse(parseJson(text)).data?.message;
  return message ? `${status} ${message}` : `HTTP ${status}`;
}

/** GitHub has turned a request down, and would do so again. */
export class Refused extends Failure {}

export function refused({ name }: ApiRequest, reply: Pick<Reply, 'status' | 'text'>): Refused {
  const advice = [401, 403, 404].includes(reply.status)
    ? `Check github-token, and that the workflow has:\n${PERMISSIONS}`
    : 'Run the workflow again. If the error returns, please report it.';
  return new Refused(
    reply.status === 403 ? 'preflight-failed' : 'github-error',
    `GitHub refused ${name}: ${describeReply(reply)}. ${advice}`,
  );
}
