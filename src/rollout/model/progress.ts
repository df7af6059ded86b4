import { z } from 'zod';
import type { ClusterRef } from './cluster.js';
import { FAILURE_REASONS } from './failure.js';
import { ACTIONS } from './plan.js';

const version = z.array(z.number()).readonly();
const time = z.number();
const texts = z.array(z.string());

/** A write to the cloud, from the decision to send it until the cloud shows its result. */
const request = z.object({
  answer: z.enum(['sending', 'accepted', 'unknown']),
  /** When it was last known to be under way: a request may take effect until it is answered. */
  at: time,
  /** The cloud has shown that it acts on the request. */
  seen: z.boolean(),
});

const settings = z.record(z.string(), z.string());
const poolVersions = z.array(z.object({ pool: z.string(), version }));

/** One unit's upgrade, from the moment that it is chosen until its slot is free again. */
const flight = request.extend({
  unit: z.string(),
  pool: z.string(),
  zone: z.string(),
  node: z.string().optional(),
  stage: z.enum([
    'cordon',
    'queued',
    'before-worker',
    'drain',
    'ready',
    'upgrade',
    'after-worker',
    'verify',
  ]),
  /**
   * `repair` was down already, and `adopted` was found under way. A surge splits an upgrade in two:
   * a worker that is `added`, and one that is `retiring`.
   */
  role: z.enum(['canary', 'regular', 'repair', 'adopted', 'added', 'retiring']),
  /** What the unit ran before, and the least that it must run afterwards. */
  from: z.string(),
  to: version,
  settings,
  /** The worker that took its place, where the cloud replaces rather than reloads. */
  successor: z.string().optional(),
  /** Since when the unit is gone and its zone is full without a successor. */
  surplusSince: time.optional(),
  /** When it was chosen, or found under way. */
  since: time,
  /** Steps have followed it without a break since then, so its duration means something. */
  isWatched: z.boolean().optional(),
  /** The last sign of progress, from which the timeout counts. */
  movedAt: time.optional(),
  lastDetail: z.string().optional(),
  /** At the last read, it waited in the cloud's queue. */
  isQueued: z.boolean().optional(),
  /** Since when it is back without what it was to get. */
  wrongSince: time.optional(),
  upAt: time.optional(),
  /** The last health check: when it began, and what was wrong. */
  check: z.object({ at: time, fault: z.string().optional() }).optional(),
  healthySince: time.optional(),
  /** Ingress has been healthy since the worker came back. */
  sawIngress: z.boolean().optional(),
  /** Load balancers that were down when it failed. It answers for them, and later workers do not. */
  brokenIngress: texts.optional(),
  /** It has failed, or may have unseen, so it counts against `max-failures` until it has passed. */
  mustPass: z.boolean().optional(),
  /** It failed in an earlier run, and gets another chance. */
  isRevived: z.boolean().optional(),
  /** It failed the `health-check` of this rollout or of another, so only such a check can pass it. */
  owesCheck: z.enum(['own', 'inherited']).optional(),
  /** It was found in service, so only its health check is in question. */
  skipsSoak: z.boolean().optional(),
  failure: z
    .object({ reason: z.enum(['worker-failed', 'unhealthy']), text: z.string() })
    .optional(),
});

/** One wave of extra workers in a pool, from before it grows until it has shrunk again. */
const surge = z.object({
  pool: z.string(),
  key: z.string(),
  /** The original size and the grown one, for each zone. */
  base: z.number(),
  size: z.number(),
  stage: z.enum(['growing', 'grown', 'shrinking']),
  request: request.extend({ size: z.number() }).optional(),
  openedAt: time.optional(),
  grownAt: time.optional(),
  /** Since when the wave has waited for something other than its own workers' turns. */
  heldSince: time.optional(),
  originals: texts,
  added: texts,
  /** The workers that the shrink was expected to spare. */
  keepers: texts,
  /** The workers that an undo has asked the cloud to delete. */
  removed: texts.optional(),
  /** The pool has been seen at its original size again, so any growth is somebody else's. */
  isBack: z.boolean().optional(),
  /** The wave is being undone: `back` to the old workers, or `forward` for those that are empty. */
  undo: z.enum(['back', 'forward']).optional(),
});

/** A line of the timeline that people are shown. Nothing is decided by it. */
const bar = z.object({ label: z.string(), from: time, to: time });

