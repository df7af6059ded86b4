import { exemptionOf, pinOf, showVersion } from '../model/goal.js';
import { waitsOf, type Policy } from '../model/policy.js';
import { listOf } from '../model/text.js';
import { minorsAhead } from '../model/version.js';
import { hasSurges } from '../surge/pools.js';
import { awaitClusters, claimClusters } from './claim-rules.js';
import { handOverOnExpiry } from './credentials.js';
import { describePause, fail, SETTLING, waitFor } from './guards.js';
import type { Decision } from './moves.js';
import {
  liftCordons,
  refuseUnknownPools,
  roll,
  startChores,
  stopOnWorkerFailure,
} from './roll-rules.js';
import { scopesOf, timeLeft, type State } from './state.js';
import { endOnceRestored, recordWaves, restore, restoreSizesFirst } from './surge-rules.js';
import {
  actOnPlan,
  discoverWhenDue,
  planWhenDue,
  retryOnceIngressExists,
} from './terraform-rules.js';

export type Rule = (state: State, policy: Policy) => Decision | undefined;

/** The first rule with an answer decides. */
export function decide(state: State, policy: Policy): Decision {
  const [rules, otherwise] = state.progress.closing ? [CLOSING_RULES, restore] : [RULES, finish];
  for (const rule of rules) {
    const decision = rule(state, policy);
    if (decision) return restoreSizesFirst(decision, state);
  }
  return restoreSizesFirst(otherwise(state, policy), state);
}

const stopWhenCancelled: Rule = ({ cancelled }) =>
  cancelled ? { end: { status: 'paused', why: 'The run was cancelled.' } } : undefined;

const stopAtDeadline: Rule = (state) => {
  if (!state.timeIsUp && timeLeft(state) > 0) return undefined;
  const wait = state.blocker ? ` It is waiting for ${state.blocker.name}.` : '';
  return { end: { status: 'unfinished', why: `The time budget is used up.${wait}` } };
};

/** Drains and hooks run beside the window. Every other move is brief, or is Terraform. */
const letMovesFinish: Rule = ({ running }) =>
  running.some(({ kind }) => kind !== 'chore') ? { start: [] } : undefined;

const stopOnProblem: Rule = (state) =>
  state.problem && (handOverOnExpiry(state) ?? fail(state.problem));

const obeyStopRequest: Rule = ({ stopRequest, facts, progress }) => {
  const ownPlanIsDue = facts.approves && progress.terraform.next === 'now' && !hasSurges(progress);
  if (stopRequest === 'abandon') return { end: { status: 'abandoned', why: 'It was abandoned.' } };
  if (!stopRequest || (ownPlanIsDue && facts.mode === 'apply')) return undefined;
  if (stopRequest === 'pause') return { end: { status: 'paused', why: describePause(progress) } };
  return { end: { status: 'unfinished', why: 'Another run is waiting, so it goes first.' } };
};

const listen: Rule = ({ now, queueCheckedAt, facts }, policy) =>
  facts.mode !== 'preview' && now - queueCheckedAt >= waitsOf(policy).findStopRequest
    ? { start: [{ kind: 'consult', checksQueue: true }] }
    : undefined;

const requireReading: Rule = (state, policy) =>
  state.readAt === undefined ? waitFor('the cloud to answer', state, policy) : undefined;

function finish(state: State, policy: Policy): Decision {
  const scopes = scopesOf(state, policy);
  const caveats = scopes.flatMap(({ view }) => view.caveat ?? []);
  // On thin evidence, a request that does not show yet would pass for a finished upgrade.
  // So would an unrecorded replace in an autoscaled pool, while neither worker is listed.
  const hasAutoscaler = scopes.some(({ view }) => view.pools.some((pool) => pool.isAutoscaled));
  const mayMissWork = caveats.length > 0 || (hasAutoscaler && state.progress.workersInDoubt);
  if (mayMissWork && (state.readAt ?? 0) < state.progress.settleUntil) return { waitFor: SETTLING };
  const leftOut = scopes.flatMap((scope) =>
    scope.view.pools.flatMap(({ name }) => {
      const { view } = scope;
      const pin = pinOf(name, scope);
      const isPinnedLow = pin && minorsAhead(view.master.version, pin) > 0;
      const why =
        exemptionOf(name, scope) ?? (isPinnedLow && `pinned to ${showVersion(pin, view)}`);
      return why ? `Pool ${name} of ${view.name} is ${why}.` : [];
    }),
  );
  const workers = `every ${leftOut.length > 0 ? 'other ' : ''}worker is done`;
  const edits = (state.progress.terraform.ignoredEdits ?? []).map(
    ({ address, attribute }) => `${attribute} of ${address}`,
  );
  const unchecked = state.progress.terraform.uncheckedAddresses;
  const doubts = [
    edits.length > 0 && `The edit to ${listOf(edits)} was not made, as Terraform ignores it.`,
    unchecked && `Edits to ${listOf(unchecked)} could not be checked.`,
    state.progress.terraform.isTargeted && 'Only what TF_CLI_ARGS selects was planned.',
  ].filter(Boolean);
  const done =
    doubts.length > 0
      ? `${doubts.join(' ')} Apart from that, ${workers}.`
      : `Every master is at its goal and ${workers}.`;
  const soaks = scopes.flatMap(({ view: { master } }) =>
    master.soak ? `The cloud has yet to finish ${master.soak.detail}.` : [],
  );
  const why = [
    ...soaks,
    ...leftOut,
    scopes.length > 0 ? done : 'There is no cluster to roll.',
    ...caveats,
  ];
  return { end: { status: 'complete', why: why.join(' ') } };
}

/** Terraform would take a surge for drift, and shrink the pool with nobody drained. */
function betweenWaves(rule: Rule): Rule {
  return (state, policy) => (hasSurges(state.progress) ? undefined : rule(state, policy));
}

const RULES: readonly Rule[] = [
  stopWhenCancelled,
  stopAtDeadline,
  letMovesFinish,
  claimClusters,
  stopOnProblem,
  obeyStopRequest,
  listen,
  discoverWhenDue,
  awaitClusters,
  requireReading,
  refuseUnknownPools,
  liftCordons,
  recordWaves,
  betweenWaves(retryOnceIngressExists),
  betweenWaves(actOnPlan),
  betweenWaves(planWhenDue),
  stopOnWorkerFailure,
  startChores,
  roll,
];

const CLOSING_RULES: readonly Rule[] = [
  stopWhenCancelled,
  stopAtDeadline,
  letMovesFinish,
  claimClusters,
  stopOnProblem,
  endOnceRestored,
  awaitClusters,
  requireReading,
  liftCordons,
  recordWaves,
  startChores,
];
