import type { Unit } from '../cluster.js';
import { estimator } from '../roll/estimate.js';
import type { Scene } from '../roll/goal.js';
import { count, duration, some } from '../words.js';

/** Units that start together: a pool with the settings that pace it, or workers by their places. */
export function describeUnits(units: readonly Unit[], scene: Scene): string {
  const [unit] = units;
  if (unit?.workers) {
    const goals = scene.roll.goal.settings.filter(({ pool }) => pool === unit.pool);
    const settings = {
      ...scene.view.pools.find(({ name }) => name === unit.pool)?.settings,
      ...Object.fromEntries(goals.map(({ name, value }) => [name, value])),
    };
    const words = [count(unit.workers.total, 'node'), ...Object.values(settings)];
    return `pool ${unit.id} (${words.join(', ')}), about ${duration(estimator(scene)(unit))}`;
  }
  const list = (key: 'pool' | 'zone') => some([...new Set(units.map((one) => one[key]))], 4);
  return `${count(units.length, 'worker')} of ${list('pool')} in ${list('zone')}`;
}
