import type { Unit } from '../model/cluster.js';
import type { ClusterScope } from '../model/goal.js';
import { poolPolicy, type HookName } from '../model/policy.js';
import type { Upgrade } from '../model/progress.js';
import { idsInFlight } from './capacity.js';
import { isPreparing, subjectOf } from './flight.js';
import { findClosedGate, healthCheckIsDue } from './gates.js';

/** Work on one worker that runs beside the window. `flight` is the id that its flight began with. */
export type NodeTask = {
  readonly flight: string;
  readonly unit: Unit;
  readonly since: number;
  readonly until: number;
} & ({ readonly task: 'cordon' | 'drain' } | { readonly task: HookName; readonly script: string });

export function timerOf(task: NodeTask['task'], flight: string): string {
  return `${task} ${flight}`;
}

/** The chore that each flight's stage calls for. */
export function choresOf(scope: ClusterScope, now: number): NodeTask[] {
  return scope.roll.flights.flatMap((flight) => {
    const unit = subjectOf(flight, scope.view.units);
    return (unit && !flight.failure && choreOf(flight, unit, scope, now)) || [];
  });
}

function choreOf(
  flight: Upgrade,
  unit: Unit,
  scope: ClusterScope,
  now: number,
): NodeTask | undefined {
  const { hooks, workerTimeout } = poolPolicy(scope.policy, flight.pool);
  const timed = (task: NodeTask['task'], from: number, timeout: number) => {
    const spent = scope.roll.timeSpent?.[timerOf(task, flight.unit)] ?? 0;
    return { flight: flight.unit, unit, since: now, until: Math.min(from, now - spent) + timeout };
  };
  const hook = (task: HookName, from: number) => ({
    ...timed(task, from, workerTimeout),
    task,
    script: hooks[task] ?? '',
  });
  switch (flight.stage) {
    case 'before-worker':
      // A worker whose node is unknown would be taken for one that needs no drain.
      if (scope.view.nodesProblem) return undefined;
      return hook(flight.stage, flight.at);
    case 'cordon':
    case 'drain':
      if (scope.view.nodesProblem) return undefined;
      return { ...timed(flight.stage, flight.at, scope.policy.drainTimeout), task: flight.stage };
    case 'after-worker':
      if (unit.condition !== 'up' || unit.cordon === 'ours') return undefined;
      return hook(flight.stage, flight.upAt ?? now);
    case 'verify':
      if (findClosedGate(flight, unit, scope) || !healthCheckIsDue(flight, scope, now))
        return undefined;
      return hook('health-check', now);
    default:
      return undefined;
  }
}

/**
 * Our cordons that have served their purpose. One without a flight may belong to a request that
 * does not show yet, so it stays until the cluster has settled.
 */
export function cordonsToLift({ roll, view }: ClusterScope, hasSettled: boolean): Unit[] {
  const inFlight = idsInFlight(roll);
  const keeps = (flight: Upgrade) =>
    !flight.failure && (isPreparing(flight) || flight.stage === 'upgrade');
  const kept = new Set(roll.flights.filter(keeps).map((flight) => flight.unit));
  return view.units.filter(
    ({ id, cordon, condition }) =>
      cordon === 'ours' &&
      !['busy', 'leaving'].includes(condition) &&
      !kept.has(id) &&
      (hasSettled || inFlight.has(id)),
  );
}
