import { SlowDown } from '../http/client.js';
import { accepted, PAGE_SIZE, throwIfPassing, type GitHubApi } from './api.js';
import { commentReply, commentsReply, pullsReply } from './replies.js';

const MOST_PAGES = 10;

/** Comments on pull requests, each known by a marker that Markdown does not show. */
export class Comments {
  private readonly pulls = new Map<string, number | undefined>();
  private readonly ids = new Map<string, number>();

  constructor(private readonly api: GitHubApi) {}

  async findMergedPull(commit: string, signal: AbortSignal): Promise<number | undefined> {
    const { api } = this;
    if (!this.pulls.has(commit)) {
      const list = api.rest.repos.listPullRequestsAssociatedWithCommit;
      const request = api.request(list, { commit_sha: commit });
      const pulls = await api.callOptional(request, pullsReply, signal);
      this.pulls.set(commit, pulls.find((pull) => pull.merged_at)?.number);
    }
    return this.pulls.get(commit);
  }

  /** Edits the comment with this key, or posts it. Every try looks first, so none posts a second. */
  async put(pull: number, key: string, text: string, signal: AbortSignal): Promise<void> {
    const { api } = this;
    const marker = `<!-- terraform-rolling-upgrade ${key} -->`;
    const body = `${marker}\n\n${text}`;
    const place = `${pull} ${key}`;
    const attempt = async () => {
      const id = this.ids.get(place) ?? (await this.find(pull, marker, signal));
      this.ids.delete(place);
      const request = id
        ? api.request(api.rest.issues.updateComment, { comment_id: id, body })
        : api.request(api.rest.issues.createComment, { issue_number: pull, body });
      const reply = await api.send(request, signal);
      if (id && reply.status === 404) throw new SlowDown('the comment has been deleted');
      throwIfPassing(reply);
      const saved = commentReply.safeParse(accepted(reply).data).data;
      if (saved) this.ids.set(place, saved.id);
    };
    await api.retry(attempt, signal);
  }

  /** Anybody can paste the marker, and a stranger could rewrite a comment that became ours. */
  private async find(pull: number, marker: string, signal: AbortSignal) {
    const { api } = this;
    for (let page = 1; page <= MOST_PAGES; page++) {
      const query = { issue_number: pull, per_page: PAGE_SIZE, page };
      const request = api.request(api.rest.issues.listComments, query);
      const comments = await api.callOptional(request, commentsReply, signal);
      const own = comments.find(
        ({ body, user, author_association: role }) =>
          body.startsWith(marker) &&
          (user?.type === 'Bot' || ['OWNER', 'MEMBER', 'COLLABORATOR'].includes(role)),
      );
      if (own || comments.length < PAGE_SIZE) return own?.id;
    }
    return undefined;
  }
}
