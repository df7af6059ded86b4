import { isIP } from 'node:net';
import type { GkeCluster } from './replies.js';

/**
 * The DNS endpoint goes first where it is open, as no list of authorized networks applies to it.
 * It has a public certificate, which kubectl would reject if it were given the cluster's CA.
 */
export function serverOf({ endpoint, controlPlaneEndpointsConfig, masterAuth }: GkeCluster) {
  const dns = controlPlaneEndpointsConfig.dnsEndpointConfig;
  const host = (dns.allowExternalTraffic && dns.endpoint) || endpoint;
  if (!host) return undefined;
  const authority = isIP(host) ? masterAuth.clusterCaCertificate : undefined;
  return { server: `https://${host}`, 'certificate-authority-data': authority };
}

export function toKubeconfig(name: string, cluster: object, token: string): string {
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    clusters: [{ name, cluster }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    users: [{ name, user: { token } }],
  });
}
