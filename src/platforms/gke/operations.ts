import { sortBy } from 'es-toolkit';
import type { Operation } from './replies.js';

/** A link may hold the project's number, and `zones/` or `locations/`, so only its end is matched. */
export function targetOf({ targetLink }: Operation): { cluster?: string; pool?: string } {
  const [, cluster, pool] = /\/clusters\/([^/]+)(?:\/nodePools\/([^/]+))?/.exec(targetLink) ?? [];
  return { cluster, pool };
}

export function newestFirst<T extends { startTime: string }>(items: readonly T[]): T[] {
  return sortBy(items, [({ startTime }) => -(Date.parse(startTime) || Infinity)]);
}

export function upgradesOf(pool: string, operations: readonly Operation[]): Operation[] {
  return operations.filter(
    (one) => one.operationType === 'UPGRADE_NODES' && targetOf(one).pool === pool,
  );
}

export function isRunning({ status }: Operation): boolean {
  return status !== 'DONE';
}

function metricsOf({ metrics, stages = [] }: Operation['progress']): typeof metrics {
  return [...metrics, ...stages.flatMap(metricsOf)];
}

/** Absent for an edit that replaces no node, which has the same type as an upgrade. */
export function nodeCountsOf({ progress }: Operation): { total: number; done: number } | undefined {
  const metrics = metricsOf(progress);
  const metric = (wanted: string) =>
    metrics.find(({ name }) => name.toUpperCase().replace(' ', '_') === wanted)?.intValue;
  const total = metric('NODES_TOTAL');
  const done = metric('NODES_COMPLETE') ?? metric('NODES_DONE') ?? 0;
  return total === undefined ? undefined : { total, done: Math.min(total, done) };
}

/** DONE includes failed and cancelled, and either field alone may say so. */
export function errorOf({ error, statusMessage }: Operation): string | undefined {
  const coded = error?.code ? `error ${error.code}` : undefined;
  return error?.message || statusMessage || coded;
}

export function describeOperation(operation: Operation): string {
  const { pool } = targetOf(operation);
  const counts = nodeCountsOf(operation);
  const words = [
    operation.operationType,
    pool && `of ${pool}`,
    counts && `(${counts.done} of ${counts.total} nodes)`,
  ];
  return words.filter(Boolean).join(' ');
}
