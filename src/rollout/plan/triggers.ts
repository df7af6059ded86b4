import {
  areInSameModule,
  withDependents,
  type Change,
  type Review,
  type ReviewedChange,
  type Verdict,
} from '../model/plan.js';

// `replace_triggered_by` fires only in the plan that changes the trigger. If the trigger were applied
// while the resource that it replaces waits, no later plan would show that replacement.
// A plan does not say which resource is the trigger.

/** These only store values, so they can wait. */
const STORES_VALUES = /^(null_resource|terraform_data|time_static|random_\w+)$/;

const addressOf = ({ address }: Change) => address;

const findTriggered = (changes: readonly Change[]) =>
  changes.filter(({ cause }) => cause?.reason === 'replace_by_triggers').map(addressOf);

const mayTrigger = ({ address, type, action }: Change, replacement: string) =>
  (action === 'update' || action === 'replace') &&
  type !== 'output' &&
  address !== replacement &&
  areInSameModule(address, replacement);

const triggersOf = (replacement: string, { changes, dependents }: Review) =>
  changes.filter(
    (one) => mayTrigger(one, replacement) && dependents.get(one.address)?.includes(replacement),
  );

/** The addresses whose dependents this file needs. */
export function findTriggersAndReplacements(changes: readonly Change[]): string[] {
  const triggered = findTriggered(changes);
  const triggers = changes.filter((change) => triggered.some((one) => mayTrigger(change, one)));
  return [...triggers.map(addressOf), ...triggered];
}

/**
 * Adds the triggers of the addresses that wait, unless another change would have to wait for them:
 * it may be a remedy, or have to come before the nodes.
 */
export function withTriggers(addresses: readonly string[], review: Review): Set<string> {
  const waiting = new Set(addresses);
  const triggered = findTriggered(review.changes);
  const replacements = triggered.filter((one) => waiting.has(one));
  const stores = review.changes
    // One that is triggered itself could lose its own replacement by waiting.
    .filter(({ type, address }) => STORES_VALUES.test(type) && !triggered.includes(address))
    .filter((one) => canWaitFor(replacements, one, review));
  const noise = review.changes.filter((one) => one.noise);
  const mayWait = new Set([...waiting, ...[...stores, ...noise].map(addressOf)]);
  for (const { address } of stores)
    if (withDependents([address], review).every((one) => mayWait.has(one))) waiting.add(address);
  return waiting;
}

/** Not if a cluster or pool needs it, as the hold may be waiting for its value. */
function canWaitFor(replacements: readonly string[], trigger: Change, review: Review): boolean {
  const reach = new Set(withDependents([trigger.address], review));
  const own = replacements.filter((one) => mayTrigger(trigger, one) && reach.has(one));
  const waitsAnyway = new Set(withDependents(own, review));
  const needsIt = ({ address, traits }: ReviewedChange) =>
    traits && reach.has(address) && !waitsAnyway.has(address);
  return own.length > 0 && !review.changes.some(needsIt);
}

/** The replacements that wait, while what may be their trigger is applied, or is made by the action. */
export function findReplacementsAtRisk({ apply, deferred, held }: Verdict, review: Review) {
  const isHeld = ({ address }: Change) => held.some(({ addresses }) => addresses.includes(address));
  const goesFirst = (change: ReviewedChange) =>
    apply.includes(change) || (isHeld(change) && change.action === 'update');
  // A platform may hold a resource that only sends a version, together with its trigger.
  const isHeldAside = (change: ReviewedChange) => isHeld(change) && !change.traits;
  const senders = findTriggered(deferred.filter(isHeldAside));
  return findTriggered(deferred).filter((address) => {
    const triggers = triggersOf(address, review);
    return triggers.some(goesFirst) && !(senders.includes(address) && triggers.some(isHeldAside));
  });
}
