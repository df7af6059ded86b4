import { Outage } from '../rollout/model/failure.js';
import { closingTime, type Policy } from '../rollout/model/policy.js';
import type { Environment } from '../rollout/model/ports.js';
import type { Command, Expiry } from '../rollout/model/run.js';
import { duration } from '../rollout/model/text.js';
import { parseToken } from '../rollout/model/token.js';
import type { GitHubApi } from './api.js';
import { checkRolloutIsPossible } from './context.js';
import { readJobClock } from './job-clock.js';
import { keyOf } from './keys.js';
import { Runs } from './runs.js';
import type { Artifacts } from './toolkit.js';
import { readWorkflowFile } from './workflow-file.js';

interface ConnectOptions {
  readonly command: Command;
  /** The event chose the command. */
  readonly isAuto: boolean;
  readonly policy: Policy;
  readonly rolloutName: string;
  readonly title: string;
  /** The values of `rolloutName` that would be shown with a title. */
  readonly namesTitled: (title: string) => string[];
  readonly jobId?: number;
  readonly env: Environment;
  readonly artifacts: Artifacts;
  readonly cancelled: AbortSignal;
  /** That of the first credentials to expire. */
  readonly expiry?: Expiry;
}

export type Connection = Readonly<Awaited<ReturnType<typeof connect>>>;

export async function connect(api: GitHubApi, options: ConnectOptions) {
  const { context, clock, log, rateLimit } = api;
  const { command, policy, rolloutName, jobId, env, cancelled, expiry } = options;
  const now = clock.now();
  if (command !== 'plan') checkRolloutIsPossible(context);
  // These three are never part of a chain, and a token must not turn them into a step of one.
  const standsAlone = ['plan', 'pause', 'abandon'].includes(command);
  const token = standsAlone ? undefined : parseToken(context.inputs.rollout ?? '');
  const runs = new Runs(api);

  const keepTime = (startedAt: number, declaredTimeout?: number) => {
    const { timeBudget } = policy;
    const jobClock = readJobClock({ startedAt, timeBudget, env, declaredTimeout, expiry });
    // The rest of the reserve is for the calls that waited. A preview needs none worth a long wait.
    if (command !== 'plan') {
      rateLimit.jobEndsAt = jobClock.deadline + 0.8 * closingTime(jobClock.length);
      rateLimit.timeBudgetEndsAt = startedAt + jobClock.length;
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
      runs.ownJob(jobId, cancelled).catch(goOn),
      readWorkflowFile(api, context.workflow, cancelled).catch(goOn),
    ]);
  let [job, file] = await readTimes();
  // After an outage, read again: a step that does not know its job's timeout could be killed by it.
  if (command !== 'plan' && errors.some((error) => error instanceof Outage)) {
    await api.retryThroughOutage(pauseFor(firstGuess.length), () => runs.get(context.runId));
    [job, file] = await readTimes();
  }
  const startedAt = Math.min(job?.started_at ?? now, now);
  const { length, deadline, timesOutAt } = keepTime(startedAt, file?.timeout);
  if (length < policy.timeBudget) {
    const cause =
      expiry?.at === startedAt + length ? `The expiry in ${expiry.variable}` : "The job's timeout";
    log.info(`${cause} shortens the time budget to ${duration(length)}.`);
  }

  const { runId, attempt, workflow, branch } = context;
  const pause = pauseFor(length);
  return {
    api,
    runs,
    context,
    clock,
    log,
    artifacts: options.artifacts,
    owner: { runId, attempt, workflow, timesOutAt, jobId: job?.id ?? jobId },
    jobName: job?.name,
    file,
    token,
    key: keyOf(rolloutName, branch),
    title: options.title,
    namesTitled: options.namesTitled,
    isAuto: options.isAuto,
    timeBudget: length,
    deadline,
    pollInterval: policy.pollInterval,
    /** Between tries, and between looks for a run, which takes a moment to be listed. */
    pause,
    retryThroughOutage: <T>(work: () => Promise<T>, signal?: AbortSignal) =>
      api.retryThroughOutage(pause, work, signal),
  };
}
