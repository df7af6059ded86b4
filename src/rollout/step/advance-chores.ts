import { nameOf } from '../model/goal.js';
import type { Inspection } from '../model/kubernetes.js';
import { headroomOf } from '../roll/capacity.js';
import { timerOf } from '../roll/chores.js';
import { needsDrain } from '../roll/flight.js';
import type { Draft } from './draft.js';
import type { NodeTaskEffect, Result } from './moves.js';
import { scopeOf } from './state.js';

export function choreStarted({ nodeTask }: NodeTaskEffect, { state, journal }: Draft): void {
  const { task, unit } = nodeTask;
  if (task === 'drain' && !unit.node) return;
  state.didWork ||= task !== 'health-check';
  if (task === 'drain') journal.note(`Draining node ${unit.node ?? ''} of worker ${unit.id}.`);
  else if (task !== 'health-check' && task !== 'cordon')
    journal.note(`Running ${task} for worker ${unit.id}.`);
}

/**
 * A chore that was interrupted leaves its stage as it is, and so runs again in the next step, with
 * what is left of its timeout.
 */
export function choreEnded(
  { cluster, nodeTask }: NodeTaskEffect,
  result: Result,
  draft: Draft,
): void {
  const { state, policy, journal } = draft;
  const scope = scopeOf(state, policy, cluster.id);
  const flight = scope?.roll.flights.find(({ unit }) => unit === nodeTask.flight);
  if (!scope || !flight) return;
  const key = timerOf(nodeTask.task, nodeTask.flight);
  const { [key]: spent = 0, ...others } = scope.roll.timeSpent ?? {};
  const isCutShort = result.kind === 'interrupted';
  scope.roll.timeSpent = isCutShort
    ? { ...others, [key]: spent + state.now - nodeTask.since }
    : others;
  if (result.kind !== 'chore-done') return;
  const { task, unit } = nodeTask;
  const { fault, since } = result;

  if (task === 'health-check') {
    flight.check = { at: since, fault: fault && `health-check ${fault}` };
  } else if (flight.stage !== task) {
    return;
  } else if (task === 'cordon') {
    flight.stage = 'queued';
  } else if (fault === undefined) {
    const drains = task === 'before-worker' && needsDrain(unit, scope);
    const next = drains ? 'drain' : 'ready';
    Object.assign(
      flight,
      task === 'after-worker' ? { stage: 'verify' } : { stage: next, at: state.now },
    );
  } else if (task === 'drain') {
    const { roll } = scope;
    roll.blocked[unit.id] = { tries: (roll.blocked[unit.id]?.tries ?? 0) + 1, why: fault };
    roll.flights = roll.flights.filter((other) => other !== flight);
    journal.warn(`Worker ${unit.id} could not be drained, and is left as it is for now. ${fault}`);
  } else {
    journal.fail({
      reason: 'hook-failed',
      message: `${task} for ${nameOf(unit.id, scope.view)} ${fault}\nCorrect that, then run the workflow again, which runs the hook again.`,
    });
  }
}

export function inspected(clusterId: string, inspection: Inspection, draft: Draft): void {
  const { state, policy, journal } = draft;
  state.inspections = new Map(state.inspections).set(clusterId, inspection);
  const scope = scopeOf(state, policy, clusterId);
  if (!scope || !state.facts.approves) return;
  for (const hazard of inspection.hazards) journal.warn(`In ${scope.view.name}: ${hazard}`);
  const { limit } = headroomOf(scope);
  for (const queue of scope.view.queues ?? []) {
    if (queue.limit >= limit) continue;
    journal.note(
      `max-unavailable allows ${limit} workers of ${scope.view.name}, but the cloud upgrades only ${queue.limit} at once under ${queue.name}, so no more are drained. ${queue.howToRaise}`,
    );
  }
}
