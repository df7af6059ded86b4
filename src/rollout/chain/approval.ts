import type { Approval, Checkpoint } from '../model/checkpoint.js';
import type { Problem } from '../model/failure.js';
import { HOOK_NAMES, type HookName } from '../model/policy.js';
import { needsRollback } from '../model/progress.js';
import { markOf, type RunIdentity } from '../model/run.js';
import { listOf } from '../model/text.js';

interface ApprovalTerms {
  readonly approval: Approval;
  /** The run's commit becomes the approved one, and so does the next plan. */
  readonly approvesPlan: boolean;
  /** The hooks that this run spells otherwise than the same job did when it approved. */
  readonly otherCommands?: readonly string[];
}

/** The approval that a run works under, or why it cannot keep to that. */
export function findApprovalTerms(
  identity: RunIdentity,
  adopted: Checkpoint | undefined,
): ApprovalTerms | Problem {
  const { command, token, approval: own } = identity;
  const mark = markOf(identity);
  const approvesCommit = token
    ? command !== 'continue' && token.chain !== adopted?.chain && token.commit !== adopted?.commit
    : command === 'apply' || command === 'workers';
  const isSameWorkflow =
    identity.owner.workflow === (adopted?.approval ?? adopted?.owner)?.workflow;
  // Nobody chose to start it, or knew that another workflow's rollout was open.
  const approvesSettings = approvesCommit && (isSameWorkflow || !identity.isScheduled);
  if (!adopted || approvesSettings || (mark && mark.digest !== adopted.approval?.digest)) {
    if (mark && mark.digest !== own.digest) return refuse(LOST_SETTINGS);
    return { approval: own, approvesPlan: !adopted || approvesCommit };
  }

  // An `abandon` touches no worker, except in a rollback.
  const needsHooks = command !== 'abandon' || adopted.progress.rolls.some(needsRollback);
  // A command may hold a value that differs from run to run, such as a step's output.
  const { definition } = adopted.approval ?? {};
  const isSameDefinition =
    isSameWorkflow &&
    ((definition !== undefined && definition === own.definition) ||
      (token?.chain === adopted.chain && identity.sha === adopted.commit));
  const recalled = adopted.approval ?? identity.recallApproval(adopted);
  if (!recalled && needsHooks && !isSameDefinition) {
    return refuse(
      `An earlier release of the action began this rollout, and stored only a digest of its inputs. This run's differ, so nothing was changed. Carry it on with the inputs that it was approved with; its last run was in ${adopted.owner.workflow}.`,
    );
  }
  const approval = recalled ?? own;
  const missing = findMissingHooks(approval, own, isSameDefinition).filter(
    (hook) => command !== 'abandon' || hook.startsWith('before-worker'),
  );
  if (needsHooks && missing.length > 0) {
    return refuse(
      `This rollout was approved in ${approval.workflow} with commands that this run does not have: ${listOf(missing)}. The action stores no command, so nothing was changed. Give this workflow the same ones, or carry the rollout on in ${approval.workflow}.`,
    );
  }

  // A schedule's plan never replaces one that a digest or an environment's reviewers approved.
  const approvesPlan = approvesCommit
    ? command === 'workers' || own.isExact || !approval.isExact
    : command === 'resume' && !token && resumeApproves(identity, adopted, approval.isExact);
  const isExact = approval.isExact || (approvesPlan && own.isExact);
  const allowDestroy = approval.settings.allowDestroy.filter(
    (address) => !approvesCommit || own.settings.allowDestroy.includes(address),
  );
  return {
    approval: { ...approval, isExact, settings: { ...approval.settings, allowDestroy } },
    approvesPlan,
    otherCommands: token || command === 'abandon' ? [] : findMissingHooks(approval, own, false),
  };
}

/** A `resume` approves a newer commit, but an exact approval only by another exact one. */
function resumeApproves(identity: RunIdentity, adopted: Checkpoint, isExact: boolean): boolean {
  const { planDigest, sha, settings, approval } = identity;
  if (planDigest) return planDigest !== adopted.progress.terraform.wantedDigest;
  const hasMoved = sha !== adopted.commit || settings.terraform !== adopted.settings.terraform;
  return hasMoved && (approval.isExact || !isExact);
}

function findMissingHooks(approved: Approval, own: Approval, mayDiffer: boolean) {
  const hooksOf = ({ settings }: Approval, pool?: string) =>
    (settings.pools.find(({ name }) => name === pool) ?? settings).hooks;
  const lacks = (hook: HookName, pool?: string) => {
    const wanted = hooksOf(approved, pool)[hook];
    const given = hooksOf(own, pool)[hook];
    return wanted !== undefined && (mayDiffer ? given === undefined : given !== wanted);
  };
  return HOOK_NAMES.flatMap((hook) =>
    lacks(hook)
      ? hook
      : approved.settings.pools
          .filter(({ name, skip }) => !skip && lacks(hook, name))
          .map(({ name }) => `${hook} of ${name} in pools`),
  );
}

function refuse(why: string): Problem {
  const message = `${why} To approve this run's inputs instead, start it by hand with command: apply or workers.`;
  return { reason: 'invalid-input', message };
}

const LOST_SETTINGS =
  "The checkpoint that holds this rollout's settings is gone, and this run has other inputs than those that were approved. Nothing was changed. Start the workflow that began the rollout, which picks up from the live cluster.";
