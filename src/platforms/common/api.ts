import type { z } from 'zod';
import { NoAnswer, parseJson, SlowDown, type Http, type Reply } from '../../http/client.js';
import { CredentialsRefused, Failure, Outage } from '../../rollout/model/failure.js';
import type { CloudResponse } from '../../rollout/model/views.js';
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

export interface Address {
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  /** For a write that takes more than the usual permissions. */
  readonly permissionAdvice?: string;
}

/** A refusal of the token, which comes before any effect. */
class Unauthorised extends SlowDown {}

const mayPass = (error: unknown) => error instanceof SlowDown || error instanceof NoAnswer;

export class CloudApi {
  constructor(
    private readonly dialect: Dialect,
    private readonly tokens: Tokens,
    private readonly http: Http,
  ) {}

  token(signal: AbortSignal, need?: 'fresh'): Promise<string> {
    if (need === 'fresh') this.tokens.discard();
    return this.retry('for a token', () => this.tokens.get(signal), signal);
  }

  /**
   * Retries with backoff. Resolves to undefined when the cluster does not exist, and for an
   * `optional` part of it also when that is absent or forbidden.
   */
  read<T>(address: Address, schema: z.ZodType<T>, signal: AbortSignal, need?: 'optional') {
    const { dialect } = this;
    const { pathname } = new URL(address.url);
    const attempt = async () => {
      const reply = await this.call(address, {}, await this.tokens.get(signal), signal);
      const { status, headers, text } = reply;
      const parsed = status < 300 ? schema.safeParse(parseJson(text)).data : undefined;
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
    };
    return this.retry(pathname, attempt, signal);
  }

  /** Sends the request once, and never retries it. */
  async write(
    what: string,
    method: string,
    address: Address,
    body: object | undefined,
    signal: AbortSignal,
  ): Promise<CloudResponse & { readonly text?: string }> {
    let token: string | undefined;
    try {
      token = await this.tokens.get(signal);
      const init = { method, body: JSON.stringify(body) };
      const reply = await this.call(address, init, token, signal);
      return { ...this.receiptOf(what, reply, address), text: reply.text };
    } catch (error) {
      if (!mayPass(error)) throw error;
      const mayHaveArrived = token !== undefined && error instanceof NoAnswer;
      return { answer: mayHaveArrived ? 'unknown' : 'declined', detail: error.message };
    }
  }

  private async retry<T>(what: string, attempt: () => Promise<T>, signal: AbortSignal): Promise<T> {
    const { cloud, credentialsAdvice } = this.dialect;
    try {
      return await this.http.retry(attempt, mayPass, signal);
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

  private async call(
    { url, headers: own }: Address,
    init: RequestInit,
    token: string,
    signal: AbortSignal,
  ): Promise<Reply> {
    const headers = {
      authorization: `Bearer ${token}`,
      accept: 'application/json',
      ...(init.body ? { 'content-type': 'application/json' } : {}),
      ...own,
    };
    const reply = await this.http.send(url, { ...init, headers }, signal);
    if (reply.status !== 401) return reply;
    this.tokens.discard(token);
    throw new Unauthorised(this.describe(reply));
  }

  private receiptOf(what: string, reply: Reply, { permissionAdvice }: Address): CloudResponse {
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
    const message = `${dialect.cloud} refused to ${what}: ${detail}. Remove the cause, then run the workflow again.`;
    throw new Failure('cloud-error', message);
  }

  private forbidden(what: string, reply: Reply, advice = this.dialect.permissionAdvice): Failure {
    const { cloud } = this.dialect;
    return new Failure(
      'cloud-error',
      `${cloud} forbade the action to ${what}: ${this.describe(reply)}. ${advice}`,
    );
  }

  private describe(reply: Reply): string {
    const error = this.dialect.errorOf(reply)?.replace(/\.$/, '');
    if (error) return `${reply.status} ${error}`;
    return reply.status < 300 ? `${reply.status} with an unexpected body` : `HTTP ${reply.status}`;
  }
}
