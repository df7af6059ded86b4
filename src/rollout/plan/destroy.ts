import { sortBy } from 'es-toolkit';
import type { Problem } from '../model/failure.js';
import type { Change, ReviewedChange } from '../model/plan.js';
import type { TerraformProgress } from '../model/progress.js';
import { listOf } from '../model/text.js';

export function destroysObject({ type, action }: Change): boolean {
  return type !== 'output' && (action === 'delete' || action === 'replace');
}

export function findDestructive(changes: readonly ReviewedChange[]): ReviewedChange[] {
  return changes.filter((change) => change.traits && destroysObject(change));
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
  // A cluster's replacement forces those of its pools, so it comes first.
  const inOrder = sortBy(destructive, [({ traits }) => traits?.kind !== 'cluster']);
  const refusals = inOrder.flatMap((change) => {
    const { address, action, before } = change;
    const what = `The plan would ${action} the ${change.traits?.kind ?? ''} ${address}`;
    if (allowed.includes(address)) {
      const isSpent = (spent[address] ?? objectIdOf(change)) !== objectIdOf(change);
      return isSpent
        ? `${what}. ${explain(change)} Its entry in allow-destroy has been used once already. To destroy it again, remove the entry, run the workflow, and add it back.`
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
    return `${what}. ${explain(change)} Only if you mean to destroy it, add this line to allow-destroy: ${address}`;
  });
  if (refusals.length === 0) return undefined;
  const rest =
    refusals.length > MAX_REFUSALS ? [`And ${refusals.length - MAX_REFUSALS} more.`] : [];
  const lines = [...refusals.slice(0, MAX_REFUSALS), ...rest, 'This plan was not applied.'];
  return { reason: 'destroy-refused', message: lines.join('\n') };
}

/** The cause, and the remedy that keeps the object. */
function explain({ address, action, attributes, cause }: Change): string {
  const { reason = '', paths = [] } = cause ?? {};
  if (reason === 'replace_because_tainted')
    return `It is tainted. If it is healthy, keep it with "terraform untaint ${quote(address)}".`;
  if (paths.length > 0) {
    const isUnknown = (path: string) => attributes.some((one) => one.path === path && one.unknown);
    const named = paths.map((path) => (isUnknown(path) ? `${path} (known after apply)` : path));
    const remedy = paths.every(isUnknown)
      ? 'To keep it, undo the change from which that value is computed.'
      : 'To keep it, restore the value that the state has.';
    return `A change to ${listOf(named)} forces the replacement. ${remedy}`;
  }
  switch (reason) {
    case 'replace_by_triggers':
      return 'Something in its replace_triggered_by changes. To keep it, undo that change.';
    case 'replace_by_request':
      return 'A -replace flag asks for that. To keep it, take the flag out of TF_CLI_ARGS.';
    case 'delete_because_count_index':
    case 'delete_because_each_key':
    case 'delete_because_wrong_repetition':
    case 'delete_because_no_module':
      return 'Its module is gone, or count or for_each no longer includes it. To keep it, check them and the variables that they use.';
    default:
      return action === 'delete'
        ? 'The configuration no longer declares it. To keep it, declare it again, or take it out of the state with "terraform state rm".'
        : 'To keep it, run "terraform plan" and undo what forces the replacement.';
  }
}

function quote(address: string): string {
  return `'${address.replaceAll("'", String.raw`'\''`)}'`;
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
  return [
    'That looks like a change of address. To keep it, add:',
    `moved {\n  from = ${from.address}\n  to   = ${to.address}\n}`,
    `or run: terraform state mv ${quote(from.address)} ${quote(to.address)}`,
  ].join('\n');
}
