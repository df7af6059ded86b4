import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

/** Both sides send one JSON object a line. Dynamic imports work whatever the module type. */
const client = (port) => `#!${process.execPath}
Promise.all([import('node:net'), import('node:readline')]).then(([net, readline]) => {
  const socket = net.connect(${port}, '127.0.0.1');
  const send = (message) => socket.write(JSON.stringify(message) + '\\n');
  process.exitCode = 1;
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => send({ signal }));
  send({ args: process.argv.slice(2), cwd: process.cwd(), env: process.env });
  readline.createInterface({ input: socket }).on('line', (line) => {
    const { stream, text, code } = JSON.parse(line);
    if (stream) process[stream].write(text);
    else process.exitCode = code;
  });
});
`;

/** Writes an executable called `name` into `binDir` that hands its work to the stand-in. */
export async function serveStandIn(standIn, binDir, name = 'terraform') {
  const sockets = new Set();
  const server = createServer((socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket));
    relay(standIn, socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  mkdirSync(binDir, { recursive: true });
  writeFileSync(join(binDir, name), client(server.address().port), { mode: 0o755 });
  return {
    async close() {
      for (const socket of sockets) socket.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

function relay(standIn, socket) {
  let running;
  const send = (message) => socket.writable && socket.write(`${JSON.stringify(message)}\n`);
  const writer = (stream) => (text) => send({ stream, text });
  const lines = createInterface({ input: socket });
  lines.on('line', async (line) => {
    const message = JSON.parse(line);
    if (running) return running.signal(message.signal);
    running = standIn.run({ ...message, stdout: writer('stdout'), stderr: writer('stderr') });
    send({ code: await running.exited });
    socket.end();
  });
  // SIGKILL cannot be forwarded; it shows as a connection that breaks.
  lines.on('error', () => socket.destroy());
  socket.on('error', () => socket.destroy());
  socket.on('close', () => running?.signal('SIGKILL'));
}
