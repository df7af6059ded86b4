import type { Problem } from '../model/failure.js';
import type { Plan } from '../model/plan.js';
import type { StepFacts } from '../model/run.js';
import { duration } from '../model/text.js';
import { reviewPlan } from '../plan/review.js';
import type { ReviewContext } from '../plan/selection.js';
import type { PlanEffect, Result } from './events.js';

// Making a plan, and showing it to people and to `before-apply`.

export interface PlanningContext extends ReviewContext {
  readonly facts: StepFacts;
  /** Unlike `signal`, it aborts at the deadline for every effect. */
  readonly timeIsUp: AbortSignal;
  /** The plans that `before-apply` has let through. */
  readonly acceptedPlans: WeakSet<Plan>;
}

export async function makePlan(effect: PlanEffect, context: PlanningContext): Promise<Result> {
  const { terraform, policy, facts, log, signal } = context;
  const review = await reviewPlan(effect, context);
  const { plan, changes, apiEdits } = review;
  const rendering =
    policy.showPlan && changes.length > 0 ? await terraform.render(plan, signal) : undefined;
  if (rendering) log.info(rendering);
  // The action makes held changes through the cloud's API, long before any apply has them.
  const leadsToWork = effect.isFirst && (apiEdits.length > 0 || changes.some((one) => !one.noise));
  const refusal =
    facts.mode === 'preview' || leadsToWork ? await runBeforeApply(plan, context) : undefined;
  return { kind: 'planned', review: { ...review, rendering }, refusal };
}

/** Resolves to the hook's refusal, if it has one. */
export async function runBeforeApply(
  plan: Plan,
  { terraform, hooks, policy, facts, clock, log, timeIsUp, acceptedPlans }: PlanningContext,
): Promise<Problem | undefined> {
  const script = policy.hooks['before-apply'];
  if (!script || acceptedPlans.has(plan)) return undefined;
  // One that hangs has to fail in a run with a whole budget, or each run would hand it to the next.
  const timeout = Math.min(policy.workerTimeout, facts.timeBudget / 2);
  log.info('Running before-apply.');
  const fault = await terraform.withJson(plan, timeIsUp, (planJson) => {
    const subject = { planJson, limit: duration(timeout) };
    return hooks.run('before-apply', script, subject, clock.now() + timeout, timeIsUp);
  });
  if (fault === undefined) return void acceptedPlans.add(plan);
  const effect = facts.mode === 'preview' ? 'would not be' : 'was not';
  const message = `before-apply ${fault}\nThe plan ${effect} applied. Change the configuration or the check, then run the workflow again.`;
  return { reason: 'hook-failed', message };
}
