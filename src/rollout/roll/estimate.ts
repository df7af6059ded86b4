import type { Unit } from '../cluster.js';
import { poolPolicy } from '../policy.js';
import type { Scene } from './goal.js';

/** Tells how long a unit's upgrade should take: by this rollout's own record where it has one. */
export function estimator({
  roll,
  view,
  policy,
}: Scene): (unit: Pick<Unit, 'pool' | 'workers'>) => number {
  const median = roll.timings.toSorted((a, b) => a - b)[roll.timings.length >> 1];
  return ({ pool, workers }) => {
    if (!workers) return median ?? view.usual.worker + poolPolicy(policy, pool).soak;
    const { atOnce = 1, extra = 0 } =
      roll.goal.settings.find((setting) => setting.pool === pool && setting.pace)?.pace ??
      view.pools.find(({ name }) => name === pool)?.pace ??
      {};
    return Math.ceil((workers.total - workers.done) / atOnce) * view.usual.worker + extra;
  };
}
