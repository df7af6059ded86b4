import { z } from 'zod';
import { Failure, Outage } from '../rollout/model/failure.js';
import { PAGE_SIZE, refused } from './api.js';
import type { Connection } from './connect.js';
import { isUnreviewed } from './context.js';
import { artifactReply, artifactsReply } from './replies.js';
import { Transfers } from './transfers.js';

const MAX_PAGES = 20;
const MAX_BYTES = 32 * 2 ** 20;

export interface StoredArtifact extends z.infer<typeof artifactReply> {
  readonly runId: number;
  readonly branch: string;
}

interface SaveOptions {
  readonly free?: (taken: string) => Promise<boolean>;
  readonly avoid?: string;
}

/** Ids decide where a time is missing, as they do in GitHub's artifact library. */
export function isNewer(a: StoredArtifact, b: StoredArtifact | undefined): boolean {
  if (!b) return true;
  const later = a.created_at && b.created_at ? a.created_at - b.created_at : 0;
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

export class ArtifactStore {
  private readonly trustByRun = new Map<number, boolean>();
  private readonly texts = new Map<number, string | undefined>();
  readonly transfers: Transfers;

  constructor(private readonly github: Connection) {
    this.trustByRun.set(github.context.runId, true);
    this.transfers = new Transfers(github, (name) => this.removeOwn(name));
  }

  /** Newest first, with those that were saved under the fallback name. No `branch` means all. */
  async list(name: string, branch?: string, signal?: AbortSignal): Promise<StoredArtifact[]> {
    const found: StoredArtifact[] = [];
    for (const each of withFallback(name))
      found.push(...(await this.listNamed(each, branch, signal)));
    return found.sort(newestFirst);
  }

  /** Undefined if its run is not trusted. Empty if it is gone, too large or fails its digest. */
  async read({ id, runId, digest, size_in_bytes: size }: StoredArtifact, signal?: AbortSignal) {
    if (!this.trustByRun.has(runId)) {
      const run = await this.github.runs.get(runId, signal);
      this.trustByRun.set(runId, run !== undefined && !isUnreviewed(run.event));
    }
    if (!this.trustByRun.get(runId)) return undefined;
    if (!digest || size > MAX_BYTES) return '';
    if (!this.texts.has(id)) {
      this.texts.set(id, await this.transfers.download({ id, runId, digest }, signal));
    }
    return this.texts.get(id) ?? '';
  }

  /**
   * Resolves to the name that it used. Artifacts cannot be overwritten, so `free` is asked to
   * delete what holds a name in this run, and if it declines, nothing is saved. The name `avoid`
   * is tried last, so that a crash in the middle leaves the version that was saved under it.
   */
  async save(
    name: string,
    value: unknown,
    { free = (taken) => this.removeOwn(taken).then(() => true), avoid }: SaveOptions = {},
  ): Promise<string | undefined> {
    const text = JSON.stringify(value);
    let failure = new Failure(
      'github-error',
      `The artifact ${name} could not be saved, because earlier uploads of this run hold its names. Start a new run instead of re-running this one.`,
    );
    const names = withFallback(name);
    if (avoid === name) names.reverse();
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

  async withdraw(name: string): Promise<void> {
    for (const each of withFallback(name)) await this.removeOwn(each);
  }

  async remove({ id }: StoredArtifact, signal?: AbortSignal): Promise<void> {
    const { api } = this.github;
    await api.call(api.rest.actions.deleteArtifact, { artifact_id: id }, z.unknown(), signal);
  }

  /** Best effort, for artifacts that do no harm by staying. */
  async tryToRemove(artifacts: readonly StoredArtifact[], signal?: AbortSignal): Promise<void> {
    await Promise.allSettled(artifacts.map((artifact) => this.remove(artifact, signal)));
  }

  /** Deletes what holds exactly this name in this run. `among` saves listing them again. */
  async removeOwn(name: string, among?: readonly StoredArtifact[]): Promise<void> {
    const { runId, branch } = this.github.context;
    for (const artifact of among ?? (await this.listNamed(name, branch))) {
      if (artifact.runId === runId && artifact.name === name) await this.remove(artifact);
    }
  }

  /** A fork's runs upload into the same namespace, and are left out here. `total` counts all. */
  async listPage(which: { name?: string; page: number }, onBranch?: string, signal?: AbortSignal) {
    const { api } = this.github;
    const list = api.rest.actions.listArtifactsForRepo;
    const query = { name: which.name, per_page: PAGE_SIZE, page: which.page };
    const reply = await api.call(list, query, artifactsReply, signal);
    // A 404 must not pass for an empty list.
    if (!reply) throw refused(api.request(list, query), { status: 404 });
    const artifacts = reply.artifacts.flatMap((artifact): StoredArtifact[] => {
      const run = artifact.workflow_run;
      if (!run?.id || !run.repository_id || artifact.expired) return [];
      if (run.head_repository_id !== run.repository_id) return [];
      const { head_branch: branch } = run;
      if (!branch || branch !== (onBranch ?? branch)) return [];
      return [{ ...artifact, branch, runId: run.id }];
    });
    return { artifacts, total: reply.total_count };
  }

  protected async listNamed(
    name: string,
    onBranch?: string,
    signal?: AbortSignal,
  ): Promise<StoredArtifact[]> {
    const found = new Map<number, StoredArtifact>();
    for (let page = 1; page <= MAX_PAGES; page++) {
      const { artifacts, total } = await this.listPage({ name, page }, onBranch, signal);
      for (const artifact of artifacts) found.set(artifact.id, artifact);
      if (page * PAGE_SIZE >= total) break;
    }
    return [...found.values()];
  }
}
