import type { ClusterView } from '../model/cluster.js';
import { messageOf, Outage, toProblem } from '../model/failure.js';
import type { KubeNode } from '../model/kubernetes.js';
import { platformOf } from '../model/platform.js';
import type { Ports } from '../model/ports.js';
import type { Roll } from '../model/progress.js';
import { strategyOf } from '../strategies/index.js';
import { runsTerraform, type Event, type NodeAccess, type Observation } from './events.js';
import { findUnclaimed, type State } from './state.js';

export async function observe(state: State, ports: Ports, signal: AbortSignal): Promise<Event> {
  const observation = await read(state, ports, signal);
  const cancelled = ports.cancelled.aborted;
  return { kind: 'observed', observation, cancelled, timeIsUp: signal.aborted };
}

async function read(state: State, ports: Ports, signal: AbortSignal): Promise<Observation> {
  // Nothing starts beside Terraform, and it may be deleting what would be read.
  const isOver = state.problem ?? (state.stopRequest === 'abandon' && !state.progress.rollback);
  if (state.running.some(runsTerraform) || isOver || findUnclaimed(state))
    return { kind: 'skipped' };
  const since = ports.clock.now();
  const views = new Map<string, ClusterView>();
  const access = new Map<string, NodeAccess>();
  const reads = await Promise.allSettled(
    state.progress.rolls.map(async (roll) => {
      const { id } = roll.cluster;
      const result = await readCluster(roll, state, ports, signal);
      if (result.view) views.set(id, result.view);
      access.set(id, result.access);
    }),
  );
  if (signal.aborted) return { kind: 'skipped' };
  const failed = reads.find((outcome) => outcome.status === 'rejected');
  if (!failed) return { kind: 'read', since, views, access };
  const isTemporary = failed.reason instanceof Outage;
  return { kind: 'unreadable', problem: toProblem(failed.reason), isTemporary };
}

/**
 * Nodes add evidence wherever they can be read. They are required when the strategy needs them,
 * and once they have been read. Otherwise they are tried only now and then.
 */
async function readCluster(roll: Roll, state: State, ports: Ports, signal: AbortSignal) {
  const { policy, nodeAccess } = state;
  const { cluster } = roll;
  const kube = ports.kubernetes(cluster);
  const now = ports.clock.now();
  let nodes: KubeNode[] | undefined;
  let access: NodeAccess = nodeAccess.get(cluster.id) ?? { wasReached: false, retryAt: 0 };
  if (now >= access.retryAt) {
    try {
      nodes = await kube.nodes(signal);
      access = { wasReached: true, retryAt: 0 };
    } catch (error) {
      access = { ...access, retryAt: now + 20 * policy.pollInterval, problem: messageOf(error) };
    }
  }
  const sources = { nodes, kube, drains: policy.drain !== 'off', ingress: policy.waitForIngress };
  const view = await platformOf(cluster, ports.platforms).observe(cluster, sources, signal);
  if (!view || nodes) return { view, access };

  const scope = { ...state, roll, view };
  if (!access.wasReached && !strategyOf(scope).needs(scope).nodes) {
    const isShort = view.caveat && view.units.length > 0;
    const caveat = isShort ? `${view.caveat} ${access.problem ?? ''}` : view.caveat;
    return { view: { ...view, caveat }, access };
  }
  return { view: { ...view, nodesProblem: access.problem }, access: { ...access, retryAt: 0 } };
}
