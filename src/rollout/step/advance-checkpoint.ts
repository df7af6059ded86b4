import { pick } from 'es-toolkit';
import type { Checkpoint } from '../model/checkpoint.js';
import { decodeProgress } from '../model/codec.js';
import type { Status } from '../model/outcome.js';
import type { Policy } from '../model/policy.js';
import {
  leftoversOf,
  needsRollback,
  newProgress,
  newRoll,
  type Progress,
  type ProgressDraft,
  type Roll,
} from '../model/progress.js';
import { isResume, type RunIdentity } from '../model/run.js';
import { disturbAll, forgetWorkloads } from '../model/workload-baseline.js';
import {
  dropPreparing,
  redoDrains,
  restartTimeouts,
  reviveFailures,
  rollback,
  setOwedChecks,
} from '../strategies/index.js';
import { countEarlyExpiries } from './credentials.js';
import { draftOf } from './draft.js';
import type { Ending } from './events.js';
import type { State } from './state.js';

// The two parts of the reducer that run outside the loop: as a step opens, and as it closes.

export interface EarlierSteps {
  /** The last step that left a record did not close it. */
  readonly died: boolean;
  /** There may have been steps that left no record at all. */
  readonly lacksRecord: boolean;
  /** This chain has had such steps. */
  readonly skippedLinks: boolean;
  /** The chain is known to have stopped, so that nobody watched the workers for a time. */
  readonly wasBroken: boolean;
}

export interface Opening {
  readonly identity: RunIdentity;
  readonly policy: Policy;
  readonly last?: Checkpoint;
  /** `last`, if the step carries its rollout on. */
  readonly adopted?: Checkpoint;
  readonly approvesPlan: boolean;
  /** The rollout stays paused, or is being abandoned. */
  readonly stops: boolean;
  readonly earlier: EarlierSteps;
}

export function openProgress(opening: Opening, mode: Checkpoint['scope'], now: number): Progress {
  const { identity, policy, last, approvesPlan, earlier } = opening;
  const progress = carryOver(opening, now);
  if (approvesPlan) {
    const { destroyed, outputs } = progress.terraform;
    progress.terraform = { ...newProgress(destroyed, policy.planDigest).terraform, outputs };
    for (const roll of progress.rolls) {
      roll.goal.settings = [];
      roll.goal.addOns = roll.goal.isStaged = roll.renewed = roll.poolsWereDemanded = undefined;
      if (mode === 'workers') delete roll.goal.master;
      // A person who takes the health check out of a rollout no longer asks for it.
      if (!identity.isScheduled && !identity.token) setOwedChecks(roll, undefined);
    }
  }
  if (approvesPlan || isResume(identity)) tryAgain(progress);
  // A step can die between its first plan and the checkpoint that holds it.
  const mayHaveApproved = approvesPlan ? earlier.skippedLinks : earlier.lacksRecord || earlier.died;
  if (mayHaveApproved && !progress.terraform.approved) progress.terraform.approvalIsLost = true;

  const isInDoubt = earlier.died || earlier.lacksRecord;
  if (isInDoubt) {
    // A step may be suspected at every opening, which would then keep every timeout from running out.
    if (earlier.wasBroken) restartTimers(progress, now);
    progress.workersInDoubt = true;
    if (earlier.lacksRecord) progress.sizesInDoubt = true;
    for (const roll of progress.rolls) rollback.recover(roll, earlier.lacksRecord, now);
    progress.rolls.forEach(disturbAll);
  }
  const isCarriedOn = last && ['in-progress', 'waiting', 'complete'].includes(last.status);
  if (isInDoubt || !isCarriedOn) progress.settleUntil = now + policy.settleTime;
  return progress;
}

function carryOver({ adopted, last, policy }: Opening, now: number): ProgressDraft {
  const stored = last ? decodeProgress(last.progress) : newProgress({});
  const destroyed = pick(stored.terraform.destroyed, policy.allowDestroy);
  if (!adopted) {
    // A new rollout still has to roll back what the last one left, and its failed workers have to pass.
    const rolls = stored.rolls.filter(hasLeftovers).map((roll) => ({
      ...newRoll(roll.cluster),
      ...leftoversOf(roll),
      claimedAt: roll.claimedAt,
    }));
    const { sizesInDoubt, workersInDoubt } = stored;
    const progress = { ...newProgress(destroyed), rolls, sizesInDoubt, workersInDoubt };
    forgetFailures(progress);
    restartTimers(progress, now);
    return progress;
  }
  stored.terraform.destroyed = destroyed;
  // Time spent paused, failed or dead says nothing about the cluster being stuck.
  if (!['in-progress', 'waiting'].includes(adopted.status)) restartTimers(stored, now);
  if (adopted.status === 'failed') forgetFailures(stored);
  for (const roll of stored.rolls) redoDrains(roll, adopted.status === 'in-progress', now);
  return stored;
}

function hasLeftovers(roll: Roll): boolean {
  const { upgrades, failedWorkers = [], unproven = [], earliestEnds = [] } = roll;
  return (
    needsRollback(roll) ||
    roll.afterMaster !== undefined ||
    upgrades.length + failedWorkers.length + unproven.length + earliestEnds.length > 0
  );
}

/** A person's run gives what did not work another try. */
function tryAgain(progress: ProgressDraft): void {
  progress.idleSince = progress.rollback = undefined;
  for (const roll of progress.rolls) {
    rollback.forgetSetbacks(roll);
    roll.chasedStragglers = false;
    delete roll.wasReached;
  }
}

function forgetFailures(progress: ProgressDraft): void {
  const { terraform } = progress;
  progress.began = false;
  progress.earlyExpiries = terraform.retry = terraform.busyApplies = undefined;
  terraform.interruptions = 0;
  // A perpetual replacement would otherwise be taken for a new one, which nobody has approved.
  terraform.covered = terraform.covered.filter((key) => key.endsWith(':(replace)'));
  progress.rolls.forEach(reviveFailures);
}

function restartTimers(progress: ProgressDraft, now: number): void {
  progress.idleSince = progress.unreadableSince = undefined;
  for (const roll of progress.rolls) restartTimeouts(roll, now);
}

export function closeProgress(state: State, ending: Ending, status: Status): Progress {
  const { progress } = draftOf(state, state.now);
  const { terraform } = progress;
  // With no follow-up coming, the cordons of the workers that are being prepared are lifted.
  for (const roll of status === 'in-progress' ? [] : progress.rolls) dropPreparing(roll, state.now);
  for (const roll of status === 'complete' ? progress.rolls : []) forgetWorkloads(roll);
  if (status === 'failed' || status === 'abandoned') delete progress.rollback;
  progress.earlyExpiries = countEarlyExpiries(state) || undefined;
  // The next plan may differ from the one that this step showed, or come days after the approval.
  const hasWaited = ending.status === 'unfinished' && state.blocker !== undefined;
  if ((state.hasPlanned || hasWaited) && !terraform.approved) terraform.approvalIsLost = true;
  if (ending.awaits) delete progress.idleSince;
  if (ending.needsWholeStep) terraform.freshBudget = true;
  return progress;
}
