import type { Review, Verdict } from '../model/plan.js';
import { waitsOf, type Policy } from '../model/policy.js';
import { duration, listOf } from '../model/text.js';
import { nextFit, spansOf } from '../model/window.js';
import { findDestructive } from '../plan/destroy.js';
import { findRefusal } from '../plan/refusals.js';
import { judge, othersRoll, postponedApplyIsDue } from '../plan/verdict.js';
import { mayReleaseFix } from '../plan/withheld.js';
import { findLastingObstacle } from '../roll/obstacles.js';
import { hasWork, isFinished, zonesWithoutIngress } from '../roll/status.js';
import { describeWait } from '../roll/waits.js';
import { refuseShortCredentials } from './credentials.js';
import type { Rule } from './decide.js';
import {
  beforeDisruption,
  checkDispatch,
  describePause,
  fail,
  inspectWorkloads,
  saveIfDue,
  waitFor,
} from './guards.js';
import type { Decision } from './moves.js';
import { scopeOf, scopesOf, timeLeft, type State } from './state.js';

/** The share of the budget that must be left to start Terraform. */
const SHARE_FOR_ANY = 0.1;
const SHARE_FOR_UNINTERRUPTIBLE = 0.75;

/** The clusters must be known before the first plan, which may not meet a busy master. */
export const discoverWhenDue: Rule = ({ discovered, progress, facts }) =>
  !discovered && progress.terraform.next === 'now'
    ? { start: [{ kind: 'survey', standsAlone: facts.mode === 'workers' }] }
    : undefined;

export const planWhenDue: Rule = (state, policy) => {
  const { facts, progress } = state;
  const { next, applied, approved, editsAreKnown, withheld } = progress.terraform;
  const scopes = scopesOf(state, policy);
  // On a moved branch, a last plan could only find other people's changes.
  const lastPlanIsDue =
    next === 'after-roll' && scopes.every(isFinished) && !(applied && facts.branchMoved);
  const fixIsDue = !facts.branchMoved && mayReleaseFix(withheld, scopes);
  const isDue = next === 'now' || lastPlanIsDue || fixIsDue || postponedApplyIsDue(state, policy);
  if (facts.mode === 'workers' || !isDue) return undefined;

  const busy = scopes.find(
    ({ roll, view }) => roll.masterRequest ?? view.busyWith ?? view.master.state === 'busy',
  );
  if (!busy || facts.mode === 'preview') {
    const checksEdits = !editsAreKnown || policy.onUnappliedEdit !== 'warn';
    const plan = { kind: 'plan', isFirst: approved === undefined, checksEdits } as const;
    return requireTime(SHARE_FOR_ANY, state) ?? { start: [plan] };
  }
  const timeout = waitsOf(policy).master;
  const wait = describeWait(busy, state.now);
  if (state.now - (progress.idleSince ?? state.now) <= timeout) return waitFor(wait, state, policy);
  return fail({
    reason: 'stalled',
    message: `Terraform has waited ${duration(timeout)} for ${wait}. The cloud says: ${busy.view.master.detail}. Run the workflow again once the cluster is ready.`,
  });
};

/** Resources that need a new zone's load balancers fail for as long as those are still appearing. */
export const retryOnceIngressExists: Rule = (state, policy) => {
  const { applyProblem, progress, now } = state;
  if (progress.terraform.retry !== 'due') return undefined;
  const scopes = scopesOf(state, policy);
  const zoneExists = scopes.some(
    ({ roll, view }) =>
      view.loadBalancers?.some(({ zone }) => zone) &&
      roll.newZones.some((zone) => view.pools.some((pool) => zone in pool.sizes)),
  );
  if (applyProblem && !zoneExists) return fail(applyProblem);
  const zones = scopes.flatMap(zonesWithoutIngress);
  if (zones.length === 0) return { start: [{ kind: 'retry-apply' }] };
  const wait = `the load balancers of the new zone ${listOf(zones)}`;
  if (now - (progress.idleSince ?? now) <= policy.workerTimeout)
    return waitFor(wait, state, policy);
  const message = `Terraform failed, and ${wait} have not appeared in ${duration(policy.workerTimeout)}. Look at the cluster's ingress, then run the workflow again.`;
  return fail({ reason: 'stalled', message });
};

export const actOnPlan: Rule = (state, policy) => {
  const { review, facts } = state;
  if (!review) return previewEnd(state, policy);
  const refusal = findRefusal(review, state, policy);
  if (refusal) return fail(refusal);

  const verdict = judge(review, state, policy);
  const shelve: Decision = { start: [{ kind: 'shelve', review, verdict }] };
  if (facts.mode === 'preview') return shelve;
  if (verdict.apply.length > 0) return startApply(review, verdict, state, policy);
  if (verdict.held.length > 0) return failOnStuckHold(verdict, state, policy) ?? shelve;
  if (verdict.postponed.length > 0) return waitToApply(verdict, state, policy) ?? shelve;

  const mayRecord = !facts.branchMoved && !state.cannotTarget && verdict.foreign.length === 0;
  if (!mayRecord || !(review.stateIsBehind || stateLacksEdit(review, state))) return shelve;
  const targets = review.changes.length > 0 ? [] : undefined;
  return startApply(review, { ...verdict, targets }, state, policy);
};

