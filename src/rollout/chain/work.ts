import { Failure, messageOf, toProblem } from '../failure.js';
import { waitsOf, type Policy } from '../policy.js';
import type { Ports } from '../ports.js';
import { sum } from '../roll/capacity.js';
import { restEndOf, tally } from '../roll/standing.js';
import { releaseCordons } from '../step/release.js';
import { forecast } from '../roll/forecast.js';
import type { Ending } from '../step/moves.js';
import { initialState, scenesOf, type Facts, type State } from '../step/state.js';
import { runStep } from '../step/step.js';
import { describeSurges, hasSurges } from '../surge/pools.js';
import { count } from '../words.js';
import { admit, approvesNothing, isPaused, type Refusal } from './admission.js';
import { FORMAT, type Checkpoint } from './checkpoint.js';
import type { Ledger, Past, Visitor } from './ledger.js';
import { lostSight, openingCheckpoint } from './opening.js';
import { failedWith, figuresOf, signalled, type Outcome } from './outcome.js';
import { nextToken } from './token.js';

export interface Job {
  readonly visitor: Visitor;
  readonly policy: Policy;
  readonly ports: Ports;
  readonly ledger: Ledger;
  readonly budget: number;
  readonly deadline: number;
}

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
  const { state, ending } = await runStep(opened.state, job.policy, job.ports);
  return close(checkpoint, state, ending, job);
}

