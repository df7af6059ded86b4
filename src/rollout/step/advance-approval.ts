import type { Change, IgnoredEdit, Review } from '../model/plan.js';
import type { ProgressDraft } from '../model/progress.js';
import { listOf } from '../model/text.js';
import { approvalOf, destroysObject } from '../plan/approval.js';
import {
  describeApiEdit,
  describeIgnoredEdit,
  describeUnread,
  fingerprintOf,
} from '../plan/ignored-edits.js';
import type { Draft } from './draft.js';

export function recordApproval(review: Review, draft: Draft): void {
  const { state, journal } = draft;
  const changes = state.facts.branchMoved ? [] : review.changes;
  const { terraform } = state.progress;
  ({ approved: terraform.approved, approvedChanges: terraform.approvedChanges } =
    approvalOf(changes));
  terraform.digest = review.digest;
  recordApiEdits(review, draft);
  for (const { warning } of review.intents) if (warning) journal.warn(warning);
}

export function recordIgnoredEdits(review: Review, { state, journal }: Draft): void {
  const { ignoredEdits, unread, lacksValues } = review;
  const { terraform } = state.progress;
  const isNews = ({ address, attribute }: IgnoredEdit) =>
    !terraform.ignoredEdits?.some((one) => one.address === address && one.attribute === attribute);
  for (const edit of ignoredEdits.filter(isNews)) {
    journal.warn(describeIgnoredEdit(edit));
    (terraform.ignoredEdits ??= []).push({ address: edit.address, attribute: edit.attribute });
  }
  if (unread.length > 0) {
    journal.warn(describeUnread(unread));
    terraform.uncheckedAddresses = [...unread];
  }
  terraform.editsAreKnown = !lacksValues || unread.length > 0;
}

function recordApiEdits({ apiEdits }: Review, { state, journal }: Draft): void {
  const { terraform } = state.progress;
  if (apiEdits.length === 0) return;
  terraform.apiEdits = apiEdits.map((edit) => {
    const { clusterId, master } = edit.goal;
    return { address: edit.address, fingerprint: fingerprintOf(edit), clusterId, master };
  });
  journal.info(
    `Terraform ignores these edits, so the action makes them through the cloud's API: ${listOf(apiEdits.map(describeApiEdit), 20)}.`,
  );
}

/** The approval to destroy an object does not pass to the one that takes its place. */
export function spendApproval(
  terraform: ProgressDraft['terraform'],
  applied: readonly Change[],
): void {
  const spent = applied.filter(destroysObject);
  const prints = new Set(spent.flatMap(({ fingerprints }) => fingerprints));
  terraform.approved = terraform.approved?.filter((print) => !prints.has(print));
  for (const { address } of spent) {
    const first = terraform.approvedChanges?.[address];
    if (first) first.action = 'update';
  }
  for (const { address } of applied) delete terraform.approvedChanges?.[address]?.shrinksBy;
}
