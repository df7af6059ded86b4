import type { Change, Values } from '../../rollout/plan/plan.js';

export function textOf(values: Values, key: string): string {
  const value = values[key];
  return typeof value === 'string' || typeof value === 'number' ? String(value) : '';
}

/** Whether the change touches this attribute, or anything inside it. */
export function edits(change: Change, attribute: string): boolean {
  return change.attributes.some(
    ({ path }) => path === attribute || path.startsWith(`${attribute}.`),
  );
}
