import { findingsThatStop } from '../model/findings.js';
import { masterIsBehind, type ClusterScope } from '../model/goal.js';
import {
  withDependents,
  type Intent,
  type Review,
  type ReviewedChange,
  type Verdict,
} from '../model/plan.js';
import type { StopRequest } from '../model/ports.js';
import { currentScope, isFinished, masterMayMove } from '../model/status.js';
import { minorsAhead } from '../model/version.js';
import { fitsWindow } from '../model/window.js';
import { findPerpetual } from './noise.js';
import { isUpgrade } from './review.js';
import { findStoringTriggers, withTriggers } from './triggers.js';

export interface PlanContext extends Pick<ClusterScope, 'facts' | 'policy' | 'progress' | 'now'> {
  readonly scopes: readonly ClusterScope[];
  readonly stopRequest?: StopRequest;
  /** No part of this plan can be applied alone. */
  readonly cannotTarget: boolean;
}

export function scopeOf(clusterId: string, { scopes }: PlanContext) {
  return scopes.find(({ roll }) => roll.cluster.id === clusterId);
}

export function judge(review: Review, context: PlanContext): Verdict {
  const real = review.changes.filter((change) => !change.noise);
  const perpetual = findPerpetual(real, context.progress.terraform);
  const settled = new Set(perpetual);
  const pending = real.filter((change) => !settled.has(change));
  const reachOf = ({ addresses }: Intent) => withDependents(addresses, review);

  // Noise runs only with something that depends on it, or with a plan that cannot be split.
  const due = new Set(pending.map(({ address }) => address));
  const runs = (intent: Intent) =>
    context.cannotTarget ? due.size > 0 : reachOf(intent).some((one) => due.has(one));
  const upgrades = review.intents
    .filter(isUpgrade)
    .filter((intent) => !intent.onlyByApply || runs(intent));
  const foreign: Intent[] = [];
  const held: Intent[] = [];
  const postponed: Intent[] = [];
  const hasOtherChanges = () => {
    const withUpgrades = withTriggers(upgrades.flatMap(reachOf), review);
    return pending.some(({ address, type }) => type !== 'output' && !withUpgrades.has(address));
  };
  // Where a finding would stop an upgrade, the plan's other changes go first, as they may be the remedy.
  const awaitsRemedy = (intent: Intent, scope: ClusterScope) =>
    intent.masterByApply !== undefined &&
    findingsThatStop(scope.inspection, context.policy).length > 0 &&
    !context.cannotTarget &&
    hasOtherChanges();
  // A pool may be deleted to make way for another, and must not go before that one exists.
  const awaitsNewPool = ({ clusterId }: Intent, late: readonly Intent[]) => {
    const waiting = late.filter((one) => one.clusterId === clusterId).flatMap(reachOf);
    return pending.some(
      ({ address, action, traits }) => traits && action === 'create' && waiting.includes(address),
    );
  };
  for (const intent of upgrades) {
    const scope = scopeOf(intent.clusterId, context);
    if (!scope) foreign.push(intent);
    else if (intent.onlyByApply ? awaitsNewPool(intent, held) : mustHold(intent, scope, context))
      held.push(intent);
    else if (intent.onlyByApply && (!mayStart(context) || awaitsRemedy(intent, scope)))
      postponed.push(intent);
  }
  const kept = [...held, ...foreign, ...postponed];
  const released = upgrades.filter((intent) => !kept.includes(intent));

  const untilStart = mayStart(context) ? [] : postponed.flatMap(({ addresses }) => addresses);
  const waitingWith = (intents: readonly Intent[]) => {
    const waiting = withTriggers(intents.flatMap(reachOf), review, untilStart);
    return ({ address, type }: ReviewedChange) =>
      waiting.size > 0 && (waiting.has(address) || type === 'output' || context.cannotTarget);
  };

  // The provider's loop goes last, straight after a fresh read. While it waited its turn in a
  // long apply, a new patch or a new worker could give it something to roll.
  const loops = released.filter((intent) => intent.providerRolls);
  const swaps = released.filter((intent) => intent.onlyByApply && awaitsNewPool(intent, loops));
  const withLoops = waitingWith([...kept, ...loops, ...swaps]);
  const waits = pending.every(withLoops) ? waitingWith(kept) : withLoops;
  const apply = pending.filter((change) => !waits(change));
  // Noise in a cluster or a pool can be costly to apply: a provider may visit every node for it.
  const leavesOut =
    perpetual.length > 0 || review.changes.some(({ noise, traits }) => noise && traits);
  const isPartial = pending.some(waits) || (leavesOut && !context.cannotTarget);

  const deferred = new Set(pending.filter(waits).map(({ address }) => address));
  const behind = new Set(kept.flatMap(reachOf));
  const targets = apply.filter(({ type }) => type !== 'output').map(({ address }) => address);
  return {
    apply,
    held,
    foreign,
    postponed,
    awaitsStart: untilStart.length > 0,
    perpetual,
    deferred: pending.filter(waits),
    triggers: findStoringTriggers(review).filter((one) => deferred.has(one) && !behind.has(one)),
    targets: isPartial ? targets : undefined,
    byApply: released.filter(
      ({ onlyByApply, addresses }) => onlyByApply && !addresses.some((one) => deferred.has(one)),
    ),
    moving: released.find(
      ({ master, addresses }) => master && addresses.some((address) => targets.includes(address)),
    ),
  };
}

function mustHold(intent: Intent, scope: ClusterScope, context: PlanContext): boolean {
  if (intent.isFirm) return true;
  if (masterIsBehind(scope))
    return intent.providerRolls === true || !providerMayMove(intent, scope, context);
  if (!intent.providerRolls) return false;
  // The provider's own skip test holds only for a cluster in which nothing is about to change.
  return !isFinished(scope) || scope.view.units.some((unit) => unit.providerWouldRoll);
}

/** Whether an apply that takes nodes down may start. */
export function mayStart({ stopRequest, policy, now }: Omit<PlanContext, 'scopes'>): boolean {
  return stopRequest !== 'pause' && fitsWindow(1, policy.window, now);
}

/** Terraform may move one master by one minor, if its turn has come and its timeout fits. */
function providerMayMove(intent: Intent, scope: ClusterScope, context: PlanContext): boolean {
  const { scopes, stopRequest, policy, facts, now } = context;
  const isItsTurn =
    currentScope(scopes)?.roll === scope.roll && scopes.filter(masterIsBehind).length === 1;
  return (
    isItsTurn &&
    stopRequest !== 'pause' &&
    masterMayMove(scope) &&
    // The plan's other changes go first then, as they may be the remedy.
    findingsThatStop(scope.inspection, policy).length === 0 &&
    scope.roll.masterCancelledSince === undefined &&
    fitsWindow(scope.view.usual.master, policy.window, now) &&
    minorsAhead(intent.master ?? [], scope.view.master.version) === 1 &&
    (intent.masterTimeout ?? Infinity) <= facts.deadline - now
  );
}
