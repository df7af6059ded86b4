import { FORMAT, type Checkpoint } from '../model/checkpoint.js';
import { Failure, toProblem } from '../model/failure.js';
import { failedWith, figuresOf, type Outcome } from '../model/outcome.js';
import { waitsOf } from '../model/policy.js';
import { isPaused, type Past } from '../model/run.js';
import { some } from '../model/words.js';
import { initialState, type Facts, type State } from '../step/state.js';
import { runStep } from '../step/step.js';
import { describeSurges } from '../surge/pools.js';
import { admit, approvesNothing, type Entry, type Refusal } from './admission.js';
import { findTerms } from './approval.js';
import { applySettings, findOverriddenInputs } from './approved-policy.js';
import { startBulletins } from './bulletins.js';
import { close, tooManySteps } from './closing.js';
import type { Job } from './job.js';
import { markOf } from './marks.js';
import { openingCheckpoint, type Sight } from './opening.js';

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
  const onTurn = startBulletins(checkpoint, job);
  try {
    const { state, ending } = await runStep(opened.state, job.policy, job.ports, onTurn);
    return await close(checkpoint, state, ending, job);
  } catch (error) {
    // People have been told that the rollout goes on, so they must hear of this too.
    const { commits } = checkpoint;
    return { ...figuresOf(checkpoint), ...failedWith(toProblem(error)), commits };
  }
}

async function open(job: Job): Promise<Opened | Outcome> {
  const { visitor, policy, ports, ledger } = job;
  const { clock, log, cancelled } = ports;
  for (let hasKnocked = false; !cancelled.aborted; hasKnocked = true) {
    const past = await ledger.read();
    const admission = admit(visitor, past);
    await recordPause(past, job);
    if (admission.kind === 'leave') return turnedAway(admission, past.checkpoint, job);

    const opened = admission.kind === 'wait' ? undefined : await enter(admission, past, job);
    if (opened && 'state' in opened) opened.state.hasWaited = hasKnocked;
    if (opened) return opened;
    if (clock.now() >= job.deadline) {
      throw new Failure(
        'preflight-failed',
        'Another run held this rollout for the whole time budget, so this one did nothing. Run the workflow again, and give it a concurrency group so that runs queue instead.',
      );
    }
    if (!hasKnocked) {
      log.info('Another run is working on this rollout. Asking it to hand over.');
      await ledger.knock();
    }
    await clock.sleep(Math.min(waitsOf(policy).lease, job.deadline - clock.now()), cancelled);
  }
  return { status: 'idle', why: 'The run was cancelled before it began any work.' };
}

/** Resolves to undefined if another run got there first. */
async function enter(entry: Entry, past: Past, own: Job): Promise<Opened | Outcome | undefined> {
  const { visitor, ledger } = own;
  const { clock, log } = own.ports;
  const last = past.checkpoint;
  const adopted = entry.kind === 'adopt' ? last : undefined;
  const { token } = visitor;
  // A follow-up has no more say than the run that began its chain.
  const isNewcomer = token && adopted && token.chain !== adopted.chain;
  const isScheduled = isNewcomer ? await ledger.beganOnSchedule(token) : visitor.isScheduled;
  const terms = findTerms({ ...visitor, isScheduled }, adopted);
  if ('reason' in terms) {
    // A schedule would say the same on the commit every hour.
    const commits = visitor.token && (last?.commits ?? [visitor.token.commit]);
    const message = [terms.message, ...(last ? describeSurges(last.progress) : [])].join('\n');
    return { ...figuresOf(last), ...failedWith({ ...terms, message }), commits };
  }
  const { settings } = terms.approval;
  const policy = terms.isOwn ? own.policy : applySettings(settings, own.policy);
  const job = { ...own, policy };
  const sight = await findSight(past, job);
  const checkpoint = openingCheckpoint({ entry, terms, sight }, visitor, last, policy, clock.now());
  if (!(await ledger.claim(checkpoint))) return undefined;

  if (visitor.command === 'resume' && !visitor.token && past.control?.request === 'pause') {
    await ledger.post({ ...past.control, request: 'resume' });
  }
  const overridden = findOverriddenInputs(own.policy, policy, settings);
  if (overridden.length > 0 && visitor.command !== 'abandon') {
    log.warn(
      `This run uses the settings that the rollout was approved with, in place of its own ${overridden.join(', ')}. To approve its own, start command: apply or workers by hand.`,
    );
  }
  if (terms.otherCommands?.length && visitor.command !== 'abandon') {
    log.warn(
      `This job has another command than when the rollout was approved, and runs its own: ${some(terms.otherCommands)}.`,
    );
  }
  const recovering = last !== undefined && (sight.died || sight.lacksRecord);
  const facts = factsOf(checkpoint, recovering, job);
  const state = initialState(facts, checkpoint.progress, clock.now(), entry.summons);
  // This catches the chains that `close` cannot: those whose steps die or lose their checkpoints.
  if (!entry.summons && checkpoint.steps > policy.maxSteps) state.problem = tooManySteps(policy);
  return { checkpoint, state, job };
}

