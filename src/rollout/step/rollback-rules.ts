import { needsRollback } from '../model/progress.js';
import { duration } from '../model/text.js';
import { DRAIN_TRIES, rollback, strategyOf } from '../strategies/index.js';
import { ABANDONED, fail, SETTLING, type Rule } from './decisions.js';
import type { Decision } from './events.js';
import { isReadFresh, waitUpTo } from './guards.js';
import { take } from './roll-rules.js';
import { findUnclaimed, hasSettled, mustPersist, scopesOf, type State } from './state.js';

/** Only a stored record lets a later step finish or roll back a temporary change. */
export const saveRollbackRecord: Rule = ({ saved, progress }) =>
  saved.rollback === mustPersist(progress).rollback
    ? undefined
    : { effects: [{ kind: 'save', progress }] };

/** A failure or an abandonment takes effect once the temporary changes have been rolled back. */
export function rollBackFirst(decision: Decision, state: State): Decision {
  const { end } = decision;
  const { rolls, rollback: begun } = state.progress;
  if (!end || !rolls.some(needsRollback) || findUnclaimed(state)) return decision;
  if (end.status === 'abandoned' && !begun) return { events: [{ kind: 'rollback-began' }] };
  if (!end.problem) return decision;
  if (!begun) return { events: [{ kind: 'rollback-began', problem: end.problem }] };
  const { reason } = begun.problem ?? end.problem;
  const message = begun.problem?.message ?? 'The rollout was to be abandoned.';
  return fail({ reason, message: `${message}\n${rollback.MESSAGES.failed(end.why)}` });
}

export const endOnceRolledBack: Rule = ({ progress }) => {
  if (progress.rolls.some(needsRollback)) return undefined;
  return progress.rollback?.problem ? fail(progress.rollback.problem) : ABANDONED;
};

/** Like `upgradeCurrentCluster`, but no window or pause holds it up. */
export function rollBack(state: State): Decision {
  const { policy } = state;
  const scope = scopesOf(state).find(({ roll }) => needsRollback(roll));
  if (!scope) return fail({ reason: 'cloud-error', message: 'Its cluster is gone.' });
  const block = Object.entries(scope.roll.blocked).find(([, { tries }]) => tries >= DRAIN_TRIES);
  if (block) return fail({ reason: 'drain-blocked', message: `${block[0]}: ${block[1].why}` });

  if (!hasSettled(state)) return SETTLING;
  const actions = strategyOf(scope).nextActions(scope);
  if (actions.length > 0 && isReadFresh(state)) return take(actions, scope, state);
  const { reason } = strategyOf(scope).describeWait(scope);
  const message = `Nothing has moved for ${duration(policy.workerTimeout)} while waiting for ${reason}.`;
  return waitUpTo(policy.workerTimeout, reason, message, state);
}
