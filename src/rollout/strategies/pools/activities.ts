import type { PoolUnit } from '../../model/cluster.js';
import { explainBudget } from '../../model/disruption-budgets.js';
import { subjectOf } from '../../model/groups.js';
import type { Upgrade } from '../../model/upgrades.js';
import { lookUp, needsEviction } from '../../model/workload-lookup.js';
import {
  describeSoak,
  describeState,
  NOT_SHOWN,
  STAGE_NAMES,
  upgradeActivities,
  type Stage,
} from '../common/activities.js';
import type { Activity } from '../common/strategy.js';
import type { PoolsScope } from './slots.js';

export function poolActivities(scope: PoolsScope): Activity[] {
  return upgradeActivities(scope, (upgrade) => upgradeStage(upgrade, scope));
}

function upgradeStage(upgrade: Upgrade, scope: PoolsScope): Stage {
  const { view, now } = scope;
  const upgrading = { stage: STAGE_NAMES.upgrade, since: upgrade.at };
  const pool = subjectOf(upgrade, view);
  if (!pool) return { ...upgrading, cause: 'The cloud no longer lists it.' };
  if (upgrade.stage === 'upgrade' && !upgrade.seen)
    return { ...upgrading, cause: `${NOT_SHOWN} ${describeState(pool)}` };
  const { soaksUntil = 0 } = pool;
  const held = findHeldPod(pool, scope);
  const more = soaksUntil > now ? describeSoak(soaksUntil, now) : held;
  const cause = [describeState(pool), ...(more ? [more] : [])].join(' ');
  return { ...upgrading, cause, isHeld: held !== undefined };
}

/** No cloud says what holds its drain, but it drains only nodes that it has cordoned. */
function findHeldPod({ kubeNodes = [] }: PoolUnit, { workloads }: PoolsScope): string | undefined {
  if (!workloads) return undefined;
  const lookup = lookUp(workloads);
  for (const { name } of kubeNodes.filter(({ isSchedulable }) => !isSchedulable)) {
    for (const pod of lookup.podsOn(name)) {
      if (!needsEviction(pod) || !lookup.isServing(pod)) continue;
      const budget = lookup.budgetsOf(pod).find(({ disruptionsAllowed }) => !disruptionsAllowed);
      if (budget)
        return `Node ${name} is cordoned, and ${explainBudget(budget, [pod], lookup).problem}`;
    }
  }
  return undefined;
}
