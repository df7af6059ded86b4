import { groupBy } from 'es-toolkit';
import { groupsOf } from '../../model/groups.js';
import { limitOf, poolPolicy } from '../../model/policy.js';
import { sum } from '../../model/text.js';
import type { NodesScope } from './worker/events.js';

export type Headroom = ReturnType<typeof headroomOf>;

/** How many more workers `max-unavailable` lets go down. Below zero, too many are down already. */
export function headroomOf(scope: NodesScope) {
  const groups = groupsOf(scope);
  const pools = new Map(
    Object.entries(groupBy(groups, ({ pool }) => pool)).map(([name, own]) => {
      const size = sum(own, ({ wanted }) => wanted) || sum(own, ({ present }) => present.length);
      const allowance = poolPolicy(scope.policy, name).maxUnavailable;
      const mayEmpty = size < 2 || ('percent' in allowance && allowance.percent === 100);
      const limit = Math.min(limitOf(allowance, size), mayEmpty ? size : size - 1);
      return [name, { size, limit, free: limit - sum(own, ({ down }) => down) }];
    }),
  );
  const total = sum([...pools.values()], ({ size }) => size);
  const limit = limitOf(scope.policy.maxUnavailable, total);
  return { limit, pools, cluster: limit - sum(groups, ({ down }) => down) };
}
