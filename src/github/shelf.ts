import { z } from 'zod';
import { Failure, messageOf } from '../rollout/failure.js';
import type { Clock } from '../rollout/ports.js';
import { refused, type GitHubApi } from './api.js';
import type { Artifacts } from './artifacts.js';
import { isUnreviewed, type Context } from './context.js';
import type { Runs } from './runs.js';

const artifactSchema = z.object({
  id: z.number(),
  size_in_bytes: z.number().default(0),
  expired: z.boolean().default(false),
  created_at: z.string().transform((text) => Date.parse(text)),
  digest: z.string().nullish(),
  workflow_run: z
    .object({
      id: z.number(),
      repository_id: z.number(),
      head_repository_id: z.number().nullish(),
      head_branch: z.string().nullish(),
    })
    .nullish(),
});
const pageSchema = z.object({ total_count: z.number(), artifacts: z.array(artifactSchema) });

const PAGE_SIZE = 100;
const MAX_PAGES = 20;
const MAX_BYTES = 32 * 2 ** 20;

export interface Stored {
  readonly id: number;
  readonly runId: number;
  readonly createdAt: number;
  readonly size: number;
  readonly digest?: string;
}

export function isNewer(a: Stored, b: Stored | undefined): boolean {
  return !b || (a.createdAt - b.createdAt || a.id - b.id) > 0;
}

export function newestFirst(a: Stored, b: Stored): number {
  return isNewer(a, b) ? -1 : 1;
}

export interface ShelfContext {
  readonly api: GitHubApi;
  readonly runs: Runs;
  readonly artifacts: Artifacts;
  readonly context: Context;
  readonly clock: Clock;
  /** How long an upload may take. */
  readonly patience: number;
}

/** Artifacts by name, across the runs of this repository and branch. */
export class Shelf {
  private readonly origins = new Map<number, boolean>();
  private readonly texts = new Map<number, string | undefined>();

  constructor(private readonly ports: ShelfContext) {}

  /** Newest first. A fork's runs upload into the same namespace, and are left out here. */
  async list(name: string, signal?: AbortSignal): Promise<Stored[]> {
    const { api, context } = this.ports;
    const found = new Map<number, Stored>();
    for (let page = 1; page <= MAX_PAGES; page++) {
      const path = `/actions/artifacts?name=${name}&per_page=${PAGE_SIZE}&page=${page}`;
      const reply = await api.get(path, pageSchema, signal);
      for (const { workflow_run: run, ...artifact } of reply?.artifacts ?? []) {
        if (!run || artifact.expired || run.head_repository_id !== run.repository_id) continue;
        if (run.head_branch !== context.branch) continue;
        const { id, created_at: createdAt, size_in_bytes: size, digest } = artifact;
        found.set(id, { id, runId: run.id, createdAt, size, digest: digest ?? undefined });
      }
      if (page * PAGE_SIZE >= (reply?.total_count ?? 0)) break;
    }
    return [...found.values()].sort(newestFirst);
  }

  async isTrusted({ runId }: Stored, signal?: AbortSignal): Promise<boolean> {
    if (runId === this.ports.context.runId) return true;
    if (!this.origins.has(runId)) {
      const run = await this.ports.runs.get(runId, signal);
      this.origins.set(runId, run !== undefined && !isUnreviewed(run.event));
    }
    return this.origins.get(runId) === true;
  }

  /** Undefined if it is gone, too large, or not what its digest says. */
  async read({ id, runId, digest, size }: Stored): Promise<string | undefined> {
    if (!digest || size > MAX_BYTES) return undefined;
    if (this.texts.has(id)) return this.texts.get(id);
    const { api, artifacts } = this.ports;
    const isGone = (error: unknown) =>
      z.object({ status: z.literal([404, 410]) }).safeParse(error).success;
    try {
      const download = () => artifacts.download({ id, runId, digest });
      this.texts.set(id, await api.http.retry(download, (error) => !isGone(error)));
    } catch (error) {
      if (isGone(error)) return undefined;
      const message = `The rollout's checkpoint, artifact ${id}, could not be downloaded: ${messageOf(error)}. Run the workflow again, or delete that artifact.`;
      throw new Failure('github-error', message);
    }
    return this.texts.get(id);
  }

  /** Replaces an artifact of that name in this run, as artifacts cannot be overwritten. */
  async put(name: string, value: unknown): Promise<void> {
    if ((await this.add(name, value)) === 'created') return;
    await this.withdraw(name);
    if ((await this.add(name, value)) === 'created') return;
    throw new Failure(
      'github-error',
      `The artifact ${name} of this run could not be replaced. Start a new run instead of re-running this one.`,
    );
  }

  async add(name: string, value: unknown): Promise<'created' | 'exists'> {
    const { artifacts, clock, patience } = this.ports;
    const done = new AbortController();
    const overdue = clock.sleep(patience, done.signal).then(() => new Error('it took too long'));
    const upload = artifacts
      .upload(name, JSON.stringify(value))
      .catch((error: unknown) => new Error(messageOf(error)));
    const result = await Promise.race([upload, overdue]);
    done.abort();
    if (typeof result === 'string') return result;
    const message = `The artifact ${name} could not be saved: ${result.message.replace(/\.$/, '')}. Check the repository's artifact storage quota, then run the workflow again.`;
    throw new Failure('github-error', message);
  }

  /** Deletes this run's artifacts of that name. */
  async withdraw(name: string): Promise<void> {
    const own = (await this.list(name)).filter(({ runId }) => runId === this.ports.context.runId);
    for (const artifact of own) await this.remove(artifact);
  }

  remove({ id }: Stored): Promise<void> {
    const path = `/actions/artifacts/${id}`;
    return this.ports.api.repeat('DELETE', path, undefined, undefined, (reply) => {
      if (reply.status >= 400 && reply.status !== 404) throw refused(`DELETE ${path}`, reply);
    });
  }
}
