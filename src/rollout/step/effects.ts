import type { Claim } from '../model/claims.js';
import type { CloudRequest, CloudResponse, ClusterRef } from '../model/cluster.js';
import type { Problem } from '../model/failure.js';
import type { Inspection } from '../model/kubernetes.js';
import type { Change, Pin, Review, Values, Verdict } from '../model/plan.js';
import type { ApplyResult, StopRequest } from '../model/ports.js';
import type { Progress } from '../model/progress.js';
import type { NodeTask, TaskEnded } from '../strategies/index.js';

/** Work outside the state. Each effect runs beside the step loop, and its end is an event. */
export type Effect =
  /** Finds the clusters in the Terraform state. */
  | { readonly kind: 'discover' }
  | { readonly kind: 'plan'; readonly isFirst: boolean; readonly checksEdits: boolean }
  | ApplyEffect
  | { readonly kind: 'check-dispatch' }
  | { readonly kind: 'check-for-stop'; readonly checksQueue: boolean }
  | { readonly kind: 'save'; readonly progress: Progress }
  /** Takes a cluster for this step, unless another rollout has it. */
  | { readonly kind: 'claim'; readonly cluster: ClusterRef; readonly claimedAt?: number }
  | { readonly kind: 'inspect'; readonly cluster: ClusterRef }
  | { readonly kind: 'uncordon'; readonly cluster: ClusterRef; readonly node: string }
  | { readonly kind: 'send'; readonly cluster: ClusterRef; readonly request: CloudRequest }
  | TaskEffect;

export interface ApplyEffect {
  readonly kind: 'apply';
  readonly review: Review;
  readonly verdict: Verdict;
  /** Only a cancel may interrupt it, not the deadline. */
  readonly uninterruptible: boolean;
}

export interface TaskEffect {
  readonly kind: 'task';
  readonly cluster: ClusterRef;
  readonly task: NodeTask;
}

export interface Interrupt {
  readonly kind: 'interrupt';
  readonly effect: Effect;
}

export function runsTerraform({ kind }: Effect): boolean {
  return kind === 'discover' || kind === 'plan' || kind === 'apply';
}

export interface Discovery {
  readonly clusters: readonly ClusterRef[];
  readonly outputs: Values;
  /** Only where no plan follows to find them. */
  readonly pins?: readonly Pin[];
}

/** How an effect ended. */
export type Result =
  | { readonly kind: 'done' | 'interrupted' }
  | { readonly kind: 'failed'; readonly problem: Problem }
  | { readonly kind: 'postponed' | 'untargetable'; readonly why: string }
  | { readonly kind: 'discovered'; readonly discovery: Discovery }
  | { readonly kind: 'planned'; readonly review: Review }
  | {
      readonly kind: 'applied';
      readonly changes: readonly Change[];
      readonly discovery?: Discovery;
    }
  | { readonly kind: 'apply-failed'; readonly failure: Extract<ApplyResult, { kind: 'failed' }> }
  | { readonly kind: 'stop-checked'; readonly stopRequest?: StopRequest }
  | { readonly kind: 'claimed'; readonly claim: Claim }
  | { readonly kind: 'inspected'; readonly inspection: Inspection }
  | { readonly kind: 'answered'; readonly response: CloudResponse }
  | TaskEnded;
