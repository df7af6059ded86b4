import type { ClusterRef } from '../model/cluster.js';
import { masterIsBehind, settingsDue } from '../model/goal.js';
import type { Change, Pin, Review, Verdict } from '../model/plan.js';
import { newRoll, type Roll } from '../model/progress.js';
import { count, duration, listOf } from '../model/text.js';
import { spendApproval } from '../plan/approval.js';
import { findDestructive, objectIdOf } from '../plan/destroy.js';
import { changeKeysOf, describeChange } from '../plan/noise.js';
import { othersRoll } from '../plan/verdict.js';
import { findWithheld } from '../plan/withheld.js';
import { DRAIN_TRIES } from '../roll/schedule.js';
import { isFinished } from '../roll/status.js';
import { recordApproval, recordIgnoredEdits } from './advance-approval.js';
import { USUAL_CREATION_TIME } from './credentials.js';
import type { Draft } from './draft.js';
import type { ApplyEffect, Discovery, Effect, Result } from './moves.js';
import { scopeOf, scopesOf, timeLeft } from './state.js';

const MAX_APPLIES = 8;

export function discovered({ clusters, outputs, pins }: Discovery, draft: Draft): void {
  const { state } = draft;
  const isLeftOut = ({ cluster }: Roll) => !clusters.some(({ id }) => id === cluster.id);
  const grown = state.progress.rolls.find((roll) => roll.surges.length > 0 && isLeftOut(roll));
  if (grown) {
    const message = `This run leaves out ${grown.cluster.name}, which is in the middle of a surge. Run the workflow again to go on without it.`;
    return draft.journal.fail({ reason: 'invalid-input', message });
  }
  state.discovered = true;
  state.progress.terraform.outputs = outputs;
  if (state.facts.mode === 'workers') state.progress.terraform.next = 'never';
  keepRollsOf(clusters, draft);
  if (pins) for (const roll of state.progress.rolls) roll.goal.pins = pinsOf(roll, pins);
}

/** Of two pins for one pool, the later holds. */
function pinsOf({ cluster }: Roll, pins: readonly Pin[]): Roll['goal']['pins'] {
  const own = pins.filter(({ clusterId }) => clusterId === cluster.id);
  return [...new Map(own.map(({ pool, version }) => [pool, { pool, version }])).values()];
}

function keepRollsOf(clusters: readonly ClusterRef[], { state: { progress } }: Draft): void {
  const known = new Map(progress.rolls.map((roll) => [roll.cluster.id, roll]));
  progress.rolls = clusters.map((cluster) => ({
    ...(known.get(cluster.id) ?? newRoll(cluster)),
    cluster,
  }));
}

/** Goals come from the latest plan and the approved edits, and wait until the plan is judged. */
export function planned(review: Review, clusters: readonly ClusterRef[], draft: Draft): void {
  const { state, journal } = draft;
  const { terraform } = state.progress;
  keepRollsOf(clusters, draft);
  for (const roll of state.progress.rolls) {
    const intent = review.intents.find(({ clusterId }) => clusterId === roll.cluster.id);
    if (intent?.patches && !roll.goal.patches) roll.floors = [];
    // A setting stays a goal after Terraform has written it, as the cloud may be slow to show it.
    const settings = [...roll.goal.settings, ...(intent?.settings ?? [])];
    const edit = terraform.apiEdits?.find((one) => one.master && one.clusterId === roll.cluster.id);
    roll.goal = {
      master: intent?.master ?? edit?.master,
      patches: intent?.patches ?? false,
      pins: pinsOf(roll, [...review.pins, ...(intent?.pins ?? []), ...(intent?.spared ?? [])]),
      settings: [...new Map(settings.map((one) => [`${one.pool} ${one.name}`, one])).values()],
    };
    const pools = state.views.get(roll.cluster.id)?.pools ?? [];
    const added = (intent?.zones ?? []).filter((zone) => !pools.some((pool) => zone in pool.sizes));
    roll.newZones = [...new Set([...roll.newZones, ...added])];
  }
  // A change that its apply made go away may return as a real one. Two that undo each other may not.
  const planned = new Set(review.changes.flatMap(changeKeysOf));
  if (terraform.applies < MAX_APPLIES)
    terraform.covered = terraform.covered.filter((mark) => planned.has(mark));
  // Whatever a resource still wants straight after it was built, building it did not settle.
  const built = new Set(terraform.justBuilt);
  cover(
    review.changes.filter(({ address, traits }) => built.has(address) && !traits),
    draft,
  );
  terraform.justBuilt = [];
  state.review = review;
  state.hasPlanned = true;
  state.cannotTarget = false;

  const real = review.changes.filter((change) => !change.noise);
  const noise = review.changes.length - real.length;
  const summary = real.length > 0 ? listOf(real.map(describeChange), 20) : 'no changes';
  journal.note(`Plan: ${summary}${noise > 0 ? `; ${count(noise, 'change')} of noise` : ''}.`);
  if (!state.firstPlan) state.sawChanges ||= real.length + review.apiEdits.length > 0;
}

