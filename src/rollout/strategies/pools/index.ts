import type { PoolsRequest, PoolsView } from '../../model/cluster.js';
import { isBehind } from '../../model/goal.js';
import { hasDisturbedWorkloads } from '../../model/workload-health.js';
import { disruptionByCloud } from '../common/disruption.js';
import {
  describeFailures,
  findMasterObstacle,
  findSkewObstacles,
  findWindowObstacle,
} from '../common/obstacles.js';
import { healthCheckOf } from '../common/stages.js';
import type { Strategy } from '../common/strategy.js';
import { describeWait, hasNothingToWaitFor } from '../common/waits.js';
import { poolActivities } from './activities.js';
import { FASTER_INPUTS, playPoolsForward } from './play-forward.js';
import { nextPoolActions, whyNoPoolStarts, windowTimeFor } from './schedule.js';
import { poolsDownTogether } from './timetable.js';
import { recordPoolEvent, trackPools } from './track.js';
import { findPoolsInTheWay } from './with-master.js';

/** The cloud paces the nodes of a pool. The action starts each pool, and checks it. */
export const poolsStrategy: Strategy<PoolsView, PoolsRequest> = {
  track: trackPools,
  record: recordPoolEvent,

  findObstacles: (scope, rebuilt) => [
    ...findMasterObstacle(scope, rebuilt),
    ...findSkewObstacles(scope),
    ...findPoolsInTheWay(scope),
    ...findWindowObstacle(scope, (unit) => windowTimeFor(unit, scope)),
  ],
  findFailure: (scope) =>
    describeFailures(scope, hasNothingToWaitFor(scope) && nextPoolActions(scope).length === 0),
  tasksDue: (scope, idle) => idle.flatMap((upgrade) => healthCheckOf(upgrade, scope) ?? []),
  nextActions: nextPoolActions,
  describeWait,
  activities: poolActivities,
  whyNoMoreStart: whyNoPoolStarts,
  needs: (scope) => ({ nodes: hasDisturbedWorkloads(scope) }),
  disruptionOf: (scope) =>
    disruptionByCloud(
      scope.view.units.filter((unit) => isBehind(unit, scope)),
      scope,
      poolsDownTogether(scope),
    ),
  hasPins: true,

  playForward: playPoolsForward,
  alternatives: FASTER_INPUTS,
};
