import type { CloudRequest, CloudResponse } from '../model/cluster.js';
import { nameOf, showVersion } from '../model/goal.js';
import type { PendingRequest, Roll } from '../model/progress.js';
import { account, openFlight } from '../roll/flight.js';
import { countMiss } from '../roll/requests.js';
import { surgeOf } from '../surge/pools.js';
import { callOff, resizeStarted, waveActionStarted } from './advance-surges.js';
import type { Draft } from './draft.js';
import type { ActionMove, Result } from './moves.js';
import { scopeOf } from './state.js';

const ROLE_REMARKS = {
  canary: ', as the canary',
  repair: ', first because it is down already',
  regular: '',
  adopted: '',
  added: '',
  retiring: '',
};

/** A worker counts as down from the moment that it is chosen, before any request. */
export function actionStarted(effect: ActionMove, draft: Draft): void {
  const { state, policy, journal } = draft;
  const scope = scopeOf(state, policy, effect.cluster.id);
  if (!scope) return;
  const { roll, view } = scope;
  state.progress.began = true;
  if (effect.kind === 'begin') {
    const flight = openFlight(effect.unit, effect.role, scope, state.now);
    if (policy.continueBy === 'dispatch') flight.isWatched = true;
    if (roll.failedWorkers?.includes(flight.unit)) flight.mustPass = true;
    return;
  }
  if (effect.kind === 'withdraw') {
    roll.flights = roll.flights.filter(({ unit }) => unit !== effect.flight);
    return journal.note(`Leaving ${nameOf(effect.flight, view)} as it is for now: ${effect.why}.`);
  }
  if (effect.kind !== 'send') return waveActionStarted(effect, scope, draft);

  const { order } = effect;
  const request = { answer: 'sending', at: state.now, seen: false } as const;
  state.didWork = true;
  if (order.kind === 'master') {
    roll.masterRequest = { ...request, version: order.version };
    const [from, to] = [view.master.version, order.version].map((one) => showVersion(one, view));
    journal.note(`Upgrading the master of ${view.name} from ${from ?? ''} to ${to ?? ''}.`);
  } else if (order.kind === 'pool') {
    const { pool, name, value } = order.setting;
    roll.poolRequest = { ...request, pool, name, value };
    journal.note(`Setting the ${name} of pool ${pool} to ${value}.`);
  } else if (order.kind === 'size') {
    resizeStarted(order, scope, draft);
  } else if (order.kind === 'removal') {
    const { id, node } = order.unit;
    Object.assign(requestFor(order, roll) ?? {}, { ...request, stage: 'upgrade', node });
    const surge = surgeOf(order.unit.pool, roll);
    if (surge) surge.removed = [...(surge.removed ?? []), id];
    journal.note(`Deleting the surplus worker ${id}.`);
  } else {
    const { id, pool, zone, node, workers } = order.unit;
    const flight = roll.flights.find(({ unit }) => unit === id);
    if (!flight) return;
    Object.assign(flight, { ...request, stage: 'upgrade', to: order.version, node });
    account(order.unit, view.units, scope);
    const place = workers ? `of ${view.name}` : `(pool ${pool}, ${zone})`;
    journal.note(`Upgrading ${nameOf(id, view)} ${place}${ROLE_REMARKS[flight.role]}.`);
  }
}

export function orderAnswered(
  clusterId: string,
  order: CloudRequest,
  result: Result,
  draft: Draft,
): void {
  const { state, policy, journal } = draft;
  const scope = scopeOf(state, policy, clusterId);
  const request = scope && requestFor(order, scope.roll);
  if (!scope || !request)
    return result.kind === 'failed' ? journal.fail(result.problem) : undefined;
  const { roll, view } = scope;
  const { answer, detail }: CloudResponse =
    result.kind === 'answered'
      ? result.response
      : { answer: 'unknown', detail: 'it was cut short' };
  const subject = 'unit' in order ? nameOf(order.unit.id, view) : `the ${order.kind}`;

  if (result.kind !== 'failed' && (answer === 'accepted' || answer === 'unknown')) {
    Object.assign(request, { answer, at: state.now });
    if (answer === 'accepted') delete state.progress.idleSince;
    else
      journal.note(`The request for ${subject} got no clear answer: ${detail}. Watching for it.`);
    return;
  }
  if (order.kind === 'master') delete roll.masterRequest;
  if (order.kind === 'pool') delete roll.poolRequest;
  if ('unit' in order) Object.assign(request, { stage: 'ready' });
  const surge = order.kind === 'size' ? surgeOf(order.pool, roll) : undefined;
  delete surge?.request;
  if (result.kind === 'failed') {
    // Such as for quota. The pool is as it was, and can still roll.
    if (surge?.stage === 'growing' && !result.problem.isExpiry)
      return callOff(surge.pool, result.problem.message, scope, draft);
    return journal.fail(result.problem);
  }
  const what = `The cloud put off the request for ${subject}: ${detail}`;
  if (answer === 'declined') return countMiss(what, { ...scope, journal, now: state.now });
  roll.retryAt = state.now + 4 * policy.pollInterval;
  journal.note(`${what}.`);
}

function requestFor(order: CloudRequest, roll: Roll): PendingRequest | undefined {
  if (order.kind === 'master') return roll.masterRequest;
  if (order.kind === 'pool') return roll.poolRequest;
  if (order.kind === 'size') return surgeOf(order.pool, roll)?.request;
  return roll.flights.find((flight) => flight.unit === order.unit.id);
}
