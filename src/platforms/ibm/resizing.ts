import type { ClusterRef, Resizing, Unit } from '../../rollout/cluster.js';
import type { Resource } from '../../rollout/plan/plan.js';
import type { Reveal } from '../../rollout/ports.js';
import { compareVersions } from '../../rollout/version.js';
import { textOf } from '../common/values.js';
import type { IbmPool } from './replies.js';
import { belongsTo, isPool } from './resources.js';

const CONDITIONS: readonly Unit['condition'][] = ['failed', 'leaving', 'busy', 'sick', 'up'];

/** IBM removes by state, then by health, then the oldest version, then in the order of the ids. */
export function resizingOf(pool: IbmPool, units: readonly Unit[]): Resizing {
  const ordered = units
    .filter((unit) => unit.pool === pool.poolName)
    .sort(
      (a, b) =>
        CONDITIONS.indexOf(a.condition) - CONDITIONS.indexOf(b.condition) ||
        compareVersions(a.version ?? [], b.version ?? []) ||
        Number(a.id > b.id) - Number(a.id < b.id),
    );
  return {
    // A pool's id is its cluster's id and seven more digits.
    key: pool.id
      .toLowerCase()
      .replace(/[^a-z0-9]/g, '')
      .slice(-12),
    size: pool.workerCount,
    removalOrder: ordered.map(({ id }) => id),
    obstacle: pool.autoscaleEnabled ? 'an autoscaler sets its size' : undefined,
  };
}

/** The state follows the live size, so only the configuration itself can tell the original one. */
export async function findSizes(
  cluster: ClusterRef,
  resources: readonly Resource[],
  reveal: Reveal,
): Promise<Map<string, number>> {
  const pools = resources.filter((one) => isPool(one) && belongsTo(one.values, cluster));
  const configured = await reveal([cluster.address ?? '', ...pools.map(({ address }) => address)]);
  // A pool resource that manages the default pool overrides the cluster's own argument.
  const entries = configured
    .toSorted((a, b) => Number(isPool(a)) - Number(isPool(b)))
    .map(({ values }): [string, number] => [
      textOf(values, 'worker_pool_name') || 'default',
      Number(values.worker_count ?? values.size_per_zone ?? values.default_pool_size),
    ]);
  return new Map(entries.filter(([, size]) => size > 0));
}