export function verdictReached(effect: Extract<Effect, { verdict: Verdict }>, draft: Draft): void {
  const { state, policy, journal } = draft;
  const { review, verdict } = effect;
  const { terraform } = state.progress;
  if (!terraform.editsAreKnown) recordIgnoredEdits(review, draft);
  if (review.plan.isTargeted) terraform.isTargeted = true;
  if (terraform.approved === undefined) recordApproval(review, draft);
  else if (!state.facts.branchMoved) {
    // This plan has passed, so it is what a step on a moved branch compares with.
    const passed = [...verdict.apply, ...verdict.deferred].flatMap((one) => one.fingerprints);
    terraform.approved = [...new Set([...terraform.approved, ...passed])];
  }
  state.firstPlan ??= { review, verdict };
  state.review = undefined;
  if (effect.kind === 'apply') return applyStarted(effect, draft);

  for (const { clusterId } of verdict.held) {
    const scope = scopeOf(state, policy, clusterId);
    if (!scope || !isFinished(scope)) continue;
    journal.note(`The provider would still upgrade workers of ${scope.view.name}; doing it first.`);
    Object.assign(scope.roll, { chasedStragglers: true, floors: [] });
    scope.roll.goal.patches = true;
  }
  terraform.interruptions = 0;
  settle(verdict, draft);
}

/** Terraform rests: for good, or until the roll is over. */
function settle(verdict: Verdict, { state, policy, journal }: Draft): void {
  const { terraform } = state.progress;
  const { held, foreign, postponed, deferred, perpetual } = verdict;
  const rollRemains = held.length > 0 || !scopesOf(state, policy).every(isFinished);
  terraform.next = rollRemains ? 'after-roll' : 'never';
  if (postponed.length > 0 && held.length === 0 && !othersRoll(postponed, state, policy))
    terraform.next = 'now';
  for (const roll of state.progress.rolls)
    roll.awaitsApply = postponed.some(({ clusterId }) => clusterId === roll.cluster.id);
  // Until the edits are made, a roll of workers must not take the rollout over and drop them.
  const editsRemain = terraform.apiEdits?.some(({ clusterId }) => {
    const scope = scopeOf(state, policy, clusterId);
    return scope && (masterIsBehind(scope) || settingsDue(scope).length > 0);
  });
  terraform.applied = deferred.length === 0 && verdict.apply.length === 0 && !editsRemain;
  terraform.freshBudget = false;
  terraform.withheld = findWithheld(verdict, scopesOf(state, policy));

  const addresses = listOf(deferred.map((change) => change.address));
  if (held.length > 0) {
    if (addresses) journal.note(`Holding back until the roll is over: ${addresses}.`);
  } else if (postponed.length > 0)
    journal.note(`Holding back until upgrades may start: ${addresses}.`);
  else if (foreign.length > 0) {
    journal.warn(`Not applied, as they upgrade or need clusters outside "clusters": ${addresses}.`);
  }
  if (perpetual.length === 0) return;
  journal.warn(
    `Perpetual diff, applied once and still planned: ${listOf(perpetual.map(describeChange))}. It will not be applied again in this rollout. Fix the configuration, or list it in ignore-diffs.`,
  );
}

