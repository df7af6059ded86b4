import type { Unit } from '../../model/cluster.js';
import { idsUnderWay } from '../../model/groups.js';
import type { Roll } from '../../model/progress.js';
import { hasWork } from '../../model/status.js';
import { count, union } from '../../model/text.js';
import type { NodeUpgrade } from '../../model/upgrades.js';
import { formatVersion, minorOf } from '../../model/version.js';
import type { NodesRequest, NodesView, Worker } from '../../model/views.js';
import { recordControlPlaneRequest, trackControlPlane } from '../common/control-plane.js';
import {
  adoptUpgrades,
  checkSuspects,
  hasGates,
  looksForRequests,
  recordCleared,
  suspectUncleared,
  trackEarlierFailures,
  wasUpgradedUnseen,
  type Adopted,
} from '../common/recovery.js';
import { recordAnswer } from '../common/requests.js';
import type { RequestEvent, RollEvent } from '../common/strategy.js';
import { recordWithdrawal, replaceUpgrade } from '../common/upgrades.js';
import { headroomOf } from './budget.js';
import { warnOfUncheckedStorage } from './storage.js';
import { recordDeletion, recordResize, recordWaveEvent } from './surge/events.js';
import { trackSizes } from './surge/ownership.js';
import { describeSurgeLimits, onlySurgeCanReplace, shortfallOf, surgeOf } from './surge/pools.js';
import { trackSurges } from './surge/track.js';
import { isDownAlready, transitionNode, type NodeEvent } from './worker/node-upgrade.js';
import { recordTask } from './worker/tasks.js';
import {
  beginUpgrade,
  excludeAsSuccessors,
  matchSuccessors,
  trackUpgrades,
} from './worker/track.js';
import type { NodesDraft, NodesEvent, NodesRead, NodesScope } from './worker/types.js';

export function trackNodes(read: NodesRead): void {
  const { roll, view, now, journal } = read;
  const follow = (upgrade: Adopted, worker: Worker) => {
    roll.upgrades.push({ ...upgrade, kind: 'node' });
    excludeAsSuccessors(
      worker,
      view.units.filter(({ condition }) => condition !== 'busy'),
      read,
    );
  };
  const isOutsideWaves = ({ pool }: Worker) => !surgeOf(pool, roll);
  if (mayHideReplacement(read)) settleAgain(read);
  suspectUncleared(read);
  trackControlPlane(read);
  roll.canary = canaryOf(read);
  for (const isOfKind of looksForRequests(read) ? unrecordedUpgrades(read) : []) {
    matchSuccessors(read);
    adoptUpgrades(view.units.filter(isOfKind).filter(isOutsideWaves), 'worker', follow, read);
  }
  const hasLostWave = trackSurges(read) === 'lost-workers';
  const failed = checkSuspects(isOutsideWaves, 'worker', follow, read);
  if (failed.length > 0)
    roll.failedWorkers = union(
      roll.failedWorkers,
      failed.map(({ id }) => id),
    );
  trackEarlierFailures((worker) => !onlySurgeCanReplace(worker, read), follow, read);
  trackUpgrades(read);

  // Health means little while the master, which reports it, is being upgraded.
  const down = view.master.state === 'busy' ? [] : view.units.filter(isDownAlready);
  roll.downSince = Object.fromEntries(down.map(({ id }) => [id, roll.downSince[id] ?? now]));
  roll.ingress = union(
    roll.ingress,
    view.loadBalancers?.flatMap(({ id, state }) => (state === 'healthy' ? id : [])),
  );
  recordCleared(read);
  if (hasLostWave) {
    settleAgain(read);
    suspectUncleared(read);
  }
  trackSizes(read);
  if (!read.previous && read.facts.approves)
    for (const warning of describeLimits(read)) journal.warn(warning);
  warnOfUncheckedStorage(read);
  if (hasWork(read)) journal.report({ kind: 'changes' });
}

