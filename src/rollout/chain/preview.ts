import { failedWith, type Outcome } from '../model/outcome.js';
import { closingTime } from '../model/policy.js';
import { newProgress } from '../model/progress.js';
import { sum } from '../model/text.js';
import { findFaults } from '../step/guards.js';
import { initialState, scopesOf } from '../step/state.js';
import { runStep } from '../step/step.js';
import type { Job } from './job.js';
import { measure } from './summary.js';

/** Plans and reads as a first step would, and stops before anything is changed. */
export async function preview({ policy, ports, budget, deadline }: Job): Promise<Outcome> {
  const now = ports.clock.now();
  const progress = newProgress({});
  progress.terraform.wantedDigest = policy.planDigest;
  const initial = initialState(
    { mode: 'preview', approves: true, branchMoved: false, recovering: false, budget, deadline },
    progress,
    now,
  );
  const { state, ending } = await runStep(initial, policy, ports);
  if (ending.status === 'failed')
    return { ...failedWith(ending.problem), changes: state.sawChanges };
  if (ending.status === 'paused') return { status: 'idle', why: ending.why };
  if (ending.status !== 'planned') {
    const message = 'The plan did not finish inside time-budget. Raise it, and try again.';
    return failedWith({ reason: 'stalled', message });
  }
  for (const fault of scopesOf(state, policy).flatMap((scope) => findFaults(scope, state))) {
    ports.log.warn(`The upgrade would not start. ${fault.message}`);
  }
  const { digest, outputs, applied } = state.progress.terraform;
  const measured = measure(state, policy, ports.clock.now());
  const length = sum(measured.clusters ?? [], ({ forecast }) => forecast.duration);
  const isChained = policy.continueBy !== 'schedule' && policy.window.length === 0;
  // The preview's own job may have a shorter timeout than the one that applies.
  const stepLength = policy.timeBudget - closingTime(policy.timeBudget);
  return {
    ...ending,
    ...measured,
    expectedRuns: isChained ? Math.max(1, Math.ceil(length / stepLength)) : undefined,
    applied,
    changes: state.sawChanges,
    plan: state.firstPlan,
    planDigest: digest,
    terraformOutputs: outputs,
  };
}
