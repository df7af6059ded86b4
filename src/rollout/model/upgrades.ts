import type { PoolSettings } from './cluster.js';
import type { PendingRequest } from './stored-progress.js';
import type { Version } from './version.js';

/** One worker's upgrade. `strategies/nodes/worker/node-upgrade.ts` has the transitions. */
export type NodeUpgrade = NodeFields &
  (Preparing | Requested | Verifying<'after-worker'> | Verifying);

/** One pool's upgrade, whose nodes the cloud paces. `strategies/pools/pool-upgrade.ts` has the transitions. */
export type PoolUpgrade = PoolFields & (Requested | Verifying);

/** A worker that goes without a successor. `strategies/nodes/worker/retirement.ts` has the transitions. */
export type Retirement = Common & { readonly kind: 'retirement'; readonly node?: string } & (
    | { readonly stage: 'cordon' | 'cordoned' }
    | Preparing
    | { readonly stage: 'delete'; readonly answer: PendingRequest['answer'] }
  );

export type Upgrade = NodeUpgrade | PoolUpgrade | Retirement;

interface Common {
  /** The id of the unit that it began with. */
  readonly unit: string;
  readonly pool: string;
  readonly zone: string;
  /** When it was chosen, or found under way. */
  readonly since: number;
  /** When its stage began or its request was answered. Timeouts count from then. */
  readonly at: number;
  /** The last sign of progress, which restarts the timeout. */
  readonly movedAt?: number;
  /** It has failed, but is still followed, and passes after all if the unit recovers. */
  readonly failure?: { readonly reason: 'worker-failed' | 'unhealthy'; readonly text: string };
  /** It has failed, or may have unseen, so it counts against `max-failures` until it has passed. */
  readonly mustPass?: boolean;
  /** It failed in an earlier run, and gets another chance. */
  readonly isRevived?: boolean;
  /** It failed the `health-check` of this rollout or of another, so only such a check can pass it. */
  readonly owesCheck?: 'own' | 'inherited';
}

export interface UpgradeFields extends Common {
  /** What the unit ran before, and the least that it must run afterwards. */
  readonly from: string;
  readonly to: Version;
  readonly settings: PoolSettings;
  /** Since when the unit is gone, and its pool wants no other in its place. */
  readonly surplusSince?: number;
}

interface NodeFields extends UpgradeFields {
  readonly kind: 'node';
  /** `repair` was down already, `adopted` was found under way, and `added` is a new worker. */
  readonly role: 'canary' | 'regular' | 'repair' | 'adopted' | 'added';
  readonly node?: string;
  /** The worker that took its place, where the cloud replaces rather than reloads. */
  readonly successor?: string;
  /** Steps have followed it without a break, so its duration can be used in forecasts. */
  readonly isWatched?: boolean;
  /** It was found in service, so only its health check is in question. */
  readonly skipsSoak?: boolean;
  /** Ingress has been healthy since the worker came back. */
  readonly sawIngress?: boolean;
  /** Load balancers that were down when it failed. It must bring them back, and later workers need not. */
  readonly brokenIngress?: readonly string[];
}

interface PoolFields extends UpgradeFields {
  readonly kind: 'pool';
  readonly role: 'regular' | 'adopted';
  /** The cloud's last words on its progress. */
  readonly lastDetail?: string;
}

/** The cloud has not been asked for anything yet. */
export interface Preparing {
  readonly stage: 'before-worker' | 'drain' | 'ready';
}

export interface Requested extends PendingRequest {
  readonly stage: 'upgrade';
  /** At the last read, the cloud had not begun the work. */
  readonly isQueued?: boolean;
  /** Since when the unit is back without what it was to get. */
  readonly wrongSince?: number;
}

/** The unit is back with its upgrade, and has yet to pass the gates. */
export interface Verifying<Stage = 'verify'> {
  readonly stage: Stage;
  readonly upAt: number;
  /** The last health check: when it began, and what was wrong. */
  readonly check?: { readonly at: number; readonly fault?: string };
  readonly healthySince?: number;
}

export function isPreparing({ stage }: Upgrade): boolean {
  return !['upgrade', 'delete', 'after-worker', 'verify'].includes(stage);
}

/** Its unit takes no pods, or is about to take none. */
export function isOut(upgrade: Upgrade): boolean {
  return !upgrade.failure && !isVerifying(upgrade);
}

export function successorOf(upgrade: Upgrade): string | undefined {
  return upgrade.kind === 'node' ? upgrade.successor : undefined;
}

export function isVerifying<U extends Upgrade>(upgrade: U): upgrade is U & Verifying<U['stage']> {
  return upgrade.stage === 'after-worker' || upgrade.stage === 'verify';
}
