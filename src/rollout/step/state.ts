import type { Holder } from '../model/claims.js';
import type { ClusterView } from '../model/cluster.js';
import { NO_DRAINS, type Drains } from '../model/drains.js';
import type { Problem } from '../model/failure.js';
import type { Inspection } from '../model/findings.js';
import type { ClusterScope } from '../model/goal.js';
import type { Plan, Review } from '../model/plan.js';
import type { Policy } from '../model/policy.js';
import type { StopRequest } from '../model/ports.js';
import type { Progress, Roll } from '../model/progress.js';
import type { StepFacts } from '../model/run.js';
import { currentScope, isUnderWay } from '../model/status.js';
import type { Version } from '../model/version.js';
import { rollback, strategyOf } from '../strategies/index.js';
import type { Effect, NodeAccess, WorkloadsRead } from './events.js';

/** All that `decide` knows. Only `progress` outlives the step. */
export interface State {
  readonly facts: StepFacts;
  readonly policy: Policy;
  readonly progress: Progress;
  readonly openedAt: number;
  readonly now: number;
  readonly cancelled: boolean;
  readonly timeIsUp: boolean;
  readonly stopRequest?: StopRequest;
  readonly problem?: Problem;
  readonly running: readonly Effect[];
  /** The step has applied, drained or sent something, so it counts against `max-steps`. */
  readonly didWork: boolean;
  /** The `mustPersist` of the progress as it was last saved. */
  readonly saved: ReturnType<typeof mustPersist>;

  /** The last read of each cluster that exists, by id. */
  readonly views: ReadonlyMap<string, ClusterView>;
  /** When that read began. Absent once anything may have made it out of date. */
  readonly readAt?: number;
  /** The last read began within the settle-time. */
  readonly wasSettling: boolean;
  readonly nodeAccess: ReadonlyMap<string, NodeAccess>;
  /** The clusters that the last read left out, so that their views are older. */
  readonly unread: ReadonlySet<string>;
  /** Only evictions have ended since the last read. */
  readonly isViewCurrent: boolean;
  /** The pods have been read again since, and nothing else. */
  readonly hasOnlyReadPods: boolean;
  readonly workloads: ReadonlyMap<string, WorkloadsRead>;
  readonly drains: ReadonlyMap<string, Drains>;
  readonly inspections: ReadonlyMap<string, Inspection>;
  readonly failedInspections: number;
  /** The ids of the findings that the log has shown, each after its cluster's. */
  readonly toldFindings: ReadonlySet<string>;
  /** By cluster, the version for which `before-master` has passed in this step. */
  readonly preparedMasters: ReadonlyMap<string, Version>;
  /** When to try again after the Kubernetes API did not answer. */
  readonly inspectAfter: number;
  readonly uncordonAfter: number;
  readonly taintAfter: number;
  /** The nodes that this step has tainted. One whose taint is taken off again is left so. */
  readonly tainted: ReadonlySet<string>;

  readonly discovered: boolean;
  /** The step has shown a plan, whatever became of it. */
  readonly hasPlanned: boolean;
  /** A plan that waits for its verdict. */
  readonly review?: Review;
  /** What `before-apply` has let through: a plan, or the plan of some targets of it. */
  readonly checkedPlan?: {
    readonly review: Review;
    readonly targets?: readonly string[];
    readonly plan: Plan;
  };
  /** A plan of only some targets failed, or pulled in more than it should. */
  readonly cannotTarget: boolean;
  /** The error of an apply that gets one more try if its new zone is the cause. */
  readonly applyProblem?: Problem;

  /** The ids of the clusters that this step holds. */
  readonly claimed: ReadonlySet<string>;
  readonly claimAfter: number;
  /** Another rollout that holds a cluster which this step needs, and since when it is in that state. */
  readonly blocker?: Holder & { readonly clusterId: string; readonly since: number };
  /** Another run or rollout has kept this step waiting. */
  readonly hasWaited: boolean;
  readonly dispatchChecked: boolean;
  readonly stopCheckedAt: number;
  readonly queueCheckedAt: number;
}

