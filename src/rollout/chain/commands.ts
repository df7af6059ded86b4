import { hasEnded } from '../model/checkpoint.js';
import { joinEvents } from '../model/history.js';
import { figuresOf, type Outcome } from '../model/outcome.js';
import type { Job } from '../model/ports.js';
import { isPaused } from '../model/run.js';
import { rollback } from '../strategies/index.js';
import { NOTHING_OPEN } from './admission.js';
import { requestOf } from './events.js';
import { fleetStatus } from './fleet-status.js';
import { preview } from './preview.js';
import { status } from './status.js';
import { work } from './work.js';

export async function runCommand(job: Job): Promise<Outcome> {
  const { command, pattern } = job.identity;
  if (command === 'plan') return preview(job);
  if (command === 'status') return pattern ? fleetStatus(pattern, job) : status(job);
  if (command === 'pause') return pause(job);
  if (command === 'abandon') return abandon(job);
  return work(job);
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
