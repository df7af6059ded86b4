import { randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import type { Host } from './host.js';
import { parseJson } from './http/client.js';
import {
  EXIT_CHECK_INTERVAL,
  finishCleanup,
  isStillRunning,
  knownProcess,
  PostStepCleanup,
  type PostContext,
} from './terraform/cleanup.js';
import type { ProviderFacts } from './terraform/cli.js';

/** Enough to save a checkpoint, and well inside the five minutes that a cancelled job has left. */
const MAIN_GRACE = 60_000;

const mainSchema = knownProcess.extend({ notesFile: z.string() });

/** Tells the post step which process the main step is, and where it will keep its notes. */
export function prepareCleanUp(host: Host, directory: string, providers: readonly ProviderFacts[]) {
  const { env, pid, processes, runner } = host;
  const notesFile = join(env.RUNNER_TEMP ?? tmpdir(), `rolling-upgrade-${randomUUID()}.jsonl`);
  const main = { pid, startTime: processes.startTimeOf(pid), notesFile };
  runner.saveState('main', JSON.stringify(main));
  const tempFolderPrefixes = providers.map((provider) => provider.tempFolderPrefix);
  return new PostStepCleanup({ directory, tempFolderPrefixes }, notesFile);
}

/** The post step, for when the main one has not cleaned up: it was killed, or is still working. */
export async function cleanUp(context: PostContext): Promise<void> {
  const main = mainSchema.safeParse(parseJson(context.env.STATE_main ?? '')).data;
  if (!main) return;
  await stop(main, context);
  await finishCleanup(main.notesFile, context);
}

/** In a container job the runner signals `docker exec`, which passes nothing on to the action. */
async function stop(main: z.infer<typeof mainSchema>, { clock, processes, runner }: PostContext) {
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
