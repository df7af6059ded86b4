import type { FormerHolder } from '../../../model/claims.js';
import type { Problem } from '../../../model/failure.js';
import type { Journal } from '../../../model/journal.js';
import { isZero, type Policy } from '../../../model/policy.js';
import { leftoversOf, type Progress, type Roll, type RollDraft } from '../../../model/progress.js';
import { perZone } from '../../../model/text.js';
import { dropUpgrades } from '../../common/upgrades.js';
import { isOfResize } from '../worker/retirement.js';
import { keepSize, namesItsWorkers } from './ownership.js';
import { undoWave } from './record.js';

// How a wave outlives the step that opened it, and how it is undone. The rest of the rollout knows
// only that a roll may need a rollback.

/** After this long, a pool of the size that a wave only announced may be somebody else's work. */
const LIFE_OF_ANNOUNCEMENT = 3 * 3_600_000;

export const MESSAGES = {
  begins: 'First, the pools get their original sizes back.',
  failed: (cause: string) =>
    `The surge could not be undone. ${cause}\nTerraform is not applied while a pool has the extra workers of a surge. If the remedy is a change to the configuration, make it by hand, or give the pool the size that you want.`,
  leftOut: (cluster: string) =>
    `This run leaves out ${cluster}, which is in the middle of a surge. Run the workflow again to go on without it.`,
  lostStep:
    'A run of this rollout left no record, so a pool may still have extra workers from its surge. Compare the sizes of the pools with those that you want.',
  noRecord:
    'No rollout is on record, so nothing was changed. If its checkpoints have expired or were deleted, a pool may still have extra workers from a surge, and nodes may still be cordoned. Compare the sizes of the pools with those that you want.',
};

export function isPossible(policy: Policy): boolean {
  return [policy, ...policy.pools.values()].some(({ maxSurge }) => !isZero(maxSurge));
}

/** Adds, for a person who has to act, every pool that may still be larger than it was. */
export function mentionIn(text: string, rolls: readonly Pick<Roll, 'cluster' | 'surges'>[] = []) {
  const pools = rolls.flatMap(({ cluster, surges }) =>
    surges.map(
      ({ pool, base, size }) =>
        `Pool ${pool} of ${cluster.name} may still have ${perZone(size)}, all billed, where it had ${base}. A later run of apply finishes that wave, and command: abandon undoes it.`,
    ),
  );
  return [text, ...pools].join('\n');
}

/** What a later step needs to finish or undo the waves. It is saved whenever it changes. */
export function recordOf({ rolls }: Progress): string {
  const waves = rolls.flatMap(({ surges }) => surges);
  return JSON.stringify(
    waves.map((wave) => [wave.key, wave.originals, namesItsWorkers(wave), wave.undo]),
  );
}

/** A pool has just grown, and the record does not name its new workers yet. */
export function isIncomplete({ surges }: Roll, { settleTime }: Policy, now: number): boolean {
  return surges.some((surge) => !namesItsWorkers(surge) && now - (surge.grownAt ?? 0) < settleTime);
}

export function begin(roll: RollDraft, cause?: Problem): void {
  // A blocked drain casts no doubt on the new workers, so those that have replaced an old one stay.
  for (const surge of roll.surges)
    undoWave(surge, cause?.reason === 'drain-blocked' ? 'forward' : 'back', roll);
}

/** A wave is recorded before its pool grows, so a step that died may have sent that request. */
export function recover(roll: RollDraft, lacksRecord: boolean, now: number): void {
  // The wave may have ended since, and only its workers' ids could tell it from another growth.
  if (lacksRecord) roll.surges = roll.surges.filter(namesItsWorkers);
  for (const surge of roll.surges.filter(({ stage }) => stage === 'growing')) {
    const { grownAt, openedAt = now, size } = surge;
    const isStale = grownAt === undefined && now - openedAt > LIFE_OF_ANNOUNCEMENT;
    surge.request = isStale ? undefined : { answer: 'unknown', at: now, seen: false, size };
  }
}

/** A person's run lets pools whose surge did not work try again. */
export function forgetSetbacks(roll: RollDraft): void {
  roll.unsurgeable = [];
}

/** Replaces the record's leftovers with those of the rollout that had the cluster last. */
export function inherit(
  roll: RollDraft,
  theirs: RollDraft,
  former: FormerHolder,
  journal: Journal,
): RollDraft {
  for (const { pool } of roll.surges) if (theirs.mayBeGrown?.includes(pool)) keepSize(pool, roll);
  const next = { ...roll, ...leftoversOf(theirs) };
  // Anybody who can push a branch can write its records, so they never lead to a deletion here.
  for (const { pool } of former.isOfThisBranch ? [] : theirs.surges) {
    next.surges = [];
    dropUpgrades(next, isOfResize);
    keepSize(pool, next);
    journal.warn(
      `Pool ${pool} of ${roll.cluster.name} may still have extra workers from ${former.name}. The action keeps the size that it finds.`,
    );
  }
  return next;
}
