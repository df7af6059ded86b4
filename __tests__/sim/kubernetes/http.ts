import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/** Serves `handle` in real time. The connection breaks if it gives no reply. */
export async function listen(handle, ...address) {
  const server = createServer(async (incoming, outgoing) => {
    const { method, url: path, headers } = incoming;
    const body = await text(incoming).catch(() => undefined);
    const reply = body !== undefined && (await handle({ method, path, headers, body }));
    if (!reply) return incoming.socket.destroy();
    outgoing.writeHead(reply.status, { 'content-type': reply.type });
    for (const line of reply.lines) outgoing.write(`${line}\n`);
    outgoing.end();
  });
  // Node.js would close idle connections under a client that is about to use them.
  server.keepAliveTimeout = 0;
  await once(server.listen(...address), 'listening');
  const close = async () => {
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await closed;
  };
  return { port: server.address().port, close };
}

/** Puts a cluster's API on loopback, where its `kubeconfig` then leads the real kubectl. */
export async function serveKubernetes(cluster) {
  const { port, close } = await listen((request) => cluster.api.handle(request), 0, '127.0.0.1');
  cluster.server = `http://127.0.0.1:${port}`;
  return { origin: cluster.server, close };
}
