import { Failure, Outage } from '../rollout/model/failure.js';
import { PAGE_SIZE, Refused, type GitHubApi } from './api.js';
import { commitsReply, comparisonReply } from './replies.js';

export async function isHead(api: GitHubApi, branch: string, commit: string): Promise<boolean> {
  return (await listHistory(api, branch, 1))[0] === commit;
}

/** Whether `commit` was made on top of `base`. A base that has been deleted holds nothing back. */
export async function isAhead(api: GitHubApi, commit: string, base: string): Promise<boolean> {
  try {
    // Only the first page has the changed files, which GitHub can fail to work out.
    const query = { basehead: `${base}...${commit}`, per_page: 1, page: 2 };
    const request = api.request(api.rest.repos.compareCommitsWithBasehead, query);
    const comparison = await api.get(request, comparisonReply);
    if (comparison) return comparison.status === 'ahead';
    // A 404 may be a lagging replica's, or mean no more than that there is no second page.
    return !(await listHistory(api, base, PAGE_SIZE)).includes(commit);
  } catch (error) {
    if (!(error instanceof Outage || error instanceof Refused)) throw error;
  }
  if ((await listHistory(api, commit, PAGE_SIZE)).includes(base)) return true;
  if ((await listHistory(api, base, PAGE_SIZE)).includes(commit)) return false;
  throw new Failure(
    'github-error',
    `GitHub could not compare this run's commit, ${commit}, with the last approved one, ${base}, so it is not known which is newer. Nothing was changed. Start a new run, which takes the head of the branch.`,
  );
}

async function listHistory(api: GitHubApi, from: string, length: number): Promise<string[]> {
  const request = api.request(api.rest.repos.listCommits, { sha: from, per_page: length });
  return (await api.get(request, commitsReply))?.map(({ sha }) => sha) ?? [];
}