export const problemSchema = z.object({ reason: z.enum(FAILURE_REASONS), message: z.string() });

const roll = z.object({
  cluster: z.object({
    platform: z.string(),
    id: z.string(),
    name: z.string(),
    address: z.string().optional(),
    locator: z.record(z.string(), z.string()),
  }),
  goal: z.object({
    master: version.optional(),
    patches: z.boolean(),
    /** Pools whose version the configuration sets. The others follow the master. */
    pins: poolVersions,
    settings: z.array(
      z.object({
        pool: z.string(),
        name: z.string(),
        value: z.string(),
        request: z.string(),
        pace: z.object({ atOnce: z.number(), extra: z.number() }).optional(),
      }),
    ),
  }),
  /** Zones that Terraform adds, which are complete only with their load balancers. */
  newZones: texts,
  /** The versions on offer when the roll began, so that a new patch cannot restart it. */
  floors: poolVersions,
  chasedStragglers: z.boolean(),
  /** An apply that takes its nodes down waits for the window, or for the end of a pause. */
  awaitsApply: z.boolean().optional(),
  masterRequest: request.extend({ version }).optional(),
  /** Since when the cloud has been cancelling the master's upgrade, for a reason that passes. */
  masterCancelledSince: time.optional(),
  /** No pod could be read, so nothing rules out storage that keeps its data on the workers. */
  storageIsUnchecked: z.boolean().optional(),
  poolRequest: request.extend({ pool: z.string(), name: z.string(), value: z.string() }).optional(),
  flights: z.array(flight),
  surges: z.array(surge),
  /** By pool, the size that it last had outside a wave. It only tells when to warn. */
  lastBases: z.record(z.string(), z.number()).optional(),
  /** Pools that a wave may have left larger than they were, and whose size the action keeps. */
  mayBeGrown: texts.optional(),
  /** When this rollout took the cluster. Of two records of a cluster, the later one counts. */
  claimedAt: time.optional(),
  /** The other rollout whose pause came with the cluster. */
  pausedIn: z.string().optional(),
  /** Workers whose upgrade failed in an earlier run, and is sent again before any other. */
  failedWorkers: texts.optional(),
  /** Workers that a step without a record may have upgraded, and that have yet to be looked at. */
  unproven: texts.optional(),
  /** By task and worker, how long a hook or a drain ran before a step's end cut it short. */
  timeSpent: z.record(z.string(), z.number()).optional(),
  /** Pools whose surge did not work, and which roll instead. */
  unsurgeable: texts,
  /** Workers that are nobody's successor, or already somebody's. */
  accounted: texts,
  /** Workers that owe no hook or gate. Absent until the cluster has been read. */
  cleared: texts.optional(),
  downSince: z.record(z.string(), time),
  /** Workers whose drain was blocked. */
  blocked: z.record(z.string(), z.object({ tries: z.number(), why: z.string() })),
  /** Load balancers that have been seen healthy, and so must be healthy again. */
  ingress: texts,
  /** Requests in a row that had no effect, and when the next may go. */
  misses: z.number(),
  retryAt: time,
  /** Failed upgrades that were sent again. */
  retries: z.number(),
  /** Our own finished upgrades. */
  upgraded: z.number(),
  /** What has been measured, for the forecast. */
  pace: z.object({
    /** Of the latest upgrades, without their waits for each other. */
    timings: z.array(z.number()),
    /** When a worker last came back. */
    backAt: time.optional(),
    /** Ingress recovers only with the last worker, so those that start together end together. */
    isInBatches: z.boolean().optional(),
    /** From the last new worker of a wave to the end of its shrink. */
    retirement: z.number().optional(),
  }),
  /** How many of them reached the present version and settings, which satisfies the canary. */
  proof: z.object({ of: z.string(), passed: z.number() }),
  bars: z.array(bar),
  /** Since when the master has been seen busy, or been in Terraform's hands. */
  masterMovingSince: time.optional(),
});

