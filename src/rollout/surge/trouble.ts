import type { Problem } from '../model/failure.js';
import { isBehind, type Scene } from '../model/goal.js';
import { isZero, poolPolicy } from '../model/policy.js';
import { count, perZone, some } from '../model/words.js';
import { findBrokenIngress } from '../roll/gates.js';
import { findSurgeObstacle, usesSurge, zonesOf } from './pools.js';

/** With `max-unavailable: 0`, a pool that cannot grow has no way forward. */
export function findPoolWithNoRoom(scene: Scene): Problem | undefined {
  const { view, policy } = scene;
  const mayNotRoll = (pool: string) =>
    isZero(policy.maxUnavailable) || isZero(poolPolicy(policy, pool).maxUnavailable);
  const pool = view.pools.find(
    ({ name }) =>
      view.pacedBy === 'action' &&
      mayNotRoll(name) &&
      !usesSurge(name, scene) &&
      view.units.some((unit) => unit.pool === name && isBehind(unit, scene)),
  )?.name;
  if (pool === undefined) return undefined;
  const why = findSurgeObstacle(pool, scene) ?? 'its surge did not work';
  return {
    reason: 'preflight-failed',
    message: `Pool ${pool} of ${view.name} has to roll, as ${why}, but max-unavailable is 0. Raise that to 1, or skip the pool in pools.`,
  };
}

/** What an open wave waits for when none of its workers is being worked on. */
export function describeWaveWait(scene: Scene): string | undefined {
  const waits = scene.roll.surges.map(({ pool, stage, size, base }) => {
    if (stage === 'shrinking') return `pool ${pool} to shrink to ${perZone(base)}`;
    const zones = zonesOf(pool, scene);
    const down = zones
      .flatMap(({ present }) => present)
      .filter(({ condition, cordon }) => condition !== 'up' || cordon === 'theirs');
    if (zones.some(({ present }) => present.length < size))
      return `pool ${pool} to grow to ${perZone(size)}`;
    if (down.length > 0) {
      const names = some(
        down.map(
          ({ id, cordon, detail }) => `${id} (${cordon === 'theirs' ? 'cordoned' : detail})`,
        ),
        3,
      );
      return `${count(down.length, 'worker')} of pool ${pool} to be healthy: ${names}`;
    }
    const ingress = findBrokenIngress([], scene);
    return ingress.length > 0 ? `ingress to recover: ${some(ingress)}` : undefined;
  });
  return some(waits.filter((wait) => wait !== undefined)) || undefined;
}
