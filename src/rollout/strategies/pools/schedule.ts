import type { PoolsRequest, PoolsView, PoolUnit } from '../../model/cluster.js';
import { targetOf, type ClusterScope } from '../../model/goal.js';
import { activeUpgrades, nodesLeftIn } from '../../model/status.js';
import { findUnreadyWorkloads } from '../../model/workload-health.js';
import { nextControlPlaneActions, takesNoRequests } from '../common/control-plane.js';
import { neverFits } from '../common/obstacles.js';
import type { Action } from '../common/strategy.js';
import { candidatesOf } from '../common/upgrades.js';

export type PoolsScope = ClusterScope<PoolsView>;

/** One pool goes at a time, after the master and the pools' settings. */
export function nextPoolActions(scope: PoolsScope): Action<PoolsRequest>[] {
  if (takesNoRequests(scope)) return [];
  const controlPlane = nextControlPlaneActions(scope);
  if (controlPlane) return controlPlane;
  const unit = activeUpgrades(scope.roll).length === 0 && choosePool(scope);
  // A pool whose upgrade failed may be what the workloads lack.
  if (!unit || (!isRetry(unit, scope) && findUnreadyWorkloads(scope))) return [];
  const request = { kind: 'upgrade-pool', unit, version: targetOf(unit, scope) } as const;
  return [{ kind: 'send', request, windowTime: windowTimeFor(unit, scope) }];
}

function isRetry({ id, condition }: PoolUnit, { roll }: PoolsScope): boolean {
  return condition === 'failed' || roll.failedWorkers?.includes(id) === true;
}

/** A pool whose upgrade failed goes first, and otherwise the largest. */
export function choosePool(scope: PoolsScope): PoolUnit | undefined {
  const candidates = candidatesOf(scope, ({ nodes }) => nodes.total);
  const unit = candidates.find(({ condition }) => condition === 'failed') ?? candidates[0];
  return unit?.condition === 'busy' ? undefined : unit;
}

/** With the pace of the goal's settings, where it has one. */
export function estimatePool(unit: PoolUnit, { roll, view }: PoolsScope): number {
  const wanted = roll.goal.settings.find(({ pool, pace }) => pool === unit.pool && pace);
  const { atOnce, extra } = wanted?.pace ?? unit.pace;
  return Math.ceil(nodesLeftIn([unit]) / atOnce) * view.usual.worker + extra;
}

/** A pool that no opening could hold has to start some time, so it needs room for one node. */
export function windowTimeFor(unit: PoolUnit, scope: PoolsScope): number {
  const whole = estimatePool(unit, scope);
  return neverFits(whole, scope) ? scope.view.usual.worker : whole;
}
