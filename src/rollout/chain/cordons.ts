import type { Checkpoint } from '../model/checkpoint.js';
import { decodeProgress } from '../model/codec.js';
import { messageOf } from '../model/failure.js';
import { REQUESTS_AT_ONCE, type KubeNode } from '../model/kubernetes.js';
import type { Status } from '../model/outcome.js';
import type { Ports } from '../model/ports.js';
import type { Roll } from '../model/progress.js';
import { listOf } from '../model/text.js';
import { isPreparing, isVerifying } from '../model/upgrades.js';
import { scopesOf, type State } from '../step/state.js';
import { strategyOf } from '../strategies/index.js';

/** The clusters that may have our cordons or taints, when no follow-up is coming to lift them. */
export function findCordoned(state: State, status: Status): Roll[] {
  if (status === 'in-progress') return [];
  const { progress, policy, facts, claimed } = state;
  return progress.rolls.filter((roll) => {
    const scope = scopesOf(state).find((one) => one.roll === roll);
    const cordons = scope ? strategyOf(scope).needs(scope).cordons : [];
    const isTainted = scope?.view.units.some(({ kubeNodes }) =>
      kubeNodes?.some((node) => node.isTainted),
    );
    if (isTainted && claimed.has(roll.cluster.id)) return true;
    // A worker that is left as it is may still have the cordon of a step that died.
    if (status === 'complete') return claimed.has(roll.cluster.id) && Boolean(cordons?.length);
    const mayHaveDrained =
      policy.drain !== 'off' && (roll.upgrades.length > 0 || progress.began || facts.recovering);
    // The cordons of a cluster that another rollout has are that rollout's.
    return claimed.has(roll.cluster.id) && cordons && (cordons.length > 0 || mayHaveDrained);
  });
}

/** A worker whose upgrade has been requested keeps its cordon through a pause, or pods would return to it. */
function findMarks({ upgrades }: Roll, nodes: readonly KubeNode[], status: Status) {
  const isFinal = status === 'failed' || status === 'abandoned';
  const requested = upgrades.map(
    (one) => !isPreparing(one) && !isVerifying(one) && 'node' in one && one.node,
  );
  return nodes.flatMap(({ name, cordon, isTainted }) => {
    const isCordoned = cordon === 'ours' && (isFinal || !requested.includes(name));
    return isCordoned || isTainted ? { name, isCordoned, isTainted } : [];
  });
}

/** A pause or a cancel may find no step at work, or one that has no time left to lift its marks. */
export async function hasLeftMarks(checkpoint: Checkpoint, ports: Ports): Promise<boolean> {
  const { status, busyUntil, progress } = checkpoint;
  if (status !== 'running' && status !== 'in-progress' && busyUntil === undefined) return false;
  for (const roll of decodeProgress(progress).rolls) {
    try {
      const nodes = await ports.kubernetes(roll.cluster).nodes(ports.cancelled);
      if (findMarks(roll, nodes, 'paused').length > 0) return true;
    } catch (error) {
      ports.log.info(`Could not look for cordons in ${roll.cluster.name}. ${messageOf(error)}`);
    }
  }
  return false;
}

/** Lifts as many marks as it can by `until`, and resolves to the clusters that may still have some. */
export async function releaseCordons(
  rolls: readonly Roll[],
  status: Status,
  until: number,
  ports: Ports,
): Promise<{ roll: Roll; warning: string }[]> {
  if (rolls.length === 0) return [];
  const { clock, log } = ports;
  const timer = new AbortController();
  const { signal } = timer;
  void clock.sleep(until - clock.now(), signal).then(() => timer.abort());
  const unfinished = [];
  for (const roll of rolls) {
    const kube = ports.kubernetes(roll.cluster);
    const left = new Set<string>();
    try {
      const marked = findMarks(roll, await kube.nodes(signal), status);
      for (const { name } of marked) left.add(name);
      const queue = marked.values();
      const lift = async () => {
        for (const { name, isCordoned, isTainted } of queue) {
          // A signal for each, since Node.js warns of more than ten listeners on one.
          const own = AbortSignal.any([signal]);
          if (isCordoned) {
            await kube.uncordon(name, own);
            log.info(`Lifted the cordon of node ${name}.`);
          }
          if (isTainted) await kube.taint(name, undefined, own);
          left.delete(name);
        }
      };
      const lifts = await Promise.allSettled(Array.from({ length: REQUESTS_AT_ONCE }, lift));
      for (const one of lifts) if (one.status === 'rejected') throw one.reason;
    } catch (error) {
      const cause = signal.aborted ? 'The time budget is used up.' : messageOf(error);
      const names = left.size > 0 ? `: ${listOf([...left])}` : '';
      const warning = `Nodes of ${roll.cluster.name} may be left cordoned or tainted until the next run${names}. ${cause}`;
      unfinished.push({ roll, warning });
    }
  }
  timer.abort();
  return unfinished;
}
