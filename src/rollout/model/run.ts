import type { Approval } from './approval.js';
import { hasEnded, type Checkpoint, type Control, type Owner } from './checkpoint.js';
import type { Token } from './token.js';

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

/** The run that is asking to work on a rollout. */
export interface RunIdentity {
  readonly command: Command;
  readonly owner: Owner;
  readonly sha: string;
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
  /** The visitor's commit came before the one that was last approved. */
  readonly commitIsOld: boolean;
}

/** Where rollouts are recorded and runs are started. */
export interface CheckpointStore {
  read(): Promise<StoredRollout>;
  /** Saves the open marker. False if another run got there first, or has closed since `read`. */
  claim(checkpoint: Checkpoint): Promise<boolean>;
  /** Asks the run that holds the rollout to hand it over. */
  requestHandover(): Promise<void>;
  /** Whether a run of this action may have worked on the rollout since this checkpoint and left no trace. */
  mayHaveMissedAStep(checkpoint: Checkpoint): Promise<boolean>;
  /** Whether this job ran in the first run of that chain too, and that run's records are gone. */
  lostItsRecord(token: Token): Promise<boolean>;
  beganOnSchedule(token: Token): Promise<boolean>;
  close(checkpoint: Checkpoint): Promise<void>;
  post(control: Control): Promise<void>;
  /** Makes sure that a run will carry on, and resolves to its URL where that is known. */
  followUp(token: Token): Promise<string | undefined>;
}

/** Whether the rollout is paused, by request or by a cancel. */
export function isPaused({ checkpoint, liveness, control }: StoredRollout): boolean {
  if (!checkpoint) return control?.request === 'pause';
  if (hasEnded(checkpoint)) return false;
  return (
    liveness === 'cancelled' ||
    (checkpoint.status === 'paused' && liveness !== 'died') ||
    (control?.request === 'pause' && control.rollout === checkpoint.rollout)
  );
}

export interface Expiry {
  readonly at: number;
  /** The environment variable that tells. */
  readonly variable: string;
}
