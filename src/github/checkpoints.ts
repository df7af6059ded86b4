import { createHash } from 'node:crypto';
import {
  parseCheckpoint,
  parseControl,
  type Checkpoint,
  type Control,
} from '../rollout/model/checkpoint.js';
import type { Clock, Log } from '../rollout/model/environment.js';
import { isNewer, newestFirst, type ArtifactStore, type StoredArtifact } from './artifact-store.js';
import type { Context } from './context.js';
import type { RunMonitor } from './run-monitor.js';

/** Older checkpoints are deleted, a few at a time, to keep the list to one page. */
const KEPT = 20;
const PRUNED_AT_ONCE = 4;
const CONTENTION_CHECKS = 4;

export interface StoreContext {
  readonly artifactStore: ArtifactStore;
  readonly monitor: RunMonitor;
  readonly context: Context;
  readonly clock: Clock;
  readonly log: Log;
  readonly pollInterval: number;
}

export function keyOf(rolloutName: string, branch: string): string {
  return createHash('sha256').update(`${rolloutName}\n${branch}`).digest('hex').slice(0, 16);
}

/** One rollout's artifacts. A run can use a name only once, so each kind has its own. */
export class Checkpoints {
  private readonly names: Record<'open' | 'update' | 'closed' | 'control' | 'handover', string>;
  private lastClosed?: StoredArtifact;
  private surplus: StoredArtifact[] = [];
  private hasUpdated = false;
  /** The newest checkpoint was damaged, and an older one stands in for it. */
  skippedOne = false;

  constructor(
    key: string,
    private readonly ports: StoreContext,
  ) {
    const stem = `rolling-upgrade-${key}`;
    this.names = {
      open: `${stem}-open`,
      update: `${stem}-update`,
      closed: `${stem}-closed`,
      control: `${stem}-control`,
      handover: `${stem}-knock`,
    };
  }

  async newest(): Promise<Checkpoint | undefined> {
    const { open, closed } = await this.listBoth();
    this.lastClosed = closed[0];
    this.surplus = [...open.slice(KEPT), ...closed.slice(KEPT)].sort(newestFirst);
    const isOpen = open[0] && isNewer(open[0], closed[0]);
    const updates = isOpen ? await this.ports.artifactStore.list(this.names.update) : [];
    return this.firstReadable([...open, ...updates, ...closed].sort(newestFirst), parseCheckpoint);
  }

  async control(signal?: AbortSignal): Promise<Control | undefined> {
    const stored = await this.ports.artifactStore.list(this.names.control, signal);
    return this.firstReadable(stored, parseControl, signal);
  }

  /**
   * Artifacts have no compare-and-swap. Each contender saves its marker and then looks for others,
   * so of any two at least one sees the other. The later steps back; the earlier waits for that.
   */
  async claim(checkpoint: Checkpoint): Promise<boolean> {
    const { artifactStore, context, clock, pollInterval } = this.ports;
    const name = await artifactStore.save(this.names.open, checkpoint, (taken) =>
      this.freeMarker(taken),
    );
    for (let look = 1; name && look <= CONTENTION_CHECKS; look++) {
      const { open, closed } = await this.listBoth();
      if (closed[0] && isNewer(closed[0], this.lastClosed)) break;
      // Another job of this run may have saved its marker under the other name.
      const own = open.find((marker) => marker.runId === context.runId && marker.name === name);
      const contenders = await this.findLive(
        open.filter((marker) => marker !== own),
        closed[0],
      );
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
    await this.ports.artifactStore.revise(this.names.update, checkpoint);
    this.hasUpdated = true;
  }

  async close(checkpoint: Checkpoint): Promise<void> {
    await this.ports.artifactStore.put(this.names.closed, checkpoint);
  }

  /** Best effort: a longer list costs only a page more. */
  async prune(signal: AbortSignal): Promise<void> {
    const oldest = this.surplus.splice(-PRUNED_AT_ONCE);
    if (this.hasUpdated && oldest.length > 0) {
      const updates = await this.ports.artifactStore
        .list(this.names.update, signal)
        .catch(() => []);
      oldest.push(...updates.slice(KEPT).slice(-PRUNED_AT_ONCE));
    }
    await Promise.allSettled(
      oldest.map((artifact) => this.ports.artifactStore.remove(artifact, signal)),
    );
  }

  /** Older requests are deleted, or a re-run that loses this one would bring them back. */
  async post(control: Control): Promise<void> {
    const { artifactStore } = this.ports;
    const older = await artifactStore.list(this.names.control);
    await artifactStore.put(this.names.control, control);
    await Promise.allSettled(
      older.slice(0, KEPT).map((artifact) => artifactStore.remove(artifact)),
    );
  }

  requestHandover(): Promise<void> {
    return this.ports.artifactStore.put(this.names.handover, {});
  }

  withdrawHandoverRequest(): Promise<void> {
    return this.ports.artifactStore.withdraw(this.names.handover);
  }

  /** The ids of the runs that have asked for the rollout. */
  async handoverRequesters(signal: AbortSignal): Promise<number[]> {
    return (await this.ports.artifactStore.list(this.names.handover, signal)).map(
      ({ runId }) => runId,
    );
  }

  /** It deletes only what it has seen to be dead: the name may be another job's, of this run. */
  private async freeMarker(name: string): Promise<boolean> {
    const { artifactStore, context } = this.ports;
    const { open, closed } = await this.listBoth();
    if ((await this.findLive(open, closed[0])).length > 0) return false;
    for (const marker of open) {
      if (marker.runId === context.runId && marker.name === name)
        await artifactStore.remove(marker);
    }
    return true;
  }

  /** An upload that seemed to fail may have left a marker too, and other runs would wait for it. */
  private async withdrawMarkers(savedAs: string | undefined): Promise<void> {
    const { artifactStore, context } = this.ports;
    for (const marker of await artifactStore.list(this.names.open)) {
      if (marker.runId !== context.runId) continue;
      const isOwn = marker.name === savedAs || !(await this.isLive(marker));
      if (isOwn) await artifactStore.remove(marker);
    }
  }

  private async listBoth() {
    const { artifactStore } = this.ports;
    // Closed comes last, so that a step which closes in between is not missed.
    const open = await artifactStore.list(this.names.open);
    return { open, closed: await artifactStore.list(this.names.closed) };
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
    const { artifactStore, monitor } = this.ports;
    if (!(await artifactStore.isTrusted(marker))) return false;
    const owner = parseCheckpoint((await artifactStore.read(marker)) ?? '')?.owner;
    return monitor.isAlive(owner ?? { runId: marker.runId });
  }

  private async firstReadable<T>(
    artifacts: readonly StoredArtifact[],
    parse: (text: string) => T | undefined,
    signal?: AbortSignal,
  ): Promise<T | undefined> {
    const { artifactStore, log } = this.ports;
    for (const artifact of artifacts.slice(0, KEPT)) {
      if (!(await artifactStore.isTrusted(artifact, signal))) continue;
      const value = parse((await artifactStore.read(artifact, signal)) ?? '');
      if (value) return value;
      if (!this.skippedOne) {
        log.warn(`Artifact ${artifact.id} of this rollout is damaged or gone, so it is ignored.`);
      }
      this.skippedOne = true;
    }
    return undefined;
  }
}
