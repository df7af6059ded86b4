import { masterIsBehind, type ClusterScope } from '../model/goal.js';
import type { Intent, Review, ReviewedChange, Verdict } from '../model/plan.js';
import type { Policy } from '../model/policy.js';
import { minorsAhead } from '../model/version.js';
import { masterMayMove } from '../roll/next.js';
import { currentScope, isFinished, isUnderWay } from '../roll/status.js';
import { fitsWindow } from '../roll/timing.js';
import { scopeOf, scopesOf, timeLeft, type State } from '../step/state.js';
import { findPerpetual } from './noise.js';
import { isUpgrade } from './review.js';

export function judge(review: Review, state: State, policy: Policy): Verdict {
  const real = review.changes.filter((change) => !change.noise);
  const perpetual = findPerpetual(real, state.progress.terraform);
  const settled = new Set(perpetual);
  const pending = real.filter((change) => !settled.has(change));
  const reachOf = ({ addresses }: Intent) =>
    addresses.flatMap((one) => [one, ...(review.dependents.get(one) ?? [])]);

  // Noise runs only with something that depends on it, or with a plan that cannot be split.
  const due = new Set(pending.map(({ address }) => address));
  const runs = (intent: Intent) =>
    state.cannotTarget ? due.size > 0 : reachOf(intent).some((one) => due.has(one));
  const upgrades = review.intents
    .filter(isUpgrade)
    .filter((intent) => !intent.onlyByApply || runs(intent));
  const foreign: Intent[] = [];
  const held: Intent[] = [];
  const postponed: Intent[] = [];
  // A pool may be deleted to make way for another, and must not go before that one exists.
  const awaitsNewPool = ({ clusterId }: Intent, late: readonly Intent[]) => {
    const waiting = late.filter((one) => one.clusterId === clusterId).flatMap(reachOf);
    return pending.some(
      ({ address, action, traits }) => traits && action === 'create' && waiting.includes(address),
    );
  };
  for (const intent of upgrades) {
    const scope = scopeOf(state, policy, intent.clusterId);
    if (!scope) foreign.push(intent);
    else if (intent.onlyByApply ? awaitsNewPool(intent, held) : mustHold(intent, scope, state))
      held.push(intent);
    else if (intent.onlyByApply && !mayStart(scope, state)) postponed.push(intent);
  }
  const kept = [...held, ...foreign, ...postponed];
  const released = upgrades.filter((intent) => !kept.includes(intent));

  const waitingWith = (intents: readonly Intent[]) => {
    const waiting = new Set(intents.flatMap(reachOf));
    return ({ address, type }: ReviewedChange) =>
      waiting.size > 0 && (waiting.has(address) || type === 'output' || state.cannotTarget);
  };

  // The provider's loop goes last, straight after a fresh read. While it waited its turn in a
  // long apply, a new patch or a new worker could give it something to roll.
  const loops = released.filter((intent) => intent.providerRolls);
  const swaps = released.filter((intent) => intent.onlyByApply && awaitsNewPool(intent, loops));
  const withLoops = waitingWith([...kept, ...loops, ...swaps]);
  const waits = pending.every(withLoops) ? waitingWith(kept) : withLoops;
  const apply = pending.filter((change) => !waits(change));
  // A platform's noise is costly to apply, such as a whole run of RKE.
  const leavesOut =
    perpetual.length > 0 || review.changes.some(({ noise, traits }) => noise && traits);
  const isPartial = pending.some(waits) || (leavesOut && !state.cannotTarget);

  const targets = apply.filter(({ type }) => type !== 'output').map(({ address }) => address);
  return {
    apply,
    held,
    foreign,
    postponed,
    perpetual,
    deferred: pending.filter(waits),
    targets: isPartial ? targets : undefined,
    moving: released.find(({ master, addresses }) => {
      return master && addresses.some((address) => targets.includes(address));
    }),
  };
}

/** Whether there is a roll to get on with while these applies wait. */
export function othersRoll(postponed: readonly Intent[], state: State, policy: Policy): boolean {
  return scopesOf(state, policy).some((scope) => {
    if (scope.view.pacedBy === 'terraform') return false;
    const waitsToo = postponed.some(({ clusterId }) => clusterId === scope.roll.cluster.id);
    return waitsToo ? isUnderWay(scope) : !isFinished(scope);
  });
}

/** A postponed apply goes before its cluster's roll, as it may delete or mend a pool in the way. */
export function postponedApplyIsDue(state: State, policy: Policy): boolean {
  const scope = currentScope(scopesOf(state, policy));
  return scope?.roll.awaitsApply === true && !isUnderWay(scope) && mayStart(scope, state);
}

function mustHold(intent: Intent, scope: ClusterScope, state: State): boolean {
  if (masterIsBehind(scope)) return intent.providerRolls || !providerMayMove(intent, scope, state);
  return intent.providerRolls && !providerWouldRest(scope);
}

function mayStart({ policy }: ClusterScope, { stopRequest, now }: State): boolean {
  return stopRequest !== 'pause' && fitsWindow(1, policy, now);
}

/** Terraform may move one master by one minor, if its turn has come and its timeout fits. */
function providerMayMove(intent: Intent, scope: ClusterScope, state: State): boolean {
  const scopes = scopesOf(state, scope.policy);
  const isItsTurn =
    currentScope(scopes)?.roll === scope.roll && scopes.filter(masterIsBehind).length === 1;
  return (
    isItsTurn &&
    state.stopRequest !== 'pause' &&
    masterMayMove(scope) &&
    scope.roll.masterCancelledSince === undefined &&
    fitsWindow(scope.view.usual.master, scope.policy, state.now) &&
    minorsAhead(intent.master ?? [], scope.view.master.version) === 1 &&
    intent.masterTimeout <= timeLeft(state)
  );
}

/** The provider's own skip test, on a cluster in which nothing is about to change. */
function providerWouldRest(scope: ClusterScope): boolean {
  return isFinished(scope) && !scope.view.units.some((unit) => unit.providerWouldRoll);
}
