import type { Checkpoint, Owner } from '../rollout/model/checkpoint.js';
import type { RunLiveness } from '../rollout/model/run.js';
import { nextToken } from '../rollout/model/token.js';
import type { Connection } from './connect.js';
import { findFollowUps, isUnfinished, wasDisplaced, type Run } from './runs.js';

/** A schedule or previews can push a follow-up far down its workflow's list. */
const MAX_PAGES = 20;

type Whereabouts = Pick<Owner, 'runId'> & Partial<Owner>;
type JobEnd = 'alive' | 'cancelled' | 'failed' | 'ended';

export async function isAlive(owner: Whereabouts, github: Connection): Promise<boolean> {
  return (await endOf(owner, github)) === 'alive';
}

export async function livenessOf(checkpoint: Checkpoint, github: Connection): Promise<RunLiveness> {
  const { status, signalled, owner, busyUntil = 0 } = checkpoint;
  if (github.clock.now() < busyUntil && (await isAlive(owner, github))) return 'alive';
  if (status !== 'running' && status !== 'in-progress' && !signalled) return 'closed';
  const end = await endOf(owner, github);
  if (end === 'cancelled') return signalled ? 'closed' : 'cancelled';
  if (status === 'running') return end === 'alive' ? 'alive' : 'died';
  // The same signal ends a step that hit a timeout; only the job's conclusion tells them apart.
  if (signalled) return end === 'failed' ? 'died' : 'closed';
  return livenessOfFollowUp(checkpoint, end === 'alive', github);
}

async function livenessOfFollowUp(
  checkpoint: Checkpoint,
  mayDispatch: boolean,
  github: Connection,
) {
  const { runs, token, file, owner: own } = github;
  const next = nextToken(checkpoint);
  if (token?.chain === next.chain && token.link >= next.link) {
    const earlier = own.attempt > 1 ? await runs.attempt(own.runId, own.attempt - 1) : null;
    return earlier?.conclusion === 'cancelled' ? 'cancelled' : 'followed';
  }
  const { workflow, runId } = checkpoint.owner;
  const { runs: listed } = await runs.list({ workflow, since: runId, maxPages: MAX_PAGES });
  const followUps = findFollowUps(listed, next, runId).filter(({ id }) => id !== own.runId);
  if (followUps.some(isUnfinished) || mayDispatch) return 'followed';
  const keepsQueue = workflow === own.workflow && file?.displacesPending === false;
  const wasCancelled = (run: Run) =>
    run.conclusion === 'cancelled' && (keepsQueue || !wasDisplaced(run, listed));
  return followUps.some(wasCancelled) ? 'cancelled' : 'died';
}

async function endOf(owner: Whereabouts, { runs, owner: own }: Connection): Promise<JobEnd> {
  const { runId, attempt, jobId, timesOutAt = Infinity } = owner;
  const isOwnRun = runId === own.runId && attempt === own.attempt;
  if (isOwnRun && (jobId === undefined || jobId === own.jobId)) return 'ended';

  const job = jobId === undefined ? undefined : await runs.job(jobId);
  const record = job ?? (await (attempt ? runs.attempt(runId, attempt) : runs.get(runId)));
  if (!record) return 'ended';
  if (isUnfinished(record)) return 'alive';
  const endedAt = 'updated_at' in record ? record.updated_at : (record.completed_at ?? 0);
  if (record.conclusion === 'cancelled' && endedAt < timesOutAt) return 'cancelled';
  return record.conclusion === 'success' ? 'ended' : 'failed';
}
