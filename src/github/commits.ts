import type { Checkpoint } from '../rollout/model/checkpoint.js';
import { Failure } from '../rollout/model/failure.js';
import { PAGE_SIZE, type GitHubApi } from './api.js';
import type { Connection } from './connect.js';
import { commitsReply, comparisonReply } from './replies.js';

/**
 * Whether this run's commit came before the checkpoint's. After a force-push, the head of the
 * branch is new whatever its ancestry. Without a checkpoint nothing tells what has been applied
 * since, so only the head may be re-run.
 */
export async function isOldCommit(checkpoint: Checkpoint | undefined, github: Connection) {
  const { api, context, token } = github;
  const own = token?.commit ?? context.sha;
  const isCurrent = checkpoint
    ? own === checkpoint.commit || token?.chain === checkpoint.chain
    : context.attempt === 1;
  if (isCurrent || (await listHistory(api, context.branch, 1))[0] === own) return false;
  return !checkpoint || !(await isAhead(api, own, checkpoint.commit));
}

/** Whether `commit` was made on top of `base`. A base that has been deleted holds nothing back. */
async function isAhead(api: GitHubApi, commit: string, base: string): Promise<boolean> {
  try {
    // Only the first page has the changed files, which GitHub can fail to work out.
    const query = { basehead: `${base}...${commit}`, per_page: 1, page: 2 };
    const compare = api.rest.repos.compareCommitsWithBasehead;
    const comparison = await api.call(compare, query, comparisonReply);
    if (comparison) return comparison.status === 'ahead';
    // A 404 may be a lagging replica's, or mean no more than that there is no second page.
    return !(await listHistory(api, base, PAGE_SIZE)).includes(commit);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
  }
  if ((await listHistory(api, commit, PAGE_SIZE)).includes(base)) return true;
  if ((await listHistory(api, base, PAGE_SIZE)).includes(commit)) return false;
  throw new Failure(
    'github-error',
    `GitHub could not compare this run's commit, ${commit}, with the last approved one, ${base}, so it is not known which is newer. Nothing was changed. Start a new run, which takes the head of the branch.`,
  );
}

async function listHistory(api: GitHubApi, sha: string, size: number): Promise<string[]> {
  const commits = await api.call(api.rest.repos.listCommits, { sha, per_page: size }, commitsReply);
  return commits?.map((commit) => commit.sha) ?? [];
}
