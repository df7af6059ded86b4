import { z } from 'zod';
import { FAILURE_REASONS } from './failure.js';
import { inventoryItemSchema } from './history.js';
import { ACTIONS } from './plan.js';

// Format 1. Its keys and values never change; `codec.ts` maps them to the types that the code uses.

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

/** `upgrades.ts` describes the fields. */
const upgrade = request.extend({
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
  role: z.enum(['canary', 'regular', 'repair', 'adopted', 'added', 'retiring']),
  from: z.string(),
  to: version,
  settings,
  successor: z.string().optional(),
  surplusSince: time.optional(),
  since: time,
  isWatched: z.boolean().optional(),
  movedAt: time.optional(),
  lastDetail: z.string().optional(),
  isQueued: z.boolean().optional(),
  wrongSince: time.optional(),
  upAt: time.optional(),
  check: z.object({ at: time, fault: z.string().optional() }).optional(),
  healthySince: time.optional(),
  sawIngress: z.boolean().optional(),
  brokenIngress: texts.readonly().optional(),
  mustPass: z.boolean().optional(),
  isRevived: z.boolean().optional(),
  owesCheck: z.enum(['own', 'inherited']).optional(),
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

const workload = z.object({
  ready: z.number(),
  /** Its pods that had no node even then. */
  lackingRoom: z.number().optional(),
  isDisturbed: z.boolean().optional(),
  /** Since when fewer pods serve. */
  shortSince: time.optional(),
  /** It was short when its own rollout began, so that is no excuse. A DaemonSet fell short with the master's move. */
  isOwed: z.boolean().optional(),
  /** Since when it has had fewer pods, where its controller's wish cannot be read. */
  shrunkSince: time.optional(),
  /** For an operator's: the pods on nodes that the rollout takes down, until they are replaced. */
  exposed: z
    .array(z.object({ uid: z.string(), node: z.string() }))
    .readonly()
    .optional(),
  /** Since when its operator has made no pod in place of such a one. */
  unreplacedSince: time.optional(),
  /** When its operator last made a pod. */
  newestPodAt: time.optional(),
  /** Its own rollout has given up, and `ready` is what that left. */
  isStalled: z.boolean().optional(),
  /** For a DaemonSet: the zones of pools in which no pod of it has served. */
  brokenIn: texts.readonly().optional(),
  /** For a DaemonSet: on how many other live nodes it lacked a ready pod even then. */
  unready: z.number().optional(),
});

const span = z.object({ label: z.string(), from: time, to: time });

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
    /** The version that only Terraform's apply can give the master. */
    byApply: version.optional(),
    patches: z.boolean(),
    /** Pools whose version the configuration sets. The others follow the master. */
    /** A pool that `isSpared` takes its version only if the master cannot move otherwise. */
    pins: z.array(poolVersions.element.extend({ isSpared: z.boolean().optional() })),
    settings: z.array(
      z.object({
        pool: z.string(),
        name: z.string(),
        value: z.string(),
        request: z.string(),
        pace: z.object({ atOnce: z.number(), extra: z.number() }).optional(),
        withUpgrade: z.enum(['each', 'last']).optional(),
        minor: version.optional(),
      }),
    ),
    addOns: z
      .array(
        z.object({
          name: z.string(),
          master: version,
          version,
          shown: z.string(),
          isOverdue: z.boolean().optional(),
          request: z.string(),
        }),
      )
      .optional(),
    /** Once the master and the add-ons are there, a new plan comes before any node. */
    isStaged: z.boolean().optional(),
  }),
  /** Zones that Terraform adds, which are complete only with their load balancers. */
  newZones: texts,
  /** The versions on offer when the roll began, so that a new patch cannot restart it. */
  floors: poolVersions,
  /** The provider still wanted to upgrade workers after the roll, and they got one more. */
  chasedStragglers: z.boolean(),
  /** An apply that takes its nodes down waits for the window, or for the end of a pause. */
  awaitsApply: z.boolean().optional(),
  masterRequest: request.extend({ version, progress: z.string().optional() }).optional(),
  addOnRequest: request.extend({ name: z.string(), version }).optional(),
  /** The cloud has refused to move the master while pools trail it by more than its strict skew. */
  hasStrictSkew: z.boolean().optional(),
  /** The cloud has refused to make the master's next upgrade without the pools. */
  poolsWereDemanded: z.boolean().optional(),
  /** Pools that have had an upgrade, so that a newer image cannot restart the roll. */
  renewed: texts.optional(),
  /** What `PoolUnit.earliestEnd` last said of each pool. */
  earliestEnds: z.array(z.object({ pool: z.string(), operation: z.string(), at: time })).optional(),
  /** The version that the master's last failed upgrade was for. */
  failedMaster: version.optional(),
  /** The errors of a failed upgrade of the master named the pools. */
  poolsWereBlamed: z.boolean().optional(),
  /** Since when the cloud has been cancelling the master's upgrade, for a temporary reason. */
  masterCancelledSince: time.optional(),
  /** No pod could be read, so nothing rules out storage that keeps its data on the workers. */
  storageIsUnchecked: z.boolean().optional(),
  poolRequest: request.extend({ pool: z.string(), name: z.string(), value: z.string() }).optional(),
  flights: z.array(upgrade),
  surges: z.array(surge),
  /** By pool, the size that it last had outside a wave. It is used only for a warning. */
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
  /** Workers that cannot become a successor: they were there before, or are one already. */
  accounted: texts,
  /** Workers that need no more hooks or gates. Absent until the cluster has been read. */
  cleared: texts.optional(),
  downSince: z.record(z.string(), time),
  /** Workers whose drain was blocked, or would be. `causes` are budgets and workloads. */
  blocked: z.record(
    z.string(),
    z.object({ tries: z.number(), why: z.string(), causes: texts.readonly().optional() }),
  ),
  /** Budgets and workloads for which a drain has had to give way to another. */
  contended: texts.optional(),
  /** Workloads whose evicted pods are expected to find no room while workers are down. */
  shortOfRoom: texts.optional(),
  /**
   * By worker: the budgets and workloads that the log has named as holding its drain, and when it
   * last waited for evicted pods to get ready.
   */
  heldDrains: z.record(z.string(), z.object({ by: texts, awaitedAt: time.optional() })).optional(),
  /** The runner's pod and node, when a step last handed over so that the node could be drained. */
  runnerLeft: z
    .object({ pod: z.string(), node: z.string(), at: time, times: z.number() })
    .optional(),
  /** The rollout has begun work on the cluster, so its readiness has been judged. */
  wasTouched: z.boolean().optional(),
  /** Its nodes have been read, so no later step goes on without them. */
  wasReached: z.boolean().optional(),
  /** The version at which the master owes `after-master`. */
  afterMaster: version.optional(),
  /** How ready each workload was before. A DaemonSet is on it once a pod of it has served. */
  workloads: z.record(z.string(), workload).readonly().optional(),
  hasDisturbed: z.boolean().optional(),
  /** The last read at which a unit was out, or else the first after an apply that restarts nodes. */
  disturbedAt: time.optional(),
  /** When the master was last seen moving, until the workloads have been read a settle-time later. */
  masterMovedAt: time.optional(),
  /** Nodes that were sound before an apply upgraded or restarted them. */
  disturbedNodes: texts.optional(),
  /** Why units go, or went, without a record of the workloads. */
  uncheckedWorkloads: z.enum(['unreadable', 'unreachable']).optional(),
  /** Load balancers that have been seen healthy, and so must be healthy again. */
  ingress: texts,
  /** Requests in a row that had no effect, and when the next may go. */
  misses: z.number(),
  retryAt: time,
  /** Requests that the cloud has not taken since it last accepted one. */
  refusals: z.number().optional(),
  /** The cloud was busy with `beside` pools and put off one more, so many `times` in a row. */
  putOff: z.object({ beside: z.number(), times: z.number(), until: time }).optional(),
  /** Failed upgrades that were sent again. */
  retries: z.number(),
  /** How many upgrades the rollout has begun and finished. */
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
  /** The canary: how many upgrades have passed on the present version and settings. */
  proof: z.object({ of: z.string(), passed: z.number() }),
  bars: z.array(span),
  masterMovingSince: time.optional(),
  inventory: z.array(inventoryItemSchema).readonly().optional(),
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
  /** `before-apply` refused the last plan that it saw. */
  wasRefused: z.boolean().optional(),
  /** Changes that wait only because they depend on held edits, and those edits. */
  withheld: z.object({ addresses: texts, edits: texts, awaitsMaster: z.boolean() }).optional(),
  digest: z.string().optional(),
  /** The `plan-digest` input of the run that approved, which the first plan must match. */
  wantedDigest: z.string().optional(),
  /** The names of the clusters that the action cannot reach, and so leaves to Terraform. */
  unreached: texts.optional(),
  /** The user's own `-target` or `-exclude` has narrowed a plan. */
  isTargeted: z.boolean().optional(),
  /** A plan has had every value that could hide an ignored edit, so the next two fields are final. */
  editsAreKnown: z.boolean().optional(),
  /** Edits that Terraform ignores and the action does not make. */
  ignoredEdits: z.array(z.object({ address: z.string(), attribute: z.string() })).optional(),
  /** Addresses whose configuration could not be read, so that they may have such edits too. */
  uncheckedAddresses: texts.optional(),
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
  /** Applies in a row that failed only because a cloud was busy. */
  busyApplies: z.number().optional(),
  /** An apply failed while a zone was being added, and gets one more try. */
  retry: z.enum(['due', 'spent']).optional(),
  /** The last step ended early so that this one could give Terraform a whole budget. */
  freshBudget: z.boolean(),
  /** By address, the object on which `allow-destroy` was spent. */
  destroyed: z.record(z.string(), z.string()),
  outputs: z.record(z.string(), z.unknown()),
});

export const progressSchema = z.object({
  /** Something has been written to a cloud. */
  began: z.boolean(),
  /** Since when nothing has been under way or has moved. */
  idleSince: time.optional(),
  /** Until then, requests of a step that died may still show. */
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
  /** The rollback: the rollout has failed or was abandoned, and goes on only to undo its surges. */
  closing: z.object({ problem: problemSchema.optional() }).optional(),
  terraform,
  rolls: z.array(roll),
});

export type StoredProgress = z.infer<typeof progressSchema>;
export type StoredRoll = z.infer<typeof roll>;
export type StoredUpgrade = z.infer<typeof upgrade>;
export type TimelineSpan = z.infer<typeof span>;
export type PendingRequest = Readonly<z.infer<typeof request>>;