/** A canary counts only for the version and the settings that it got. */
export function canaryOf({ roll, view }: NodesScope): Roll['canary'] {
  const settings = union(view.pools.flatMap((pool) => Object.values(pool.settings)));
  const of = [formatVersion(minorOf(view.master.version)), ...settings.sort()].join();
  return roll.canary.of === of ? roll.canary : { of, passed: 0 };
}

/** Signs of an upgrade without a record. A leaving worker is first, so that a new one is its successor. */
function unrecordedUpgrades(read: NodesRead): ((worker: Worker) => boolean)[] {
  // Unless a step has died, it may be anybody's upgrade, and is followed only for its gates.
  const matters = ({ pool }: Worker) => read.facts.recovering || hasGates(pool, read);
  return [
    (worker) => worker.condition === 'leaving' && matters(worker),
    (worker) => worker.condition === 'busy' && matters(worker),
    (worker) => wasUpgradedUnseen(worker, read),
  ];
}

/**
 * An autoscaled zone is as large as the workers that it has. So until a successor is listed, a
 * replace that is on no record looks like a zone that has shrunk.
 */
function mayHideReplacement({ roll, view, previous, progress }: NodesRead): boolean {
  if (!progress.workersInDoubt || !previous) return false;
  const known = new Set([...idsUnderWay(roll), ...view.units.map(({ id }) => id)]);
  const sizeAt = ({ pool, zone }: Unit, { pools }: NodesView) =>
    pools.find(({ name }) => name === pool)?.sizes[zone] ?? 0;
  return previous.units.some(
    (unit) => !known.has(unit.id) && sizeAt(unit, view) < sizeAt(unit, previous),
  );
}

function settleAgain({ progress, policy, now }: NodesRead): void {
  progress.workersInDoubt = true;
  progress.settleUntil = Math.max(progress.settleUntil, now + policy.settleTime);
}

function describeLimits(scope: NodesScope): string[] {
  const vacancies = scope.view.pools.flatMap(({ name }) => {
    const short = shortfallOf(name, scope);
    return short > 0
      ? `Pool ${name} of ${scope.view.name} is ${count(short, 'worker')} short of its size, and the cloud does not replace workers that were removed by hand. The rollout counts only those that are there.`
      : [];
  });
  return [...describeSurgeLimits(scope), ...vacancies];
}

export function recordNodesEvent(
  event: RollEvent<NodesRequest, NodesEvent>,
  draft: NodesDraft,
): void {
  switch (event.kind) {
    case 'begin':
      return void draft.roll.upgrades.push(
        beginUpgrade(event.worker, event.role, draft, draft.now),
      );
    case 'withdraw':
      return recordWithdrawal(event, 'worker', draft);
    case 'task-ended':
      return recordTask(event, draft);
    case 'inspected':
      return tellOfQueues(draft);
    case 'sent':
    case 'answered': {
      const { request } = event;
      if (request.kind === 'upgrade-worker')
        return recordUpgradeRequest({ ...event, request }, draft);
      if (request.kind === 'resize-pool') return recordResize(event, request, draft);
      if (request.kind === 'delete-worker') return recordDeletion(event, request.unit, draft);
      return recordControlPlaneRequest(event, request, draft);
    }
    default:
      return recordWaveEvent(event, draft);
  }
}

const ROLE_REMARKS: Partial<Record<NodeUpgrade['role'], string>> = {
  canary: ', as the canary',
  repair: ', first because it is down already',
};

function recordUpgradeRequest(event: Extract<NodeEvent, RequestEvent>, draft: NodesDraft): void {
  const { roll, view, now, journal } = draft;
  const { unit: worker } = event.request;
  const upgrade = roll.upgrades.find(({ unit }) => unit === worker.id);
  recordAnswer(event, `worker ${worker.id}`, draft);
  if (upgrade?.kind !== 'node') return;
  replaceUpgrade(roll, upgrade, transitionNode(upgrade, event, now).upgrade);
  if (event.kind !== 'sent') return;
  excludeAsSuccessors(worker, view.units, draft);
  journal.info(
    `Upgrading worker ${worker.id} (pool ${worker.pool}, ${worker.zone})${ROLE_REMARKS[upgrade.role] ?? ''}.`,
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
