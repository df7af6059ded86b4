import type { Worker } from '../../../model/cluster.js';
import { listOfDrain } from '../../../model/drains.js';
import type { ClusterScope } from '../../../model/goal.js';
import { idsUnderWay, subjectOf } from '../../../model/groups.js';
import { poolPolicy } from '../../../model/policy.js';
import type { RollDraft } from '../../../model/progress.js';
import { activeUpgrades } from '../../../model/status.js';
import {
  isPreparing,
  isVerifying,
  type NodeUpgrade,
  type Preparing,
  type Upgrade,
} from '../../../model/upgrades.js';
import { healthCheckOf } from '../../common/stages.js';
import type { Cordon, NodeTask, TaskEnded } from '../../common/strategy.js';
import { dropUpgrades, newTask, newUpgrade, replaceUpgrade } from '../../common/upgrades.js';
import type { NodesDraft, NodesScope } from './events.js';
import { transitionNode } from './node-upgrade.js';
import { transitionRetirement } from './retirement.js';

/** A worker whose drain was blocked gets this many tries in all. */
export const DRAIN_TRIES = 2;

export function needsDrain({ node }: Pick<Worker, 'node'>, { policy }: ClusterScope): boolean {
  return policy.drain !== 'off' && node !== undefined;
}

export function drainTriesOf(worker: string, { roll }: ClusterScope): number {
  return roll.blocked[worker]?.tries ?? 0;
}

export function taskOf(upgrade: Upgrade, scope: NodesScope): NodeTask | undefined {
  const worker = subjectOf(upgrade, scope.view);
  switch (upgrade.stage) {
    case 'cordon':
    case 'before-worker':
    case 'drain':
      // A worker whose node is unknown would be taken for one that needs no drain.
      if (scope.view.nodesProblem || listOfDrain(upgrade, scope)) return undefined;
      return newTask(upgrade.stage, upgrade, scope);
    case 'after-worker':
      return worker?.condition === 'up' && worker.cordon !== 'ours'
        ? newTask(upgrade.stage, upgrade, scope)
        : undefined;
    default:
      return healthCheckOf(upgrade, scope);
  }
}

export function recordTask(ended: TaskEnded, draft: NodesDraft): void {
  const { roll, now, journal } = draft;
  const { name, unit, upgrade: id } = ended.task;
  const before = roll.upgrades.findLast((upgrade) => upgrade.unit === id);
  if (!before || before.kind === 'pool') return;
  const event = { ...ended, needsDrain: needsDrain(unit, draft) };
  const { upgrade, outcome } =
    before.kind === 'node'
      ? transitionNode(before, event, now)
      : transitionRetirement(before, event, now);
  replaceUpgrade(roll, before, upgrade);
  const { fault = '' } = ended;
  if (outcome === 'drain-blocked') {
    recordBlockedDrain(upgrade, fault, draft);
    journal.warn(`Worker ${unit.id} could not be drained, and is left as it is for now. ${fault}`);
  } else if (outcome === 'hook-failed') {
    const message = `${name} for worker ${unit.id} ${fault}\nCorrect that, then run the workflow again, which runs the hook again.`;
    journal.fail({ reason: 'hook-failed', message });
  }
}

export function recordBlockedDrain(upgrade: Upgrade, why: string, draft: NodesDraft): void {
  draft.roll.blocked[upgrade.unit] = { tries: drainTriesOf(upgrade.unit, draft) + 1, why };
  dropUpgrades(draft.roll, (other) => other === upgrade);
}

/** For a step that no follow-up carries on. The time of a drain counts when it is begun again. */
export function dropPreparing(roll: RollDraft, now: number): void {
  for (const { unit, stage, at } of roll.upgrades)
    if (stage === 'drain')
      (roll.timeSpent ??= {})[`drain ${unit}`] = Math.max(
        now - at,
        roll.timeSpent[`drain ${unit}`] ?? 0,
      );
  dropUpgrades(roll, isPreparing);
}

/** For a step that carries on from another. */
export function redoDrains(roll: RollDraft, isWatched: boolean, now: number): void {
  const resumed = { kind: 'resumed' } as const;
  roll.upgrades = roll.upgrades.map((upgrade) => {
    if (upgrade.kind === 'pool') return upgrade;
    if (upgrade.kind === 'retirement') return transitionRetirement(upgrade, resumed, now).upgrade;
    const next = transitionNode(upgrade, resumed, now).upgrade;
    return isWatched ? next : { ...next, isWatched: undefined };
  });
}

/** A cordon is needed until the worker is back, and must not be lifted while the cloud works on it. */
export function cordonsOf({ roll, view }: NodesScope): Cordon[] {
  const underWay = idsUnderWay(roll);
  const kept = new Set(activeUpgrades(roll).flatMap((one) => (isVerifying(one) ? [] : one.unit)));
  const useOf = ({ id, condition }: Worker) => {
    if (kept.has(id) || condition === 'busy' || condition === 'leaving') return 'needed';
    return underWay.has(id) ? 'spent' : 'unrecorded';
  };
  const cordoned = view.units.filter(({ cordon }) => cordon === 'ours');
  return cordoned.map((worker) => ({ ...worker, use: useOf(worker) }));
}

export function firstStageOf(worker: Worker, scope: NodesScope): Preparing['stage'] {
  if (poolPolicy(scope.policy, worker.pool).hooks['before-worker']) return 'before-worker';
  return needsDrain(worker, scope) ? 'drain' : 'ready';
}

export function beginUpgrade(worker: Worker, role: NodeUpgrade['role'], scope: NodesScope) {
  const stage = firstStageOf(worker, scope);
  const isWatched = scope.policy.continueBy === 'dispatch' || undefined;
  return { ...newUpgrade(worker, scope), kind: 'node', role, stage, isWatched } as const;
}
