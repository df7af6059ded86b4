import { isObject, member } from './json.js';

export const joinPath = (path: string, key: string) => (path === '' ? key : `${path}.${key}`);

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
