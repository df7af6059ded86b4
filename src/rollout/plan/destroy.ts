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

export function refuseDestruction(
  changes: readonly ReviewedChange[],
  allowed: readonly string[],
  spent: TerraformProgress['destroyed'],
): Problem | undefined {
  const refusals = findDestructive(changes).flatMap((change) => {
    const { address, action } = change;
    const what = `The plan would ${action} the ${change.traits?.kind ?? ''} ${address}`;
    if (allowed.includes(address)) {
      const isSpent = (spent[address] ?? objectIdOf(change)) !== objectIdOf(change);
      return isSpent
        ? `${what}, and its entry in allow-destroy has been used once already. Remove the entry, run the workflow, and add it again if you mean it.`
        : [];
    }
    const twin = findTwin(change, changes);
    if (twin) return `${what} and create it again as ${twin.address}. ${howToMove(change, twin)}`;
    return `${what}. If you mean that, add this line to allow-destroy: ${address}`;
  });
  if (refusals.length === 0) return undefined;
  const message = `${refusals.slice(0, 10).join('\n')}\nThis plan was not applied.`;
  return { reason: 'destroy-refused', message };
}

function findTwin(deleted: ReviewedChange, changes: readonly ReviewedChange[]) {
  if (deleted.action !== 'delete') return undefined;
  return changes.find(
    ({ action, type, traits }) =>
      action === 'create' && type === deleted.type && traits?.identity === deleted.traits?.identity,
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
