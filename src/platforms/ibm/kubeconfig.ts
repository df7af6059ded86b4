import { parseDocument } from 'yaml';
import { z } from 'zod';
import type { ClusterRef } from '../../rollout/model/cluster.js';
import { Failure } from '../../rollout/model/failure.js';
import type { ContainerApi } from './api.js';
import { clusterReply } from './replies.js';

const kubeconfigReply = z.looseObject({ clusters: z.array(z.unknown()).min(1) });

/** The admin kubeconfig, for the endpoint that the runner can be expected to reach. */
export async function fetchKubeconfig(
  api: ContainerApi,
  ref: ClusterRef,
  signal: AbortSignal,
): Promise<string> {
  const query = `cluster=${encodeURIComponent(ref.id)}`;
  const cluster = api.endpoints.isPrivate
    ? await api.read(`/v2/getCluster?${query}`, ref.locator, clusterReply, signal)
    : undefined;
  const endpointType = cluster && api.endpoints.privateTypeOf(cluster);
  const path = `/v2/getKubeconfig?${query}&admin=true&format=json`;
  const reply = endpointType
    ? await fetchFor(endpointType, api, ref, signal)
    : await api.read(path, ref.locator, kubeconfigReply, signal, 'optional');
  if (reply) return JSON.stringify(reply);
  const message = `IBM Cloud gives no admin kubeconfig for ${ref.name}, which takes the Administrator role; or set the kubeconfig input.`;
  throw new Failure('preflight-failed', message);
}

/** Only this call is known to take an endpoint type. */
async function fetchFor(
  endpointType: string,
  api: ContainerApi,
  ref: ClusterRef,
  signal: AbortSignal,
) {
  const what = `fetch the admin kubeconfig for the ${endpointType} endpoint of ${ref.name}`;
  const body = { cluster: ref.id, admin: true, format: 'yaml', endpointType };
  const text = await api.readKubeconfig(
    what,
    '/v2/applyRBACAndGetKubeconfig',
    body,
    ref.locator,
    signal,
  );
  // An exception from the parser would quote the text, which holds a key.
  const document = parseDocument(text);
  return document.errors.length > 0 ? undefined : kubeconfigReply.safeParse(document.toJS()).data;
}
