import type { PoolUpgrade, Requested } from '../../model/upgrades.js';
import type { PoolsRequest, PoolUnit } from '../../model/views.js';
import { pendingAfter } from '../common/requests.js';
import {
  checkOf,
  followRequest,
  passGates,
  type Transition,
  type UnitRead,
} from '../common/stages.js';
import type { RequestEvent, TaskEnded } from '../common/strategy.js';
import { ADOPTED } from '../common/upgrades.js';

// The state machine of one pool's upgrade: ready, upgrade, verify.

export type PoolEvent =
  RequestEvent<Extract<PoolsRequest, { kind: 'upgrade-pool' }>> | TaskEnded | PoolRead;

export interface PoolRead extends UnitRead {
  readonly unit?: PoolUnit;
}

/** `adopted`, `back` and `progressed` go on. `passed`, `surplus` and `not-an-upgrade` end it. */
type Outcome = 'adopted' | 'progressed' | 'lost' | 'back' | 'passed' | 'surplus' | 'not-an-upgrade';

export function transitionPool(
  upgrade: PoolUpgrade,
  event: PoolEvent,
  now: number,
): Transition<PoolUpgrade, Outcome> {
  if (event.kind === 'read') return afterRead(upgrade, event, now);
  if (event.kind === 'task-ended')
    return {
      upgrade: upgrade.stage === 'verify' ? { ...upgrade, check: checkOf(event) } : upgrade,
    };
  const pending = pendingAfter(event, now);
  const to = event.request.version;
  return {
    upgrade: pending
      ? { ...upgrade, seen: false, ...pending, stage: 'upgrade', to }
      : { ...upgrade, stage: 'ready' },
  };
}

function afterRead(
  upgrade: PoolUpgrade,
  read: PoolRead,
  now: number,
): Transition<PoolUpgrade, Outcome> {
  const { unit, revision } = read;
  if (upgrade.stage === 'ready') {
    const isUntouched = unit && unit.condition !== 'busy' && revision === upgrade.from;
    // A step that died may have sent the request after the checkpoint was saved.
    return isUntouched
      ? { upgrade }
      : { upgrade: { ...upgrade, ...ADOPTED, at: now, seen: false }, outcome: 'adopted' };
  }
  if (upgrade.stage === 'upgrade' && upgrade.answer === 'sending') return { upgrade };
  if (read.isSurplus) {
    const { surplusSince = now } = upgrade;
    const hasLasted = now - surplusSince >= read.policy.settleTime;
    return { upgrade: { ...upgrade, surplusSince }, outcome: hasLasted ? 'surplus' : undefined };
  }
  return upgrade.stage === 'verify'
    ? passGates(upgrade, read, 0, now)
    : whileUpgrading(upgrade, read, now);
}

function whileUpgrading(
  before: PoolUpgrade & Requested,
  read: PoolRead,
  now: number,
): Transition<PoolUpgrade, Outcome> {
  const { unit } = read;
  const isBusy = unit?.condition === 'busy';
  // The timeout counts from the last node that finished, or from the end of a soak.
  const hasProgressed = isBusy && unit.detail !== before.lastDetail;
  const { soaksUntil = 0 } = unit ?? {};
  const movedAt = soaksUntil > now ? soaksUntil : before.movedAt;
  const moved = hasProgressed
    ? { ...before, lastDetail: unit.detail, movedAt: Math.max(now, movedAt ?? 0) }
    : { ...before, movedAt };
  // Only the answer to the action's own request shows that a busy pool without counts is upgrading.
  const isConfirmed = before.role !== 'adopted' && before.answer !== 'unknown';
  const isUnderWay = isBusy && (isConfirmed || !unit.mayBeOtherWork);
  // A cloud does not announce every pause that a pool's settings ask for.
  const { upgrade, outcome } = followRequest(moved, read, now, {
    isUnderWay,
    pauses: unit?.pace.extra,
  });

  if (outcome === 'back')
    return { upgrade: { ...upgrade, stage: 'verify', upAt: now, failure: undefined }, outcome };
  if (outcome === 'lost') return { upgrade: { ...upgrade, stage: 'ready' }, outcome };
  if (upgrade.role === 'adopted' && !upgrade.seen && unit?.condition === 'up')
    return { upgrade, outcome: 'not-an-upgrade' };
  return { upgrade, outcome: hasProgressed ? 'progressed' : undefined };
}
