import { FORMAT, type Approval, type Checkpoint } from '../model/checkpoint.js';
import { decodeTimelines, encodeProgress } from '../model/codec.js';
import { countStepsInChain, isResume } from '../model/run.js';
import type { Timeline } from '../model/summary.js';
import { union } from '../model/text.js';
import type { Token } from '../model/token.js';
import { openProgress, type Opening } from '../step/advance-checkpoint.js';
import { dropsChanges, followsUp } from './admission.js';
import { openingEvents } from './events.js';
import { noticesAtOpening } from './notices.js';

const REMEMBERED_CHAINS = 50;
const REMEMBERED_RUNS = 200;
const REMEMBERED_COMMITS = 20;

/** The open marker for a step that has been admitted. */
export function openingCheckpoint(opening: Opening, approval: Approval, now: number): Checkpoint {
  const { identity, last, adopted } = opening;
  const token = tokenOf(opening);
  const scope = modeOf(opening);
  const timelines = adopted ? decodeTimelines(adopted.progress) : new Map<string, Timeline>();
  const retired = last && last.chain !== token.chain ? [last.chain] : [];
  const thisRun = { id: identity.owner.runId, from: now, to: now };
  return {
    format: FORMAT,
    rollout: adopted?.rollout ?? `${identity.owner.runId}.${identity.owner.attempt}`,
    name: identity.name,
    status: 'running',
    signalled: false,
    scope,
    appliedCommit: scope === 'workers' ? appliedCommitOf(last) : undefined,
    ...token,
    retiredChains: [...(last?.retiredChains ?? []), ...retired].slice(-REMEMBERED_CHAINS),
    completedChains: [
      ...(last?.completedChains ?? []),
      ...(last?.status === 'complete' ? retired : []),
    ].slice(-REMEMBERED_CHAINS),
    settings: digestsOf(opening),
    approval,
    workflows: union(last?.workflows, last && [last.owner.workflow]),
    steps: stepsOf(opening, token),
    runs: [...(adopted?.runs ?? []), thisRun].slice(-REMEMBERED_RUNS),
    commits: commitsOf(opening, token, scope),
    events: openingEvents(opening, scope, token.commit, now),
    notices: dropsChanges(scope, adopted) ? [] : noticesAtOpening(opening),
    owner: identity.owner,
    savedAt: now,
    workers: adopted?.workers ?? { total: 0, remaining: 0 },
    omissions: adopted?.omissions,
    progress: encodeProgress(openProgress(opening, scope, now), timelines),
  };
}

function appliedCommitOf(last: Checkpoint | undefined): string | undefined {
  if (last?.scope !== 'apply') return last?.appliedCommit;
  return last.status === 'complete' || last.progress.terraform.applied ? last.commit : '';
}

function tokenOf({ identity, adopted, approvesPlan }: Opening): Token {
  const { token, command, owner, sha } = identity;
  return {
    chain: token?.chain ?? `${owner.runId}.${owner.attempt}`,
    link: token?.link ?? 1,
    workersOnly:
      token?.workersOnly ??
      (adopted?.scope === 'workers' && ['continue', 'resume'].includes(command)),
    commit: adopted && !approvesPlan ? adopted.commit : (token?.commit ?? sha),
  };
}

/** A `resume` has passed an environment's gate, which its follow-ups then need not ask again. */
function digestsOf({ identity, adopted, approvesPlan }: Opening) {
  if (!adopted || approvesPlan) return identity.settings;
  return isResume(identity)
    ? { ...adopted.settings, all: identity.settings.all }
    : adopted.settings;
}

function modeOf({ identity, adopted, approvesPlan }: Opening) {
  const { command, token } = identity;
  if (adopted && followsUp(identity, adopted)) return adopted.scope;
  if (command === 'workers' || (token?.workersOnly && approvesPlan)) return 'workers';
  return adopted && (!approvesPlan || command === 'resume') ? adopted.scope : 'apply';
}

/** Those whose status follows the rollout. A roll of workers must not show unapplied changes as done. */
function commitsOf({ identity, adopted }: Opening, { commit }: Token, scope: Checkpoint['scope']) {
  const earlier = dropsChanges(scope, adopted) ? [] : (adopted?.commits ?? []);
  const commits = union(earlier, scope === 'apply' || identity.isPush ? [commit] : []);
  // The first commit began the rollout, so it is always kept.
  return commits.toSpliced(1, Math.max(0, commits.length - REMEMBERED_COMMITS));
}

/** Links whose checkpoints were lost still count, so that losing them cannot prolong a chain. */
function stepsOf({ identity, adopted }: Opening, token: Token): number {
  if (!adopted) return countStepsInChain(identity);
  if (adopted.status === 'failed') return 1;
  return adopted.steps + (adopted.chain === token.chain ? token.link - adopted.link : 1);
}
