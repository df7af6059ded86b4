import { z } from 'zod';
import { parseJson } from '../http/client.js';
import { closingReserve } from '../rollout/policy.js';

/** The runtime token outlives the job's timeout by this much. */
const TOKEN_GRACE = 600_000;

export interface JobClock {
  readonly budget: number;
  /** When work stops and closing begins. */
  readonly deadline: number;
  readonly timesOutAt: number;
}

/** Fits the budget between the job's start and its timeout. */
export function readJobClock(facts: {
  startedAt: number;
  timeBudget: number;
  runtimeToken: string | undefined;
  declaredTimeout: number | undefined;
}): JobClock {
  const { startedAt, timeBudget, runtimeToken, declaredTimeout } = facts;
  const fromToken = (expiryOf(runtimeToken) ?? Infinity) - TOKEN_GRACE - startedAt;
  const timeout = Math.min(fromToken > 0 ? fromToken : Infinity, declaredTimeout ?? Infinity);
  const budget = Math.min(timeBudget, timeout);
  const reserve = closingReserve(budget);
  return {
    budget,
    deadline: startedAt + budget - reserve,
    // A little early, since the clocks differ. Where the timeout is hidden, the budget stands in.
    timesOutAt: startedAt + (Number.isFinite(timeout) ? timeout : budget) - reserve / 5,
  };
}

function expiryOf(token: string | undefined): number | undefined {
  const claims = Buffer.from(token?.split('.')[1] ?? '', 'base64url').toString();
  const expiry = z.object({ exp: z.number() }).safeParse(parseJson(claims)).data?.exp;
  return expiry && expiry * 1000;
}
