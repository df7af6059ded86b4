import { once } from 'node:events';
import { createServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { realClock } from '../../sim/clock.js';
import { KubernetesCluster } from '../../sim/kubernetes/index.js';

/** Serves a cluster's nodes on loopback to those whose token it `accepts`. Resolves to the port. */
export async function serveOverTls(cluster, { key, cert }, accepts, port = 0) {
  const kube = new KubernetesCluster({
    clock: realClock,
    nodes: () => cluster.nodes(),
    second: 50,
  });
  const server = createServer({ key, cert }, async (request, response) => {
    const { method, url: path, headers } = request;
    if (!accepts(headers.authorization?.replace('Bearer ', '')))
      return response.writeHead(401).end();
    const body = await text(request).catch(() => '');
    const { status, type, lines } = await kube.api.handle({ method, path, headers, body });
    response.writeHead(status, { 'content-type': type }).end([...lines, ''].join('\n'));
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  onTestFinished(() => once(server.close(), 'close'));
  return server.address().port;
}
