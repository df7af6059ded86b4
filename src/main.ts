import { setFlagsFromString } from 'node:v8';
import { run } from './action.js';
import { toolkitArtifacts, toolkitRunner } from './github/toolkit.js';
import { proxyAwareFetch } from './http/proxy.js';
import { requestSocket } from './http/socket.js';
import { systemClock, systemProcesses } from './process/system.js';

// The artifact library's unzipping would print one in every log, and no user can act on it.
process.noDeprecation = true;

// A step sleeps nearly all the time, so it has no use for a heap that grows to save collections.
setFlagsFromString('--optimize-for-size');

const cancel = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => cancel.abort());

// In a container job the action can outlive its step, whose pipes the runner then removes.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => cancel.abort());

await run({
  env: process.env,
  pid: process.pid,
  fetch: proxyAwareFetch(),
  requestSocket,
  clock: systemClock,
  processes: systemProcesses,
  artifacts: toolkitArtifacts,
  runner: toolkitRunner,
  cancelled: cancel.signal,
});

// An upload that was given up on cannot be aborted, and would keep the job waiting.
process.stdout.write('', () => process.exit());
