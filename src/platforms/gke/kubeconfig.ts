import { isIP } from 'node:net';
import { Outage } from '../../rollout/model/failure.js';
import type { CloudApi } from '../common/api.js';
import { kubeconfigWithToken } from '../common/kubeconfig.js';
import type { GkeCluster } from './replies.js';

/**
 * The DNS endpoint goes first where it is open, as no list of authorized networks applies to it.
 * It has a public certificate, which kubectl would reject if it were given the cluster's CA.
 */
export async function kubeconfigOf(api: CloudApi, live?: GkeCluster, need?: 'fresh') {
  const { name } = api.ref;
  const dns = live?.controlPlaneEndpointsConfig.dnsEndpointConfig;
  const host = (dns?.allowExternalTraffic && dns.endpoint) || live?.endpoint;
  if (!host) throw new Outage('cloud-error', `${name} has no endpoint.`);
  const authority = isIP(host) ? live?.masterAuth.clusterCaCertificate : undefined;
  return kubeconfigWithToken(name, `https://${host}`, authority, await api.token(need));
}
