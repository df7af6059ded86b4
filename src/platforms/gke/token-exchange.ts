import {
  BaseExternalAccountClient,
  gaxios,
  GoogleAuth,
  Impersonated,
  OAuth2Client,
  type AuthClient,
} from 'google-auth-library';
import { z } from 'zod';
import { SlowDown, type Http } from '../../http/client.js';
import { Failure, messageOf } from '../../rollout/model/failure.js';

/** The provider's own. Without the second, Kubernetes cannot match a binding to an email address. */
const SCOPES = [
  'https://www.googleapis.com/auth/cloud-platform',
  'https://www.googleapis.com/auth/userinfo.email',
];

export const keyFile = z.looseObject({
  type: z.string(),
  credential_source: z
    .looseObject({ headers: z.record(z.string(), z.string()).optional() })
    .optional(),
});
export type Key = z.infer<typeof keyFile>;

const impersonationFile = z.object({
  source_credentials: keyFile,
  service_account_impersonation_url: z.string(),
  delegates: z.array(z.string()).optional(),
});

/** Trades a key or an access token for a token, of `account` if there is one. Tries once. */
export async function trade(
  credentials: Key | string,
  account: string | undefined,
  http: Http,
  signal: AbortSignal,
): Promise<{ token: string; life?: number }> {
  const last = { mayPass: false };
  const fetchImplementation = async (url: string | URL | Request, init: RequestInit = {}) => {
    const { method, headers, body } = init;
    const address = url instanceof Request ? url.url : url.toString();
    last.mayPass = true;
    const reply = await http.send(address, { method, headers, body }, signal);
    last.mayPass = reply.status < 400 || reply.status >= 500 || [408, 429].includes(reply.status);
    return new Response(reply.text || null, {
      status: reply.status,
      headers: { 'content-type': reply.headers.get('content-type') ?? '' },
    });
  };
  // Retries are the caller's, on the host's clock.
  const transporter = new gaxios.Gaxios({ fetchImplementation, retryConfig: { retry: 0 } });
  try {
    const source = clientFor(credentials, transporter);
    const client = account ? impersonate(source, account) : source;
    const { token } = await client.getAccessToken();
    // The library dates the expiry by the system's clock, so only what is left of it is passed on.
    const { expiry_date: expiry } = client.credentials;
    if (token) return { token, life: expiry ? expiry - Date.now() : undefined };
    throw new Error('no token was issued');
  } catch (error) {
    signal.throwIfAborted();
    const why = messageOf(error).replace(/\.$/, '');
    if (last.mayPass) throw new SlowDown(`no token came (${why})`);
    throw new Failure(
      'preflight-failed',
      `The Google credentials yield no token: ${why}. Check the key, or the workload identity provider and its service account.`,
    );
  }
}

/** Left alone, the library sends two kinds of request past the transporter that it is given. */
function clientFor(credentials: Key | string, transporter: gaxios.Gaxios): AuthClient {
  if (typeof credentials === 'string')
    return new OAuth2Client({ transporter, credentials: { access_token: credentials } });
  if (credentials.type === 'impersonated_service_account') {
    const file = impersonationFile.safeParse(credentials).data;
    const account = /([^/]+):\w+$/.exec(file?.service_account_impersonation_url ?? '')?.[1];
    if (!file || !account) throw new Error('they name no source or no account to impersonate');
    return impersonate(clientFor(file.source_credentials, transporter), account, file.delegates);
  }
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- It warns of files from strangers; this is the job's own.
  const client = new GoogleAuth({ scopes: SCOPES }).fromJSON(credentials, { transporter });
  if (client instanceof BaseExternalAccountClient) {
    // The library has no option that sets this member.
    client['stsCredential']['transporter'] = transporter;
  }
  return client;
}

function impersonate(sourceClient: AuthClient, targetPrincipal: string, delegates?: string[]) {
  return new Impersonated({ sourceClient, targetPrincipal, delegates, targetScopes: SCOPES });
}
