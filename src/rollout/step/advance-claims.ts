import { waitsOf } from '../model/policy.js';
import type { FormerHolder, Holder } from '../model/ports.js';
import type { Roll } from '../model/progress.js';
import {
  expectUnrecordedGrowth,
  leftoversOf,
  restartFlights,
  reviveFailures,
} from '../roll/carry-over.js';
import { isOfSurge } from '../roll/flight.js';
import { keepSize } from '../surge/ownership.js';
import { turnBack } from '../surge/track.js';
import type { Draft } from './draft.js';
import type { ClaimEffect, Result } from './moves.js';

export function claimEnded({ cluster }: ClaimEffect, result: Result, draft: Draft): void {
  const { state, policy } = draft;
  const { progress, facts, now } = state;
  const roll = progress.rolls.find((one) => one.cluster.id === cluster.id);
  if (result.kind === 'failed') state.claimAfter = Infinity;
  if (!roll || result.kind !== 'claimed') return;
  const { claim } = result;
  if ('holder' in claim) return blocked(cluster.id, claim.holder, draft);

  const hasWaited = progress.heldBy !== undefined;
  state.claimed = new Set(state.claimed).add(cluster.id);
  state.blocker = undefined;
  delete progress.heldBy;
  delete progress.awaitedCluster;
  if (hasWaited) delete progress.idleSince;

  // Another rollout's last requests may not show yet, even if its claim has been deleted.
  if (hasWaited || claim.former.length > 0 || (!claim.wasHeld && now >= progress.settleUntil))
    progress.settleUntil = now + policy.settleTime;
  if (claim.former.some((one) => one.state === 'died')) progress.workersInDoubt = true;

  const claimedAtOf = (one: { roll?: Roll }) => one.roll?.claimedAt ?? 0;
  const [latest] = claim.former.toSorted((a, b) => claimedAtOf(b) - claimedAtOf(a));
  if (latest?.roll && claimedAtOf(latest) > claimedAtOf({ roll })) {
    takeOver(roll, latest.roll, latest, draft);
    // Runners' clocks differ.
    roll.claimedAt = Math.max(now, claimedAtOf(latest) + 1);
  }
  roll.claimedAt ??= now;
  if (facts.liftsPause) delete roll.pausedIn;
  if (roll.pausedIn) state.stopRequest ??= 'pause';
}

/** Each look takes a dozen calls to GitHub, so they grow rarer. */
function blocked(clusterId: string, holder: Holder, { state, policy }: Draft): void {
  const { blocker, now } = state;
  const isSame = blocker?.clusterId === clusterId && blocker.state === holder.state;
  const since = isSame ? blocker.since : now;
  state.hasWaited = true;
  state.blocker = { ...holder, clusterId, since };
  Object.assign(state.progress, { heldBy: holder.name, awaitedCluster: clusterId });
  const pause = Math.max(now - since, policy.pollInterval);
  state.claimAfter = now + Math.min(pause, 2 * waitsOf(policy).findStopRequest);
}

/** What is true of a cluster stays true whichever rollout has it. */
function takeOver(roll: Roll, theirs: Roll, former: FormerHolder, draft: Draft): void {
  const { state, journal } = draft;
  const left = leftoversOf(theirs);
  for (const { pool } of roll.surges)
    if (theirs.mayBeGrown?.includes(pool)) keepSize(pool, { roll });
  Object.assign(roll, left);
  for (const flight of roll.flights) flight.owesCheck &&= 'inherited';
  if (former.state === 'died') expectUnrecordedGrowth(roll, state.now);
  // Anybody who can push a branch can write its records, so they never lead to a deletion here.
  for (const { pool } of former.isOfThisBranch ? [] : left.surges) {
    roll.surges = [];
    roll.flights = roll.flights.filter((flight) => !isOfSurge(flight));
    keepSize(pool, { roll });
    journal.warn(
      `Pool ${pool} of ${roll.cluster.name} may still be grown by ${former.name}. The action keeps the size that it finds.`,
    );
  }
  if (state.progress.closing) for (const surge of roll.surges) turnBack(surge, 'back', roll);
  reviveFailures(roll);
  restartFlights(roll, state.now);
  const pausedIn = former.state === 'paused' ? (theirs.pausedIn ?? former.name) : undefined;
  Object.assign(roll, { pausedIn });
  if (former.state !== 'complete')
    journal.note(`Taking ${roll.cluster.name} over from ${former.name}.`);
}
