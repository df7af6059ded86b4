import type { Problem } from '../model/failure.js';
import { isBehind, type ClusterScope } from '../model/goal.js';
import { isZero, poolPolicy } from '../model/policy.js';
import { count, listOf, perZone } from '../model/text.js';
import { findBrokenIngress } from '../roll/gates.js';
import { findSurgeObstacle, usesSurge, zonesOf } from './pools.js';

/** With `max-unavailable: 0`, a pool that cannot grow has no way forward. */
export function findPoolWithNoRoom(scope: ClusterScope): Problem | undefined {
  const { view, policy } = scope;
  const mayNotRoll = (pool: string) =>
    isZero(policy.maxUnavailable) || isZero(poolPolicy(policy, pool).maxUnavailable);
  const pool = view.pools.find(
    ({ name }) =>
      view.pacedBy === 'action' &&
      mayNotRoll(name) &&
      !usesSurge(name, scope) &&
      view.units.some((unit) => unit.pool === name && isBehind(unit, scope)),
  )?.name;
  if (pool === undefined) return undefined;
  const why = findSurgeObstacle(pool, scope) ?? 'its surge did not work';
  return {
    reason: 'preflight-failed',
    message: `Pool ${pool} of ${view.name} has to roll, as ${why}, but max-unavailable is 0. Raise that to 1, or skip the pool in pools.`,
  };
}

/** What an open wave waits for when none of its workers is being worked on. */
export function describeWaveWait(scope: ClusterScope): string | undefined {
  const waits = scope.roll.surges.map(({ pool, stage, size, base }) => {
    if (stage === 'shrinking') return `pool ${pool} to shrink to ${perZone(base)}`;
    const zones = zonesOf(pool, scope);
    const down = zones
      .flatMap(({ present }) => present)
      .filter(({ condition, cordon }) => condition !== 'up' || cordon === 'theirs');
    if (zones.some(({ present }) => present.length < size))
      return `pool ${pool} to grow to ${perZone(size)}`;
    if (down.length > 0) {
      const names = listOf(
        down.map(
          ({ id, cordon, detail }) => `${id} (${cordon === 'theirs' ? 'cordoned' : detail})`,
        ),
        3,
      );
      return `${count(down.length, 'worker')} of pool ${pool} to be healthy: ${names}`;
    }
    const ingress = findBrokenIngress([], scope);
    return ingress.length > 0 ? `ingress to recover: ${listOf(ingress)}` : undefined;
  });
  return listOf(waits.filter((wait) => wait !== undefined)) || undefined;
}
