import { isDraining, isUp } from './fleet.js';
import { Waves } from './waves.js';

/**
 * Judges the client's resizes. It may take back only its own growth, from a stored record, and
 * meanwhile no zone may lose ready workers below its original size. `report.undrained` lists the
 * workers that were deleted with no cordon on them, and `report.cordoned` those that had the
 * client's, whose drains only Kubernetes can tell.
 */
export function watchSurges(cluster, report, { grace, records }) {
  const { fleet } = cluster;
  const waves = new Waves(fleet, { grace, records });
  Object.assign(report, { undrained: [], cordoned: [], waves });

  const isOnRecord = (pool, at) => {
    const { base, mayBeForeign } = waves.of(pool, at) ?? {};
    return !mayBeForeign && waves.records.isIntact(pool, base, at);
  };

  function* judgeLoss(workers, at) {
    const isServing = (worker) =>
      (isUp(worker) || isDraining(worker)) &&
      ![worker.recoveredAt, worker.settledAt].some((since) => at - since < grace);
    const lost = new Set(workers.filter(isServing));
    const counts = ({ worker, outsideAt }) =>
      !lost.has(worker) && (isUp(worker) || (worker?.sick && at - outsideAt < grace));
    for (const { pool, zone } of new Map([...lost].map((one) => [one.zone, one])).values()) {
      const { base, takenAt } = waves.of(pool, at);
      if (takenAt !== undefined) return;
      const ready = fleet.slotsOf(pool, zone).filter(counts).length;
      if (isOnRecord(pool, at)) report.peakDown = Math.max(report.peakDown, base - ready);
      if (ready < base) yield `${pool.name} is left with ${ready} of ${base} ready in ${zone}`;
    }
  }

  function* judgeDeletion(workers, at) {
    report.undrained.push(...workers.filter(isUp).map(({ id }) => id));
    report.cordoned.push(...workers.filter(isDraining).map(({ id }) => id));
    yield* judgeLoss(workers, at);
  }

  function* judgeRecord(pool, { base }) {
    if (!waves.records.holds(pool, base))
      yield `${pool.name} lost workers with no record of its wave (promise 8)`;
  }

  function* judgeGrowth(pool, wave, from, size, at) {
    if (wave && isOnRecord(pool, at))
      yield `${pool.name} was resized to ${size} on top of a surge from ${wave.base}`;
    waves.open(pool, from, size);
  }

  function* judgeShrink(pool, wave, from, size, at) {
    if (!wave || size < wave.base) {
      yield `${pool.name} was shrunk from ${from} to ${size}, by more than the client's own growth (promise 8)`;
      return waves.close(pool);
    }
    yield* judgeRecord(pool, wave);
    const victims = pool.zones.flatMap((zone) => fleet.inRemovalOrder(pool, zone).slice(0, -size));
    const workers = victims.flatMap((slot) => slot.worker ?? []);
    // The client cannot foresee an order that IBM does not document.
    if (!fleet.removesNewestFirst && pool.perZone === wave.size) yield* judgeDeletion(workers, at);
    waves.close(pool);
  }

  function* judgeResize({ at, by, pool: name, size }) {
    const pool = cluster.pool(name);
    const wave = waves.of(pool, at);
    if (by !== 'client') {
      if (wave && wave.takenAt === undefined && isOnRecord(pool, at))
        yield `the provider resized ${name} during its surge (promise 8)`;
      return waves.noteForeign(pool, size, at);
    }
    const from = waves.sizeOf(pool, at);
    if (size > from) yield* judgeGrowth(pool, wave, from, size, at);
    if (size < from) yield* judgeShrink(pool, wave, from, size, at);
    waves.noteOwn(pool, size, at);
  }

  function* judgeRemoval({ at, worker: id }) {
    const worker = cluster.worker(id);
    const { pool, zone } = worker;
    const wave = waves.of(pool, at);
    if (!wave) return yield `${id} was deleted from a pool with no surplus (promise 8)`;
    yield* judgeRecord(pool, wave);
    wave.removed.set(id, zone);
    if ([...wave.removed.values()].filter((one) => one === zone).length > wave.size - wave.base)
      yield `${id} is one more than the client added to ${pool.name} in ${zone} (promise 8)`;
    yield* judgeDeletion([worker], at);
  }

  return {
    isGrown: (pool, at) => waves.of(pool, at) !== undefined,
    noteResize: ({ at, pool, size }) => waves.noteForeign(cluster.pool(pool), size, at),
    ...{ isOnRecord, judgeLoss, judgeResize, judgeRemoval },
  };
}
