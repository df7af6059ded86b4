import { readFileSync } from 'node:fs';
import { createDisk } from './disk.js';
import { eventPayload, jobEnvironment } from './environment.js';
import { Transcript } from './transcript.js';
import { JobWatch } from './watch.js';

/**
 * Runs one job to its conclusion. An executor's `open` returns a machine with:
 * - `start(phase, env)`, giving `{exited, signal(name), detach()}`, or nothing if there is no such
 *   phase. After `detach` the step runs on, but the runner no longer listens to it;
 * - `close()`, which kills what the job left running.
 * It sets `job.crashed` when the whole runner has died.
 */
export async function runJob({ github, executor, timing, run, spec, context }) {
  const { clock, queue, repository } = github;
  const resolve = (value) => (typeof value === 'function' ? value(context) : value);
  const job = queue.openJob(run, spec);
  const transcript = new Transcript(job, clock);
  const disk = createDisk({
    event: eventPayload(github, run),
    files: repository.resolve(run.sha).files,
    workspace: resolve(spec.workspace),
    parent: executor.disks,
  });
  const watch = new JobWatch(job, clock, timing);
  const machine = executor.open({ github, job, disk, transcript });
  try {
    const given = { inputs: resolve(spec.with) ?? {}, env: resolve(spec.env) };
    for (const secret of resolve(spec.secrets) ?? []) transcript.mask(secret);
    const env = jobEnvironment({ github, job, disk, executor, ...given });
    await clock.sleep(spec.setupTime ?? timing.setupTime, watch.interrupted);
    if (!watch.interrupted.aborted)
      await runSteps({ job, spec, machine, watch, transcript, env, clock });
  } finally {
    watch.end();
    await machine.close();
    job.jobOutputs = transcript.jobOutputs();
    job.report = job.outputs['report-file'] && readFileSync(job.outputs['report-file'], 'utf8');
    job.leftovers = disk.leftovers();
    disk.remove();
  }
  queue.closeJob(job, conclude(job, watch.interrupted, github.switches));
  return job;
}

async function runSteps({ job, spec, machine, watch, transcript, env, clock }) {
  const main = machine.start('main', env);
  const mainCode = await watch.overMain(spec.container ? execInto(main) : main, spec.stepTimeout);
  job.mainEndedAt = clock.now();
  job.failed = mainCode !== 0 || Boolean(job.stepTimedOut);
  transcript.endStep();
  if (job.crashed) return;
  await spec.laterStep?.(job);
  const state = Object.entries(job.state).map(([name, value]) => [`STATE_${name}`, value]);
  const post = machine.start('post', { ...env, ...Object.fromEntries(state) });
  if (post && (await watch.overPost(post)) !== 0) job.failed = true;
}

/**
 * In a container job the runner's child is `docker exec` (ContainerStepHost in actions/runner). A
 * signal is taken to end that client and to reach nothing in the container.
 */
function execInto(step) {
  let leave;
  const exited = Promise.race([step.exited, new Promise((resolve) => (leave = resolve))]);
  const signal = () => {
    step.detach();
    leave(130);
  };
  return { exited, signal };
}

function conclude(job, interrupted, switches) {
  if (job.crashed) return 'failure';
  if (job.timedOut && switches.timeoutConcludesTimedOut) return 'timed_out';
  if (job.timedOut && switches.timeoutConcludesFailure) return 'failure';
  if (interrupted.aborted) return 'cancelled';
  return job.failed ? 'failure' : 'success';
}
