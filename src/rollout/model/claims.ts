import { hasEnded } from './checkpoint.js';
import { isPaused, type StoredRollout } from './run.js';
import type { StoredRoll } from './stored-progress.js';

/** A rollout that waits, and that no run has visited for this long, loses its clusters. */
const LONGEST_WAIT = 24 * 3_600_000;

/** Another rollout's claim on a cluster, with what that rollout has stored. */
export interface OtherClaim {
  readonly name: string;
  readonly stored: StoredRollout;
  /** The step that made the claim has not ended. */
  readonly isWorking: boolean;
  readonly isOfThisBranch: boolean;
}

/** A rollout keeps a cluster between its steps, unless a later claim has taken it since. */
export function judgeClaim(
  { name, stored, isWorking, isOfThisBranch }: OtherClaim,
  cluster: { readonly id: string; readonly claimedAt?: number },
  now: number,
): { holder: Holder } | { former: FormerHolder } {
  if (isWorking) return { holder: { name, state: 'working' } };
  const { checkpoint, liveness } = stored;
  const roll = checkpoint?.progress.rolls.find((one) => one.cluster.id === cluster.id);
  const former = (state: FormerHolder['state']) => ({
    former: { name, roll, state, isOfThisBranch },
  });
  if (!checkpoint) return former('died');
  const { status, savedAt } = checkpoint;
  if (hasEnded(checkpoint)) return former(status === 'complete' ? status : 'stopped');
  if (isPaused(stored) || roll?.pausedIn) return former('paused');
  if (liveness === 'died') return former('died');
  // Clusters are claimed in the order of their ids. One held out of turn could block its own holder.
  if ((checkpoint.progress.awaitedCluster ?? cluster.id) < cluster.id) return former('stopped');

  const isLatest = (roll?.claimedAt ?? 0) > (cluster.claimedAt ?? 0);
  if (isLatest && (liveness === 'alive' || liveness === 'followed'))
    return { holder: { name, state: 'between-steps' } };
  const isWaiting = status === 'waiting' && now - savedAt < LONGEST_WAIT;
  return isLatest && isWaiting ? { holder: { name, state: 'waiting' } } : former('stopped');
}

/** Another rollout that has a cluster. `waiting` has no run until a schedule or a person starts one. */
export interface Holder {
  readonly name: string;
  readonly state: 'working' | 'between-steps' | 'waiting';
}

/** Another rollout that had a cluster, and has stopped. */
export interface FormerHolder {
  readonly name: string;
  /** Its record of the cluster, if that is left. */
  readonly roll?: StoredRoll;
  readonly state: 'complete' | 'paused' | 'stopped' | 'died';
  readonly isOfThisBranch: boolean;
}

export type Claim =
  | { readonly holder: Holder }
  /** `wasHeld` when an earlier step of this rollout's name has claimed the cluster too. */
  | { readonly former: readonly FormerHolder[]; readonly wasHeld: boolean };
