import {
  withDependents,
  type Change,
  type Review,
  type ReviewedChange,
  type Verdict,
} from '../model/plan.js';

// `replace_triggered_by` fires only in the plan that changes the trigger. If the trigger were applied
// while the resource that it replaces waits, no later plan would show that replacement.
// A plan does not say which resource is the trigger.

const STORES_VALUES = /^(null_resource|terraform_data|time_static|random_\w+)$/;

const MODULE = /^(module\.[^.[]+(\[(\d+|"(\\.|[^"\\])*")\])?\.)*/;

const addressOf = ({ address }: Change) => address;

const moduleOf = ({ address }: Change) => MODULE.exec(address)?.[0];

const isTriggered = ({ cause }: Change) => cause?.reason === 'replace_by_triggers';

const isStore = ({ type }: Change) => STORES_VALUES.test(type);

const hasIntent = ({ address }: Change, { intents }: Review) =>
  intents.some(({ addresses }) => addresses.includes(address));

const mayTrigger = (change: Change, replacement: Change) =>
  (change.action === 'update' || change.action === 'replace') &&
  change.type !== 'output' &&
  change.address !== replacement.address &&
  moduleOf(change) === moduleOf(replacement);

const triggersOf = (replacement: Change, { changes, dependents }: Review) =>
  changes.filter(
    (one) =>
      mayTrigger(one, replacement) && dependents.get(one.address)?.includes(replacement.address),
  );

/** The addresses whose dependents this file needs. */
export function findTriggersAndReplacements(changes: readonly Change[]): string[] {
  const triggered = changes.filter(isTriggered);
  const triggers = changes.filter((change) => triggered.some((one) => mayTrigger(change, one)));
  return [...triggers, ...triggered].map(addressOf);
}

/**
 * Adds the triggers that wait with these addresses, and whatever depends on those triggers.
 * `untilStart` wait only for the window or the end of a pause, and a hold that needs their triggers waits too.
 */
export function withTriggers(
  addresses: readonly string[],
  review: Review,
  untilStart: readonly string[] = [],
): Set<string> {
  const waiting = new Set(addresses);
  const isOfCluster = (one: ReviewedChange) => one.traits !== undefined || hasIntent(one, review);
  const findWaiting = (
    canWait: (trigger: ReviewedChange, replacement: ReviewedChange) => boolean,
  ) => {
    const replacements = review.changes.filter(
      (one) => isTriggered(one) && waiting.has(one.address),
    );
    return replacements
      .flatMap((one) =>
        triggersOf(one, review)
          .filter((trigger) => canWait(trigger, one))
          .filter(
            (trigger) =>
              untilStart.includes(one.address) || !holdMayNeed(trigger, replacements, review),
          ),
      )
      .map(addressOf);
  };

  // To lose the replacement of a pool, or of what sends a version, would make `complete` untrue.
  for (let known = 0; known < waiting.size;) {
    known = waiting.size;
    const triggers = findWaiting(
      (trigger, one) => isOfCluster(one) && (isStore(trigger) || sharesValue(trigger, one)),
    );
    for (const address of withDependents(triggers, review)) waiting.add(address);
  }

  // For any other, no further change waits: it may be a remedy, or have to come before the nodes.
  // A store that is triggered itself could lose its own replacement by waiting.
  const stores = findWaiting((trigger) => isStore(trigger) && !isTriggered(trigger));
  const noise = review.changes.filter((one) => one.noise).map(addressOf);
  const mayWait = new Set([...waiting, ...stores, ...noise]);
  for (const store of stores)
    if (withDependents([store], review).every((one) => mayWait.has(one))) waiting.add(store);
  return waiting;
}

/** Whether it is no cluster or pool, and gets a value that the replacement gets too, such as a version. */
function sharesValue({ traits, attributes }: ReviewedChange, replacement: Change): boolean {
  const values = replacement.attributes.map(({ after }) => after);
  return (
    !traits && attributes.some(({ after }) => typeof after === 'string' && values.includes(after))
  );
}

/** A hold may last until a pool behind the trigger has changed, or until a held cluster's values are known. */
function holdMayNeed(trigger: Change, replacements: readonly Change[], review: Review): boolean {
  const reach = new Set(withDependents([trigger.address], review));
  const own = replacements.filter((one) => mayTrigger(trigger, one) && reach.has(one.address));
  const waitsAnyway = new Set(withDependents(own.map(addressOf), review));
  const awaitsValue = (one: Change) =>
    hasIntent(one, review) && one.attributes.some(({ unknown }) => unknown);
  return review.changes
    .filter(({ address, traits }) => traits && reach.has(address) && !waitsAnyway.has(address))
    .some((one) => one.traits?.kind === 'pool' || awaitsValue(one));
}

/** The addresses of the changes that store a value and may trigger a replacement. */
export function findStoringTriggers(review: Review): string[] {
  const triggers = review.changes.filter(isTriggered).flatMap((one) => triggersOf(one, review));
  return triggers.filter(isStore).map(addressOf);
}

/** The replacements that wait, while what may be their trigger is applied, or is made by the action. */
export function findReplacementsAtRisk({ apply, deferred, held }: Verdict, review: Review) {
  const applied = new Set(apply.map(addressOf));
  const goesFirst = ({ address, action }: Change) =>
    // A target takes along what it depends on, even if that is noise.
    withDependents([address], review).some((one) => applied.has(one)) ||
    (action === 'update' && held.some(({ addresses }) => addresses.includes(address)));
  return deferred
    .filter((one) => isTriggered(one) && triggersOf(one, review).some(goesFirst))
    .map(addressOf);
}
