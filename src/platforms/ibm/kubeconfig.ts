import { parseDocument } from 'yaml';
import { z } from 'zod';
import { Failure, Outage } from '../../rollout/model/failure.js';
import type { ClusterApi } from './api.js';
import type { Endpoints } from './endpoints.js';

const kubeconfigReply = z.looseObject({ clusters: z.array(z.unknown()).min(1) });

/** The admin kubeconfig, for the endpoint that the runner can be expected to reach. */
export async function fetchKubeconfig(api: ClusterApi, endpoints: Endpoints): Promise<string> {
  const cluster = endpoints.isPrivate ? await api.cluster() : undefined;
  const endpointType = cluster && endpoints.privateTypeOf(cluster);
  const path = `v2/getKubeconfig?${api.query}&admin=true&format=json`;
  const reply = endpointType
    ? await fetchFor(endpointType, api)
    : await api.read(path, kubeconfigReply, 'optional');
  if (reply) return JSON.stringify(reply);
  const message = `IBM Cloud gives no admin kubeconfig for ${api.ref.name}, which takes the Administrator role; or set the kubeconfig input.`;
  throw new Failure('preflight-failed', message);
}

/** Only this call is known to take an endpoint type. It is a POST, but safe to repeat. */
async function fetchFor(endpointType: string, api: ClusterApi) {
  // This follows the code of IBM's own clients, and no recorded reply shows it.
  const what = `fetch the admin kubeconfig for the ${endpointType} endpoint of ${api.ref.name}`;
  const body = { cluster: api.ref.id, admin: true, format: 'yaml', endpointType };
  const attempt = async () => {
    const response = await api.write(what, 'POST', 'v2/applyRBACAndGetKubeconfig', body, {
      headers: { accept: 'text/yaml' },
      permissionAdvice: 'It takes the Administrator role; or set the kubeconfig input.',
    });
    if (response.answer === 'accepted') return response.text ?? '';
    const message = `IBM Cloud did not answer the request to ${what}: ${response.detail}.`;
    throw new Outage('cloud-error', message);
  };
  const text = await api.http.retry(attempt, (error) => error instanceof Outage, api.signal);
  // An exception from the parser would quote the text, which holds a key.
  const document = parseDocument(text);
  return document.errors.length > 0 ? undefined : kubeconfigReply.safeParse(document.toJS()).data;
}
