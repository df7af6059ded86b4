import type { PoolUnit } from '../../model/cluster.js';
import type { PoolUpgrade } from '../../model/upgrades.js';
import { compareVersions } from '../../model/version.js';
import {
  checkOf,
  followRequest,
  passGates,
  whileSurplus,
  type Transition,
  type UnitRead,
} from '../common/stages.js';
import type { TaskEnded } from '../common/strategy.js';

/** `lost`, `passed` and `surplus` end the upgrade. After `lost`, the pool is chosen again. */
type Result = Transition<PoolUpgrade, 'progressed' | 'back' | 'lost' | 'passed' | 'surplus'>;

export function transitionPool(
  upgrade: PoolUpgrade,
  event: UnitRead<PoolUnit> | TaskEnded,
  now: number,
): Result {
  if (event.kind === 'task-ended')
    return {
      upgrade: upgrade.stage === 'verify' ? { ...upgrade, check: checkOf(event) } : upgrade,
    };
  if (upgrade.stage === 'upgrade' && upgrade.answer === 'sending') return { upgrade };
  if (event.isSurplus) return whileSurplus(upgrade, event, now);
  const wanted = { ...upgrade, surplusSince: undefined };
  if (wanted.stage === 'verify') return passGates(wanted, event, now);

  const { unit } = event;
  const isBusy = unit?.condition === 'busy';
  // The timeout counts from the last node that finished, or from the end of a soak.
  const hasProgressed = isBusy && unit.detail !== wanted.lastDetail;
  const progress = hasProgressed && {
    lastDetail: unit.detail,
    movedAt: Math.max(now, upgrade.movedAt ?? 0),
  };
  const soak = (unit?.soaksUntil ?? 0) > now && { movedAt: unit?.soaksUntil };
  const moved = { ...wanted, ...progress, ...soak };
  // Until a request has arrived, the pool shows only other work, such as the cloud's own new image.
  const hasNotArrived =
    wanted.answer === 'unknown' &&
    unit?.showsTargetAtOnce === true &&
    compareVersions(unit.version ?? [], wanted.to) < 0;
  const read = hasNotArrived ? { ...event, revision: wanted.from } : event;
  const { upgrade: next, outcome } = followRequest(moved, read, now, {
    // A busy pool without counts is upgrading only if the cloud has accepted the request.
    isUnderWay: isBusy && !hasNotArrived && (wanted.answer === 'accepted' || !unit.mayBeOtherWork),
    isQueued: unit?.mayBeOtherWork,
    // Kubelets that are out of reach for a moment may yet prove the pool.
    trustsFailure: event.isConclusive,
    // A cloud does not announce every pause that a pool's settings ask for.
    pauses: unit && unit.pace.extra + unseenTimeOf(unit, event.policy.workerTimeout),
  });
  if (outcome === 'back') return { upgrade: { ...next, stage: 'verify', upAt: now }, outcome };
  return { upgrade: next, outcome: hasProgressed ? 'progressed' : outcome };
}

/** Where no finished node restarts the timeout, each batch of nodes after the first gets its own. */
function unseenTimeOf({ showsNoProgress, nodes, pace }: PoolUnit, timeout: number): number {
  return showsNoProgress ? Math.max(0, Math.ceil(nodes.total / pace.atOnce) - 1) * timeout : 0;
}
