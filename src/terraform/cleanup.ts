import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { isStillRunning, type Processes } from '../process/processes.js';
import type { Clock, Environment, Log } from '../rollout/model/environment.js';
import { tryParse } from './json.js';
import { readPush } from './rescue.js';

const CHECK_INTERVAL = 250;

export const ERRORED_STATE = 'errored.tfstate';

const notesSchema = z.object({
  directory: z.string(),
  /** Of the folders that providers leave in `directory`. */
  tempFolderPrefixes: z.array(z.string()),
  /** The action's own folder, with plans and output. */
  folder: z.string().optional(),
  process: z
    .object({
      pid: z.number(),
      startTime: z.string().optional(),
      binary: z.string(),
      command: z.string(),
      signalled: z.boolean(),
    })
    .optional(),
});

type Notes = z.infer<typeof notesSchema>;
export type LiveProcess = NonNullable<Notes['process']>;

/**
 * Records what the post step would have to finish if the action were killed now. The notes
 * go to a file, as the runner reads a step's state only once, and the action may work on after that.
 */
export class PostStepCleanup {
  constructor(
    private notes: Notes,
    private readonly file: string,
    private readonly processes: Processes,
  ) {}

  note(news: Partial<Notes>): void {
    this.notes = { ...this.notes, ...news };
    const { process } = news;
    if (process) {
      this.notes.process = { ...process, startTime: this.processes.startTimeOf(process.pid) };
    }
    // Appended, so that a kill in the middle of a write leaves the earlier notes whole.
    appendFileSync(this.file, `${JSON.stringify(this.notes)}\n`, { mode: 0o600 });
  }

  removeFiles(): void {
    removeFiles(this.notes, this.file);
  }
}

interface Services {
  readonly env: Environment;
  readonly clock: Clock;
  readonly processes: Processes;
  readonly log: Pick<Log, 'info' | 'warn'>;
}

export async function finishCleanup(file: string, services: Services): Promise<void> {
  if (!existsSync(file)) return;
  const notes = tryParse(readFileSync(file, 'utf8').split('\n').at(-2) ?? '', notesSchema);
  if (!notes) return;
  const { clock, processes, log } = services;
  const { process } = notes;
  if (process && isStillRunning(process, processes)) {
    log.info('Waiting for Terraform to stop, so that it saves its state and releases its lock.');
    if (!process.signalled) processes.signal(process.pid, 'SIGINT');
    while (isStillRunning(process, processes)) await clock.sleep(CHECK_INTERVAL);
  }
  if (process?.command === 'apply') await rescueState(process.binary, notes, services);
  removeFiles(notes, file);
}

async function rescueState(command: string, { directory, folder }: Notes, services: Services) {
  const file = join(directory, ERRORED_STATE);
  if (!folder || !existsSync(file)) return;
  const { code } = await services.processes.run({
    command,
    ...readPush(folder, services.env),
    cwd: directory,
  });
  services.log.warn(describeRescue(file, code === 0));
}

export function describeRescue(file: string, wasPushed: boolean): string {
  return wasPushed
    ? `Terraform could not save its state at first, and the action has pushed ${file} to the backend. That file holds secrets; delete it if the runner is kept.`
    : `The backend is out of date, and pushing ${file} failed too. That file holds secrets and is the only current state: recover it from the runner if you can and run "terraform state push", or else import what this apply created.`;
}

function removeFiles({ directory, tempFolderPrefixes, folder }: Notes, file: string): void {
  if (!folder) return;
  const entries = existsSync(directory) ? readdirSync(directory) : [];
  const paths = entries
    .filter((name) => tempFolderPrefixes.some((prefix) => name.startsWith(prefix)))
    .map((name) => join(directory, name));
  for (const path of [folder, ...paths, file]) rmSync(path, { recursive: true, force: true });
}
