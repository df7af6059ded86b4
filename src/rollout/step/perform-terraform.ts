import { CredentialsRefused, Failure } from '../model/failure.js';
import type { Change, Plan, Review, Verdict } from '../model/plan.js';
import type { StepFacts } from '../model/run.js';
import { duration } from '../model/text.js';
import { changeKeysOf, describeChange } from '../plan/noise.js';
import { findPins, reviewPlan } from '../plan/review.js';
import { checkSelection, selectClusters, type ReviewContext } from '../plan/selection.js';
import type { ApplyEffect, CheckPlanEffect, Discovery, PlanEffect, Result } from './events.js';

// The effects that run Terraform.

export interface TerraformContext extends ReviewContext {
  readonly facts: StepFacts;
}

export async function makePlan(effect: PlanEffect, context: TerraformContext): Promise<Result> {
  const { terraform, policy, log, signal } = context;
  const review = await reviewPlan(effect, context);
  const isShown = policy.showPlan && review.changes.length > 0;
  const rendering = isShown ? await terraform.render(review.plan, signal) : undefined;
  if (rendering) log.info(rendering);
  return { kind: 'planned', review: { ...review, rendering } };
}

export async function checkPlan(
  { review, verdict, script }: CheckPlanEffect,
  context: TerraformContext,
): Promise<Result> {
  const { terraform, hooks, policy, facts, clock, signal } = context;
  const plan = verdict ? await narrow(review, verdict, context) : review.plan;
  if (typeof plan === 'string') return { kind: 'untargetable', why: plan };
  // One that hangs has to fail in a run with a whole budget, or each run would hand it to the next.
  const timeout = Math.min(policy.workerTimeout, facts.timeBudget / 2);
  const fault = await terraform.withJson(plan, signal, (planJson) => {
    const subject = { planJson, limit: duration(timeout) };
    return hooks.run('before-apply', script, subject, clock.now() + timeout, signal);
  });
  return { kind: 'plan-checked', plan, fault };
}

/** It stands alone when no plan follows. */
export async function discover(
  standsAlone: boolean,
  context: TerraformContext,
): Promise<Discovery> {
  const { terraform, platforms, policy, signal } = context;
  const entries = policy.clusters;
  // Rolling workers of clusters that are named in full takes no Terraform at all.
  const isLocated = (entry: string) => platforms.some((platform) => platform.locate?.(entry));
  const { resources, outputs } =
    standsAlone && entries.length > 0 && entries.every(isLocated)
      ? { resources: [], outputs: {} }
      : await terraform.readState(signal);
  if (standsAlone) checkSelection(resources, [], context);
  const { clusters, unreached } = await selectClusters(resources, context);
  const pins = standsAlone ? await findPins(clusters, resources, context) : undefined;
  return { clusters, unreached, pins, outputs: context.redact(outputs) };
}

export async function apply(effect: ApplyEffect, context: TerraformContext): Promise<Result> {
  const { terraform, platforms, signal } = context;
  const plan = effect.plan ?? (await narrow(effect.review, effect.verdict, context));
  if (typeof plan === 'string') return { kind: 'untargetable', why: plan };
  const failure = await terraform.apply(plan, signal, (change, text) =>
    platforms.some((platform) => platform.isBusyError?.(change, text)),
  );
  if (failure) return { kind: 'apply-failed', failure };
  // The apply counts even if this read is cut short; the next plan then finds the clusters.
  const discovery = await discover(false, context).catch((error: unknown) => {
    if (!signal.aborted) throw error;
    return undefined;
  });
  return { kind: 'applied', changes: plan.changes, discovery };
}

/** The plan to apply, or why there is none. `-target` pulls in dependencies, so it is checked. */
async function narrow(
  review: Review,
  verdict: Verdict,
  { terraform, facts, signal }: TerraformContext,
): Promise<Plan | string> {
  if (!verdict.targets) return review.plan;
  let plan: Plan;
  try {
    plan = await terraform.plan(verdict.targets, signal);
  } catch (error) {
    const isFinal = error instanceof CredentialsRefused || !(error instanceof Failure);
    if (!isFinal && error.reason === 'terraform-failed') return error.message;
    throw error;
  }
  const deferred = new Set(verdict.deferred.map(({ address }) => address));
  const judged = new Set(review.changes.flatMap(changeKeysOf));
  const values = new Set(review.changes.flatMap((change) => change.fingerprints));
  const due = new Set(verdict.apply.map(({ address }) => address));
  // An exact approval covers every value, so a plan of some targets may bring no other.
  const hasOtherValues = ({ address, fingerprints }: Change) =>
    facts.isExact && due.has(address) && fingerprints.some((print) => !values.has(print));
  const stray = plan.changes.find(
    (change) =>
      change.type !== 'output' &&
      (deferred.has(change.address) ||
        hasOtherValues(change) ||
        changeKeysOf(change).some((key) => !judged.has(key))),
  );
  return stray ? `it would also ${describeChange(stray)}` : plan;
}
