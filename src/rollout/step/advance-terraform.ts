import type { ClusterRef } from '../model/cluster.js';
import type { Problem } from '../model/failure.js';
import { masterIsBehind, settingsDue } from '../model/goal.js';
import type { Change, Review, Verdict } from '../model/plan.js';
import { needsRollback, newRoll, type Roll } from '../model/progress.js';
import { hasEndedStage, isFinished } from '../model/status.js';
import { count, duration, listOf, union } from '../model/text.js';
import { disturbAll, noteMovingMaster } from '../model/workload-baseline.js';
import { findDestructive, objectIdOf } from '../plan/destroy.js';
import { changeKeysOf, describeChange } from '../plan/noise.js';
import { findReplacementsAtRisk } from '../plan/triggers.js';
import { findWithheld } from '../plan/withheld.js';
import { DRAIN_TRIES, rollback } from '../strategies/index.js';
import { recordUnreached, refuseUnreached } from './advance-access.js';
import { goalOfAddOns, goalOfPools } from './goals.js';
import { recordApproval, recordIgnoredEdits, spendApproval } from './advance-approval.js';
import { uninterruptibleTimeOf } from './credentials.js';
import { clusterDraftOf, touch, type Draft } from './draft.js';
import type { ApplyEffect, CheckPlanEffect, Discovery, Result } from './events.js';
import { othersRoll } from './guards.js';
import { scopesOf } from './state.js';

const MAX_APPLIES = 8;
const MAX_BUSY_APPLIES = 4;

export function discovered({ clusters, unreached, outputs, pins }: Discovery, draft: Draft): void {
  if (refuseUnreached(unreached, draft)) return;
  const isLeftOut = ({ cluster }: Roll) => !clusters.some(({ id }) => id === cluster.id);
  const changed = draft.progress.rolls.find((roll) => needsRollback(roll) && isLeftOut(roll));
  if (changed) {
    const message = rollback.MESSAGES.leftOut(changed.cluster.name);
    return draft.journal.fail({ reason: 'invalid-input', message });
  }
  draft.discovered = true;
  draft.progress.terraform.outputs = outputs;
  if (draft.facts.mode === 'workers') draft.progress.terraform.next = 'never';
  keepRollsOf(clusters, draft);
  if (!pins) return;
  for (const roll of draft.progress.rolls) roll.goal = { ...roll.goal, ...goalOfPools(roll, pins) };
}

function keepRollsOf(clusters: readonly ClusterRef[], { progress }: Draft): void {
  const known = new Map(progress.rolls.map((roll) => [roll.cluster.id, roll]));
  progress.rolls = clusters.map((cluster) => ({
    ...(known.get(cluster.id) ?? newRoll(cluster)),
    cluster,
  }));
}

/** Goals come from the latest plan and the approved edits, and wait until the plan is judged. */
export function planned(review: Review, draft: Draft): void {
  const { terraform } = draft.progress;
  if (refuseUnreached(review.unreached, draft)) return;
  recordUnreached(review.unreached, draft);
  keepRollsOf(review.clusters, draft);
  for (const roll of draft.progress.rolls) {
    const intent = review.intents.find(({ clusterId }) => clusterId === roll.cluster.id);
    if (intent?.patches && !roll.goal.patches) roll.minimumVersions = [];
    const edit = terraform.apiEdits?.find((one) => one.master && one.clusterId === roll.cluster.id);
    roll.goal = {
      master: intent?.master ?? edit?.master,
      byApply: intent?.masterByApply,
      patches: intent?.patches ?? false,
      ...goalOfPools(roll, review.pins, intent),
      addOns: goalOfAddOns(roll, intent),
      isStaged: intent?.isStaged,
    };
    const pools = draft.views.get(roll.cluster.id)?.pools ?? [];
    const added = (intent?.zones ?? []).filter((zone) => !pools.some((pool) => zone in pool.sizes));
    roll.newZones = union(roll.newZones, added);
  }
  // A change that its apply made go away may return as a real one. Two that undo each other may not.
  const planned = new Set(review.changes.flatMap(changeKeysOf));
  if (terraform.applies < MAX_APPLIES)
    terraform.covered = terraform.covered.filter((key) => planned.has(key));
  // A change that a resource shows straight after it was created is perpetual.
  const built = new Set(terraform.justBuilt);
  const perpetual = review.changes.filter(
    (one) => built.has(one.address) && !one.traits && !one.isDeposed,
  );
  terraform.covered = union(terraform.covered, perpetual.flatMap(changeKeysOf));
  terraform.justBuilt = [];
  draft.review = review;
  draft.hasPlanned = true;
  draft.journal.report({ kind: 'planned', review });
  draft.cannotTarget = false;

  const real = review.changes.filter((change) => !change.noise);
  const noise = review.changes.length - real.length;
  const summary = real.length > 0 ? listOf(real.map(describeChange), 20) : 'no changes';
  draft.journal.info(`Plan: ${summary}${noise > 0 ? `; ${count(noise, 'change')} of noise` : ''}.`);
  if (real.length + review.apiEdits.length > 0) draft.journal.report({ kind: 'planned-changes' });
}

