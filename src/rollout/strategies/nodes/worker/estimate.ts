import type { Unit } from '../../../model/cluster.js';
import { poolPolicy } from '../../../model/policy.js';
import type { NodeUpgrade } from '../../../model/upgrades.js';
import type { NodesDraft, NodesScope } from './events.js';

const TIMINGS_KEPT = 200;

export function recordTiming(upgrade: NodeUpgrade, { roll: { measured }, now }: NodesDraft): void {
  // The time between two scheduled runs says nothing of how long a worker takes.
  if (!upgrade.isWatched || upgrade.role === 'adopted' || upgrade.stage !== 'verify') return;
  const { since, upAt } = upgrade;
  const waitForOthers = measured.isInBatches ? Math.max(0, (measured.backAt ?? upAt) - upAt) : 0;
  measured.timings = [...measured.timings, now - since - waitForOthers].slice(-TIMINGS_KEPT);
}

/**
 * How long a worker's upgrade should take: by this rollout's own timings where it has any. `rank` is
 * its place among upgrades from the quickest, 0, to the slowest, 1.
 */
export function estimator({ roll, view, policy }: NodesScope) {
  const timings = roll.measured.timings.toSorted((a, b) => a - b);
  return ({ pool }: Pick<Unit, 'pool'>, rank = 0.5): number => {
    const place = Math.min(Math.max(rank * (timings.length + 1) - 1, 0), timings.length - 1);
    const [below, above] = [timings[Math.floor(place)], timings[Math.ceil(place)]];
    return below === undefined || above === undefined
      ? view.usual.worker + poolPolicy(policy, pool).soak
      : below + (above - below) * (place % 1);
  };
}
