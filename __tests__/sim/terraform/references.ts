/** What an expression gives while a value that it needs is known only after the apply. */
export const UNKNOWN = '(known after apply)';

/**
 * What an expression may ask about other resources. `valuesOf` gives a resource's planned or applied
 * values, and `isChanging` whether the plan still has a change for it.
 */
export const references = (valuesOf, isChanging) => ({
  get: (address, name) => valuesOf(address)?.[name] ?? UNKNOWN,
  /** A data source waits for the apply if a resource that it refers to has any change. */
  read: (address, source) => (isChanging(address) ? UNKNOWN : source(valuesOf(address))),
});

const isNested = (value) => typeof value === 'object' && value !== null;

function mapNested(value, map) {
  if (Array.isArray(value)) return value.map(map);
  const entries = Object.entries(value).map(([name, inner]) => [name, map(inner)]);
  return Object.fromEntries(entries.filter(([, inner]) => inner !== undefined));
}

export const hasUnknown = (value) =>
  value === UNKNOWN || (isNested(value) && Object.values(value).some(hasUnknown));

/** As in a plan's `after`, which leaves the unknown out. */
export function knownPartOf(value) {
  if (value === UNKNOWN) return undefined;
  return hasUnknown(value) ? mapNested(value, knownPartOf) : value;
}

/** As in a plan's `after_unknown`. */
export function unknownPartOf(value) {
  if (!hasUnknown(value)) return undefined;
  return value === UNKNOWN || mapNested(value, unknownPartOf);
}
