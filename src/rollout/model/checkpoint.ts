import { attempt } from 'es-toolkit';
import { z } from 'zod';
import { Failure } from './failure.js';
import { eventSchema } from './history.js';
import { approvedSettingsSchema } from './policy.js';
import { problemSchema, progressSchema } from './stored-progress.js';

const approvalSchema = z.object({
  settings: approvedSettingsSchema,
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

export const FORMAT = 1;

export const ownerSchema = z.object({
  runId: z.number(),
  attempt: z.number(),
  jobId: z.number().optional(),
  workflow: z.string(),
  /** A job that is stopped from then on has timed out. */
  timesOutAt: z.number(),
});

/** What a rollout leaves out or cannot see, which every headline has to name. */
const omissionsSchema = z.object({
  /** Edits that Terraform ignores, and that the action does not make. */
  ignoredEdits: z.number(),
  /** The configuration could not be read, so there may be more such edits. */
  hasUncheckedEdits: z.boolean().optional(),
  /** Terraform has changes for clusters that `clusters` leaves out. */
  hasUnappliedChanges: z.boolean(),
  /** The user's `-target` or `-exclude` kept the rest of the configuration out of the plans. */
  isTargeted: z.boolean().optional(),
  /** Nodes that stay behind their master, by cause. */
  autoUpgradeNodes: z.number(),
  skippedNodes: z.number(),
  pinnedNodes: z.number(),
  /** Clusters all of whose nodes are the cloud's to upgrade, such as Autopilot's. */
  cloudManagedClusters: z.number(),
  /** Clusters that are judged without their nodes. */
  unreadClusters: z.number(),
  /** Clusters whose workers go although they may hold a storage system's data. */
  uncheckedStorage: z.number().optional(),
  /** Workers or pools that the rollout leaves as they are, and that are sick or failed. */
  unhealthyUnits: z.number().optional(),
  /** Nodes that the hold label keeps back. */
  heldNodes: z.number().optional(),
  /** Clusters whose workloads could not be seen. */
  uncheckedWorkloads: z.number().optional(),
  /** Workers that their pools lack, and that the cloud will not make up. */
  missingWorkers: z.number().optional(),
  /** Pools that a wave may have left larger than they were. */
  grownPools: z.number().optional(),
  /** Masters that still emulate their previous minor. */
  soakingMasters: z.number().optional(),
  /** Nodes in no pool that are on an older minor than their master, by kind. */
  laggingNodes: z.record(z.string(), z.number()).optional(),
  /** Clusters that Terraform alone has worked on, for lack of credentials. */
  unreachedClusters: z.number().optional(),
});

export type Omissions = z.infer<typeof omissionsSchema>;

const checkpointSchema = z.object({
  format: z.literal(FORMAT),
  /** The id and attempt of the run that started the rollout. */
  rollout: z.string(),
  /** What a pattern is matched against. Absent from the checkpoints of the first release. */
  name: z.string().optional(),
  /** `running` is the open marker: a step that never closes leaves it behind. */
  status: z.enum([
    'running',
    'in-progress',
    'waiting',
    'paused',
    'complete',
    'abandoned',
    'failed',
  ]),
  problem: problemSchema.optional(),
  /** The step ended on the runner's signal, which a cancel and a timeout both send. */
  signalled: z.boolean(),
  scope: z.enum(['apply', 'workers']),
  /** For a roll of workers: the commit that was last applied, or empty if that apply did not finish. */
  appliedCommit: z.string().optional(),
  /** The token of the step that saved it. */
  chain: z.string(),
  link: z.number(),
  commit: z.string(),
  workersOnly: z.boolean(),
  /** Chains that have lost the rollout to a later one. */
  retiredChains: z.array(z.string()),
  /** Those of them whose rollout was complete. */
  completedChains: z.array(z.string()),
  /** Digests of the inputs that the rollout was approved with: all, and those that shape a plan. */
  settings: z.object({ all: z.string(), terraform: z.string() }),
  /** Absent from the checkpoints of the first release. */
  approval: approvalSchema.optional(),
  /** The other workflows that have worked on a rollout of this name. */
  workflows: z.array(z.string()).optional(),
  /** The step that closed is lifting its cordons until then. */
  busyUntil: z.number().optional(),
  steps: z.number(),
  /** The latest steps, and the commits that were approved for them, as people are shown them. */
  runs: z.array(z.object({ id: z.number(), from: z.number(), to: z.number() })),
  commits: z.array(z.string()),
  events: z.array(eventSchema).optional(),
  /** What `notify-url` has been told, and must not be told again. */
  notices: z.array(z.string()).optional(),
  owner: ownerSchema,
  savedAt: z.number(),
  workers: z.object({ total: z.number(), remaining: z.number() }),
  omissions: omissionsSchema.optional(),
  eta: z.number().optional(),
  progress: progressSchema,
});

export type Checkpoint = z.infer<typeof checkpointSchema>;

export type Owner = Checkpoint['owner'];

const controlSchema = z.object({
  format: z.literal(FORMAT),
  request: z.enum(['pause', 'resume', 'abandon']),
  rollout: z.string(),
  /** Who made it, and any request before it, for the next checkpoint to take over. */
  events: z.array(eventSchema).optional(),
});

/** A request to a rollout from a run that does not hold it. */
export type Control = z.infer<typeof controlSchema>;

export function parseCheckpoint(text: string): Checkpoint | undefined {
  return parseStored(text, checkpointSchema);
}

export function parseControl(text: string): Control | undefined {
  return parseStored(text, controlSchema);
}

/** Undefined for damaged text. A later format throws, since ignoring it could lift a pause. */
export function parseStored<T>(text: string, schema: z.ZodType<T>): T | undefined {
  const [, json] = attempt((): unknown => JSON.parse(text));
  const format = z.object({ format: z.number() }).safeParse(json).data?.format ?? FORMAT;
  if (format <= FORMAT) return schema.safeParse(json).data;
  throw new Failure(
    'preflight-failed',
    `This rollout's checkpoint has format ${format}, and this version of the action reads only format ${FORMAT}. Use the newer version that wrote it. Nothing was changed.`,
  );
}

export function hasEnded({ status }: Checkpoint): boolean {
  return status === 'complete' || status === 'abandoned';
}
