import type {
  CloudRequest,
  CloudResponse,
  ClusterView,
  Disruption,
  Unit,
  Worker,
} from '../../model/cluster.js';
import type { Eviction } from '../../model/drains.js';
import type { Problem } from '../../model/failure.js';
import type { ClusterScope } from '../../model/goal.js';
import type { Journal } from '../../model/journal.js';
import type { Review } from '../../model/plan.js';
import type { Policy, UnitHook } from '../../model/policy.js';
import type { ProgressDraft, RollDraft } from '../../model/progress.js';
import type { ClusterSummary, Forecast } from '../../model/summary.js';
import type { Upgrade } from '../../model/upgrades.js';

/**
 * How the nodes of a cluster are upgraded. `track` and `record` are parts of the reducer, and write
 * to the draft that they are given. Every other method only reads.
 */
export interface Strategy<View extends ClusterView, Request, OwnEvent = never> {
  /** Brings the record up to date with one read of the cluster. */
  track?(read: ClusterRead<View>): void;
  /** Takes in one of its own actions, or what came of a request or a task. */
  record?(event: RollEvent<Request, OwnEvent>, draft: ClusterDraft<View>): void;

  /** What forbids work on the cluster. The next apply replaces or deletes the `rebuilt` pools. */
  findObstacles(scope: ClusterScope<View>, rebuilt: readonly string[]): Obstacle[];
  /** Why a plan must not be applied to the cluster as it is now. */
  refusePlan?(review: Review, scope: ClusterScope<View>): Problem | undefined;
  /** Why the upgrades that have failed end the rollout. */
  findFailure(scope: ClusterScope<View>): Problem | undefined;
  /** For the `idle` upgrades, which have none running. Unless `mayDisrupt`, no node may be taken down. */
  tasksDue(scope: ClusterScope<View>, idle: readonly Upgrade[], mayDisrupt: boolean): NodeTask[];
  /** For a strategy that drains nodes itself. */
  nextDrainSteps?(scope: ClusterScope<View>): DrainSteps<OwnEvent>;
  nextActions(scope: ClusterScope<View>): Action<Request, OwnEvent>[];
  /** Why there is no next action. */
  describeWait(scope: ClusterScope<View>): Wait;
  /** For the heartbeat: the workers or pools that are under way. */
  activities?(scope: ClusterScope<View>): Activity[];
  /** What keeps back those that are still due, as a clause. */
  whyNoMoreStart?(scope: ClusterScope<View>): string | undefined;
  needs(scope: ClusterScope<View>): Needs;
  /** For the readiness checks. Undefined if the upgrade leaves pods running. */
  disruptionOf(scope: ClusterScope<View>): Disruption | undefined;
  /** What a person has to put right, although the rollout goes on for now. */
  findNeedOfPerson?(scope: ClusterScope<View>): string | undefined;
  /** The configuration may pin pools, so only a plan can tell whether there is work. */
  readonly hasPins?: true;

  /** For a strategy whose counts differ from those of `tallyByGroup`. */
  summarize?(scope: ClusterScope<View>): Pick<ClusterSummary, 'groups' | 'vacancies'>;
  /** Adds the roll at the master's present version to `before`, supposing that every upgrade succeeds. */
  playForward(scope: ClusterScope<View>, before: Played): Playback<View>;
  /** Other inputs that may be faster. One that `buildsOnLast` must beat the one before it. */
  readonly alternatives?: readonly {
    inputs: string[];
    changes: Partial<Policy>;
    buildsOnLast?: true;
  }[];
}

export interface ClusterDraft<View extends ClusterView = ClusterView> extends ClusterScope<View> {
  readonly roll: RollDraft;
  readonly progress: ProgressDraft;
  readonly journal: Journal;
}

/** `now` is when the read began. */
export interface ClusterRead<View extends ClusterView = ClusterView> extends ClusterDraft<View> {
  readonly previous?: View;
  /** The read before this one began within the settle-time. */
  readonly wasSettling: boolean;
}

export type Action<Request, OwnEvent = never> = (
  { readonly kind: 'send'; readonly request: Request } | OwnEvent
) & {
  /** For how long the maintenance window must stay open. Without it, the window does not apply. */
  readonly windowTime?: number;
  /** What to do instead if the window has no room. */
  readonly otherwise?: OwnEvent;
};

export type RollEvent<Request, OwnEvent = never> =
  OwnEvent | RequestEvent<Request> | TaskEnded | { readonly kind: 'inspected' };

/** A request as it is sent, and again with its answer. With a `problem`, it is refused for good. */
export type RequestEvent<Request = CloudRequest> = Request & {
  readonly answer: 'sending' | CloudResponse['answer'];
  readonly detail?: string;
  readonly problem?: Problem;
} & Pick<CloudResponse, 'demandsStrictSkew' | 'demandsPools'>;

/** A hook, a cordon, or the start of a drain: its cordon and its list of pods. It runs beside the step loop. */
export interface NodeTask {
  readonly name: 'cordon' | 'drain' | UnitHook;
  /** The id of the unit that its upgrade began with. */
  readonly upgrade: string;
  readonly unit: Unit & Pick<Worker, 'node'>;
  readonly since: number;
  readonly until: number;
}

export interface TaskEnded {
  readonly kind: 'task-ended';
  readonly task: NodeTask;
  readonly fault?: string;
}

export interface DrainSteps<OwnEvent> {
  readonly events?: readonly OwnEvent[];
  readonly evictions?: readonly Eviction[];
  /** Why another run has to go on with a drain. */
  readonly handOver?: string;
}

/** By the names of nodes. */
export interface TaintChanges {
  readonly add: readonly string[];
  readonly remove: readonly string[];
}

export interface Obstacle {
  readonly problem: Problem;
  /** `requests` lets what is under way go on. `roll` ends it. `apply` also stops the first apply. */
  readonly stops: 'requests' | 'roll' | 'apply';
}

export interface Wait {
  /** Follows "Waiting for". */
  readonly reason: string;
  /** It is for something that the heartbeat describes as an activity. */
  readonly isForActivity?: boolean;
  /** If nothing moves for this long, the rollout fails with `problem`. */
  readonly timeout: number;
  readonly problem: Problem;
}

/** One line of the heartbeat. */
export interface Activity {
  readonly subject: string;
  readonly stage: string;
  readonly since?: number;
  /** What it waits for, in whole sentences. */
  readonly cause?: string;
  /** Something in the cluster holds it up. */
  readonly isHeld?: boolean;
}

interface Needs {
  /** A read of the cluster does not count without its nodes. */
  readonly nodes: boolean;
  /** The workloads must be inspected before the next request. */
  readonly pods?: boolean;
  /** Only Terraform's apply can upgrade the cluster. */
  readonly apply?: boolean;
  /** The action's cordons. Absent if the strategy makes none. */
  readonly cordons?: readonly Cordon[];
  readonly taints?: TaintChanges;
}

export interface Cordon extends Pick<Worker, 'id' | 'node'> {
  /** `unrecorded` may belong to a request that does not show yet. */
  readonly use: 'needed' | 'spent' | 'unrecorded';
}

export type Played = Pick<Forecast, 'stages' | 'duration'>;

export interface Playback<View extends ClusterView> extends Played {
  readonly mostDown?: number;
  readonly extraWorkers?: number;
  /** The cluster afterwards. */
  readonly after: ClusterScope<View>;
}
