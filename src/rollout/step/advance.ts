import type { CloudResponse, ClusterRef } from '../model/cluster.js';
import type { Problem } from '../model/failure.js';
import type { Note } from '../model/journal.js';
import type { Inspection } from '../model/kubernetes.js';
import { rollback } from '../strategies/index.js';
import { recordApproval } from './advance-approval.js';
import { claimAnswered } from './advance-claims.js';
import { observed, trackClusters } from './advance-observation.js';
import {
  applyEnded,
  applyStarted,
  discovered,
  planned,
  planSetAside,
} from './advance-terraform.js';
import { clusterDraftOf, draftOf, tellStrategy, type Draft } from './draft.js';
import { runsTerraform, type Effect, type Event, type Result, type TaskEffect } from './events.js';
import { mustPersist, type State } from './state.js';

const MAX_INTERRUPTIONS = 3;

/** The reducer: the state after these events, and what there is to tell. `state` is left as it is. */
export function advance(state: State, events: readonly Event[], now: number) {
  const notes: Note[] = [];
  if (events.length === 0) return { state: { ...state, now }, notes };
  const draft = draftOf(state, now, notes);
  for (const event of events) reduce(event, draft);
  const { journal, ...advanced } = draft;
  return { state: advanced, notes };
}

function reduce(event: Event, draft: Draft): void {
  switch (event.kind) {
    case 'observed':
      draft.cancelled = event.cancelled;
      draft.timeIsUp = event.timeIsUp;
      return observed(event.observation, draft);
    case 'started':
      draft.running = [...draft.running, event.effect];
      return started(event.effect, draft);
    case 'ended':
      draft.running = draft.running.filter((other) => other !== event.effect);
      return ended(event.effect, event.result, draft);
    case 'acted':
      draft.progress.began = true;
      return tellStrategy(event.cluster, event.action, draft);
    case 'approved':
      return recordApproval(event.review, draft);
    case 'set-aside':
      planSetAside(event.review, event.verdict, draft);
      // The goal is final only now, and the read has yet to be compared with it.
      return trackClusters(draft.views, draft);
    case 'apply-retried':
      draft.progress.terraform.retry = 'spent';
      return;
    case 'rollback-began':
      return rollbackBegan(event.problem, draft);
  }
}

function started(effect: Effect, draft: Draft): void {
  const { progress, journal } = draft;
  if (effect.kind === 'plan') progress.terraform.next = 'now';
  if (effect.kind === 'apply') applyStarted(effect, draft);
  if (effect.kind === 'send') {
    progress.began = draft.didWork = true;
    tellStrategy(effect.cluster, { ...effect.request, answer: 'sending' }, draft);
  }
  if (effect.kind !== 'task') return;
  const { name, unit } = effect.task;
  if (name === 'health-check' || (name === 'drain' && !unit.node)) return;
  draft.didWork = true;
  if (name === 'drain') journal.info(`Draining node ${unit.node ?? ''} of worker ${unit.id}.`);
  else if (name !== 'cordon') journal.info(`Running ${name} for worker ${unit.id}.`);
}

function ended(effect: Effect, result: Result, draft: Draft): void {
  const { journal, now, policy } = draft;
  if (result.kind === 'failed' && effect.kind !== 'send') journal.fail(result.problem);
  if (result.kind === 'postponed') journal.info(result.why);
  if (result.kind === 'interrupted' && runsTerraform(effect)) terraformInterrupted(draft);
  switch (effect.kind) {
    case 'discover':
    case 'plan':
      if (result.kind === 'discovered') discovered(result.discovery, draft);
      if (result.kind === 'planned') planned(result.review, draft);
      return;
    case 'apply':
      return applyEnded(effect, result, draft);
    case 'check-dispatch':
      draft.dispatchChecked = result.kind === 'done';
      return;
    case 'check-for-stop':
      if (result.kind === 'stop-checked')
        draft.stopRequest = result.stopRequest ?? draft.stopRequest;
      draft.stopCheckedAt = now;
      if (effect.checksQueue) draft.queueCheckedAt = now;
      return;
    case 'save':
      if (result.kind === 'done') draft.saved = mustPersist(effect.progress);
      return;
    case 'claim':
      if (result.kind === 'claimed') claimAnswered(effect.cluster, result.claim, draft);
      if (result.kind === 'failed') draft.claimAfter = Infinity;
      return;
    case 'inspect':
      if (result.kind === 'inspected') inspected(effect.cluster, result.inspection, draft);
      if (result.kind === 'postponed') draft.inspectAfter = now + policy.pollInterval;
      return;
    case 'uncordon':
      if (result.kind === 'done') journal.info(`Lifted the cordon of node ${effect.node}.`);
      if (result.kind === 'postponed') draft.uncordonAfter = now + policy.pollInterval;
      return;
    case 'send':
      return tellStrategy(effect.cluster, { ...effect.request, ...responseIn(result) }, draft);
    case 'task':
      return taskEnded(effect, result, draft);
  }
}

function responseIn(result: Result): CloudResponse & { problem?: Problem } {
  if (result.kind === 'answered') return result.response;
  if (result.kind === 'failed') return { answer: 'declined', detail: '', problem: result.problem };
  return { answer: 'unknown', detail: 'it was cut short' };
}

/** A task that was interrupted runs again in the next step, with what is left of its timeout. */
function taskEnded({ cluster, task }: TaskEffect, result: Result, draft: Draft): void {
  const roll = clusterDraftOf(cluster.id, draft)?.roll;
  if (!roll?.upgrades.some(({ unit }) => unit === task.upgrade)) return;
  const key = `${task.name} ${task.upgrade}`;
  const { [key]: spent = 0, ...others } = roll.timeSpent ?? {};
  roll.timeSpent =
    result.kind === 'interrupted' ? { ...others, [key]: spent + draft.now - task.since } : others;
  if (result.kind === 'task-ended') tellStrategy(cluster, result, draft);
}

function inspected(cluster: ClusterRef, inspection: Inspection, draft: Draft): void {
  draft.inspections = new Map(draft.inspections).set(cluster.id, inspection);
  const view = draft.views.get(cluster.id);
  if (!view || !draft.facts.approves) return;
  for (const hazard of inspection.hazards) draft.journal.warn(`In ${view.name}: ${hazard}`);
  tellStrategy(cluster, { kind: 'inspected' }, draft);
}

function terraformInterrupted(draft: Draft): void {
  if (draft.cancelled || ++draft.progress.terraform.interruptions < MAX_INTERRUPTIONS) return;
  draft.journal.fail({
    reason: 'stalled',
    message: `Terraform was stopped at the deadline in ${MAX_INTERRUPTIONS} steps in a row. Raise time-budget, and the job's timeout-minutes with it, then run the workflow again.`,
  });
}

function rollbackBegan(problem: Problem | undefined, draft: Draft): void {
  const { progress } = draft;
  progress.rollback = { problem };
  draft.problem = draft.review = undefined;
  for (const roll of progress.rolls) {
    rollback.begin(roll, problem);
    roll.misses = roll.retryAt = 0;
    roll.blocked = {};
  }
  draft.journal.progress(
    `${problem?.message ?? 'The rollout is abandoned.'}\n${rollback.MESSAGES.begins}`,
  );
}
