import type { Unit } from '../model/cluster.js';
import type { ClusterScope } from '../model/goal.js';
import { poolPolicy } from '../model/policy.js';
import type { Upgrade } from '../model/progress.js';
import { duration, listOf } from '../model/text.js';
import { failFlight, type Tracking } from './requests.js';

/** Whether the user asks for more of an upgraded worker than that the cloud calls it healthy. */
export function hasGates(pool: string, { policy }: ClusterScope): boolean {
  const { hooks, soak } = poolPolicy(policy, pool);
  return Boolean(hooks['after-worker'] ?? hooks['health-check']) || soak > 0;
}

/** Only those that have been seen healthy count: the rest were broken before the roll. */
export function findBrokenIngress(
  alsoOwed: readonly string[],
  { roll, view }: ClusterScope,
): string[] {
  const owed = [...roll.ingress, ...alsoOwed];
  return (view.loadBalancers ?? []).flatMap(({ id, state }) =>
    state === 'unhealthy' && owed.includes(id) ? id : [],
  );
}

/** What keeps an upgraded worker's slot taken, apart from the health check and the soak. */
export function findClosedGate(
  flight: Upgrade,
  subject: Unit | undefined,
  scope: ClusterScope,
): string | undefined {
  if (!subject) return 'its worker is gone';
  if (subject.condition !== 'up') return `${subject.id} reads "${subject.detail}"`;
  if (scope.view.nodesProblem) return scope.view.nodesProblem;
  if (subject.cordon === 'ours') return `${subject.id} is still cordoned`;
  // Once ingress has been back, a worker that went down later answers for it.
  const isOthersTurn =
    flight.sawIngress && scope.roll.flights.some((other) => !other.sawIngress && !other.failure);
  const down = isOthersTurn ? [] : findBrokenIngress(flight.brokenIngress ?? [], scope);
  return down.length > 0 ? `ingress has not recovered: ${listOf(down)}` : undefined;
}

export function soakOf(flight: Upgrade, { view, policy }: ClusterScope): number {
  return view.pacedBy === 'action' && !flight.skipsSoak ? poolPolicy(policy, flight.pool).soak : 0;
}

/** The health check runs until it passes, and once more at the end of the soak. */
export function healthCheckIsDue(flight: Upgrade, scope: ClusterScope, now: number): boolean {
  const { healthySince, check } = flight;
  if (!poolPolicy(scope.policy, flight.pool).hooks['health-check']) return false;
  if (healthySince === undefined)
    return now >= (check?.at ?? 0) + (check ? scope.policy.pollInterval : 0);
  const soakEnd = healthySince + soakOf(flight, scope);
  return now >= soakEnd && (check?.at ?? 0) < soakEnd;
}

/** Whether the slot is free. Fails the flight once it has been unhealthy for too long. */
export function passGates(flight: Upgrade, subject: Unit | undefined, tracking: Tracking): boolean {
  const { policy, now } = tracking;
  const { hooks, workerTimeout } = poolPolicy(policy, flight.pool);
  const closedGate = findClosedGate(flight, subject, tracking);
  if (closedGate) flight.check = undefined;
  else flight.sawIngress = true;
  const fault = closedGate ?? flight.check?.fault;
  const soak = soakOf(flight, tracking);
  if (flight.owesCheck && !hooks['health-check']) {
    const text =
      'it failed a health-check earlier, and this run has none. Give this workflow a health-check';
    failFlight(flight, 'unhealthy', text, tracking);
    return false;
  }
  if (flight.check?.fault) flight.owesCheck = 'own';
  else if (flight.check) delete flight.owesCheck;
  if (fault) {
    flight.healthySince = undefined;
    if (now - Math.max(flight.upAt ?? now, flight.movedAt ?? 0) > workerTimeout + soak) {
      failFlight(
        flight,
        'unhealthy',
        `after the worker-timeout of ${duration(workerTimeout)}, ${fault}`,
        tracking,
      );
    }
    return false;
  }
  if (flight.stage !== 'verify' || (hooks['health-check'] && !flight.check)) return false;
  flight.healthySince ??= flight.check?.at ?? now;
  const soakEnd = flight.healthySince + soak;
  return (flight.check?.at ?? now) >= soakEnd;
}