function applyStarted({ verdict, uninterruptible }: ApplyEffect, draft: Draft): void {
  const { state, policy, journal } = draft;
  const { progress } = state;
  state.didWork = true;
  for (const change of findDestructive(verdict.apply)) {
    progress.terraform.destroyed[change.address] = objectIdOf(change);
  }
  const { moving } = verdict;
  const roll = moving && scopeOf(state, policy, moving.clusterId)?.roll;
  if (roll && moving.master) {
    progress.began = true;
    roll.masterRequest = { answer: 'sending', at: state.now, seen: false, version: moving.master };
  }
  journal.note(
    verdict.apply.length > 0
      ? `Applying ${count(verdict.apply.length, 'change')}.`
      : 'Recording the new version in the Terraform state.',
  );
  if (uninterruptible && timeLeft(state) < USUAL_CREATION_TIME.cluster) {
    journal.warn(
      `This apply cannot safely be stopped and often takes ${duration(USUAL_CREATION_TIME.cluster)}, but only ${duration(timeLeft(state))} of the budget is left. It will run past the deadline if it must, so make sure that the job's timeout-minutes allows for that.`,
    );
  }
}

export function applyEnded(effect: ApplyEffect, result: Result, draft: Draft): void {
  const { state, policy, journal } = draft;
  const { terraform } = state.progress;
  const { verdict } = effect;
  const roll = verdict.moving && scopeOf(state, policy, verdict.moving.clusterId)?.roll;
  const finished = result.kind === 'applied' && result.result.kind === 'finished';
  if (roll?.masterRequest) {
    Object.assign(roll.masterRequest, { answer: finished ? 'accepted' : 'unknown', at: state.now });
  }

  if (result.kind === 'untargetable') {
    journal.note(`A part of the plan cannot be applied alone: ${result.why}`);
    Object.assign(state, { review: effect.review, cannotTarget: true });
    delete roll?.masterRequest;
  }
  if (result.kind !== 'applied') return;
  if (result.result.kind === 'failed') {
    const { problem, gaveUpWaitingFor } = result.result;
    const masters = verdict.moving?.addresses ?? [];
    if (!gaveUpWaitingFor?.every((address) => masters.includes(address))) {
      const addsZone = state.progress.rolls.some(({ newZones }) => newZones.length > 0);
      if (!addsZone || terraform.retry || problem.reason !== 'terraform-failed')
        return journal.fail(problem);
      terraform.retry = 'due';
      state.applyProblem = problem;
      return journal.note(problem.message);
    }
    return journal.warn(
      `The provider stopped waiting for the master of ${listOf(masters)}, so the cloud will be asked how it went. If this commit edits other arguments of it, check that they took effect.`,
    );
  }

  journal.advance('Terraform has finished applying.');
  terraform.applies++;
  spendApproval(terraform, result.changes);
  // It may have made room for the pods that blocked a drain.
  for (const { blocked } of verdict.apply.length > 0 ? state.progress.rolls : [])
    for (const block of Object.values(blocked))
      block.tries = Math.min(block.tries, DRAIN_TRIES - 1);
  // A plan of some targets can lack an output that it was made for.
  cover([...result.changes, ...verdict.apply.filter(({ type }) => type === 'output')], draft);
  terraform.justBuilt = result.changes
    .filter(({ action }) => action === 'create' || action === 'replace')
    .map(({ address }) => address);
  terraform.interruptions = 0;
  if (result.discovery) discovered(result.discovery, draft);
  if (verdict.apply.length === 0) settle(verdict, draft);
}

function cover(changes: readonly Change[], { state: { progress } }: Draft): void {
  const { terraform } = progress;
  terraform.covered = [...new Set([...terraform.covered, ...changes.flatMap(changeKeysOf)])];
}
