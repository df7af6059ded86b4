import type { NodesRequest, Worker } from '../../model/cluster.js';
import { shorten } from '../../model/names.js';
import { union } from '../../model/text.js';
import type { NodeUpgrade } from '../../model/upgrades.js';
import type { Version } from '../../model/version.js';
import { disturbNodes } from '../../model/workload-baseline.js';
import { recordControlPlane } from '../common/control-plane.js';
import { recordRequest } from '../common/requests.js';
import type { RequestEvent, RollEvent } from '../common/strategy.js';
import {
  dropUpgrades,
  excludeAsSuccessors,
  newTask,
  replaceUpgrade,
  restartGateTimeouts,
} from '../common/upgrades.js';
import { headroomOf } from './budget.js';
import { blockLikewise } from './drain/blocked.js';
import { expectContention } from './drain/contention.js';
import { recordWaveEvent } from './surge/record.js';
import type { NodesDraft, NodesEvent } from './worker/events.js';
import { transitionNode, type NodeEvent } from './worker/node-upgrade.js';
import { beginUpgrade, recordTask } from './worker/tasks.js';

const ROLE_REMARKS: Partial<Record<NodeUpgrade['role'], string>> = {
  canary: ', as the canary',
  repair: ', first because it is down already',
};

export function recordNodesEvent(
  event: RollEvent<NodesRequest, NodesEvent>,
  draft: NodesDraft,
): void {
  switch (event.kind) {
    case 'begin':
      return void draft.roll.upgrades.push(beginUpgrade(event.worker, event.role, draft));
    case 'withdraw':
      dropUpgrades(draft.roll, ({ unit }) => unit === event.unit);
      if (event.contended) draft.roll.contended = union(draft.roll.contended, event.contended);
      return draft.journal.info(
        `Leaving worker ${shorten(event.unit)} as it is for now: ${event.why}.`,
      );
    case 'task-ended':
      return recordTask(event, draft);
    case 'drain-ended':
      return recordDrainEnd(event, draft);
    case 'workloads-failed':
      return draft.journal.fail({ reason: 'unhealthy', message: event.message });
    case 'leave-node':
      draft.roll.runnerLeft = {
        pod: event.pod,
        node: event.node,
        times: event.times,
        at: draft.now,
      };
      return;
    case 'inspected':
      expectContention(draft);
      return tellOfQueues(draft);
    case 'upgrade-worker':
      return recordUpgradeRequest(event, event.unit, event.version, draft);
    case 'upgrade-master':
    case 'set-pool':
      return recordControlPlane(event, draft);
    default:
      return recordWaveEvent(event, draft);
  }
}

function recordDrainEnd(
  { unit, fault, causes }: NodesEvent & { kind: 'drain-ended' },
  draft: NodesDraft,
) {
  const { roll } = draft;
  const upgrade = roll.upgrades.findLast((one) => one.unit === unit);
  const task = upgrade && newTask('drain', upgrade, draft);
  if (task) recordTask({ kind: 'task-ended', task, fault }, draft);
  const block = roll.blocked[unit];
  if (!task || !block || !causes?.length) return;
  block.causes = causes;
  if (!draft.progress.rollback) blockLikewise(draft);
}

function recordUpgradeRequest(event: RequestEvent, worker: Worker, to: Version, draft: NodesDraft) {
  const { roll, view, policy, now, journal } = draft;
  const { id, node } = worker;
  const pending = recordRequest(event, `worker ${id}`, draft);
  const upgrade = roll.upgrades.find(({ unit }) => unit === id);
  if (upgrade?.kind !== 'node') return;
  const next: NodeEvent = pending
    ? { kind: 'requested', ...pending, to, node }
    : { kind: 'declined' };
  replaceUpgrade(roll, upgrade, transitionNode(upgrade, next, now).upgrade);
  if (event.answer !== 'sending') return;
  excludeAsSuccessors(worker, view.units, roll);
  disturbNodes(roll, worker.kubeNodes, draft.workloads);
  if (policy.drain !== 'off') restartGateTimeouts(roll, now);
  journal.info(`Upgrading worker ${shorten(id)}${ROLE_REMARKS[upgrade.role] ?? ''}.`);
}

function tellOfQueues(draft: NodesDraft): void {
  const { view, journal } = draft;
  const { limit } = headroomOf(draft);
  for (const queue of view.queues?.filter((one) => one.limit < limit) ?? []) {
    journal.info(
      `max-unavailable allows ${limit} workers of ${view.name}, but the cloud upgrades only ${queue.limit} at once under ${queue.name}, so no more are drained. ${queue.howToRaise}`,
    );
  }
}
