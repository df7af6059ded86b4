import type { Order, Receipt } from '../cluster.js';
import type { CloudRequest, Roll } from '../progress.js';
import { openFlight } from '../roll/flights.js';
import { countMiss } from '../roll/requests.js';
import { formatVersion } from '../version.js';
import type { Draft } from './draft.js';
import type { Result, SendMove } from './moves.js';
import { sceneOf } from './state.js';

const ROLE_REMARKS = {
  canary: ', as the canary',
  repair: ', first because it is down already',
  regular: '',
  adopted: '',
};

/** A request counts from the moment that it is decided, before any answer. */
export function orderSent({ cluster, order, role = 'regular' }: SendMove, draft: Draft): void {
  const { state, policy, journal } = draft;
  const scene = sceneOf(state, policy, cluster.id);
  if (!scene) return;
  const { roll, view } = scene;
  const request = { answer: 'sending', at: state.now, seen: false } as const;
  state.didWork = state.progress.began = true;

  if (order.kind === 'master') {
    roll.masterRequest = { ...request, version: order.version };
    journal.advance(
      `Upgrading the master of ${view.name} from ${formatVersion(view.master.version)} to ${formatVersion(order.version)}.`,
    );
  } else if (order.kind === 'pool') {
    roll.poolRequest = { ...request, pool: order.pool, operatingSystem: order.operatingSystem };
    journal.advance(`Setting pool ${order.pool} of ${view.name} to ${order.operatingSystem}.`);
  } else {
    const { id, pool, zone } = order.unit;
    openFlight(roll, order.unit, role, view.units, state.now);
    journal.advance(`Upgrading worker ${id} (pool ${pool}, ${zone})${ROLE_REMARKS[role]}.`);
  }
}

export function orderAnswered({ cluster, order }: SendMove, result: Result, draft: Draft): void {
  const { state, policy, journal } = draft;
  const roll = state.progress.rolls.find((candidate) => candidate.cluster.id === cluster.id);
  const request = roll && requestFor(order, roll);
  if (!roll || !request) return;
  const { answer, detail }: Receipt =
    result.kind === 'answered' ? result.receipt : { answer: 'unknown', detail: 'it was cut short' };
  const subject = order.kind === 'unit' ? `worker ${order.unit.id}` : `the ${order.kind}`;

  if (answer === 'declined' || result.kind === 'failed') {
    if (order.kind === 'master') delete roll.masterRequest;
    if (order.kind === 'pool') delete roll.poolRequest;
    roll.flights = roll.flights.filter((flight) => flight !== request);
    if (result.kind === 'failed') return;
    const tracking = { roll, policy, journal, now: state.now };
    return countMiss(`The cloud put off the request for ${subject}: ${detail}`, tracking);
  }
  request.answer = answer;
  request.at = state.now;
  if (answer === 'unknown') {
    journal.note(`The request for ${subject} got no clear answer: ${detail}. Watching for it.`);
  }
}

function requestFor(order: Order, roll: Roll): CloudRequest | undefined {
  if (order.kind === 'master') return roll.masterRequest;
  if (order.kind === 'pool') return roll.poolRequest;
  return roll.flights.find((flight) => flight.unit === order.unit.id);
}
