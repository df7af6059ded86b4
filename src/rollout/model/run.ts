import {
  hasEnded,
  type Approval,
  type Checkpoint,
  type Control,
  type Owner,
} from './checkpoint.js';
import { endsWithPause, joinEvents, type RolloutEvent } from './history.js';
import type { Mark, Token } from './token.js';

export const COMMANDS = [
  'plan',
  'apply',
  'workers',
  'continue',
  'status',
  'pause',
  'resume',
  'abandon',
] as const;

export type Command = (typeof COMMANDS)[number];

export interface RunIdentity {
  readonly command: Command;
  /** The input was `auto`, so the same job previews and applies. */
  readonly isAuto: boolean;
  /** The rollout's name as people are shown it. */
  readonly name: string;
  /** A `rollout-name` with a `*`. Only `status` takes it for more than a name. */
  readonly pattern?: string;
  readonly owner: Owner;
  readonly sha: string;
  /** Who started the run, and the name of the event that did. */
  readonly actor: string;
  readonly trigger: string;
  readonly isPush: boolean;
  readonly isScheduled: boolean;
  readonly token?: Token;
  readonly settings: Checkpoint['settings'];
  /** A few hex digits of the digest of the rollout's name and branch. */
  readonly rolloutKey: string;
  /** What this run's inputs would approve. */
  readonly approval: Approval;
  readonly planDigest?: string;
  /** The approval behind a checkpoint that has only digests, if this run's inputs can tell it. */
  recallApproval(checkpoint: Checkpoint): Approval | undefined;
}

/**
 * What became of the step that saved the newest checkpoint. `followed` has a follow-up on its
 * way; `died` should have had one, or never closed.
 */
export type RunLiveness = 'alive' | 'closed' | 'followed' | 'died' | 'cancelled';

export interface StoredRollout {
  readonly checkpoint?: Checkpoint;
  readonly liveness: RunLiveness;
  readonly control?: Control;
  /** This run's commit came before the one that was last approved. */
  readonly commitIsOld: boolean;
}

export function isPaused({ checkpoint, liveness, control }: StoredRollout): boolean {
  if (!checkpoint) return control?.request === 'pause';
  if (hasEnded(checkpoint)) return false;
  return (
    liveness === 'cancelled' ||
    (checkpoint.status === 'paused' && liveness !== 'died') ||
    (control?.request === 'pause' && control.rollout === checkpoint.rollout)
  );
}

export function eventsRequestedIn(
  control: Control | undefined,
  { rollout }: Checkpoint,
): RolloutEvent[] {
  // A `resume` has taken them over already.
  return control?.rollout === rollout && control.request !== 'resume' ? (control.events ?? []) : [];
}

/** Adds the events that came after the checkpoint: requests, and a cancel that no run lived to record. */
export function withLaterEvents(stored: StoredRollout): StoredRollout {
  const { checkpoint, control } = stored;
  if (!checkpoint) return stored;
  const events = joinEvents(checkpoint.events, eventsRequestedIn(control, checkpoint));
  if (isPaused(stored) && !endsWithPause(events))
    events.push({ event: 'paused', at: checkpoint.savedAt, runId: checkpoint.owner.runId });
  return { ...stored, checkpoint: { ...checkpoint, events } };
}

export interface Expiry {
  readonly at: number;
  /** The environment variable that shows it. */
  readonly variable: string;
}

export interface TimeLimits {
  /** The first credentials to expire, and the first of Terraform's, where that is known. */
  readonly expiry?: Expiry;
  readonly terraformExpiry?: Expiry;
  readonly timeBudget: number;
  /** When work stops and closing begins. */
  readonly deadline: number;
}

/** What is fixed for the length of one step. */
export interface StepFacts extends TimeLimits {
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
  /** It leaves a paused rollout as it is, but for the cordons and taints. */
  readonly onlyTidies?: boolean;
  /** The approval was of one plan, and not only of a commit. */
  readonly isExact?: boolean;
  readonly hasSchedule?: boolean;
  /** The id and attempt of the run that began the rollout. */
  readonly rollout?: string;
}

/** A person's `resume`, as opposed to its follow-ups. */
export function isResume({ command, token }: RunIdentity): boolean {
  return command === 'resume' && !token;
}

const MOST_MARKS = 8;

export function markOf({ token, rolloutKey }: RunIdentity): Mark | undefined {
  return token?.marks?.find((mark) => mark.rolloutKey === rolloutKey);
}

/** The marks for the follow-up. Those of the run's other jobs are passed on. */
export function nextMarks(identity: RunIdentity, { link, approval }: Checkpoint): readonly Mark[] {
  const { token, rolloutKey } = identity;
  const marks = token?.marks ?? [];
  if (!approval || markOf(identity) || marks.length >= MOST_MARKS) return marks;
  return [...marks, { rolloutKey, digest: approval.digest, link }];
}

/** Where no mark had room, the whole chain counts, so that it still ends. */
export function countStepsInChain(identity: RunIdentity): number {
  const { link = 1, marks = [] } = identity.token ?? {};
  const first = markOf(identity)?.link ?? (marks.length >= MOST_MARKS ? 1 : link);
  return Math.max(1, link - first + 1);
}