async function open(job: Job): Promise<Opened | Outcome> {
  const { visitor, policy, ports, ledger } = job;
  const { clock, log, cancelled } = ports;
  for (let hasKnocked = false; !cancelled.aborted; hasKnocked = true) {
    const past = await ledger.read();
    const admission = admit(visitor, past);
    await recordPause(past, job);
    if (admission.kind === 'leave') return turnedAway(admission, past.checkpoint);

    if (admission.kind !== 'wait') {
      const last = past.checkpoint;
      const checkpoint = openingCheckpoint(admission, visitor, past, policy, clock.now());
      const recovering = last !== undefined && lostSight(last, visitor, past);
      const isCarriedOn = last && ['in-progress', 'waiting', 'complete'].includes(last.status);
      const mayKnowTooLittle = !last || recovering || (await ledger.mayHaveMissedAStep(last));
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

function turnedAway({ status, why, problem }: Refusal, last: Checkpoint | undefined): Outcome {
  return { ...figuresOf(last), status, why, problem };
}

/** Only a checkpoint or a run's conclusion tells of a cancel, and later runs overwrite both. */
async function recordPause(past: Past, { visitor, ledger }: Job): Promise<void> {
  const { checkpoint, control } = past;
  const isOnRecord = control?.rollout === checkpoint?.rollout && control?.request !== 'resume';
  const isLifted = visitor.command === 'resume' && !visitor.token;
  if (!checkpoint || !isPaused(past) || isOnRecord || isLifted) return;
  await ledger.post({ format: FORMAT, request: 'pause', rollout: checkpoint.rollout });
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

function tooManySteps({ maxSteps }: Policy) {
  return {
    reason: 'stalled',
    message: `The rollout is still unfinished after ${count(maxSteps, 'step')}, the limit in max-steps. Raise max-steps or time-budget, then run the workflow again.`,
  } as const;
}

async function close(opened: Checkpoint, state: State, ending: Ending, job: Job): Promise<Outcome> {
  const { policy, ports, ledger } = job;
  const now = ports.clock.now();
  const isFree =
    ending.status === 'unfinished' && !state.didWork && isWaitingByDesign(ending, state, policy);
  const steps = isFree ? opened.steps - 1 : opened.steps;
  const verdict = mentionSurges(conclude(ending, steps, state, job), state);
  const measured = measure(state, policy, now);
  const progress =
    verdict.status === 'in-progress'
      ? structuredClone(state.progress)
      : await releaseCordons(state, verdict.status, policy, ports);
  if (ending.status === 'unfinished' && ending.opensAt) {
    delete progress.idleSince;
    if (!ports.supervisor.hasSchedule) ports.log.warn(NO_SCHEDULE);
  }
  if (verdict.problem ?? verdict.status === 'abandoned') delete progress.closing;
  if (ending.status === 'failed' && ending.sizesAreTold) delete progress.sizesInDoubt;
  progress.terraform.freshBudget ||= ending.status === 'unfinished' && ending.freshBudget === true;

  const checkpoint: Checkpoint = {
    ...opened,
    steps,
    progress,
    status: verdict.status,
    problem: verdict.problem && {
      ...verdict.problem,
      message: ports.redact(verdict.problem.message),
    },
    signalled: state.cancelled,
    savedAt: now,
    workers: measured.workers ?? opened.workers,
    eta: ending.status === 'unfinished' && policy.window.length === 0 ? measured.eta : undefined,
  };
  // The open marker is enough for the next step, which is worth more than stopping here.
  await ledger.close(checkpoint).catch((error: unknown) => {
    ports.log.warn(`${messageOf(error)} The next step will pick up from the live cluster.`);
  });
  const outcome: Outcome = {
    ...figuresOf(checkpoint),
    ...verdict,
    step: opened.steps,
    changes: state.sawChanges || (ending.status === 'unfinished' && !progress.terraform.applied),
    plan: state.firstPlan,
    forecasts: ending.status === 'unfinished' ? measured.forecasts : undefined,
  };
  if (verdict.status !== 'in-progress') return outcome;
  if (ports.cancelled.aborted) return { ...outcome, ...signalled(job.visitor, ports.clock.now()) };
  const surges = progress.rolls.flatMap((roll) => roll.surges);
  const sizes = Object.fromEntries(surges.map(({ key, base }) => [key, base]));
  try {
    return { ...outcome, nextRunUrl: await ledger.followUp(nextToken(checkpoint, sizes)) };
  } catch (error) {
    return { ...outcome, ...mentionSurges(failedWith(toProblem(error)), state) };
  }
}

/** Wherever the chain stops by itself, a person has to hear of the workers that are still billed. */
function mentionSurges<T extends Pick<Outcome, 'status' | 'why' | 'problem'>>(
  verdict: T,
  { progress }: State,
): T {
  if (verdict.status === 'in-progress' || !hasSurges(progress)) return verdict;
  const why = [verdict.why, ...describeSurges(progress)].join('\n');
  return { ...verdict, why, problem: verdict.problem && { ...verdict.problem, message: why } };
}

/** Such waits end by themselves or start no run, so they need not count against max-steps. */
function isWaitingByDesign(ending: { opensAt?: number }, state: State, policy: Policy): boolean {
  return (
    policy.continueBy !== 'dispatch' ||
    ending.opensAt !== undefined ||
    scenesOf(state, policy).some((scene) => restEndOf(scene, state.now))
  );
}

const NO_SCHEDULE = `Nothing in this workflow will wake the rollout when its window opens. Add a schedule whose runs use command: continue, such as:
on:
  schedule:
    - cron: '17 * * * *'`;

function conclude(
  ending: Ending,
  steps: number,
  state: State,
  { policy, visitor }: Job,
): Pick<Outcome, 'why' | 'problem'> & { status: Exclude<Checkpoint['status'], 'running'> } {
  if (ending.status === 'failed') return { ...failedWith(ending.problem), status: 'failed' };
  if (state.cancelled) return signalled(visitor, state.now);
  if (ending.status !== 'unfinished') {
    return { status: ending.status === 'planned' ? 'complete' : ending.status, why: ending.why };
  }
  // One step more can undo the surge.
  const limit = policy.maxSteps + Number(hasSurges(state.progress));
  if (steps >= limit) return { ...failedWith(tooManySteps(policy)), status: 'failed' };
  return (policy.continueBy === 'dispatch' && !ending.opensAt) || state.summons === 'take-over'
    ? { status: 'in-progress', why: `${ending.why} Another run carries on.` }
    : { status: 'waiting', why: `${ending.why} The next run that you start or schedule goes on.` };
}

/** The figures of the last read, if it covered every cluster. */
export function measure(state: State, policy: Policy, now: number) {
  const scenes = scenesOf(state, policy);
  if (scenes.length < state.progress.rolls.length) return {};
  const tallies = scenes.map(tally);
  const forecasts = scenes.map(forecast);
  return {
    forecasts,
    eta: now + sum(forecasts, (item) => item.duration),
    workers: {
      total: sum(tallies, (item) => item.total),
      remaining: sum(tallies, (item) => item.remaining),
    },
  };
}