/** An edit that the action has made shows as drift until the state records it. */
function stateLacksEdit({ plan, apiEdits }: Review, { progress }: State): boolean {
  const made = apiEdits.length === 0 ? (progress.terraform.apiEdits ?? []) : [];
  return made.some(({ address }) => plan.drift.some((change) => change.address === address));
}

/** Only once the plan is on record as approved, and no other cluster has a roll to get on with. */
function waitToApply({ postponed }: Verdict, state: State, policy: Policy): Decision | undefined {
  const { now, progress, stopRequest } = state;
  if (progress.terraform.approved === undefined || othersRoll(postponed, state, policy))
    return undefined;
  if (stopRequest === 'pause') return { end: { status: 'paused', why: describePause(progress) } };
  const opensAt = nextFit(spansOf(policy.window, now), 1, now)?.from ?? now;
  const addresses = listOf(postponed.flatMap((intent) => intent.addresses));
  const why = `The window opens at ${new Date(opensAt).toISOString()}, and ${addresses} waits for it.`;
  return { end: { status: 'unfinished', why, opensAt } };
}

function previewEnd(state: State, policy: Policy): Decision | undefined {
  if (state.facts.mode !== 'preview' || !state.firstPlan) return undefined;
  const inspection = state.inspectAfter > 0 ? undefined : inspectWorkloads(state, policy);
  return inspection ?? { end: { status: 'planned', why: 'Nothing was changed.' } };
}

function startApply(review: Review, verdict: Verdict, state: State, policy: Policy): Decision {
  const deferred = new Set(verdict.deferred);
  // Noise that is left out of the targets still runs if one of them depends on it.
  const mayRun =
    verdict.targets?.length === 0
      ? []
      : review.changes.filter((one) => one.traits && !deferred.has(one));
  const uninterruptible = mayRun.some(({ traits }) => traits?.uninterruptible);
  const rollFollows = state.stopRequest !== 'pause' && scopesOf(state, policy).some(hasWork);
  if (state.progress.terraform.approved === undefined)
    return { start: [{ kind: 'approve', review }] };
  const isExact = state.facts.isExact ?? false;
  return (
    (verdict.moving && beforeDisruption(state, policy)) ??
    (rollFollows ? checkRoll(verdict, state, policy) : undefined) ??
    requireTime(uninterruptible ? SHARE_FOR_UNINTERRUPTIBLE : SHARE_FOR_ANY, state) ??
    refuseShortCredentials(verdict.apply, state) ??
    saveIfDue(state) ?? { start: [{ kind: 'apply', review, verdict, uninterruptible, isExact }] }
  );
}

/** Nothing is applied for the sake of a roll that could not start. Later applies may be repairs. */
function checkRoll({ apply }: Verdict, state: State, policy: Policy): Decision | undefined {
  const rebuilt = findDestructive(apply);
  const pools = rebuilt.flatMap(({ traits }) => traits?.pools ?? []);
  const [problem] = scopesOf(state, policy)
    .filter(({ roll }) => !rebuilt.some(({ address }) => address === roll.cluster.address))
    .flatMap((scope) => findLastingObstacle(scope, pools) ?? []);
  return problem && !state.progress.began ? fail(problem) : checkDispatch(state, policy);
}

/** Hands over once, no more: if a fresh step has no more time than this, Terraform starts anyway. */
function requireTime(share: number, state: State): Decision | undefined {
  if (timeLeft(state) >= share * state.facts.budget) return undefined;
  if (state.progress.terraform.freshBudget || state.facts.mode === 'preview') return undefined;
  const why = 'Terraform needs more time than is left, so it starts in the next step.';
  return { end: { status: 'unfinished', why, freshBudget: true } };
}

/** Stragglers get one more roll. If the provider still wants workers after it, a person decides. */
function failOnStuckHold(verdict: Verdict, state: State, policy: Policy): Decision | undefined {
  for (const { clusterId, addresses } of verdict.held) {
    const scope = scopeOf(state, policy, clusterId);
    if (!scope?.roll.chasedStragglers || !isFinished(scope)) continue;
    const wanted = scope.view.units.filter((unit) => unit.providerWouldRoll).map(({ id }) => id);
    return fail({
      reason: 'stalled',
      message: `Every worker of ${scope.view.name} has been upgraded, yet applying ${listOf(addresses)} would make the provider upgrade ${listOf(wanted)} outside the budget, so it was not applied. If a newer patch has just come out, run the workflow again.`,
    });
  }
  return undefined;
}