async function findSight(
  { checkpoint: last, fate }: Past,
  { visitor, ledger }: Job,
): Promise<Sight> {
  const { token } = visitor;
  // Of the jobs of a run, only the one that dispatches puts its mark on the token.
  const skippedLinks =
    token !== undefined &&
    (token.chain === last?.chain
      ? token.link > last.link + 1
      : markOf(visitor) !== undefined || (await ledger.lostItsRecord(token)));
  if (!last) return { died: false, skippedLinks, lacksRecord: true, wasBroken: true };
  const died = last.status === 'running' || (last.signalled && fate !== 'closed');
  return {
    died,
    skippedLinks,
    lacksRecord: skippedLinks || (await ledger.mayHaveMissedAStep(last)),
    wasBroken: died || skippedLinks || fate === 'died',
  };
}

function turnedAway(refusal: Refusal, last: Checkpoint | undefined, { visitor }: Job): Outcome {
  const { status, why, problem } = refusal;
  // The step before this one has told everybody that the rollout goes on.
  const endsChain = visitor.token && status === 'paused' && last?.status === 'in-progress';
  return {
    ...figuresOf(last),
    status,
    why: [why, ...(endsChain ? describeSurges(last.progress) : [])].join('\n'),
    problem,
    commits: endsChain ? last.commits : undefined,
  };
}

/** Only a checkpoint or a run's conclusion tells of a cancel, and later runs overwrite both. */
async function recordPause(past: Past, { visitor, ledger, announce }: Job): Promise<void> {
  const { checkpoint, control } = past;
  const isOnRecord = control?.rollout === checkpoint?.rollout && control?.request !== 'resume';
  const isLifted = visitor.command === 'resume' && !visitor.token;
  if (!checkpoint || !isPaused(past) || isOnRecord || isLifted) return;
  await ledger.post({ format: FORMAT, request: 'pause', rollout: checkpoint.rollout });
  // A run that was cancelled in the queue, or killed before it closed, has told nobody.
  if (checkpoint.status === 'paused') return;
  const { commits } = checkpoint;
  const why = 'A run of this rollout was cancelled.';
  announce({ ...figuresOf(checkpoint), status: 'paused', why, commits });
}

function factsOf(checkpoint: Checkpoint, recovering: boolean, job: Job): Facts {
  const { visitor, budget, deadline, expiry, terraformExpiry, ports } = job;
  return {
    scope: checkpoint.scope,
    approves: !approvesNothing(visitor),
    branchMoved:
      visitor.sha !== checkpoint.commit ||
      visitor.settings.terraform !== checkpoint.settings.terraform,
    recovering,
    liftsPause: !visitor.token && ['resume', 'abandon'].includes(visitor.command),
    isExact: checkpoint.approval?.isExact,
    hasSchedule: ports.supervisor.schedule === 'runs',
    expiry,
    terraformExpiry,
    budget,
    deadline,
  };
}
