import { z } from 'zod';
import { parseJson, SlowDown, type Http } from '../../http/client.js';
import { Failure } from '../../rollout/failure.js';
import type { Clock, Environment, Secrets } from '../../rollout/ports.js';

export interface IbmContext {
  readonly env: Environment;
  readonly http: Http;
  readonly clock: Clock;
  readonly secrets: Secrets;
}

/** Reads a setting as IBM's provider does: `IC_x` first, then `IBMCLOUD_x`. */
export function setting(env: Environment, name: string): string | undefined {
  return [env[`IC_${name}`], env[`IBMCLOUD_${name}`]].map((value) => value?.trim()).find(Boolean);
}

export function isPrivate(env: Environment): boolean {
  return setting(env, 'VISIBILITY') === 'private';
}

export function apiKeyOf(env: Environment): string | undefined {
  return setting(env, 'API_KEY') ?? (env.TF_VAR_ibmcloud_api_key?.trim() || undefined);
}

const tokenReply = z.object({ access_token: z.string().min(1), expires_in: z.number() });
const errorReply = z.object({ errorCode: z.string(), errorMessage: z.string().default('') });

/** IAM tokens, renewed at four fifths of their life. */
export class Tokens {
  private current?: { token: string; renewAt: number };
  private renewal?: Promise<string>;

  constructor(private readonly context: IbmContext) {}

  async get(signal: AbortSignal): Promise<string> {
    if (this.current && this.context.clock.now() < this.current.renewAt) return this.current.token;
    this.renewal ??= this.renew(signal).finally(() => (this.renewal = undefined));
    return this.renewal;
  }

  /** The cloud has refused this token. */
  discard(token: string): void {
    if (this.current?.token === token) this.current = undefined;
  }

  private async renew(signal: AbortSignal): Promise<string> {
    const { env, clock } = this.context;
    const apikey = apiKeyOf(env);
    if (!apikey) return this.givenToken();
    const askedAt = clock.now();
    let reply = await this.exchange('apikey', { apikey, response_type: 'cloud_iam' }, signal);
    const profile = this.profile();
    if (profile) {
      reply = await this.exchange(
        'assume',
        { access_token: reply.access_token, ...profile },
        signal,
      );
    }
    this.current = { token: reply.access_token, renewAt: askedAt + reply.expires_in * 800 };
    return reply.access_token;
  }

  private givenToken(): string {
    const token = setting(this.context.env, 'IAM_TOKEN');
    if (token) return token.replace(/^Bearer\s+/i, '');
    throw new Failure(
      'preflight-failed',
      'There are no IBM Cloud credentials. Set IC_API_KEY in the env of this step, for example to ${{ secrets.IC_API_KEY }}. The action cannot see a key that is only in the provider block.',
    );
  }

  private profile(): Record<string, string> | undefined {
    const { env } = this.context;
    const [id, name] = [setting(env, 'IAM_PROFILE_ID'), setting(env, 'IAM_PROFILE_NAME')];
    if (id) return { profile_id: id };
    return name ? { profile_name: name, account: setting(env, 'ACCOUNT_ID') ?? '' } : undefined;
  }

  private async exchange(grant: string, fields: Record<string, string>, signal: AbortSignal) {
    const { env, http, secrets } = this.context;
    const host = isPrivate(env) ? 'private.iam.cloud.ibm.com' : 'iam.cloud.ibm.com';
    const base = (env.IBMCLOUD_IAM_API_ENDPOINT?.trim() || `https://${host}`).replace(/\/+$/, '');
    const grantType = `urn:ibm:params:oauth:grant-type:${grant}`;
    const body = new URLSearchParams({ grant_type: grantType, ...fields });
    const init = { method: 'POST', headers: { accept: 'application/json' }, body };
    const { status, headers, text } = await http.send(`${base}/identity/token`, init, signal);

    const token = tokenReply.safeParse(parseJson(text)).data;
    if (token) {
      secrets.addCredential(token.access_token);
      return token;
    }
    const error = errorReply.safeParse(parseJson(text)).data;
    if (!error || status >= 500 || status === 429) {
      throw new SlowDown(`IAM answered ${status}`, headers);
    }
    throw new Failure(
      'preflight-failed',
      `IBM Cloud IAM refused the credentials (${error.errorCode}: ${error.errorMessage}). Check IC_API_KEY, and the trusted profile if you use one.`,
    );
  }
}
