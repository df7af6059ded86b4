import type { Problem } from '../../model/failure.js';
import { isBehind, lacksSetting, unitsDue } from '../../model/goal.js';
import { hasWork } from '../../model/status.js';
import { count } from '../../model/text.js';
import { minorsAhead } from '../../model/version.js';
import {
  describeFailures,
  findMasterObstacle,
  findSkewObstacles,
  findWindowObstacle,
  obstacle,
} from '../common/obstacles.js';
import type { Obstacle } from '../common/strategy.js';
import { hasNothingToWaitFor } from '../common/waits.js';
import { nextWorkerActions } from './schedule.js';
import { findUnplannedStorage } from './storage.js';
import { findPoolsWithNoRoom } from './surge/pools.js';
import { estimator } from './worker/estimate.js';
import type { NodesScope } from './worker/events.js';
import { isOfResize } from './worker/retirement.js';
import { DRAIN_TRIES, drainTriesOf } from './worker/tasks.js';

export function findWorkerObstacles(scope: NodesScope, rebuilt: readonly string[]): Obstacle[] {
  const { roll, view, progress } = scope;
  const found = findMasterObstacle(scope, rebuilt);
  if (view.nodesProblem && !progress.began && view.master.state !== 'busy' && hasWork(scope)) {
    const message = `The workers of ${view.name} could not be drained. ${view.nodesProblem} A drain needs kubectl, a working kubeconfig and a route from the runner to the cluster's API server. Run the workflow again once it has them.`;
    found.push(obstacle('roll', message));
  }
  if (!roll.surges.some(({ undo }) => undo))
    found.push(
      ...findOwnObstacles(scope, rebuilt),
      ...findSkewObstacles(scope),
      ...findPoolsWithNoRoom(scope),
    );
  return [...found, ...findWindowObstacle(scope, estimator(scope)), ...findUnplannedStorage(scope)];
}

/** What the platform says against upgrading a worker, once for each cause. */
function findOwnObstacles(scope: NodesScope, rebuilt: readonly string[]): Obstacle[] {
  const goals = [scope.view.master.version, scope.roll.goal.master ?? []];
  const found = new Map<string, Obstacle>();
  for (const worker of scope.view.units) {
    const { obstacle: own, patchesOnly, version, pool } = worker;
    const message = own ?? patchesOnly;
    if (!message || rebuilt.includes(pool) || !isBehind(worker, scope)) continue;
    const lacksMinor = version && goals.some((goal) => minorsAhead(goal, version) > 0);
    // An apply may repair a pool, but cannot make its workers replaceable.
    if (own || lacksMinor || lacksSetting(worker, scope))
      found.set(message, obstacle(patchesOnly ? 'apply' : 'roll', message));
  }
  return [...found.values()];
}

/** Fails when too many workers have, or when only failed or blocked ones are left. */
export function findWorkerFailure(scope: NodesScope): Problem | undefined {
  const { roll, view } = scope;
  const isSurging = roll.surges.length > 0;
  const spent = Object.keys(roll.blocked).filter((id) => drainTriesOf(id, scope) >= DRAIN_TRIES);
  const awaited = spent.length === 0 ? [] : isSurging ? view.units : unitsDue(scope);
  const blocked = awaited.flatMap(({ id, node = id }) =>
    spent.includes(id)
      ? `${id}${node === id ? '' : ` (node ${node})`}: ${roll.blocked[id]?.why ?? ''}`
      : [],
  );
  if (blocked.length === 0 && !roll.upgrades.some(({ failure }) => failure)) return undefined;
  // No pool shrinks while a new worker is bad or an old one is not empty, so a wave tolerates neither.
  const isStuck = isSurging
    ? roll.upgrades.some((upgrade) => upgrade.failure && isOfResize(upgrade)) ||
      (blocked.length > 0 &&
        roll.upgrades.every(({ failure, stage }) => failure ?? stage === 'ready'))
    : hasNothingToWaitFor(scope, blocked.length > 0 ? spent : []) &&
      nextWorkerActions(scope).length === 0;
  const message = `${count(blocked.length, 'worker')} of ${view.name} could not be drained, and stayed untouched.\n${blocked.slice(0, 5).join('\n')}\nThen run the workflow again.`;
  return (
    describeFailures(scope, isStuck) ?? (isStuck ? { reason: 'drain-blocked', message } : undefined)
  );
}
