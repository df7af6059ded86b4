import { isStaying, type PoolUnit } from '../../model/cluster.js';
import {
  describeHold,
  masterIsBehind,
  masterTakesPools,
  pinOf,
  showVersion,
  type ClusterScope,
} from '../../model/goal.js';
import type { Upgrade } from '../../model/upgrades.js';
import { obstacle } from '../common/obstacles.js';
import { findClosedGate } from '../common/stages.js';
import type { Obstacle } from '../common/strategy.js';
import { mayBeDisturbedByOthers } from './gates.js';
import type { PoolsScope } from './slots.js';

// A cloud may refuse to move a master alone. One request then upgrades the master and every pool.

/** The pools whose nodes the master's next request would replace. */
export function poolsWithMaster(scope: PoolsScope): PoolUnit[] {
  const units = scope.view.units.filter(isStaying);
  if (masterTakesPools(scope)) return units;
  return scope.view.master.isResumable ? units.filter((unit) => unit.isUnfinished) : [];
}

/** The master's timeout then stands for those of the pools that it has yet to finish. */
export function waitsForMaster({ roll, view: { master } }: ClusterScope): boolean {
  return (
    master.isResumable === true || (master.state === 'busy' && roll.masterRequest !== undefined)
  );
}

/**
 * A pool in its gates has to pass before a resume takes down more nodes, unless it only lacks pods
 * that the unfinished pools may be keeping from it.
 */
export function keepsResumeBack(upgrade: Upgrade, scope: PoolsScope): boolean {
  if (!scope.view.master.isResumable || upgrade.stage !== 'verify') return false;
  return !findClosedGate(upgrade, scope) || !mayBeDisturbedByOthers(upgrade, scope);
}

/** No request for the master may upgrade a pool that has to stay as it is. */
export function findPoolsInTheWay(scope: PoolsScope): Obstacle[] {
  const { roll, view } = scope;
  const isDue = view.master.isResumable === true || masterIsBehind(scope);
  if (!isDue || roll.masterRequest || roll.awaitsApply) return [];
  const takesAll = masterTakesPools(scope);
  const risk = takesAll
    ? `the cloud moves the master of ${view.name} only together with every pool`
    : `a request for the master of ${view.name} would resume its unfinished upgrade`;
  return view.units
    .filter((unit) => isStaying(unit) && (takesAll || unit.isUnfinished))
    .flatMap((unit) => {
      const [cause, remedy] = whyItStays(unit, scope) ?? [];
      if (!cause || !remedy) return [];
      return obstacle('roll', `${cause}, and ${risk}. ${remedy}, then run the workflow again.`);
    });
}

function whyItStays(unit: PoolUnit, scope: PoolsScope): [string, string] | undefined {
  const { roll, view, policy } = scope;
  const pool = `Pool ${unit.id} of ${view.name}`;
  if (unit.isHeld) return [describeHold(unit, view), 'Remove the label'];
  if (policy.pools.get(unit.pool)?.skip) return [`${pool} is skipped in pools`, 'Stop skipping it'];
  if (unit.needsManualRepair && view.master.isResumable)
    return [`${pool} has the state "${unit.detail}"`, 'Repair it'];
  const { master: goal = [], pins } = roll.goal;
  const pin = masterTakesPools(scope) ? pinOf(unit.pool, scope) : undefined;
  if (!pin || pin.every((part, index) => part === goal[index])) return undefined;
  return pins.some((one) => one.pool === unit.pool && one.isSpared)
    ? [`${pool} is to be rebuilt, deleted or left out`, 'Merge the version separately from that']
    : [`${pool} is pinned to ${showVersion(pin, view)}`, `Set it to ${showVersion(goal, view)}`];
}
