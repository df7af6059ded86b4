import type { ClusterView } from '../model/cluster.js';
import type { Problem } from '../model/failure.js';
import type { ClusterScope } from '../model/goal.js';
import type { Inspection } from '../model/kubernetes.js';
import type { Review, Verdict } from '../model/plan.js';
import type { Policy } from '../model/policy.js';
import type { Holder, StopRequest } from '../model/ports.js';
import type { Progress, Roll } from '../model/progress.js';
import type { Expiry } from '../model/run.js';
import { namesItsWorkers } from '../surge/ownership.js';
import type { Effect } from './moves.js';

/** What is fixed for the length of one step. */
export interface StepFacts {
  /** `workers` never applies Terraform; `preview` changes nothing. */
  readonly mode: 'apply' | 'workers' | 'preview';
  /** This run was started for its commit, so Terraform's quick changes go in even when paused. */
  readonly approves: boolean;
  /** The checked-out commit, or an input that shapes the plan, is not the approved one. */
  readonly branchMoved: boolean;
  /** The last step died, so upgrades under way are probably its work. */
  readonly recovering: boolean;
  /** A person's `resume` or `abandon`, which ends a pause whatever name it was made under. */
  readonly liftsPause?: boolean;
  /** The approval was of one plan, and not only of a commit. */
  readonly isExact?: boolean;
  readonly hasSchedule?: boolean;
  /** The first credentials to expire, and the first of Terraform's, where that is known. */
  readonly expiry?: Expiry;
  readonly terraformExpiry?: Expiry;
  readonly budget: number;
  /** When work stops and closing begins. */
  readonly deadline: number;
}

/** Another rollout that stands in this step's way. */
export interface Blocker extends Holder {
  readonly clusterId: string;
  /** Since when it has been in this state. */
  readonly since: number;
}

export interface Note {
  readonly level: 'info' | 'warn';
  readonly text: string;
}

/** How reading a cluster's nodes has gone in this step. */
export interface NodeAccess {
  readonly wasReached: boolean;
  readonly retryAt: number;
  readonly problem?: string;
}

export interface State {
  readonly facts: StepFacts;
  /** The only part that outlives the step. */
  progress: Progress;
  now: number;
  cancelled: boolean;
  timeIsUp: boolean;
  /** The last read of each cluster that exists, by id. */
  views: ReadonlyMap<string, ClusterView>;
  /** When that read began. Absent once anything may have overtaken it. */
  readAt?: number;
  /** The last read began within the settle-time. */
  wasSettling?: boolean;
  discovered: boolean;
  /** The step has shown a plan, whatever became of it. */
  hasPlanned?: boolean;
  /** A plan that waits for its verdict. */
  review?: Review;
  /** The step's first plan and what became of it, for the report. */
  firstPlan?: { readonly review: Review; readonly verdict: Verdict };
  /** A plan of only some targets failed, or pulled in more than it should. */
  cannotTarget: boolean;
  dispatchChecked: boolean;
  /** The `mustPersist` the progress as it was last saved. */
  saved: ReturnType<typeof mustPersist>;
  readonly openedAt: number;
  /** The ids of the clusters that this step holds. */
  claimed: ReadonlySet<string>;
  blocker?: Blocker;
  /** Another run or rollout has kept this step waiting. */
  hasWaited?: boolean;
  claimAfter: number;
  nodeAccess: ReadonlyMap<string, NodeAccess>;
  inspections: ReadonlyMap<string, Inspection>;
  /** When to try again after the Kubernetes API did not answer. */
  inspectAfter: number;
  uncordonAfter: number;
  /** The error of an apply that gets one more try if its new zone is the cause. */
  applyProblem?: Problem;
  stopCheckedAt: number;
  queueCheckedAt: number;
  stopRequest?: StopRequest;
  running: readonly Effect[];
  didWork: boolean;
  sawChanges: boolean;
  waitingFor?: string;
  waitingSince?: number;
  /** When the log last got a line. */
  spokeAt?: number;
  problem?: Problem;
  /** What the last `advance` has to tell. */
  notes: Note[];
}

export function initialState(
  facts: StepFacts,
  progress: Progress,
  now: number,
  stopRequest?: StopRequest,
): State {
  return {
    facts,
    progress,
    now,
    stopRequest,
    cancelled: false,
    timeIsUp: false,
    views: new Map(),
    discovered: false,
    cannotTarget: false,
    dispatchChecked: false,
    saved: mustPersist(progress),
    openedAt: now,
    claimed: new Set(),
    claimAfter: 0,
    nodeAccess: new Map(),
    inspections: new Map(),
    inspectAfter: 0,
    uncordonAfter: 0,
    stopCheckedAt: now,
    queueCheckedAt: now,
    running: [],
    didWork: false,
    sawChanges: false,
    notes: [],
  };
}

/** What no later step could learn from the cloud: where our cordons are, the approval, the waves. */
export function mustPersist({ rolls, terraform }: Progress) {
  const waves = rolls.flatMap(({ surges }) =>
    surges.map((surge) => [surge.key, surge.originals, namesItsWorkers(surge), surge.undo]),
  );
  const clusters = rolls.map(({ cluster, claimedAt }) => [cluster.id, claimedAt]);
  return {
    waves: JSON.stringify(waves),
    rest: JSON.stringify([clusters, terraform.approved !== undefined]),
  };
}

/** In one order for every rollout, so that two do not each wait for a cluster that the other has. */
export function findUnclaimed({ facts, progress, claimed }: State): Roll | undefined {
  if (facts.mode === 'preview') return undefined;
  return progress.rolls
    .filter(({ cluster }) => !claimed.has(cluster.id))
    .sort((a, b) => (a.cluster.id < b.cluster.id ? -1 : 1))[0];
}

export function timeLeft(state: State): number {
  return state.facts.deadline - state.now;
}

export function scopesOf({ progress, views }: State, policy: Policy): ClusterScope[] {
  return progress.rolls.flatMap((roll) => {
    const view = views.get(roll.cluster.id);
    return view ? [{ roll, view, policy }] : [];
  });
}

export function scopeOf(state: State, policy: Policy, clusterId: string): ClusterScope | undefined {
  return scopesOf(state, policy).find(({ roll }) => roll.cluster.id === clusterId);
}

export function terraformIsRunning({ running }: State): boolean {
  return running.some(({ kind }) => ['survey', 'plan', 'apply'].includes(kind));
}
