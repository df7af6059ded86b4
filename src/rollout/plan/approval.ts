import type { Change, Review, ReviewedChange } from '../model/plan.js';
import type { TerraformProgress } from '../model/progress.js';
import type { State } from '../step/state.js';
import { findPerpetual } from './noise.js';

const shrinkageOf = ({ traits }: ReviewedChange) => Math.max(0, -(traits?.growth ?? 0));

export function shrinksPool(change: ReviewedChange): boolean {
  return shrinkageOf(change) > 0;
}

export function destroysObject({ type, action }: Change): boolean {
  return type !== 'output' && (action === 'delete' || action === 'replace');
}

/** What later plans are held to. It holds no value of any change. */
export function approvalOf(changes: readonly ReviewedChange[]) {
  const approvedChanges: NonNullable<TerraformProgress['approvedChanges']> = {};
  const approved = new Set<string>();
  for (const change of changes) {
    const { address, action, unknownPaths = [], fingerprints, fingerprintsAs } = change;
    const shrinksBy = shrinkageOf(change) || undefined;
    const known = unknownPaths.length > 0 ? (fingerprintsAs?.(action, unknownPaths) ?? []) : [];
    for (const print of [...fingerprints, ...known]) approved.add(print);
    if (action !== 'update' || unknownPaths.length > 0 || shrinksBy)
      approvedChanges[address] = { action, unknownPaths: [...unknownPaths], shrinksBy };
  }
  return { approved: [...approved], approvedChanges };
}

/** The changes of a later plan that the approval does not cover, and that must not be applied. */
export function findUnapproved({ changes }: Review, { progress, facts }: State): ReviewedChange[] {
  const { terraform } = progress;
  const perpetual = new Set(findPerpetual(changes, terraform));
  const prints = new Set(terraform.approved);
  const areApproved = (given?: readonly string[]) =>
    given?.every((one) => prints.has(one)) ?? false;
  // A fingerprint holds only the new size, and the pool may have grown past that since.
  const takesMore = (change: ReviewedChange) =>
    terraform.approvedChanges !== undefined &&
    shrinkageOf(change) > (terraform.approvedChanges[change.address]?.shrinksBy ?? 0);
  const others = changes
    .filter((change) => !change.noise && (change.traits?.versioned || !perpetual.has(change)))
    .filter((change) => takesMore(change) || !areApproved(change.fingerprints));
  if (facts.branchMoved) return others;

  const isLoss = (change: ReviewedChange) => destroysObject(change) || shrinksPool(change);
  if (terraform.approved === undefined) {
    return terraform.approvalIsLost && !terraform.wantedDigest ? others.filter(isLoss) : [];
  }
  return others.filter((change) => {
    if (change.type === 'output' || !(facts.isExact || isLoss(change))) return false;
    const first = terraform.approvedChanges?.[change.address];
    if (!first || takesMore(change) || !mayFollow(first.action, change)) return true;
    if (!facts.isExact && destroysObject(change)) return false;
    const action = change.action === 'update' ? change.action : first.action;
    return !areApproved(change.fingerprintsAs?.(action, first.unknownPaths));
  });
}

/** What an approved change can turn into, once values are known or an apply has stopped halfway. */
function mayFollow(approved: Change['action'], { action, cause }: Change): boolean {
  if (approved === action) return true;
  if (approved === 'replace') return action === 'create' || action === 'update';
  return (
    approved === 'create' && (action === 'update' || cause?.reason === 'replace_because_tainted')
  );
}

/** The approval to destroy an object does not pass to the one that takes its place. */
export function spendApproval(terraform: TerraformProgress, applied: readonly Change[]): void {
  const spent = applied.filter(destroysObject);
  const prints = new Set(spent.flatMap(({ fingerprints }) => fingerprints));
  terraform.approved = terraform.approved?.filter((print) => !prints.has(print));
  for (const { address } of spent) {
    const first = terraform.approvedChanges?.[address];
    if (first) first.action = 'update';
  }
  for (const { address } of applied) delete terraform.approvedChanges?.[address]?.shrinksBy;
}
