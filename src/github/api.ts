import { z } from 'zod';
import { NoAnswer, parseJson, SlowDown, type Http, type Reply } from '../http/client.js';
import { Failure } from '../rollout/failure.js';
import type { Context } from './context.js';

export const PERMISSIONS = 'permissions:\n  contents: read\n  actions: write';

export const mayPass = (error: unknown) => error instanceof SlowDown || error instanceof NoAnswer;

/** The REST API of the run's own repository. */
export class GitHubApi {
  constructor(
    private readonly context: Context,
    private readonly token: string,
    readonly http: Http,
  ) {}

  /** Sends once. */
  send(method: string, path: string, body?: object, signal?: AbortSignal): Promise<Reply> {
    const { apiUrl, repository } = this.context;
    const headers = {
      authorization: `Bearer ${this.token}`,
      accept: 'application/vnd.github+json',
      'content-type': 'application/json',
      'user-agent': 'terraform-rolling-upgrade',
      'x-github-api-version': '2022-11-28',
    };
    const init = { method, headers, body: body && JSON.stringify(body) };
    return this.http.send(`${apiUrl}/repos/${repository}${path}`, init, signal);
  }

  /** Retries with backoff. Resolves to undefined for 404. */
  get<T>(path: string, schema: z.ZodType<T>, signal?: AbortSignal): Promise<T | undefined> {
    return this.repeat('GET', path, undefined, signal, (reply) => {
      if (reply.status === 404) return undefined;
      if (reply.status >= 400) throw refused(`GET ${path}`, reply);
      const parsed = schema.safeParse(parseJson(reply.text));
      if (parsed.success) return parsed.data;
      throw new SlowDown(`${reply.status} with an unexpected body`);
    });
  }

  /** For requests that are safe to repeat. `read` sees only the replies that will not pass. */
  async repeat<T>(
    method: string,
    path: string,
    body: object | undefined,
    signal: AbortSignal | undefined,
    read: (reply: Reply) => T,
  ): Promise<T> {
    const attempt = async () => {
      const reply = await this.send(method, path, body, signal);
      throwIfPassing(reply);
      return read(reply);
    };
    try {
      return await this.http.retry(attempt, mayPass, signal);
    } catch (error) {
      if (!mayPass(error)) throw error;
      throw new Failure(
        'github-error',
        `GitHub did not answer ${method} ${path}: ${error.message}. Run the workflow again once it does.`,
      );
    }
  }
}

export function throwIfPassing(reply: Reply): void {
  if (reply.status >= 500 || isThrottled(reply)) {
    throw new SlowDown(describeReply(reply), reply.headers);
  }
}

/** The token lacks a permission that the rollout can do without. */
export class Denied extends Error {}

export function accepted(reply: Reply): Reply {
  if (reply.status < 400) return reply;
  throw new (reply.status === 403 || reply.status === 404 ? Denied : Error)(describeReply(reply));
}

export function isThrottled({ status, text }: Reply): boolean {
  return status === 429 || (status === 403 && /rate limit/i.test(text));
}

export function describeReply({ status, text }: Reply): string {
  const message = z.object({ message: z.string() }).safeParse(parseJson(text)).data?.message;
  return message ? `${status} ${message}` : `HTTP ${status}`;
}

export function refused(what: string, reply: Reply): Failure {
  return new Failure(
    reply.status === 403 ? 'preflight-failed' : 'github-error',
    `GitHub refused ${what}: ${describeReply(reply)}. Check github-token, and that the workflow has:\n${PERMISSIONS}`,
  );
}
