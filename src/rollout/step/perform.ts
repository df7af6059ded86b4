import { encodeProgress } from '../model/codec.js';
import { CredentialsRefused, Failure } from '../model/failure.js';
import type { Change, Plan } from '../model/plan.js';
import { platformOf } from '../model/platform.js';
import type { Ports } from '../model/ports.js';
import { changeKeysOf, describeChange } from '../plan/noise.js';
import { findPins, reviewPlan } from '../plan/review.js';
import { checkSelection, selectClusters } from '../plan/selection.js';
import type { ApplyEffect, Discovery, Effect, Result } from './effects.js';
import { performTask, postponeOnOutage, type EffectContext } from './perform-task.js';

/** Does the work of an effect. What its result means for the rollout is for `advance` to say. */
export async function perform(
  effect: Effect,
  context: EffectContext,
  signal: AbortSignal,
): Promise<Result> {
  const { log, store, policy } = context;
  switch (effect.kind) {
    case 'discover':
      return log.group('Find the clusters', async () => ({
        kind: 'discovered',
        discovery: await discover(effect.standsAlone, context, signal),
      }));
    case 'plan':
      return log.group('Terraform plan', async () => ({
        kind: 'planned',
        ...(await reviewPlan(effect, policy, context, signal)),
      }));
    case 'apply':
      return log.group('Terraform apply', () => apply(effect, context, signal));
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
      };
    case 'inspect': {
      const inspecting = context.kubernetes(effect.cluster).inspect(policy.drain, signal);
      return postponeOnOutage(inspecting.then((inspection) => ({ kind: 'inspected', inspection })));
    }
    case 'uncordon': {
      const lifting = context.kubernetes(effect.cluster).uncordon(effect.node, signal);
      return postponeOnOutage(lifting.then(() => ({ kind: 'done' })));
    }
    case 'send': {
      const platform = platformOf(effect.cluster, context.platforms);
      if (!platform.send) throw new Error(`${platform.name} takes no requests`);
      return {
        kind: 'answered',
        response: await platform.send(effect.cluster, effect.request, signal),
      };
    }
    case 'task':
      return performTask(effect, context, signal);
  }
}

async function discover(
  standsAlone: boolean,
  ports: EffectContext,
  signal: AbortSignal,
): Promise<Discovery> {
  const { terraform, platforms } = ports;
  const entries = ports.policy.clusters;
  // Rolling workers of clusters that are named in full takes no Terraform at all.
  const isLocated = (entry: string) => platforms.some((platform) => platform.locate?.(entry));
  const { resources, outputs } =
    standsAlone && entries.length > 0 && entries.every(isLocated)
      ? { resources: [], outputs: {} }
      : await terraform.readState(signal);
  if (standsAlone) checkSelection(resources, [], entries, platforms);
  const clusters = selectClusters(resources, entries, platforms);
  const pins = standsAlone ? await findPins(clusters, resources, ports, signal) : undefined;
  return { clusters, pins, outputs: ports.redact(outputs) };
}

async function apply(
  effect: ApplyEffect,
  ports: EffectContext,
  signal: AbortSignal,
): Promise<Result> {
  const plan = await narrow(effect, ports, signal);
  if (typeof plan === 'string') return { kind: 'untargetable', why: plan };
  const result = await ports.terraform.apply(plan, signal);
  const applied = { kind: 'applied', result, changes: plan.changes } as const;
  if (result.kind === 'failed' || signal.aborted) return applied;
  // The apply counts even if this read is cut short; the next plan then finds the clusters.
  const after = await discover(false, ports, signal).catch((error: unknown) => {
    if (!signal.aborted) throw error;
    return undefined;
  });
  return { ...applied, discovery: after };
}

/** The plan to apply, or why there is none. `-target` pulls in dependencies, so it is checked. */
async function narrow(
  { review, verdict, isExact }: ApplyEffect,
  { terraform }: Ports,
  signal: AbortSignal,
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
  const deferred = new Set(verdict.deferred.map((change) => change.address));
  const judged = new Set(review.changes.flatMap(changeKeysOf));
  const values = new Set(review.changes.flatMap((change) => change.fingerprints));
  const due = new Set(verdict.apply.map((change) => change.address));
  const hasOtherValues = ({ address, fingerprints }: Change) =>
    isExact && due.has(address) && fingerprints.some((print) => !values.has(print));
  const stray = plan.changes.find(
    (change) =>
      change.type !== 'output' &&
      (deferred.has(change.address) ||
        hasOtherValues(change) ||
        changeKeysOf(change).some((key) => !judged.has(key))),
  );
  return stray ? `it would also ${describeChange(stray)}` : plan;
}
