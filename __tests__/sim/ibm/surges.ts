import { isDraining, isUp } from './fleet.js';

/**
 * Judges the client's resizes. While it has grown a pool, no zone may lose ready workers below its
 * original size. `report.undrained` lists the workers that were deleted with no cordon on them,
 * and `report.cordoned` those that had the client's, whose drains only Kubernetes can tell.
 */
export function watchSurges(cluster, report, grace) {
  const { fleet } = cluster;
  const originalSizes = new Map();
  report.undrained = [];
  report.cordoned = [];

  function* judgeLoss(workers, at) {
    const lost = new Set(workers.filter((worker) => isUp(worker) || isDraining(worker)));
    const counts = ({ worker, outsideAt }) =>
      !lost.has(worker) && (isUp(worker) || (worker?.sick && at - outsideAt < grace));
    for (const { pool, zone } of new Map([...lost].map((one) => [one.zone, one])).values()) {
      const [ready, size] = [
        fleet.slotsOf(pool, zone).filter(counts).length,
        originalSizes.get(pool),
      ];
      report.peakDown = Math.max(report.peakDown, size - ready);
      if (ready < size) yield `${pool.name} is left with ${ready} of ${size} ready in ${zone}`;
    }
  }

  function* judgeDeletion(workers, at) {
    report.undrained.push(...workers.filter(isUp).map(({ id }) => id));
    report.cordoned.push(...workers.filter(isDraining).map(({ id }) => id));
    yield* judgeLoss(workers, at);
  }

  function* judgeResize({ at, by, pool: name, size }) {
    const pool = cluster.pool(name);
    const original = originalSizes.get(pool);
    if (by !== 'client') {
      if (original !== undefined) yield `the provider resized ${name} during its surge`;
    } else if (original === undefined) {
      if (size < pool.perZone) yield `${name} was shrunk below its size of ${pool.perZone}`;
      if (size > pool.perZone) originalSizes.set(pool, pool.perZone);
    } else if (size === original) {
      const victims = pool.zones.flatMap((zone) =>
        fleet.inRemovalOrder(pool, zone).slice(0, -size),
      );
      // The client cannot foresee an order that IBM does not document.
      if (!fleet.removesNewestFirst)
        yield* judgeDeletion(
          victims.flatMap((s) => s.worker ?? []),
          at,
        );
      originalSizes.delete(pool);
    } else {
      yield `${name} was resized to ${size} on top of a surge from ${original}`;
    }
  }

  function* judgeRemoval({ at, worker: id }) {
    const worker = cluster.worker(id);
    if (originalSizes.has(worker.pool)) yield* judgeDeletion([worker], at);
    else yield `${id} was deleted from a pool with no surplus`;
  }

  return { isGrown: (pool) => originalSizes.has(pool), judgeLoss, judgeResize, judgeRemoval };
}
