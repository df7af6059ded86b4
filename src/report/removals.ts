import type { Outcome } from '../rollout/model/outcome.js';
import type { ReviewedChange } from '../rollout/model/plan.js';
import { count, listOf } from '../rollout/model/text.js';
import type { Block, Markdown } from './markdown.js';

const CAUSES_A_CHANGE = 3;

/** The resources that the plan deletes or replaces, clusters and pools first. */
function removalsOf({ plan }: Outcome): ReviewedChange[] {
  const changes = plan?.review.changes ?? [];
  // What `ignore-diffs` covers is applied only together with something else.
  if (changes.every(({ noise }) => noise)) return [];
  const rank = ({ traits, action }: ReviewedChange) =>
    2 * Number(!traits) + Number(action !== 'delete');
  return changes
    .filter(({ type, action }) => type !== 'output' && ['delete', 'replace'].includes(action))
    .sort((a, b) => rank(a) - rank(b));
}

function tally(removals: readonly ReviewedChange[]): string {
  const parts = (['delete', 'replace'] as const).flatMap((action) => {
    const { length } = removals.filter((change) => change.action === action);
    return length > 0 ? `${action}s ${count(length, 'resource')}` : [];
  });
  return `The plan ${parts.join(' and ')}`;
}

export function describeRemovals(outcome: Outcome): string | undefined {
  const removals = removalsOf(outcome);
  if (removals.length === 0) return undefined;
  return `${tally(removals)}: ${listOf(removals.map(({ address }) => address))}.`;
}

export function removalsSection(outcome: Outcome, page: Markdown): Block[] {
  const removals = removalsOf(outcome);
  if (removals.length === 0) return [];
  return [
    page.paragraph('🔴 ', page.strong(`${tally(removals)}.`)),
    ...page.table(['Resource', 'Would be'], removals, ({ address, action, cause, isDeposed }) => {
      const paths = cause?.paths ?? [];
      const deleted = isDeposed ? 'deleted: only the old object of a replacement' : 'deleted';
      const why =
        paths.length > 0 ? [', for a change to ', ...page.names(paths, CAUSES_A_CHANGE)] : [];
      return [page.name(address), action === 'delete' ? deleted : ['replaced', ...why]];
    }),
  ];
}
