import { z } from 'zod';
import type { Change, Values } from '../../rollout/model/plan.js';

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

/** The object that exists now will not exist after the change. */
export function isGoing({ action }: Change): boolean {
  return action === 'delete' || action === 'replace';
}

/** By how much an update changes a number, where both of its values are known. */
export function growthOf({ action, attributes }: Change, isSize: RegExp): number | undefined {
  const growths = attributes.flatMap(({ path, before, after }) =>
    isSize.test(path) && typeof before === 'number' && typeof after === 'number'
      ? after - before
      : [],
  );
  return action === 'update' && growths.length > 0 ? Math.min(...growths) : undefined;
}

/** Null, zero, false, or an empty string, list or map. */
export function isBlank(value: unknown): boolean {
  return !value || (typeof value === 'object' && Object.keys(value).length === 0);
}

export const record = z.record(z.string(), z.unknown());

const blocks = z.array(record).catch([]);

export function blocksOf(value: unknown): Values[] {
  return blocks.parse(value);
}

export function refuseUnknown({ address }: Change, path: string): string {
  return `The ${path} of ${address} is not known until apply, so the action cannot tell what it would upgrade. Give it a value that is known at plan time.`;
}
