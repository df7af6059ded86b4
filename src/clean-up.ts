import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import type { Host } from './host.js';
import { parseJson } from './http/json.js';
import type { Processes } from './process/processes.js';
import {
  describeRescue,
  ERRORED_STATE,
  knownProcess,
  notesSchema,
  PostStepCleanup,
  type Notes,
} from './terraform/cleanup.js';
import { environmentForTerraform } from './terraform/cli-args.js';

/** Enough to save a checkpoint, and well inside the five minutes that a cancelled job has left. */
const MAIN_GRACE = 60_000;
const EXIT_CHECK_INTERVAL = 250;

const mainSchema = knownProcess.extend({ notesFile: z.string() });

type KnownProcess = z.infer<typeof knownProcess>;

interface PostContext extends Pick<Host, 'env' | 'clock' | 'processes'> {
  readonly runner: { info(message: string): void; warning(message: string): void };
}

/** Tells the post step which process the main step is, and where it will keep its notes. */
export function prepareCleanUp({ env, pid, processes, runner }: Host): string {
  const notesFile = join(env.RUNNER_TEMP ?? tmpdir(), `rolling-upgrade-${randomUUID()}.jsonl`);
  const main = { pid, startTime: processes.startTimeOf(pid), notesFile };
  runner.saveState('main', JSON.stringify(main));
  return notesFile;
}

/** The post step, for when the main one has not cleaned up: it was killed, or is still working. */
export async function cleanUp(context: PostContext): Promise<void> {
  const main = parseJson(context.env.STATE_main ?? '', mainSchema);
  if (!main) return;
  await stopMain(main, context);
  if (!existsSync(main.notesFile)) return;
  const lastLine = readFileSync(main.notesFile, 'utf8').split('\n').at(-2) ?? '';
  const notes = parseJson(lastLine, notesSchema);
  if (!notes) return;
  for (const proxy of notes.proxies ?? [])
    if (isStillRunning(proxy, context.processes)) context.processes.signal(-proxy.pid, 'SIGKILL');
  await finishTerraform(notes, context);
  new PostStepCleanup(notes, main.notesFile).removeFiles();
}

/** In a container job the runner signals `docker exec`, which passes nothing on to the action. */
async function stopMain(main: KnownProcess, { clock, processes, runner }: PostContext) {
  if (!isStillRunning(main, processes)) return;
  runner.info('The action is still running, although its step has ended. Stopping it.');
  processes.signal(main.pid, 'SIGINT');
  const killAt = clock.now() + MAIN_GRACE;
  while (isStillRunning(main, processes)) {
    // Terraform has a process group and output files of its own, so it survives this.
    if (clock.now() >= killAt) processes.signal(main.pid, 'SIGKILL');
    await clock.sleep(EXIT_CHECK_INTERVAL);
  }
}

async function finishTerraform({ process, directory }: Notes, context: PostContext) {
  const { clock, processes, runner } = context;
  if (process && isStillRunning(process, processes)) {
    runner.info('Waiting for Terraform to stop, so that it saves its state and releases its lock.');
    if (!process.signalled) processes.signal(process.pid, 'SIGINT');
    while (isStillRunning(process, processes)) await clock.sleep(EXIT_CHECK_INTERVAL);
  }
  const erroredState = join(directory, ERRORED_STATE);
  if (!process?.rescue || !existsSync(erroredState)) return;
  // Started like the apply, so that it survives if the runner kills this step too.
  const { exited } = await processes.start({
    ...process.rescue,
    cwd: directory,
    env: environmentForTerraform(context.env, process.rescue.env),
    stdoutPath: devNull,
    stderrPath: devNull,
  });
  runner.warning(describeRescue(erroredState, (await exited) === 0));
}

function isStillRunning({ pid, startTime }: KnownProcess, processes: Processes): boolean {
  return startTime !== undefined && processes.startTimeOf(pid) === startTime;
}
