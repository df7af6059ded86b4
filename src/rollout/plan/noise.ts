import { isMatch } from 'matcher';
import {
  changedPaths,
  type Change,
  type ReviewedChange,
  type ChangeTraits,
} from '../model/plan.js';
import type { TerraformProgress } from '../model/progress.js';

/** A change that is known to mean nothing, to its platform or through `ignore-diffs`. */
export function isNoise(
  change: Change,
  traits: ChangeTraits | undefined,
  patterns: readonly string[],
) {
  if (traits?.versioned || !['update', 'replace'].includes(change.action)) return false;
  if (change.hasOtherCause || (traits && change.action === 'replace')) return false;
  // With no attribute to show for it, a change is one of sensitivity.
  if (change.attributes.length === 0) return false;
  // An output turns unknown only in the wake of a resource, which is judged by itself.
  if (change.type === 'output' && change.attributes.every(({ unknown }) => unknown)) return true;
  const ignored = change.attributes.map(({ path }) =>
    patterns.some((pattern) => isMatch(`${change.address}:${path}`, [pattern, `${pattern}.*`])),
  );
  // What turns unknown beside an ignored attribute is computed from it.
  const hasIgnored = ignored.includes(true);
  return change.attributes.every(
    ({ path, unknown }, index) =>
      ignored[index] === true || (unknown && hasIgnored) || traits?.noise?.includes(path),
  );
}

/** How a finished apply remembers a change. Values are left out: they may differ in every plan. */
export function changeKeysOf({ address, action, attributes }: Change): string[] {
  return action === 'update' && attributes.length > 0
    ? attributes.map(({ path }) => `${address}:${path}`)
    : [`${address}:(${action})`];
}

/** The changes that have survived their own finished apply. */
export function findPerpetual(
  changes: readonly ReviewedChange[],
  terraform: TerraformProgress,
): ReviewedChange[] {
  const covered = new Set(terraform.covered);
  return changes.filter((change) => changeKeysOf(change).every((key) => covered.has(key)));
}

export function describeChange(change: Change): string {
  const { address, action, type } = change;
  const paths = changedPaths(change);
  const shown = paths.length > 6 ? [...paths.slice(0, 6), '…'] : paths;
  return type !== 'output' && shown.length > 0
    ? `${action} ${address} (${shown.join(', ')})`
    : `${action} ${address}`;
}
