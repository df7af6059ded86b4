import { messageOf } from '../model/failure.js';
import type { Status } from '../model/outcome.js';
import type { Ports } from '../model/ports.js';
import type { Roll } from '../model/progress.js';
import { listOf, union } from '../model/text.js';
import { isPreparing, isVerifying } from '../model/upgrades.js';
import { scopesOf, type State } from '../step/state.js';
import { strategyOf } from '../strategies/index.js';

const LIFTED_AT_ONCE = 48;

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

/**
 * Lifts as many as it can by `until`. A worker whose upgrade has been requested keeps its cordon
 * through a pause, since pods that moved back would be killed.
 */
export async function releaseCordons(
  rolls: readonly Roll[],
  status: Status,
  until: number,
  ports: Ports,
): Promise<void> {
  if (rolls.length === 0) return;
  const { clock, log } = ports;
  const timer = new AbortController();
  const { signal } = timer;
  void clock.sleep(until - clock.now(), signal).then(() => timer.abort());
  const isFinal = status === 'failed' || status === 'abandoned';
  for (const { cluster, upgrades } of rolls) {
    const requested = upgrades.map(
      (one) => !isPreparing(one) && !isVerifying(one) && 'node' in one && one.node,
    );
    const kube = ports.kubernetes(cluster);
    const left = new Set<string>();
    try {
      const nodes = await kube.nodes(signal);
      const cordoned = nodes.filter(
        ({ name, cordon }) => cordon === 'ours' && (isFinal || !requested.includes(name)),
      );
      const marked = union(
        cordoned,
        nodes.filter(({ isTainted }) => isTainted),
      );
      for (const { name } of marked) left.add(name);
      const queue = marked.values();
      const lift = async () => {
        for (const node of queue) {
          // A signal for each, since Node.js warns of more than ten listeners on one.
          const own = AbortSignal.any([signal]);
          if (cordoned.includes(node)) {
            await kube.uncordon(node.name, own);
            log.info(`Lifted the cordon of node ${node.name}.`);
          }
          if (node.isTainted) await kube.taint(node.name, undefined, own);
          left.delete(node.name);
        }
      };
      const lifts = await Promise.allSettled(Array.from({ length: LIFTED_AT_ONCE }, lift));
      for (const one of lifts) if (one.status === 'rejected') throw one.reason;
    } catch (error) {
      const cause = signal.aborted ? 'The time budget is used up.' : messageOf(error);
      const names = left.size > 0 ? `: ${listOf([...left])}` : '';
      log.warn(
        `Nodes of ${cluster.name} may be left cordoned or tainted until the next run${names}. ${cause}`,
      );
    }
  }
  timer.abort();
}
