import type { Claim } from '../model/claims.js';
import type {
  CloudRequest,
  CloudResponse,
  ClusterRef,
  ClusterView,
  UsualExpiry,
} from '../model/cluster.js';
import type { Eviction, EvictionTry } from '../model/drains.js';
import type { Problem } from '../model/failure.js';
import type { Inspection } from '../model/findings.js';
import type { ClusterScope } from '../model/goal.js';
import type { ListedPod, Workloads } from '../model/kubernetes.js';
import type { Outcome } from '../model/outcome.js';
import type { Change, Pin, Plan, Review, Unreached, Values, Verdict } from '../model/plan.js';
import type { MasterHook } from '../model/policy.js';
import type { ApplyFailure, StopRequest } from '../model/ports.js';
import type { Progress } from '../model/progress.js';
import type { Version } from '../model/version.js';
import type { NodeTask, StrategyEvent, TaintChanges, TaskEnded } from '../strategies/index.js';

/** Work outside the state. Each effect runs beside the step loop, and its end is an event. */
export type Effect =
  /** Finds the clusters in the Terraform state. */
  | { readonly kind: 'discover' }
  | PlanEffect
  | CheckPlanEffect
  | ApplyEffect
  | { readonly kind: 'check-dispatch' }
  | { readonly kind: 'check-for-stop'; readonly checksQueue: boolean }
  | { readonly kind: 'save'; readonly progress: Progress }
  /** Takes a cluster for this step, unless another rollout has it. */
  | { readonly kind: 'claim'; readonly cluster: ClusterRef; readonly claimedAt?: number }
  | InspectEffect
  | MasterHookEffect
  | {
      readonly kind: 'evict';
      readonly cluster: ClusterRef;
      readonly evictions: readonly Eviction[];
    }
  | ({ readonly kind: 'taint'; readonly cluster: ClusterRef } & TaintChanges)
  | { readonly kind: 'uncordon'; readonly cluster: ClusterRef; readonly node: string }
  | { readonly kind: 'send'; readonly cluster: ClusterRef; readonly request: CloudRequest }
  | TaskEffect;

export interface PlanEffect {
  readonly kind: 'plan';
  readonly isFirst: boolean;
  readonly checksEdits: boolean;
}

/** Runs `before-apply`: with a verdict on what that would apply, and otherwise on the whole plan. */
export interface CheckPlanEffect {
  readonly kind: 'check-plan';
  readonly review: Review;
  readonly verdict?: Verdict;
  readonly script: string;
}

export interface ApplyEffect {
  readonly kind: 'apply';
  readonly review: Review;
  readonly verdict: Verdict;
  /** The one that `before-apply` has let through. */
  readonly plan?: Plan;
  /** Only a cancel may interrupt it, not the deadline. */
  readonly uninterruptible: boolean;
}

export interface InspectEffect {
  readonly kind: 'inspect';
  readonly scope: ClusterScope;
  readonly checksReadiness: boolean;
  readonly isLastTry: boolean;
  /** Why the Kubernetes API is not to be tried. */
  readonly unreachable?: string;
}

export interface MasterHookEffect {
  readonly kind: 'master-hook';
  readonly cluster: ClusterRef;
  readonly name: MasterHook;
  readonly version: Version;
  /** The version as the cloud writes it. */
  readonly shown: string;
  readonly since: number;
  readonly until: number;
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
  return kind === 'discover' || kind === 'plan' || kind === 'check-plan' || kind === 'apply';
}

export interface Discovery {
  readonly clusters: readonly ClusterRef[];
  readonly unreached: readonly Unreached[];
  readonly outputs: Values;
  /** Only where no plan follows to find them. */
  readonly pins?: readonly Pin[];
}

export type Result =
  | { readonly kind: 'done' | 'interrupted' }
  | { readonly kind: 'failed'; readonly problem: Problem }
  | { readonly kind: 'postponed' | 'untargetable'; readonly why: string }
  | { readonly kind: 'discovered'; readonly discovery: Discovery }
  | { readonly kind: 'planned'; readonly review: Review }
  | { readonly kind: 'plan-checked'; readonly plan: Plan; readonly fault?: string }
  | {
      readonly kind: 'applied';
      readonly changes: readonly Change[];
      readonly discovery?: Discovery;
    }
  | { readonly kind: 'apply-failed'; readonly failure: ApplyFailure }
  | { readonly kind: 'stop-checked'; readonly stopRequest?: StopRequest }
  | { readonly kind: 'claimed'; readonly claim: Claim; readonly usualExpiry?: UsualExpiry }
  | { readonly kind: 'inspected'; readonly inspection: Inspection; readonly read: WorkloadsRead }
  /** A drain has cordoned its node, which has these pods to evict. */
  | { readonly kind: 'pods-listed'; readonly pods: readonly ListedPod[] }
  /** By a pod's uid. */
  | { readonly kind: 'evicted'; readonly tries: ReadonlyMap<string, EvictionTry> }
  | { readonly kind: 'hook-ended'; readonly fault?: string }
  | { readonly kind: 'answered'; readonly response: CloudResponse }
  | TaskEnded;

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
  /** The master is about to move, and will then owe `after-master`. */
  | { readonly kind: 'master-announced'; readonly cluster: ClusterRef; readonly version: Version }
  /** The next decision needs a new read. */
  | { readonly kind: 'read-expired' }
  /** A failure, or else an abandonment, waits until temporary changes are rolled back. */
  | { readonly kind: 'rollback-began'; readonly problem?: Problem };

export type Observation =
  | {
      readonly kind: 'read';
      readonly since: number;
      readonly views: ReadonlyMap<string, ClusterView>;
      readonly access: ReadonlyMap<string, NodeAccess>;
      readonly workloads: ReadonlyMap<string, WorkloadsRead>;
      /** The ids of the clusters that were left out, as nothing is happening to them. */
      readonly unread: ReadonlySet<string>;
    }
  /** Between two polls, only the pods of a cluster that is being drained are read. */
  | { readonly kind: 'pods'; readonly workloads: ReadonlyMap<string, WorkloadsRead> }
  | { readonly kind: 'unreadable'; readonly problem: Problem; readonly isTemporary: boolean }
  | { readonly kind: 'skipped' };

export interface Decision {
  readonly events?: readonly Event[];
  readonly effects?: readonly (Effect | Interrupt)[];
  /** Why nothing starts, for the log. */
  readonly waitFor?: string;
  readonly end?: Ending;
}

export interface Ending extends Pick<Outcome, 'why' | 'problem'> {
  readonly status: 'complete' | 'paused' | 'abandoned' | 'failed' | 'unfinished';
  /** Terraform needs more time than this step has left. */
  readonly needsWholeStep?: true;
  /** The maintenance window is closed, or the rollout that has the cluster waits for a schedule. */
  readonly awaits?: 'window' | 'schedule';
}

export interface WorkloadsRead {
  readonly workloads?: Workloads;
  readonly problem?: string;
}

export interface NodeAccess {
  readonly wasReached: boolean;
  readonly retryAt: number;
  /** Reads in a row that have failed. After only a few, the cause `mayPass`. */
  readonly failures?: number;
  readonly mayPass?: boolean;
  readonly problem?: string;
}
