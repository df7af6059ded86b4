import { describeSurges } from '../surge/pools.js';
import { admit, isPaused } from './admission.js';
import { FORMAT, hasEnded } from './checkpoint.js';
import type { Job } from './job.js';
import type { Past } from './ledger.js';
import { figuresOf, type Outcome, type Status } from './outcome.js';
import { preview } from './preview.js';
import { work } from './work.js';

export async function runCommand(job: Job): Promise<Outcome> {
  const { command } = job.visitor;
  if (command === 'plan') return preview(job);
  if (command === 'status') return status(job);
  if (command === 'pause') return pause(job);
  if (command === 'abandon') return abandon(job);
  return work(job);
}

async function status({ visitor, ledger }: Job): Promise<Outcome> {
  const past = await ledger.read();
  const { checkpoint } = past;
  const admission = admit({ ...visitor, command: 'apply' }, past);
  const leaves = admission.kind === 'leave';
  const onlyContinues =
    checkpoint?.settings.all === visitor.settings.all &&
    (leaves || checkpoint.chain === visitor.token?.chain);
  const current = statusOf(past);
  const problem = current === 'failed' ? checkpoint?.problem : undefined;
  return {
    ...figuresOf(checkpoint),
    status: current,
    problem,
    why: problem?.message ?? describeStatus(current, past),
    approved:
      visitor.token !== undefined &&
      (onlyContinues || (leaves && admission.status === 'superseded')),
  };
}

function statusOf(past: Past): Status {
  if (isPaused(past)) return 'paused';
  if (!past.checkpoint) return 'idle';
  if (past.fate === 'died') return 'waiting';
  return past.checkpoint.status === 'running' ? 'in-progress' : past.checkpoint.status;
}

function describeStatus(current: Status, { fate }: Past): string {
  return current === 'waiting' && fate === 'died'
    ? 'The last run died, or its follow-up did, so nothing is working on the rollout.'
    : `The rollout is ${current}.`;
}

async function pause({ ledger, ports }: Job): Promise<Outcome> {
  const { checkpoint } = await ledger.read();
  if (!checkpoint || hasEnded(checkpoint)) {
    ports.log.warn(
      'Nothing was paused, as no rollout is open. To stop a run that is about to start one, cancel it.',
    );
    return { ...figuresOf(checkpoint), status: 'idle', why: 'No rollout is open.' };
  }
  await ledger.post({ format: FORMAT, request: 'pause', rollout: checkpoint.rollout });
  // Posting takes seconds. If the last step has ended meanwhile, its word must stay the last.
  const latest = (await ledger.read()).checkpoint;
  if (latest && hasEnded(latest)) {
    return { ...figuresOf(latest), status: 'idle', why: 'The rollout ended before it was paused.' };
  }
  const why = 'Nothing new starts from a minute from now. Workers under way finish in the cloud.';
  return {
    ...figuresOf(checkpoint),
    status: 'paused',
    why: [why, ...describeSurges(checkpoint.progress)].join('\n'),
    commits: checkpoint.commits,
  };
}

async function abandon(job: Job): Promise<Outcome> {
  const past = await job.ledger.read();
  const { checkpoint } = past;
  if (checkpoint ? hasEnded(checkpoint) : !isPaused(past)) return work(job);
  // This tells a step that is working now, and outlives this run if it should die.
  await job.ledger.post({ format: FORMAT, request: 'abandon', rollout: checkpoint?.rollout ?? '' });
  const outcome = await work(job);
  if (outcome.status !== 'idle') return outcome;
  // The step that was working may have completed the rollout instead, or still be at it.
  const latest = (await job.ledger.read()).checkpoint;
  return latest && latest.status !== 'abandoned'
    ? outcome
    : { ...outcome, status: 'abandoned', why: 'The rollout is closed.', commits: latest?.commits };
}
