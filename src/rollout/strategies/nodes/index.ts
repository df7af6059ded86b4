import { hasWork, tallyByGroup } from '../../model/status.js';
import { sum } from '../../model/text.js';
import type { Upgrade } from '../../model/upgrades.js';
import type { NodesRequest, NodesView } from '../../model/views.js';
import type { Strategy } from '../common/strategy.js';
import { describeUpgrades, describeWait } from '../common/waits.js';
import { findWorkerFailure, findWorkerObstacles } from './obstacles.js';
import { describeOutage } from './outage.js';
import { FASTER_INPUTS, playWorkersForward } from './play-forward.js';
import { recordNodesEvent, trackNodes } from './reducer.js';
import { findWithdrawal, nextWorkerActions } from './schedule.js';
import { refuseUndrainedShrink } from './surge/ownership.js';
import { shortfallOf, withoutExtraWorkers } from './surge/pools.js';
import { describeWaveWait } from './surge/wave.js';
import { findClosedWorkerGate } from './worker/gates.js';
import { cordonsOf, taskOf } from './worker/tasks.js';
import type { NodesEvent } from './worker/types.js';

/** The action paces the workers: it drains, upgrades and checks each one, or replaces it by surge. */
export const nodesStrategy: Strategy<NodesView, NodesRequest, NodesEvent> = {
  track: trackNodes,
  record: recordNodesEvent,
  findObstacles: findWorkerObstacles,
  refusePlan: refuseUndrainedShrink,
  findFailure: findWorkerFailure,

  tasksDue(scope, { now, busy, mayDisrupt }) {
    const idle = scope.roll.upgrades.filter(({ unit }) => !busy.has(unit));
    const due = idle.flatMap((upgrade) => taskOf(upgrade, scope, now) ?? []);
    const isHeld = !mayDisrupt || (due.length > 0 && findWithdrawal(scope));
    return due.filter(({ name }) => !isHeld || name === 'after-worker' || name === 'health-check');
  },

  nextActions: nextWorkerActions,

  describeWait(scope, now) {
    const active = scope.roll.upgrades.filter(({ failure }) => !failure);
    const wave = active.every(({ kind }) => kind === 'retirement')
      ? describeWaveWait(scope)
      : undefined;
    const gateOf = (one: Upgrade) =>
      one.kind === 'node' ? findClosedWorkerGate(one, scope) : undefined;
    const underWay = wave ?? describeUpgrades(active, gateOf);
    return describeWait(scope, now, { underWay, outage: describeOutage(scope) });
  },

  needs(scope) {
    const { roll, view, policy } = scope;
    const isDue = hasWork(scope);
    return {
      nodes: policy.drain !== 'off' && (isDue || roll.upgrades.length > 0),
      pods: isDue && view.units.some(({ node }) => node),
      cordons: cordonsOf(scope),
    };
  },

  summarize: (scope) => ({
    groups: withoutExtraWorkers(tallyByGroup(scope), scope),
    vacancies: sum(scope.view.pools, ({ name }) => shortfallOf(name, scope)),
  }),
  playForward: playWorkersForward,
  alternatives: FASTER_INPUTS,
};
