import { FORMAT, type Checkpoint } from '../model/checkpoint.js';
import { decodeProgress, decodeTimelines } from '../model/codec.js';
import { Failure } from '../model/failure.js';
import { failedBy, failedWith, figuresOf, type Outcome } from '../model/outcome.js';
import { waitsOf } from '../model/policy.js';
import type { Job } from '../model/ports.js';
import { isPaused, isResume, markOf, type StepFacts, type StoredRollout } from '../model/run.js';
import { listOf } from '../model/text.js';
import type { EarlierSteps } from '../step/advance-checkpoint.js';
import { StepReport } from '../step/report.js';
import { initialState, type State } from '../step/state.js';
import { runStep } from '../step/step.js';
import { rollback } from '../strategies/index.js';
import { admit, approvesNothing, type Entry } from './admission.js';
import { findApprovalTerms } from './approval.js';
import { applySettings, findOverriddenInputs } from './approved-policy.js';
import { close, tooManySteps } from './closing.js';
import { hasLeftMarks } from './cordons.js';
import { Notices } from './notices.js';
import { openingCheckpoint } from './opening.js';
import { startProgressUpdates } from './progress-updates.js';

/** One step of a rollout: wait for its turn, open, work, close. */
export async function work(job: Job): Promise<Outcome> {
  const { identity, policy, ports } = job;
  const { clock, log, store, cancelled } = ports;
  for (let hasWaited = false; !cancelled.aborted; hasWaited = true) {
    const stored = await store.read();
    await recordPause(stored, job);
    const admission = await admitToTidy(admit(identity, stored), stored, job);
    if ('status' in admission) return refusedOutcome(admission, stored.checkpoint, job);

    const outcome =
      admission.kind !== 'wait' && (await takeStep(admission, stored, hasWaited, job));
    if (outcome) return outcome;
    if (clock.now() >= job.deadline) {
      throw new Failure(
        'preflight-failed',
        'Another run held this rollout for the whole time budget, so this one did nothing. Run the workflow again, and give it a concurrency group so that runs queue instead.',
      );
    }
    if (!hasWaited) {
      log.info('Another run is working on this rollout. Asking it to hand over.');
      await store.requestHandover();
    }
    await clock.sleep(Math.min(waitsOf(policy).lease, job.deadline - clock.now()), cancelled);
  }
  return { status: 'idle', why: 'The run was cancelled before it began any work.' };
}

/** A paused rollout turns a follow-up or a schedule away, unless it has cordons or taints to lift. */
async function admitToTidy(
  admission: Entry | Outcome,
  stored: StoredRollout,
  { identity, ports }: Job,
): Promise<Entry | Outcome> {
  const { checkpoint, liveness } = stored;
  const isTurnedAway = 'status' in admission && ['idle', 'paused'].includes(admission.status);
  const isUnattended = liveness !== 'alive' && (liveness !== 'followed' || identity.token);
  if (!checkpoint || !isTurnedAway || !isUnattended || !isPaused(stored)) return admission;
  const mayWork =
    approvesNothing(identity) && !('reason' in findApprovalTerms(identity, checkpoint));
  return mayWork && (await hasLeftMarks(checkpoint, ports))
    ? { kind: 'adopt', stopRequest: 'pause', onlyTidies: true }
    : admission;
}

/** Resolves to undefined if another run got there first. */
async function takeStep(
  { kind, stopRequest, onlyTidies }: Entry,
  stored: StoredRollout,
  hasWaited: boolean,
  own: Job,
): Promise<Outcome | undefined> {
  const { identity } = own;
  const { clock, log, store, dispatcher } = own.ports;
  const last = stored.checkpoint;
  const adopted = kind === 'adopt' ? last : undefined;
  const { token } = identity;
  // A follow-up has no more say than the run that began its chain.
  const isNewcomer = token && adopted && token.chain !== adopted.chain;
  const isScheduled = isNewcomer ? await dispatcher.beganOnSchedule(token) : identity.isScheduled;
  const terms = findApprovalTerms({ ...identity, isScheduled }, adopted);
  if ('reason' in terms) {
    // A schedule would say the same on the commit every hour.
    const commits = token && (last?.commits ?? [token.commit]);
    const message = rollback.mentionIn(terms.message, last?.progress.rolls);
    return { ...figuresOf(last), ...failedWith({ ...terms, message }), commits };
  }
  const policy = applySettings(terms.approval.settings, own.policy);
  const job = { ...own, policy };
  const earlier = await findEarlierSteps(stored, job);
  const { approvesPlan } = terms;
  const stops = stopRequest !== undefined;
  const opening = { identity, policy, last, adopted, earlier, approvesPlan, stops };
  const checkpoint = openingCheckpoint(opening, terms.approval, clock.now());
  if (!(await store.claim(checkpoint))) return undefined;

  if (isResume(identity) && stored.control?.request === 'pause') {
    await store.post({ ...stored.control, request: 'resume' });
  }
  const overridden = findOverriddenInputs(own.policy, policy);
  if (overridden.length > 0 && identity.command !== 'abandon') {
    log.warn(
      `This run uses the settings that the rollout was approved with, in place of its own ${overridden.join(', ')}. To approve its own, start command: apply or workers by hand.`,
    );
  }
  if (terms.otherCommands?.length) {
    log.warn(
      `This job has another command than when the rollout was approved, and runs its own: ${listOf(terms.otherCommands)}.`,
    );
  }
  const recovering = last !== undefined && (earlier.died || earlier.lacksRecord);
  const facts = { ...factsOf(checkpoint, recovering, job), onlyTidies };
  // This catches the chains that `close` cannot: those whose steps die or lose their checkpoints.
  const problem =
    !stopRequest && checkpoint.steps > policy.maxSteps ? tooManySteps(policy) : undefined;
  const state = initialState(facts, policy, decodeProgress(checkpoint.progress), clock.now());
  return runAndClose(checkpoint, { ...state, stopRequest, problem, hasWaited }, job);
}

