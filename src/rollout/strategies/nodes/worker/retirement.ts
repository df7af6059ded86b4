import type { PendingRequest } from '../../../model/stored-progress.js';
import type { Preparing, Retirement, Upgrade } from '../../../model/upgrades.js';
import type { Transition } from '../../common/stages.js';
import type { TaskResult } from './node-upgrade.js';

// The state machine of a worker that a surge retires:
//
//   cordon > cordoned > before-worker > drain > ready > delete
//
// It ends when the worker is gone or withdrawn, or its drain is blocked.

export type RetirementEvent =
  | TaskResult
  /** Its zone's turn to be drained has come. */
  | { readonly kind: 'drain-started'; readonly stage: Preparing['stage'] }
  /** The request that deletes it, by name or by a shrink, was sent or answered. */
  | {
      readonly kind: 'requested';
      readonly answer: PendingRequest['answer'];
      readonly node?: string;
    }
  | { readonly kind: 'declined' }
  | { readonly kind: 'resumed' };

export function transitionRetirement(
  upgrade: Retirement,
  event: RetirementEvent,
  now: number,
): Transition<Retirement, 'drain-blocked' | 'hook-failed'> {
  const enter = (stage: Preparing['stage']) => ({ upgrade: { ...upgrade, stage, at: now } });
  switch (event.kind) {
    case 'task-ended': {
      const { name } = event.task;
      if (upgrade.stage !== name) return { upgrade };
      if (name === 'cordon') return { upgrade: { ...upgrade, stage: 'cordoned' } };
      if (event.fault !== undefined)
        return { upgrade, outcome: name === 'drain' ? 'drain-blocked' : 'hook-failed' };
      return enter(name === 'before-worker' && event.needsDrain ? 'drain' : 'ready');
    }
    case 'drain-started':
      return enter(event.stage);
    case 'requested':
      return { upgrade: { ...upgrade, ...event, kind: 'retirement', stage: 'delete', at: now } };
    case 'declined':
      return { upgrade: { ...upgrade, stage: 'ready' } };
    case 'resumed':
      return upgrade.stage === 'ready' ? enter('drain') : { upgrade };
  }
}

export function isAdded(upgrade: Upgrade): boolean {
  return upgrade.kind === 'node' && upgrade.role === 'added';
}

/** It belongs to a resize, which adds one worker and deletes another, in place of an upgrade. */
export function isOfResize(upgrade: Upgrade): boolean {
  return upgrade.kind === 'retirement' || isAdded(upgrade);
}
