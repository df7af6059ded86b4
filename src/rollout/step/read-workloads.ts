import { TooLarge } from '../model/failure.js';
import type { ClusterScope } from '../model/goal.js';
import { LIMITS, type KubeNode, type Workloads } from '../model/kubernetes.js';
import type { Ports } from '../model/ports.js';
import { needsRollback } from '../model/progress.js';
import { hasTouched } from '../model/status.js';

export async function readWorkloads(
  { roll, policy }: Pick<ClusterScope, 'roll' | 'policy'>,
  reading: Promise<readonly KubeNode[]>,
  ports: Ports,
  signal: AbortSignal,
): Promise<Workloads> {
  const at = ports.clock.now();
  // A cluster may grow while it is upgraded, and a temporary change has to be ended at any size.
  const factor = needsRollback(roll) ? Infinity : hasTouched(roll) ? 2 : 1;
  const wanted = { controllers: policy.waitForWorkloads, mostPods: factor * LIMITS.pods };
  const [nodes, read] = await Promise.all([
    reading,
    ports.kubernetes(roll.cluster).workloads(wanted, signal),
  ]);
  if (nodes.length > factor * LIMITS.nodes)
    throw new TooLarge(nodes.length, factor * LIMITS.nodes, 'nodes');
  return { ...read, nodes, at };
}
