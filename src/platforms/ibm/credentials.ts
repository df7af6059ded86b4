import { z } from 'zod';
import { SlowDown, type Reply } from '../../http/client.js';
import { expiryOfJwt, parseJson } from '../../http/json.js';
import { Failure } from '../../rollout/model/failure.js';
import type { Environment } from '../../rollout/model/ports.js';
import type { CloudContext } from '../common/tokens.js';

/** Reads an environment variable as IBM's provider does: `IC_x` first, then `IBMCLOUD_x`. */
export function ibmVariable(env: Environment, name: string): string | undefined {
  return [env[`IC_${name}`], env[`IBMCLOUD_${name}`]].map((value) => value?.trim()).find(Boolean);
}

export function apiKeyOf(env: Environment): string | undefined {
  return ibmVariable(env, 'API_KEY') ?? (env.TF_VAR_ibmcloud_api_key?.trim() || undefined);
}

/** A token that the action cannot renew, as it has no key. */
export function bareTokenOf(env: Environment): string | undefined {
  return apiKeyOf(env) ? undefined : ibmVariable(env, 'IAM_TOKEN')?.replace(/^Bearer\s+/i, '');
}

const tokenReply = z.object({ access_token: z.string().min(1), expires_in: z.number() });
const errorReply = z.object({ errorCode: z.string(), errorMessage: z.string().default('') });

export async function obtainToken(iam: string, context: CloudContext, signal: AbortSignal) {
  const { env, http, secrets } = context;
  const apikey = apiKeyOf(env);
  if (!apikey) return { token: givenToken(env, http.clock.now()), life: Infinity };

  const exchange = async (grant: string, fields: Record<string, string>) => {
    const grantType = `urn:ibm:params:oauth:grant-type:${grant}`;
    const body = new URLSearchParams({ grant_type: grantType, ...fields });
    const init = { method: 'POST', headers: { accept: 'application/json' }, body };
    return tokenIn(await http.send(`${iam}/identity/token`, init, signal));
  };
  const own = await exchange('apikey', { apikey, response_type: 'cloud_iam' });
  const profile = profileOf(env);
  if (!profile) return own;
  secrets.addCredential(own.token);
  return exchange('assume', { access_token: own.token, ...profile });
}

function givenToken(env: Environment, now: number): string {
  const token = bareTokenOf(env);
  if ((expiryOfJwt(token) ?? Infinity) <= now) {
    throw new Failure(
      'cloud-error',
      'The token in IC_IAM_TOKEN has expired, and cannot be renewed. Give each job a new token, or set IC_API_KEY, then run the workflow again.',
    );
  }
  if (token) return token;
  throw new Failure(
    'preflight-failed',
    'There are no IBM Cloud credentials. Set IC_API_KEY in the env of this step, for example to ${{ secrets.IC_API_KEY }}. The action cannot see a key that is only in the provider block.',
  );
}

function profileOf(env: Environment): Record<string, string> | undefined {
  const [id, name] = [ibmVariable(env, 'IAM_PROFILE_ID'), ibmVariable(env, 'IAM_PROFILE_NAME')];
  if (id) return { profile_id: id };
  return name ? { profile_name: name, account: ibmVariable(env, 'ACCOUNT_ID') ?? '' } : undefined;
}

function tokenIn({ status, headers, text }: Reply) {
  const issued = parseJson(text, tokenReply);
  if (issued) return { token: issued.access_token, life: issued.expires_in * 1000 };
  const error = parseJson(text, errorReply);
  if (!error || status >= 500 || status === 429)
    throw new SlowDown(`IAM answered ${status}`, headers);
  throw new Failure(
    'preflight-failed',
    `IBM Cloud IAM refused the credentials (${error.errorCode}: ${error.errorMessage}). Check IC_API_KEY, and the trusted profile if you use one.`,
  );
}
