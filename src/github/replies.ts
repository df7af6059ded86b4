import { z } from 'zod';

// Only the fields that the action reads, each as loose as GitHub's OpenAPI description has it.

const time = z.string().transform((text) => Date.parse(text));

export const artifactReply = z.object({
  id: z.number(),
  name: z.string(),
  size_in_bytes: z.number().default(0),
  expired: z.boolean().default(false),
  created_at: time.nullish(),
  digest: z.string().nullish(),
  workflow_run: z
    .object({
      id: z.number().optional(),
      repository_id: z.number().optional(),
      head_repository_id: z.number().nullish(),
      head_branch: z.string().nullish(),
    })
    .nullish(),
});

export const artifactsReply = z.object({
  total_count: z.number(),
  artifacts: z.array(artifactReply),
});

export const runReply = z.object({
  id: z.number(),
  event: z.string(),
  path: z.string().default(''),
  head_branch: z.string().nullish(),
  status: z.string().nullable(),
  conclusion: z.string().nullish(),
  run_attempt: z.number().default(1),
  display_title: z.string().default(''),
  html_url: z.string().optional(),
  created_at: time,
  updated_at: time,
  actor: z.object({ login: z.string() }).nullish(),
});

export const runsReply = z.object({ workflow_runs: z.array(runReply) });

export const jobReply = z.object({
  id: z.number(),
  name: z.string(),
  status: z.string(),
  conclusion: z.string().nullish(),
  runner_name: z.string().nullish(),
  started_at: time.nullish(),
  completed_at: time.nullish(),
});

export const jobsReply = z.object({ jobs: z.array(jobReply) });

export const workflowReply = z.object({ state: z.string() });

export const dispatchReply = z.object({ html_url: z.string() });

/** A folder, a link or a submodule at that path has no content. */
export const contentsReply = z.union([
  z.object({ type: z.string(), content: z.string().optional() }).transform((it) => it.content),
  z.array(z.unknown()).transform(() => undefined),
]);

export const comparisonReply = z.object({ status: z.string() });

export const commitsReply = z.array(z.object({ sha: z.string() }));

export const statusesReply = z.object({
  statuses: z.array(z.object({ context: z.string(), state: z.string() })),
});

export const pullsReply = z.array(
  z.object({ number: z.number(), merged_at: z.string().nullish() }),
);

export const commentReply = z.object({
  id: z.number(),
  body: z.string().default(''),
  user: z.object({ type: z.string() }).nullish(),
  author_association: z.string().default(''),
});

export const commentsReply = z.array(commentReply);
