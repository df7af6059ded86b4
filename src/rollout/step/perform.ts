import { encodeProgress, type Timelines } from '../model/codec.js';
import { Interrupted, Outage, toProblem } from '../model/failure.js';
import { platformOf } from '../model/platform.js';
import type { Effect, Result } from './events.js';
import { inspectCluster } from './inspect.js';
import { evict, runMasterHook, runTask, taint } from './perform-tasks.js';
import {
  apply,
  checkPlan,
  discover,
  makePlan,
  type TerraformContext,
} from './perform-terraform.js';

export interface EffectContext extends TerraformContext {
  readonly timelines: Timelines;
}

/** Does the work of an effect. What its result means for the rollout is for `advance` to say. */
export async function perform(effect: Effect, context: EffectContext): Promise<Result> {
  try {
    return await attempt(effect, context);
  } catch (error) {
    const { signal } = context;
    if (error instanceof Interrupted || (signal.aborted && error === signal.reason))
      return { kind: 'interrupted' };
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
    case 'check-plan':
      return log.group('before-apply', () => checkPlan(effect, context));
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
