import type { Problem } from './failure.js';
import type { Review, Verdict } from './plan.js';
import type { TimelineSpan } from './stored-progress.js';
import type { Version } from './version.js';

/** What the reducer has to tell. It goes to the log and the reports, and is no part of the state. */
export type Note =
  | { readonly kind: 'info' | 'warn'; readonly text: string }
  /** There is something to apply or to upgrade. */
  | { readonly kind: 'changes' }
  /** The same, of a plan. Only those up to the first verdict count. */
  | { readonly kind: 'planned-changes' }
  | { readonly kind: 'planned'; readonly review: Review }
  | { readonly kind: 'judged'; readonly review: Review; readonly verdict: Verdict }
  /** Without `readyOn`, the master is moving. */
  | {
      readonly kind: 'master';
      readonly clusterId: string;
      readonly at: number;
      readonly readyOn?: Version;
    }
  | {
      readonly kind: 'upgraded';
      readonly clusterId: string;
      readonly span: TimelineSpan;
      /** The unit that the upgrade began with, and the one that it ended with. */
      readonly units: readonly [string, string];
    };

/** Takes the reducer's notes. `progress` and `fail` also change the draft. */
export interface Journal {
  info(text: string): void;
  /** Like `info`, and restarts the timer that finds a stalled rollout. */
  progress(text: string): void;
  warn(text: string): void;
  report(note: Note): void;
  /** Ends the step. The first problem counts. */
  fail(problem: Problem): void;
}
