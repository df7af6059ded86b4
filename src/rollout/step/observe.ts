import { difference, limitAsync } from 'es-toolkit';
import type { ClusterView } from '../model/cluster.js';
import { NO_DRAINS } from '../model/drains.js';
import { Denied, messageOf, Outage, TooLarge, toProblem } from '../model/failure.js';
import type { ClusterScope } from '../model/goal.js';
import { CLUSTERS_AT_ONCE, type KubeNode } from '../model/kubernetes.js';
import { platformOf } from '../model/platform.js';
import type { Ports } from '../model/ports.js';
import type { Roll } from '../model/progress.js';
import { currentScope, hasWork, isDraining } from '../model/status.js';
import { union } from '../model/text.js';
import { strategyOf } from '../strategies/index.js';
import {
  runsTerraform,
  type Event,
  type NodeAccess,
  type Observation,
  type WorkloadsRead,
} from './events.js';
import { readWorkloads } from './read-workloads.js';
import { clustersToRead, findUnclaimed, scopesOf, type State } from './state.js';

const NODE_TRIES = 4;
const REACHED: NodeAccess = { wasReached: true, retryAt: 0 };

interface NodesRead {
  readonly nodes?: readonly KubeNode[];
  readonly access: NodeAccess;
}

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
  const workloads = new Map<string, WorkloadsRead>();
  const scopes = scopesOf(state);
  const draining = scopes.filter(isDraining);
  const { readAt = -Infinity, isViewCurrent, policy, progress } = state;
  const onlyPods = isViewCurrent && draining.length > 0 && since - readAt < policy.pollInterval;
  const rolls = onlyPods ? draining.map(({ roll }) => roll) : clustersToRead(state);
  const current = currentScope(scopes);
  const readOne = async (roll: Roll) => {
    const { id } = roll.cluster;
    const scope = scopes.find((one) => one.roll === roll);
    const known = onlyPods ? scope?.workloads?.nodes : undefined;
    const nodes = known
      ? Promise.resolve({ nodes: known, access: REACHED })
      : readNodes(roll, state, ports, signal);
    const isWanted = needsWorkloads(roll, scope && scope === current && hasWork(scope), state);
    const [result, pods] = await Promise.all([
      onlyPods ? undefined : nodes.then((read) => readCluster(roll, read, state, ports, signal)),
      isWanted ? tryWorkloads({ roll, policy }, nodes, ports, signal) : undefined,
    ]);
    if (result?.view) views.set(id, result.view);
    if (result) access.set(id, result.access);
    if (pods) workloads.set(id, pods);
  };
  const reads = await Promise.allSettled(rolls.map(limitAsync(readOne, CLUSTERS_AT_ONCE)));
  if (signal.aborted) return { kind: 'skipped' };
  const failed = reads.find((outcome) => outcome.status === 'rejected');
  if (!failed && onlyPods) return { kind: 'pods', workloads };
  const unread = new Set(difference(progress.rolls, rolls).map(({ cluster }) => cluster.id));
  if (!failed) return { kind: 'read', since, views, access, workloads, unread };
  const isTemporary = failed.reason instanceof Outage;
  return { kind: 'unreadable', problem: toProblem(failed.reason), isTemporary };
}

/**
 * Nodes add evidence wherever they can be read. They are required when the strategy needs them,
 * and once they have been read. Otherwise they are tried only now and then.
 */
async function readNodes(
  { cluster, wasReached = false }: Roll,
  { policy, nodeAccess }: State,
  ports: Ports,
  signal: AbortSignal,
): Promise<NodesRead> {
  const now = ports.clock.now();
  const access = nodeAccess.get(cluster.id) ?? { wasReached, retryAt: 0 };
  if (now < access.retryAt) return { access };
  try {
    return { nodes: await ports.kubernetes(cluster).nodes(signal), access: REACHED };
  } catch (error) {
    const failures = (access.failures ?? 0) + 1;
    const mayPass = error instanceof Outage && !(error instanceof Denied) && failures < NODE_TRIES;
    const retryAt = mayPass ? 0 : now + 20 * policy.pollInterval;
    return { access: { ...access, failures, mayPass, retryAt, problem: messageOf(error) } };
  }
}

async function readCluster(
  roll: Roll,
  { nodes, access }: NodesRead,
  state: State,
  ports: Ports,
  signal: AbortSignal,
) {
  const { policy, facts, progress, now, review } = state;
  const { cluster } = roll;
  const kube = ports.kubernetes(cluster);
  const sources = {
    nodes,
    kube,
    drains: policy.drain !== 'off',
    ingress: policy.waitForIngress,
    patches: policy.workerUpdates === 'all',
    settings: roll.goal.settings,
    earliestEnds: roll.earliestEnds,
    updatingAddOns: review?.intents.find(({ clusterId }) => clusterId === cluster.id)
      ?.updatingAddOns,
    addOns: union(
      roll.goal.addOns?.flatMap(({ name, version }) => (version.length > 0 ? name : [])),
    ),
  };
  const view = await platformOf(cluster, ports.platforms).observe(cluster, sources, signal);
  if (!view || nodes) return { view, access };

  const scope = { roll, view, policy, facts, progress, now, drains: NO_DRAINS };
  if (!access.wasReached && !strategyOf(scope).needs(scope).nodes) {
    const isShort = view.caveat && view.units.length > 0;
    const caveat = isShort ? `${view.caveat} ${access.problem ?? ''}` : view.caveat;
    return { view: { ...view, caveat }, access };
  }
  return { view: { ...view, nodesProblem: access.problem }, access: { ...access, retryAt: 0 } };
}

function needsWorkloads(
  roll: Roll,
  isNext: boolean | undefined,
  { policy, facts, nodeAccess, now }: State,
): boolean {
  const { retryAt = 0 } = nodeAccess.get(roll.cluster.id) ?? {};
  if (facts.mode === 'preview' || now < retryAt) return false;
  const isFollowed = policy.waitForWorkloads && roll.uncheckedWorkloads !== 'unreadable';
  const drains = policy.drain !== 'off' && roll.upgrades.some(({ kind }) => kind !== 'pool');
  return (
    drains ||
    (isFollowed && (isNext === true || roll.hasDisturbed === true || roll.upgrades.length > 0))
  );
}

/** The pods are read beside the nodes and the cloud, so that they add little to a poll. */
async function tryWorkloads(
  scope: Pick<ClusterScope, 'roll' | 'policy'>,
  read: Promise<NodesRead>,
  ports: Ports,
  signal: AbortSignal,
): Promise<WorkloadsRead> {
  const nodes = read.then(
    ({ nodes, access }) => nodes ?? Promise.reject(new Outage('cloud-error', access.problem ?? '')),
  );
  try {
    return { workloads: await readWorkloads(scope, nodes, ports, signal) };
  } catch (error) {
    if (error instanceof TooLarge) throw error;
    return { problem: messageOf(error) };
  }
}
