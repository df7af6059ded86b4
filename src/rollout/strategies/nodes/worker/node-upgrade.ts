import type { PoolPolicy } from '../../../model/policy.js';
import {
  isVerifying,
  type NodeUpgrade,
  type Preparing,
  type Requested,
} from '../../../model/upgrades.js';
import type { NodesRequest, Worker } from '../../../model/views.js';
import { pendingAfter } from '../../common/requests.js';
import {
  checkOf,
  followRequest,
  passGates,
  type Transition,
  type UnitRead,
} from '../../common/stages.js';
import type { RequestEvent, TaskEnded } from '../../common/strategy.js';
import { ADOPTED } from '../../common/upgrades.js';

// The state machine of one worker's upgrade. docs/architecture.md draws it.
//
//   before-worker > drain > ready > upgrade > after-worker > verify
//
// A stage with nothing to do is skipped. Until the request is sent, the worker can be withdrawn.

export type NodeEvent =
  /** The request to the cloud was sent or answered. */
  | RequestEvent<Extract<NodesRequest, { kind: 'upgrade-worker' }>>
  /** A hook or the drain has ended. */
  | (TaskEnded & { readonly needsDrain: boolean })
  | WorkerRead
  /** A new step has taken the upgrade over. */
  | { readonly kind: 'resumed' };

export interface WorkerRead extends UnitRead {
  readonly unit?: Worker;
}

export type NodeOutcome =
  /** Somebody, perhaps a step that died, has sent the request already. */
  | 'adopted'
  /** The request had no effect, and is sent again. */
  | 'lost'
  /** The worker, or its successor, is up with the new version. */
  | 'back'
  /** The rollout fails, and the next run repeats the hook. */
  | 'hook-failed'
  // These end the upgrade: the worker is done, is left as it is, or is gone and not wanted.
  | 'passed'
  | 'drain-blocked'
  | 'surplus'
  | 'gone';

type Result = Transition<NodeUpgrade, NodeOutcome>;

/** The first stage of a worker whose turn has come. */
export function firstStageOf(hooks: PoolPolicy['hooks'], needsDrain: boolean): Preparing['stage'] {
  if (hooks['before-worker']) return 'before-worker';
  return needsDrain ? 'drain' : 'ready';
}

export function transitionNode(upgrade: NodeUpgrade, event: NodeEvent, now: number): Result {
  switch (event.kind) {
    case 'task-ended':
      return afterTask(upgrade, event, now);
    case 'sent':
    case 'answered': {
      const pending = pendingAfter(event, now);
      if (!pending) return { upgrade: { ...upgrade, stage: 'ready' } };
      const { version: to, unit } = event.request;
      return {
        upgrade: { ...upgrade, seen: false, ...pending, stage: 'upgrade', to, node: unit.node },
      };
    }
    case 'read':
      return afterRead(upgrade, event, now);
    case 'resumed':
      // Pods may have come back since the drain, and draining an empty node takes no time.
      return {
        upgrade: upgrade.stage === 'ready' ? { ...upgrade, stage: 'drain', at: now } : upgrade,
      };
  }
}

function afterTask(
  upgrade: NodeUpgrade,
  event: Extract<NodeEvent, TaskEnded>,
  now: number,
): Result {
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
  const { unit, policy } = read;
  if (upgrade.role === 'added' && !unit) return { upgrade, outcome: 'gone' };
  if (upgrade.stage !== 'upgrade' && !isVerifying(upgrade))
    return whilePreparing(upgrade, read, now);
  if (upgrade.stage === 'upgrade' && upgrade.answer === 'sending') return { upgrade };
  if (read.isSurplus) {
    // No successor is due, so no timeout runs.
    const { surplusSince = now } = upgrade;
    const hasLasted = now - surplusSince >= policy.settleTime;
    return { upgrade: { ...upgrade, surplusSince }, outcome: hasLasted ? 'surplus' : undefined };
  }
  const wanted = unit ? upgrade : { ...upgrade, surplusSince: undefined };
  if (wanted.stage === 'upgrade') return whileUpgrading(wanted, read, now);
  const sawIngress = wanted.sawIngress || !read.closedGate || undefined;
  return passGates({ ...wanted, sawIngress }, read, wanted.skipsSoak ? 0 : policy.soak, now);
}

function whilePreparing(upgrade: NodeUpgrade, { unit, revision }: WorkerRead, now: number): Result {
  if (!unit || unit.condition === 'busy' || revision !== upgrade.from)
    return { upgrade: { ...upgrade, ...ADOPTED, at: now, seen: false }, outcome: 'adopted' };
  // A worker that has recovered counts against max-unavailable again.
  const hasRecovered = upgrade.role === 'repair' && !isDownAlready(unit);
  return { upgrade: hasRecovered ? { ...upgrade, role: 'regular' } : upgrade };
}

function whileUpgrading(before: NodeUpgrade & Requested, read: WorkerRead, now: number): Result {
  const { upgrade, outcome } = followRequest(before, read, now);
  if (outcome === 'lost') return { upgrade: { ...upgrade, stage: 'ready' }, outcome };
  if (outcome !== 'back') return { upgrade };
  const stage = read.policy.hooks['after-worker'] ? 'after-worker' : 'verify';
  return { upgrade: { ...upgrade, stage, upAt: now, failure: undefined }, outcome };
}

export function isDownAlready({ condition, cordon }: Worker): boolean {
  return (
    condition === 'sick' || condition === 'failed' || (condition === 'up' && cordon === 'theirs')
  );
}
