import type { AttributeChange } from '../rollout/plan/plan.js';
import { isObject, member } from './json.js';

/** The deepest places at which two values differ. `unknown` mirrors `after`, with `true` leaves. */
export function diffValues(before: unknown, after: unknown, unknown: unknown): AttributeChange[] {
  const changes: AttributeChange[] = [];
  const visit = (path: string, was: unknown, will: unknown, mask: unknown): void => {
    if (mask === true) {
      changes.push({ path, before: was, after: undefined, unknown: true });
    } else if (isObject(was) && isObject(will)) {
      const masked = isObject(mask) ? Object.keys(mask) : [];
      for (const key of new Set([...Object.keys(was), ...Object.keys(will), ...masked])) {
        const inner = path === '' ? key : `${path}.${key}`;
        visit(inner, member(was, key), member(will, key), member(mask, key));
      }
    } else if ((was ?? null) !== (will ?? null)) {
      changes.push({ path, before: was, after: will, unknown: false });
    }
  };
  visit('', before, after, unknown);
  return changes;
}