const terraform = z.object({
  /** When the next plan is made. */
  next: z.enum(['now', 'after-roll', 'never']),
  applied: z.boolean(),
  /** Fingerprints of the changes planned at the approved commit; absent before the first plan. */
  approved: texts.optional(),
  /** By address, what the approved plan does besides known updates, and what it left unknown. */
  approvedChanges: z
    .record(
      z.string(),
      z.object({ action: z.enum(ACTIONS), unknownPaths: texts, shrinksBy: z.number().optional() }),
    )
    .optional(),
  /** The plan that went with the approval is not on record, so a later one may remove nothing. */
  approvalIsLost: z.boolean().optional(),
  /** Changes that wait only because they depend on held edits, and those edits. */
  withheld: z.object({ addresses: texts, edits: texts, awaitsMaster: z.boolean() }).optional(),
  digest: z.string().optional(),
  /** The `plan-digest` input of the run that approved, which the first plan must match. */
  wantedDigest: z.string().optional(),
  /** The user's own `-target` or `-exclude` has narrowed a plan. */
  isTargeted: z.boolean().optional(),
  /** A plan has had every value that could hide an ignored edit, so the next two fields are final. */
  editsAreKnown: z.boolean().optional(),
  /** Edits that Terraform ignores and the action does not make. */
  ignoredEdits: z.array(z.object({ address: z.string(), attribute: z.string() })).optional(),
  /** Addresses whose configuration could not be read, so that they may have such edits too. */
  uncheckedAddresses: z.array(z.string()).optional(),
  /** Ignored edits that the action makes itself. The approval's first plan fixes them. */
  apiEdits: z
    .array(
      z.object({
        address: z.string(),
        fingerprint: z.string(),
        clusterId: z.string(),
        master: version.optional(),
      }),
    )
    .optional(),
  /** `address:attribute` of the changes that a finished apply covered, while plans still show them. */
  covered: texts,
  /** Addresses that the last apply built anew. */
  justBuilt: texts,
  applies: z.number(),
  interruptions: z.number(),
  /** An apply failed while a zone was being added, and gets one more try. */
  retry: z.enum(['due', 'spent']).optional(),
  /** The last step ended early so that this one could give Terraform a whole budget. */
  freshBudget: z.boolean(),
  /** By address, the object on which `allow-destroy` was spent. */
  destroyed: z.record(z.string(), z.string()),
  outputs: z.record(z.string(), z.unknown()),
});

/** What a rollout knows that the cloud cannot tell. */
export const progressSchema = z.object({
  /** Something has been written to a cloud. */
  began: z.boolean(),
  /** Since when nothing has been under way or has moved. */
  idleSince: time.optional(),
  /** Until then, requests of a step that died may still surface. */
  settleUntil: time,
  unreadableSince: time.optional(),
  /** A step that left no record may have grown a pool. */
  sizesInDoubt: z.boolean().optional(),
  /** A step that left no record may have upgraded workers, which may have failed. */
  workersInDoubt: z.boolean().optional(),
  /** The other rollout that had a cluster when this one last asked for it. */
  heldBy: z.string().optional(),
  awaitedCluster: z.string().optional(),
  /** Steps in a row whose credentials stopped working soon after they began. */
  earlyExpiries: z.number().optional(),
  /** The rollout has failed, or else was abandoned, and goes on only to undo its surges. */
  closing: z.object({ problem: problemSchema.optional() }).optional(),
  terraform,
  rolls: z.array(roll),
});

export type Progress = z.infer<typeof progressSchema>;
export type TerraformProgress = Progress['terraform'];
export type Roll = z.infer<typeof roll>;
export type Upgrade = z.infer<typeof flight>;
export type Surge = z.infer<typeof surge>;
export type TimelineSpan = z.infer<typeof bar>;
export type PendingRequest = z.infer<typeof request>;

export function newTerraformProgress(destroyed: TerraformProgress['destroyed']): TerraformProgress {
  return {
    next: 'now',
    applied: false,
    covered: [],
    justBuilt: [],
    applies: 0,
    interruptions: 0,
    freshBudget: false,
    destroyed,
    outputs: {},
  };
}

export function newRoll(cluster: ClusterRef): Roll {
  return {
    cluster,
    goal: { patches: false, pins: [], settings: [] },
    newZones: [],
    floors: [],
    chasedStragglers: false,
    flights: [],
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
    pace: { timings: [] },
    proof: { of: '', passed: 0 },
    bars: [],
  };
}

export function newProgress(destroyed: TerraformProgress['destroyed']): Progress {
  return { began: false, settleUntil: 0, terraform: newTerraformProgress(destroyed), rolls: [] };
}
