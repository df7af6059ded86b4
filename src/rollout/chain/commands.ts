import { hasEnded } from '../model/checkpoint.js';
import { joinEvents } from '../model/history.js';
import { figuresOf, type Outcome, type Status } from '../model/outcome.js';
import type { Job } from '../model/ports.js';
import { isPaused, type StoredRollout } from '../model/run.js';
import { rollback } from '../strategies/index.js';
import { admit, NOTHING_OPEN } from './admission.js';
import { requestOf } from './events.js';
import { preview } from './preview.js';
import { work } from './work.js';

const NOTHING_AT_WORK =
  'The last run died, or its follow-up did, so nothing is working on the rollout.';

export async function runCommand(job: Job): Promise<Outcome> {
  const { command } = job.identity;
  if (command === 'plan') return preview(job);
  if (command === 'status') return status(job);
  if (command === 'pause') return pause(job);
  if (command === 'abandon') return abandon(job);
  return work(job);
}

async function status({ identity, ports: { store } }: Job): Promise<Outcome> {
  const stored = await store.read();
  const { checkpoint } = stored;
  const admission = admit({ ...identity, command: 'apply' }, stored);
  const leaves = 'status' in admission;
  const onlyContinues =
    checkpoint?.settings.all === identity.settings.all &&
    (leaves || checkpoint.chain === identity.token?.chain);
  const current = statusOf(stored);
  const problem = current === 'failed' ? checkpoint?.problem : undefined;
  const hasDied = current === 'waiting' && stored.liveness === 'died';
  return {
    ...figuresOf(checkpoint),
    status: current,
    problem,
    why: problem?.message ?? (hasDied ? NOTHING_AT_WORK : `The rollout is ${current}.`),
    approved:
      identity.token !== undefined &&
      (onlyContinues || (leaves && admission.status === 'superseded')),
  };
}

function statusOf(stored: StoredRollout): Status {
  if (isPaused(stored)) return 'paused';
  if (!stored.checkpoint) return 'idle';
  if (stored.liveness === 'died') return 'waiting';
  const { status, progress } = stored.checkpoint;
  if (status === 'waiting' && progress.rolls.some(({ pausedIn }) => pausedIn)) return 'paused';
  return status === 'running' ? 'in-progress' : status;
}

async function pause({ identity, ports: { store, log, clock } }: Job): Promise<Outcome> {
  const stored = await store.read();
  const { checkpoint } = stored;
  if (!checkpoint || hasEnded(checkpoint)) {
    log.warn(
      'Nothing was paused, as no rollout is open. To stop a run that is about to start one, cancel it.',
    );
    return { ...figuresOf(checkpoint), ...NOTHING_OPEN };
  }
  const request = requestOf('pause', checkpoint, identity, clock.now());
  await store.post(request);
  // Posting takes seconds. If the last step has ended meanwhile, its status must stay the final one.
  const latest = (await store.read()).checkpoint;
  if (latest && hasEnded(latest)) {
    return { ...figuresOf(latest), status: 'idle', why: 'The rollout ended before it was paused.' };
  }
  const { heldBy } = checkpoint.progress;
  if (heldBy)
    log.warn(`This rollout was waiting for ${heldBy}, which goes on until it is paused too.`);
  const why = 'Nothing new starts from a minute from now. Workers under way finish in the cloud.';
  return {
    ...figuresOf({ ...checkpoint, events: joinEvents(checkpoint.events, request.events) }),
    status: 'paused',
    notice: isPaused(stored) ? undefined : 'paused',
    why: rollback.mentionIn(why, checkpoint.progress.rolls),
    commits: checkpoint.commits,
  };
}

async function abandon(job: Job): Promise<Outcome> {
  const { store, log, clock } = job.ports;
  const stored = await store.read();
  const { checkpoint } = stored;
  if (!checkpoint && !isPaused(stored)) {
    if (rollback.isPossible(job.policy)) log.warn(rollback.MESSAGES.noRecord);
    return { status: 'idle', why: rollback.MESSAGES.noRecord };
  }
  if (checkpoint && hasEnded(checkpoint)) return work(job);
  // This tells a step that is working now, and outlives this run if it should die.
  await store.post(requestOf('abandon', checkpoint, job.identity, clock.now()));
  const outcome = await work(job);
  if (outcome.status !== 'idle') return outcome;
  // The step that was working may have completed the rollout instead, or still be at it.
  const latest = (await store.read()).checkpoint;
  return latest && latest.status !== 'abandoned'
    ? outcome
    : { ...outcome, status: 'abandoned', why: 'The rollout is closed.', commits: latest?.commits };
}
