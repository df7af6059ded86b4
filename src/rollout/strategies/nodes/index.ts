import type { NodesRequest, NodesView } from '../../model/cluster.js';
import { activeUpgrades, hasWork, isDraining, tallyByGroup } from '../../model/status.js';
import { sum } from '../../model/text.js';
import { hasDisturbedWorkloads } from '../../model/workload-health.js';
import type { Strategy } from '../common/strategy.js';
import { describeWait } from '../common/waits.js';
import { workerActivities } from './activities.js';
import { disruptionOfWorkers } from './disruption.js';
import { describeHeldDrains, findNeedOfPerson } from './drain/describe.js';
import { nextDrainSteps } from './drain/progress.js';
import { findTaintChanges } from './drain/steering.js';
import { findWorkerFailure, findWorkerObstacles } from './obstacles.js';
import { FASTER_INPUTS, playWorkersForward } from './play-forward.js';
import { recordNodesEvent } from './record.js';
import {
  describeOutage,
  findWithdrawal,
  nextWorkerActions,
  whyNoWorkerStarts,
} from './schedule.js';
import { refuseUndrainedShrink } from './surge/ownership.js';
import { shortfallOf, withoutExtraWorkers } from './surge/pools.js';
import { undoActions } from './surge/undo.js';
import { describeWaveWait } from './surge/wave.js';
import { trackNodes } from './track.js';
import type { NodesEvent, NodesScope } from './worker/events.js';
import { cordonsOf, taskOf } from './worker/tasks.js';

export * as rollback from './surge/rollback.js';

/** The action paces the workers: it drains, upgrades and checks each one, or replaces it by surge. */
export const nodesStrategy: Strategy<NodesView, NodesRequest, NodesEvent> = {
  track: trackNodes,
  record: recordNodesEvent,
  findObstacles: findWorkerObstacles,
  refusePlan: refuseUndrainedShrink,
  findFailure: findWorkerFailure,

  tasksDue(scope, idle, mayDisrupt) {
    const due = idle.flatMap((upgrade) => taskOf(upgrade, scope) ?? []);
    const isHeld = !mayDisrupt || (due.length > 0 && mustWithdrawFirst(scope));
    return due.filter(({ name }) => !isHeld || name === 'after-worker' || name === 'health-check');
  },

  nextDrainSteps: (scope) =>
    isDraining(scope) && mustWithdrawFirst(scope) ? {} : nextDrainSteps(scope),
  nextActions: nextWorkerActions,

  describeWait(scope) {
    const isWaveOnly = activeUpgrades(scope.roll).every(({ kind }) => kind === 'retirement');
    return describeWait(scope, {
      heldDrains: describeHeldDrains(scope),
      underWay: isWaveOnly ? describeWaveWait(scope) : undefined,
      outage: describeOutage(scope),
    });
  },
  activities: workerActivities,
  whyNoMoreStart: whyNoWorkerStarts,

  needs(scope) {
    const { roll, view, policy } = scope;
    const isDue = hasWork(scope);
    return {
      nodes:
        (policy.drain !== 'off' && (isDue || roll.upgrades.length > 0)) ||
        hasDisturbedWorkloads(scope),
      pods: isDue && view.units.some(({ node }) => node),
      cordons: cordonsOf(scope),
      taints: findTaintChanges(scope),
    };
  },
  disruptionOf: disruptionOfWorkers,
  findNeedOfPerson,

  summarize: (scope) => ({
    groups: tallyByGroup(scope).map((group) => withoutExtraWorkers(group, scope)),
    vacancies: sum(scope.view.pools, ({ name }) => shortfallOf(name, scope)),
  }),
  playForward: playWorkersForward,
  alternatives: FASTER_INPUTS,
};

/** A worker that is to stay after all must not be cordoned again, or lose more pods. */
function mustWithdrawFirst(scope: NodesScope): boolean {
  const isUndoing = scope.roll.surges.some(({ undo }) => undo);
  const spares = isUndoing && undoActions(scope).some(({ kind }) => kind === 'withdraw');
  return spares || findWithdrawal(scope) !== undefined;
}
