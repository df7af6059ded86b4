import type { Timelines } from '../model/codec.js';
import type { Note } from '../model/journal.js';
import type { Outcome } from '../model/outcome.js';
import type { Review, Verdict } from '../model/plan.js';
import { waitsOf } from '../model/policy.js';
import type { Log } from '../model/ports.js';
import { MASTER_LABEL, withSpan, type Timeline } from '../model/summary.js';
import { duration } from '../model/text.js';
import { formatVersion, minorOf } from '../model/version.js';
import { updateInventory, withSuccessors } from './inventory.js';
import { scopesOf, type State } from './state.js';

/** Logs the reducer's notes, and keeps what only the reports need. No decision depends on it. */
export class StepReport {
  /** The step's first plan, and what became of it. */
  firstPlan?: { readonly review: Review; readonly verdict: Verdict };
  sawChanges = false;
  waitingFor?: string;
  private unjudged?: Review;
  private waitingSince = 0;
  private loggedAt = 0;

  constructor(
    private readonly log: Log,
    readonly timelines: Timelines = new Map(),
    private readonly onTurn?: (state: State, report: StepReport) => void,
  ) {}

  add(notes: readonly Note[], now: number): void {
    for (const note of notes) {
      if ('text' in note) {
        this.log[note.kind](note.text);
        this.loggedAt = now;
      } else if ('clusterId' in note) {
        this.timelines.set(note.clusterId, extendTimeline(this.timelineOf(note.clusterId), note));
      } else if (note.kind === 'planned') this.unjudged = note.review;
      else if (note.kind === 'judged') {
        this.firstPlan ??= note;
        this.unjudged = undefined;
      } else if (note.kind === 'changes' || !this.firstPlan) this.sawChanges = true;
    }
  }

  /** After a failure, the plan that was refused is of more interest than the first. */
  planToShow(hasFailed: boolean): Outcome['plan'] {
    return hasFailed && this.unjudged ? { review: this.unjudged } : this.firstPlan;
  }

  timelineOf(clusterId: string): Timeline {
    return this.timelines.get(clusterId) ?? { spans: [] };
  }

  /** Logs a wait as it begins, and again whenever the log has been silent for long. */
  endTurn(state: State, waitFor: string | undefined): void {
    const { now, policy } = state;
    const say = (text: string) => this.add([{ kind: 'info', text }], now);
    if (waitFor && waitFor !== this.waitingFor) {
      this.waitingFor = waitFor;
      this.waitingSince = now;
      say(`Waiting for ${waitFor}.`);
    } else if (waitFor && now - this.loggedAt >= waitsOf(policy).heartbeat) {
      say(`Still waiting, after ${duration(now - this.waitingSince)}, for ${waitFor}.`);
    }
    if (!state.hasOnlyReadPods) this.takeInventory(state);
    this.onTurn?.(state, this);
  }

  takeInventory(state: State): void {
    const applied = state.running.flatMap((one) =>
      one.kind === 'apply' ? one.verdict.byApply : [],
    );
    for (const scope of scopesOf(state)) {
      const { id } = scope.roll.cluster;
      const timeline = this.timelineOf(id);
      const isApplying = applied.some(({ clusterId }) => clusterId === id);
      const inventory = updateInventory(timeline.inventory ?? [], scope, isApplying);
      this.timelines.set(id, { ...timeline, inventory });
    }
  }
}

function extendTimeline(timeline: Timeline, note: Extract<Note, { clusterId: string }>): Timeline {
  const { spans, inventory, masterMovingSince: from } = timeline;
  if (note.kind === 'upgraded') {
    const linked = inventory && withSuccessors(inventory, [note.units]);
    return { ...timeline, spans: withSpan(spans, note.span), inventory: linked };
  }
  if (!note.readyOn) return { ...timeline, masterMovingSince: from ?? note.at };
  const label = `${MASTER_LABEL} (${formatVersion(minorOf(note.readyOn))})`;
  return from === undefined
    ? timeline
    : { inventory, spans: withSpan(spans, { label, from, to: note.at }) };
}
