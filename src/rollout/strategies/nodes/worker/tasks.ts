import type { ClusterScope } from '../../../model/goal.js';
import { idsUnderWay, subjectOf } from '../../../model/groups.js';
import type { RollDraft } from '../../../model/progress.js';
import { isVerifying, type Upgrade } from '../../../model/upgrades.js';
import type { Worker } from '../../../model/views.js';
import { healthCheckIsDue } from '../../common/stages.js';
import type { Cordon, NodeTask, TaskEnded } from '../../common/strategy.js';
import { dropUpgrades, newTask, replaceUpgrade } from '../../common/upgrades.js';
import { findClosedWorkerGate, soakOf } from './gates.js';
import { transitionNode } from './node-upgrade.js';
import { transitionRetirement } from './retirement.js';
import type { NodesDraft, NodesScope } from './types.js';

/** A worker whose drain was blocked gets this many tries in all. */
export const DRAIN_TRIES = 2;

export function needsDrain({ node }: Pick<Worker, 'node'>, { policy }: ClusterScope): boolean {
  return policy.drain !== 'off' && node !== undefined;
}

export function drainTriesOf(worker: string, { roll }: ClusterScope): number {
  return roll.blocked[worker]?.tries ?? 0;
}

/** The task that an upgrade's stage calls for. */
export function taskOf(upgrade: Upgrade, scope: NodesScope, now: number): NodeTask | undefined {
  const worker = subjectOf(upgrade, scope.view);
  if (!worker || upgrade.failure || upgrade.kind === 'pool') return undefined;
  const task = (name: NodeTask['name'], from: number) =>
    newTask(name, upgrade, worker, from, scope, now);
  switch (upgrade.stage) {
    case 'cordon':
    case 'before-worker':
    case 'drain':
      // A worker whose node is unknown would be taken for one that needs no drain.
      return scope.view.nodesProblem ? undefined : task(upgrade.stage, upgrade.at);
    case 'after-worker':
      return worker.condition === 'up' && worker.cordon !== 'ours'
        ? task(upgrade.stage, upgrade.upAt)
        : undefined;
    case 'verify': {
      const isDue = healthCheckIsDue(upgrade, soakOf(upgrade, scope), scope.policy, now);
      return isDue && !findClosedWorkerGate(upgrade, scope) ? task('health-check', now) : undefined;
    }
    default:
      return undefined;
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

/** For a step that carries on from another. */
export function redoDrains(roll: RollDraft, isWatched: boolean, now: number): void {
  const resumed = { kind: 'resumed' } as const;
  roll.upgrades = roll.upgrades.map((upgrade) => {
    if (upgrade.kind === 'pool') return upgrade;
    if (upgrade.kind === 'retirement') return transitionRetirement(upgrade, resumed, now).upgrade;
    return transitionNode(isWatched ? upgrade : { ...upgrade, isWatched: undefined }, resumed, now)
      .upgrade;
  });
}

/** A cordon is needed until the worker is back, and must not be lifted while the cloud works on it. */
export function cordonsOf({ roll, view }: NodesScope): Cordon[] {
  const underWay = idsUnderWay(roll);
  const kept = new Set(
    roll.upgrades.flatMap((one) => (one.failure || isVerifying(one) ? [] : one.unit)),
  );
  return view.units
    .filter(({ cordon }) => cordon === 'ours')
    .map((worker) => {
      const isNeeded = kept.has(worker.id) || ['busy', 'leaving'].includes(worker.condition);
      return {
        worker,
        state: isNeeded ? 'needed' : underWay.has(worker.id) ? 'spent' : 'unrecorded',
      };
    });
}
