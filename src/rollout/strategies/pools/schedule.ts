import { isEqual, sortBy } from 'es-toolkit';
import type { PoolsRequest, PoolUnit } from '../../model/cluster.js';
import { isBehind, pinOf, settingsSentWith, targetOf } from '../../model/goal.js';
import { idsUnderWay } from '../../model/groups.js';
import { activeUpgrades, nodesLeftIn } from '../../model/status.js';
import { sum } from '../../model/text.js';
import { nextAddOnActions } from '../common/add-ons.js';
import { nextControlPlaneActions, whyNoRequests } from '../common/control-plane.js';
import { neverFits } from '../common/obstacles.js';
import type { Action } from '../common/strategy.js';
import { candidatesOf, isHeldByFailures, UNPROVEN } from '../common/upgrades.js';
import { needsTimeToRecover } from './gates.js';
import { isRetry, poolsInSlots, whyNoSlotFor, type PoolsScope } from './slots.js';
import { keepsResumeBack, poolsWithMaster } from './with-master.js';

/**
 * The master, its add-ons and the pools' settings come first. Each decision asks for one pool, and
 * the next follows once the cloud has answered. So pools start in order, and each on a fresh read.
 */
export function nextPoolActions(scope: PoolsScope): Action<PoolsRequest>[] {
  const { view } = scope;
  if (whyNothingIsSent(scope)) return [];
  const controlPlane = nextAddOnActions(scope) ?? nextControlPlaneActions(scope);
  if (controlPlane) return view.busyWith ? [] : controlPlane.map((one) => addPools(one, scope));
  const unit = choosePool(scope);
  if (!unit || whyPoolWaits(unit, scope)) return [];
  const [version, settings] = [targetOf(unit, scope), settingsSentWith(unit, scope)];
  const isPinned = isEqual(version, pinOf(unit.pool, scope));
  const request = { kind: 'upgrade-pool', unit, version, isPinned, settings } as const;
  return [{ kind: 'send', request, windowTime: windowTimeFor(unit, scope) }];
}

export function whyNoPoolStarts(scope: PoolsScope): string | undefined {
  const underWay = idsUnderWay(scope.roll);
  const isLeft = (one: PoolUnit) => !underWay.has(one.id) && isBehind(one, scope);
  if (!scope.view.units.some(isLeft)) return undefined;
  const unit = choosePool(scope);
  const ofFailures = isHeldByFailures(scope) ? UNPROVEN : undefined;
  return whyNothingIsSent(scope) ?? (unit ? whyPoolWaits(unit, scope) : ofFailures);
}

function whyNothingIsSent(scope: PoolsScope): string | undefined {
  const { roll, view } = scope;
  const busyWith = view.takesMorePools ? undefined : view.busyWith;
  const first = activeUpgrades(roll).find((upgrade) => keepsResumeBack(upgrade, scope));
  return (
    whyNoRequests({ ...scope, view: { ...view, busyWith } }) ??
    (first && `pool ${first.unit} has to pass its checks first`)
  );
}

function whyPoolWaits(unit: PoolUnit, scope: PoolsScope): string | undefined {
  const why = whyNoSlotFor(unit, scope);
  // A pool whose upgrade failed may be what the workloads lack.
  if (why ?? isRetry(unit, scope)) return why;
  return needsTimeToRecover(scope)
    ? 'upgraded pools and the workloads have to be healthy first'
    : undefined;
}

/** The cloud takes the pools of such a request in turn. */
function addPools(action: Action<PoolsRequest>, scope: PoolsScope): Action<PoolsRequest> {
  const units = poolsWithMaster(scope);
  if (action.request.kind !== 'upgrade-master' || units.length === 0) return action;
  const { master } = scope.view.usual;
  const whole = master + sum(units, (unit) => estimatePool(unit, scope));
  const windowTime = neverFits(whole, scope) ? master : whole;
  const pools = units.map((unit) => ({ unit, settings: settingsSentWith(unit, scope) }));
  return { ...action, request: { ...action.request, pools }, windowTime };
}

/** Pools whose upgrade failed go first, then those that the platform marks, and then the largest. */
export function orderOfPools(scope: PoolsScope): PoolUnit[] {
  const candidates = candidatesOf(scope, ({ nodes }) => nodes.total);
  return sortBy(
    candidates.filter(({ needsManualRepair }) => !needsManualRepair),
    [({ condition }) => condition !== 'failed', ({ goesFirst }) => !goesFirst],
  );
}

/** A pool that is busy with other work keeps its turn, unless it has a slot for that. */
function choosePool(scope: PoolsScope): PoolUnit | undefined {
  const inSlots = poolsInSlots(scope);
  const unit = orderOfPools(scope).find(({ id }) => !inSlots.includes(id));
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
