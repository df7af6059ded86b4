import { failedWith, type Outcome } from '../model/outcome.js';
import { closingTime } from '../model/policy.js';
import type { Job } from '../model/ports.js';
import { newProgress } from '../model/progress.js';
import { sum } from '../model/text.js';
import { obstaclesOf } from '../step/guards.js';
import { StepReport } from '../step/report.js';
import { initialState, scopesOf } from '../step/state.js';
import { runStep } from '../step/step.js';
import { measure } from './summary.js';

/** Plans and reads as a first step would, and stops before anything is changed. */
export async function preview(job: Job): Promise<Outcome> {
  const { identity, policy, ports, timeBudget, deadline } = job;
  const progress = newProgress({}, policy.planDigest);
  const facts = {
    mode: 'preview',
    approves: true,
    branchMoved: false,
    recovering: false,
    timeBudget,
    deadline,
  } as const;
  const report = new StepReport(ports.log);
  const initial = initialState(facts, policy, progress, ports.clock.now());
  const { state, ending } = await runStep(initial, ports, report);
  if (ending.problem) {
    ports.hooks.repeatFailures();
    const plan = report.planToShow(true);
    return { ...failedWith(ending.problem), changes: report.sawChanges, plan };
  }
  if (ending.status === 'paused') return { status: 'idle', why: ending.why };
  if (ending.status !== 'complete') {
    const message = 'The plan did not finish inside time-budget. Raise it, and try again.';
    return failedWith({ reason: 'stalled', message });
  }
  for (const { problem } of scopesOf(state).flatMap((scope) => obstaclesOf(scope)))
    ports.log.warn(`The upgrade would not start. ${problem.message}`);
  const { digest, outputs, applied } = state.progress.terraform;
  const measured = measure(state, report, ports.clock.now());
  const length = sum(measured.clusters ?? [], ({ forecast }) => forecast.duration);
  const isChained = policy.continueBy !== 'schedule' && policy.window.length === 0;
  const lives = scopesOf(state).map(({ view }) => view.usualExpiry?.life ?? Infinity);
  // A job that only previews may have a shorter timeout than the one that applies.
  const budget = Math.min(identity.isAuto ? timeBudget : policy.timeBudget, ...lives);
  const stepLength = budget - closingTime(budget);
  return {
    ...measured,
    status: 'planned',
    why: ending.why,
    expectedRuns: isChained ? Math.max(1, Math.ceil(length / stepLength)) : undefined,
    applied,
    changes: report.sawChanges,
    plan: report.firstPlan,
    planDigest: digest,
    terraformOutputs: outputs,
  };
}
