import { appendFileSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';

export const ERRORED_STATE = 'errored.tfstate';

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

const liveProcess = knownProcess.extend({
  signalled: z.boolean(),
  rescue: rescueSchema.optional(),
});

export const notesSchema = z.object({
  /** Where Terraform works. */
  directory: z.string(),
  /** Of the folders that providers leave in `directory`. */
  tempFolderPrefixes: z.array(z.string()),
  /** The action's own folder, with plans and output. */
  folder: z.string().optional(),
  socketFolder: z.string().optional(),
  process: liveProcess.optional(),
  /** The `kubectl proxy` processes, which hold the clusters' credentials. */
  proxies: z.array(knownProcess).optional(),
});

export type LiveProcess = z.infer<typeof liveProcess>;
export type Notes = z.infer<typeof notesSchema>;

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

  /** Without a `startTime`, it has ended. */
  noteProxy(pid: number, startTime: string | undefined): void {
    const others = this.notes.proxies?.filter((proxy) => proxy.pid !== pid) ?? [];
    this.note({ proxies: startTime === undefined ? others : [...others, { pid, startTime }] });
  }

  removeFiles(): void {
    const { directory, tempFolderPrefixes, folder, socketFolder } = this.notes;
    if (socketFolder) rmSync(socketFolder, { recursive: true, force: true });
    if (!folder) return;
    const entries = existsSync(directory) ? readdirSync(directory) : [];
    const paths = entries
      .filter((name) => tempFolderPrefixes.some((prefix) => name.startsWith(prefix)))
      .map((name) => join(directory, name));
    for (const path of [folder, ...paths, this.file])
      rmSync(path, { recursive: true, force: true });
  }
}

export function describeRescue(file: string, wasPushed: boolean): string {
  return wasPushed
    ? `Terraform could not save its state at first, and the action has pushed ${file} to the backend. That file holds secrets; delete it if the runner is kept.`
    : `The backend is out of date, and pushing ${file} failed too. That file holds secrets and is the only current state: recover it from the runner if you can and run "terraform state push", or else import what this apply created.`;
}
