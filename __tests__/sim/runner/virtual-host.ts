import { devNull } from 'node:os';
import { basename } from 'node:path';
import { artifactLibrary } from '../github/library.js';
import { formatCommand } from './commands.js';

const never = () => new Promise(() => {});

/**
 * The ports of one step. Once `step.frozen` is set they fall silent rather than throw, since a
 * throw would run the `finally` blocks that a killed process never reaches.
 */
export function createHost({ step, env, cancelled, ...world }) {
  const settle = (promise) =>
    promise.then(
      (value) => (step.frozen ? never() : value),
      (error) => (step.frozen ? never() : Promise.reject(error)),
    );
  const later =
    (port) =>
    (...args) =>
      step.frozen ? never() : settle((async () => port(...args))());
  const atOnce =
    (port) =>
    (...args) =>
      step.frozen ? undefined : port(...args);
  const { clock } = world.github;
  const { job, table } = world;
  const { upload, download } = artifactLibrary(world.github, job, (name) =>
    world.effect('upload', `upload ${name}`),
  );
  const runner = Object.entries(runnerPorts(world, step));
  return {
    env,
    pid: step.pid,
    cancelled,
    fetch: later((request) => send(world, request)),
    requestSocket: later((request) => sendToSocket(world, request)),
    clock: { now: () => clock.now(), sleep: later((ms, signal) => clock.sleep(ms, signal)) },
    artifacts: { upload: later(upload), download: later(download) },
    processes: {
      find: later((command) => table.find(command)),
      run: later((invocation) => runProcess(world, invocation)),
      start: later((launch) => {
        const { pid, exited } = startProcess(world, launch);
        return { pid, exited: settle(exited) };
      }),
      signal: atOnce((pid, name) => table.signal(pid, name)),
      isRunning: (pid) => table.isRunning(pid),
      startTimeOf: (pid) => table.startTimeOf(pid),
    },
    runner: {
      ...Object.fromEntries(runner.map(([name, port]) => [name, atOnce(port)])),
      writeSummary: later((markdown) => void (job.summary += markdown)),
    },
  };
}

/** A request that its sender gave up on may still arrive. */
function send({ fetch, job, effect }, request) {
  const { method, signal, url } = request;
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    signal.addEventListener('abort', abort);
    (async () => fetch(request, job))()
      .finally(() => {
        // Naming the request keeps it alive: once collected, its signal stops following its source.
        request.signal.removeEventListener('abort', abort);
        if (method !== 'GET') effect('request', `${method} ${new URL(url).pathname}`);
      })
      .then(resolve, reject);
  });
}

const socketError = (code, message) => Object.assign(new Error(message), { code });

/** As with `send`, the request arrives even if its sender gives up. */
function sendToSocket({ table, effect }, { socketPath, signal, ...request }) {
  signal?.throwIfAborted();
  const listener = table.listenerOn(socketPath);
  if (!listener) throw socketError('ECONNREFUSED', `connect ECONNREFUSED ${socketPath}`);
  const { method, path } = request;
  const isWrite = method !== 'GET' && !path.endsWith('/selfsubjectaccessreviews');
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    signal?.addEventListener('abort', abort);
    listener(request)
      .then((reply) => {
        signal?.removeEventListener('abort', abort);
        if (isWrite) effect('request', `${method} ${path.split('?')[0]}`);
        if (!reply) throw socketError('ECONNRESET', 'socket hang up');
        return { status: reply.status, lines: reply.lines };
      })
      .then(resolve, reject);
  });
}

function startProcess({ table, effect }, launch) {
  const name = [basename(launch.command), ...launch.args].join(' ');
  const child = table.start(launch, (code) => effect('exit', `exit ${code} ${name}`));
  effect('start', `start ${name}`);
  return child;
}

async function runProcess(world, invocation) {
  const output = { stdout: '', stderr: '' };
  const { exited } = startProcess(world, {
    ...invocation,
    stdoutPath: devNull,
    stderrPath: devNull,
    onOutput: (stream, text) => (output[stream] += text),
  });
  const code = await exited;
  return { code, ...output };
}

function runnerPorts({ job, transcript }, step) {
  const issue = (name, data, { title, file, startLine: line } = {}) =>
    transcript.write(formatCommand(name, data, { title, file, line }), () => true);
  // The runner reads a step's outputs and state once, when it takes the step to have ended.
  const record = (values) => (name, value) => {
    if (!step.detached) values[name] = String(value);
  };
  return {
    info: (line) => transcript.write(line),
    startGroup: (title) => issue('group', title),
    endGroup: () => issue('endgroup', ''),
    notice: (message) => issue('notice', message),
    warning: (message, annotation) => issue('warning', message, annotation),
    error: (message, annotation) => issue('error', message, annotation),
    setFailed: (message) => {
      step.exitCode = 1;
      issue('error', message);
    },
    setSecret: (value) => issue('add-mask', value),
    setOutput: record(job.outputs),
    saveState: record(job.state),
  };
}
