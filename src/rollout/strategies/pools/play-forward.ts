import { settingsDue, withUpgraded, type ClusterScope } from '../../model/goal.js';
import { subjectOf } from '../../model/groups.js';
import { nodesLeftIn } from '../../model/status.js';
import type { Stage } from '../../model/summary.js';
import { count, duration } from '../../model/text.js';
import type { Upgrade } from '../../model/upgrades.js';
import type { PoolsView, PoolUnit } from '../../model/views.js';
import type { Playback } from '../common/strategy.js';
import { choosePool, estimatePool } from './schedule.js';

export function playPoolsForward(scope: ClusterScope<PoolsView>): Playback<PoolsView> {
  const { roll, view } = scope;
  const running = roll.upgrades.filter(({ failure }) => !failure);
  const units = view.units
    .filter(({ condition }) => condition !== 'leaving')
    .map((unit): PoolUnit => ({
      ...unit,
      offer: view.master.version,
      condition: unit.version ? 'up' : 'failed',
    }));
  let after: ClusterScope<PoolsView> = {
    ...scope,
    roll: { ...roll, upgrades: [], failedWorkers: [], unproven: [] },
    view: { ...view, units },
  };
  const upgrade = (ids: readonly string[]) => {
    after = { ...after, view: { ...after.view, units: withUpgraded(new Set(ids), after) } };
  };

  const timeLeftOf = (one: Upgrade) => {
    const unit = one.stage !== 'verify' && subjectOf(one, view);
    return unit ? estimatePool(unit, scope) : 0;
  };
  let duration = Math.max(0, ...running.map(timeLeftOf));
  upgrade(running.map(({ unit }) => unit));
  const stages: Stage[] = [];
  let nodesUpgraded = 0;
  for (let unit = choosePool(after); unit; unit = choosePool(after)) {
    stages.push({ after: duration, what: describePool(unit, scope), workers: [] });
    duration += estimatePool(unit, scope);
    nodesUpgraded += nodesLeftIn([unit]);
    upgrade([unit.id]);
  }
  return { stages, duration, nodesUpgraded, after };
}

/** With the settings that pace it, and what the goal's settings save. */
function describePool(unit: PoolUnit, scope: ClusterScope<PoolsView>): string {
  const { roll, view } = scope;
  const live = view.pools.find(({ name }) => name === unit.pool)?.settings ?? {};
  const goals = settingsDue(scope).filter(({ pool }) => pool === unit.pool);
  const settings = {
    ...live,
    ...Object.fromEntries(goals.map(({ name, value }) => [name, value])),
  };
  const words = [count(unit.nodes.total, 'node'), ...Object.values(settings)];
  const text = `pool ${unit.id} (${words.join(', ')}), about ${duration(estimatePool(unit, scope))}`;
  if (goals.length === 0) return text;
  const unchanged = { ...scope, roll: { ...roll, goal: { ...roll.goal, settings: [] } } };
  return `${text}, instead of ${duration(estimatePool(unit, unchanged))} with ${Object.values(live).join(', ')}`;
}
