import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { realClock } from '../../sim/clock.js';
import { KubernetesCluster } from '../../sim/kubernetes/index.js';

/**
 * Serves a cluster's simulated Kubernetes to the real kubectl, at its `ip` or its `dns` endpoint. An
 * endpoint has no port, so this takes 443 of the tests' own network namespace. Resolves to the job's
 * environment, in which the DNS endpoint's certificate counts as a public one.
 */
export async function serveEndpoint(google, cluster, endpoint) {
  const folder = mkdtempSync(join(tmpdir(), 'gke-endpoint-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const issue = (name, subject) => {
    const [key, cert] = [join(folder, `${name}.key`), join(folder, `${name}.crt`)];
    const files = ['-keyout', key, '-out', cert, '-addext', `subjectAltName=${subject}`];
    const request = ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-subj', `/CN=${name}`];
    execFileSync('openssl', [...request, ...files], { stdio: 'ignore' });
    return { key: readFileSync(key), cert: readFileSync(cert) };
  };
  const pairs = { ip: issue('ip', 'IP:127.0.0.1'), dns: issue('dns', 'DNS:localhost') };
  const ip = endpoint === 'ip' ? '127.0.0.1' : undefined;
  Object.assign(cluster.model, {
    endpoints: { ip, dns: 'localhost', dnsAccess: !ip, main: ip ?? 'localhost' },
    caCertificate: String(pairs.ip.cert),
  });

  const kube = new KubernetesCluster({
    clock: realClock,
    nodes: () => cluster.nodes(),
    second: 50,
  });
  const server = createServer(pairs[endpoint], async (request, response) => {
    const { method, url: path, headers } = request;
    if (!google.accepts(headers.authorization?.replace('Bearer ', '')))
      return response.writeHead(401).end();
    const body = await text(request).catch(() => '');
    const { status, type, lines } = await kube.api.handle({ method, path, headers, body });
    response.writeHead(status, { 'content-type': type }).end([...lines, ''].join('\n'));
  });
  await once(server.listen(443, '127.0.0.1'), 'listening');
  onTestFinished(() => once(server.close(), 'close'));
  return { SSL_CERT_FILE: join(folder, 'dns.crt') };
}
