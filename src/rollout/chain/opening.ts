import { FORMAT, type Checkpoint } from '../model/checkpoint.js';
import type { Policy } from '../model/policy.js';
import { newProgress, newRoll, newTerraformProgress, type Progress } from '../model/progress.js';
import type { RunIdentity } from '../model/run.js';
import type { Token } from '../model/token.js';
import {
  expectUnrecordedGrowth,
  hasLeftovers,
  leftoversOf,
  restartFlights,
  reviveFailures,
  waiveChecks,
} from '../roll/carry-over.js';
import { namesItsWorkers } from '../surge/ownership.js';
import { followsUp, type Entry } from './admission.js';
import type { ApprovalTerms } from './approval.js';
import { countStepsInChain } from './marks.js';

const REMEMBERED_CHAINS = 50;
const REMEMBERED_RUNS = 200;
const REMEMBERED_COMMITS = 20;

/** What is known of the steps before this one. */
export interface EarlierSteps {
  /** The last step that left a record did not close it. */
  readonly died: boolean;
  /** There may have been steps that left no record at all. */
  readonly lacksRecord: boolean;
  /** This chain has had such steps. */
  readonly skippedLinks: boolean;
  /** The chain is known to have stopped, so that nobody watched the workers for a time. */
  readonly wasBroken: boolean;
}

interface Opening {
  readonly entry: Entry;
  readonly terms: ApprovalTerms;
  readonly earlier: EarlierSteps;
}

/** The open marker for a step that has been admitted. */
export function openingCheckpoint(
  { entry, terms, earlier }: Opening,
  identity: RunIdentity,
  last: Checkpoint | undefined,
  policy: Policy,
  now: number,
): Checkpoint {
  const adopted = entry.kind === 'adopt' ? last : undefined;
  const token = tokenOf(identity, adopted, terms);
  const scope = modeOf(identity, adopted, terms.approvesPlan);
  const progress = carryOver(adopted, last, policy, now);
  if (terms.approvesPlan) approve(progress, scope, policy);
  else if (isResume(identity)) retry(progress);
  if (terms.approvesPlan && !identity.isScheduled && !identity.token)
    progress.rolls.forEach(waiveChecks);
  // A step can die between its first plan and the checkpoint that holds it.
  const mayHaveApproved = terms.approvesPlan
    ? earlier.skippedLinks
    : earlier.lacksRecord || earlier.died;
  if (mayHaveApproved && !progress.terraform.approved) progress.terraform.approvalIsLost = true;
  recordDoubts(progress, earlier, now);
  const isCarriedOn = last && ['in-progress', 'waiting', 'complete'].includes(last.status);
  if (earlier.died || earlier.lacksRecord || !isCarriedOn)
    progress.settleUntil = now + policy.settleTime;

  const retired = last && last.chain !== token.chain ? [last.chain] : [];
  const thisRun = { id: identity.owner.runId, from: now, to: now };
  const commits = commitsOf(adopted, token, scope, identity);
  return {
    format: FORMAT,
    rollout: adopted?.rollout ?? `${identity.owner.runId}.${identity.owner.attempt}`,
    status: 'running',
    signalled: false,
    scope,
    ...token,
    retiredChains: [...(last?.retiredChains ?? []), ...retired].slice(-REMEMBERED_CHAINS),
    completedChains: [
      ...(last?.completedChains ?? []),
      ...(last?.status === 'complete' ? retired : []),
    ].slice(-REMEMBERED_CHAINS),
    settings: digestsOf(identity, adopted, terms),
    approval: terms.approval,
    workflows: [...new Set([...(last?.workflows ?? []), last?.owner.workflow ?? []].flat())],
    steps: stepsOf(adopted, token, identity),
    runs: [...(adopted?.runs ?? []), thisRun].slice(-REMEMBERED_RUNS),
    // The first is the one that began it all, so a surplus is taken from after it.
    commits: commits.toSpliced(1, Math.max(0, commits.length - REMEMBERED_COMMITS)),
    owner: identity.owner,
    savedAt: now,
    workers: adopted?.workers ?? { total: 0, remaining: 0 },
    omissions: adopted?.omissions,
    progress,
  };
}

function isResume({ command, token }: RunIdentity): boolean {
  return command === 'resume' && !token;
}

function tokenOf(
  identity: RunIdentity,
  adopted: Checkpoint | undefined,
  terms: ApprovalTerms,
): Token {
  const { token, command, owner, sha } = identity;
  return {
    chain: token?.chain ?? `${owner.runId}.${owner.attempt}`,
    link: token?.link ?? 1,
    workersOnly:
      token?.workersOnly ??
      (adopted?.scope === 'workers' && ['continue', 'resume'].includes(command)),
    commit: adopted && !terms.approvesPlan ? adopted.commit : (token?.commit ?? sha),
  };
}

/** A `resume` has passed an environment's gate, which its follow-ups then need not ask again. */
function digestsOf(
  identity: RunIdentity,
  adopted: Checkpoint | undefined,
  { approvesPlan }: ApprovalTerms,
) {
  if (!adopted || approvesPlan) return identity.settings;
  return isResume(identity)
    ? { ...adopted.settings, all: identity.settings.all }
    : adopted.settings;
}

