import type { NodesRequest, Worker } from '../../model/cluster.js';
import type { NodeUpgrade } from '../../model/upgrades.js';
import type { Version } from '../../model/version.js';
import { recordControlPlane } from '../common/control-plane.js';
import { recordRequest } from '../common/requests.js';
import type { RequestEvent, RollEvent } from '../common/strategy.js';
import { dropUpgrades, excludeAsSuccessors, replaceUpgrade } from '../common/upgrades.js';
import { headroomOf } from './budget.js';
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
      return draft.journal.info(`Leaving worker ${event.unit} as it is for now: ${event.why}.`);
    case 'task-ended':
      return recordTask(event, draft);
    case 'inspected':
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

function recordUpgradeRequest(event: RequestEvent, worker: Worker, to: Version, draft: NodesDraft) {
  const { roll, view, now, journal } = draft;
  const { id, pool, zone, node } = worker;
  const pending = recordRequest(event, `worker ${id}`, draft);
  const upgrade = roll.upgrades.find(({ unit }) => unit === id);
  if (upgrade?.kind !== 'node') return;
  const next: NodeEvent = pending
    ? { kind: 'requested', ...pending, to, node }
    : { kind: 'declined' };
  replaceUpgrade(roll, upgrade, transitionNode(upgrade, next, now).upgrade);
  if (event.answer !== 'sending') return;
  excludeAsSuccessors(worker, view.units, roll);
  journal.info(
    `Upgrading worker ${id} (pool ${pool}, ${zone})${ROLE_REMARKS[upgrade.role] ?? ''}.`,
  );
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
