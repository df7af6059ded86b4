import { attempt } from 'es-toolkit';
import { readFileSync } from 'node:fs';
import type { z } from 'zod';
import { mayPass, NoAnswer, SlowDown, type Http, type Reply } from '../../http/client.js';
import { parseJson } from '../../http/json.js';
import type { CloudResponse, ClusterRef } from '../../rollout/model/cluster.js';
import { CredentialsRefused, Failure, Outage } from '../../rollout/model/failure.js';
import type { Tokens } from './tokens.js';

/** What tells one cloud's HTTP API from another's. */
export interface Dialect {
  readonly cloud: string;
  readonly credentialsAdvice: string;
  readonly permissionAdvice: string;
  /** The cloud's own error. A reply without one comes from a gateway, so the result is unknown. */
  errorOf(reply: Reply): string | undefined;
  /** The cluster does not exist. */
  isGone(reply: Reply): boolean;
  /** The cluster has no such part. */
  lacksPart(reply: Reply): boolean;
  /** A write that was refused only for the moment. */
  postpones(reply: Reply): 'busy' | 'declined' | undefined;
}

export interface Endpoint {
  /** Without a final slash. Paths follow it, but one that begins with a slash starts at the host. */
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
}

/** A refusal of the token, which comes before any effect. */
class Unauthorised extends SlowDown {}

/** Calls about one cluster, until `signal` aborts. It keeps no state, so each task makes its own. */
export class CloudApi {
  constructor(
    private readonly dialect: Dialect,
    private readonly endpoint: Endpoint,
    private readonly tokens: Tokens,
    readonly http: Http,
    readonly ref: ClusterRef,
    readonly signal: AbortSignal,
  ) {}

  token(need?: 'fresh'): Promise<string> {
    if (need === 'fresh') this.tokens.discard();
    return this.retry('for a token', () => this.tokens.get(this.signal));
  }

  /**
   * Retries with backoff. Resolves to undefined when the cluster does not exist, and for an
   * `optional` part of it also when that is absent or forbidden.
   */
  read<T>(path: string, schema: z.ZodType<T>, need?: 'optional') {
    const { dialect } = this;
    const { pathname } = this.urlOf(path);
    return this.retry(pathname, async () => {
      const reply = await this.call(path, await this.tokens.get(this.signal), 'GET');
      const { status, headers, text } = reply;
      const parsed = status < 300 ? parseJson(text, schema) : undefined;
      // A long reply is never an error, so it is not parsed a second time.
      if (!Array.isArray(parsed) && dialect.errorOf(reply)) {
        const isAbsent = status === 403 || status === 404 || dialect.lacksPart(reply);
        if (dialect.isGone(reply) || (need === 'optional' && isAbsent)) return undefined;
        if (status === 403 && !dialect.postpones(reply))
          throw this.forbidden(`read ${pathname}`, reply);
      }
      // Gateways answer in HTML, and a read can meet a passing 400.
      if (parsed === undefined) throw new SlowDown(this.describe(reply), headers);
      return parsed;
    });
  }

  /** Sends the request once, and never retries it. */
  async write(
    what: string,
    method: string,
    path: string,
    body?: object,
    { accept, permissionAdvice }: { accept?: string; permissionAdvice?: string } = {},
  ): Promise<CloudResponse & { readonly text?: string }> {
    let token: string | undefined;
    try {
      token = await this.tokens.get(this.signal);
      const reply = await this.call(path, token, method, body, accept);
      return { ...this.responseOf(what, reply, permissionAdvice), text: reply.text };
    } catch (error) {
      if (!mayPass(error)) throw error;
      const mayHaveArrived = token !== undefined && error instanceof NoAnswer;
      return { answer: mayHaveArrived ? 'unknown' : 'declined', detail: error.message };
    }
  }

  refused(what: string, detail: string): Failure {
    const message = `${this.dialect.cloud} refused to ${what}: ${detail}. Remove the cause, then run the workflow again.`;
    return new Failure('cloud-error', message);
  }

  private async retry<T>(what: string, attempt: () => Promise<T>): Promise<T> {
    const { cloud, credentialsAdvice } = this.dialect;
    try {
      return await this.http.retry(attempt, mayPass, this.signal);
    } catch (error) {
      if (!mayPass(error)) throw error;
      const message = `${cloud} did not answer ${what}: ${error.message}.`;
      throw error instanceof Unauthorised
        ? new CredentialsRefused('cloud-error', `${message} ${credentialsAdvice}`)
        : new Outage(
            'cloud-error',
            `${message} Check ${cloud}'s status and the runner's network, then run the workflow again.`,
          );
    }
  }

  private urlOf(path: string): URL {
    return new URL(path, `${this.endpoint.url}/`);
  }

  private async call(path: string, token: string, method: string, body?: object, accept?: string) {
    const headers = {
      authorization: `Bearer ${token}`,
      accept: accept ?? 'application/json',
      ...(body && { 'content-type': 'application/json' }),
      ...this.endpoint.headers,
    };
    const init = { method, headers, body: JSON.stringify(body) };
    const reply = await this.http.send(this.urlOf(path).href, init, this.signal);
    if (reply.status !== 401) return reply;
    this.tokens.discard(token);
    throw new Unauthorised(this.describe(reply));
  }

  private responseOf(what: string, reply: Reply, permissionAdvice?: string): CloudResponse {
    const { dialect } = this;
    const { status } = reply;
    const detail = this.describe(reply);
    if (status >= 200 && status < 300) return { answer: 'accepted', detail };
    const answer = dialect.postpones(reply) ?? (status === 429 ? 'declined' : undefined);
    if (answer) return { answer, detail };
    // A conflict may mean that the same work is under way.
    const isUnclear = status >= 500 || status === 408 || status === 409 || !dialect.errorOf(reply);
    if (isUnclear) return { answer: 'unknown', detail };
    if (status === 403) throw this.forbidden(what, reply, permissionAdvice);
    throw this.refused(what, detail);
  }

  private forbidden(what: string, reply: Reply, advice = this.dialect.permissionAdvice): Failure {
    const message = `${this.dialect.cloud} forbade the action to ${what}: ${this.describe(reply)}. ${advice}`;
    return new Failure('cloud-error', message);
  }

  private describe(reply: Reply): string {
    const error = this.dialect.errorOf(reply)?.replace(/\.$/, '');
    if (error) return `${reply.status} ${error}`;
    return reply.status < 300 ? `${reply.status} with an unexpected body` : `HTTP ${reply.status}`;
  }
}

/** For a file of credentials or endpoints. Empty if it cannot be read. */
export function readText(path: string): string {
  return attempt(() => readFileSync(path, 'utf8').trim())[1] ?? '';
}
