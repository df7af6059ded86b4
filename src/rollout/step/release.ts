import { messageOf } from '../failure.js';
import type { Policy } from '../policy.js';
import type { Ports } from '../ports.js';
import type { Progress } from '../progress.js';
import { isPreparing } from '../roll/flight.js';
import type { Status } from '../chain/outcome.js';
import { scenesOf, type State } from './state.js';

/**
 * Lifts our cordons when no follow-up is coming to do it. A worker whose upgrade has been requested
 * keeps its cordon through a pause, since pods that moved back would be killed.
 */
export async function releaseCordons(
  state: State,
  status: Status,
  policy: Policy,
  ports: Ports,
): Promise<Progress> {
  const progress = structuredClone(state.progress);
  if (status === 'complete') return progress;
  const isFinal = status === 'failed' || status === 'abandoned';
  const scenes = scenesOf(state, policy);
  const { signal } = new AbortController();
  for (const roll of progress.rolls) {
    const wasDraining = roll.flights.length > 0 || progress.began;
    roll.flights = roll.flights.filter((flight) => !isPreparing(flight));
    const view = scenes.find((scene) => scene.roll.cluster.id === roll.cluster.id)?.view;
    const hasCordons = view?.units.some(({ cordon }) => cordon === 'ours');
    const mayDrain = policy.drain !== 'off' && (view?.pacedBy ?? 'action') === 'action';
    if (!hasCordons && !(wasDraining && mayDrain) && !(state.facts.recovering && mayDrain))
      continue;

    const requested = new Set(
      roll.flights.filter(({ stage }) => stage === 'upgrade').map(({ node }) => node),
    );
    const kube = ports.kubernetes(roll.cluster);
    try {
      for (const { name, isMarked } of await kube.nodes(signal)) {
        if (!isMarked || (!isFinal && requested.has(name))) continue;
        await kube.uncordon(name, signal);
        ports.log.info(`Lifted the cordon of node ${name}.`);
      }
    } catch (error) {
      ports.log.warn(
        `Nodes of ${roll.cluster.name} may be left cordoned until the next run. ${messageOf(error)}`,
      );
    }
  }
  return progress;
}
