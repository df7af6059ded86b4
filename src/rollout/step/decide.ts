import { waitsOf } from '../model/policy.js';
import { needsRollback } from '../model/progress.js';
import { awaitClusters, claimClusters } from './claim-rules.js';
import { handOverOnExpiry } from './credentials.js';
import { ABANDONED, fail, handOver, paused, SETTLING, type Rule } from './decisions.js';
import { besideDrains, continueDrains, steerPods } from './drain-rules.js';
import type { Decision } from './events.js';
import { finish } from './finish.js';
import { waitFor } from './guards.js';
import { runAfterMaster } from './readiness-rules.js';
import {
  liftCordons,
  refuseUnknownPools,
  startTasks,
  stopOnFailedUpgrades,
  upgradeCurrentCluster,
} from './roll-rules.js';
import {
  endOnceRolledBack,
  rollBack,
  rollBackFirst,
  saveRollbackRecord,
} from './rollback-rules.js';
import { clustersToRead, findUnclaimed, hasSettled, type State } from './state.js';
import {
  actOnPlan,
  discoverWhenDue,
  planWhenDue,
  retryOnceIngressExists,
} from './terraform-rules.js';

/** What to do next. The first rule with an answer decides. */
export function decide(state: State): Decision {
  if (state.facts.onlyTidies) return tidy(state);
  const [rules, otherwise] = state.progress.rollback ? [ROLLBACK_RULES, rollBack] : [RULES, finish];
  for (const rule of rules) {
    const decision = rule(state);
    if (decision) return rollBackFirst(decision, state);
  }
  return rollBackFirst(otherwise(state), state);
}

/**
 * Whatever happens, the rollout stays paused, and no rollback goes on. Closing then lifts the cordons of
 * workers that have no request, so those of a step that died must have had time to show.
 */
function tidy(state: State): Decision {
  const { facts, progress, problem, timeIsUp, cancelled } = state;
  const isInDoubt = facts.recovering && !hasSettled(state) && !findUnclaimed(state);
  if (problem !== undefined || timeIsUp || cancelled) return paused(progress);
  return (
    letEffectsFinish(state) ?? claimClusters(state) ?? (isInDoubt ? SETTLING : paused(progress))
  );
}

const stopWhenCancelled: Rule = ({ cancelled }) =>
  cancelled ? { end: { status: 'paused', why: 'The run was cancelled.' } } : undefined;

const stopAtDeadline: Rule = ({ timeIsUp, now, facts, blocker }) => {
  if (!timeIsUp && now < facts.deadline) return undefined;
  const wait = blocker ? ` It is waiting for ${blocker.name}.` : '';
  return handOver(`The time budget is used up.${wait}`);
};

/** The tasks of workers run beside everything else. Nothing starts beside any other effect. */
const letEffectsFinish: Rule = ({ running }) =>
  running.some(({ kind }) => kind !== 'task') ? {} : undefined;

const stopOnProblem: Rule = (state) =>
  state.problem && (handOverOnExpiry(state) ?? fail(state.problem));

const obeyStopRequest: Rule = ({ stopRequest, facts, progress }) => {
  const ownPlanIsDue =
    facts.approves && progress.terraform.next === 'now' && !progress.rolls.some(needsRollback);
  if (stopRequest === 'abandon') return ABANDONED;
  if (!stopRequest || (ownPlanIsDue && facts.mode === 'apply')) return undefined;
  if (stopRequest === 'pause') return paused(progress);
  return handOver('Another run is waiting, so it goes first.');
};

const checkForStopWhenDue: Rule = ({ now, queueCheckedAt, facts, policy }) =>
  facts.mode !== 'preview' && now - queueCheckedAt >= waitsOf(policy).stopCheck
    ? { effects: [{ kind: 'check-for-stop', checksQueue: true }] }
    : undefined;

/** Once the cluster that was being followed is through, the next one has to be read, or all of them. */
const requireRead: Rule = (state) => {
  if (state.readAt === undefined) return waitFor('the cloud to answer', state);
  const isLacking =
    state.unread.size > 0 &&
    clustersToRead(state).some(({ cluster }) => state.unread.has(cluster.id));
  return isLacking ? { events: [{ kind: 'read-expired' }] } : undefined;
};

/** Terraform would take a temporary change for drift, and undo it without a drain. */
function unlessTemporarilyChanged(rule: Rule): Rule {
  return (state) => (state.progress.rolls.some(needsRollback) ? undefined : rule(state));
}

const FIRST_RULES = [
  stopWhenCancelled,
  stopAtDeadline,
  letEffectsFinish,
  claimClusters,
  stopOnProblem,
];

const RULES: readonly Rule[] = [
  ...FIRST_RULES,
  obeyStopRequest,
  checkForStopWhenDue,
  discoverWhenDue,
  awaitClusters,
  requireRead,
  refuseUnknownPools,
  liftCordons,
  steerPods,
  saveRollbackRecord,
  ...[retryOnceIngressExists, actOnPlan, planWhenDue].map(unlessTemporarilyChanged),
  stopOnFailedUpgrades,
  runAfterMaster,
  startTasks,
  besideDrains(upgradeCurrentCluster),
];

const ROLLBACK_RULES: readonly Rule[] = [
  ...FIRST_RULES,
  endOnceRolledBack,
  awaitClusters,
  requireRead,
  liftCordons,
  steerPods,
  saveRollbackRecord,
  startTasks,
  continueDrains,
];
