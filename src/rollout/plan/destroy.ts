import type { Problem } from '../failure.js';
import type { TerraformProgress } from '../progress.js';
import type { Change, ReviewedChange } from './plan.js';

/** Deletions and replacements of clusters and pools. */
export function findDestructive(changes: readonly ReviewedChange[]): ReviewedChange[] {
  return changes.filter(({ traits, action }) => traits && ['delete', 'replace'].includes(action));
}

export function objectIdOf(change: Change): string {
  return typeof change.before.id === 'string' ? change.before.id : '';
}

const MAX_REFUSALS = 30;

export function refuseDestruction(
  changes: readonly ReviewedChange[],
  allowed: readonly string[],
  spent: TerraformProgress['destroyed'],
): Problem | undefined {
  const destructive = findDestructive(changes);
  const created = changes.filter(({ traits, action }) => traits && action === 'create');
  const moved = destructive.filter(
    (change) => change.traits?.kind === 'cluster' && findTwins(change, created).length > 0,
  );
  const refusals = destructive.flatMap((change) => {
    const { address, action, before } = change;
    const what = `The plan would ${action} the ${change.traits?.kind ?? ''} ${address}`;
    if (allowed.includes(address)) {
      const isSpent = (spent[address] ?? objectIdOf(change)) !== objectIdOf(change);
      return isSpent
        ? `${what}, and its entry in allow-destroy has been used once already. Remove the entry, run the workflow, and add it again if you mean it.`
        : [];
    }
    const owner = moved.find((cluster) =>
      [objectIdOf(cluster), cluster.traits?.identity].some((name) => name === before.cluster),
    );
    const [twin, ...others] = findTwins(change, created, owner !== undefined);
    if (twin && others.length === 0)
      return `${what} and create it again as ${twin.address}. ${howToMove(change, twin)}`;
    if (twin)
      return `${what} and create several like it. Add a moved block to the one that is the same.`;
    if (owner)
      return `${what}, whose cluster ${owner.address} seems to have changed its address. Move the cluster first.`;
    return `${what}. If you mean that, add this line to allow-destroy: ${address}`;
  });
  if (refusals.length === 0) return undefined;
  const rest =
    refusals.length > MAX_REFUSALS ? [`And ${refusals.length - MAX_REFUSALS} more.`] : [];
  const lines = [...refusals.slice(0, MAX_REFUSALS), ...rest, 'This plan was not applied.'];
  return { reason: 'destroy-refused', message: lines.join('\n') };
}

/** A pool that moves with its cluster refers to an id that the plan does not know yet. */
function findTwins(
  deleted: ReviewedChange,
  created: readonly ReviewedChange[],
  movesWithCluster = false,
): ReviewedChange[] {
  if (deleted.action !== 'delete') return [];
  const identity = deleted.traits?.identity ?? '';
  const withoutCluster = identity.slice(String(deleted.before.cluster).length);
  return created.filter(
    ({ type, traits }) =>
      type === deleted.type &&
      (traits?.identity === identity || (movesWithCluster && traits?.identity === withoutCluster)),
  );
}

function howToMove(from: Change, to: Change): string {
  const quote = (address: string) => `'${address.replaceAll("'", String.raw`'\''`)}'`;
  return [
    'That looks like a change of address. To keep it, add:',
    `moved {\n  from = ${from.address}\n  to   = ${to.address}\n}`,
    `or run: terraform state mv ${quote(from.address)} ${quote(to.address)}`,
  ].join('\n');
}
