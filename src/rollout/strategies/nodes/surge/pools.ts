import { poolOf, type Unit } from '../../../model/cluster.js';
import { isBehind } from '../../../model/goal.js';
import { groupsOf, type Group } from '../../../model/groups.js';
import { isZero, poolPolicy } from '../../../model/policy.js';
import type { Surge } from '../../../model/progress.js';
import type { GroupTally } from '../../../model/summary.js';
import { sum } from '../../../model/text.js';
import type { Resizing, Worker } from '../../../model/views.js';
import { obstacle } from '../../common/obstacles.js';
import type { Obstacle } from '../../common/strategy.js';
import type { NodesScope } from '../worker/events.js';

export function resizingOf(pool: string, { view }: NodesScope): Resizing | undefined {
  return poolOf(pool, view)?.resizing;
}

export function zonesOf(pool: string, scope: NodesScope): Group<Worker>[] {
  const { roll, view } = scope;
  const isOwn = (item: { pool: string }) => item.pool === pool;
  const pools = view.pools.filter(({ name }) => name === pool);
  return groupsOf({
    ...scope,
    roll: { ...roll, upgrades: roll.upgrades.filter(isOwn) },
    view: { ...view, pools, units: view.units.filter(isOwn) },
  });
}

export function surgeOf<S extends Surge>(
  pool: string,
  { surges }: { surges: readonly S[] },
): S | undefined {
  return surges.find((surge) => surge.pool === pool);
}

export function vacanciesOf(pool: string, { view }: NodesScope): number {
  return sum(Object.values(poolOf(pool, view)?.vacancies ?? {}), Number);
}

/** A pool's vacancies, unless they may be those that its surge leaves for a while. */
export function shortfallOf(pool: string, scope: NodesScope): number {
  return surgeOf(pool, scope.roll) ? 0 : vacanciesOf(pool, scope);
}

export function wantsSurge(pool: string, scope: NodesScope): boolean {
  return resizingOf(pool, scope) !== undefined && !isZero(poolPolicy(scope.policy, pool).maxSurge);
}

/** Whether the pool's outdated workers are replaced by growing it, rather than by rolling. */
export function usesSurge(pool: string, scope: NodesScope): boolean {
  return (
    wantsSurge(pool, scope) && !whyNoSurge(pool, scope) && !scope.roll.unsurgeable.includes(pool)
  );
}

/** A resize gives every zone the pool's size, which would undo what somebody did on purpose. */
function whyNoSurge(pool: string, scope: NodesScope): string | undefined {
  const { sizes = {}, resizing } = poolOf(pool, scope.view) ?? {};
  if (!resizing || resizing.obstacle || surgeOf(pool, scope.roll)) return resizing?.obstacle;
  if (vacanciesOf(pool, scope) > 0)
    return 'a resize would bring back the workers that were removed by hand';
  return Object.values(sizes).some((size) => size > resizing.size)
    ? 'a resize would delete the workers that some of its zones have beyond its size'
    : undefined;
}

function mayNotRoll(pool: string, { policy }: NodesScope): boolean {
  return isZero(policy.maxUnavailable) || isZero(poolPolicy(policy, pool).maxUnavailable);
}

/** With `max-unavailable: 0`, a worker that serves may go down only after another has been added. */
export function onlySurgeCanReplace({ pool, condition }: Unit, scope: NodesScope): boolean {
  return condition === 'up' && mayNotRoll(pool, scope) && usesSurge(pool, scope);
}

export function findPoolsWithNoRoom(scope: NodesScope): Obstacle[] {
  const { view } = scope;
  return view.pools
    .filter(({ name }) => mayNotRoll(name, scope) && !usesSurge(name, scope))
    .filter(({ name }) =>
      view.units.some((worker) => worker.pool === name && isBehind(worker, scope)),
    )
    .map(({ name }) => {
      const why = whyNoSurge(name, scope) ?? 'its surge did not work';
      return obstacle(
        'roll',
        `Pool ${name} of ${view.name} has to roll, as ${why}, but max-unavailable is 0. Raise that to 1, or skip the pool in pools.`,
      );
    });
}

/** What a person who set `max-surge` should hear once. */
export function describeSurgeLimits(scope: NodesScope): string[] {
  const { view, policy } = scope;
  const pools = view.pools.filter(({ name }) => wantsSurge(name, scope));
  const notices = pools.flatMap(({ name }) => {
    const why = whyNoSurge(name, scope);
    return why ? `Pool ${name} of ${view.name} is rolled without surge: ${why}.` : [];
  });
  const warning = `With drain: off, a shrink of a pool of ${view.name} deletes all of a wave's old workers at once, with their pods on them.`;
  return policy.drain === 'off' && notices.length < pools.length ? [...notices, warning] : notices;
}

/** A pool in a wave is counted at its original size. */
export function withoutExtraWorkers(
  groups: readonly GroupTally[],
  scope: NodesScope,
): GroupTally[] {
  return groups.map((group) => {
    const { base, size } = surgeOf(group.pool, scope.roll) ?? {};
    if (base === undefined || size === undefined) return group;
    const remaining = Math.max(0, base - (group.total - group.remaining));
    return {
      ...group,
      total: base,
      remaining,
      underWay: Math.min(remaining, size - base) - group.failed,
    };
  });
}
