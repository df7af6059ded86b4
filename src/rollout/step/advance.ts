import type { CloudResponse } from '../model/cluster.js';
import type { Problem } from '../model/failure.js';
import type { Note } from '../model/journal.js';
import { shorten } from '../model/names.js';
import type { RollDraft } from '../model/progress.js';
import { rollback } from '../strategies/index.js';
import { expectExpiry } from './advance-access.js';
import { recordApproval } from './advance-approval.js';
import { claimAnswered } from './advance-claims.js';
import { observed, trackClusters } from './advance-observation.js';
import {
  applyEnded,
  applyStarted,
  discovered,
  planChecked,
  planned,
  planSetAside,
} from './advance-terraform.js';
import {
  evictionsAnswered,
  inspected,
  noteUnwatched,
  podsListed,
  taintsEnded,
} from './advance-workloads.js';
import { clusterDraftOf, draftOf, tellStrategy, touch, type Draft } from './draft.js';
import {
  runsTerraform,
  type Effect,
  type Event,
  type MasterHookEffect,
  type Result,
  type TaskEffect,
} from './events.js';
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
      touch(event.cluster, draft);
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
    case 'master-announced':
      for (const roll of draft.progress.rolls)
        if (roll.cluster.id === event.cluster.id) roll.afterMaster = event.version;
      return;
    case 'read-expired':
      draft.readAt = undefined;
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
    draft.didWork = true;
    touch(effect.cluster, draft);
    if ('unit' in effect.request) noteUnwatched(effect.cluster, draft);
    tellStrategy(effect.cluster, { ...effect.request, answer: 'sending' }, draft);
  }
  if (effect.kind === 'master-hook') {
    draft.didWork = true;
    journal.info(`Running ${effect.name} for ${effect.cluster.name}.`);
  }
  if (effect.kind !== 'task') return;
  const { name, unit } = effect.task;
  if (name === 'health-check' || (name === 'drain' && !unit.node)) return;
  draft.didWork = true;
  if (name === 'drain')
    journal.info(shorten(`Draining node ${unit.node ?? ''} of worker ${unit.id}.`));
  else if (name !== 'cordon') journal.info(`Running ${name} for worker ${shorten(unit.id)}.`);
}

function ended(effect: Effect, result: Result, draft: Draft): void {
  const { journal, now, policy } = draft;
  if (result.kind === 'failed' && effect.kind !== 'send') journal.fail(result.problem);
  if (effect.kind !== 'evict') draft.isViewCurrent = false;
  if (result.kind === 'postponed' && effect.kind !== 'taint') journal.info(result.why);
  if (result.kind === 'interrupted' && runsTerraform(effect)) terraformInterrupted(draft);
  switch (effect.kind) {
    case 'discover':
    case 'plan':
      if (result.kind === 'discovered') discovered(result.discovery, draft);
      if (result.kind === 'planned') planned(result.review, draft);
      return;
    case 'check-plan':
      return planChecked(effect, result, draft);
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
      // The credentials run out while another rollout has the cluster too.
      if (result.kind === 'claimed' && 'holder' in result.claim)
        expectExpiry(result.usualExpiry, draft);
      if (result.kind === 'failed') draft.claimAfter = Infinity;
      return;
    case 'inspect':
      return inspected(effect, result, draft);
    case 'evict':
      if (result.kind === 'evicted') evictionsAnswered(effect.cluster, result.tries, draft);
      return;
    case 'taint':
      return taintsEnded(effect, result, draft);
    case 'master-hook':
      return masterHookEnded(effect, result, draft);
    case 'uncordon':
      if (result.kind === 'done')
        journal.info(`Lifted the cordon of node ${shorten(effect.node)}.`);
      if (result.kind === 'postponed') draft.uncordonAfter = now + policy.pollInterval;
      return;
    case 'send':
      // Hours may pass before the master's next try, so its hook runs again then.
      if (responseIn(result).demandsStrictSkew) draft.preparedMasters = new Map();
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
function taskEnded(effect: TaskEffect, result: Result, draft: Draft): void {
  const { cluster, task } = effect;
  const roll = clusterDraftOf(cluster.id, draft)?.roll;
  if (!roll?.upgrades.some(({ unit }) => unit === task.upgrade)) return;
  countTime(`${task.name} ${task.upgrade}`, result, draft.now - task.since, roll);
  if (result.kind === 'pods-listed') podsListed(effect, result.pods, draft);
  if (result.kind === 'task-ended') tellStrategy(cluster, result, draft);
}

function countTime(key: string, { kind }: Result, time: number, roll: RollDraft): void {
  const { [key]: spent = 0, ...others } = roll.timeSpent ?? {};
  roll.timeSpent = kind === 'interrupted' ? { ...others, [key]: spent + time } : others;
}

function masterHookEnded(effect: MasterHookEffect, result: Result, draft: Draft): void {
  const { cluster, name, version, shown, since } = effect;
  const roll = clusterDraftOf(cluster.id, draft)?.roll;
  if (roll) countTime(name, result, draft.now - since, roll);
  if (!roll || result.kind !== 'hook-ended') return;
  if (result.fault !== undefined) {
    const state = name === 'after-master' ? `is on ${shown}` : `was not upgraded to ${shown}`;
    const message = `${name} for ${cluster.name} ${result.fault}\nIts master ${state}, and nothing more was started. Correct that, then run the workflow again, which runs the hook again.`;
    return draft.journal.fail({ reason: 'hook-failed', message });
  }
  if (name === 'after-master') delete roll.afterMaster;
  else draft.preparedMasters = new Map(draft.preparedMasters).set(cluster.id, version);
  delete draft.progress.idleSince;
}

function terraformInterrupted(draft: Draft): void {
  if (draft.cancelled || ++draft.progress.terraform.interruptions < MAX_INTERRUPTIONS) return;
  draft.journal.fail({
    reason: 'stalled',
    message: `Terraform was stopped at the deadline in ${MAX_INTERRUPTIONS} runs in a row. Raise time-budget, and the job's timeout-minutes with it, then run the workflow again.`,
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
