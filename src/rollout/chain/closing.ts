import type { Checkpoint } from '../model/checkpoint.js';
import { encodeProgress } from '../model/codec.js';
import { messageOf, type Problem } from '../model/failure.js';
import {
  failedBy,
  failedWith,
  figuresOf,
  signalled,
  type ClosedStatus,
  type Outcome,
} from '../model/outcome.js';
import { closingTime, type Policy } from '../model/policy.js';
import type { Job, Ports } from '../model/ports.js';
import { needsRollback } from '../model/progress.js';
import { nextMarks } from '../model/run.js';
import { soakEndOf } from '../model/status.js';
import { count } from '../model/text.js';
import { nextToken } from '../model/token.js';
import { describeWithheld } from '../plan/withheld.js';
import { closeProgress } from '../step/advance-checkpoint.js';
import { findShortCredentials } from '../step/credentials.js';
import type { Ending } from '../step/events.js';
import type { StepReport } from '../step/report.js';
import { scopesOf, type State } from '../step/state.js';
import { rollback } from '../strategies/index.js';
import { findCordoned, releaseCordons } from './cordons.js';
import { closingEvents } from './events.js';
import type { Notices } from './notices.js';
import { runsUntil } from './progress-updates.js';
import { measure } from './summary.js';

type Conclusion = Pick<Outcome, 'why' | 'problem'> & { readonly status: ClosedStatus };

export async function close(
  opened: Checkpoint,
  state: State,
  ending: Ending,
  { report, notices }: { readonly report: StepReport; readonly notices: Notices },
  job: Job,
): Promise<Outcome> {
  const { identity, policy, ports } = job;
  const now = ports.clock.now();
  // Such a pause is the cluster's, and ends when any rollout resumes it.
  const sharesPause =
    ending.status === 'paused' &&
    !state.cancelled &&
    state.progress.rolls.some(({ pausedIn }) => pausedIn);
  const { onlyTidies = false } = state.facts;
  const isFree =
    !state.didWork &&
    (sharesPause ||
      onlyTidies ||
      (ending.status === 'unfinished' && isWaitingByDesign(ending, state)));
  const steps = isFree ? opened.steps - 1 : opened.steps;
  const conclusion = mentionLeftovers(conclude(ending, steps, state, job), state);
  const { status, problem } = conclusion;
  report.takeInventory(state);
  const measured = measure(state, report, now);
  const progress = closeProgress(state, ending, status);
  const reserve = closingTime(job.timeBudget);
  const cordoned = await releaseBeforeSaving(state, status, now + reserve / 8, ports);
  // The rest of the reserve is for the reports. Terraform may have kept the step past its deadline.
  const busyUntil = Math.max(job.deadline + reserve / 2, now + reserve / 4);
  if (status === 'waiting' && ending.status === 'unfinished') warnIfNeverWoken(ending, job);
  if (status === 'abandoned' && progress.sizesInDoubt && rollback.isPossible(policy))
    ports.log.warn(rollback.MESSAGES.lostStep);

  const stored = { status: sharesPause ? 'waiting' : status, problem } as const;
  const { events, isCancel } = closingEvents(opened, ports.store.lastControl, stored, now);
  const known = {
    ...conclusion,
    changes: report.sawChanges || (ending.status === 'unfinished' && !progress.terraform.applied),
    isScheduled: ports.dispatcher.schedule === 'runs',
  };
  const pause = isCancel ? 'cancel' : sharesPause ? 'other-rollout' : undefined;
  const notice = notices.atClosing(known, progress.rolls, pause);
  const checkpoint: Checkpoint = {
    ...opened,
    steps,
    events,
    notices: notices.stored,
    progress: encodeProgress(progress, report.timelines),
    status: stored.status,
    busyUntil: cordoned.length > 0 ? busyUntil : undefined,
    problem: problem && { reason: problem.reason, message: ports.redact(problem.message) },
    signalled: state.cancelled,
    savedAt: now,
    runs: runsUntil(now, opened),
    workers: measured.workers ?? opened.workers,
    omissions: measured.omissions ?? opened.omissions,
    eta: ['in-progress', 'waiting'].includes(status) ? measured.eta : undefined,
  };
  const isVisit = identity.command === 'continue' && !identity.token;
  const hasMoved = checkpoint.workers.remaining !== opened.workers.remaining;
  const outcome: Outcome = {
    ...figuresOf(checkpoint),
    ...known,
    notice: 'none',
    step: opened.steps,
    plan: report.planToShow(problem !== undefined),
    clusters: measured.clusters,
    commits: checkpoint.commits,
    isRepeat: isFree && isVisit && (onlyTidies || (checkpoint.status === 'waiting' && !hasMoved)),
  };
  // The checkpoint says that it was sent, so a runner that dies in between must not lose it.
  if (notice) job.notify({ ...outcome, notice });
  // The next step can work from the open marker, so the chain goes on if this fails.
  await ports.store.close(checkpoint).catch((error: unknown) => {
    ports.log.warn(`${messageOf(error)} The next run will pick up from the live cluster.`);
  });
  for (const { warning } of await releaseCordons(cordoned, status, busyUntil, ports))
    ports.log.warn(warning);
  if (problem) ports.hooks.repeatFailures();
  if (status !== 'in-progress') return outcome;
  if (ports.cancelled.aborted) return { ...outcome, ...signalled(identity, ports.clock.now()) };
  const token = { ...nextToken(checkpoint), marks: nextMarks(identity, checkpoint) };
  try {
    return { ...outcome, nextRunUrl: await ports.dispatcher.followUp(token) };
  } catch (error) {
    return { ...outcome, ...mentionLeftovers(failedBy(error), state), notice: 'failed' };
  }
}

