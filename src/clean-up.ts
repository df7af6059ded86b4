import { randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import type { Runner } from './github/runner.js';
import type { Host } from './host.js';
import { isStillRunning, type KnownProcess } from './process/processes.js';
import { finishCleanup, PostStepCleanup } from './terraform/cleanup.js';
import { tryParse } from './terraform/json.js';
import type { ProviderFacts } from './terraform/session.js';

/** Enough to save a checkpoint, and well inside the five minutes that a cancelled job has left. */
const MAIN_GRACE = 60_000;
const CHECK_INTERVAL = 250;

const mainSchema = z.object({
  pid: z.number().positive(),
  startTime: z.string().optional(),
  notesFile: z.string(),
});

type PostHost = Pick<Host, 'env' | 'clock' | 'processes'> & {
  readonly runner: Pick<Runner, 'info' | 'warning'>;
};

/** Tells the post step which process the main step is, and where it will keep its notes. */
export function prepareCleanUp(host: Host, directory: string, providers: readonly ProviderFacts[]) {
  const { env, pid, processes, runner } = host;
  const notesFile = join(env.RUNNER_TEMP ?? tmpdir(), `rolling-upgrade-${randomUUID()}.jsonl`);
  const main = { pid, startTime: processes.startTimeOf(pid), notesFile };
  runner.saveState('main', JSON.stringify(main));
  const tempFolderPrefixes = providers.map((provider) => provider.tempFolderPrefix);
  return new PostStepCleanup({ directory, tempFolderPrefixes }, notesFile, processes);
}

/** The post step, for when the main one has not cleaned up: it was killed, or is still working. */
export async function cleanUp(host: PostHost): Promise<void> {
  const { env, clock, processes, runner } = host;
  const main = tryParse(env.STATE_main ?? '', mainSchema);
  if (!main) return;
  await stop(main, host);
  const log = {
    info: (text: string) => runner.info(text),
    warn: (text: string) => runner.warning(text),
  };
  await finishCleanup(main.notesFile, { env, clock, processes, log });
}

/** In a container job the runner signals `docker exec`, which passes nothing on to the action. */
async function stop(main: KnownProcess, { clock, processes, runner }: PostHost): Promise<void> {
  if (!isStillRunning(main, processes)) return;
  runner.info('The action is still running, although its step has ended. Stopping it.');
  processes.signal(main.pid, 'SIGINT');
  const killAt = clock.now() + MAIN_GRACE;
  while (isStillRunning(main, processes)) {
    // Terraform has a process group and output files of its own, so it survives this.
    if (clock.now() >= killAt) processes.signal(main.pid, 'SIGKILL');
    await clock.sleep(CHECK_INTERVAL);
  }
}
