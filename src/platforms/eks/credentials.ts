import {
  fromHttp,
  fromIni,
  fromInstanceMetadata,
  fromWebToken,
} from '@aws-sdk/credential-providers';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { SlowDown } from '../../http/client.js';
import type { UsualExpiry } from '../../rollout/model/cluster.js';
import { Failure, messageOf } from '../../rollout/model/failure.js';
import type { Environment } from '../../rollout/model/ports.js';
import { readText } from '../common/api.js';
import type { CloudContext } from '../common/tokens.js';
import { endpointOf } from './endpoints.js';

export interface Keys {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string;
  readonly expiration?: Date;
}

export class NoCredentials extends Failure {
  constructor(cause: string) {
    super(
      'preflight-failed',
      `${cause} Run aws-actions/configure-aws-credentials before this step. The action cannot see credentials that are only in the provider block.`,
    );
  }
}

/** What configure-aws-credentials asks for unless it is told otherwise, and the most for a chained role. */
const USUAL_LIFE = 60 * 60_000;

/** A token for Kubernetes must not outlive the keys that signed it. */
const RENEW_AHEAD = 15 * 60_000;
const SHORTEST_USE = 60_000;

const reader = (env: Environment) => (name: string) => env[`AWS_${name}`]?.trim() || undefined;

function keysIn(env: Environment): Keys | undefined {
  const [accessKeyId, secretAccessKey, sessionToken] = [
    'ACCESS_KEY_ID',
    'SECRET_ACCESS_KEY',
    'SESSION_TOKEN',
  ].map(reader(env));
  return accessKeyId && secretAccessKey
    ? { accessKeyId, secretAccessKey, sessionToken }
    : undefined;
}

/** A session's keys in the environment cannot be renewed, and nothing there has to say when they end. */
export function usualExpiryOf(env: Environment): UsualExpiry | undefined {
  const isKnown = !Number.isNaN(Date.parse(reader(env)('CREDENTIAL_EXPIRATION') ?? ''));
  const isSession = keysIn(env)?.sessionToken !== undefined;
  return isSession && !isKnown ? { variable: 'AWS_SESSION_TOKEN', life: USUAL_LIFE } : undefined;
}

/** Finds keys in the provider's order, and renews those that can be. */
export class KeyChain {
  private current?: { readonly keys: Promise<Keys>; renewAt: number };

  constructor(private readonly context: CloudContext) {}

  async get(region: string, signal: AbortSignal): Promise<Keys> {
    const { env, http, secrets } = this.context;
    const given = keysIn(env);
    if (given) return given;
    if (this.current && http.clock.now() < this.current.renewAt) return this.current.keys;
    const current = { keys: obtainKeys(this.context, region, signal), renewAt: Infinity };
    this.current = current;
    try {
      const keys = await current.keys;
      for (const secret of [keys.secretAccessKey, keys.sessionToken ?? []].flat())
        secrets.addCredential(secret);
      const expiry = keys.expiration?.getTime() ?? Infinity;
      current.renewAt = Math.max(expiry - RENEW_AHEAD, http.clock.now() + SHORTEST_USE);
      return keys;
    } catch (error) {
      this.discard();
      throw error;
    }
  }

  discard(): void {
    this.current = undefined;
  }
}

async function obtainKeys(context: CloudContext, region: string, signal: AbortSignal) {
  const sts = { mayPass: false };
  const sources = sourcesIn(context, {
    region,
    endpoint: endpointOf('sts', region, context.env),
    // Retries are the caller's, on the host's clock.
    maxAttempts: 1,
    requestHandler: { handle: transport(context, signal, (mayPass) => (sts.mayPass = mayPass)) },
  });
  let cause = 'There are no AWS credentials.';
  for (const { provider, isNamed } of sources) {
    try {
      return await provider();
    } catch (error) {
      signal.throwIfAborted();
      const why = messageOf(error).replace(/\.$/, '');
      if (sts.mayPass) throw new SlowDown(`no keys came (${why})`);
      if (!isNamed) continue;
      cause = `The AWS credentials yield no keys: ${why}.`;
      break;
    }
  }
  throw new NoCredentials(cause);
}

/** A source that the environment names is the last to be tried, as another could be somebody else. */
function sourcesIn({ env, secrets }: CloudContext, clientConfig: object) {
  const variable = reader(env);
  const sources: { provider: () => Promise<Keys>; isNamed: boolean }[] = [];
  const [roleArn, tokenFile] = [variable('ROLE_ARN'), variable('WEB_IDENTITY_TOKEN_FILE')];
  if (roleArn && tokenFile) {
    const webIdentityToken = readText(tokenFile);
    secrets.addSensitive(webIdentityToken);
    const roleSessionName = variable('ROLE_SESSION_NAME') ?? 'terraform-rolling-upgrade';
    const options = { roleArn, webIdentityToken, roleSessionName, clientConfig };
    sources.push({ provider: fromWebToken(options), isNamed: true });
  }

  const inHome = (name: string) => join(env.HOME ?? '', '.aws', name);
  const filepath = variable('SHARED_CREDENTIALS_FILE') ?? inHome('credentials');
  const configFilepath = variable('CONFIG_FILE') ?? inHome('config');
  const profile = variable('PROFILE');
  if (profile ?? [filepath, configFilepath].some(existsSync)) {
    const options = { filepath, configFilepath, clientConfig, ignoreCache: true };
    const provider = fromIni({ ...options, profile: profile ?? 'default' });
    sources.push({ provider, isNamed: profile !== undefined });
  }

  const container = {
    awsContainerCredentialsFullUri: variable('CONTAINER_CREDENTIALS_FULL_URI'),
    awsContainerCredentialsRelativeUri: variable('CONTAINER_CREDENTIALS_RELATIVE_URI'),
    awsContainerAuthorizationToken: variable('CONTAINER_AUTHORIZATION_TOKEN'),
    awsContainerAuthorizationTokenFile: variable('CONTAINER_AUTHORIZATION_TOKEN_FILE'),
  };
  if (container.awsContainerCredentialsFullUri ?? container.awsContainerCredentialsRelativeUri)
    sources.push({ provider: () => fromHttp(container)(), isNamed: true });
  if (variable('EC2_METADATA_DISABLED')?.toLowerCase() !== 'true')
    sources.push({ provider: () => fromInstanceMetadata({ maxRetries: 2 })(), isNamed: false });
  return sources;
}

interface SdkRequest {
  readonly method: string;
  readonly protocol: string;
  readonly hostname: string;
  readonly port?: number;
  readonly path: string;
  readonly query?: Record<string, string>;
  readonly headers: Record<string, string>;
  readonly body?: string;
}

/** Sends the library's requests through the action's own client, and so through the job's proxy. */
function transport({ http }: CloudContext, signal: AbortSignal, note: (mayPass: boolean) => void) {
  return async ({ method, protocol, hostname, port, path, query, headers, body }: SdkRequest) => {
    const url = new URL(`${protocol}//${hostname}${port ? `:${port}` : ''}${path}`);
    url.search = new URLSearchParams(query).toString();
    note(true);
    const { status, text, ...reply } = await http.send(url.href, { method, headers, body }, signal);
    note(status >= 500 || status === 429 || /<Code>(Throttling|IDPCommunicationError)</.test(text));
    const response = {
      statusCode: status,
      headers: Object.fromEntries(reply.headers),
      body: Readable.from([Buffer.from(text)]),
    };
    return { response };
  };
}
