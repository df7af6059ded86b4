import { isObject, member } from './json.js';

/** `isKey`: it names a member of a sensitive value. */
export type Collect = (secret: string, isKey?: boolean) => void;

/** Hands over every string, number and key inside a sensitive value. */
export function collectAll(value: unknown, collect: Collect): void {
  if (typeof value === 'string' || typeof value === 'number') collect(String(value));
  if (!isObject(value)) return;
  // The state wraps a dynamically typed value as { value, type }.
  const isWrapped = Object.keys(value).sort().join() === 'type,value';
  if (isWrapped) return collectAll(value.value, collect);
  for (const [key, inner] of Object.entries(value)) {
    if (!Array.isArray(value)) collect(key, true);
    collectAll(inner, collect);
  }
}

/** `mask` mirrors the value's shape, with `true` where it is sensitive. */
export function collectMasked(value: unknown, mask: unknown, collect: Collect): void {
  if (mask === true) return collectAll(value, collect);
  if (!isObject(mask)) return;
  for (const [key, inner] of Object.entries(mask))
    collectMasked(member(value, key), inner, collect);
}
