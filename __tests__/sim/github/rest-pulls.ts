import { json, notFound, paged, problem, route, timestamp } from './http.js';

const invalid = (message) =>
  problem(422, 'Validation Failed', { errors: [{ code: 'custom', message }] });

const showComment = ({ id, body, author, association }) => ({
  id,
  body,
  user: { login: author, type: author.endsWith('[bot]') ? 'Bot' : 'User' },
  author_association: association,
});

/** A pull request and its comments. `edits` holds each earlier text of a comment. */
export class Pull {
  comments = [];

  constructor(number, branch) {
    Object.assign(this, { number, branch });
  }

  comment(body, author = 'github-actions[bot]', association = 'NONE') {
    const id = this.number * 100_000 + (this.comments.at(-1)?.id % 100_000 || 0) + 1;
    this.comments.push({ id, body, author, association, edits: [] });
    return this.comments.at(-1);
  }
}

const pullOf = ({ github, params }) => github.pulls.find(({ number }) => number === +params.number);

function listPulls({ github, params }) {
  const merged = github.pulls.filter(({ mergeCommit }) => mergeCommit === params.sha);
  return json(merged.map(({ number, mergedAt }) => ({ number, merged_at: timestamp(mergedAt) })));
}

function listComments(call) {
  const size = Math.min(Number(call.url.searchParams.get('per_page')) || 30, 100);
  const page = Number(call.url.searchParams.get('page')) || 1;
  const comments = pullOf(call)?.comments.slice((page - 1) * size, page * size);
  return comments ? json(comments.map(showComment)) : notFound();
}

async function writeComment(call, write, status) {
  const { body } = await call.request.json();
  if (body.length > 65_536) return invalid('body is too long (maximum is 65536 characters)');
  const comment = write(body);
  return comment ? json(showComment(comment), status) : notFound();
}

const postComment = (call) => writeComment(call, (body) => pullOf(call)?.comment(body), 201);

function editComment(call) {
  const all = call.github.pulls.flatMap(({ comments }) => comments);
  const comment = all.find(({ id }) => id === +call.params.id);
  const edit = (body) =>
    comment && Object.assign(comment, { body, edits: [...comment.edits, comment.body] });
  return writeComment(call, edit, 200);
}

// https://github.com/ouzi-dev/commit-status-updater/issues/526 shows the second refusal.
async function postStatus({ github, request, params: { sha } }) {
  const status = await request.json();
  if (!github.repository.commits.has(sha)) return invalid(`No commit found for SHA: ${sha}`);
  if (status.description.length > 140) return invalid('description is too long');
  if (/[\u{10000}-\u{10ffff}]/u.test(status.description)) return invalid('4-byte Unicode');
  github.statuses.push({ at: github.clock.now(), sha, ...status });
  return json(status, 201);
}

/** The newest of each context: https://docs.github.com/rest/commits/statuses#get-the-combined-status-for-a-specific-reference */
function combineStatuses({ github, url, params }) {
  const ofCommit = github.statuses.filter(({ sha }) => sha === params.sha);
  const newest = new Map(ofCommit.map((status) => [status.context, status]));
  return paged(url, 'statuses', [...newest.values()], ({ context, state }) => ({ context, state }));
}

export const pullRoutes = [
  route('GET /commits/:sha/status', 'statuses:read', combineStatuses),
  route('GET /commits/:sha/pulls', 'pull-requests:read', listPulls),
  route('GET /issues/:number/comments', 'pull-requests:read', listComments),
  route('POST /issues/:number/comments', 'pull-requests:write', postComment),
  route('PATCH /issues/comments/:id', 'pull-requests:write', editComment),
  route('POST /statuses/:sha', 'statuses:write', postStatus),
];
