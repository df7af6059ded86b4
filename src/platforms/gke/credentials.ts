import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { NoAnswer, SlowDown } from '../../http/client.js';
import { parseJson } from '../../http/json.js';
import { Failure } from '../../rollout/model/failure.js';
import type { Environment } from '../../rollout/model/ports.js';
import { readText } from '../common/api.js';
import type { CloudContext } from '../common/tokens.js';
import { keyFile, trade, type Key } from './token-exchange.js';

const KEY_VARIABLES = [
  'GOOGLE_CREDENTIALS',
  'GOOGLE_CLOUD_KEYFILE_JSON',
  'GCLOUD_KEYFILE_JSON',
  'GOOGLE_APPLICATION_CREDENTIALS',
];
const METADATA_HOST = 'metadata.google.internal';
const METADATA_PATH = '/computeMetadata/v1/instance/service-accounts/default/token';
/** For a token that comes without an expiry: that of a directly federated one, the shortest. */
const SHORTEST_LIFE = 300_000;

const metadataReply = z.object({ access_token: z.string(), expires_in: z.number().positive() });

export function secretsIn(env: Environment): string[] {
  const keys = KEY_VARIABLES.flatMap((name) => parseJson(env[name] ?? '', keyFile) ?? []);
  return [env.GOOGLE_OAUTH_ACCESS_TOKEN ?? [], ...keys.map(secretsOf)].flat();
}

function secretsOf(key: Key): string[] {
  const bearer = key.credential_source?.headers?.Authorization?.replace(/^Bearer /, '');
  const values = [key.private_key, key.refresh_token, key.client_secret, bearer];
  return values.filter((value) => typeof value === 'string');
}

/** Finds credentials in the provider's order. The library is never left to search for them. */
export async function obtainToken(context: CloudContext, signal: AbortSignal) {
  const { env, http, secrets } = context;
  const given = env.GOOGLE_OAUTH_ACCESS_TOKEN?.trim();
  const key = given ? undefined : readKey(env);
  for (const secret of key ? secretsOf(key) : []) secrets.addSensitive(secret);
  const lent = given || key ? undefined : await askMetadataServer(context, signal);
  const account = env.GOOGLE_IMPERSONATE_SERVICE_ACCOUNT?.trim();
  const { token, life } = await trade(key ?? lent?.token ?? given ?? '', account, http, signal);
  return { token, life: life ?? lent?.life ?? SHORTEST_LIFE };
}

/** A variable holds either the JSON or its path. Neither may be quoted in a message. */
function readKey(env: Environment): Key | undefined {
  const gcloud = join(env.HOME ?? '', '.config/gcloud/application_default_credentials.json');
  const name = KEY_VARIABLES.find((candidate) => env[candidate]?.trim());
  const value = name ? (env[name] ?? '').trim() : gcloud;
  const path = resolve(env.GITHUB_WORKSPACE ?? '', value);
  const isFile = !value.startsWith('{') && existsSync(path);
  if (!name && !isFile) return undefined;
  const key = parseJson(isFile ? readText(path) : value, keyFile);
  if (key) return key;
  throw new Failure(
    'preflight-failed',
    `${name ?? gcloud} is neither Google credentials in JSON nor the path of such a file.`,
  );
}

/** The last resort, for a runner inside Google Cloud. Its token may be close to its end. */
async function askMetadataServer({ env, http }: CloudContext, signal: AbortSignal) {
  const url = `http://${env.GCE_METADATA_HOST?.trim() || METADATA_HOST}${METADATA_PATH}`;
  const reply = await http
    .send(url, { headers: { 'metadata-flavor': 'Google' } }, signal)
    .catch((error: unknown) => {
      if (error instanceof NoAnswer) return undefined;
      throw error;
    });
  const lent = parseJson(reply?.text ?? '', metadataReply);
  if (lent) return { token: lent.access_token, life: lent.expires_in * 1000 };
  if (reply?.headers.has('metadata-flavor') && (reply.status >= 500 || reply.status === 429))
    throw new SlowDown(`the metadata server says HTTP ${reply.status}`, reply.headers);
  throw new Failure(
    'preflight-failed',
    'There are no Google credentials. Run google-github-actions/auth before this step, or set GOOGLE_CREDENTIALS. The action cannot see credentials that are only in the provider block.',
  );
}
