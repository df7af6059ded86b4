import { closest } from 'fastest-levenshtein';
import type { Scene } from '../model/goal.js';
import { waitsOf } from '../model/policy.js';
import { duration } from '../model/words.js';
import { choresOf, cordonsToLift, type Chore } from '../roll/chores.js';
import { findWorkerFailure } from '../roll/failures.js';
import { isHeldByFailures } from '../roll/hold.js';
import { findWithdrawal, nextActions } from '../roll/next.js';
import { findObstacle } from '../roll/obstacles.js';
import { describeOutage } from '../roll/outage.js';
import { currentScene, hasWork, isUnderWay } from '../roll/standing.js';
import { fitToWindow, waitForWindow } from '../roll/timing.js';
import { describeMasterWait, describeWait } from '../roll/waits.js';
import type { Rule } from './decide.js';
import { beforeDisruption, fail, isReadFresh, preflight, waitFor } from './guards.js';
import type { Decision, Move } from './moves.js';
import { scenesOf, type State } from './state.js';

export const refuseUnknownPools: Rule = (state, policy) => {
  const { review, facts, progress } = state;
  const isFirstLook =
    facts.scope === 'workers'
      ? !state.didWork
      : review && progress.terraform.approved === undefined;
  if (!facts.approves || !isFirstLook) return undefined;
  const names = [
    ...scenesOf(state, policy).flatMap(({ view }) => view.pools.map((pool) => pool.name)),
    ...(review?.changes ?? []).flatMap(({ traits }) => traits?.pools ?? []),
  ];
  const unknown = [...policy.pools.keys()].find((name) => !names.includes(name));
  if (unknown === undefined) return undefined;
  const hint = names.length > 0 ? `Did you mean "${closest(unknown, names)}"?` : 'There are none.';
  return fail({
    reason: 'invalid-input',
    message: `pools: no cluster has a pool "${unknown}". ${hint}`,
  });
};

function runningChores({ running }: State): Chore[] {
  return running.flatMap((move) => (move.kind === 'chore' ? move.chore : []));
}

export const liftCordons: Rule = (state, policy) => {
  const hasSettled = (state.readAt ?? 0) >= state.progress.settleUntil;
  if (state.facts.scope === 'preview' || state.now < state.uncordonAfter) return undefined;
  // A drain that is still stopping would cordon its node again.
  const busy = new Set(
    runningChores(state).flatMap((chore) => ('script' in chore ? [] : chore.flight)),
  );
  const start = scenesOf(state, policy).flatMap((scene) =>
    cordonsToLift(scene, hasSettled)
      .filter(({ id }) => !busy.has(id))
      .map((unit): Move => ({
        kind: 'uncordon',
        cluster: scene.roll.cluster,
        unit,
      })),
  );
  return start.length > 0 ? { start } : undefined;
};

export const stopOnWorkerFailure: Rule = (state, policy) => {
  const [problem] = scenesOf(state, policy).flatMap((s) => findWorkerFailure(s, state.now) ?? []);
  return problem && fail(problem);
};

export const startChores: Rule = (state, policy) => {
  const busy = new Set(runningChores(state).map(({ flight }) => flight));
  // A step that died may have drained the worker and sent its request already.
  const mayDisrupt =
    (state.readAt ?? 0) >= state.progress.settleUntil && isReadFresh(state, policy);
  const start = scenesOf(state, policy).flatMap((scene) => {
    const due = choresOf(scene, state.now).filter(({ flight }) => !busy.has(flight));
    const isHeld = !mayDisrupt || (due.length > 0 && findWithdrawal(scene) !== undefined);
    return due
      .filter(({ task }) => !isHeld || !['cordon', 'before-worker', 'drain'].includes(task))
      .map((chore): Move => ({ kind: 'chore', cluster: scene.roll.cluster, chore }));
  });
  return start.length > 0 ? { start } : undefined;
};

export const roll: Rule = (state, policy) => {
  const scene = currentScene(scenesOf(state, policy));
  if (!scene) return undefined;
  const obstacle = findObstacle(scene, state.progress.began);
  if (obstacle) return fail(obstacle);

  const { cluster } = scene.roll;
  const wanted = nextActions(scene, state.now);
  const actions = wanted.flatMap((action) => fitToWindow(action, scene, state.now));
  const start = actions.map((action): Move => ({ ...action, cluster }));
  if (actions.some(({ kind }) => kind === 'withdraw')) return { start };
  const stall =
    actions.length === 0 || !isReadFresh(state, policy) ? findStall(scene, state) : undefined;
  if (actions.length > 0) return stall ?? beforeDisruption(state, policy) ?? { start };
  const [closed] = isUnderWay(scene) ? [] : wanted;
  if (closed) return preflight(state, policy) ?? { end: waitForWindow(closed, scene, state.now) };
  return stall ?? waitFor(describeWait(scene, state.now), state, policy);
};

function findStall(scene: Scene, { now, progress }: State): Decision | undefined {
  const { view, policy } = scene;
  const isLong = view.master.state === 'busy' || (view.busyWith ?? describeMasterWait(scene));
  const usual = isLong ? waitsOf(policy).master : policy.workerTimeout;
  // Once Terraform has finished, nothing is going to upgrade the nodes that it left.
  const isHopeless =
    view.pacedBy === 'terraform' && (hasWork(scene) || view.nodesProblem !== undefined);
  const patience = isHopeless ? policy.settleTime : usual;
  if (now - (progress.idleSince ?? now) <= patience) return undefined;
  const wait = describeWait(scene, now);
  if (isHopeless) {
    const reason = view.nodesProblem ? 'cloud-error' : 'worker-failed';
    const remedy = view.nodesProblem
      ? 'Put that right, then run the workflow again.'
      : (view.remedy ?? '');
    return fail({
      reason,
      message: `Terraform has nothing left to do, but ${view.name} is still waiting for ${wait}. ${remedy}`,
    });
  }
  if (!isLong && describeOutage(scene)) {
    return fail({
      reason: 'stalled',
      message: `The action has waited ${duration(patience)} for ${wait}. It replaces no worker in an outage. Find the cause, or replace workers yourself, then run the workflow again.`,
    });
  }
  const isBudget =
    !isLong && hasWork(scene) && !view.master.blocksWorkers && !isHeldByFailures(scene);
  return fail({
    reason: 'stalled',
    message: `Nothing has moved for ${duration(patience)} while waiting for ${wait}. Repair that, ${isBudget ? 'or raise max-unavailable if it only uses up the budget, ' : ''}then run the workflow again.`,
  });
}
