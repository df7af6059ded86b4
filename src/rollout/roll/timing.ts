import type { Unit } from '../model/cluster.js';
import type { Problem } from '../model/failure.js';
import { isBehind, masterIsBehind, type Scene } from '../model/goal.js';
import type { Policy } from '../model/policy.js';
import { nextFit, spansOf, type Span } from '../model/window.js';
import { duration } from '../model/words.js';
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
function roomFor(unit: Unit, scene: Scene, now: number): number {
  const whole = estimator(scene)(unit);
  return unit.workers && neverFits(whole, scene.policy, now) ? scene.view.usual.worker : whole;
}

/** How much of the window an action needs, if any. A prepared worker only needs it open. */
function lengthOf(action: Action, scene: Scene, now: number): number | undefined {
  if (action.kind === 'surge') {
    const [victim] = action.waves.flatMap(({ victims }) => victims);
    return victim && roomFor(victim, scene, now);
  }
  // A wave that has begun is finished: its workers are paid for, and its pool is closed to Terraform.
  if (action.kind === 'begin' && action.role !== 'retiring')
    return roomFor(action.unit, scene, now);
  if (action.kind !== 'send') return undefined;
  if (action.order.kind === 'master') return scene.view.usual.master;
  if (action.order.kind === 'size')
    return surgeOf(action.order.pool, scene.roll)?.stage === 'growing' ? 1 : undefined;
  return action.order.kind === 'unit' ? 1 : undefined;
}

/** The action if the window has room for it, and else what to do instead. */
export function fitToWindow(action: Action, scene: Scene, now: number): Action[] {
  const length = scene.policy.window.length > 0 ? lengthOf(action, scene, now) : undefined;
  if (length === undefined || fitsWindow(length, scene.policy, now)) return [action];
  if (action.kind === 'send' && action.order.kind === 'size')
    return [{ kind: 'call-off', pool: action.order.pool }];
  return action.kind === 'send' && action.order.kind === 'unit'
    ? [{ kind: 'withdraw', flight: action.order.unit.id, why: 'the window has closed' }]
    : [];
}

export function waitForWindow(action: Action, scene: Scene, now: number): Ending {
  const fit = firstFit(lengthOf(action, scene, now) ?? 0, scene.policy, now);
  const { from = now, to = now } = fit ?? {};
  // A schedule that never falls between the two would leave the rollout waiting for ever.
  const why = `The window has no room for the next upgrade before ${new Date(from).toISOString()}, and a run has to start it by ${new Date(to).toISOString()}.`;
  return { status: 'unfinished', why, opensAt: from };
}

export function findWindowFault(scene: Scene, now: number): Problem | undefined {
  const { view, policy } = scene;
  if (policy.window.length === 0 || view.pacedBy === 'terraform') return undefined;
  const behind = view.units.filter((unit) => isBehind(unit, scene));
  const pools = [...new Map(behind.map((unit) => [unit.pool, unit])).values()];
  const needs = [
    ...pools.map((unit) => ({ what: 'a worker', length: roomFor(unit, scene, now) })),
    ...(masterIsBehind(scene) ? [{ what: 'the master', length: view.usual.master }] : []),
  ];
  const misfit = needs.find(({ length }) => neverFits(length, policy, now));
  return (
    misfit && {
      reason: 'invalid-input',
      message: `window: ${misfit.what} of ${view.name} is forecast to take ${duration(misfit.length)}, and the window is never open for longer than that. Widen it.`,
    }
  );
}
