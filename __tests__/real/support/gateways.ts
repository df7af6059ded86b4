import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer, request } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { onTestFinished } from 'vitest';

const addressOf = (plane) => new URL(plane.kubeconfig.clusters[0].cluster.server);
const ignore = () => {};

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

/**
 * An HTTP proxy whose every tunnel ends at the control plane. Resolves to the fields of a
 * kubeconfig's cluster. Their server is the proxy's own port, which cannot serve a direct request.
 */
export async function behindProxy(plane) {
  const { hostname, port } = addressOf(plane);
  const server = createServer().on('connect', (_, client) => {
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(client, connect(Number(port), hostname), client, ignore);
  });
  const address = await listen(server);
  return { server: `https://${address}`, 'proxy-url': `http://${address}` };
}

/** Serves the control plane only under a path, as Rancher does. Resolves to the same fields. */
export async function behindPrefix(plane, prefix) {
  const read = (name) => readFileSync(join(plane.directory, 'certs', name));
  const [key, cert] = [read('apiserver.key'), read('apiserver.crt')];
  const { hostname, port } = addressOf(plane);
  const server = createTlsServer({ key, cert }, (incoming, outgoing) => {
    const { method, url, headers } = incoming;
    if (!url.startsWith(`${prefix}/`)) return outgoing.writeHead(404).end();
    const options = { hostname, port, method, headers, path: url.slice(prefix.length), ca: cert };
    const forwarded = request(options, (answer) =>
      pipeline(answer, outgoing.writeHead(answer.statusCode, answer.headers), ignore),
    );
    incoming.pipe(forwarded.on('error', () => outgoing.destroy()));
  });
  return { server: `https://${await listen(server)}${prefix}` };
}
