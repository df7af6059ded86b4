import type { ClusterRef, ClusterView, CloudResponse, Unit } from '../model/cluster.js';
import type { Problem } from '../model/failure.js';
import type { Inspection } from '../model/kubernetes.js';
import type { Change, Pin, Review, Values, Verdict } from '../model/plan.js';
import type { ApplyResult, Claim, StopRequest } from '../model/ports.js';
import type { Progress } from '../model/progress.js';
import type { NodeTask } from '../roll/chores.js';
import type { Action } from '../roll/next.js';
import type { NodeAccess } from './state.js';

export interface ApplyEffect {
  readonly kind: 'apply';
  readonly review: Review;
  readonly verdict: Verdict;
  /** Only a cancel may interrupt it, not the deadline. */
  readonly uninterruptible: boolean;
  /** The approval covers every value, so a plan of some targets may bring no other. */
  readonly isExact: boolean;
}

export type ActionMove = Action & { readonly cluster: ClusterRef };

export interface NodeTaskEffect {
  readonly kind: 'chore';
  readonly cluster: ClusterRef;
  readonly nodeTask: NodeTask;
}

/** Takes a cluster for this step, unless another rollout has it. */
export interface ClaimEffect {
  readonly kind: 'claim';
  readonly cluster: ClusterRef;
  readonly claimedAt?: number;
}

/** Something to do. Each runs as a task of its own, beside the step loop. */
export type Effect =
  /** Finds the clusters in the Terraform state. It stands alone when no plan follows. */
  | { readonly kind: 'survey'; readonly standsAlone: boolean }
  | { readonly kind: 'plan'; readonly isFirst: boolean; readonly checksEdits: boolean }
  | ApplyEffect
  /** Puts aside a plan of which nothing is to be applied now. */
  | { readonly kind: 'shelve'; readonly review: Review; readonly verdict: Verdict }
  | { readonly kind: 'check-dispatch' }
  | { readonly kind: 'save'; readonly progress: Progress }
  /** Puts the first plan on record as the approved one. */
  | { readonly kind: 'approve'; readonly review: Review }
  | ClaimEffect
  /** Turns a failure, or else an abandonment, into the undoing of the surges. */
  | { readonly kind: 'close'; readonly problem?: Problem }
  | { readonly kind: 'consult'; readonly checksQueue: boolean }
  /** Gives a failed apply its second try. */
  | { readonly kind: 'retry-apply' }
  | { readonly kind: 'inspect'; readonly cluster: ClusterRef }
  | { readonly kind: 'uncordon'; readonly cluster: ClusterRef; readonly unit: Unit }
  | NodeTaskEffect
  | ActionMove;

export interface Discovery {
  readonly clusters: readonly ClusterRef[];
  readonly outputs: Values;
  /** Only where no plan follows to find them. */
  readonly pins?: readonly Pin[];
}

/** How a move ended. */
export type Result =
  | { readonly kind: 'done' }
  | { readonly kind: 'interrupted' }
  | { readonly kind: 'postponed'; readonly why: string }
  | { readonly kind: 'inspected'; readonly inspection: Inspection }
  | { readonly kind: 'chore-done'; readonly since: number; readonly fault?: string }
  | { readonly kind: 'failed'; readonly problem: Problem }
  | { readonly kind: 'claimed'; readonly claim: Claim }
  | { readonly kind: 'surveyed'; readonly discovery: Discovery }
  | { readonly kind: 'planned'; readonly review: Review; readonly clusters: readonly ClusterRef[] }
  | { readonly kind: 'untargetable'; readonly why: string }
  | {
      readonly kind: 'applied';
      readonly result: ApplyResult;
      readonly changes: readonly Change[];
      readonly discovery?: Discovery;
    }
  | { readonly kind: 'consulted'; readonly stopRequest?: StopRequest }
  | { readonly kind: 'answered'; readonly response: CloudResponse };

export type Observation =
  | {
      readonly kind: 'read';
      readonly since: number;
      readonly views: Map<string, ClusterView>;
      readonly access: Map<string, NodeAccess>;
    }
  | { readonly kind: 'unreadable'; readonly problem: Problem; readonly mayPass: boolean }
  | { readonly kind: 'skipped' };

export type Event =
  | {
      readonly kind: 'observed';
      readonly observation: Observation;
      readonly cancelled: boolean;
      readonly timeIsUp: boolean;
    }
  | { readonly kind: 'started'; readonly effect: Effect }
  | { readonly kind: 'ended'; readonly effect: Effect; readonly result: Result }
  | { readonly kind: 'waiting'; readonly reason: string };

export type Ending =
  | { readonly status: 'failed'; readonly problem: Problem }
  | { readonly status: 'planned' | 'complete' | 'paused' | 'abandoned'; readonly why: string }
  /** Work remains. `freshBudget` when Terraform needs more time than is left; `opensAt` outside the window. */
  | {
      readonly status: 'unfinished';
      readonly why: string;
      readonly freshBudget?: true;
      readonly opensAt?: number;
      /** The rollout that has the cluster waits for a schedule, and so this one does too. */
      readonly standsBack?: true;
    };

export type Decision =
  { readonly start: readonly Effect[] } | { readonly waitFor: string } | { readonly end: Ending };

export function isAction(effect: Effect): effect is ActionMove {
  return ['send', 'begin', 'withdraw', 'surge', 'call-off', 'empty'].includes(effect.kind);
}
