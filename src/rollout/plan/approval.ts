import type { Change, Review, ReviewedChange } from '../model/plan.js';
import type { ProgressDraft } from '../model/progress.js';
import { destroysObject } from './destroy.js';
import { findPerpetual } from './noise.js';
import type { PlanContext } from './verdict.js';

const shrinkageOf = ({ traits }: ReviewedChange) => Math.max(0, -(traits?.growth ?? 0));

/** What later plans are held to. It holds no value of any change. */
export function approvalOf(changes: readonly ReviewedChange[]) {
  const approvedChanges: NonNullable<ProgressDraft['terraform']['approvedChanges']> = {};
  const approved = new Set<string>();
  for (const change of changes) {
    const { address, action, unknownPaths, fingerprints, fingerprintsAs } = change;
    const shrinksBy = shrinkageOf(change) || undefined;
    const known = unknownPaths.length > 0 ? fingerprintsAs(action, unknownPaths) : [];
    for (const print of [...fingerprints, ...known]) approved.add(print);
    if (action !== 'update' || unknownPaths.length > 0 || shrinksBy)
      approvedChanges[address] = { action, unknownPaths: [...unknownPaths], shrinksBy };
  }
  return { approved: [...approved], approvedChanges };
}

/** The changes of a later plan that the approval does not cover, and that must not be applied. */
export function findUnapproved({ changes }: Review, { progress, facts }: PlanContext) {
  const { terraform } = progress;
  const perpetual = new Set(findPerpetual(changes, terraform));
  const prints = new Set(terraform.approved);
  const areApproved = (given: readonly string[]) => given.every((one) => prints.has(one));
  // A fingerprint holds only the new size, and the pool may have grown past that since.
  const takesMore = (change: ReviewedChange) =>
    terraform.approvedChanges !== undefined &&
    shrinkageOf(change) > (terraform.approvedChanges[change.address]?.shrinksBy ?? 0);
  // An apply of some targets leaves the old object for as long as a held change depends on it.
  const endsReplacement = ({ isDeposed, address, traits }: ReviewedChange) =>
    isDeposed && !traits && terraform.approvedChanges?.[address] !== undefined;
  const others = changes
    .filter((change) => !change.noise && (change.traits?.versioned || !perpetual.has(change)))
    .filter((change) => !endsReplacement(change))
    .filter((change) => takesMore(change) || !areApproved(change.fingerprints));
  if (facts.branchMoved) return others;

  const isLoss = (change: ReviewedChange) => destroysObject(change) || shrinkageOf(change) > 0;
  if (terraform.approved === undefined) {
    return terraform.approvalIsLost && !terraform.wantedDigest ? others.filter(isLoss) : [];
  }
  return others.filter((change) => {
    if (change.type === 'output' || !(facts.isExact || isLoss(change))) return false;
    const first = terraform.approvedChanges?.[change.address];
    if (!first || takesMore(change) || !mayFollow(first.action, change)) return true;
    if (!facts.isExact && destroysObject(change)) return false;
    const action = change.action === 'update' ? change.action : first.action;
    return !areApproved(change.fingerprintsAs(action, first.unknownPaths));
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
