import type { Unit } from '../model/cluster.js';
import type { ClusterScope } from '../model/goal.js';
import { limitOf, poolPolicy } from '../model/policy.js';
import type { Roll, Upgrade } from '../model/progress.js';
import { sum } from '../model/text.js';

/** The workers of one pool in one zone. Replacements have new ids, so only these counts hold. */
export interface Group {
  readonly pool: string;
  readonly zone: string;
  readonly wanted: number;
  /** Listed, and not being deleted. */
  readonly present: readonly Unit[];
  readonly missing: number;
  /** Sick, missing, cordoned, queued or requested, whoever caused it. */
  readonly down: number;
}

export function inGroup(group: { pool: string; zone: string }) {
  return (item: { pool: string; zone: string }) =>
    item.pool === group.pool && item.zone === group.zone;
}

export function idsInFlight(roll: Roll): Set<string> {
  const ids = new Set<string>();
  for (const { unit, successor } of roll.flights) ids.add(unit).add(successor ?? unit);
  return ids;
}

export function isServing(unit: Unit): boolean {
  return unit.condition === 'up' && !unit.cordon;
}

export function groupsOf({ roll, view }: ClusterScope): Group[] {
  const inFlight = idsInFlight(roll);
  const tallyOf = (pool: string, zone: string, wanted: number) => {
    return { pool, zone, wanted, present: [] as Unit[], filled: 0, down: 0 };
  };
  const pools = new Map<string, Map<string, ReturnType<typeof tallyOf>>>();
  const placeOf = ({ pool, zone }: { pool: string; zone: string }, wanted = 0) => {
    const zones = pools.get(pool) ?? new Map<string, ReturnType<typeof tallyOf>>();
    const place = zones.get(zone) ?? tallyOf(pool, zone, wanted);
    pools.set(pool, zones.set(zone, place));
    return place;
  };
  for (const { name: pool, sizes } of view.pools) {
    for (const [zone, size] of Object.entries(sizes)) placeOf({ pool, zone }, size);
  }
  for (const unit of view.units) {
    const place = placeOf(unit);
    if (unit.condition === 'leaving') continue;
    place.present.push(unit);
    if (inFlight.has(unit.id)) continue;
    place.filled++;
    if (!isServing(unit)) place.down++;
  }
  for (const place of roll.flights.map((flight) => placeOf(flight))) {
    place.filled++;
    place.down++;
  }
  const vacancies = new Map(view.pools.map((pool) => [pool.name, pool.vacancies]));
  return [...pools.values()].flatMap((zones) =>
    [...zones.values()].map(({ filled, down, ...place }) => {
      // A worker that went in the action's own upgrade still fills its place, and so is still owed.
      const vacant = vacancies.get(place.pool)?.[place.zone] ?? 0;
      const wanted = Math.min(place.wanted, Math.max(filled, place.wanted - vacant));
      const missing = Math.max(0, wanted - filled);
      return { ...place, wanted, missing, down: down + missing };
    }),
  );
}

export function vacanciesOf(pool: string, { view }: ClusterScope): number {
  const { vacancies = {} } = view.pools.find(({ name }) => name === pool) ?? {};
  return sum(Object.values(vacancies), (amount) => amount);
}

/** A pool's vacancies, unless they may be those that its surge leaves for a while. */
export function shortfallOf(pool: string, scope: ClusterScope): number {
  return scope.roll.surges.some((surge) => surge.pool === pool) ? 0 : vacanciesOf(pool, scope);
}

/** How many more workers may go down. Below zero, too many are down already. */
export interface Headroom {
  readonly limit: number;
  readonly cluster: number;
  readonly pools: Map<string, { readonly size: number; free: number }>;
}

export function headroomOf(scope: ClusterScope): Headroom {
  const groups = groupsOf(scope);
  const pools: Headroom['pools'] = new Map();
  for (const name of new Set(groups.map((group) => group.pool))) {
    const own = groups.filter((group) => group.pool === name);
    const size = sum(own, (group) => group.wanted) || sum(own, (group) => group.present.length);
    const allowance = poolPolicy(scope.policy, name).maxUnavailable;
    const mayEmpty = size < 2 || ('percent' in allowance && allowance.percent === 100);
    const limit = Math.min(limitOf(allowance, size), mayEmpty ? size : size - 1);
    pools.set(name, { size, free: limit - sum(own, (group) => group.down) });
  }
  const size = sum([...pools.values()], (pool) => pool.size);
  const limit = limitOf(scope.policy.maxUnavailable, size);
  return { limit, pools, cluster: limit - sum(groups, (group) => group.down) };
}

/** A repair costs nothing, and a surge is judged on its own terms. */
export function isOverBudget({ role, pool }: Upgrade, { cluster, pools }: Headroom): boolean {
  const isCharged = role !== 'repair' && role !== 'retiring';
  return isCharged && (cluster < 0 || (pools.get(pool)?.free ?? 0) < 0);
}

/** A hook, a hand-over or an outage may have come between a worker's choice and its cordon. */
export function findExcessDrain(scope: ClusterScope): Upgrade | undefined {
  const draining = scope.roll.flights.filter(({ stage }) => stage === 'drain');
  if (draining.length === 0 || scope.view.pacedBy !== 'action') return undefined;
  const headroom = headroomOf(scope);
  return draining.findLast((flight) => isOverBudget(flight, headroom));
}
