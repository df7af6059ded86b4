import { idsOf, isStaying } from '../../../model/cluster.js';
import { inGroup, subjectOf } from '../../../model/groups.js';
import { union } from '../../../model/text.js';
import { isPreparing, type NodeUpgrade } from '../../../model/upgrades.js';
import { findBrokenIngress, readUnit } from '../../common/stages.js';
import {
  awaitsOthers,
  followUpgrades,
  recordTransition,
  replaceUpgrade,
} from '../../common/upgrades.js';
import { recordTiming } from './estimate.js';
import type { NodesDraft } from './events.js';
import { transitionNode } from './node-upgrade.js';
import { isAdded } from './retirement.js';

/** The cloud links no worker to its predecessor, so any new one in the pool and zone is taken. */
export function matchSuccessors({ roll, view }: NodesDraft): void {
  for (const upgrade of roll.upgrades) {
    if (upgrade.kind !== 'node' || isPreparing(upgrade) || isAdded(upgrade)) continue;
    if (subjectOf(upgrade, view)) continue;
    const newcomers = view.units
      .filter(inGroup(upgrade))
      .filter((unit) => isStaying(unit) && !roll.accounted.includes(unit.id));
    const successor = newcomers.find(({ condition }) => condition === 'up') ?? newcomers[0];
    replaceUpgrade(roll, upgrade, { ...upgrade, successor: successor?.id });
    if (successor) roll.accounted.push(successor.id);
  }
}

export function trackUpgrades(read: NodesDraft): void {
  const { roll, view } = read;
  matchSuccessors(read);
  followUpgrades(roll, (upgrade) => {
    if (upgrade.kind === 'node') return followWorker(upgrade, read);
    return subjectOf(upgrade, view) ? undefined : 'ended';
  });
  const listed = new Set(idsOf(view.units));
  roll.accounted = roll.upgrades.length > 0 ? roll.accounted.filter((id) => listed.has(id)) : [];
}

function followWorker(before: NodeUpgrade, read: NodesDraft): 'ended' | undefined {
  const { roll, view, now } = read;
  const event = readUnit(before, read);
  const { upgrade: next, outcome } = transitionNode(before, event, now);
  const upgrade = next.failure && !before.failure ? takeBlameForIngress(next, read) : next;
  recordTransition(before, upgrade, outcome, read);
  switch (outcome) {
    case 'adopted': {
      if (event.unit) return followWorker(upgrade, read);
      // The worker is gone already, and none that is up now can be its successor.
      const up = view.units.filter(({ condition }) => condition === 'up');
      roll.accounted = union(roll.accounted, idsOf(up));
      return undefined;
    }
    case 'back':
      recordComeback(upgrade, read);
      return followWorker(upgrade, read);
    case 'passed':
      recordTiming(upgrade, read);
      return 'ended';
    default:
      return outcome === 'surplus' || outcome === 'gone' ? 'ended' : undefined;
  }
}

/** Load balancers that a failed worker has taken down would otherwise fail every worker after it. */
function takeBlameForIngress(upgrade: NodeUpgrade, { roll, view }: NodesDraft): NodeUpgrade {
  const isHealthy = (id: string) =>
    view.loadBalancers?.some((one) => one.id === id && one.state === 'healthy');
  const broken = roll.ingress.filter((id) => !isHealthy(id));
  roll.ingress = roll.ingress.filter(isHealthy);
  return { ...upgrade, brokenIngress: [...(upgrade.brokenIngress ?? []), ...broken] };
}

/** The cloud's queue has moved, so the timeouts restart for the workers in it or waiting for ingress. */
function recordComeback(upgrade: NodeUpgrade, read: NodesDraft): void {
  const { roll, now } = read;
  roll.measured.backAt = now;
  if (findBrokenIngress(read).length > 0) roll.measured.isInBatches = true;
  for (const other of roll.upgrades) {
    if (other.kind !== 'node' || other === upgrade) continue;
    if (other.stage === 'upgrade' ? other.isQueued : awaitsOthers(other))
      replaceUpgrade(roll, other, { ...other, movedAt: now });
  }
}
