import {
  parseCheckpoint,
  parseControl,
  type Checkpoint,
  type Control,
} from '../rollout/model/checkpoint.js';
import { isNewer, newestFirst, type ArtifactStore, type StoredArtifact } from './artifact-store.js';
import type { Connection } from './connect.js';
import { prefixOf } from './keys.js';
import { isAlive } from './run-monitor.js';

/** Older checkpoints are deleted, a few at a time, to keep the list to one page. */
export const KEPT = 20;
const PRUNED_AT_ONCE = 4;
const CONTENTION_CHECKS = 4;

/** `knock` is a request for a handover. */
type Kind = 'open' | 'update' | 'closed' | 'control' | 'knock';

/** One rollout's artifacts. A run can use a name only once, so each kind has its own. */
export class Checkpoints {
  private lastClosed?: StoredArtifact;
  private surplus: StoredArtifact[] = [];
  private updatedAs?: string;
  /** The newest checkpoint was damaged, and an older one stands in for it. */
  skippedOne = false;

  constructor(
    private readonly github: Connection,
    private readonly artifactStore: ArtifactStore,
  ) {}

  nameOf(kind: Kind): string {
    return `${prefixOf(this.github.key)}-${kind}`;
  }

  list(kind: Kind, signal?: AbortSignal): Promise<StoredArtifact[]> {
    return this.artifactStore.list(this.nameOf(kind), this.github.runs.branch, signal);
  }

  async newest(): Promise<Checkpoint | undefined> {
    const { open, closed } = await this.listBoth();
    this.lastClosed = closed[0];
    this.surplus = [...open.slice(KEPT), ...closed.slice(KEPT)].sort(newestFirst);
    const isOpen = open[0] && isNewer(open[0], closed[0]);
    const updates = isOpen ? await this.list('update') : [];
    return this.firstReadable([...open, ...updates, ...closed].sort(newestFirst), parseCheckpoint);
  }

  async control(signal?: AbortSignal): Promise<Control | undefined> {
    return this.firstReadable(await this.list('control', signal), parseControl, signal);
  }

  /**
   * Artifacts have no compare-and-swap. Each contender saves its marker and then looks for others,
   * so of any two at least one sees the other. The later steps back; the earlier waits for that.
   */
  async claim(checkpoint: Checkpoint): Promise<boolean> {
    const { context, clock, pollInterval } = this.github;
    const free = (taken: string) => this.freeMarker(taken);
    const name = await this.artifactStore.save(this.nameOf('open'), checkpoint, { free });
    for (let look = 1; name && look <= CONTENTION_CHECKS; look++) {
      const { open, closed } = await this.listBoth();
      if (closed[0] && isNewer(closed[0], this.lastClosed)) break;
      // Another job of this run may have saved its marker under the other name.
      const own = open.find((marker) => marker.runId === context.runId && marker.name === name);
      const others = open.filter((marker) => marker !== own);
      const contenders = await this.findLive(others, closed[0]);
      // A list that lacks this marker may lack a contender's too.
      if (own && contenders.length === 0) return true;
      if (own && contenders.some((contender) => isNewer(own, contender))) break;
      await clock.sleep(pollInterval);
    }
    await this.withdrawMarkers(name);
    return false;
  }

  /** Under a name of its own, since replacing the open marker would drop the claim for a moment. */
  async update(checkpoint: Checkpoint): Promise<void> {
    const avoid = this.updatedAs;
    this.updatedAs = await this.artifactStore.save(this.nameOf('update'), checkpoint, { avoid });
  }

  /** Best effort: a longer list costs only a page more. */
  async prune(signal: AbortSignal): Promise<void> {
    const oldest = this.surplus.splice(-PRUNED_AT_ONCE);
    if (this.updatedAs && oldest.length > 0) {
      const updates = await this.list('update', signal).catch(() => []);
      oldest.push(...updates.slice(KEPT).slice(-PRUNED_AT_ONCE));
    }
    await this.artifactStore.tryToRemove(oldest, signal);
  }

  /** It deletes only what it has seen to be dead: the name may be another job's, of this run. */
  private async freeMarker(name: string): Promise<boolean> {
    const { open, closed } = await this.listBoth();
    if ((await this.findLive(open, closed[0])).length > 0) return false;
    await this.artifactStore.removeOwn(name, open);
    return true;
  }

  /** An upload that seemed to fail may have left a marker too, and other runs would wait for it. */
  private async withdrawMarkers(savedAs: string | undefined): Promise<void> {
    for (const marker of await this.list('open')) {
      if (marker.runId !== this.github.context.runId) continue;
      const isOwn = marker.name === savedAs || !(await this.isLive(marker));
      if (isOwn) await this.artifactStore.remove(marker);
    }
  }

  private async listBoth() {
    // Closed comes last, so that a step which closes in between is not missed.
    const open = await this.list('open');
    return { open, closed: await this.list('closed') };
  }

  private async findLive(markers: readonly StoredArtifact[], closed: StoredArtifact | undefined) {
    const live: StoredArtifact[] = [];
    for (const marker of markers.filter((candidate) => isNewer(candidate, closed)).slice(0, KEPT)) {
      if (await this.isLive(marker)) live.push(marker);
    }
    return live;
  }

  /** Whether another job saved this marker, and is still running. */
  private async isLive(marker: StoredArtifact): Promise<boolean> {
    const text = await this.artifactStore.read(marker);
    if (text === undefined) return false;
    const owner = parseCheckpoint(text)?.owner;
    return isAlive(owner ?? { runId: marker.runId }, this.github);
  }

  private async firstReadable<T>(
    artifacts: readonly StoredArtifact[],
    parse: (text: string) => T | undefined,
    signal?: AbortSignal,
  ): Promise<T | undefined> {
    const { log } = this.github;
    for (const artifact of artifacts.slice(0, KEPT)) {
      const text = await this.artifactStore.read(artifact, signal);
      if (text === undefined) continue;
      const value = parse(text);
      if (value) return value;
      if (!this.skippedOne) {
        log.warn(`Artifact ${artifact.id} of this rollout is damaged or gone, so it is ignored.`);
      }
      this.skippedOne = true;
    }
    return undefined;
  }
}
