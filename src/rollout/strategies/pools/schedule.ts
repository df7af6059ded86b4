import { targetOf, unitsDue, type ClusterScope } from '../../model/goal.js';
import { subjectOf } from '../../model/groups.js';
import { nodesLeftIn } from '../../model/status.js';
import { isPreparing, type Upgrade } from '../../model/upgrades.js';
import type { PoolsRequest, PoolsView, PoolUnit } from '../../model/views.js';
import { nextControlPlaneActions, takesNoRequests } from '../common/control-plane.js';
import { withdrawIfHeld } from '../common/failures.js';
import { neverFits } from '../common/obstacles.js';
import type { Action } from '../common/strategy.js';
import { candidatesOf, whileWindowIsOpen, whyNotDue } from '../common/upgrades.js';
import type { PoolsEvent } from './reducer.js';

type PoolsScope = ClusterScope<PoolsView>;
type PoolsAction = Action<PoolsRequest, PoolsEvent>;

/** One pool goes at a time, after the master and the pools' settings. */
export function nextPoolActions(scope: PoolsScope, now: number): PoolsAction[] {
  const { roll } = scope;
  const chosen = roll.upgrades.filter(isPreparing);
  const withdrawal = withdrawIfHeld(chosen, scope);
  if (withdrawal) return [withdrawal];
  if (takesNoRequests(scope, now)) return [];
  const controlPlane = nextControlPlaneActions(scope);
  if (controlPlane) return controlPlane;
  if (chosen.length > 0) return chosen.map((upgrade) => request(upgrade, scope));
  const unit = roll.upgrades.every(({ failure }) => failure) && choosePool(scope);
  return unit ? [{ kind: 'begin-pool', unit, needs: windowTimeFor(unit, scope, now) }] : [];
}

function request(upgrade: Upgrade, scope: PoolsScope): PoolsAction {
  const unit = subjectOf(upgrade, scope.view);
  const why = whyNotDue(unit, new Set(unitsDue(scope)), scope);
  if (!unit || why) return { kind: 'withdraw', unit: upgrade.unit, why: why ?? '' };
  const version = targetOf(unit, scope);
  return {
    kind: 'send',
    request: { kind: 'upgrade-pool', unit, version },
    ...whileWindowIsOpen(unit.id),
  };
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
export function windowTimeFor(unit: PoolUnit, scope: PoolsScope, now: number): number {
  const whole = estimatePool(unit, scope);
  return neverFits(whole, scope.policy, now) ? scope.view.usual.worker : whole;
}
