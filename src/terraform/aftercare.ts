import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { Processes } from '../process/processes.js';
import type { Clock, Environment, Log } from '../rollout/ports.js';
import { tryParse } from './json.js';

/** RKE's provider keeps the cluster's private keys in such folders, and leaves them if it dies. */
const PROVIDER_LITTER = 'terraform-provider-rke-tmp-';
const CHECK_INTERVAL = 250;

export const ERRORED_STATE = 'errored.tfstate';

const notesSchema = z.object({
  directory: z.string(),
  /** The action's own folder, with plans and output. */
  folder: z.string().optional(),
  process: z
    .object({ pid: z.number(), binary: z.string(), command: z.string(), signalled: z.boolean() })
    .optional(),
});

type Notes = z.infer<typeof notesSchema>;
export type LiveProcess = NonNullable<Notes['process']>;

/** Keeps the post step told of what it would have to finish if the action were killed now. */
export class Aftercare {
  private notes: Notes;

  constructor(
    directory: string,
    private readonly save: (text: string) => void,
  ) {
    this.notes = { directory };
  }

  note(news: Partial<Notes>): void {
    this.notes = { ...this.notes, ...news };
    this.save(JSON.stringify(this.notes));
  }

  sweep(): void {
    sweep(this.notes);
  }
}

interface World {
  readonly env: Environment;
  readonly clock: Clock;
  readonly processes: Processes;
  readonly log: Pick<Log, 'info' | 'warn'>;
}

export async function finishAftercare(saved: string | undefined, world: World): Promise<void> {
  const notes = tryParse(saved ?? '', notesSchema);
  if (!notes) return;
  const { clock, processes, log } = world;
  const { process } = notes;
  if (process && processes.isRunning(process.pid)) {
    log.info('Waiting for Terraform to stop, so that it saves its state and releases its lock.');
    if (!process.signalled) processes.signal(process.pid, 'SIGINT');
    while (processes.isRunning(process.pid)) await clock.sleep(CHECK_INTERVAL);
  }
  if (process?.command === 'apply') await rescueState(process.binary, notes, world);
  sweep(notes);
}

async function rescueState(command: string, { directory, folder }: Notes, world: World) {
  const file = join(directory, ERRORED_STATE);
  if (!folder || !existsSync(file)) return;
  const output = join(folder, 'push');
  const { exited } = await world.processes.start({
    command,
    args: ['state', 'push', ERRORED_STATE],
    cwd: directory,
    env: world.env,
    stdoutPath: output,
    stderrPath: output,
  });
  world.log.warn(describeRescue(file, (await exited) === 0));
}

export function describeRescue(file: string, wasPushed: boolean): string {
  return wasPushed
    ? `Terraform could not save its state at first, and the action has pushed ${file} to the backend. That file holds secrets; delete it if the runner is kept.`
    : `The backend is out of date, and pushing ${file} failed too. That file holds secrets and is the only current state: recover it from the runner if you can and run "terraform state push", or else import what this apply created.`;
}

function sweep({ directory, folder }: Notes): void {
  if (!folder) return;
  const litter = existsSync(directory) ? readdirSync(directory) : [];
  const paths = litter
    .filter((name) => name.startsWith(PROVIDER_LITTER))
    .map((name) => join(directory, name));
  for (const path of [folder, ...paths]) rmSync(path, { recursive: true, force: true });
}
