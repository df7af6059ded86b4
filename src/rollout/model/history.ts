import { uniqBy } from 'es-toolkit';
import { z } from 'zod';

// What a rollout remembers for `report-file`. No decision about a cluster depends on it.

const MOST_EVENTS = 200;

export const eventSchema = z.object({
  event: z.enum(['started', 'approved', 'paused', 'resumed', 'abandoned', 'failed', 'completed']),
  at: z.number(),
  runId: z.number(),
  /** Who started that run, and by which GitHub event. Absent for what no run was started to do. */
  by: z.string().optional(),
  trigger: z.string().optional(),
  commit: z.string().optional(),
  failureReason: z.string().optional(),
});

export type RolloutEvent = z.infer<typeof eventSchema>;

/** The first event is always kept, as it says who started the rollout. */
export function joinEvents(...lists: (readonly RolloutEvent[] | undefined)[]): RolloutEvent[] {
  const all = uniqBy(
    lists.flatMap((list) => list ?? []),
    ({ event, at, runId }) => `${event} ${at} ${runId}`,
  );
  return all.toSpliced(1, Math.max(0, all.length - MOST_EVENTS));
}

/** A merge is approved without lifting a pause. */
export function endsWithPause(events: readonly RolloutEvent[] = []): boolean {
  return events.findLast(({ event }) => ['paused', 'resumed'].includes(event))?.event === 'paused';
}

const revisionSchema = z.object({
  version: z.string().optional(),
  settings: z.record(z.string(), z.string()).optional(),
});

export const RESULTS = [
  'failed',
  'in-progress',
  'pending',
  'upgraded',
  'skipped',
  'unchanged',
  'added',
  'removed',
] as const;

/** A master, a pool or a worker, from the rollout's first read of it to its last. */
export const inventoryItemSchema = z.object({
  kind: z.enum(['master', 'pool', 'worker']),
  id: z.string(),
  pool: z.string().optional(),
  zone: z.string().optional(),
  node: z.string().optional(),
  /** The worker that has its place now, where the cloud replaces workers. */
  successor: z.string().optional(),
  /** It did not exist at the first read. */
  isNew: z.boolean().optional(),
  before: revisionSchema.optional(),
  after: revisionSchema.optional(),
  startedAt: z.number().optional(),
  endedAt: z.number().optional(),
  result: z.enum(RESULTS),
  cause: z.string().optional(),
});

export type InventoryItem = Readonly<z.infer<typeof inventoryItemSchema>>;
