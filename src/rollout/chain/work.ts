import { FORMAT, type Checkpoint } from '../model/checkpoint.js';
import { decodeProgress, decodeTimelines } from '../model/codec.js';
import { Failure, toProblem } from '../model/failure.js';
import { failedWith, figuresOf, type Outcome } from '../model/outcome.js';
import { waitsOf } from '../model/policy.js';
import { isPaused, isResume, type StepFacts, type StoredRollout } from '../model/run.js';
import { listOf } from '../model/text.js';
import type { EarlierSteps } from '../step/advance-checkpoint.js';
import { StepReport } from '../step/report.js';
import { initialState, type State } from '../step/state.js';
import { runStep } from '../step/step.js';
import { rollback } from '../strategies/index.js';
import { admit, approvesNothing, type Entry, type Refusal } from './admission.js';
import { findApprovalTerms } from './approval.js';
import { applySettings, findOverriddenInputs } from './approved-policy.js';
import { close, tooManySteps } from './closing.js';
import type { Job } from './job.js';
import { markOf } from './marks.js';
import { openingCheckpoint } from './opening.js';
import { startProgressUpdates } from './progress-updates.js';

interface Opened {
  readonly checkpoint: Checkpoint;
  readonly state: State;
  /** With the approved settings in place of the run's own. */
  readonly job: Job;
}

/** One step of a rollout: open, work, close. */
export async function work(given: Job): Promise<Outcome> {
  const opened = await open(given);
  if (!('checkpoint' in opened)) return opened;
  const { checkpoint, job } = opened;
  job.ports.log.info(`Step ${checkpoint.steps} of the rollout of commit ${checkpoint.commit}.`);
  const timelines = decodeTimelines(checkpoint.progress);
  const report = new StepReport(job.ports.log, timelines, startProgressUpdates(checkpoint, job));
  try {
    const { state, ending } = await runStep(opened.state, job.ports, report);
    return await close(checkpoint, state, ending, report, job);
  } catch (error) {
    // People have been told that the rollout goes on, so they must hear of this too.
    const { commits } = checkpoint;
    return { ...figuresOf(checkpoint), ...failedWith(toProblem(error)), commits };
  }
}

async function open(job: Job): Promise<Opened | Outcome> {
  const { identity, policy, ports } = job;
  const { clock, log, store, cancelled } = ports;
  for (let hasRequestedHandover = false; !cancelled.aborted; hasRequestedHandover = true) {
    const stored = await store.read();
    const admission = admit(identity, stored);
    await recordPause(stored, job);
    if (admission.kind === 'leave') return refusedOutcome(admission, stored.checkpoint, job);

    const opened = admission.kind === 'wait' ? undefined : await enter(admission, stored, job);
    if (opened && 'state' in opened)
      return { ...opened, state: { ...opened.state, hasWaited: hasRequestedHandover } };
    if (opened) return opened;
    if (clock.now() >= job.deadline) {
      throw new Failure(
        'preflight-failed',
        'Another run held this rollout for the whole time budget, so this one did nothing. Run the workflow again, and give it a concurrency group so that runs queue instead.',
      );
    }
    if (!hasRequestedHandover) {
      log.info('Another run is working on this rollout. Asking it to hand over.');
      await store.requestHandover();
    }
    await clock.sleep(Math.min(waitsOf(policy).lease, job.deadline - clock.now()), cancelled);
  }
  return { status: 'idle', why: 'The run was cancelled before it began any work.' };
}