function modeOf(identity: RunIdentity, adopted: Checkpoint | undefined, isApproval: boolean) {
  const { command, token } = identity;
  if (adopted && followsUp(identity, adopted)) return adopted.scope;
  if (command === 'workers' || (token?.workersOnly && isApproval)) return 'workers';
  return adopted && (!isApproval || command === 'resume') ? adopted.scope : 'apply';
}

/** Those whose status follows the rollout. A roll of workers must not vouch for unapplied changes. */
function commitsOf(
  adopted: Checkpoint | undefined,
  { commit }: Token,
  scope: Checkpoint['scope'],
  { isPush }: RunIdentity,
): string[] {
  const dropsChanges =
    scope === 'workers' && adopted?.scope === 'apply' && !adopted.progress.terraform.applied;
  const earlier = dropsChanges ? [] : (adopted?.commits ?? []);
  return [...new Set(scope === 'apply' || isPush ? [...earlier, commit] : earlier)];
}

/** Links whose checkpoints were lost still count, so that losing them cannot prolong a chain. */
function stepsOf(adopted: Checkpoint | undefined, token: Token, identity: RunIdentity): number {
  if (!adopted) return countStepsInChain(identity);
  if (adopted.status === 'failed') return 1;
  return adopted.steps + (adopted.chain === token.chain ? token.link - adopted.link : 1);
}

function carryOver(
  adopted: Checkpoint | undefined,
  last: Checkpoint | undefined,
  { allowDestroy }: Policy,
  now: number,
): Progress {
  const destroyed = stillListed(last?.progress.terraform.destroyed ?? {}, allowDestroy);
  if (!adopted) {
    // A grown pool still has to get its size back, and a failed worker has to pass.
    const rolls = (last?.progress.rolls ?? []).filter(hasLeftovers).map((roll) => ({
      ...newRoll(roll.cluster),
      ...leftoversOf(roll),
      claimedAt: roll.claimedAt,
    }));
    const { sizesInDoubt, workersInDoubt } = last?.progress ?? {};
    const progress = { ...newProgress(destroyed), rolls, sizesInDoubt, workersInDoubt };
    forgetFailures(progress);
    restartTimers(progress, now);
    return progress;
  }
  const progress = structuredClone(adopted.progress);
  progress.terraform.destroyed = destroyed;
  // Time spent paused, failed or dead says nothing about the cluster being stuck.
  if (!['in-progress', 'waiting'].includes(adopted.status)) restartTimers(progress, now);
  if (adopted.status === 'failed') forgetFailures(progress);
  for (const flight of progress.rolls.flatMap((roll) => roll.flights)) {
    if (adopted.status !== 'in-progress') delete flight.isWatched;
    // Pods may have come back since, and draining an empty node takes no time.
    if (flight.stage === 'ready') Object.assign(flight, { stage: 'drain', at: now });
  }
  return progress;
}

function stillListed(destroyed: Record<string, string>, allowed: readonly string[]) {
  return Object.fromEntries(Object.entries(destroyed).filter(([key]) => allowed.includes(key)));
}

function approve(progress: Progress, scope: Checkpoint['scope'], { planDigest }: Policy): void {
  const { destroyed, outputs } = progress.terraform;
  progress.terraform = { ...newTerraformProgress(destroyed), outputs, wantedDigest: planDigest };
  retry(progress);
  for (const roll of progress.rolls) {
    roll.goal.settings = [];
    if (scope === 'workers') delete roll.goal.master;
  }
}

/** A person's run gives what did not work another try. */
function retry(progress: Progress): void {
  delete progress.idleSince;
  delete progress.closing;
  for (const roll of progress.rolls)
    Object.assign(roll, { unsurgeable: [], chasedStragglers: false });
}

function forgetFailures(progress: Progress): void {
  progress.began = false;
  delete progress.earlyExpiries;
  // A perpetual replacement would otherwise pass for a new one, which nobody has approved.
  const covered = progress.terraform.covered.filter((mark) => mark.endsWith(':(replace)'));
  Object.assign(progress.terraform, { interruptions: 0, covered, retry: undefined });
  for (const roll of progress.rolls) reviveFailures(roll);
}

function restartTimers(progress: Progress, now: number): void {
  delete progress.idleSince;
  delete progress.unreadableSince;
  for (const roll of progress.rolls) restartFlights(roll, now);
}

function recordDoubts(progress: Progress, earlier: EarlierSteps, now: number): void {
  const { died, lacksRecord, wasBroken } = earlier;
  if (!died && !lacksRecord) return;
  // A mere suspicion may come at every step, and would then keep every timeout from running out.
  if (wasBroken) restartTimers(progress, now);
  progress.workersInDoubt = true;
  if (lacksRecord) progress.sizesInDoubt = true;
  for (const roll of progress.rolls) {
    // The wave may have ended since, and only its workers' ids could tell it from another growth.
    if (lacksRecord) roll.surges = roll.surges.filter(namesItsWorkers);
    expectUnrecordedGrowth(roll, now);
  }
}
