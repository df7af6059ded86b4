import { issueCertificate } from './certificate.js';
import { serveOverTls } from './tls-kubernetes.js';

/**
 * Serves a cluster's simulated Kubernetes to the real kubectl, at its `ip` or its `dns` endpoint. An
 * endpoint has no port, so this takes 443 of the tests' own network namespace. Resolves to the job's
 * environment, in which the DNS endpoint's certificate counts as a public one.
 */
export async function serveEndpoint(google, cluster, endpoint) {
  const pairs = {
    ip: issueCertificate('ip', 'IP:127.0.0.1'),
    dns: issueCertificate('dns', 'DNS:localhost'),
  };
  const ip = endpoint === 'ip' ? '127.0.0.1' : undefined;
  Object.assign(cluster.model, {
    endpoints: { ip, dns: 'localhost', dnsAccess: !ip, main: ip ?? 'localhost' },
    caCertificate: String(pairs.ip.cert),
  });

  await serveOverTls(cluster, pairs[endpoint], (token) => google.accepts(token), 443);
  return { SSL_CERT_FILE: pairs.dns.file };
}
