import { closest } from 'fastest-levenshtein';
import type { ClusterScope } from '../model/goal.js';
import { waitsOf } from '../model/policy.js';
import { duration } from '../model/text.js';
import { choresOf, cordonsToLift, type NodeTask } from '../roll/chores.js';
import { findWorkerFailure } from '../roll/failures.js';
import { isHeldByFailures } from '../roll/hold.js';
import { findWithdrawal, nextActions } from '../roll/next.js';
import { findObstacle } from '../roll/obstacles.js';
import { describeOutage } from '../roll/outage.js';
import { currentScope, hasWork, isUnderWay } from '../roll/status.js';
import { fitToWindow, waitForWindow } from '../roll/timing.js';
import { describeMasterWait, describeWait } from '../roll/waits.js';
import type { Rule } from './decide.js';
import { beforeDisruption, fail, isReadFresh, preflight, waitFor } from './guards.js';
import type { Decision, Effect } from './moves.js';
import { scopesOf, type State } from './state.js';

export const refuseUnknownPools: Rule = (state, policy) => {
  const { review, facts, progress } = state;
  const isFirstLook =
    facts.mode === 'workers' ? !state.didWork : review && progress.terraform.approved === undefined;
  if (!facts.approves || !isFirstLook) return undefined;
  const names = [
    ...scopesOf(state, policy).flatMap(({ view }) => view.pools.map((pool) => pool.name)),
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

function runningChores({ running }: State): NodeTask[] {
  return running.flatMap((effect) => (effect.kind === 'chore' ? effect.nodeTask : []));
}

export const liftCordons: Rule = (state, policy) => {
  const hasSettled = (state.readAt ?? 0) >= state.progress.settleUntil;
  if (state.facts.mode === 'preview' || state.now < state.uncordonAfter) return undefined;
  // A drain that is still stopping would cordon its node again.
  const busy = new Set(
    runningChores(state).flatMap((nodeTask) => ('script' in nodeTask ? [] : nodeTask.flight)),
  );
  const start = scopesOf(state, policy).flatMap((scope) =>
    cordonsToLift(scope, hasSettled)
      .filter(({ id }) => !busy.has(id))
      .map((unit): Effect => ({
        kind: 'uncordon',
        cluster: scope.roll.cluster,
        unit,
      })),
  );
  return start.length > 0 ? { start } : undefined;
};

export const stopOnWorkerFailure: Rule = (state, policy) => {
  const [problem] = scopesOf(state, policy).flatMap((s) => findWorkerFailure(s, state.now) ?? []);
  return problem && fail(problem);
};

export const startChores: Rule = (state, policy) => {
  const busy = new Set(runningChores(state).map(({ flight }) => flight));
  // A step that died may have drained the worker and sent its request already.
  const mayDisrupt =
    (state.readAt ?? 0) >= state.progress.settleUntil && isReadFresh(state, policy);
  const start = scopesOf(state, policy).flatMap((scope) => {
    const due = choresOf(scope, state.now).filter(({ flight }) => !busy.has(flight));
    const isHeld = !mayDisrupt || (due.length > 0 && findWithdrawal(scope) !== undefined);
    return due
      .filter(({ task }) => !isHeld || !['cordon', 'before-worker', 'drain'].includes(task))
      .map((nodeTask): Effect => ({ kind: 'chore', cluster: scope.roll.cluster, nodeTask }));
  });
  return start.length > 0 ? { start } : undefined;
};

export const roll: Rule = (state, policy) => {
  const scope = currentScope(scopesOf(state, policy));
  if (!scope) return undefined;
  const obstacle = findObstacle(scope, state.progress.began);
  if (obstacle) return fail(obstacle);

  const { cluster } = scope.roll;
  const wanted = nextActions(scope, state.now);
  const actions = wanted.flatMap((action) => fitToWindow(action, scope, state.now));
  const start = actions.map((action): Effect => ({ ...action, cluster }));
  if (actions.some(({ kind }) => kind === 'withdraw')) return { start };
  const stall =
    actions.length === 0 || !isReadFresh(state, policy) ? findStall(scope, state) : undefined;
  if (actions.length > 0) return stall ?? beforeDisruption(state, policy) ?? { start };
  const [closed] = isUnderWay(scope) ? [] : wanted;
  if (closed) return preflight(state, policy) ?? { end: waitForWindow(closed, scope, state.now) };
  return stall ?? waitFor(describeWait(scope, state.now), state, policy);
};

function findStall(scope: ClusterScope, { now, progress }: State): Decision | undefined {
  const { view, policy } = scope;
  const isLong = view.master.state === 'busy' || (view.busyWith ?? describeMasterWait(scope));
  const usual = isLong ? waitsOf(policy).master : policy.workerTimeout;
  // Once Terraform has finished, nothing is going to upgrade the nodes that it left.
  const isHopeless =
    view.pacedBy === 'terraform' && (hasWork(scope) || view.nodesProblem !== undefined);
  const timeout = isHopeless ? policy.settleTime : usual;
  if (now - (progress.idleSince ?? now) <= timeout) return undefined;
  const wait = describeWait(scope, now);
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
  if (!isLong && describeOutage(scope)) {
    return fail({
      reason: 'stalled',
      message: `The action has waited ${duration(timeout)} for ${wait}. It replaces no worker in an outage. Find the cause, or replace workers yourself, then run the workflow again.`,
    });
  }
  const isBudget =
    !isLong && hasWork(scope) && !view.master.blocksWorkers && !isHeldByFailures(scope);
  return fail({
    reason: 'stalled',
    message: `Nothing has moved for ${duration(timeout)} while waiting for ${wait}. Repair that, ${isBudget ? 'or raise max-unavailable if it only uses up the budget, ' : ''}then run the workflow again.`,
  });
}
