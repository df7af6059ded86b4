import { MINUTE } from '../clock.js';
import { isDraining, isUp } from './fleet.js';
import { findOutage } from './outages.js';
import { watchSurges } from './surges.js';

/** A count, or a percentage rounded up. */
function budgetOf(limit, size) {
  const isShare = String(limit).endsWith('%');
  return isShare ? Math.ceil((parseFloat(limit) * size) / 100) : Number(limit);
}

function poolBudgetOf(limit, size) {
  const budget = budgetOf(limit, size);
  return size >= 2 && limit !== '100%' ? Math.min(budget, size - 1) : budget;
}

/**
 * Judges each accepted write and each cordon by the client against the truth. The result is live.
 * Outside events younger than `grace` are excused, since a client may not have seen them yet.
 * `pools` gives pools their own limit by name, and `records` tells what the client has stored.
 */
export function watchPromises(handle, options = {}) {
  const { maxUnavailable = '20%', oneZone = false, grace = MINUTE, pools = {} } = options;
  const cluster = handle.model;
  const report = { violations: [], peakDown: 0, peakZones: 0 };
  const requests = new Set();
  const working = new Set();
  const surges = watchSurges(cluster, report, { grace, records: options.records });

  const hasJustRecovered = (worker, at) => at - worker.recoveredAt < grace;

  function* judgeMaster({ version }) {
    if (cluster.breaksSkew(version)) yield `the master's move to ${version} breaks version skew`;
  }

  function* judgeWorker({ at, by, worker: id, version }) {
    const worker = cluster.worker(id);
    const request = `${id} ${version} ${worker.pool.os}`;
    if (by === 'provider') yield `the provider rolled ${id}`;
    const isRetry = worker.spoilt || hasJustRecovered(worker, at);
    if (!isRetry || !worker.slot.renewedBy) yield* judgeNeed(worker, version, request);
    requests.add(request);
    const outage = by === 'client' && findOutage(cluster, worker, at, grace);
    if (outage) yield `${id} was replaced during an outage of ${outage}`;
    yield* judgeLoss({ at, worker: id });
  }

  function* judgeNeed({ id, requested, installing, os, pool, version: had }, version, request) {
    if (requested || requests.has(request)) yield `${id} was requested twice`;
    else if (had === version && os === pool.os) yield `${id} already had ${version}`;
    else if (installing?.version === version && os === pool.os)
      yield `${id} was already installing ${version}`;
  }

  /** A worker that was down anyway costs nothing, unless only the client's cordon made it so. */
  function* judgeLoss({ at, worker: id }) {
    const worker = cluster.worker(id);
    if (!isUp(worker) && !isDraining(worker)) return;
    if (hasJustRecovered(worker, at)) return;
    if (surges.isGrown(worker.pool, at)) {
      const faults = [...surges.judgeLoss([worker], at)];
      // A client that has lost its record of the wave goes by the budget.
      if (faults.length === 0 || surges.isOnRecord(worker.pool, at)) return yield* faults;
    }
    yield* judgeBudget(worker, at);
    yield* judgeZones(worker);
  }

  /** Where classic does not show rebalancing, a new place with no worker yet reads the same. */
  const looksGivenUp = ({ unused, worker }) =>
    cluster.kind === 'classic' && !cluster.fleet.classicShowsAutobalance && unused && !worker;

  function* judgeBudget(worker, at) {
    const isRecent = (time) => at - time < grace;
    const isDown = (slot) =>
      slot === worker.slot || (!isUp(slot.worker) && !isRecent(slot.outsideAt));
    const counts = ({ pool }) => pool === worker.pool || !surges.isGrown(pool, at);
    // Nothing will fill the place of a worker that was removed, so it is no longer capacity.
    const isGivenUp = (slot) => (slot.isVacated && !slot.pool.autobalance) || looksGivenUp(slot);
    const down = cluster.fleet.slots.filter(
      (slot) => counts(slot) && isDown(slot) && !isGivenUp(slot),
    );
    const downInPool = down.filter((slot) => slot.pool === worker.pool).length;
    report.peakDown = Math.max(report.peakDown, down.length);

    // A client may still reckon with the slots that an autoscaler has only just removed.
    const justRemoved = cluster.fleet.removedSlots.filter((slot) => isRecent(slot.removedAt));
    const slots = [...cluster.fleet.slots, ...justRemoved];
    const poolSize = slots.filter((slot) => slot.pool === worker.pool).length;
    const budget = budgetOf(maxUnavailable, slots.length);
    const poolBudget = poolBudgetOf(pools[worker.pool.name] ?? maxUnavailable, poolSize);
    if (down.length > budget) {
      yield `${worker.id} makes ${down.length} down in the cluster, where ${budget} may be`;
    }
    if (downInPool > poolBudget) {
      yield `${worker.id} makes ${downInPool} down in ${worker.pool.name}, where ${poolBudget} may be`;
    }
  }

  function* judgeZones(worker) {
    for (const slot of working) {
      const finished = slot.worker && !slot.worker.busy && !isDraining(slot.worker);
      if (finished || slot.removedAt) working.delete(slot);
    }
    working.add(worker.slot);
    const zones = new Set([...working].map((slot) => slot.zone));
    report.peakZones = Math.max(report.peakZones, zones.size);
    if (oneZone && zones.size > 1) yield `${worker.id} spreads the work over ${[...zones]}`;
  }

  const judges = {
    master: judgeMaster,
    worker: judgeWorker,
    cordon: judgeLoss,
    'pool-size': surges.judgeResize,
    'outside-resize': surges.noteResize,
    removal: surges.judgeRemoval,
  };
  cluster.watchers.push((write) => {
    for (const violation of judges[write.kind]?.(write) ?? []) {
      report.violations.push(`${new Date(write.at).toISOString()}: ${violation}`);
    }
  });
  return report;
}
