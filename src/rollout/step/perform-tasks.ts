import { forEachAsync } from 'es-toolkit';
import type { ClusterRef } from '../model/cluster.js';
import type { Eviction, EvictionTry } from '../model/drains.js';
import { Outage } from '../model/failure.js';
import { REQUESTS_AT_ONCE } from '../model/kubernetes.js';
import { isHook, poolPolicy, waitsOf, type HookName } from '../model/policy.js';
import type { HookSubject } from '../model/ports.js';
import { needsEviction } from '../model/workload-lookup.js';
import type { ReviewContext } from '../plan/selection.js';
import type { TaintChanges } from '../strategies/index.js';
import type { MasterHookEffect, Result, TaskEffect } from './events.js';

// The effects that work on a cluster through its Kubernetes API or a hook.

type Context = Pick<
  ReviewContext,
  'kubernetes' | 'hooks' | 'policy' | 'clock' | 'redact' | 'signal'
>;

const AT_ONCE = { concurrency: REQUESTS_AT_ONCE };

export async function runTask({ cluster, task }: TaskEffect, context: Context): Promise<Result> {
  const { policy, clock, signal } = context;
  const { name, unit } = task;
  const ended = (fault?: string): Result => ({
    kind: 'task-ended',
    task,
    fault: context.redact(fault),
  });
  const until = Math.max(task.until, task.since + waitsOf(policy).leastTry);
  if (isHook(name)) {
    const script = poolPolicy(policy, unit.pool).hooks[name];
    return ended(await runHook(name, script, { cluster, unit }, until, context));
  }
  const [node] = unit.kubeNodes ?? [];
  if (!node || policy.drain === 'off') return ended();

  const kube = context.kubernetes(cluster);
  for (;;) {
    try {
      // An autoscaler may have taken the node away.
      if (!(await kube.cordon(node, signal)) || name === 'cordon') return ended();
      const pods = (await kube.podsOn(node.name, signal)).filter(needsEviction);
      return pods.length > 0 ? { kind: 'pods-listed', pods } : ended();
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      // The drain cordons again, and reports it if that fails too.
      if (name === 'cordon') return ended();
      if (clock.now() >= until)
        return ended(`The drain could not begin within drain-timeout. ${error.message}`);
    }
    await clock.sleep(Math.min(policy.pollInterval, until - clock.now()), signal);
    signal.throwIfAborted();
  }
}

export async function runMasterHook(effect: MasterHookEffect, context: Context): Promise<Result> {
  const { cluster, name, shown: version, since } = effect;
  const { policy } = context;
  const until = Math.max(effect.until, since + waitsOf(policy).leastTry);
  return {
    kind: 'hook-ended',
    fault: await runHook(name, policy.hooks[name], { cluster, version }, until, context),
  };
}

async function runHook(
  name: HookName,
  script: string | undefined,
  subject: HookSubject,
  until: number,
  { hooks, kubernetes, signal }: Context,
) {
  const kubeconfig = await kubernetes(subject.cluster)
    .kubeconfigPath(signal)
    .catch(() => undefined);
  return script && hooks.run(name, script, { ...subject, kubeconfig }, until, signal);
}

/** Each was granted on one read. Those not sent before it grows old are left to the next. */
export async function evict(
  cluster: ClusterRef,
  evictions: readonly Eviction[],
  context: Context,
): Promise<Result> {
  const { policy, clock, signal } = context;
  const kube = context.kubernetes(cluster);
  const until = clock.now() + waitsOf(policy).freshness / 2;
  const tries = new Map<string, EvictionTry>();
  const send = async ({ pod, guard }: Eviction) => {
    if (clock.now() > until && tries.size > 0) return;
    const answer = context.redact(await kube.evict(pod, signal));
    tries.set(pod.uid, {
      ...answer,
      guard,
      node: pod.node,
      workload: pod.workload,
      at: clock.now(),
    });
  };
  await forEachAsync(evictions, send, AT_ONCE);
  return { kind: 'evicted', tries };
}

/** The first failure ends it, once the requests that are under way have been answered. */
export async function taint(
  cluster: ClusterRef,
  { add, remove }: TaintChanges,
  owner: string,
  context: Context,
): Promise<Result> {
  const kube = context.kubernetes(cluster);
  const errors: unknown[] = [];
  const adding = new Set(add);
  const change = async (node: string) => {
    if (errors.length > 0) return;
    await kube
      .taint(node, adding.has(node) ? owner : undefined, context.signal)
      .catch((error: unknown) => errors.push(error));
  };
  await forEachAsync([...remove, ...add], change, AT_ONCE);
  if (errors.length > 0) throw errors[0];
  return { kind: 'done' };
}
