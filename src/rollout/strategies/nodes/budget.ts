import { groupsOf } from '../../model/groups.js';
import { limitOf, poolPolicy } from '../../model/policy.js';
import { sum, union } from '../../model/text.js';
import type { Upgrade } from '../../model/upgrades.js';
import type { NodesScope } from './worker/events.js';

/** How many more workers `max-unavailable` lets go down. Below zero, too many are down already. */
export interface Headroom {
  readonly limit: number;
  readonly cluster: number;
  readonly pools: ReadonlyMap<string, { readonly size: number; readonly free: number }>;
}

export function headroomOf(scope: NodesScope): Headroom {
  const groups = groupsOf(scope);
  const pools = new Map(
    union(groups.map(({ pool }) => pool)).map((name) => {
      const own = groups.filter(({ pool }) => pool === name);
      const size = sum(own, ({ wanted }) => wanted) || sum(own, ({ present }) => present.length);
      const allowance = poolPolicy(scope.policy, name).maxUnavailable;
      const mayEmpty = size < 2 || ('percent' in allowance && allowance.percent === 100);
      const limit = Math.min(limitOf(allowance, size), mayEmpty ? size : size - 1);
      return [name, { size, free: limit - sum(own, ({ down }) => down) }];
    }),
  );
  const limit = limitOf(
    scope.policy.maxUnavailable,
    sum([...pools.values()], ({ size }) => size),
  );
  return { limit, pools, cluster: limit - sum(groups, ({ down }) => down) };
}

/** A worker that was down already costs nothing, and neither does one that a surge has replaced. */
export function isOverBudget(upgrade: Upgrade, { cluster, pools }: Headroom): boolean {
  const isCharged = upgrade.kind === 'node' && upgrade.role !== 'repair';
  return isCharged && (cluster < 0 || (pools.get(upgrade.pool)?.free ?? 0) < 0);
}
