import { namesOf } from '../../model/disruption-budgets.js';
import { listOfDrain } from '../../model/drains.js';
import { unitsDue } from '../../model/goal.js';
import { idsUnderWay, subjectOf } from '../../model/groups.js';
import type { NodeUpgrade, Requested, Upgrade } from '../../model/upgrades.js';
import {
  describeState,
  describeWorker,
  NOT_SHOWN,
  STAGE_NAMES,
  upgradeActivities,
  type Stage,
} from '../common/activities.js';
import type { Activity } from '../common/strategy.js';
import { planDrains, type Drain } from './drain/plan.js';
import type { NodesScope } from './worker/events.js';

/** The workers that are under way, and then those whose drain was given up for now. */
export function workerActivities(scope: NodesScope): Activity[] {
  const { roll } = scope;
  const drains = new Map(planDrains(scope).drains.map((drain) => [drain.upgrade.unit, drain]));
  const describe = (upgrade: Upgrade): Stage => {
    if (upgrade.stage === 'drain') return drainStage(upgrade, drains.get(upgrade.unit), scope);
    if (upgrade.kind === 'node' && upgrade.stage === 'upgrade') return upgradeStage(upgrade, scope);
    return { stage: STAGE_NAMES[upgrade.stage], since: upgrade.at, ...waveStage(upgrade) };
  };
  const underWay = idsUnderWay(roll);
  const setAside = unitsDue(scope).flatMap((worker) => {
    const block = underWay.has(worker.id) ? undefined : roll.blocked[worker.id];
    const stage = 'set aside, as it cannot be drained';
    return block ? { subject: describeWorker(worker), stage, cause: block.why } : [];
  });
  return [...upgradeActivities(scope, describe), ...setAside];
}

function drainStage(upgrade: Upgrade, drain: Drain | undefined, scope: NodesScope): Stage {
  // Each eviction restarts the upgrade's own time, and each run lists the pods again.
  const since = Math.min(upgrade.at, listOfDrain(upgrade, scope)?.at ?? Infinity);
  const draining = { stage: STAGE_NAMES.drain, since };
  if (!drain) return { ...draining, cause: 'Its pods have yet to be listed.' };
  const { holds, terminating } = drain;
  const hold = holds.find(({ needsPerson }) => needsPerson) ?? holds[0];
  if (hold) {
    const others = namesOf(holds.filter((other) => other !== hold));
    const cause = `${hold.explain()}${others && ` Also held by ${others}.`}`;
    return { ...draining, cause, isHeld: true };
  }
  const pods = namesOf(terminating);
  return { ...draining, cause: pods ? `Still terminating: ${pods}.` : undefined };
}

function upgradeStage(upgrade: NodeUpgrade & Requested, { view }: NodesScope): Stage {
  const { unit: id, at: since, role, seen, isQueued } = upgrade;
  const worker = subjectOf(upgrade, view);
  const stage = role === 'added' ? 'being created' : STAGE_NAMES.upgrade;
  if (!worker) {
    const old = view.units.find((one) => one.id === id);
    const cause = `${old ? describeState(old) : 'The cloud has deleted it.'} No replacement is listed yet.`;
    return { stage, since, cause };
  }
  const state = describeState(worker);
  if (worker.id !== id) return { stage, since, cause: `It replaces ${id}. ${state}` };
  if (isQueued) return { stage: "in the cloud's queue", since, cause: state };
  return { stage, since, cause: seen ? state : `${NOT_SHOWN} ${state}` };
}

/** A worker that a surge retires waits for the rest of its wave at two points. */
function waveStage({ kind, stage }: Upgrade): Partial<Stage> {
  if (stage === 'cordoned') return { cause: 'It waits for its turn to be drained.' };
  if (kind !== 'retirement' || stage !== 'ready') return {};
  return { stage: 'waiting to be deleted' };
}
