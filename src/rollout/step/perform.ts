import { encodeProgress, type Timelines } from '../model/codec.js';
import { CredentialsRefused, Failure, Interrupted, Outage, toProblem } from '../model/failure.js';
import type { Change, Plan } from '../model/plan.js';
import { platformOf } from '../model/platform.js';
import { changeKeysOf, describeChange } from '../plan/noise.js';
import { findPins } from '../plan/review.js';
import { checkSelection, selectClusters } from '../plan/selection.js';
import type { ApplyEffect, Discovery, Effect, Result } from './events.js';
import { inspectCluster } from './inspect.js';
import { makePlan, runBeforeApply, type PlanningContext } from './perform-plan.js';
import { evict, runMasterHook, runTask, taint } from './perform-tasks.js';

export interface EffectContext extends PlanningContext {
  readonly timelines: Timelines;
}

/** Does the work of an effect. What its result means for the rollout is for `advance` to say. */
export async function perform(effect: Effect, context: EffectContext): Promise<Result> {
  try {
    return await attempt(effect, context);
  } catch (error) {
    const isAbort = [context.signal, context.timeIsUp].some(
      (one) => one.aborted && error === one.reason,
    );
    if (error instanceof Interrupted || isAbort) return { kind: 'interrupted' };
    // A brief outage of the Kubernetes API costs only another try.
    if (error instanceof Outage && ['inspect', 'uncordon', 'taint'].includes(effect.kind))
      return { kind: 'postponed', why: error.message };
    return { kind: 'failed', problem: toProblem(error) };
  }
}

async function attempt(effect: Effect, context: EffectContext): Promise<Result> {
  const { log, store, facts, signal } = context;
  switch (effect.kind) {
    case 'discover':
      return log.group('Find the clusters', async () => ({
        kind: 'discovered',
        discovery: await discover(facts.mode === 'workers', context),
      }));
    case 'plan':
      return log.group('Terraform plan', () => makePlan(effect, context));
    case 'apply':
      return log.group('Terraform apply', () => apply(effect, context));
    case 'check-dispatch':
      await context.dispatcher.checkDispatch(signal);
      return { kind: 'done' };
    case 'check-for-stop':
      return {
        kind: 'stop-checked',
        stopRequest: await store.findStopRequest(effect.checksQueue, signal),
      };
    case 'save':
      await store.save(encodeProgress(effect.progress, context.timelines), signal);
      return { kind: 'done' };
    case 'claim':
      return {
        kind: 'claimed',
        claim: await store.claimCluster(effect.cluster.id, effect.claimedAt, signal),
        usualExpiry: await platformOf(effect.cluster, context.platforms).usualExpiry?.(
          effect.cluster,
          signal,
        ),
      };
    case 'inspect':
      return inspectCluster(effect, context, signal);
    case 'evict':
      return evict(effect.cluster, effect.evictions, context);
    case 'taint':
      return taint(effect.cluster, effect, `run-${facts.rollout ?? ''}`, context);
    case 'master-hook':
      return runMasterHook(effect, context);
    case 'uncordon':
      await context.kubernetes(effect.cluster).uncordon(effect.node, signal);
      return { kind: 'done' };
    case 'send': {
      const platform = platformOf(effect.cluster, context.platforms);
      if (!platform.send) throw new Error(`${platform.name} takes no requests`);
      return {
        kind: 'answered',
        response: await platform.send(effect.cluster, effect.request, signal),
      };
    }
    case 'task':
      return runTask(effect, context);
  }
}

/** It stands alone when no plan follows. */
async function discover(standsAlone: boolean, context: EffectContext): Promise<Discovery> {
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

async function apply(effect: ApplyEffect, context: EffectContext): Promise<Result> {
  const { terraform, platforms, signal } = context;
  const plan = await narrow(effect, context);
  if (typeof plan === 'string') return { kind: 'untargetable', why: plan };
  const problem = await runBeforeApply(plan, context);
  if (problem) return { kind: 'apply-refused', problem };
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
  { review, verdict }: ApplyEffect,
  { terraform, facts, signal }: EffectContext,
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
