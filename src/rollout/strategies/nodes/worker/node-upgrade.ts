import type { Worker } from '../../../model/cluster.js';
import type { PendingRequest } from '../../../model/stored-progress.js';
import { isVerifying, type NodeUpgrade, type Requested } from '../../../model/upgrades.js';
import type { Version } from '../../../model/version.js';
import {
  checkOf,
  followRequest,
  passGates,
  whileSurplus,
  type Transition,
  type UnitRead,
} from '../../common/stages.js';
import type { TaskEnded } from '../../common/strategy.js';

// The state machine of one worker's upgrade. docs/how-it-works.md draws it.
//
//   before-worker > drain > ready > upgrade > after-worker > verify
//
// A stage with nothing to do is skipped. Until the request is sent, the worker can be withdrawn.

type WorkerRead = UnitRead<Worker>;

export type NodeEvent =
  | TaskResult
  /** The request is being sent, or the cloud has or may have accepted it. */
  | (PendingRequest & { readonly kind: 'requested'; readonly to: Version; readonly node?: string })
  /** The request had no effect. */
  | { readonly kind: 'declined' }
  | WorkerRead
  /** A new step has taken the upgrade over. */
  | { readonly kind: 'resumed' };

export type TaskResult = TaskEnded & { readonly needsDrain: boolean };

type NodeOutcome =
  /** Somebody, perhaps a step that died, has sent the request already. */
  | 'adopted'
  /** The request had no effect, and is sent again. */
  | 'lost'
  /** The worker, or its successor, is up with the new version. */
  | 'back'
  /** The rollout fails, and the next run repeats the hook. */
  | 'hook-failed'
  // These end the upgrade.
  | 'passed'
  /** The worker is left as it is, and may get another try. */
  | 'drain-blocked'
  /** The worker is gone, and its pool wants no successor. */
  | 'surplus'
  /** A worker that a resize added has been deleted. */
  | 'gone';

type Result = Transition<NodeUpgrade, NodeOutcome>;

export function transitionNode(upgrade: NodeUpgrade, event: NodeEvent, now: number): Result {
  switch (event.kind) {
    case 'task-ended':
      return afterTask(upgrade, event, now);
    case 'requested':
      return { upgrade: { ...upgrade, ...event, kind: 'node', stage: 'upgrade' } };
    case 'declined':
      return { upgrade: { ...upgrade, stage: 'ready' } };
    case 'read':
      return afterRead(upgrade, event, now);
    case 'resumed':
      // Pods may have come back since the drain, and draining an empty node takes no time.
      if (upgrade.stage !== 'ready') return { upgrade };
      return { upgrade: { ...upgrade, stage: 'drain', at: now } };
  }
}

function afterTask(upgrade: NodeUpgrade, event: TaskResult, now: number): Result {
  const { task, fault, needsDrain } = event;
  if (upgrade.stage === 'verify' && task.name === 'health-check')
    return { upgrade: { ...upgrade, check: checkOf(event) } };
  if (upgrade.stage !== task.name) return { upgrade };
  if (fault !== undefined)
    return { upgrade, outcome: task.name === 'drain' ? 'drain-blocked' : 'hook-failed' };
  if (upgrade.stage === 'after-worker') return { upgrade: { ...upgrade, stage: 'verify' } };
  const stage = upgrade.stage === 'before-worker' && needsDrain ? 'drain' : 'ready';
  return { upgrade: { ...upgrade, stage, at: now } };
}

function afterRead(upgrade: NodeUpgrade, read: WorkerRead, now: number): Result {
  const { unit } = read;
  if (upgrade.role === 'added' && !unit) return { upgrade, outcome: 'gone' };
  if (upgrade.stage !== 'upgrade' && !isVerifying(upgrade))
    return whilePreparing(upgrade, read, now);
  if (upgrade.stage === 'upgrade' && upgrade.answer === 'sending') return { upgrade };
  if (read.isSurplus) return whileSurplus(upgrade, read, now);
  const wanted = { ...upgrade, surplusSince: undefined };
  if (wanted.stage === 'upgrade') return whileUpgrading(wanted, read, now);
  const sawIngress = wanted.sawIngress || !read.closedGate || undefined;
  return passGates({ ...wanted, sawIngress }, read, now);
}

function whilePreparing(upgrade: NodeUpgrade, { unit, revision }: WorkerRead, now: number): Result {
  if (!unit || unit.condition === 'busy' || revision !== upgrade.from) {
    const request = { stage: 'upgrade', answer: 'accepted', at: now, seen: false } as const;
    return {
      upgrade: { ...upgrade, ...request, role: 'adopted', mustPass: true },
      outcome: 'adopted',
    };
  }
  // A worker that has recovered counts against max-unavailable again.
  const hasRecovered = upgrade.role === 'repair' && !isDownAlready(unit);
  return { upgrade: hasRecovered ? { ...upgrade, role: 'regular' } : upgrade };
}

function whileUpgrading(before: NodeUpgrade & Requested, read: WorkerRead, now: number): Result {
  const { upgrade, outcome } = followRequest(before, read, now);
  if (outcome === 'lost') return { upgrade: { ...upgrade, stage: 'ready' }, outcome };
  if (outcome !== 'back') return { upgrade };
  const stage = read.policy.hooks['after-worker'] ? 'after-worker' : 'verify';
  return { upgrade: { ...upgrade, stage, upAt: now }, outcome };
}

export function isDownAlready({ condition, cordon }: Worker): boolean {
  return (
    condition === 'sick' || condition === 'failed' || (condition === 'up' && cordon === 'theirs')
  );
}
