import type { ClusterRef, ClusterView } from '../model/cluster.js';
import type { Problem } from '../model/failure.js';
import type { Outcome } from '../model/outcome.js';
import type { Review, Verdict } from '../model/plan.js';
import type { StrategyEvent } from '../strategies/index.js';
import type { Effect, Interrupt, Result } from './effects.js';
import type { NodeAccess, State } from './state.js';

/** All that `advance` takes in. */
export type Event =
  | {
      readonly kind: 'observed';
      readonly observation: Observation;
      readonly cancelled: boolean;
      readonly timeIsUp: boolean;
    }
  | { readonly kind: 'started'; readonly effect: Effect }
  | { readonly kind: 'ended'; readonly effect: Effect; readonly result: Result }
  // The rest come from `decide`, and change only the record.
  | { readonly kind: 'acted'; readonly cluster: ClusterRef; readonly action: StrategyEvent }
  /** The first plan goes on record as the approved one. */
  | { readonly kind: 'approved'; readonly review: Review }
  /** Nothing of the plan is to be applied now. */
  | { readonly kind: 'set-aside'; readonly review: Review; readonly verdict: Verdict }
  | { readonly kind: 'apply-retried' }
  /** A failure, or else an abandonment, waits until temporary changes are rolled back. */
  | { readonly kind: 'rollback-began'; readonly problem?: Problem };

export type Observation =
  | {
      readonly kind: 'read';
      readonly since: number;
      readonly views: ReadonlyMap<string, ClusterView>;
      readonly access: ReadonlyMap<string, NodeAccess>;
    }
  | { readonly kind: 'unreadable'; readonly problem: Problem; readonly isTemporary: boolean }
  | { readonly kind: 'skipped' };

export interface Decision {
  readonly events?: readonly Event[];
  readonly effects?: readonly (Effect | Interrupt)[];
  /** Why nothing starts, for the log. */
  readonly waitFor?: string;
  readonly end?: Ending;
}

export type Rule = (state: State) => Decision | undefined;

export interface Ending extends Pick<Outcome, 'why' | 'problem'> {
  readonly status: 'planned' | 'complete' | 'paused' | 'abandoned' | 'failed' | 'unfinished';
  /** Terraform needs more time than this step has left. */
  readonly needsWholeStep?: true;
  /** The maintenance window is closed, or the rollout that has the cluster waits for a schedule. */
  readonly awaits?: 'window' | 'schedule';
}
