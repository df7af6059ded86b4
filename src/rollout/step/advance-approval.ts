import type { Change, IgnoredEdit, Review } from '../model/plan.js';
import { listOf } from '../model/text.js';
import { approvalOf } from '../plan/approval.js';
import { destroysObject } from '../plan/destroy.js';
import {
  describeApiEdit,
  describeIgnoredEdit,
  describeUnread,
  fingerprintOf,
} from '../plan/ignored-edits.js';
import type { Draft } from './draft.js';

export function recordApproval(review: Review, { progress, facts, journal }: Draft): void {
  const { terraform } = progress;
  const { apiEdits, intents } = review;
  const { approved, approvedChanges } = approvalOf(facts.branchMoved ? [] : review.changes);
  terraform.approved = approved;
  terraform.approvedChanges = approvedChanges;
  terraform.digest = review.digest;
  if (apiEdits.length > 0) {
    terraform.apiEdits = apiEdits.map((edit) => {
      const { clusterId, master } = edit.goal;
      return { address: edit.address, fingerprint: fingerprintOf(edit), clusterId, master };
    });
    journal.info(
      `Terraform ignores these edits, so the action makes them through the cloud's API: ${listOf(apiEdits.map(describeApiEdit), 20)}.`,
    );
  }
  for (const { warning } of intents) if (warning) journal.warn(warning);
}

export function recordIgnoredEdits(review: Review, draft: Draft): void {
  const { ignoredEdits, unread, lacksValues } = review;
  const { terraform } = draft.progress;
  const isNews = ({ address, attribute }: IgnoredEdit) =>
    !terraform.ignoredEdits?.some((one) => one.address === address && one.attribute === attribute);
  for (const edit of ignoredEdits.filter(isNews)) {
    draft.journal.warn(describeIgnoredEdit(edit));
    (terraform.ignoredEdits ??= []).push({ address: edit.address, attribute: edit.attribute });
  }
  if (unread.length > 0) {
    draft.journal.warn(describeUnread(unread));
    terraform.uncheckedAddresses = [...unread];
  }
  terraform.editsAreKnown = !lacksValues || unread.length > 0;
}

/** The approval to destroy an object does not pass to the one that takes its place. */
export function spendApproval(applied: readonly Change[], { progress }: Draft): void {
  const { terraform } = progress;
  const spent = applied.filter(destroysObject);
  const prints = new Set(spent.flatMap(({ fingerprints }) => fingerprints));
  terraform.approved = terraform.approved?.filter((print) => !prints.has(print));
  for (const { address } of spent) {
    const first = terraform.approvedChanges?.[address];
    if (first) first.action = 'update';
  }
  for (const { address } of applied) delete terraform.approvedChanges?.[address]?.shrinksBy;
}
