import type { IgnoredEdit, Review } from '../model/plan.js';
import { listOf } from '../model/text.js';
import { approvalOf } from '../plan/approval.js';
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
  Object.assign(state.progress.terraform, approvalOf(changes), { digest: review.digest });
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
  journal.note(
    `Terraform ignores these edits, so the action makes them through the cloud's API: ${listOf(apiEdits.map(describeApiEdit), 20)}.`,
  );
}
