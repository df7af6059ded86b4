import type { ClusterView } from '../../model/cluster.js';
import type { Problem } from '../../model/failure.js';
import type { ClusterScope } from '../../model/goal.js';
import { groupsOf, idsUnderWay, isServing, type Cordonable } from '../../model/groups.js';
import { isUnderWay } from '../../model/status.js';
import { count, listOf, union } from '../../model/text.js';
import { successorOf } from '../../model/upgrades.js';

/** More units have failed, or may have, than `max-failures` allows. Only they may be touched. */
export function isHeldByFailures({ roll, policy }: ClusterScope): boolean {
  const failed = roll.upgrades.flatMap((one) => ((one.failure ?? one.mustPass) ? one.unit : []));
  const units = union(failed, roll.failedWorkers, roll.unproven);
  return units.length > policy.maxFailures;
}

/** Fails the rollout once more upgrades have failed than `max-failures` allows, or nothing else can go. */
export function describeFailures(
  { roll, view, policy }: ClusterScope,
  isStuck: boolean,
): Problem | undefined {
  const failed = roll.upgrades.flatMap((upgrade) => {
    const { unit, pool, failure } = upgrade;
    const successor = successorOf(upgrade);
    const name = successor ? `${successor}, which replaces ${unit},` : unit;
    return failure
      ? { ...failure, text: `${name === pool ? name : `${name} in ${pool}`}: ${failure.text}` }
      : [];
  });
  const total = failed.length + roll.retries;
  const [first] = failed;
  if (!first || (total <= policy.maxFailures && !isStuck)) return undefined;
  return {
    reason: first.reason,
    message: `${count(total, 'upgrade')} in ${view.name} failed, with max-failures at ${policy.maxFailures}. ${listOf(
      failed.map(({ text }) => text),
      5,
    )}. Nothing more was started. Repair or replace what failed, then run the workflow again. Until then, later runs apply their other changes and upgrade no other worker.`,
  };
}

/** Nothing is going to change by itself. The units in `except` are known to be down. */
export function hasNothingToWaitFor(scope: ClusterScope, except: readonly string[] = []): boolean {
  const { roll, view, now } = scope;
  return (
    !isUnderWay(scope) &&
    view.master.state === 'ready' &&
    !view.nodesProblem &&
    now >= roll.retryAt &&
    describeOthersDown(scope, except).length === 0
  );
}

/** The units that are down for a reason other than the action's own upgrades. */
export function describeOthersDown(
  scope: ClusterScope<ClusterView<Cordonable>>,
  except: readonly string[] = [],
): string[] {
  const underWay = idsUnderWay(scope.roll);
  return groupsOf(scope).flatMap(({ pool, zone, present, missing }) => [
    ...present
      .filter((unit) => !isServing(unit) && !underWay.has(unit.id) && !except.includes(unit.id))
      .map(({ id, cordon, detail }) => `${id} (${cordon ? 'cordoned' : detail})`),
    ...(missing > 0 ? [`${missing} missing from pool ${pool} in ${zone}`] : []),
  ]);
}
