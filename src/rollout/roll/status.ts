import type { Unit } from '../model/cluster.js';
import {
  exemptionOf,
  isBehind,
  masterIsBehind,
  settingsDue,
  type ClusterScope,
} from '../model/goal.js';
import type { GroupTally } from '../model/summary.js';
import { sum } from '../model/text.js';
import { surgeOf } from '../surge/pools.js';
import { groupsOf, idsInFlight, inGroup } from './capacity.js';
import { subjectOf } from './flight.js';

/** Counts the workers of every pool that the rollout answers for. A surge's extra ones do not count. */
export function tallyByGroup(scope: ClusterScope): GroupTally[] {
  const unfinished = new Set(unfinishedUnits(scope));
  return groupsOf(scope)
    .filter(({ pool }) => !exemptionOf(pool, scope))
    .map(({ pool, zone, present, missing }) => {
      const flights = scope.roll.flights.filter(inGroup({ pool, zone }));
      const open = present.filter((unit) => unfinished.has(unit));
      const failed = flights.filter(({ failure }) => failure).length;
      const surge = surgeOf(pool, scope.roll);
      if (surge) {
        const remaining = Math.max(0, surge.base - (present.length - open.length));
        return {
          pool,
          zone,
          total: surge.base,
          remaining,
          failed,
          underWay: Math.min(remaining, surge.size - surge.base) - failed,
        };
      }
      const absent = missing + flights.filter((one) => !subjectOf(one, scope.view.units)).length;
      return {
        pool,
        zone,
        total: absent + sum(present, (unit) => unit.workers?.total ?? 1),
        remaining:
          absent + sum(open, ({ workers }) => (workers ? workers.total - workers.done : 1)),
        failed,
        underWay: flights.length - failed,
      };
    });
}

function unfinishedUnits(scope: ClusterScope): Unit[] {
  const inFlight = idsInFlight(scope.roll);
  return scope.view.units.filter(
    (unit) =>
      unit.condition !== 'leaving' &&
      !exemptionOf(unit.pool, scope) &&
      (unit.condition !== 'up' ||
        unit.cordon === 'ours' ||
        inFlight.has(unit.id) ||
        isBehind(unit, scope)),
  );
}

/** The master is at the goal and every worker is done. */
export function isFinished(scope: ClusterScope): boolean {
  const { view } = scope;
  return (
    view.master.state === 'ready' &&
    !view.nodesProblem &&
    !hasWork(scope) &&
    !isUnderWay(scope) &&
    unfinishedUnits(scope).length === 0 &&
    tallyByGroup(scope).every(({ remaining }) => remaining === 0) &&
    [...lingering(scope), ...zonesWithoutIngress(scope)].length === 0
  );
}

/** Whether the action has anything to send, as opposed to something to wait for. */
export function hasWork(scope: ClusterScope): boolean {
  return (
    masterIsBehind(scope) ||
    settingsDue(scope).length > 0 ||
    scope.view.units.some((unit) => isBehind(unit, scope))
  );
}

/** Something that the action has begun has neither ended nor failed. */
export function isUnderWay({ roll }: ClusterScope): boolean {
  return (
    Boolean(roll.masterRequest ?? roll.poolRequest) ||
    roll.surges.length > 0 ||
    roll.flights.some((flight) => !flight.failure)
  );
}

/** Clusters roll one after another, but one that is merely unwell does not hold up the rest. */
export function currentScope(scopes: readonly ClusterScope[]): ClusterScope | undefined {
  const open = scopes.filter((scope) => !isFinished(scope));
  return (
    open.find(isUnderWay) ??
    open.find(({ roll }) => roll.upgraded > 0 || roll.flights.length > 0) ??
    open.find(hasWork) ??
    open[0]
  );
}

/** Old workers on their way out of a pool that stays, or that the provider's loop would still upgrade. */
export function lingering(scope: ClusterScope): Unit[] {
  const { roll, view } = scope;
  const stays = ({ pool, zone }: Unit) =>
    view.pools.some(({ name, sizes }) => name === pool && zone in sizes);
  return view.units.filter(
    (unit) =>
      unit.condition === 'leaving' &&
      ((roll.goal.patches && unit.providerWouldRoll) ||
        (stays(unit) && isBehind({ ...unit, condition: 'up' }, scope))),
  );
}

/** New zones that lack a kind of load balancer which the other zones have. */
export function zonesWithoutIngress({ roll, view }: ClusterScope): string[] {
  const zonal = (view.loadBalancers ?? []).filter(({ zone }) => zone !== undefined);
  return roll.newZones.filter(
    (zone) =>
      view.pools.some((pool) => zone in pool.sizes) &&
      zonal.some(({ kind }) => !zonal.some((other) => other.kind === kind && other.zone === zone)),
  );
}

/** The end of a pause that the cloud makes on purpose, such as a soak. */
export function restEndOf(scope: ClusterScope, now: number): number | undefined {
  const { view } = scope;
  const { until = 0 } = view.master.soak ?? {};
  if (until > now && hasWork(scope)) return until;
  return view.units.find(({ restsUntil = 0 }) => restsUntil > now)?.restsUntil;
}
