import { Hash } from '@smithy/hash-node';
import { SignatureV4 } from '@smithy/signature-v4';
import type { ClusterRef } from '../../rollout/model/cluster.js';
import type { Outgoing } from '../common/api.js';
import type { Keys } from './credentials.js';
import { publicEndpointOf, type Service } from './endpoints.js';

/** Kubernetes takes a token for this long, whatever the URL in it says. */
export const TOKEN_LIFE = 15 * 60_000;

function signerFor(service: Service, region: string, credentials: Keys) {
  const sha256 = Hash.bind(null, 'sha256');
  return new SignatureV4({ service, region, credentials, sha256, applyChecksum: false });
}

function toSdkRequest({ method, url, headers, body }: Outgoing) {
  const { protocol, hostname, host, pathname: path, searchParams } = url;
  const query = Object.fromEntries(searchParams);
  return { method, protocol, hostname, path, query, body, headers: { ...headers, host } };
}

/** The headers of the request, with its signature. */
export async function sign(
  request: Outgoing,
  service: Service,
  region: string,
  keys: Keys,
  now: number,
) {
  const signer = signerFor(service, region, keys);
  const { headers } = await signer.sign(toSdkRequest(request), { signingDate: new Date(now) });
  return headers;
}

/** A signed call of GetCallerIdentity, which EKS makes to learn who the bearer is. */
export async function kubernetesToken({ name, locator }: ClusterRef, keys: Keys, now: number) {
  const { region = '' } = locator;
  const url = new URL(
    '?Action=GetCallerIdentity&Version=2011-06-15',
    publicEndpointOf('sts', region),
  );
  const request = toSdkRequest({ method: 'GET', url, headers: { 'x-k8s-aws-id': name } });
  const options = { signingDate: new Date(now), expiresIn: 60 };
  const { query = {} } = await signerFor('sts', region, keys).presign(request, options);
  for (const [key, value] of Object.entries(query)) url.searchParams.set(key, String(value));
  return `k8s-aws-v1.${Buffer.from(url.href).toString('base64url')}`;
}
