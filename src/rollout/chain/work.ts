import { Failure, toProblem } from '../failure.js';
import { waitsOf, type Policy } from '../policy.js';
import { initialState, type Facts, type State } from '../step/state.js';
import { runStep } from '../step/step.js';
import { describeSurges } from '../surge/pools.js';
import { admit, approvesNothing, isPaused, type Refusal } from './admission.js';
import { startBulletins } from './bulletins.js';
import { FORMAT, type Checkpoint } from './checkpoint.js';
import { close, tooManySteps } from './closing.js';
import type { Job } from './job.js';
import type { Past } from './ledger.js';
import { lostSight, openingCheckpoint } from './opening.js';
import { failedWith, figuresOf, type Outcome } from './outcome.js';

interface Opened {
  readonly checkpoint: Checkpoint;
  readonly state: State;
}

/** One step of a rollout: open, work, close. */
export async function work(job: Job): Promise<Outcome> {
  const opened = await open(job);
  if (!('checkpoint' in opened)) return opened;
  const { checkpoint } = opened;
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

    if (admission.kind !== 'wait') {
      const last = past.checkpoint;
      const checkpoint = openingCheckpoint(admission, visitor, past, policy, clock.now());
      const recovering =
        last !== undefined &&
        (lostSight(last, visitor, past) || (await ledger.mayHaveMissedAStep(last)));
      const isCarriedOn = last && ['in-progress', 'waiting', 'complete'].includes(last.status);
      const mayKnowTooLittle = !last || recovering;
      if (mayKnowTooLittle) checkpoint.progress.sizesInDoubt = true;
      if (mayKnowTooLittle || !isCarriedOn)
        checkpoint.progress.settleUntil = clock.now() + policy.settleTime;
      if (await ledger.claim(checkpoint)) {
        if (visitor.command === 'resume' && !visitor.token && past.control?.request === 'pause') {
          await ledger.post({ ...past.control, request: 'resume' });
        }
        const facts = factsOf(checkpoint, recovering, job);
        const state = initialState(facts, checkpoint.progress, clock.now(), admission.summons);
        if (!admission.summons) {
          state.problem = findOverrun(checkpoint, admission.kind === 'start', policy);
        }
        return { checkpoint, state };
      }
    }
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
  const { visitor, budget, deadline } = job;
  return {
    scope: checkpoint.scope,
    approves: !approvesNothing(visitor),
    branchMoved:
      visitor.sha !== checkpoint.commit ||
      visitor.settings.terraform !== checkpoint.settings.terraform,
    recovering,
    carriedSizes: visitor.token?.sizes,
    budget,
    deadline,
  };
}

/** Catches the chains that `close` cannot: those whose steps die or lose their checkpoints. */
function findOverrun({ steps, link }: Checkpoint, isNew: boolean, policy: Policy) {
  return (isNew ? link : steps) > policy.maxSteps ? tooManySteps(policy) : undefined;
}
