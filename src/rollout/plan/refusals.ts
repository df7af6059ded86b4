import type { Problem } from '../failure.js';
import type { Policy } from '../policy.js';
import { sceneOf, type State } from '../step/state.js';
import { formatVersion, minorsAhead } from '../version.js';
import { some } from '../words.js';
import { refuseDestruction } from './destroy.js';
import { describeChange, findSurvivors } from './noise.js';
import type { Review } from './plan.js';
import { describeIgnoredEdit } from './review.js';

type Check = (review: Review, state: State, policy: Policy) => Problem | undefined;

/** Why nothing of this plan may be applied or acted on. */
export const findRefusal: Check = (review, state, policy) => {
  for (const check of CHECKS) {
    const problem = check(review, state, policy);
    if (problem) return problem;
  }
  return undefined;
};

/** A follow-up is handed the same digest, which the work done since has outdated. */
const differsFromDigest: Check = (review, { progress, facts }, { planDigest }) => {
  const isFirst = progress.terraform.approved === undefined;
  if (!planDigest || !isFirst || !facts.approves || planDigest === review.digest) return;
  return {
    reason: 'plan-changed',
    message: `The plan's digest is ${review.digest}, but plan-digest is ${planDigest}. Nothing was changed. Preview again with command: plan, and pass the new digest.`,
  };
};

const isUnapproved: Check = (review, { progress, facts }) => {
  if (!facts.branchMoved) return undefined;
  const approved = new Set(progress.terraform.approved);
  const perpetual = new Set(findSurvivors(review.changes, progress.terraform));
  const unapproved = review.changes
    .filter((change) => !change.noise && (change.traits?.versioned || !perpetual.has(change)))
    .filter((change) => change.fingerprints.some((print) => !approved.has(print)));
  if (unapproved.length === 0) return undefined;
  return {
    reason: 'plan-changed',
    message: `The branch has moved since this rollout was approved, and the plan now has changes that nobody started a run for: ${some(unapproved.map(describeChange))}. They were not applied. Start the workflow on the new commit to approve them and finish the rollout.`,
  };
};

const destroys: Check = (review, { progress }, policy) =>
  refuseDestruction(review.changes, policy.allowDestroy, progress.terraform.destroyed);

const isImpossible: Check = (review, state, policy) => {
  const downgrades = review.intents.map(({ clusterId, master, addresses }) => {
    const live = sceneOf(state, policy, clusterId)?.view.master.version;
    if (!master || !live || minorsAhead(master, live) >= 0) return undefined;
    return `${addresses.join(', ')} asks for ${formatVersion(master)}, but its master runs ${formatVersion(live)} and cannot go back. Set the version to the one that it runs, or to a later one.`;
  });
  const message = [
    ...downgrades,
    ...review.intents.map((intent) => intent.refusal),
    ...review.changes.map((change) => change.traits?.refusal),
  ].find(Boolean);
  return message ? { reason: 'preflight-failed', message } : undefined;
};

const hasIgnoredEdits: Check = ({ ignoredEdits }, _, { onUnappliedEdit }) =>
  onUnappliedEdit === 'fail' && ignoredEdits.length > 0
    ? { reason: 'unapplied-edit', message: ignoredEdits.map(describeIgnoredEdit).join('\n') }
    : undefined;

const versionSurvived: Check = (review, { progress }) => {
  const versioned = review.changes.filter((change) => change.traits?.versioned);
  const [survivor] = findSurvivors(versioned, progress.terraform);
  return (
    survivor && {
      reason: 'terraform-failed',
      message: `Terraform applied "${describeChange(survivor)}" and now plans it again, so the upgrade did not take. Look at the cluster, then run the workflow again.`,
    }
  );
};

const CHECKS = [
  differsFromDigest,
  isUnapproved,
  destroys,
  isImpossible,
  hasIgnoredEdits,
  versionSurvived,
];