function recordVerdict(review: Review, verdict: Verdict, draft: Draft): void {
  const { terraform } = draft.progress;
  if (!terraform.editsAreKnown) recordIgnoredEdits(review, draft);
  if (review.plan.isTargeted) terraform.isTargeted = true;
  if (terraform.approved === undefined) recordApproval(review, draft);
  else if (!draft.facts.branchMoved) {
    // This plan has passed, so it is what a step on a moved branch compares with.
    const passed = [...verdict.apply, ...verdict.deferred].flatMap((one) => one.fingerprints);
    terraform.approved = union(terraform.approved, passed);
  }
  const atRisk = listOf(findReplacementsAtRisk(verdict, review));
  if (atRisk) {
    draft.journal.warn(
      `The replacement of ${atRisk} has to wait, and replace_triggered_by may not fire again. If no later plan has it, run terraform apply with -replace.`,
    );
  }
  draft.journal.report({ kind: 'judged', review, verdict });
  draft.review = undefined;
}

export function planSetAside(review: Review, verdict: Verdict, draft: Draft): void {
  recordVerdict(review, verdict, draft);
  for (const { clusterId, isFirm } of verdict.held) {
    const cluster = clusterDraftOf(clusterId, draft);
    // Another plan would be this one again.
    if (cluster && hasEndedStage(cluster)) delete cluster.roll.goal.isStaged;
    if (!cluster || !isFinished(cluster) || verdict.awaitsStart) continue;
    const { roll, view } = cluster;
    roll.chasedStragglers = true;
    if (isFirm) continue;
    draft.journal.info(
      `An apply would make the provider upgrade workers of ${view.name}, so the action upgrades them first.`,
    );
    roll.goal.patches = true;
    roll.minimumVersions = [];
  }
  draft.progress.terraform.interruptions = 0;
  scheduleNextPlan(verdict, draft);
}

