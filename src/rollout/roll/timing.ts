import type { Unit } from '../model/cluster.js';
import type { Problem } from '../model/failure.js';
import { isBehind, masterIsBehind, type ClusterScope } from '../model/goal.js';
import type { Policy } from '../model/policy.js';
import { duration } from '../model/text.js';
import { nextFit, spansOf, type Span } from '../model/window.js';
import type { Ending } from '../step/moves.js';
import { surgeOf } from '../surge/pools.js';
import { estimator } from './estimate.js';
import type { Action } from './next.js';

function firstFit(length: number, { window }: Policy, now: number): Span | undefined {
  if (window.length === 0) return { from: now, to: Infinity };
  return nextFit(spansOf(window, now), length, now);
}

/** An opening of exactly this length would need a run to start on the very millisecond. */
function neverFits(length: number, policy: Policy, now: number): boolean {
  return firstFit(length + policy.pollInterval, policy, now) === undefined;
}

export function fitsWindow(length: number, policy: Policy, now: number): boolean {
  return firstFit(length, policy, now)?.from === now;
}

/** A pool that no opening could hold has to start some time, so it needs room for one node. */
function roomFor(unit: Unit, scope: ClusterScope, now: number): number {
  const whole = estimator(scope)(unit);
  return unit.workers && neverFits(whole, scope.policy, now) ? scope.view.usual.worker : whole;
}

/** How much of the window an action needs, if any. A prepared worker only needs it open. */
function lengthOf(action: Action, scope: ClusterScope, now: number): number | undefined {
  if (action.kind === 'surge') {
    const [victim] = action.waves.flatMap(({ victims }) => victims);
    return victim && roomFor(victim, scope, now);
  }
  // A wave that has begun is finished: its workers are paid for, and its pool is closed to Terraform.
  if (action.kind === 'begin' && action.role !== 'retiring')
    return roomFor(action.unit, scope, now);
  if (action.kind !== 'send') return undefined;
  if (action.order.kind === 'master') return scope.view.usual.master;
  if (action.order.kind === 'size')
    return surgeOf(action.order.pool, scope.roll)?.stage === 'growing' ? 1 : undefined;
  return action.order.kind === 'unit' ? 1 : undefined;
}

/** The action if the window has room for it, and else what to do instead. */
export function fitToWindow(action: Action, scope: ClusterScope, now: number): Action[] {
  const length = scope.policy.window.length > 0 ? lengthOf(action, scope, now) : undefined;
  if (length === undefined || fitsWindow(length, scope.policy, now)) return [action];
  if (action.kind === 'send' && action.order.kind === 'size')
    return [{ kind: 'call-off', pool: action.order.pool }];
  return action.kind === 'send' && action.order.kind === 'unit'
    ? [{ kind: 'withdraw', flight: action.order.unit.id, why: 'the window has closed' }]
    : [];
}

export function waitForWindow(action: Action, scope: ClusterScope, now: number): Ending {
  const fit = firstFit(lengthOf(action, scope, now) ?? 0, scope.policy, now);
  const { from = now, to = now } = fit ?? {};
  // A schedule that never falls between the two would leave the rollout waiting for ever.
  const why = `The window has no room for the next upgrade before ${new Date(from).toISOString()}, and a run has to start it by ${new Date(to).toISOString()}.`;
  return { status: 'unfinished', why, opensAt: from };
}

export function findWindowFault(scope: ClusterScope, now: number): Problem | undefined {
  const { view, policy } = scope;
  if (policy.window.length === 0 || view.pacedBy === 'terraform') return undefined;
  const behind = view.units.filter((unit) => isBehind(unit, scope));
  const pools = [...new Map(behind.map((unit) => [unit.pool, unit])).values()];
  const needs = [
    ...pools.map((unit) => ({ what: 'a worker', length: roomFor(unit, scope, now) })),
    ...(masterIsBehind(scope) ? [{ what: 'the master', length: view.usual.master }] : []),
  ];
  const misfit = needs.find(({ length }) => neverFits(length, policy, now));
  return (
    misfit && {
      reason: 'invalid-input',
      message: `window: ${misfit.what} of ${view.name} is forecast to take ${duration(misfit.length)}, and the window is never open for longer than that. Widen it.`,
    }
  );
}
