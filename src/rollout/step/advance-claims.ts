import { maxBy } from 'es-toolkit';
import type { Claim, FormerHolder, Holder } from '../model/claims.js';
import type { ClusterRef } from '../model/cluster.js';
import { decodeRoll } from '../model/codec.js';
import { waitsOf } from '../model/policy.js';
import type { RollDraft } from '../model/progress.js';
import { restartTimeouts, reviveFailures, rollback, setOwedChecks } from '../strategies/index.js';
import type { Draft } from './draft.js';

export function claimAnswered({ id }: ClusterRef, claim: Claim, draft: Draft): void {
  const { progress, policy, facts, now } = draft;
  const own = progress.rolls.find(({ cluster }) => cluster.id === id);
  if (!own) return;
  if ('holder' in claim) return blocked(id, claim.holder, draft);

  const hasWaited = progress.heldBy !== undefined;
  draft.claimed = new Set(draft.claimed).add(id);
  draft.blocker = progress.heldBy = progress.awaitedCluster = undefined;
  if (hasWaited) delete progress.idleSince;
  // Another rollout's last requests may not show yet, even if its claim has been deleted.
  if (hasWaited || claim.former.length > 0 || (!claim.wasHeld && now >= progress.settleUntil))
    progress.settleUntil = now + policy.settleTime;
  if (claim.former.some((one) => one.state === 'died')) progress.workersInDoubt = true;

  const claimedAtOf = ({ roll }: FormerHolder) => roll?.claimedAt ?? 0;
  const latest = maxBy(claim.former, claimedAtOf);
  const isLater = latest?.roll && claimedAtOf(latest) > (own.claimedAt ?? 0);
  const roll = isLater ? takeOver(own, decodeRoll(latest.roll), latest, draft) : own;
  progress.rolls[progress.rolls.indexOf(own)] = roll;
  roll.claimedAt ??= now;
  if (facts.liftsPause) delete roll.pausedIn;
  if (roll.pausedIn) draft.stopRequest ??= 'pause';
}

/** Each try takes a dozen calls to GitHub, so they grow rarer. */
function blocked(clusterId: string, holder: Holder, draft: Draft): void {
  const { blocker, progress, policy, now } = draft;
  const isSame = blocker?.clusterId === clusterId && blocker.state === holder.state;
  const since = isSame ? blocker.since : now;
  draft.hasWaited = true;
  draft.blocker = { ...holder, clusterId, since };
  progress.heldBy = holder.name;
  progress.awaitedCluster = clusterId;
  const pause = Math.max(now - since, policy.pollInterval);
  draft.claimAfter = now + Math.min(pause, 2 * waitsOf(policy).stopCheck);
}

/** Upgrades under way, failures and a pause belong to the cluster, whichever rollout has it. */
function takeOver(own: RollDraft, theirs: RollDraft, former: FormerHolder, draft: Draft) {
  const roll = rollback.inherit(own, theirs, former, draft.journal);
  setOwedChecks(roll, 'inherited');
  if (former.state === 'died') rollback.recover(roll, false, draft.now);
  if (draft.progress.rollback) rollback.begin(roll);
  reviveFailures(roll);
  restartTimeouts(roll, draft.now);
  roll.pausedIn = former.state === 'paused' ? (theirs.pausedIn ?? former.name) : undefined;
  // Runners' clocks differ.
  roll.claimedAt = Math.max(draft.now, (theirs.claimedAt ?? 0) + 1);
  if (former.state !== 'complete')
    draft.journal.info(`Taking ${roll.cluster.name} over from ${former.name}.`);
  return roll;
}
