import { isEqual } from 'es-toolkit';
import { z } from 'zod';
import { windowSchema } from './window.js';

const allowance = z.union([z.object({ count: z.number() }), z.object({ percent: z.number() })]);

export type Allowance = Readonly<z.infer<typeof allowance>>;

export function limitOf(allowance: Allowance, size: number): number {
  return 'count' in allowance ? allowance.count : Math.ceil((allowance.percent * size) / 100);
}

export function isZero(allowance: Allowance): boolean {
  return limitOf(allowance, 1) === 0;
}

const UNIT_HOOKS = ['before-worker', 'after-worker', 'health-check'] as const;

const MASTER_HOOKS = ['before-master', 'after-master'] as const;

export const HOOK_NAMES = [...UNIT_HOOKS, ...MASTER_HOOKS, 'before-apply'] as const;

export type HookName = (typeof HOOK_NAMES)[number];
export type UnitHook = (typeof UNIT_HOOKS)[number];
export type MasterHook = (typeof MASTER_HOOKS)[number];

const poolPolicySchema = z.object({
  maxUnavailable: allowance,
  maxSurge: allowance,
  soak: z.number(),
  workerTimeout: z.number(),
  /** The commands. They are never stored, so an approval has their digests instead. */
  hooks: z.partialRecord(z.enum(HOOK_NAMES), z.string().optional()),
});

export type PoolPolicy = Readonly<z.infer<typeof poolPolicySchema>>;

const texts = z.array(z.string()).readonly();

/** The inputs that say what may happen to a cluster. Their digest depends on the order of the keys. */
export const approvedSettingsSchema = poolPolicySchema.extend({
  pools: z.array(poolPolicySchema.extend({ name: z.string(), skip: z.boolean() })),
  /** Always open when empty. */
  window: z.array(windowSchema).readonly(),
  clusters: texts,
  allowDestroy: texts,
  ignoreDiffs: texts,
  onUnappliedEdit: z.enum(['warn', 'fail', 'apply']),
  autoUpgradePools: z.enum(['leave', 'roll']),
  workerUpdates: z.enum(['minor', 'all']),
  oneZoneAtATime: z.boolean(),
  canary: z.number(),
  maxFailures: z.number(),
  drain: z.enum(['safe', 'force', 'off']),
  drainTimeout: z.number(),
  waitForIngress: z.boolean(),
  maxSteps: z.number(),
  settleTime: z.number(),
  // Approvals that were stored before these existed lack them.
  waitForWorkloads: z.boolean().default(true),
  readiness: z.enum(['standard', 'strict']).default('standard'),
  acceptRisks: texts.default([]),
  parallelPools: z.union([z.number(), z.literal('all')]).default(1),
});

export type ApprovedSettings = Readonly<z.infer<typeof approvedSettingsSchema>>;

/** The user's choices: those that are approved, and each run's own. Durations are milliseconds. */
export interface Policy extends Omit<ApprovedSettings, 'pools'> {
  readonly pools: ReadonlyMap<string, PoolPolicy & { readonly skip: boolean }>;
  readonly planDigest?: string;
  /** The names of the inputs that differ from their defaults. */
  readonly chosen: readonly string[];
  readonly showPlan: boolean;
  readonly timeBudget: number;
  readonly continueBy: 'dispatch' | 'schedule' | 'manual';
  readonly pollInterval: number;
}

export function poolPolicy(policy: Policy, pool: string): PoolPolicy {
  return policy.pools.get(pool) ?? policy;
}

export function mostPoolsAtOnce({ parallelPools }: Pick<Policy, 'parallelPools'>): number {
  return parallelPools === 'all' ? Infinity : parallelPools;
}

const MINUTE = 60_000;

/** The internal waits, all derived from the user's. */
export function waitsOf({ pollInterval, settleTime, workerTimeout }: Policy) {
  const brief = Math.max(Math.min(settleTime / 3, MINUTE), pollInterval);
  return {
    /** Between two looks at the pods of nodes that are being drained. */
    drainCheck: pollInterval / 3,
    /** A hook or a drain that an earlier step began may be overdue before this one has tried it. */
    leastTry: 4 * pollInterval,
    /** The oldest read of a cluster, or check for a pause, on which work may start. */
    freshness: Math.max(brief, Math.min(4 * pollInterval, MINUTE)),
    /** Between checks for a stop request while nothing starts. */
    stopCheck: 5 * brief,
    /** Between two reports in the log of what is under way. */
    heartbeat: 3 * brief,
    /** Between updates of the commit status and the comment in the middle of a step. */
    progressUpdate: 20 * brief,
    /** Between checks while another run holds the rollout. */
    lease: 2 * brief,
    /** How long the cloud may be unreadable once work has begun. */
    outage: Math.max(10 * settleTime, 40 * pollInterval),
    /** A master takes up to an hour, however short `worker-timeout` is. */
    master: Math.max(workerTimeout, 60 * settleTime),
  };
}

/** The part of a time budget that is kept for saving the checkpoint and dispatching. */
export function closingTime(timeBudget: number): number {
  return Math.min(timeBudget / 10, 5 * MINUTE);
}

/** The names of the inputs that differ from their defaults, for the cluster or for any pool. */
export function inputsInUse(policy: Policy): Set<string> {
  const inPools = [...policy.pools.values()].flatMap(
    ({ maxUnavailable, maxSurge, soak, hooks }) => [
      ...(isEqual(maxUnavailable, policy.maxUnavailable) ? [] : ['max-unavailable']),
      ...(isEqual(maxSurge, policy.maxSurge) ? [] : ['max-surge']),
      ...(soak > 0 ? ['soak'] : []),
      ...Object.entries(hooks).flatMap(([name, script]) => (script ? name : [])),
    ],
  );
  return new Set([...policy.chosen, ...inPools]);
}

export function isHook(name: string): name is UnitHook {
  return UNIT_HOOKS.some((hook) => hook === name);
}
