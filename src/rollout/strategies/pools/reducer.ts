import { revisionOf } from '../../model/goal.js';
import { subjectOf } from '../../model/groups.js';
import { poolPolicy } from '../../model/policy.js';
import { hasWork } from '../../model/status.js';
import type { PoolUpgrade } from '../../model/upgrades.js';
import type { PoolsRequest, PoolsView, PoolUnit } from '../../model/views.js';
import { recordControlPlaneRequest, trackControlPlane } from '../common/control-plane.js';
import {
  adoptUpgrades,
  checkSuspects,
  recordCleared,
  suspectUncleared,
  trackEarlierFailures,
  wasUpgradedUnseen,
  type Adopted,
} from '../common/recovery.js';
import { recordAnswer } from '../common/requests.js';
import { findClosedGate } from '../common/stages.js';
import type { ClusterDraft, ClusterRead, RollEvent } from '../common/strategy.js';
import {
  followUpgrades,
  newUpgrade,
  recordTransition,
  recordWithdrawal,
  replaceUpgrade,
} from '../common/upgrades.js';
import { transitionPool, type PoolEvent, type PoolRead } from './pool-upgrade.js';

export interface PoolsEvent {
  readonly kind: 'begin-pool';
  readonly unit: PoolUnit;
}

export function trackPools(read: ClusterRead<PoolsView>): void {
  const { roll, view, journal } = read;
  const follow = (upgrade: Adopted) => void roll.upgrades.push({ ...upgrade, kind: 'pool' });
  suspectUncleared(read);
  trackControlPlane(read);
  // The cloud runs one upgrade at a time, so one that is running is followed whoever began it.
  const running = view.units.filter((unit) => unit.condition === 'busy' && !unit.mayBeOtherWork);
  adoptUpgrades(
    [...running, ...view.units.filter((unit) => wasUpgradedUnseen(unit, read))],
    'pool',
    follow,
    read,
  );
  checkSuspects(({ condition }) => condition !== 'busy', 'pool', follow, read);
  trackEarlierFailures(() => true, follow, read);
  followUpgrades(roll, (upgrade) =>
    upgrade.kind === 'pool' ? followPool(upgrade, read) : undefined,
  );
  recordCleared(read);
  if (read.knowsPins && hasWork(read)) journal.report({ kind: 'changes' });
}

function followPool(before: PoolUpgrade, read: ClusterRead<PoolsView>): 'ended' | undefined {
  const { roll, view, policy, now, journal } = read;
  const unit = subjectOf(before, view);
  const event: PoolRead = {
    kind: 'read',
    unit,
    revision: unit ? revisionOf(unit, view) : '',
    isQueued: unit?.mayBeOtherWork,
    isSurplus: !view.units.some(({ id }) => id === before.unit),
    closedGate: findClosedGate(unit, view),
    // A pool shows its new version before its operation shows, so without kubelets that needs time.
    isConclusive: !view.nodesProblem && (!view.caveat || now - before.at >= policy.settleTime),
    policy: { ...poolPolicy(policy, before.pool), settleTime: policy.settleTime },
  };
  const result = transitionPool(before, event, now);
  const { upgrade, outcome } = result;
  recordTransition(before, result, 'pool', read);
  if (outcome === 'progressed') journal.progress(`Pool ${upgrade.unit}: ${unit?.detail ?? ''}.`);
  if (outcome === 'back' || (outcome === 'adopted' && unit)) return followPool(upgrade, read);
  if (outcome === 'passed' || outcome === 'surplus' || outcome === 'not-an-upgrade') return 'ended';
  // An upgrade goes on from where it failed, so the pool is chosen again while max-failures allows.
  if (upgrade.failure?.reason !== 'worker-failed' || roll.retries >= policy.maxFailures)
    return undefined;
  roll.retries++;
  return 'ended';
}

export function recordPoolsEvent(
  event: RollEvent<PoolsRequest, PoolsEvent>,
  draft: ClusterDraft<PoolsView>,
): void {
  const { roll, view, now, journal } = draft;
  const apply = (pool: string, poolEvent: PoolEvent) => {
    const upgrade = roll.upgrades.find(({ unit }) => unit === pool);
    if (upgrade?.kind === 'pool')
      replaceUpgrade(roll, upgrade, transitionPool(upgrade, poolEvent, now).upgrade);
  };
  switch (event.kind) {
    case 'begin-pool':
      roll.upgrades.push({
        ...newUpgrade(event.unit, draft, now),
        kind: 'pool',
        role: 'regular',
        stage: 'ready',
      });
      return;
    case 'withdraw':
      return recordWithdrawal(event, 'pool', draft);
    case 'task-ended':
      return apply(event.task.upgrade, event);
    case 'sent':
    case 'answered': {
      const { request } = event;
      if (request.kind !== 'upgrade-pool') return recordControlPlaneRequest(event, request, draft);
      apply(request.unit.id, { ...event, request });
      if (event.kind === 'sent') journal.info(`Upgrading pool ${request.unit.id} of ${view.name}.`);
      return recordAnswer(event, `pool ${request.unit.id}`, draft);
    }
    case 'inspected':
  }
}
