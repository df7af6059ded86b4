import { Failure, Outage } from '../rollout/model/failure.js';
import { PAGE_SIZE, refused } from './api.js';
import type { Connection } from './connect.js';
import { isUnreviewed } from './context.js';
import { artifactsReply } from './replies.js';
import { Transfers } from './transfers.js';

const MAX_PAGES = 20;
const MAX_BYTES = 32 * 2 ** 20;

export interface StoredArtifact {
  readonly id: number;
  readonly name: string;
  readonly runId: number;
  readonly branch: string;
  readonly createdAt?: number;
  readonly size: number;
  readonly digest?: string;
}

/** Ids decide where a time is missing, as they do in GitHub's artifact library. */
export function isNewer(a: StoredArtifact, b: StoredArtifact | undefined): boolean {
  if (!b) return true;
  const later = a.createdAt && b.createdAt ? a.createdAt - b.createdAt : 0;
  return (later || a.id - b.id) > 0;
}

export function newestFirst(a: StoredArtifact, b: StoredArtifact): number {
  return isNewer(a, b) ? -1 : 1;
}

/**
 * An upload that fails halfway takes its name for the rest of the run, and is never listed:
 * https://github.com/atlanhq/application-sdk/pull/3711. GitHub lists by whole names only, so the
 * name to fall back on is fixed.
 */
const withFallback = (name: string) => [name, `${name}-retry`];

/** Artifacts by name, across the runs of this repository and of one branch, or of all. */
export class ArtifactStore {
  private readonly lastUsed = new Map<string, string>();
  private readonly transfers: Transfers;

  constructor(
    private readonly github: Connection,
    private readonly branch: string | undefined,
    private readonly origins = new Map<number, boolean>(),
    private readonly texts = new Map<number, string | undefined>(),
  ) {
    this.transfers = new Transfers(github, (name) => this.removeOwn(name));
  }

  onBranch(branch: string | undefined): ArtifactStore {
    return new ArtifactStore(this.github, branch, this.origins, this.texts);
  }

  /** Newest first, with those that were saved under the fallback name. */
  async list(name: string, signal?: AbortSignal): Promise<StoredArtifact[]> {
    const found: StoredArtifact[] = [];
    for (const each of withFallback(name)) found.push(...(await this.listNamed(each, signal)));
    return found.sort(newestFirst);
  }

  async isTrusted({ runId }: StoredArtifact, signal?: AbortSignal): Promise<boolean> {
    if (runId === this.github.context.runId) return true;
    if (!this.origins.has(runId)) {
      const run = await this.github.runs.get(runId, signal);
      this.origins.set(runId, run !== undefined && !isUnreviewed(run.event));
    }
    return this.origins.get(runId) === true;
  }

  /** Empty if it is gone, is too large, or does not match its digest. */
  async read({ id, runId, digest, size }: StoredArtifact, signal?: AbortSignal) {
    if (!digest || size > MAX_BYTES) return '';
    if (!this.texts.has(id)) {
      this.texts.set(id, await this.transfers.download({ id, runId, digest }, signal));
    }
    return this.texts.get(id) ?? '';
  }

  /** Like `save`, but a crash in the middle leaves the last version. The newest counts. */
  async revise(name: string, value: unknown): Promise<void> {
    const used = await this.save(name, value);
    if (used) this.lastUsed.set(name, used);
  }

  /**
   * Resolves to the name that it used. Artifacts cannot be overwritten, so `free` is asked to
   * delete what holds a name in this run, and if it declines, nothing is saved.
   */
  async save(
    name: string,
    value: unknown,
    free = (taken: string) => this.removeOwn(taken).then(() => true),
  ): Promise<string | undefined> {
    const text = JSON.stringify(value);
    let failure = new Failure(
      'github-error',
      `The artifact ${name} could not be saved, because earlier uploads of this run hold its names. Start a new run instead of re-running this one.`,
    );
    const names = withFallback(name);
    if (this.lastUsed.get(name) === name) names.reverse();
    for (const each of names) {
      try {
        let result = await this.transfers.upload(each, text);
        if (result === 'exists' && !(await free(each))) return undefined;
        if (result === 'exists') result = await this.transfers.upload(each, text);
        if (result === 'created') return each;
      } catch (error) {
        if (!(error instanceof Outage)) throw error;
        failure = error;
      }
    }
    throw failure;
  }

  /** One try under exactly this name, which only one job of a run can win. */
  add(name: string, value: unknown): Promise<'created' | 'exists'> {
    return this.transfers.upload(name, JSON.stringify(value), { once: true });
  }

  /** Deletes this run's artifacts of that name. */
  async withdraw(name: string): Promise<void> {
    for (const each of withFallback(name)) await this.removeOwn(each);
  }

  remove({ id }: StoredArtifact, signal?: AbortSignal): Promise<void> {
    const { api } = this.github;
    const request = api.request(api.rest.actions.deleteArtifact, { artifact_id: id });
    return api.repeat(request, signal, (reply) => {
      if (reply.status >= 400 && reply.status !== 404) throw refused(request, reply);
    });
  }

  /** Best effort, for artifacts that do no harm by staying. */
  async tryToRemove(artifacts: readonly StoredArtifact[], signal?: AbortSignal): Promise<void> {
    await Promise.allSettled(artifacts.map((artifact) => this.remove(artifact, signal)));
  }

  private async removeOwn(name: string): Promise<void> {
    for (const artifact of await this.listNamed(name)) {
      if (artifact.runId === this.github.context.runId) await this.remove(artifact);
    }
  }

  /** A fork's runs upload into the same namespace, and are left out here. */
  private async listNamed(name: string, signal?: AbortSignal): Promise<StoredArtifact[]> {
    const { api } = this.github;
    const found = new Map<number, StoredArtifact>();
    for (let page = 1; page <= MAX_PAGES; page++) {
      const query = { name, per_page: PAGE_SIZE, page };
      const request = api.request(api.rest.actions.listArtifactsForRepo, query);
      const reply = await api.get(request, artifactsReply, signal);
      // A 404 must not pass for an empty list.
      if (!reply) throw refused(request, { status: 404 });
      for (const { id, workflow_run: run, ...artifact } of reply.artifacts) {
        if (!run?.id || !run.repository_id || artifact.expired) continue;
        if (run.head_repository_id !== run.repository_id) continue;
        const { head_branch: branch } = run;
        if (!branch || branch !== (this.branch ?? branch)) continue;
        found.set(id, {
          id,
          name,
          branch,
          runId: run.id,
          createdAt: artifact.created_at ?? undefined,
          size: artifact.size_in_bytes,
          digest: artifact.digest ?? undefined,
        });
      }
      if (page * PAGE_SIZE >= reply.total_count) break;
    }
    return [...found.values()];
  }
}
