import type { Unit } from '../model/cluster.js';
import type { ClusterScope } from '../model/goal.js';
import { poolPolicy } from '../model/policy.js';
import type { Upgrade, Roll } from '../model/progress.js';

const TIMINGS_KEPT = 200;

export function recordTiming(flight: Upgrade, { pace }: Roll, now: number): void {
  // The time between two scheduled runs says nothing of how long a worker takes.
  if (!flight.isWatched) return;
  const { since, upAt = now } = flight;
  const waitForOthers = pace.isInBatches ? Math.max(0, (pace.backAt ?? upAt) - upAt) : 0;
  pace.timings = [...pace.timings, now - since - waitForOthers].slice(-TIMINGS_KEPT);
}

/**
 * How long a unit's upgrade should take: by this rollout's own record where it has one. `rank` is
 * its place among upgrades from the quickest, 0, to the slowest, 1.
 */
export type Estimate = (unit: Pick<Unit, 'pool' | 'workers'>, rank?: number) => number;

export function estimator({ roll, view, policy }: ClusterScope): Estimate {
  const timings = roll.pace.timings.toSorted((a, b) => a - b);
  return ({ pool, workers }, rank = 0.5) => {
    if (!workers)
      return quantile(timings, rank) ?? view.usual.worker + poolPolicy(policy, pool).soak;
    const { atOnce = 1, extra = 0 } =
      roll.goal.settings.find((setting) => setting.pool === pool && setting.pace)?.pace ??
      view.pools.find(({ name }) => name === pool)?.pace ??
      {};
    return Math.ceil((workers.total - workers.done) / atOnce) * view.usual.worker + extra;
  };
}

function quantile(sorted: readonly number[], rank: number): number | undefined {
  const place = Math.min(Math.max(rank * (sorted.length + 1) - 1, 0), sorted.length - 1);
  const [below, above] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return below === undefined || above === undefined
    ? undefined
    : below + (above - below) * (place % 1);
}
