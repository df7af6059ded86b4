import type { ClusterScope } from '../model/goal.js';
import { waitsOf } from '../model/policy.js';
import { needsRollback } from '../model/progress.js';
import { strategyOf } from '../strategies/index.js';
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
import { clustersToRead, hasSettled, scopesOf, type State } from './state.js';
import {
  actOnPlan,
  discoverWhenDue,
  planWhenDue,
  retryOnceIngressExists,
} from './terraform-rules.js';

/** What to do next. The first rule with an answer decides. */
export function decide(state: State): Decision {
  const [rules, otherwise] = state.progress.rollback ? [ROLLBACK_RULES, rollBack] : [RULES, finish];
  for (const rule of rules) {
    const decision = rule(state);
    if (decision) return rollBackFirst(decision, state);
  }
  return rollBackFirst(otherwise(state), state);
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

const obeyStopRequest: Rule = (state) => {
  const { stopRequest, facts, progress } = state;
  const ownPlanIsDue =
    facts.approves && progress.terraform.next === 'now' && !progress.rolls.some(needsRollback);
  if (stopRequest === 'abandon') return ABANDONED;
  if (!stopRequest || (ownPlanIsDue && facts.mode === 'apply')) return undefined;
  if (stopRequest !== 'pause') return handOver('Another run is waiting, so it goes first.');
  // A pause lifts the cordons of workers that have no request, and that of a dead step may not show yet.
  const isInDoubt = facts.recovering && !hasSettled(state) && scopesOf(state).some(hasCordons);
  return isInDoubt ? SETTLING : paused(progress);
};

const hasCordons = (scope: ClusterScope) => strategyOf(scope).needs(scope).cordons?.length;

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
