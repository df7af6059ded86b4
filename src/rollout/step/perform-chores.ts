import { Outage } from '../model/failure.js';
import type { Policy } from '../model/policy.js';
import type { Ports } from '../model/ports.js';
import type { NodeTaskEffect, Result } from './moves.js';

export async function performChore(
  { cluster, nodeTask }: NodeTaskEffect,
  policy: Policy,
  ports: Ports,
  signal: AbortSignal,
): Promise<Result> {
  const since = ports.clock.now();
  const kube = ports.kubernetes(cluster);
  const { id, pool, zone, node = '' } = nodeTask.unit;
  // A chore that an earlier step began may be overdue before this one has tried it at all.
  const until = Math.max(nodeTask.until, since + 4 * policy.pollInterval);
  if (!('script' in nodeTask)) {
    if (!node || policy.drain === 'off') return { kind: 'chore-done', since };
    if (nodeTask.task === 'cordon') {
      // The drain cordons again, and reports it if that fails too.
      await tolerantly(kube.cordon(node, signal).then(() => ({ kind: 'done' })));
      return { kind: 'chore-done', since };
    }
    const fault = await kube.drain(node, policy.drain, until, signal);
    return { kind: 'chore-done', since, fault: ports.redact(fault) };
  }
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
  const fault = nodeTask.script
    ? await ports.hooks.run(nodeTask.task, nodeTask.script, subject, until, signal)
    : undefined;
  return { kind: 'chore-done', since, fault: ports.redact(fault) };
}

/** A hiccup of the Kubernetes API costs only another try. */
export async function tolerantly(work: Promise<Result>): Promise<Result> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof Outage) return { kind: 'postponed', why: error.message };
    throw error;
  }
}
