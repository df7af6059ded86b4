import { subjectOf } from '../../model/groups.js';
import { tallyByGroup } from '../../model/status.js';
import type { Upgrade } from '../../model/upgrades.js';
import type { PoolsRequest, PoolsView } from '../../model/views.js';
import { describeFailures, hasNothingToWaitFor } from '../common/failures.js';
import { findMasterObstacle, findSkewObstacles, findWindowObstacle } from '../common/obstacles.js';
import { findClosedGate, healthCheckIsDue } from '../common/stages.js';
import type { Strategy } from '../common/strategy.js';
import { newTask } from '../common/upgrades.js';
import { describeUpgrades, describeWait } from '../common/waits.js';
import { playPoolsForward } from './play-forward.js';
import { recordPoolsEvent, trackPools, type PoolsEvent } from './reducer.js';
import { nextPoolActions, windowTimeFor } from './schedule.js';

/** The cloud paces the nodes of a pool. The action starts one pool at a time, and checks it. */
export const poolsStrategy: Strategy<PoolsView, PoolsRequest, PoolsEvent> = {
  track: trackPools,
  record: recordPoolsEvent,

  findObstacles: (scope, check) => [
    ...findMasterObstacle(scope, check),
    ...findSkewObstacles(scope),
    ...findWindowObstacle(scope, (unit) => windowTimeFor(unit, scope, check.now), check.now),
  ],

  findFailure: (scope, now) =>
    describeFailures(
      scope,
      hasNothingToWaitFor(scope, now) && nextPoolActions(scope, now).length === 0,
    ),

  tasksDue: (scope, { now, busy }) =>
    scope.roll.upgrades.flatMap((upgrade) => {
      if (upgrade.stage !== 'verify' || upgrade.failure || busy.has(upgrade.unit)) return [];
      const unit = subjectOf(upgrade, scope.view);
      const isDue =
        !findClosedGate(unit, scope.view) && healthCheckIsDue(upgrade, 0, scope.policy, now);
      return unit && isDue ? newTask('health-check', upgrade, unit, now, scope, now) : [];
    }),

  nextActions: nextPoolActions,

  describeWait(scope, now) {
    const active = scope.roll.upgrades.filter(({ failure }) => !failure);
    const gateOf = (upgrade: Upgrade) => findClosedGate(subjectOf(upgrade, scope.view), scope.view);
    return describeWait(scope, now, { underWay: describeUpgrades(active, gateOf) });
  },

  needs: () => ({ nodes: false }),
  summarize: (scope) => ({ groups: tallyByGroup(scope), vacancies: 0 }),
  playForward: playPoolsForward,
};
