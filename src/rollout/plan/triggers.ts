import {
  areInSameModule,
  withDependents,
  type Change,
  type Review,
  type Verdict,
} from '../model/plan.js';

// `replace_triggered_by` fires only in the plan that changes the trigger. If the trigger were applied
// while the resource that it replaces waits, no later plan would show that replacement.

/** These only store values, so they can wait. A plan does not say which resource is a trigger. */
const STORES_VALUES = /^(null_resource|terraform_data|time_static|random_\w+)$/;

const findTriggered = (changes: readonly Change[]) =>
  changes.flatMap(({ address, cause }) => (cause?.reason === 'replace_by_triggers' ? address : []));

export function findPossibleTriggers(changes: readonly Change[]): Review['triggers'] {
  const triggered = findTriggered(changes);
  const entries = changes
    .filter(({ type }) => STORES_VALUES.test(type))
    .map(({ address }) => {
      const own = triggered.filter((one) => one !== address && areInSameModule(one, address));
      return [address, own] as const;
    });
  return new Map(entries.filter(([, own]) => own.length > 0));
}

/**
 * Adds the triggers of the addresses that wait, and whatever depends on those triggers. One that a
 * cluster or pool needs goes first all the same, as the hold may be waiting for its value.
 */
export function withTriggers(addresses: readonly string[], review: Review) {
  const { changes, triggers } = review;
  const waiting = new Set(addresses);
  const clustersAndPools = changes.filter(({ traits }) => traits).map(({ address }) => address);
  for (let known = 0; known < waiting.size;) {
    known = waiting.size;
    for (const [trigger, own] of triggers) {
      const reach = new Set(withDependents([trigger], review));
      const replaced = own.filter((one) => waiting.has(one) && reach.has(one));
      if (replaced.length === 0) continue;
      const waitsAnyway = new Set(withDependents(replaced, review));
      if (clustersAndPools.some((one) => reach.has(one) && !waitsAnyway.has(one))) continue;
      for (const address of reach) waiting.add(address);
    }
  }
  return waiting;
}

/** The replacements that wait with no trigger that is known to wait too. */
export function findReplacementsAtRisk({ deferred, held, postponed }: Verdict, review: Review) {
  const { triggers, dependents } = review;
  const kept = new Set([
    ...[...held, ...postponed].flatMap(({ addresses }) => addresses),
    ...deferred.flatMap(
      ({ address }) =>
        triggers.get(address)?.filter((one) => dependents.get(address)?.includes(one)) ?? [],
    ),
  ]);
  return findTriggered(deferred).filter((address) => !kept.has(address));
}
