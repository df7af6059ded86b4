import { GoogleAuth, Impersonated, OAuth2Client, type AuthClient } from 'google-auth-library';
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { NoAnswer, parseJson, SlowDown } from '../../http/client.js';
import { Failure, messageOf } from '../../rollout/failure.js';
import type { Environment } from '../../rollout/ports.js';
import type { CloudContext } from '../common/tokens.js';

const SCOPE = 'https://www.googleapis.com/auth/cloud-platform';
const KEY_VARIABLES = [
  'GOOGLE_CREDENTIALS',
  'GOOGLE_CLOUD_KEYFILE_JSON',
  'GCLOUD_KEYFILE_JSON',
  'GOOGLE_APPLICATION_CREDENTIALS',
];
const METADATA_TOKEN =
  'http://metadata.google.internal/computeMetadata/v1/instance/service-accounts/default/token';
/** Directly federated tokens last ten minutes at most. */
const LONGEST_TRUSTED_LIFE = 600_000;

const keyFile = z.looseObject({ type: z.string() });
const metadataReply = z.object({ access_token: z.string() });

/** Secrets that stand in the environment itself. */
export function secretsIn(env: Environment): string[] {
  const keys = KEY_VARIABLES.map((name) => keyFile.safeParse(parseJson(env[name] ?? '')).data);
  const values = [
    env.GOOGLE_OAUTH_ACCESS_TOKEN,
    ...keys.flatMap((key) => [key?.private_key, key?.refresh_token]),
  ];
  return values.filter((value) => typeof value === 'string');
}

/** Finds credentials in the provider's order. The library only trades them for a token. */
export async function obtainToken(context: CloudContext, signal: AbortSignal) {
  const { env, http } = context;
  const transport = { refusal: false };
  const fetchImplementation = async (url: string | URL | Request, init: RequestInit = {}) => {
    const { method, headers, body } = init;
    const reply = await http.send(
      url instanceof Request ? url.url : url.toString(),
      { method, headers, body },
      signal,
    );
    if (reply.status >= 500 || reply.status === 429) throw new SlowDown(`HTTP ${reply.status}`);
    transport.refusal = reply.status >= 400;
    return new Response(reply.text, {
      status: reply.status,
      headers: { 'content-type': reply.headers.get('content-type') ?? '' },
    });
  };
  // Retries are the caller's, on the host's clock.
  const options = { transporterOptions: { fetchImplementation, retryConfig: { retry: 0 } } };

  const source = await findClient(context, options, signal);
  const targetPrincipal = env.GOOGLE_IMPERSONATE_SERVICE_ACCOUNT?.trim();
  const client = targetPrincipal
    ? new Impersonated({ sourceClient: source, targetPrincipal, targetScopes: [SCOPE] })
    : source;
  try {
    const { token } = await client.getAccessToken();
    if (token) return { token, life: LONGEST_TRUSTED_LIFE };
    throw new Error('no token was issued');
  } catch (error) {
    signal.throwIfAborted();
    if (!transport.refusal) throw new SlowDown(`no token came (${messageOf(error)})`);
    throw new Failure(
      'preflight-failed',
      `Google refused the credentials: ${messageOf(error)}. Check the key, or the workload identity provider and its service account.`,
    );
  }
}

type ClientOptions = ConstructorParameters<typeof OAuth2Client>[0] & object;

async function findClient(
  context: CloudContext,
  options: ClientOptions,
  signal: AbortSignal,
): Promise<AuthClient> {
  const given = context.env.GOOGLE_OAUTH_ACCESS_TOKEN?.trim();
  const key = given ? undefined : readKey(context.env);
  if (key) {
    try {
      // eslint-disable-next-line @typescript-eslint/no-deprecated -- It warns of files from strangers; this is the job's own.
      return new GoogleAuth({ scopes: SCOPE }).fromJSON(key, options);
    } catch (error) {
      throw new Failure(
        'preflight-failed',
        `The Google credentials are incomplete: ${messageOf(error)}.`,
      );
    }
  }
  const client = new OAuth2Client(options);
  client.setCredentials({ access_token: given || (await askMetadataServer(context, signal)) });
  return client;
}

/** A variable holds either the JSON or its path. Neither may be quoted in a message. */
function readKey(env: Environment) {
  const gcloud = join(
    env.CLOUDSDK_CONFIG ?? join(env.HOME ?? '', '.config/gcloud'),
    'application_default_credentials.json',
  );
  const name = KEY_VARIABLES.find((candidate) => env[candidate]?.trim());
  const value = name ? (env[name] ?? '').trim() : gcloud;
  const path = resolve(env.GITHUB_WORKSPACE ?? '', value);
  const isFile = !value.startsWith('{') && existsSync(path);
  if (!name && !isFile) return undefined;
  const key = keyFile.safeParse(
    parseJson((isFile ? readFileSync(path, 'utf8') : value).trim()),
  ).data;
  if (key) return key;
  throw new Failure(
    'preflight-failed',
    `${name ?? gcloud} is neither Google credentials in JSON nor the path of such a file.`,
  );
}

/** The last resort, for a runner inside Google Cloud. */
async function askMetadataServer({ http }: CloudContext, signal: AbortSignal): Promise<string> {
  const reply = await http
    .send(METADATA_TOKEN, { headers: { 'metadata-flavor': 'Google' } }, signal)
    .catch((error: unknown) => {
      if (error instanceof NoAnswer) return undefined;
      throw error;
    });
  const token = metadataReply.safeParse(parseJson(reply?.text ?? '')).data?.access_token;
  if (token) return token;
  throw new Failure(
    'preflight-failed',
    'There are no Google credentials. Run google-github-actions/auth before this step, or set GOOGLE_CREDENTIALS. The action cannot see credentials that are only in the provider block.',
  );
}
