import type { ClusterRef } from './cluster.js';
import type { StoredProgress, StoredRoll } from './stored-progress.js';
import { isPreparing, type Upgrade } from './upgrades.js';

/**
 * A rollout's record of one cluster, as the reducer holds it. The fields that are stored as they are
 * have their descriptions in `stored-progress.ts`.
 */
export interface RollDraft extends Omit<
  StoredRoll,
  'flights' | 'floors' | 'proof' | 'pace' | 'bars' | 'masterMovingSince'
> {
  upgrades: Upgrade[];
  minimumVersions: StoredRoll['floors'];
  canary: StoredRoll['proof'];
  measured: StoredRoll['pace'];
}

/** What a rollout knows that the cloud cannot tell. */
export interface ProgressDraft extends Omit<StoredProgress, 'rolls' | 'closing'> {
  rolls: RollDraft[];
  rollback?: StoredProgress['closing'];
}

type Immutable<T> = T extends object ? { readonly [K in keyof T]: Immutable<T[K]> } : T;

// Only the reducer gets a draft. All other code sees these types, and so cannot write.
export type Progress = Immutable<ProgressDraft>;
export type Roll = Immutable<RollDraft>;
export type TerraformProgress = Progress['terraform'];

export function newRoll(cluster: ClusterRef): RollDraft {
  return {
    cluster,
    goal: { patches: false, pins: [], settings: [] },
    newZones: [],
    minimumVersions: [],
    chasedStragglers: false,
    upgrades: [],
    surges: [],
    unsurgeable: [],
    accounted: [],
    downSince: {},
    blocked: {},
    ingress: [],
    misses: 0,
    retryAt: 0,
    retries: 0,
    upgraded: 0,
    measured: { timings: [] },
    canary: { of: '', passed: 0 },
  };
}

export function newProgress(
  destroyed: Record<string, string>,
  wantedDigest?: string,
): ProgressDraft {
  return {
    began: false,
    settleUntil: 0,
    terraform: {
      next: 'now',
      applied: false,
      covered: [],
      justBuilt: [],
      applies: 0,
      interruptions: 0,
      freshBudget: false,
      destroyed,
      outputs: {},
      wantedDigest,
    },
    rolls: [],
  };
}

export type Baseline = NonNullable<RollDraft['workloads']>;
export type BaselineEntry = Baseline[string];

/** The part of a record that describes the cluster, and so outlives the rollout that wrote it. */
export function leftoversOf(roll: RollDraft) {
  const { surges, accounted, cleared, failedWorkers, unproven } = roll;
  const { workloads, hasDisturbed, afterMaster, earliestEnds } = roll;
  const upgrades = roll.upgrades.filter((upgrade) => !isPreparing(upgrade));
  // An upgrade that has yet to pass is judged by the workloads as they were before it.
  const baseline = upgrades.length > 0 && workloads && { workloads, hasDisturbed };
  const owed = { failedWorkers, unproven, ...baseline, ...(afterMaster && { afterMaster }) };
  return structuredClone({ upgrades, surges, accounted, cleared, earliestEnds, ...owed });
}

/** The rollout has changed the cluster for a time. It must finish that change or roll it back. */
export function needsRollback({ surges }: Pick<Roll, 'surges'>): boolean {
  return surges.length > 0;
}

/** No plan is due that could change which units are behind. */
export function knowsGoal({ terraform }: Progress): boolean {
  return terraform.next !== 'now';
}
