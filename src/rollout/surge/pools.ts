import type { Resizing, Unit } from '../model/cluster.js';
import type { ClusterScope } from '../model/goal.js';
import { isZero, limitOf, poolPolicy, type Policy } from '../model/policy.js';
import type { Progress, Roll, Surge } from '../model/progress.js';
import { perZone } from '../model/text.js';
import { groupsOf, vacanciesOf, type Group } from '../roll/capacity.js';

export function resizingOf(pool: string, { view }: ClusterScope): Resizing | undefined {
  return view.pools.find(({ name }) => name === pool)?.resizing;
}

export function zonesOf(pool: string, { roll, view, policy }: ClusterScope): Group[] {
  const isOwn = (item: { pool: string }) => item.pool === pool;
  const pools = view.pools.filter(({ name }) => name === pool);
  return groupsOf({
    policy,
    roll: { ...roll, flights: roll.flights.filter(isOwn) },
    view: { ...view, pools, units: view.units.filter(isOwn) },
  });
}

export function surgeOf(pool: string, { surges }: Roll): Surge | undefined {
  return surges.find((surge) => surge.pool === pool);
}

export function hasSurges({ rolls }: Progress): boolean {
  return rolls.some(({ surges }) => surges.length > 0);
}

export function maySurge(policy: Policy): boolean {
  return [policy, ...policy.pools.values()].some(({ maxSurge }) => !isZero(maxSurge));
}

export function wantsSurge(pool: string, scope: ClusterScope): boolean {
  return resizingOf(pool, scope) !== undefined && !isZero(poolPolicy(scope.policy, pool).maxSurge);
}

/** A resize gives every zone the pool's size, which would undo what somebody did on purpose. */
export function findSurgeObstacle(pool: string, scope: ClusterScope): string | undefined {
  const { sizes = {}, resizing } = scope.view.pools.find(({ name }) => name === pool) ?? {};
  if (!resizing || resizing.obstacle || surgeOf(pool, scope.roll)) return resizing?.obstacle;
  if (vacanciesOf(pool, scope) > 0)
    return 'a resize would bring back the workers that were removed by hand';
  return Object.values(sizes).some((size) => size > resizing.size)
    ? 'a resize would delete the workers that some of its zones have beyond its size'
    : undefined;
}

/** Whether the pool's outdated workers are replaced by growing it, rather than by rolling. */
export function usesSurge(pool: string, scope: ClusterScope): boolean {
  const isBarred = findSurgeObstacle(pool, scope) ?? scope.roll.unsurgeable.includes(pool);
  return wantsSurge(pool, scope) && !isBarred;
}

export function surgeLimitOf(pool: string, base: number, { policy }: ClusterScope): number {
  return limitOf(poolPolicy(policy, pool).maxSurge, base);
}

/** The workers of each zone, in the order in which a shrink would remove them. */
export function removalQueuesOf(pool: string, scope: ClusterScope): Unit[][] {
  const places = new Map(resizingOf(pool, scope)?.removalOrder.map((id, place) => [id, place]));
  const placeOf = ({ id }: Unit) => places.get(id) ?? places.size;
  return zonesOf(pool, scope).map(({ present }) =>
    present.toSorted((a, b) => placeOf(a) - placeOf(b)),
  );
}

export interface Wave {
  readonly pool: string;
  /** Workers added to each zone. */
  readonly extra: number;
  /** The workers that would make way for them. */
  readonly victims: readonly Unit[];
}

/** The pool's next wave: as wide as allowed, and as the zone with the most to do needs. */
export function planWave(pool: string, due: ReadonlySet<Unit>, scope: ClusterScope): Wave {
  const queues = removalQueuesOf(pool, scope);
  const limit = surgeLimitOf(pool, resizingOf(pool, scope)?.size ?? 0, scope);
  const reachOf = (queue: readonly Unit[]) =>
    queue.slice(0, limit).findLastIndex((unit) => due.has(unit)) + 1;
  const extra = Math.max(0, ...queues.map(reachOf));
  return { pool, extra, victims: queues.flatMap((queue) => queue.slice(0, extra)) };
}

/** For a person who has to act: every pool that may still be larger than it was. */
export function describeSurges({ rolls }: Progress): string[] {
  return rolls.flatMap(({ cluster, surges }) =>
    surges.map(
      ({ pool, base, size }) =>
        `Pool ${pool} of ${cluster.name} may still have ${perZone(size)}, all billed, where it had ${base}. A later run of apply finishes that wave, and command: abandon undoes it.`,
    ),
  );
}