async function runAndClose(checkpoint: Checkpoint, initial: State, job: Job): Promise<Outcome> {
  job.ports.log.info(`Run ${checkpoint.steps} of the rollout of commit ${checkpoint.commit}.`);
  const timelines = decodeTimelines(checkpoint.progress);
  const notices = new Notices(checkpoint, job.identity);
  const onTurn = startProgressUpdates(checkpoint, notices, job);
  const report = new StepReport(job.ports.log, timelines, onTurn);
  try {
    const { state, ending } = await runStep(initial, job.ports, report);
    return await close(checkpoint, state, ending, { report, notices }, job);
  } catch (error) {
    // People have been told that the rollout goes on, so they must hear of this too.
    const { commits } = checkpoint;
    return { ...figuresOf(checkpoint), ...failedBy(error), commits };
  }
}

async function findEarlierSteps(
  { checkpoint: last, liveness }: StoredRollout,
  { identity, ports: { store, dispatcher } }: Job,
): Promise<EarlierSteps> {
  const { token } = identity;
  // Of the jobs of a run, only the one that dispatches puts its mark on the token.
  const skippedLinks =
    token !== undefined &&
    (token.chain === last?.chain
      ? token.link > last.link + 1
      : markOf(identity) !== undefined || (await dispatcher.lostItsRecord(token)));
  if (!last) return { died: false, skippedLinks, lacksRecord: true, wasBroken: true };
  const died = last.status === 'running' || (last.signalled && liveness !== 'closed');
  return {
    died,
    skippedLinks,
    lacksRecord: skippedLinks || (await store.mayHaveMissedAStep(last)),
    wasBroken: died || skippedLinks || liveness === 'died',
  };
}

function refusedOutcome(refusal: Outcome, last: Checkpoint | undefined, job: Job): Outcome {
  const { status, why } = refusal;
  const outcome = { ...figuresOf(last), ...refusal };
  if (!job.identity.token || status !== 'paused' || last?.status !== 'in-progress') return outcome;
  // The step before this one has told everybody that the rollout goes on.
  return { ...outcome, why: rollback.mentionIn(why, last.progress.rolls), commits: last.commits };
}

/** Only a checkpoint or a run's conclusion tells of a cancel, and later runs overwrite both. */
async function recordPause(stored: StoredRollout, { identity, ports, announce }: Job) {
  const { checkpoint, control } = stored;
  const isOnRecord = control?.rollout === checkpoint?.rollout && control?.request !== 'resume';
  if (!checkpoint || !isPaused(stored) || isOnRecord || isResume(identity)) return;
  await ports.store.post({ format: FORMAT, request: 'pause', rollout: checkpoint.rollout });
  // A run that was cancelled in the queue, or killed before it closed, has told nobody.
  if (checkpoint.status === 'paused') return;
  const why = 'A run of this rollout was cancelled.';
  const { commits } = checkpoint;
  announce({ ...figuresOf(checkpoint), status: 'paused', notice: 'paused', why, commits });
}

function factsOf(checkpoint: Checkpoint, recovering: boolean, job: Job): StepFacts {
  const { identity, timeBudget, deadline, expiry, terraformExpiry, ports } = job;
  return {
    mode: checkpoint.scope,
    rollout: checkpoint.rollout,
    approves: !approvesNothing(identity),
    branchMoved:
      identity.sha !== checkpoint.commit ||
      identity.settings.terraform !== checkpoint.settings.terraform,
    recovering,
    liftsPause: !identity.token && ['resume', 'abandon'].includes(identity.command),
    isExact: checkpoint.approval?.isExact,
    hasSchedule: ports.dispatcher.schedule === 'runs',
    expiry,
    terraformExpiry,
    timeBudget,
    deadline,
  };
}
