import { closest } from 'fastest-levenshtein';
import type { ClusterScope } from '../model/goal.js';
import { isHook } from '../model/policy.js';
import { activeUpgrades, currentScope, isUnderWay } from '../model/status.js';
import { firstFit, fitsWindow } from '../model/window.js';
import { isWatchingAfterMaster } from '../model/workload-health.js';
import { mayStart } from '../plan/verdict.js';
import { strategyOf, type RollAction } from '../strategies/index.js';
import { fail, handOver, startAll, type Rule } from './decisions.js';
import type { Decision, Effect, Event, Interrupt, TaskEffect } from './events.js';
import {
  beforeDisruption,
  hasStalled,
  isReadFresh,
  obstaclesOf,
  preflight,
  waitFor,
} from './guards.js';
import { prepareMaster } from './readiness-rules.js';
import { hasSettled, scopesOf, type State } from './state.js';

export const refuseUnknownPools: Rule = (state) => {
  const { review, facts, progress, policy } = state;
  const isFirstLook =
    facts.mode === 'workers' ? !state.didWork : review && progress.terraform.approved === undefined;
  if (!facts.approves || !isFirstLook) return undefined;
  const names = [
    ...scopesOf(state).flatMap(({ view }) => view.pools.map((pool) => pool.name)),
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

function runningTasks({ running }: State): TaskEffect[] {
  return running.filter((effect) => effect.kind === 'task');
}

export const liftCordons: Rule = (state) => {
  if (state.facts.mode === 'preview' || state.now < state.uncordonAfter) return undefined;
  // A drain that is still stopping would cordon its node again.
  const draining = new Set(
    runningTasks(state).flatMap(({ task }) => (isHook(task.name) ? [] : task.upgrade)),
  );
  return startAll(
    scopesOf(state).flatMap((scope) =>
      (strategyOf(scope).needs(scope).cordons ?? [])
        .filter(({ use }) => use === 'spent' || (use === 'unrecorded' && hasSettled(state)))
        .filter(({ id }) => !draining.has(id))
        .map(({ node = '' }) => ({ kind: 'uncordon', cluster: scope.roll.cluster, node })),
    ),
  );
};

export const stopOnFailedUpgrades: Rule = (state) => {
  const [problem] = scopesOf(state).flatMap((scope) => strategyOf(scope).findFailure(scope) ?? []);
  return problem && fail(problem);
};

export const startTasks: Rule = (state) => {
  const busy = new Set(runningTasks(state).map(({ task }) => task.upgrade));
  // A step that died may have drained the worker and sent its request already.
  const mayDisrupt = hasSettled(state) && isReadFresh(state);
  return startAll(
    scopesOf(state).flatMap((scope) => {
      const idle = activeUpgrades(scope.roll).filter(({ unit }) => !busy.has(unit));
      const tasks = strategyOf(scope).tasksDue(scope, idle, mayDisrupt);
      return tasks.map((task) => ({ kind: 'task', cluster: scope.roll.cluster, task }));
    }),
  );
};

/** Does what the strategy of the current cluster asks for, as far as the window and the guards allow. */
export const upgradeCurrentCluster: Rule = (state) => {
  const { now, policy } = state;
  const scope = currentScope(scopesOf(state));
  if (!scope) return undefined;
  const obstacle = obstaclesOf(scope).find(({ stops }) => stops !== 'requests');
  if (obstacle) return fail(obstacle.problem);

  const strategy = strategyOf(scope);
  const wanted = strategy.nextActions(scope);
  const fits = ({ windowTime }: RollAction) =>
    windowTime === undefined || fitsWindow(windowTime, policy.window, now);
  const actions = wanted.flatMap((action) => (fits(action) ? action : (action.otherwise ?? [])));
  const withdrawals = actions.filter(({ kind }) => kind === 'withdraw');
  if (withdrawals.length > 0) return take(withdrawals, scope, state);
  if (actions.length > 0 && isReadFresh(state))
    return (
      beforeDisruption(state) ??
      prepareMasterFor(actions, scope, state) ??
      take(actions, scope, state)
    );
  // Otherwise the next opening would hold whatever has broken by then against the master.
  const staysToWatch = isWatchingAfterMaster(scope) && policy.continueBy !== 'schedule';
  if (actions.length === 0 && !isUnderWay(scope) && !staysToWatch) {
    const [first] = wanted;
    if (first) return preflight(state) ?? waitForWindow(first.windowTime ?? 0, state);
    // The apply that waits for the window may replace the pool that is in the way.
    if (scope.roll.awaitsApply && !mayStart(state)) return waitForWindow(1, state);
  }

  const { reason, timeout, problem } = strategy.describeWait(scope);
  if (hasStalled(state, timeout)) return fail(problem);
  return actions.length > 0 ? beforeDisruption(state) : waitFor(reason, state);
};

function prepareMasterFor([first]: readonly RollAction[], scope: ClusterScope, state: State) {
  const request = first?.kind === 'send' ? first.request : undefined;
  return request?.kind === 'upgrade-master'
    ? prepareMaster(scope, request.version, state)
    : undefined;
}

/** A request is an effect, and every other action an event. A withdrawal also stops its unit's task. */
export function take(actions: readonly RollAction[], scope: ClusterScope, state: State): Decision {
  const { cluster } = scope.roll;
  const events: Event[] = [];
  const effects: (Effect | Interrupt)[] = [];
  for (const action of actions) {
    if (action.kind === 'send') effects.push({ kind: 'send', cluster, request: action.request });
    else events.push({ kind: 'acted', cluster, action });
    const effect =
      action.kind === 'withdraw' &&
      runningTasks(state).find(({ task }) => task.upgrade === action.unit);
    if (effect) effects.push({ kind: 'interrupt', effect });
  }
  return { events, effects };
}

function waitForWindow(length: number, { policy, now }: State): Decision {
  const { from = now, to = now } = firstFit(length, policy.window, now) ?? {};
  // A schedule that never falls between the two would leave the rollout waiting for ever.
  const why = `The window has no room for the next upgrade before ${new Date(from).toISOString()}, and a run has to start it by ${new Date(to).toISOString()}.`;
  return handOver(why, 'window');
}
