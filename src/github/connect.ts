import type { Approval } from '../rollout/model/approval.js';
import type { Checkpoint } from '../rollout/model/checkpoint.js';
import type { Environment } from '../rollout/model/environment.js';
import { Outage } from '../rollout/model/failure.js';
import { closingTime, type Policy } from '../rollout/model/policy.js';
import type { Command, Expiry, RunIdentity } from '../rollout/model/run.js';
import { duration } from '../rollout/model/text.js';
import { parseToken } from '../rollout/model/token.js';
import type { GitHubApi } from './api.js';
import { ArtifactStore } from './artifact-store.js';
import type { Artifacts } from './artifacts.js';
import { GitHubCheckpointStore } from './checkpoint-store.js';
import { Checkpoints, keyOf } from './checkpoints.js';
import { ClusterClaims } from './cluster-claims.js';
import { checkRolloutIsPossible } from './context.js';
import { readJobClock } from './job-clock.js';
import { retryThroughOutage } from './outages.js';
import { RunMonitor } from './run-monitor.js';
import { Runs } from './runs.js';
import { readWorkflowFile } from './workflow-file.js';

const SHORTEST_UPLOAD_LIMIT = 30_000;

interface GitHubInputs {
  readonly command: Command;
  readonly policy: Policy;
  readonly rolloutName: string;
  readonly title: string;
  readonly settings: RunIdentity['settings'];
  readonly approvalOf: (place: {
    workflow: string;
    definition?: string;
    hasEnvironment: boolean;
  }) => Approval;
  readonly recallApproval: (stored: Checkpoint, own: Approval) => Approval | undefined;
  readonly jobId?: number;
}

interface Services {
  readonly env: Environment;
  readonly artifacts: Artifacts;
  readonly cancelled: AbortSignal;
  /** That of the first credentials to expire. */
  readonly expiry?: Expiry;
}

/** Works out which run and job this is and how long it has, and opens the rollout's checkpoint store. */
export async function connect(api: GitHubApi, choices: GitHubInputs, services: Services) {
  const { context, clock, log, rateLimit } = api;
  const { env, artifacts, cancelled, expiry } = services;
  const { command, policy } = choices;
  const now = clock.now();
  if (command !== 'plan') checkRolloutIsPossible(context);
  // These three are never part of a chain, and a token must not turn them into a step of one.
  const standsAlone = ['plan', 'pause', 'abandon'].includes(command);
  const token = standsAlone ? undefined : parseToken(context.inputs.rollout ?? '');
  const runs = new Runs(api);

  const keepTime = (startedAt: number, declaredTimeout?: number) => {
    const { timeBudget } = policy;
    const jobClock = readJobClock({
      startedAt,
      timeBudget,
      env,
      declaredTimeout,
      credentialsExpireAt: expiry?.at,
    });
    // The rest of the reserve is for the calls that waited. A preview needs none worth a long wait.
    const lastCall = jobClock.deadline + 0.8 * closingTime(jobClock.length);
    if (command !== 'plan') {
      rateLimit.waitNoLaterThan(lastCall);
      rateLimit.budgetEndsAt = startedAt + jobClock.length;
    }
    return jobClock;
  };
  const pauseFor = (length: number) => Math.min(policy.pollInterval, closingTime(length) / 20);
  const firstGuess = keepTime(now);
  // A failure of either read is tolerated: a preview may have no permissions, and the dispatch check asks again.
  const errors: unknown[] = [];
  const goOn = (error: unknown) => void errors.push(error);
  const readTimes = () =>
    Promise.all([
      runs.ownJob(choices.jobId, cancelled).catch(goOn),
      readWorkflowFile(api, context, cancelled).catch(goOn),
    ]);
  let [job, file] = await readTimes();
  // After an outage, read again: a step that does not know its job's timeout could be killed by it.
  if (command !== 'plan' && errors.some((error) => error instanceof Outage)) {
    const pause = pauseFor(firstGuess.length);
    await retryThroughOutage(() => runs.get(context.runId), { api, clock, log, pause });
    [job, file] = await readTimes();
  }
  const startedAt = Math.min(job?.started_at ?? now, now);
  const { length, deadline, timesOutAt } = keepTime(startedAt, file?.timeout);
  if (length < policy.timeBudget) {
    const cause =
      expiry?.at === startedAt + length ? `The expiry in ${expiry.variable}` : "The job's timeout";
    log.info(`${cause} shortens the time budget to ${duration(length)}.`);
  }

  const { runId, attempt, workflow, sha } = context;
  const owner = { runId, attempt, workflow, timesOutAt, jobId: job?.id ?? choices.jobId };
  const isPush = context.event === 'push';
  const key = keyOf(choices.rolloutName, context.branch);
  const approval = choices.approvalOf({
    workflow,
    definition: file?.definition,
    hasEnvironment: file?.jobHasEnvironment ?? false,
  });
  const identity: RunIdentity = {
    ...{ command, owner, sha, isPush, token, approval },
    isScheduled: context.event === 'schedule',
    settings: choices.settings,
    rolloutKey: key.slice(0, 6),
    planDigest: policy.planDigest,
    recallApproval: (stored) => choices.recallApproval(stored, approval),
  };
  const reserve = closingTime(length);
  const timeout = Math.max(reserve / 2, SHORTEST_UPLOAD_LIMIT);
  const shared = { api, runs, context, clock, log };
  const artifactStore = new ArtifactStore({ ...shared, artifacts, timeout }, context.branch);
  const monitor = new RunMonitor(runs, identity, clock);
  const parts = { ...shared, artifactStore, monitor, identity, pollInterval: policy.pollInterval };
  const store = new GitHubCheckpointStore({
    ...parts,
    file,
    jobName: job?.name,
    checkpoints: new Checkpoints(key, parts),
    clusterClaims: new ClusterClaims({ ...parts, key, title: choices.title }),
    pause: pauseFor(length),
  });
  return { identity, store, timeBudget: length, deadline };
}
