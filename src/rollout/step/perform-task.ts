import type { Timelines } from '../model/codec.js';
import { Outage } from '../model/failure.js';
import { isHook, poolPolicy, type Policy } from '../model/policy.js';
import type { Ports } from '../model/ports.js';
import type { Result, TaskEffect } from './effects.js';

/** Cordons or drains a node, or runs a hook. */
export async function performTask(
  { cluster, task }: TaskEffect,
  context: EffectContext,
  signal: AbortSignal,
): Promise<Result> {
  const { clock, hooks, policy } = context;
  const startedAt = clock.now();
  const done = (fault?: string): Result => ({
    kind: 'task-done',
    startedAt,
    fault: context.redact(fault),
  });
  const kube = context.kubernetes(cluster);
  const {
    name,
    unit: { id, pool, zone, node = '' },
  } = task;
  // A task that an earlier step began may be overdue before this one has tried it at all.
  const until = Math.max(task.until, startedAt + 4 * policy.pollInterval);
  if (isHook(name)) {
    const kubeconfig = await kube.kubeconfigPath(signal).catch(() => undefined);
    const subject = {
      cluster: cluster.name,
      clusterId: cluster.id,
      pool,
      zone,
      worker: id,
      node,
      kubeconfig,
    };
    const script = poolPolicy(policy, pool).hooks[name];
    return done(script && (await hooks.run(name, script, subject, until, signal)));
  }
  if (!node || policy.drain === 'off') return done();
  if (name === 'drain') return done(await kube.drain(node, policy.drain, until, signal));
  // The drain cordons again, and reports it if that fails too.
  await postponeOnOutage(kube.cordon(node, signal).then(() => done()));
  return done();
}

export interface EffectContext extends Ports {
  readonly policy: Policy;
  readonly timelines: Timelines;
}

/** A brief outage of the Kubernetes API costs only another try. */
export function postponeOnOutage(work: Promise<Result>): Promise<Result> {
  return work.catch((error: unknown) => {
    if (error instanceof Outage) return { kind: 'postponed', why: error.message };
    throw error;
  });
}
