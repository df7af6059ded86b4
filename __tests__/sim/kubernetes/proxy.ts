import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { realClock } from '../clock.js';
import { text } from './api/replies.js';
import { listen } from './http.js';
import { Failure } from './kubeconfig.js';

/** Linux's `sun_path`, less its final zero. */
const LONGEST_SOCKET_PATH = 107;

/** `kubectl proxy`. In virtual time its socket is `call.sockets`; in real time it is a real one. */
export async function proxy(call) {
  const { cwd = '.', flags, killed, sockets, cluster } = call;
  const shown = flags['unix-socket'];
  const path = resolve(cwd, shown);
  const refuse = (why) => new Failure(`error: listen unix ${shown}: bind: ${why}`);
  if (Buffer.byteLength(shown) > LONGEST_SOCKET_PATH) throw refuse('invalid argument');
  if (!existsSync(dirname(path))) throw refuse('no such file or directory');

  const forward = (request) => pass(call, request);
  let server;
  if (call.clock === realClock) {
    rmSync(path, { force: true });
    server = await listen(forward, path);
  }
  sockets.set(path, forward);
  const count = cluster?.proxies ?? { running: 0, peak: 0, started: 0 };
  count.started++;
  count.peak = Math.max(count.peak, ++count.running);
  call.stdout(`Starting to serve on ${shown}\n`);

  if (!killed.aborted) await once(killed, 'abort');
  count.running--;
  await server?.close();
  killed.throwIfAborted();
}

/** The proxy starts without the server, and reports a failure to reach it as the server's own. */
async function pass({ cluster, server, user, job, clock, killed }, request) {
  const reply = cluster
    ? await cluster.api.handle({ ...request, user, job })
    : await clock?.sleep(1);
  if (killed.aborted) return undefined;
  if (reply) return reply;
  const { hostname, port } = new URL(server);
  return text([`dial tcp ${hostname}:${port || 443}: connect: connection refused`], 500);
}
