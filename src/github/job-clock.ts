import { expiryOfJwt } from '../http/json.js';
import { Failure } from '../rollout/model/failure.js';
import { closingTime } from '../rollout/model/policy.js';
import type { Environment } from '../rollout/model/ports.js';
import type { Expiry } from '../rollout/model/run.js';

/** The runtime token outlives the job's timeout by this much. */
const TOKEN_GRACE = 600_000;
/** GitHub's default for `timeout-minutes`, and the most that its own runners allow. */
const SIX_HOURS = 360 * 60_000;

/** Fits the time budget between the job's start and its timeout, or the end of its credentials. */
export function readJobClock(facts: {
  startedAt: number;
  timeBudget: number;
  env: Environment;
  /** From the workflow's file. */
  declaredTimeout: number | undefined;
  /** That of the first credentials to expire, where it is known. */
  expiry?: Expiry;
}) {
  const { startedAt, timeBudget, env, declaredTimeout, expiry } = facts;
  const fromToken = (expiryOfJwt(env.ACTIONS_RUNTIME_TOKEN) ?? Infinity) - TOKEN_GRACE - startedAt;
  // If the timeout is unknown, a time-budget over six hours is taken to mean that the job has that long.
  const assumed = Math.max(SIX_HOURS, timeBudget);
  const timeout = Math.min(
    fromToken > 0 ? fromToken : Infinity,
    passedTimeout(env) ?? declaredTimeout ?? assumed,
    env.RUNNER_ENVIRONMENT === 'github-hosted' ? SIX_HOURS : Infinity,
  );
  const length = Math.min(timeBudget, timeout, (expiry?.at ?? Infinity) - startedAt);
  const reserve = closingTime(length);
  return {
    length,
    /** When work stops and closing begins. */
    deadline: startedAt + length - reserve,
    // A little early, since the clocks differ.
    timesOutAt: startedAt + timeout - reserve / 5,
  };
}

/** A reusable workflow passes its timeout on, since the caller's file does not show it. */
function passedTimeout(env: Environment): number | undefined {
  const text = env.ROLLOUT_TIMEOUT_MINUTES?.trim();
  if (!text) return undefined;
  const minutes = Number(text);
  if (minutes > 0 && Number.isFinite(minutes)) return minutes * 60_000;
  throw new Failure(
    'invalid-input',
    `ROLLOUT_TIMEOUT_MINUTES is ${JSON.stringify(text.slice(0, 200))}, but must be the job's timeout-minutes, such as 60.`,
  );
}
