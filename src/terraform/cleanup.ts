import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../http/client.js';
import type { ProgramContext } from '../process/context.js';
import type { Processes } from '../process/processes.js';
import { environmentForTerraform } from './cli-args.js';

export const ERRORED_STATE = 'errored.tfstate';
export const EXIT_CHECK_INTERVAL = 250;

/** A process as another step can find it again, although ids are reused. */
export const knownProcess = z.object({
  pid: z.number().positive(),
  startTime: z.string().optional(),
});

/** The `state push` for a state that an apply could not save. It may hold secrets. */
const rescueSchema = z.object({
  command: z.string(),
  args: z.array(z.string()),
  env: z.record(z.string(), z.string().optional()),
});

const notesSchema = z.object({
  directory: z.string(),
  /** Of the folders that providers leave in `directory`. */
  tempFolderPrefixes: z.array(z.string()),
  /** The action's own folder, with plans and output. */
  folder: z.string().optional(),
  process: knownProcess
    .extend({ signalled: z.boolean(), rescue: rescueSchema.optional() })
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
  ) {}

  note(news: Partial<Notes>): void {
    this.notes = { ...this.notes, ...news };
    // Appended, so that a kill in the middle of a write leaves the earlier notes whole.
    appendFileSync(this.file, `${JSON.stringify(this.notes)}\n`, { mode: 0o600 });
  }

  removeFiles(): void {
    removeFiles(this.notes, this.file);
  }
}

export interface PostContext extends Pick<ProgramContext, 'env' | 'clock' | 'processes'> {
  readonly runner: { info(message: string): void; warning(message: string): void };
}

export async function finishCleanup(file: string, context: PostContext): Promise<void> {
  if (!existsSync(file)) return;
  const lastLine = readFileSync(file, 'utf8').split('\n').at(-2) ?? '';
  const notes = notesSchema.safeParse(parseJson(lastLine)).data;
  if (!notes) return;
  const { processes, runner } = context;
  const { process, directory } = notes;
  if (process && isStillRunning(process, processes)) {
    runner.info('Waiting for Terraform to stop, so that it saves its state and releases its lock.');
    if (!process.signalled) processes.signal(process.pid, 'SIGINT');
    while (isStillRunning(process, processes)) await context.clock.sleep(EXIT_CHECK_INTERVAL);
  }
  const erroredState = join(directory, ERRORED_STATE);
  if (process?.rescue && existsSync(erroredState)) {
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
  removeFiles(notes, file);
}

export function isStillRunning(
  { pid, startTime }: z.infer<typeof knownProcess>,
  processes: Processes,
): boolean {
  return startTime !== undefined && processes.startTimeOf(pid) === startTime;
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
