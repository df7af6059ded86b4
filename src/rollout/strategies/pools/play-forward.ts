import { isStaying, poolOf, type PoolsView, type PoolUnit } from '../../model/cluster.js';
import { settingsDue, withUpgraded } from '../../model/goal.js';
import { subjectOf } from '../../model/groups.js';
import { activeUpgrades, nodesLeftIn } from '../../model/status.js';
import { count, duration } from '../../model/text.js';
import type { Upgrade } from '../../model/upgrades.js';
import type { Playback, Played } from '../common/strategy.js';
import { choosePool, estimatePool, type PoolsScope } from './schedule.js';

export function playPoolsForward(scope: PoolsScope, before: Played): Playback<PoolsView> {
  const { roll, view } = scope;
  const running = activeUpgrades(roll);
  const units = view.units.filter(isStaying).map((unit): PoolUnit => ({
    ...unit,
    offer: view.master.version,
    condition: unit.version ? 'up' : 'failed',
  }));
  let after: PoolsScope = {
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
  let duration = before.duration + Math.max(0, ...running.map(timeLeftOf));
  upgrade(running.map(({ unit }) => unit));
  const stages = [...before.stages];
  for (let unit = choosePool(after); unit; unit = choosePool(after)) {
    stages.push({
      after: duration,
      what: describePool(unit, scope),
      workers: [],
      nodes: nodesLeftIn([unit]),
    });
    duration += estimatePool(unit, scope);
    upgrade([unit.id]);
  }
  return { stages, duration, after };
}

/** With the settings that pace it, and what the goal's settings save. */
function describePool(unit: PoolUnit, scope: PoolsScope): string {
  const { roll, view } = scope;
  const live = poolOf(unit.pool, view)?.settings ?? {};
  const goals = settingsDue(scope).filter(({ pool }) => pool === unit.pool);
  const settings = { ...live };
  for (const { name, value } of goals) settings[name] = value;
  const words = [count(unit.nodes.total, 'node'), ...Object.values(settings)];
  const text = `pool ${unit.id} (${words.join(', ')}), about ${duration(estimatePool(unit, scope))}`;
  if (goals.length === 0) return text;
  const unchanged = { ...scope, roll: { ...roll, goal: { ...roll.goal, settings: [] } } };
  return `${text}, instead of ${duration(estimatePool(unit, unchanged))} with ${Object.values(live).join(', ')}`;
}