/** Resolves to undefined if another run got there first. */
async function enter(
  entry: Entry,
  stored: StoredRollout,
  own: Job,
): Promise<Opened | Outcome | undefined> {
  const { identity } = own;
  const { clock, log, store, dispatcher } = own.ports;
  const last = stored.checkpoint;
  const adopted = entry.kind === 'adopt' ? last : undefined;
  const { token } = identity;
  // A follow-up has no more say than the run that began its chain.
  const isNewcomer = token && adopted && token.chain !== adopted.chain;
  const isScheduled = isNewcomer ? await dispatcher.beganOnSchedule(token) : identity.isScheduled;
  const terms = findApprovalTerms({ ...identity, isScheduled }, adopted);
  if ('reason' in terms) {
    // A schedule would say the same on the commit every hour.
    const commits = identity.token && (last?.commits ?? [identity.token.commit]);
    const message = [terms.message, ...(last ? rollback.describe(last.progress) : [])].join('\n');
    return { ...figuresOf(last), ...failedWith({ ...terms, message }), commits };
  }
  const { settings } = terms.approval;
  const policy = terms.isOwn ? own.policy : applySettings(settings, own.policy);
  const job = { ...own, policy };
  const earlier = await findEarlierSteps(stored, job);
  const opening = { identity, policy, last, adopted, earlier, approvesPlan: terms.approvesPlan };
  const checkpoint = openingCheckpoint(opening, terms.approval, clock.now());
  if (!(await store.claim(checkpoint))) return undefined;

  if (isResume(identity) && stored.control?.request === 'pause') {
    await store.post({ ...stored.control, request: 'resume' });
  }
  const overridden = findOverriddenInputs(own.policy, policy, settings);
  if (overridden.length > 0 && identity.command !== 'abandon') {
    log.warn(
      `This run uses the settings that the rollout was approved with, in place of its own ${overridden.join(', ')}. To approve its own, start command: apply or workers by hand.`,
    );
  }
  if (terms.otherCommands?.length && identity.command !== 'abandon') {
    log.warn(
      `This job has another command than when the rollout was approved, and runs its own: ${listOf(terms.otherCommands)}.`,
    );
  }
  const recovering = last !== undefined && (earlier.died || earlier.lacksRecord);
  const facts = factsOf(checkpoint, recovering, job);
  const { stopRequest } = entry;
  // This catches the chains that `close` cannot: those whose steps die or lose their checkpoints.
  const problem =
    !stopRequest && checkpoint.steps > policy.maxSteps ? tooManySteps(policy) : undefined;
  const state = initialState(facts, policy, decodeProgress(checkpoint.progress), clock.now());
  return { checkpoint, job, state: { ...state, stopRequest, problem } };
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

function refusedOutcome(
  refusal: Refusal,
  last: Checkpoint | undefined,
  { identity }: Job,
): Outcome {
  const { status, why, problem } = refusal;
  // The step before this one has told everybody that the rollout goes on.
  const endsChain = identity.token && status === 'paused' && last?.status === 'in-progress';
  return {
    ...figuresOf(last),
    status,
    why: [why, ...(endsChain ? rollback.describe(last.progress) : [])].join('\n'),
    problem,
    commits: endsChain ? last.commits : undefined,
  };
}

/** Only a checkpoint or a run's conclusion tells of a cancel, and later runs overwrite both. */
async function recordPause(
  stored: StoredRollout,
  { identity, ports: { store }, announce }: Job,
): Promise<void> {
  const { checkpoint, control } = stored;
  const isOnRecord = control?.rollout === checkpoint?.rollout && control?.request !== 'resume';
  const isLifted = isResume(identity);
  if (!checkpoint || !isPaused(stored) || isOnRecord || isLifted) return;
  await store.post({ format: FORMAT, request: 'pause', rollout: checkpoint.rollout });
  // A run that was cancelled in the queue, or killed before it closed, has told nobody.
  if (checkpoint.status === 'paused') return;
  const { commits } = checkpoint;
  const why = 'A run of this rollout was cancelled.';
  announce({ ...figuresOf(checkpoint), status: 'paused', why, commits });
}

function factsOf(checkpoint: Checkpoint, recovering: boolean, job: Job): StepFacts {
  const { identity, timeBudget, deadline, expiry, terraformExpiry, ports } = job;
  return {
    mode: checkpoint.scope,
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
