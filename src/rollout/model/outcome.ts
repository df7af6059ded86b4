import { hasEnded, type Checkpoint } from './checkpoint.js';
import { toProblem, type Problem } from './failure.js';
import type { FleetRecord } from './fleet.js';
import { endsWithPause } from './history.js';
import type { Review, Values, Verdict } from './plan.js';
import type { RunIdentity } from './run.js';
import type { ClusterSummary } from './summary.js';

export type ClosedStatus = Exclude<Checkpoint['status'], 'running'>;

export type Status = ClosedStatus | 'planned' | 'superseded' | 'idle';

export type Notice = 'started' | 'needs-person' | 'paused' | 'failed' | 'completed' | 'abandoned';

/** What a checkpoint says of its rollout's course. */
export interface RolloutRecord extends Pick<Checkpoint, 'commit' | 'scope' | 'events' | 'problem'> {
  readonly id: string;
  readonly status: ClosedStatus;
  readonly rolls: Checkpoint['progress']['rolls'];
}

export interface Outcome {
  /** What is news for `notify-url`. A failure is, unless this says `none`. */
  readonly notice?: Notice | 'none';
  readonly record?: RolloutRecord;
  readonly status: Status;
  readonly why: string;
  readonly problem?: Problem;
  readonly changes?: boolean;
  readonly applied?: boolean;
  /** The run needs no fresh approval: it has nothing to do, or only continues approved work. */
  readonly approved?: boolean;
  readonly workers?: Checkpoint['workers'];
  readonly omissions?: Checkpoint['omissions'];
  readonly step?: number;
  readonly eta?: number;
  readonly nextRunUrl?: string;
  readonly planDigest?: string;
  readonly terraformOutputs?: Values;
  /** One that was refused has no verdict. */
  readonly plan?: { readonly review: Review; readonly verdict?: Verdict };
  readonly clusters?: readonly ClusterSummary[];
  /** For a preview: how many runs the rollout should take, where that can be told. */
  readonly expectedRuns?: number;
  /** The runs that have worked on the rollout. */
  readonly runs?: Checkpoint['runs'];
  /** Whose status and pull request should show this outcome. Absent when nothing has changed. */
  readonly commits?: readonly string[];
  /** The commit status says this already. GitHub allows a commit only 1,000, and the final one must fit. */
  readonly isRepeat?: boolean;
  /** The workflow has a schedule, which may carry on a rollout that is waiting. */
  readonly isScheduled?: boolean;
  /** The rollouts that a pattern stands for, those that need a person first. */
  readonly fleet?: readonly FleetMember[];
}

export interface FleetMember extends Outcome, Pick<FleetRecord, 'name' | 'storedAs'> {
  /** Which run saved its newest checkpoint, and when. */
  readonly runId?: number;
  readonly savedAt?: number;
}

export function failedWith(problem: Problem) {
  return { status: 'failed', why: problem.message, problem } as const;
}

export function failedBy(error: unknown) {
  return failedWith(toProblem(error));
}

export function figuresOf(checkpoint: Checkpoint | undefined): Partial<Outcome> {
  if (!checkpoint) return {};
  const { workers, omissions, steps, eta, scope, runs, progress } = checkpoint;
  const { applied, digest, outputs } = progress.terraform;
  const { rollout: id, commit, events, problem, status } = checkpoint;
  const shown = status === 'running' ? 'in-progress' : status;
  const isPaused = !hasEnded(checkpoint) && endsWithPause(events);
  return {
    record: {
      id,
      commit,
      scope,
      events,
      problem,
      status: isPaused ? 'paused' : shown,
      rolls: progress.rolls,
    },
    workers,
    omissions,
    eta,
    runs,
    applied,
    step: steps,
    changes: workers.remaining > 0 || (scope === 'apply' && !applied),
    planDigest: digest,
    terraformOutputs: outputs,
  };
}

/** The runner sends the same signal for a cancel and for the job's timeout. */
export function signalled({ owner }: RunIdentity, now: number) {
  return now < owner.timesOutAt
    ? ({ status: 'paused', why: 'The run was cancelled. Run command: resume to go on.' } as const)
    : ({ status: 'waiting', why: 'The job hit its timeout. The next run carries on.' } as const);
}
