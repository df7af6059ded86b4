import type { ClusterView } from '../cluster.js';
import type { Problem } from '../failure.js';
import type { Review } from '../plan/plan.js';
import type { Verdict } from '../plan/verdict.js';
import type { Policy } from '../policy.js';
import type { Summons } from '../ports.js';
import type { Progress } from '../progress.js';
import type { Scene } from '../roll/goal.js';
import type { Move } from './moves.js';

/** What is fixed for the length of one step. */
export interface Facts {
  /** `workers` never applies Terraform; `preview` changes nothing. */
  readonly scope: 'apply' | 'workers' | 'preview';
  /** This run was started for its commit, so Terraform's quick changes go in even when paused. */
  readonly approves: boolean;
  /** The checked-out commit is not the approved one. */
  readonly branchMoved: boolean;
  /** The last step died, so upgrades under way are probably its work. */
  readonly recovering: boolean;
  readonly budget: number;
  /** When work stops and closing begins. */
  readonly deadline: number;
}

export interface Note {
  readonly level: 'info' | 'warn';
  readonly text: string;
}

export interface State {
  readonly facts: Facts;
  /** The only part that outlives the step. */
  progress: Progress;
  now: number;
  cancelled: boolean;
  timeIsUp: boolean;
  /** The last read of each cluster that exists, by id. */
  views: ReadonlyMap<string, ClusterView>;
  /** When that read began. Absent once anything may have overtaken it. */
  readAt?: number;
  surveyed: boolean;
  /** A plan that waits for its verdict. */
  review?: Review;
  /** The step's first plan and what became of it, for the report. */
  firstPlan?: { readonly review: Review; readonly verdict: Verdict };
  /** A plan of only some targets failed, or pulled in more than it should. */
  cannotTarget: boolean;
  dispatchChecked: boolean;
  consultedAt: number;
  thoroughlyConsultedAt: number;
  summons?: Summons;
  running: readonly Move[];
  didWork: boolean;
  sawChanges: boolean;
  waitingFor?: string;
  problem?: Problem;
  /** What the last `advance` has to tell. */
  notes: Note[];
}

export function initialState(
  facts: Facts,
  progress: Progress,
  now: number,
  summons?: Summons,
): State {
  return {
    facts,
    progress,
    now,
    summons,
    cancelled: false,
    timeIsUp: false,
    views: new Map(),
    surveyed: false,
    cannotTarget: false,
    dispatchChecked: false,
    consultedAt: now,
    thoroughlyConsultedAt: now,
    running: [],
    didWork: false,
    sawChanges: false,
    notes: [],
  };
}

export function timeLeft(state: State): number {
  return state.facts.deadline - state.now;
}

export function scenesOf({ progress, views }: State, policy: Policy): Scene[] {
  return progress.rolls.flatMap((roll) => {
    const view = views.get(roll.cluster.id);
    return view ? [{ roll, view, policy }] : [];
  });
}

export function sceneOf(state: State, policy: Policy, clusterId: string): Scene | undefined {
  return scenesOf(state, policy).find(({ roll }) => roll.cluster.id === clusterId);
}

export function terraformIsRunning({ running }: State): boolean {
  return running.some(({ kind }) => kind === 'survey' || kind === 'plan' || kind === 'apply');
}
