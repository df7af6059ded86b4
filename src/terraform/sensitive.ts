import { isObject, member } from './json.js';

export type Collect = (secret: string) => void;

const isTypeName = (type: unknown) =>
  Array.isArray(type) || ['string', 'number', 'bool', 'dynamic'].some((name) => name === type);

/** Hands over every string and number inside a sensitive value. */
export function collectAll(value: unknown, collect: Collect): void {
  if (typeof value === 'string' || typeof value === 'number') collect(String(value));
  if (!isObject(value)) return;
  // The state wraps a dynamically typed value as { value, type }.
  const isWrapped = Object.keys(value).sort().join() === 'type,value' && isTypeName(value.type);
  for (const inner of isWrapped ? [value.value] : Object.values(value)) collectAll(inner, collect);
}

/** `mask` mirrors the value's shape, with `true` where it is sensitive. */
export function findMasked(value: unknown, mask: unknown): unknown[] {
  if (mask === true) return [value];
  if (!isObject(mask)) return [];
  return Object.entries(mask).flatMap(([key, inner]) => findMasked(member(value, key), inner));
}
