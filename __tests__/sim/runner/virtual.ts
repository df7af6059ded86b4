import { existsSync } from 'node:fs';
import { PROJECT_ROOT, readAction } from './action.js';
import { createHost } from './virtual-host.js';
import { ProcessTable } from './virtual-processes.js';

const KILLED = 137;
/** A rollout writes thousands of small files, and nothing is run from them. */
const MEMORY_DISK = existsSync('/dev/shm') ? '/dev/shm' : undefined;

/** Runs `main` and `post` as functions of a simulated host, for virtual time. */
export function virtualExecutor({
  main,
  post = undefined,
  fetch,
  programs = {},
  action = readAction(PROJECT_ROOT),
  origin = 'https://api.github.localhost',
}) {
  const effects = [];
  let crashes = [];
  let lastPid = 4000;

  function open({ github, job, transcript }) {
    const installed = typeof programs === 'function' ? programs(job) : programs;
    const table = new ProcessTable(installed, () => ++lastPid, job);
    const steps = [];
    job.processes = table;

    function crash() {
      job.crashed = true;
      for (const step of steps) step.end(KILLED);
      table.killAll();
    }

    function effect(kind, label) {
      const entry = { n: effects.length + 1, at: github.clock.now(), kind, label, job };
      effects.push(entry);
      executor.onEffect?.(entry);
      if (job.crashed || job.status !== 'in_progress') return;
      const due = crashes.filter((isDue) => isDue(entry));
      crashes = crashes.filter((isDue) => !due.includes(isDue));
      if (due.length > 0) crash();
    }

    function start(phase, env) {
      const entry = { main, post }[phase];
      if (!entry) return undefined;
      if (phase === 'main') executor.onStart?.(job, env);
      const step = startStep(entry, { env, github, job, transcript, table, fetch, effect });
      steps.push(step);
      job.pids = { ...job.pids, [phase]: step.pid };
      return step;
    }

    function close() {
      table.killAll();
      for (const step of steps) step.release();
    }

    return { start, close };
  }

  const executor = {
    ...{ action, origin, open, path: '/usr/local/bin:/usr/bin:/bin' },
    disks: MEMORY_DISK,
    /** Every side effect of every job, numbered from 1 as it completes. */
    effects,
    /** Called with each of them. */
    onEffect: undefined,
    /** Called with each job and its environment, as its main step starts. */
    onStart: undefined,
    /** Kills a runner once, just after the effect with this number or the first that matches. */
    crashAfter(when) {
      crashes.push(typeof when === 'function' ? when : ({ n }) => n === when);
    },
  };
  return executor;
}

function startStep(entry, world) {
  const cancel = new AbortController();
  const step = { frozen: false, exitCode: 0 };
  step.exited = new Promise((resolve) => {
    step.end = (code) => {
      step.frozen = true;
      resolve(code);
    };
  });
  step.signal = (name) => {
    if (step.frozen) return;
    if (name === 'SIGKILL') step.end(KILLED);
    else cancel.abort();
  };
  // Node.js keeps a combined signal that has listeners until it aborts, and the whole world with it.
  step.release = () => step.frozen && cancel.abort();
  step.detach = () => (step.detached = true);
  step.pid = world.table.adopt(step);
  const host = createHost({ step, cancelled: cancel.signal, ...world });
  // Deferred, so that the caller holds the step before its first effect can crash it.
  Promise.resolve(host)
    .then(entry)
    .then(
      () => step.end(step.exitCode),
      (error) => {
        if (step.frozen) return;
        world.job.uncaught = error;
        world.transcript.write(error?.stack ?? error);
        step.end(1);
      },
    );
  return step;
}