function scheduleNextPlan(verdict: Verdict, draft: Draft): void {
  const { progress, journal } = draft;
  const { terraform } = progress;
  const { held, foreign, postponed, deferred, perpetual } = verdict;
  const rollRemains = held.length > 0 || !scopesOf(draft).every(isFinished);
  terraform.next = rollRemains ? 'after-roll' : 'never';
  if (postponed.length > 0 && held.length === 0 && !othersRoll(postponed, draft))
    terraform.next = 'now';
  for (const roll of progress.rolls)
    roll.awaitsApply = postponed.some(({ clusterId }) => clusterId === roll.cluster.id);
  // Until the edits are made, a roll of workers must not take the rollout over and drop them.
  const editsRemain = terraform.apiEdits?.some(({ clusterId }) => {
    const scope = clusterDraftOf(clusterId, draft);
    return scope && (masterIsBehind(scope) || settingsDue(scope).length > 0);
  });
  terraform.applied = deferred.length === 0 && verdict.apply.length === 0 && !editsRemain;
  terraform.freshBudget = false;
  terraform.withheld = findWithheld(verdict, scopesOf(draft));

  const addresses = listOf(deferred.map(({ address }) => address));
  if (held.length > 0) {
    if (addresses) journal.info(`Holding back until the roll is over: ${addresses}.`);
  } else if (postponed.length > 0)
    journal.info(`Holding back until upgrades may start: ${addresses}.`);
  else if (foreign.length > 0) {
    journal.warn(`Not applied, as they upgrade or need clusters outside "clusters": ${addresses}.`);
  }
  if (perpetual.length === 0) return;
  journal.warn(
    `Perpetual diff, applied once and still planned: ${listOf(perpetual.map(describeChange))}. It will not be applied again in this rollout. Fix the configuration, or list it in ignore-diffs.`,
  );
}

export function planChecked(
  { review, verdict }: CheckPlanEffect,
  result: Result,
  draft: Draft,
): void {
  if (result.kind === 'untargetable') judgeWhole(review, result.why, draft);
  if (result.kind !== 'plan-checked') return;
  draft.progress.terraform.wasRefused = result.fault !== undefined || undefined;
  if (result.fault === undefined) {
    draft.checkedPlan = { review, targets: verdict?.targets, plan: result.plan };
    return draft.journal.progress('before-apply has passed.');
  }
  const effect = draft.facts.mode === 'preview' ? 'would not be' : 'was not';
  const message = `before-apply ${result.fault}\nThe plan ${effect} applied. Change the configuration or the check, then run the workflow again.`;
  draft.journal.fail({ reason: 'hook-failed', message });
}

function judgeWhole(review: Review, why: string, draft: Draft): void {
  draft.journal.info(`A part of the plan cannot be applied alone: ${why}`);
  draft.review = review;
  draft.cannotTarget = true;
}

export function applyStarted(effect: ApplyEffect, draft: Draft): void {
  const { review, verdict, uninterruptible } = effect;
  const { progress, facts, now } = draft;
  const timeLeft = facts.deadline - now;
  recordVerdict(review, verdict, draft);
  draft.checkedPlan = undefined;
  draft.didWork = true;
  for (const change of findDestructive(verdict.apply)) {
    progress.terraform.destroyed[change.address] = objectIdOf(change);
  }
  for (const { clusterId } of verdict.byApply) disturbCluster(clusterId, draft);
  const { moving } = verdict;
  const roll = clusterDraftOf(moving?.clusterId, draft)?.roll;
  if (roll && moving?.master) {
    draft.journal.report({ kind: 'master', clusterId: moving.clusterId, at: now });
    touch(roll.cluster, draft);
    roll.masterRequest = { answer: 'sending', at: now, seen: false, version: moving.master };
  }
  draft.journal.info(
    verdict.apply.length > 0
      ? `Applying ${count(verdict.apply.length, 'change')}.`
      : 'Recording the new version in the Terraform state.',
  );
  const usual = Math.max(0, ...review.changes.map(uninterruptibleTimeOf));
  if (uninterruptible && timeLeft < usual) {
    draft.journal.warn(
      `This apply cannot safely be stopped and often takes ${duration(usual)}, but only ${duration(timeLeft)} of the budget is left. It will run past the deadline if it must, so make sure that the job's timeout-minutes allows for that.`,
    );
  }
}

function disturbCluster(id: string, draft: Draft): void {
  const { roll, view } = clusterDraftOf(id, draft) ?? {};
  if (!roll || !view) return;
  const nodes = view.units.flatMap(({ kubeNodes = [] }) => kubeNodes);
  const sound = nodes.flatMap(({ name, faults }) => (faults.length === 0 ? name : []));
  roll.disturbedNodes = union(roll.disturbedNodes, sound);
  disturbAll(roll);
}

