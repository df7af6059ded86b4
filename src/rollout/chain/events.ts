import { FORMAT, type Checkpoint, type Control } from '../model/checkpoint.js';
import { endsWithPause, joinEvents, type RolloutEvent } from '../model/history.js';
import type { Outcome } from '../model/outcome.js';
import { eventsRequestedIn, type RunIdentity } from '../model/run.js';
import type { Opening } from '../step/advance-checkpoint.js';
import { dropsChanges } from './admission.js';

// Who did what to a rollout, for `report-file`.

function eventOf(event: RolloutEvent['event'], identity: RunIdentity, at: number): RolloutEvent {
  return { event, at, runId: identity.owner.runId, by: identity.actor, trigger: identity.trigger };
}

export function openingEvents(
  { identity, adopted, stops }: Opening,
  scope: Checkpoint['scope'],
  commit: string,
  now: number,
) {
  if (!adopted || dropsChanges(scope, adopted))
    return joinEvents(adopted?.events, [{ ...eventOf('started', identity, now), commit }]);
  const resumes = !stops && (adopted.status === 'failed' || endsWithPause(adopted.events));
  return joinEvents(
    adopted.events,
    commit === adopted.commit ? [] : [{ ...eventOf('approved', identity, now), commit }],
    resumes ? [eventOf('resumed', identity, now)] : [],
  );
}

/** `control` is the last request that the run has seen. */
export function closingEvents(
  opened: Checkpoint,
  control: Control | undefined,
  { status, problem }: Pick<Checkpoint, 'status'> & Pick<Outcome, 'problem'>,
  at: number,
) {
  const events = joinEvents(opened.events, eventsRequestedIn(control, opened));
  // GitHub does not tell who cancelled a run.
  const isCancel = status === 'paused' && !endsWithPause(events);
  const event = isCancel ? 'paused' : status === 'complete' ? 'completed' : problem && 'failed';
  const own = { at, runId: opened.owner.runId, failureReason: problem?.reason };
  return { events: joinEvents(events, event && [{ event, ...own }]), isCancel };
}

/** A request replaces the one before it, so it repeats the events that no checkpoint may have yet. */
export function requestOf(
  request: 'pause' | 'abandon',
  checkpoint: Checkpoint | undefined,
  identity: RunIdentity,
  now: number,
): Control {
  const { rollout = '', events = [] } = checkpoint ?? {};
  const event = request === 'pause' ? 'paused' : 'abandoned';
  const standing = {
    paused: endsWithPause(events) ? events.findLast((one) => one.event === 'paused') : undefined,
    abandoned: events.find((one) => one.event === 'abandoned'),
  };
  standing[event] ??= eventOf(event, identity, now);
  return {
    format: FORMAT,
    request,
    rollout,
    events: Object.values(standing).filter((one) => one !== undefined),
  };
}
