import { z } from 'zod';
import { parseJson } from '../../http/json.js';
import type { ClusterRef } from '../../rollout/model/cluster.js';
import { CloudApi, type Dialect, type Endpoint } from '../common/api.js';
import { Tokens, type CloudContext } from '../common/tokens.js';
import { obtainToken } from './credentials.js';

const errorReply = z.object({
  error: z.object({ status: z.string().default(''), message: z.string() }),
});
const BUSY = /CLUSTER_ALREADY_HAS_OPERATION|incompatible operation|is currently \w+ing/i;

const DIALECT: Dialect = {
  cloud: 'Google Cloud',
  credentialsAdvice: 'Give the action credentials that can be renewed; an access token cannot be.',
  permissionAdvice: 'The credentials need roles/container.clusterAdmin on the project.',
  errorOf({ text }) {
    const { error } = parseJson(text, errorReply) ?? {};
    return error && `${error.status} ${error.message}`;
  },
  isGone: ({ status }) => status === 404,
  lacksPart: ({ status }) => status === 400,
  postpones(reply) {
    const { status, text } = reply;
    if (!this.errorOf(reply)) return undefined;
    // 429 can mean too many operations at once.
    if (status === 429 || (status === 400 && BUSY.test(text))) return 'busy';
    // Auto-provisioned pools come and go; the next read tells what is left.
    return status === 404 ? 'declined' : undefined;
  },
};

/** Its paths are resource names, such as `projects/p/locations/l/operations`. */
export function connectToGoogle(context: CloudContext) {
  const { env, http } = context;
  const base =
    env.GOOGLE_CONTAINER_CUSTOM_ENDPOINT?.trim() || 'https://container.googleapis.com/v1/';
  const billed =
    env.USER_PROJECT_OVERRIDE === 'true' ? env.GOOGLE_BILLING_PROJECT?.trim() : undefined;
  const endpoint: Endpoint = {
    url: base.replace(/\/+$/, ''),
    headers: billed ? { 'x-goog-user-project': billed } : {},
  };
  const tokens = new Tokens((signal) => obtainToken(context, signal), context);
  return (ref: ClusterRef, signal: AbortSignal) =>
    new CloudApi(DIALECT, endpoint, tokens, http, ref, signal);
}
