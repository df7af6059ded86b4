import type { Unit } from '../model/cluster.js';
import type { ClusterScope } from '../model/goal.js';
import { count, duration, listOf } from '../model/text.js';
import { estimator } from '../roll/estimate.js';

/** Units that start together: a pool with the settings that pace it, or workers by their places. */
export function describeUnits(units: readonly Unit[], scope: ClusterScope): string {
  const [unit] = units;
  if (unit?.workers) return describePool(unit, unit.workers.total, scope);
  const list = (key: 'pool' | 'zone') => listOf([...new Set(units.map((one) => one[key]))], 4);
  return `${count(units.length, 'worker')} of ${list('pool')} in ${list('zone')}`;
}

function describePool(unit: Unit, nodes: number, scope: ClusterScope): string {
  const { roll, view } = scope;
  const live = view.pools.find(({ name }) => name === unit.pool)?.settings ?? {};
  const goals = roll.goal.settings.filter(
    ({ pool, name, value }) => pool === unit.pool && live[name] !== value,
  );
  const settings = {
    ...live,
    ...Object.fromEntries(goals.map(({ name, value }) => [name, value])),
  };
  const words = [count(nodes, 'node'), ...Object.values(settings)];
  const text = `pool ${unit.id} (${words.join(', ')}), about ${duration(estimator(scope)(unit))}`;
  if (goals.length === 0) return text;
  const unchanged = { ...scope, roll: { ...roll, goal: { ...roll.goal, settings: [] } } };
  return `${text}, instead of ${duration(estimator(unchanged)(unit))} with ${Object.values(live).join(', ')}`;
}
