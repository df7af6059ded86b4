import { isEqual } from 'es-toolkit';
import type { AttributeChange } from '../rollout/model/plan.js';
import { isObject, member } from './json.js';

/** Each mirrors the shape of the values, with `true` where it applies. */
interface Masks {
  readonly unknown: unknown;
  readonly sensitive: readonly unknown[];
}

const keysOf = (...values: unknown[]) =>
  new Set(values.flatMap((value) => (isObject(value) ? Object.keys(value) : [])));

const joinPath = (path: string, key: string) => (path === '' ? key : `${path}.${key}`);

/** The deepest places at which two values differ, short of naming a key of a sensitive map. */
export function diffValues(
  before: unknown,
  after: unknown,
  masks: Masks,
  path = '',
): AttributeChange[] {
  if (masks.unknown === true) return [{ path, before, after: undefined, unknown: true }];
  if (!isObject(before) || !isObject(after)) {
    return (before ?? null) === (after ?? null) ? [] : [{ path, before, after, unknown: false }];
  }
  return [...keysOf(before, after, masks.unknown)].flatMap((key) => {
    const was = member(before, key);
    const will = member(after, key);
    const inner = {
      unknown: member(masks.unknown, key),
      sensitive: masks.sensitive.map((mask) => mask === true || member(mask, key)),
    };
    const place = joinPath(path, key);
    const found = diffValues(was, will, inner, place);
    const isMap = isObject(will) && !Array.isArray(will);
    if (!isMap || found.length === 0 || !inner.sensitive.includes(true)) return found;
    if (Array.isArray(after) && mayBeBlock(keysOf(was), keysOf(will, inner.unknown))) return found;
    return { path: place, before: was, after: will, unknown: found.every((one) => one.unknown) };
  });
}

/** A block in a list has the keys of the provider's schema, which are no secret and never change. */
function mayBeBlock(before: ReadonlySet<string>, after: ReadonlySet<string>): boolean {
  return isEqual(before, after) && [...after].every((key) => /^[a-z][a-z\d_]*$/.test(key));
}

/** The places that `after_unknown` marks, short of naming a key of a sensitive map. */
export function findUnknownPaths(unknown: unknown, sensitive: unknown, path = ''): string[] {
  if (!isObject(unknown)) return unknown === true ? [path] : [];
  const paths = Object.entries(unknown).flatMap(([key, inner]) =>
    findUnknownPaths(inner, member(sensitive, key), joinPath(path, key)),
  );
  return sensitive === true && paths.length > 0 ? [path] : paths;
}

export function isWithin(path: string, others: readonly string[]): boolean {
  return others.some((other) => path === other || path.startsWith(`${other}.`));
}

/** The value as a plan shows it while those places are unknown: no key, or null in a list. */
export function withoutPaths(value: unknown, paths: readonly string[], path = ''): unknown {
  const inside = paths.filter((one) => path === '' || one.startsWith(`${path}.`));
  if (inside.length === 0 || !isObject(value)) return value;
  const members = Object.entries(value).map(([key, inner]) => {
    const place = joinPath(path, key);
    return [key, inside.includes(place) ? undefined : withoutPaths(inner, inside, place)] as const;
  });
  return Array.isArray(value) ? members.map(([, inner]) => inner) : Object.fromEntries(members);
}
