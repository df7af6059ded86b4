import { createHash } from 'node:crypto';
import {
  parseCheckpoint,
  parseControl,
  type Checkpoint,
  type Control,
} from '../rollout/model/checkpoint.js';
import type { Clock, Log } from '../rollout/model/ports.js';
import type { Context } from './context.js';
import type { Fates } from './fates.js';
import { isNewer, newestFirst, type Shelf, type Stored } from './shelf.js';

/** Older checkpoints are deleted, a few at a time, to keep the list to one page. */
const KEPT = 20;
const PRUNED_AT_ONCE = 4;
const LOOKS_AT_A_RIVAL = 4;

export interface StoreContext {
  readonly shelf: Shelf;
  readonly fates: Fates;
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
  private readonly names: Record<'open' | 'update' | 'closed' | 'control' | 'knock', string>;
  private lastClosed?: Stored;
  private surplus: Stored[] = [];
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
      knock: `${stem}-knock`,
    };
  }

  async newest(): Promise<Checkpoint | undefined> {
    const { open, closed } = await this.listBoth();
    this.lastClosed = closed[0];
    this.surplus = [...open.slice(KEPT), ...closed.slice(KEPT)].sort(newestFirst);
    const isOpen = open[0] && isNewer(open[0], closed[0]);
    const updates = isOpen ? await this.ports.shelf.list(this.names.update) : [];
    return this.firstReadable([...open, ...updates, ...closed].sort(newestFirst), parseCheckpoint);
  }

  async control(signal?: AbortSignal): Promise<Control | undefined> {
    const stored = await this.ports.shelf.list(this.names.control, signal);
    return this.firstReadable(stored, parseControl, signal);
  }

  /**
   * Artifacts have no compare-and-swap. Each contender saves its marker and then looks for others,
   * so of any two at least one sees the other. The later steps back; the earlier waits for that.
   */
  async claim(checkpoint: Checkpoint): Promise<boolean> {
    const { shelf, context, clock, pollInterval } = this.ports;
    const name = await shelf.save(this.names.open, checkpoint, (taken) => this.freeMarker(taken));
    for (let look = 1; name && look <= LOOKS_AT_A_RIVAL; look++) {
      const { open, closed } = await this.listBoth();
      if (closed[0] && isNewer(closed[0], this.lastClosed)) break;
      // Another job of this run may have saved its marker under the other name.
      const own = open.find((marker) => marker.runId === context.runId && marker.name === name);
      const rivals = await this.findLive(
        open.filter((marker) => marker !== own),
        closed[0],
      );
      // A list that lacks this marker may lack a rival's too.
      if (own && rivals.length === 0) return true;
      if (own && rivals.some((rival) => isNewer(own, rival))) break;
      await clock.sleep(pollInterval);
    }
    await this.withdrawMarkers(name);
    return false;
  }

  /** Under a name of its own, since replacing the open marker would drop the claim for a moment. */
  async update(checkpoint: Checkpoint): Promise<void> {
    await this.ports.shelf.revise(this.names.update, checkpoint);
    this.hasUpdated = true;
  }

  async close(checkpoint: Checkpoint): Promise<void> {
    await this.ports.shelf.put(this.names.closed, checkpoint);
  }

  /** Best effort: a longer list costs only a page more. */
  async prune(signal: AbortSignal): Promise<void> {
    const oldest = this.surplus.splice(-PRUNED_AT_ONCE);
    if (this.hasUpdated && oldest.length > 0) {
      const updates = await this.ports.shelf.list(this.names.update, signal).catch(() => []);
      oldest.push(...updates.slice(KEPT).slice(-PRUNED_AT_ONCE));
    }
    await Promise.allSettled(oldest.map((artifact) => this.ports.shelf.remove(artifact, signal)));
  }

  /** Older requests are deleted, or a re-run that loses this one would bring them back. */
  async post(control: Control): Promise<void> {
    const { shelf } = this.ports;
    const older = await shelf.list(this.names.control);
    await shelf.put(this.names.control, control);
    await Promise.allSettled(older.slice(0, KEPT).map((artifact) => shelf.remove(artifact)));
  }

  knock(): Promise<void> {
    return this.ports.shelf.put(this.names.knock, {});
  }

  withdrawKnock(): Promise<void> {
    return this.ports.shelf.withdraw(this.names.knock);
  }

  /** The ids of the runs that have asked for the rollout. */
  async knockers(signal: AbortSignal): Promise<number[]> {
    return (await this.ports.shelf.list(this.names.knock, signal)).map(({ runId }) => runId);
  }

  /** It deletes only what it has seen to be dead: the name may be another job's, of this run. */
  private async freeMarker(name: string): Promise<boolean> {
    const { shelf, context } = this.ports;
    const { open, closed } = await this.listBoth();
    if ((await this.findLive(open, closed[0])).length > 0) return false;
    for (const marker of open) {
      if (marker.runId === context.runId && marker.name === name) await shelf.remove(marker);
    }
    return true;
  }

  /** An upload that seemed to fail may have left a marker too, and rivals would wait for it. */
  private async withdrawMarkers(savedAs: string | undefined): Promise<void> {
    const { shelf, context } = this.ports;
    for (const marker of await shelf.list(this.names.open)) {
      if (marker.runId !== context.runId) continue;
      const isOwn = marker.name === savedAs || !(await this.isLive(marker));
      if (isOwn) await shelf.remove(marker);
    }
  }

  private async listBoth() {
    const { shelf } = this.ports;
    // Closed comes last, so that a step which closes in between is not missed.
    const open = await shelf.list(this.names.open);
    return { open, closed: await shelf.list(this.names.closed) };
  }

  private async findLive(markers: readonly Stored[], closed: Stored | undefined) {
    const live: Stored[] = [];
    for (const marker of markers.filter((candidate) => isNewer(candidate, closed)).slice(0, KEPT)) {
      if (await this.isLive(marker)) live.push(marker);
    }
    return live;
  }

  /** Whether another job saved this marker, and is still running. */
  private async isLive(marker: Stored): Promise<boolean> {
    const { shelf, fates } = this.ports;
    if (!(await shelf.isTrusted(marker))) return false;
    const owner = parseCheckpoint((await shelf.read(marker)) ?? '')?.owner;
    return fates.isAlive(owner ?? { runId: marker.runId });
  }

  private async firstReadable<T>(
    artifacts: readonly Stored[],
    parse: (text: string) => T | undefined,
    signal?: AbortSignal,
  ): Promise<T | undefined> {
    const { shelf, log } = this.ports;
    for (const artifact of artifacts.slice(0, KEPT)) {
      if (!(await shelf.isTrusted(artifact, signal))) continue;
      const value = parse((await shelf.read(artifact, signal)) ?? '');
      if (value) return value;
      if (!this.skippedOne) {
        log.warn(`Artifact ${artifact.id} of this rollout is damaged or gone, so it is ignored.`);
      }
      this.skippedOne = true;
    }
    return undefined;
  }
}
