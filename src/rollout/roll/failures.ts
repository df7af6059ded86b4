import type { Problem } from '../model/failure.js';
import { unitsDue, type ClusterScope } from '../model/goal.js';
import { count, listOf } from '../model/text.js';
import { isOfSurge } from './flight.js';
import { nextActions } from './next.js';
import { DRAIN_TRIES } from './schedule.js';
import { isUnderWay } from './status.js';
import { describeOthersDown } from './waits.js';

/** Fails when too many workers have, or when only failed or blocked ones are left. */
export function findWorkerFailure(scope: ClusterScope, now: number): Problem | undefined {
  const { roll, policy, view } = scope;
  const failed = roll.flights.flatMap(({ unit, successor, pool, failure }) =>
    failure
      ? [{ unit: successor ? `${successor}, which replaces ${unit},` : unit, pool, ...failure }]
      : [],
  );
  const awaited = roll.surges.length > 0 ? view.units : unitsDue(scope);
  const blocked = awaited.flatMap(({ id }) => {
    const block = roll.blocked[id];
    return block && block.tries >= DRAIN_TRIES ? [`${id}: ${block.why}`] : [];
  });
  if (failed.length + blocked.length === 0) return undefined;
  // No pool shrinks while a new worker is bad or an old one is not empty, so a wave tolerates neither.
  const isStuck =
    roll.surges.length > 0
      ? roll.flights.some((flight) => flight.failure && isOfSurge(flight)) ||
        (blocked.length > 0 &&
          roll.flights.every((flight) => flight.failure ?? flight.stage === 'ready'))
      : !isUnderWay(scope) &&
        view.master.state === 'ready' &&
        !view.nodesProblem &&
        now >= roll.retryAt &&
        describeOthersDown(scope, blocked.length > 0).length === 0 &&
        nextActions(scope, now).length === 0;
  const total = failed.length + roll.retries;
  const [first] = failed;
  if (first && (total > policy.maxFailures || isStuck)) {
    const list = failed.map(
      ({ unit, pool, text }) => `${unit === pool ? unit : `${unit} in ${pool}`}: ${text}`,
    );
    return {
      reason: first.reason,
      message: `${count(total, 'upgrade')} in ${view.name} failed, with max-failures at ${policy.maxFailures}. ${listOf(list, 5)}. Nothing more was started. Repair or replace what failed, then run the workflow again. Until then, later runs apply their other changes and upgrade no other worker.`,
    };
  }
  if (!isStuck) return undefined;
  return {
    reason: 'drain-blocked',
    message: `${count(blocked.length, 'worker')} of ${view.name} could not be drained in ${DRAIN_TRIES} tries, and stayed untouched.\n${blocked.slice(0, 5).join('\n')}\nThen run the workflow again.`,
  };
}
