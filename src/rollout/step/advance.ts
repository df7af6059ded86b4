import type { ClusterView } from '../cluster.js';
import { waitsOf, type Policy } from '../policy.js';
import { isPreparing } from '../roll/flight.js';
import { hasWork, restEndOf } from '../roll/standing.js';
import { track } from '../roll/track.js';
import { compareVersions } from '../version.js';
import { duration } from '../words.js';
import { choreEnded, choreStarted, inspected } from './advance-chores.js';
import { actionStarted, orderAnswered } from './advance-orders.js';
import { closingBegan, describeSurgeLimits, recovered } from './advance-surges.js';
import { applyEnded, planned, surveyed, verdictReached } from './advance-terraform.js';
import { draftOf, type Draft } from './draft.js';
import { isAction, type Event, type Move, type Reading, type Result } from './moves.js';
import { essenceOf, scenesOf, type State } from './state.js';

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

function observed(reading: Reading, draft: Draft): void {
  const { state, policy, journal } = draft;
  const { progress, facts } = state;
  state.readAt = undefined;
  if (reading.kind === 'skipped') return;
  if (reading.kind === 'unreadable') return unreadable(reading, draft);

  // A plan that met a moving master would send its upgrade a second time.
  const masterMoved = [...reading.views].some(([id, { master, busyWith }]) => {
    const before = state.views.get(id)?.master ?? master;
    return (
      master.state === 'busy' ||
      busyWith !== undefined ||
      compareVersions(before.version, master.version) !== 0
    );
  });
  const cloudMoved = [...reading.views].some(([id, { busyWith }]) => {
    const before = state.views.get(id)?.busyWith;
    return before && busyWith && before !== busyWith;
  });
  if (cloudMoved) delete progress.idleSince;
  if (masterMoved && facts.scope !== 'preview') state.review = undefined;
  const isFirstLook = state.views.size === 0 && facts.approves;
  if (isFirstLook) warnOfIdleInputs([...reading.views.values()], draft);
  state.views = reading.views;
  state.nodeAccess = reading.access;
  state.readAt = reading.since;
  delete progress.unreadableSince;

  for (const roll of progress.rolls) {
    const view = reading.views.get(roll.cluster.id);
    const { name, address } = roll.cluster;
    const terraformMayRebuild =
      address && facts.scope !== 'workers' && progress.terraform.next === 'now' && !state.review;
    if (view) {
      const settling = reading.since < progress.settleUntil;
      const recovering = facts.recovering && reading.since <= progress.settleUntil;
      track({ roll, view, policy, journal, recovering, settling, now: reading.since });
    } else if (!terraformMayRebuild) {
      journal.fail({
        reason: address ? 'cloud-error' : 'invalid-input',
        message: `The cloud has no cluster ${name}. Check the clusters input, and that the credentials belong to its account.`,
      });
    }
  }
  const scenes = scenesOf(state, policy);
  if (isFirstLook) for (const notice of scenes.flatMap(describeSurgeLimits)) journal.warn(notice);
  // Only a plan tells which pools the configuration keeps back.
  const lacksPins = progress.terraform.next === 'now' && !state.review;
  state.sawChanges ||= scenes.some(
    (scene) => hasWork(scene) && !(lacksPins && scene.view.pacedBy === 'cloud'),
  );
  // What is under way has a timeout of its own, but a worker that is ready and cannot go has none.
  const isMoving = scenes.some(
    (scene) =>
      restEndOf(scene, state.now) !== undefined ||
      scene.roll.masterRequest !== undefined ||
      scene.roll.flights.some(
        (flight) => !flight.failure && !isPreparing(flight) && flight.role !== 'retiring',
      ),
  );
  if (isMoving || state.running.length > 0) delete progress.idleSince;
  else progress.idleSince ??= state.now;
}

function warnOfIdleInputs(views: readonly ClusterView[], { policy, journal }: Draft): void {
  const differs = (a: object, b: object) => JSON.stringify(a) !== JSON.stringify(b);
  const inPools = [...policy.pools.values()].flatMap(
    ({ maxUnavailable, maxSurge, soak, hooks }) => [
      ...(differs(maxUnavailable, policy.maxUnavailable) ? ['max-unavailable'] : []),
      ...(differs(maxSurge, policy.maxSurge) ? ['max-surge'] : []),
      ...(soak > 0 ? ['soak'] : []),
      ...Object.entries(hooks).flatMap(([name, script]) => (script ? name : [])),
    ],
  );
  for (const input of new Set([...policy.chosen, ...inPools])) {
    const [first] = views;
    const substitute = first?.substitutes?.[input];
    if (!substitute || !views.every((view) => view.substitutes?.[input])) continue;
    journal.warn(
      `${input} has no effect on ${first.name}, whose workers the action does not pace. ${substitute}`,
    );
  }
}

function unreadable(
  { problem, mayPass }: Extract<Reading, { kind: 'unreadable' }>,
  { state, policy, journal }: Draft,
): void {
  const { progress, now } = state;
  const patience = waitsOf(policy).outage;
  if (!mayPass || (!progress.began && state.views.size === 0 && state.facts.approves)) {
    return journal.fail(problem);
  }
  if (progress.unreadableSince === undefined) {
    progress.unreadableSince = now;
    journal.warn(`${problem.message} Nothing starts until the cloud answers.`);
  } else if (now - progress.unreadableSince > patience) {
    const message = `The cloud has not answered for ${duration(patience)}. ${problem.message}`;
    journal.fail({ ...problem, message });
  }
}

function started(move: Move, draft: Draft): void {
  const { state } = draft;
  state.running = [...state.running, move];
  if (isAction(move)) actionStarted(move, draft);
  // Work on workers starts only after the settle-time, and once every suspect has been judged.
  if (move.kind === 'surge' || move.kind === 'begin') delete state.progress.sizesInDoubt;
  if (move.kind === 'recover') recovered(move, draft);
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
  if (move.kind === 'find-sizes' && result.kind === 'sized') {
    state.configuredSizes = new Map(state.configuredSizes).set(move.cluster.id, result.sizes);
  }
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
