import { currentOffer, masterIsBehind, unitsDue, type ClusterScope } from '../model/goal.js';
import { listOf } from '../model/text.js';
import { describeWaveWait } from '../surge/trouble.js';
import { groupsOf, idsInFlight, isServing } from './capacity.js';
import { subjectOf } from './flight.js';
import { findClosedGate } from './gates.js';
import { isHeldByFailures } from './hold.js';
import { describeOutage } from './outage.js';
import { DRAIN_TRIES } from './schedule.js';
import { hasWork, lingering, restEndOf, zonesWithoutIngress } from './status.js';

/** Why nothing starts on this cluster. */
export function describeWait(scope: ClusterScope, now: number): string {
  const { roll, view } = scope;
  const active = roll.flights.filter((flight) => !flight.failure);
  const restEnd = restEndOf(scope, now);
  if (roll.masterRequest || view.master.state === 'busy') return `the master of ${view.name}`;
  if (view.master.state !== 'ready') return `the master of ${view.name} (${view.master.detail})`;
  if (view.nodesProblem) return `the nodes of ${view.name} (${view.nodesProblem})`;
  if (view.master.soak && hasWork(scope)) return view.master.soak.detail;
  if (restEnd) return `the soak in ${view.name}, which ends at ${new Date(restEnd).toISOString()}`;
  const wave = active.every(({ role }) => role === 'retiring') && describeWaveWait(scope);
  if (wave) return wave;
  if (active.length > 0) {
    const gateOf = (flight: (typeof active)[number]) =>
      flight.stage === 'verify'
        ? (findClosedGate(flight, subjectOf(flight, view.units), scope) ??
          flight.check?.fault?.split('\n')[0])
        : undefined;
    return listOf(active.map((flight) => [flight.unit, gateOf(flight)].filter(Boolean).join(': ')));
  }
  const forMaster = describeMasterWait(scope);
  if (forMaster) return forMaster;
  if (view.master.blocksWorkers && hasWork(scope))
    return `a newer master (${view.master.blocksWorkers})`;
  if (view.busyWith) return `${view.name} to finish ${view.busyWith}`;
  const outage = describeOutage(scope);
  if (outage) return outage;
  const lists = {
    'workers whose upgrade failed earlier:': isHeldByFailures(scope)
      ? (roll.failedWorkers ?? [])
      : [],
    [`workers of ${view.name} that are down:`]: describeOthersDown(scope, false),
    'the deletion of': lingering(scope).map(({ id, detail }) => `${id} (${detail})`),
    'the load balancers of the new zone': zonesWithoutIngress(scope),
    'an upgrade of':
      view.pacedBy === 'terraform'
        ? unitsDue(scope).map(({ id, detail }) => `${id} (${detail})`)
        : [],
  };
  for (const [words, items] of Object.entries(lists))
    if (items.length > 0) return `${words} ${listOf(items)}`;
  return unitsDue(scope).some((unit) => !currentOffer(unit, view))
    ? `the cloud to offer the master's version to the workers of ${view.name}`
    : `the cloud to take requests for ${view.name}`;
}

/** What keeps a master from moving when its workers are ready for that. */
export function describeMasterWait(scope: ClusterScope): string | undefined {
  const { roll, view } = scope;
  const { awaits, wasPostponed } = view.master;
  const isRetrying = wasPostponed && roll.masterCancelledSince !== undefined;
  const wait = awaits ?? (isRetrying ? `another try at the master of ${view.name}` : undefined);
  return wait && masterIsBehind(scope) && unitsDue(scope).length === 0 ? wait : undefined;
}

export function describeOthersDown(scope: ClusterScope, exceptBlocked: boolean): string[] {
  const inFlight = idsInFlight(scope.roll);
  const isBlocked = (id: string) =>
    exceptBlocked && (scope.roll.blocked[id]?.tries ?? 0) >= DRAIN_TRIES;
  return groupsOf(scope).flatMap(({ pool, zone, present, missing }) => [
    ...present
      .filter((unit) => !isServing(unit) && !inFlight.has(unit.id) && !isBlocked(unit.id))
      .map(({ id, cordon, detail }) => `${id} (${cordon ? 'cordoned' : detail})`),
    ...(missing > 0 ? [`${missing} missing from pool ${pool} in ${zone}`] : []),
  ]);
}
