import { waitsOf, type Policy } from '../model/policy.js';
import { duration } from '../model/text.js';
import { recordApproval } from './advance-approval.js';
import { choreEnded, choreStarted, inspected } from './advance-chores.js';
import { claimEnded } from './advance-claims.js';
import { actionStarted, orderAnswered } from './advance-orders.js';
import { observed } from './advance-readings.js';
import { closingBegan } from './advance-surges.js';
import { applyEnded, discovered, planned, verdictReached } from './advance-terraform.js';
import { draftOf, type Draft } from './draft.js';
import { isAction, type Effect, type Event, type Result } from './moves.js';
import { mustPersist, type State } from './state.js';

const MAX_INTERRUPTIONS = 3;

/** The state after these events. The given state is left as it is. */
export function advance(
  state: State,
  events: readonly Event[],
  policy: Policy,
  now: number,
): State {
  if (events.length === 0) return { ...state, now, notes: [] };
  const draft = draftOf(state, policy, now);
  for (const event of events) {
    if (event.kind === 'observed') {
      draft.state.cancelled = event.cancelled;
      draft.state.timeIsUp = event.timeIsUp;
      observed(event.observation, draft);
    } else if (event.kind === 'started') started(event.effect, draft);
    else if (event.kind === 'ended') ended(event.effect, event.result, draft);
    else waited(event.reason, draft);
  }
  if (draft.state.notes.length > 0) draft.state.spokeAt = now;
  return draft.state;
}

function waited(reason: string, { state, policy, journal }: Draft): void {
  const { now, waitingFor, waitingSince = now, spokeAt = now } = state;
  if (reason !== waitingFor) {
    Object.assign(state, { waitingFor: reason, waitingSince: now });
    journal.note(`Waiting for ${reason}.`);
  } else if (now - spokeAt >= waitsOf(policy).heartbeat) {
    journal.note(`Still waiting, after ${duration(now - waitingSince)}, for ${reason}.`);
  }
}

function started(effect: Effect, draft: Draft): void {
  const { state } = draft;
  state.running = [...state.running, effect];
  if (isAction(effect)) actionStarted(effect, draft);
  if (effect.kind === 'approve') recordApproval(effect.review, draft);
  if (effect.kind === 'close') closingBegan(effect.problem, draft);
  if (effect.kind === 'chore') choreStarted(effect, draft);
  if (effect.kind === 'retry-apply') {
    state.progress.terraform.retry = 'spent';
    state.applyProblem = undefined;
  }
  if (effect.kind === 'apply' || effect.kind === 'shelve') verdictReached(effect, draft);
  if (effect.kind === 'apply') {
    const moved = state.progress.rolls.find(
      (roll) => roll.cluster.id === effect.verdict.moving?.clusterId,
    );
    if (moved) moved.masterMovingSince ??= state.now;
  }
  if (effect.kind === 'plan') state.progress.terraform.next = 'now';
}

function ended(effect: Effect, result: Result, draft: Draft): void {
  const { state, journal } = draft;
  state.running = state.running.filter((other) => other !== effect);
  if (result.kind === 'failed' && effect.kind !== 'send') journal.fail(result.problem);
  if (result.kind === 'surveyed') discovered(result.discovery, draft);
  if (result.kind === 'planned') planned(result.review, result.clusters, draft);
  if (result.kind === 'consulted') state.stopRequest = result.stopRequest ?? state.stopRequest;
  if (effect.kind === 'consult') {
    state.stopCheckedAt = state.now;
    if (effect.checksQueue) state.queueCheckedAt = state.now;
  }
  if (effect.kind === 'save' && result.kind === 'done') state.saved = mustPersist(effect.progress);
  if (effect.kind === 'claim') claimEnded(effect, result, draft);
  if (effect.kind === 'check-dispatch') state.dispatchChecked = result.kind === 'done';
  if (effect.kind === 'send') orderAnswered(effect.cluster.id, effect.order, result, draft);
  if (effect.kind === 'chore') choreEnded(effect, result, draft);
  if (effect.kind === 'inspect' && result.kind === 'inspected')
    inspected(effect.cluster.id, result.inspection, draft);
  if (effect.kind === 'uncordon' && result.kind === 'done')
    journal.note(`Lifted the cordon of node ${effect.unit.node ?? ''}.`);
  if (result.kind === 'postponed') {
    state[effect.kind === 'inspect' ? 'inspectAfter' : 'uncordonAfter'] =
      state.now + draft.policy.pollInterval;
    journal.note(result.why);
  }
  if (effect.kind === 'apply') applyEnded(effect, result, draft);

  const wasTerraform = ['survey', 'plan', 'apply'].includes(effect.kind);
  if (!wasTerraform || result.kind !== 'interrupted' || state.cancelled) return;
  if (++state.progress.terraform.interruptions < MAX_INTERRUPTIONS) return;
  journal.fail({
    reason: 'stalled',
    message: `Terraform was stopped at the deadline in ${MAX_INTERRUPTIONS} steps in a row. Raise time-budget, and the job's timeout-minutes with it, then run the workflow again.`,
  });
}
