import type { Approval, ApprovedSettings } from '../model/approval.js';
import type { Checkpoint } from '../model/checkpoint.js';
import type { Problem } from '../model/failure.js';
import { HOOK_NAMES, type HookName } from '../model/policy.js';
import type { Visitor } from '../model/run.js';
import { some } from '../model/words.js';
import { hasSurges } from '../surge/pools.js';
import { markOf } from './marks.js';

export interface Terms {
  readonly approval: Approval;
  /** The run's commit becomes the approved one, and so does the next plan. */
  readonly approvesPlan: boolean;
  /** The approval is this run's own, and not one that it takes from the checkpoint. */
  readonly isOwn: boolean;
  /** The hooks that this run spells otherwise than the same job did when it approved. */
  readonly otherCommands?: readonly string[];
}

/** The approval that a run works under, or why it cannot keep to that. */
export function findTerms(visitor: Visitor, adopted: Checkpoint | undefined): Terms | Problem {
  const { command, token } = visitor;
  const mark = markOf(visitor);
  const approvesCommit = token
    ? command !== 'continue' && token.chain !== adopted?.chain && token.commit !== adopted?.commit
    : command === 'apply' || command === 'workers';
  const isSameWorkflow = visitor.owner.workflow === (adopted?.approval ?? adopted?.owner)?.workflow;
  // Nobody chose to start it, or knew that another workflow's rollout was open.
  const approvesSettings = approvesCommit && (isSameWorkflow || !visitor.isScheduled);
  if (!adopted || approvesSettings || (mark && mark.digest !== adopted.approval?.digest)) {
    if (mark && mark.digest !== visitor.approval.digest) return LOST_SETTINGS;
    return { approval: visitor.approval, approvesPlan: !adopted || approvesCommit, isOwn: true };
  }

  // An `abandon` touches no worker, except to undo a surge.
  const needsHooks = command !== 'abandon' || hasSurges(adopted.progress);
  // A command may hold a value that differs from run to run, such as a step's output.
  const { definition } = adopted.approval ?? {};
  const isSameDefinition =
    isSameWorkflow &&
    ((definition !== undefined && definition === visitor.approval.definition) ||
      (token?.chain === adopted.chain && visitor.sha === adopted.commit));
  const recalled = adopted.approval ?? visitor.recallApproval(adopted);
  if (!recalled && needsHooks && !isSameDefinition) return unknownSettings(adopted);
  const approval = recalled ?? visitor.approval;
  const missing = findMissingHooks(
    approval.settings,
    visitor.approval.settings,
    isSameDefinition,
  ).filter((hook) => command !== 'abandon' || hook.startsWith('before-worker'));
  if (needsHooks && missing.length > 0) return otherHooks(missing, approval);

  // A schedule's plan never takes the place of one that was approved with more ceremony.
  const approvesPlan = approvesCommit
    ? command === 'workers' || visitor.approval.isExact || !approval.isExact
    : command === 'resume' && !token && resumeApproves(visitor, adopted, approval);
  const isExact = approval.isExact || (approvesPlan && visitor.approval.isExact);
  const own = visitor.approval.settings;
  const allowDestroy = approval.settings.allowDestroy.filter(
    (address) => !approvesCommit || own.allowDestroy.includes(address),
  );
  return {
    approval: { ...approval, isExact, settings: { ...approval.settings, allowDestroy } },
    approvesPlan,
    isOwn: false,
    otherCommands: needsHooks && !token ? findMissingHooks(approval.settings, own, false) : [],
  };
}

/** A `resume` approves a newer commit, but never with less ceremony than the rollout's own. */
function resumeApproves(visitor: Visitor, adopted: Checkpoint, { isExact }: Approval): boolean {
  const { planDigest, sha, settings, approval } = visitor;
  if (planDigest) return planDigest !== adopted.progress.terraform.wantedDigest;
  const hasMoved = sha !== adopted.commit || settings.terraform !== adopted.settings.terraform;
  return hasMoved && (approval.isExact || !isExact);
}

function findMissingHooks(approved: ApprovedSettings, own: ApprovedSettings, mayDiffer: boolean) {
  const hooksOf = (all: ApprovedSettings, pool?: string) =>
    (all.pools.find(({ name }) => name === pool) ?? all).hooks;
  const lacks = (hook: HookName, pool?: string) => {
    const [wanted, given] = [hooksOf(approved, pool)[hook], hooksOf(own, pool)[hook]];
    return wanted !== undefined && (mayDiffer ? given === undefined : given !== wanted);
  };
  return HOOK_NAMES.flatMap((hook) =>
    lacks(hook)
      ? hook
      : approved.pools
          .filter(({ name, skip }) => !skip && lacks(hook, name))
          .map(({ name }) => `${hook} of ${name} in pools`),
  );
}

const APPROVE_ANEW =
  "To approve this run's inputs instead, start it by hand with command: apply or workers.";

const LOST_SETTINGS: Problem = {
  reason: 'invalid-input',
  message: `The checkpoint that holds this rollout's settings is gone, and this run has other inputs than those that were approved. Nothing was changed. Start the workflow that began the rollout, which picks up from the live cluster. ${APPROVE_ANEW}`,
};

function unknownSettings({ owner }: Checkpoint): Problem {
  return {
    reason: 'invalid-input',
    message: `An earlier release of the action began this rollout, and stored only a digest of its inputs. This run's differ, so nothing was changed. Carry it on with the inputs that it was approved with; its last step ran in ${owner.workflow}. ${APPROVE_ANEW}`,
  };
}

function otherHooks(missing: readonly string[], { workflow }: Approval): Problem {
  return {
    reason: 'invalid-input',
    message: `This rollout was approved in ${workflow} with commands that this run does not have: ${some(missing)}. The action stores no command, so nothing was changed. Give this workflow the same ones, or carry the rollout on in ${workflow}. ${APPROVE_ANEW}`,
  };
}