export function initialState(
  facts: StepFacts,
  policy: Policy,
  progress: Progress,
  now: number,
): State {
  return {
    facts,
    policy,
    progress,
    openedAt: now,
    now,
    cancelled: false,
    timeIsUp: false,
    running: [],
    didWork: false,
    saved: mustPersist(progress),
    views: new Map(),
    wasSettling: false,
    nodeAccess: new Map(),
    unread: new Set(),
    isViewCurrent: false,
    hasOnlyReadPods: false,
    workloads: new Map(),
    drains: new Map(),
    inspections: new Map(),
    failedInspections: 0,
    toldFindings: new Set(),
    preparedMasters: new Map(),
    inspectAfter: 0,
    uncordonAfter: 0,
    taintAfter: 0,
    tainted: new Set(),
    discovered: false,
    hasPlanned: false,
    cannotTarget: false,
    claimed: new Set(),
    claimAfter: 0,
    hasWaited: false,
    dispatchChecked: false,
    stopCheckedAt: now,
    queueCheckedAt: now,
  };
}

/** What no later step could learn from the cloud: how to roll back, the clusters, the approval, what is owed and how the workloads were. */
export function mustPersist(progress: Progress) {
  const clusters = progress.rolls.map(({ cluster, claimedAt, afterMaster, workloads }) => [
    cluster.id,
    claimedAt,
    afterMaster,
    workloads !== undefined,
  ]);
  const rest = JSON.stringify([clusters, progress.terraform.approved !== undefined]);
  return { rollback: rollback.recordOf(progress), rest };
}

/** In one order for every rollout, so that two do not each wait for a cluster that the other has. */
export function findUnclaimed({ facts, progress, claimed }: State): Roll | undefined {
  if (facts.mode === 'preview') return undefined;
  return progress.rolls
    .filter(({ cluster }) => !claimed.has(cluster.id))
    .sort((a, b) => (a.cluster.id < b.cluster.id ? -1 : 1))[0];
}

/** The last read began after any request of an earlier step must have shown. */
export function hasSettled({ readAt = 0, progress }: State): boolean {
  return readAt >= progress.settleUntil;
}

export function scopesOf(state: State): ClusterScope[] {
  const { progress, policy, facts, now } = state;
  return progress.rolls.flatMap((roll) => {
    const { id } = roll.cluster;
    const view = state.views.get(id);
    const inspection = state.inspections.get(id);
    const { workloads, problem: workloadsProblem } = state.workloads.get(id) ?? {};
    const known = {
      inspection,
      workloads,
      workloadsProblem,
      drains: state.drains.get(id) ?? NO_DRAINS,
    };
    return view ? [{ roll, view, ...known, policy, facts, progress, now }] : [];
  });
}

/**
 * While one cluster rolls, the others are left unread. All are read while requests of an earlier
 * step may still show, around a plan, and before the rollout can end.
 */
export function clustersToRead(state: State): readonly Roll[] {
  const { progress, review, wasSettling } = state;
  const { rolls, terraform, workersInDoubt, sizesInDoubt } = progress;
  const scopes = rolls.length > 1 ? scopesOf(state) : [];
  const isInDoubt = wasSettling || workersInDoubt === true || sizesInDoubt === true;
  if (scopes.length < rolls.length || isInDoubt || review || terraform.next === 'now') return rolls;
  const current = currentScope(scopes);
  const isActive = (scope: ClusterScope) => {
    const { cordons = [], taints } = strategyOf(scope).needs(scope);
    const marks = cordons.length + (taints?.remove.length ?? 0);
    return scope === current || isUnderWay(scope) || scope.roll.upgrades.length + marks > 0;
  };
  return current ? scopes.filter(isActive).map(({ roll }) => roll) : rolls;
}
