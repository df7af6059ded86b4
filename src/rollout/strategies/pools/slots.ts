import { idsOf, type PoolsView, type PoolUnit } from '../../model/cluster.js';
import { unitsDue, type ClusterScope } from '../../model/goal.js';
import { mostPoolsAtOnce, type Policy } from '../../model/policy.js';
import type { Roll } from '../../model/progress.js';
import { activeUpgrades } from '../../model/status.js';
import { count, union } from '../../model/text.js';
import { isOut, type Upgrade } from '../../model/upgrades.js';
import { formatVersion, minorOf } from '../../model/version.js';
import type { RequestEvent } from '../common/strategy.js';
import { isHeldByFailures } from '../common/upgrades.js';

// How many pools may go at once: by `parallel-pools`, by the canary, and by what the cloud takes.

export type PoolsScope = ClusterScope<PoolsView>;

/** A canary counts only for the minor that it got. */
export function canaryOf({ roll, view }: PoolsScope): Roll['canary'] {
  const of = formatVersion(minorOf(view.master.version));
  return roll.canary.of === of ? roll.canary : { of, passed: 0 };
}

export function slotsAfter(passed: number, policy: Policy): number {
  return passed < policy.canary ? 1 : mostPoolsAtOnce(policy);
}

/** The pools of `upgrades`, and any other that the cloud is working on. */
export function poolsInSlots(
  { roll, view }: PoolsScope,
  upgrades: readonly Upgrade[] = activeUpgrades(roll),
): string[] {
  const busy = view.busyWith ? view.units.filter(({ condition }) => condition === 'busy') : [];
  return union(
    upgrades.map(({ unit }) => unit),
    idsOf(busy),
  );
}

/** Work that no pool of the view shows takes a slot too. */
function slotsTaken(scope: PoolsScope, upgrades: readonly Upgrade[]): number {
  return Math.max(poolsInSlots(scope, upgrades).length, scope.view.busyWith ? 1 : 0);
}

/** How many pools the cloud is working on. One that is in its gates is nothing to the cloud. */
function loadOf(scope: PoolsScope): number {
  return slotsTaken(scope, scope.roll.upgrades.filter(isOut));
}

export function isRetry({ id, condition }: PoolUnit, { roll }: PoolsScope): boolean {
  return condition === 'failed' || roll.failedWorkers?.includes(id) === true;
}

export function whyNoSlotFor(unit: PoolUnit, scope: PoolsScope): string | undefined {
  const { roll, policy, now } = scope;
  const { putOff } = roll;
  if (putOff && now < putOff.until && loadOf(scope) >= putOff.beside)
    return 'the cloud has refused to take another pool at the same time';
  // Pools that failed together are tried again one by one. Those in their gates may be waiting for that.
  if (mostPoolsAtOnce(policy) > 1 && isRetry(unit, scope) && haveTooManyFailed(scope))
    return loadOf(scope) === 0 ? undefined : 'pools that failed are tried again one at a time';
  const slots = slotsAfter(roll.canary.passed, policy);
  if (slotsTaken(scope, activeUpgrades(roll)) < slots) return undefined;
  return slots < mostPoolsAtOnce(policy)
    ? 'the canary has to pass first'
    : `parallel-pools allows ${count(slots, 'pool')} at a time`;
}

/** With the failures that only the cloud remembers. */
function haveTooManyFailed(scope: PoolsScope): boolean {
  const failed = unitsDue(scope).filter(({ condition }) => condition === 'failed');
  const failedWorkers = union(scope.roll.failedWorkers, idsOf(failed));
  return isHeldByFailures({ ...scope, roll: { ...scope.roll, failedWorkers } });
}

/**
 * No cloud says how many pools it takes at once. After a "busy" beside other pools, the next request
 * waits for one of them to end. The cause may be another, so it is also tried at doubling intervals.
 * The request that was answered must not be in the scope's record.
 */
export function putOffAfter(answer: RequestEvent['answer'], scope: PoolsScope): Roll['putOff'] {
  const { roll, policy, now } = scope;
  const { putOff } = roll;
  const beside = loadOf(scope);
  if (answer === 'accepted' && putOff && beside >= putOff.beside) return undefined;
  if (answer !== 'busy' || beside === 0) return putOff;
  const times = (putOff?.times ?? 0) + 1;
  return { beside, times, until: now + 2 * policy.pollInterval * 2 ** times };
}
