import { waitsOf, type Policy } from '../model/policy.js';
import { duration } from '../model/words.js';
import { recordApproval } from './advance-approval.js';
import { choreEnded, choreStarted, inspected } from './advance-chores.js';
import { claimEnded } from './advance-claims.js';
import { actionStarted, orderAnswered } from './advance-orders.js';
import { observed } from './advance-readings.js';
import { closingBegan } from './advance-surges.js';
import { applyEnded, planned, surveyed, verdictReached } from './advance-terraform.js';
import { draftOf, type Draft } from './draft.js';
import { isAction, type Event, type Move, type Result } from './moves.js';
import { essenceOf, type State } from './state.js';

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
      observed(event.reading, draft);
    } else if (event.kind === 'started') started(event.move, draft);
    else if (event.kind === 'ended') ended(event.move, event.result, draft);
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

function started(move: Move, draft: Draft): void {
  const { state } = draft;
  state.running = [...state.running, move];
  if (isAction(move)) actionStarted(move, draft);
  if (move.kind === 'approve') recordApproval(move.review, draft);
  if (move.kind === 'close') closingBegan(move.problem, draft);
  if (move.kind === 'chore') choreStarted(move, draft);
  if (move.kind === 'retry-apply') {
    state.progress.terraform.retry = 'spent';
    state.applyProblem = undefined;
  }
  if (move.kind === 'apply' || move.kind === 'shelve') verdictReached(move, draft);
  if (move.kind === 'apply') {
    const moved = state.progress.rolls.find(
      (roll) => roll.cluster.id === move.verdict.moving?.clusterId,
    );
    if (moved) moved.masterMovingSince ??= state.now;
  }
  if (move.kind === 'plan') state.progress.terraform.next = 'now';
}

function ended(move: Move, result: Result, draft: Draft): void {
  const { state, journal } = draft;
  state.running = state.running.filter((other) => other !== move);
  if (result.kind === 'failed' && move.kind !== 'send') journal.fail(result.problem);
  if (result.kind === 'surveyed') surveyed(result.survey, draft);
  if (result.kind === 'planned') planned(result.review, result.clusters, draft);
  if (result.kind === 'consulted') state.summons = result.summons ?? state.summons;
  if (move.kind === 'consult') {
    state.consultedAt = state.now;
    if (move.thorough) state.thoroughlyConsultedAt = state.now;
  }
  if (move.kind === 'save' && result.kind === 'done') state.saved = essenceOf(move.progress);
  if (move.kind === 'claim') claimEnded(move, result, draft);
  if (move.kind === 'check-dispatch') state.dispatchChecked = result.kind === 'done';
  if (move.kind === 'send') orderAnswered(move.cluster.id, move.order, result, draft);
  if (move.kind === 'chore') choreEnded(move, result, draft);
  if (move.kind === 'inspect' && result.kind === 'inspected')
    inspected(move.cluster.id, result.inspection, draft);
  if (move.kind === 'uncordon' && result.kind === 'done')
    journal.note(`Lifted the cordon of node ${move.unit.node ?? ''}.`);
  if (result.kind === 'postponed') {
    state[move.kind === 'inspect' ? 'inspectAfter' : 'uncordonAfter'] =
      state.now + draft.policy.pollInterval;
    journal.note(result.why);
  }
  if (move.kind === 'apply') applyEnded(move, result, draft);

  const wasTerraform = ['survey', 'plan', 'apply'].includes(move.kind);
  if (!wasTerraform || result.kind !== 'interrupted' || state.cancelled) return;
  if (++state.progress.terraform.interruptions < MAX_INTERRUPTIONS) return;
  journal.fail({
    reason: 'stalled',
    message: `Terraform was stopped at the deadline in ${MAX_INTERRUPTIONS} steps in a row. Raise time-budget, and the job's timeout-minutes with it, then run the workflow again.`,
  });
}
