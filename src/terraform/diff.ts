import type { AttributeChange } from '../rollout/model/plan.js';
import { isObject, member } from './json.js';
import { joinPath } from './unknowns.js';

/** Each mirrors the shape of the values, with `true` where it applies. */
interface Masks {
  readonly unknown: unknown;
  readonly sensitive: readonly unknown[];
}

/** The deepest places at which two values differ, short of naming a key of a sensitive map. */
export function diffValues(before: unknown, after: unknown, masks: Masks, path = '') {
  if (masks.unknown === true) return [{ path, before, after: undefined, unknown: true }];
  if (!isObject(before) || !isObject(after)) {
    return (before ?? null) === (after ?? null) ? [] : [{ path, before, after, unknown: false }];
  }
  const unknown = isObject(masks.unknown) ? Object.keys(masks.unknown) : [];
  const keys = new Set([...Object.keys(before), ...Object.keys(after), ...unknown]);
  const changes: AttributeChange[] = [];
  for (const key of keys) {
    const was = member(before, key);
    const will = member(after, key);
    const inner = {
      unknown: member(masks.unknown, key),
      sensitive: masks.sensitive.map((mask) => mask === true || member(mask, key)),
    };
    const place = joinPath(path, key);
    const found: AttributeChange[] = diffValues(was, will, inner, place);
    // An object in a list is a block, whose keys come from the provider's schema.
    const isMap = isObject(will) && !Array.isArray(will) && !Array.isArray(after);
    if (isMap && found.length > 0 && inner.sensitive.includes(true)) {
      changes.push({
        path: place,
        before: was,
        after: will,
        unknown: found.every((one) => one.unknown),
      });
    } else for (const change of found) changes.push(change);
  }
  return changes;
}
