import { z } from 'zod';
import { NoAnswer, parseJson, SlowDown, type Reply } from '../../http/client.js';
import type { Receipt } from '../../rollout/cluster.js';
import { Failure, Outage } from '../../rollout/failure.js';
import { isPrivate, setting, Tokens, type IbmContext } from './credentials.js';

/** Where a cluster lives. A type rather than an interface, to fit a `locator`. */
export type Place = Readonly<{ region?: string; resourceGroup?: string }>;

const errorReply = z.object({ code: z.string(), description: z.string().default('') });

/** A refusal of the token, which comes before any effect. */
class Unauthorised extends SlowDown {}

const mayPass = (error: unknown) => error instanceof SlowDown || error instanceof NoAnswer;

/** The container service's HTTP API. */
export class ContainerApi {
  private readonly tokens: Tokens;

  constructor(private readonly context: IbmContext) {
    this.tokens = new Tokens(context);
  }

  /** Retries with backoff. Resolves to undefined when the cluster does not exist. */
  async read<T>(path: string, place: Place, schema: z.ZodType<T>, signal: AbortSignal) {
    const attempt = async () => {
      const reply = await this.call(path, place, {}, await this.tokens.get(signal), signal);
      const { status, headers, text } = reply;
      if (status === 404 && codeOf(reply) === 'G0004') return undefined;
      if (status === 403 && codeOf(reply)) throw forbidden(`read ${path}`, reply);
      const parsed = status < 300 ? schema.safeParse(parseJson(text)).data : undefined;
      // Gateways answer in HTML, and a read can meet a passing 400.
      if (parsed === undefined) throw new SlowDown(describe(reply), headers);
      return parsed;
    };
    try {
      return await this.context.http.retry(attempt, mayPass, signal);
    } catch (error) {
      if (!mayPass(error)) throw error;
      const message = `IBM Cloud did not answer ${path}: ${error.message}.`;
      throw error instanceof Unauthorised
        ? new Failure(
            'cloud-error',
            `${message} Give the action a valid IC_API_KEY; a bare token cannot be renewed.`,
          )
        : new Outage(
            'cloud-error',
            `${message} Check IBM Cloud's status and the runner's network, then run the workflow again.`,
          );
    }
  }

  /** Sends once, whatever happens. */
  async write(
    what: string,
    request: { method: string; path: string; body: object },
    place: Place,
    signal: AbortSignal,
  ): Promise<Receipt> {
    let token: string | undefined;
    try {
      token = await this.tokens.get(signal);
      const init = { method: request.method, body: JSON.stringify(request.body) };
      return receiptOf(what, await this.call(request.path, place, init, token, signal));
    } catch (error) {
      if (!mayPass(error)) throw error;
      const mayHaveArrived = token !== undefined && error instanceof NoAnswer;
      return { answer: mayHaveArrived ? 'unknown' : 'declined', detail: error.message };
    }
  }

  private async call(
    path: string,
    place: Place,
    init: RequestInit,
    token: string,
    signal: AbortSignal,
  ): Promise<Reply> {
    const headers = {
      authorization: `Bearer ${token}`,
      accept: 'application/json',
      ...(init.body ? { 'content-type': 'application/json' } : {}),
      ...(place.region ? { 'x-region': place.region } : {}),
      ...(place.resourceGroup ? { 'x-auth-resource-group': place.resourceGroup } : {}),
    };
    const reply = await this.context.http.send(
      this.base(place) + path,
      { ...init, headers },
      signal,
    );
    if (reply.status !== 401) return reply;
    this.tokens.discard(token);
    throw new Unauthorised(describe(reply));
  }

  private base(place: Place): string {
    const { env } = this.context;
    const region = place.region ?? setting(env, 'REGION') ?? 'us-south';
    const host = `${isPrivate(env) ? `private.${region}.` : ''}containers.cloud.ibm.com`;
    return (env.IBMCLOUD_CS_API_ENDPOINT?.trim() || `https://${host}/global`).replace(/\/+$/, '');
  }
}

/** Refusals that mean the cluster has changed since it was read: worker gone, master busy. */
const OVERTAKEN = ['E0011', 'Ef9cc'];

function receiptOf(what: string, reply: Reply): Receipt {
  const { status } = reply;
  const code = codeOf(reply);
  const detail = describe(reply);
  if (status >= 200 && status < 300) return { answer: 'accepted', detail };
  if (status === 429 || OVERTAKEN.includes(code ?? '')) return { answer: 'declined', detail };
  // A conflict may mean that the same work is under way; an error without a code is a gateway's.
  if (status >= 500 || status === 408 || status === 409 || !code) {
    return { answer: 'unknown', detail };
  }
  if (status === 403) throw forbidden(what, reply);
  throw new Failure(
    'cloud-error',
    `IBM Cloud refused to ${what}: ${detail}. Remove the cause, then run the workflow again.`,
  );
}

function forbidden(what: string, reply: Reply): Failure {
  return new Failure(
    'cloud-error',
    `IBM Cloud forbade the action to ${what}: ${describe(reply)}. The API key needs the Operator or Administrator platform role on the cluster.`,
  );
}

function codeOf({ text }: Reply): string | undefined {
  return errorReply.safeParse(parseJson(text)).data?.code;
}

function describe({ status, text }: Reply): string {
  const error = errorReply.safeParse(parseJson(text)).data;
  if (error) return `${status} ${error.code} ${error.description.replace(/\.$/, '')}`;
  return status < 300 ? `${status} with an unexpected body` : `HTTP ${status}`;
}
