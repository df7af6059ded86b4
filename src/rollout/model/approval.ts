import { z } from 'zod';
import { HOOK_NAMES } from './policy.js';

const allowance = z.union([z.object({ count: z.number() }), z.object({ percent: z.number() })]);

const texts = z.array(z.string()).readonly();

const poolSettings = z.object({
  maxUnavailable: allowance,
  maxSurge: allowance,
  soak: z.number(),
  workerTimeout: z.number(),
  /** Digests of the commands, which are never stored. */
  hooks: z.partialRecord(z.enum(HOOK_NAMES), z.string().optional()),
});

/** The inputs that say what may happen to a cluster. The others belong to each run. */
const settings = poolSettings.extend({
  pools: z.array(poolSettings.extend({ name: z.string(), skip: z.boolean() })),
  window: z
    .array(
      z.object({
        days: z.array(z.number()).readonly(),
        from: z.number(),
        to: z.number(),
        zone: z.string(),
      }),
    )
    .readonly(),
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
});

export const approvalSchema = z.object({
  settings,
  /** A short digest of the rest, for the token. */
  digest: z.string(),
  /** A `plan-digest` or an environment's reviewers approved one plan, and not only a commit. */
  isExact: z.boolean(),
  /** The file of the workflow that has the commands. */
  workflow: z.string(),
  /** A digest of that file, the job and the run's own inputs, if the file could be read. */
  definition: z.string().optional(),
});

/** What a rollout was approved with. It stays with the rollout, whichever run carries it on. */
export type Approval = z.infer<typeof approvalSchema>;

export type ApprovedSettings = Approval['settings'];