/**
 * A schedule takes a dead step up only while its checkpoint is open, so an ending's marks get a moment
 * before it is closed. A rollout that waits has another run coming, and a cancelled job only seconds.
 */
async function releaseBeforeSaving(
  state: State,
  status: ClosedStatus,
  until: number,
  ports: Ports,
) {
  const rolls = findCordoned(state, status);
  if (status === 'waiting' || state.cancelled) return rolls;
  return (await releaseCordons(rolls, status, until, ports)).map(({ roll }) => roll);
}

/** Wherever the chain stops, a person has to hear of billed workers and of withheld changes. */
function mentionLeftovers(conclusion: Conclusion, { progress }: State): Conclusion {
  const { status, problem } = conclusion;
  if (status === 'in-progress') return conclusion;
  const withheld = problem ? describeWithheld(progress.terraform.withheld, problem) : [];
  const why = rollback.mentionIn([conclusion.why, ...withheld].join('\n'), progress.rolls);
  return { status, why, problem: problem && { ...problem, message: why } };
}

/** Such waits end by themselves or start no run, so they need not count against max-steps. */
function isWaitingByDesign(ending: Ending, state: State): boolean {
  return (
    state.policy.continueBy !== 'dispatch' ||
    ending.awaits !== undefined ||
    scopesOf(state).some((scope) => soakEndOf(scope))
  );
}

function warnIfNeverWoken({ awaits }: Ending, { policy, ports }: Job): void {
  const { schedule } = ports.dispatcher;
  if (schedule === 'runs' || (awaits !== 'window' && policy.continueBy !== 'schedule')) return;
  const when = awaits === 'window' ? ' when its window opens' : '';
  const remedy = schedule === 'none' ? ADD_A_SCHEDULE : OTHER_BRANCH;
  ports.log.warn(`Nothing in this workflow will wake the rollout${when}. ${remedy}`);
}

const OTHER_BRANCH =
  'GitHub runs schedules only on the default branch, so start the workflow on this branch with command: continue.';

const ADD_A_SCHEDULE = `Add a schedule whose runs use command: continue, such as:
on:
  schedule:
    - cron: '17 * * * *'`;

function conclude(ending: Ending, steps: number, state: State, job: Job): Conclusion {
  const { policy, identity } = job;
  if (ending.problem) return failedWith(ending.problem);
  if (state.cancelled) return signalled(identity, state.now);
  if (ending.status !== 'unfinished') return { status: ending.status, why: ending.why };
  const shortCredentials = findShortCredentials(state);
  if (shortCredentials) return failedWith(shortCredentials);
  // A rollback gets one step more.
  const limit = policy.maxSteps + Number(state.progress.rolls.some(needsRollback));
  if (steps >= limit) return failedWith(tooManySteps(policy, state.progress.heldBy));
  return (policy.continueBy === 'dispatch' && !ending.awaits) || state.stopRequest === 'take-over'
    ? { status: 'in-progress', why: `${ending.why} Another run carries on.` }
    : { status: 'waiting', why: `${ending.why} The next run that you start or schedule goes on.` };
}

export function tooManySteps({ maxSteps }: Policy, heldBy?: string): Problem {
  const remedy = heldBy
    ? `It is still waiting for ${heldBy}. Run the workflow again once that has ended.`
    : 'Raise max-steps or time-budget, then run the workflow again.';
  const message = `The rollout is still unfinished after ${count(maxSteps, 'run')}, the limit in max-steps. ${remedy}`;
  return { reason: 'stalled', message };
}