export function applyEnded(effect: ApplyEffect, result: Result, draft: Draft): void {
  const { terraform } = draft.progress;
  const { verdict } = effect;
  const roll = clusterDraftOf(verdict.moving?.clusterId, draft)?.roll;
  const answer = result.kind === 'applied' ? 'accepted' : 'unknown';
  if (roll?.masterRequest) roll.masterRequest = { ...roll.masterRequest, answer, at: draft.now };
  for (const { clusterId, masterByApply } of verdict.byApply) {
    const moved = masterByApply && clusterDraftOf(clusterId, draft)?.roll;
    if (moved) noteMovingMaster(moved, draft.now);
  }

  for (const { clusterId, addOnAddresses = [] } of effect.review.intents) {
    const isRestarted = verdict.apply.some(({ address }) => addOnAddresses.includes(address));
    const restarted = isRestarted && clusterDraftOf(clusterId, draft)?.roll;
    if (restarted) noteMovingMaster(restarted, draft.now);
  }
  if (result.kind === 'untargetable') {
    judgeWhole(effect.review, result.why, draft);
    delete roll?.masterRequest;
  }
  if (result.kind === 'apply-failed') {
    const { problem, gaveUpWaitingFor, doneBesideBusy } = result.failure;
    if (doneBesideBusy) return applyWasPutOff(problem, doneBesideBusy, draft);
    const masters = verdict.moving?.addresses ?? [];
    if (!gaveUpWaitingFor?.every((address) => masters.includes(address))) {
      const addsZone = draft.progress.rolls.some(({ newZones }) => newZones.length > 0);
      if (!addsZone || terraform.retry || problem.reason !== 'terraform-failed')
        return draft.journal.fail(problem);
      terraform.retry = 'due';
      draft.applyProblem = problem;
      return draft.journal.info(problem.message);
    }
    return draft.journal.warn(
      `The provider stopped waiting for the master of ${listOf(masters)}, so the cloud will be asked how it went. If this commit edits other arguments of it, check that they took effect.`,
    );
  }

  if (result.kind !== 'applied') return;
  draft.journal.progress('Terraform has finished applying.');
  terraform.applies++;
  delete terraform.busyApplies;
  // It may have mended what the checks found.
  if (verdict.apply.length > 0) draft.inspections = new Map();
  // It may have made room for the pods that blocked a drain.
  for (const { blocked } of verdict.apply.length > 0 ? draft.progress.rolls : [])
    for (const block of Object.values(blocked))
      block.tries = Math.min(block.tries, DRAIN_TRIES - 1);
  // A plan of some targets can lack an output that it was made for.
  const outputs = verdict.apply.filter(({ type }) => type === 'output');
  terraform.covered = union(terraform.covered, outputs.flatMap(changeKeysOf));
  recordApplied(result.changes, draft);
  terraform.interruptions = 0;
  if (result.discovery) discovered(result.discovery, draft);
  if (verdict.apply.length === 0) scheduleNextPlan(verdict, draft);
}

function recordApplied(changes: readonly Change[], draft: Draft): void {
  const { terraform } = draft.progress;
  spendApproval(changes, draft);
  terraform.covered = union(terraform.covered, changes.flatMap(changeKeysOf));
  terraform.justBuilt = changes
    .filter(({ action }) => action === 'create' || action === 'replace')
    .map(({ address }) => address);
}

/** The other work may not show yet. The next plan waits for it once it does. */
function applyWasPutOff(problem: Problem, done: readonly Change[], draft: Draft): void {
  const { progress, policy, now, journal } = draft;
  const { terraform } = progress;
  recordApplied(done, draft);
  terraform.busyApplies = (terraform.busyApplies ?? 0) + 1;
  if (terraform.busyApplies >= MAX_BUSY_APPLIES) return journal.fail(problem);
  progress.settleUntil = Math.max(progress.settleUntil, now + policy.settleTime);
  journal.info('The cloud was too busy for a part of the apply, so that will be planned again.');
}
