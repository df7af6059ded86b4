import { z } from 'zod';
import { formatToken, mentionsToken, type Token } from '../rollout/chain/token.js';
import type { GitHubApi } from './api.js';
import type { Context } from './context.js';

const time = z.string().transform((text) => Date.parse(text));

const runSchema = z.object({
  id: z.number(),
  event: z.string(),
  path: z.string().default(''),
  status: z.string().nullable(),
  conclusion: z.string().nullish(),
  run_attempt: z.number().default(1),
  display_title: z.string().default(''),
  html_url: z.string().optional(),
  created_at: time,
  updated_at: time,
  actor: z.object({ login: z.string() }).nullish(),
});

const jobSchema = z.object({
  id: z.number(),
  status: z.string(),
  conclusion: z.string().nullish(),
  runner_name: z.string().nullish(),
  started_at: time.nullish(),
  completed_at: time.nullish(),
});

export type Run = z.infer<typeof runSchema>;
export type Job = z.infer<typeof jobSchema>;

export const isUnfinished = (item: Run | Job) => item.status !== 'completed';

export class Runs {
  constructor(
    private readonly api: GitHubApi,
    private readonly context: Context,
  ) {}

  get(id: number, signal?: AbortSignal): Promise<Run | undefined> {
    return this.api.get(`/actions/runs/${id}`, runSchema, signal);
  }

  attempt(id: number, attempt: number): Promise<Run | undefined> {
    return this.api.get(`/actions/runs/${id}/attempts/${attempt}`, runSchema);
  }

  job(id: number): Promise<Job | undefined> {
    return this.api.get(`/actions/jobs/${id}`, jobSchema);
  }

  /** This job. Its id is not always given, and the API knows it by its runner, not its key. */
  async ownJob(id: number | undefined): Promise<Job | undefined> {
    if (id !== undefined) return this.job(id);
    const { runId, attempt, runnerName } = this.context;
    const path = `/actions/runs/${runId}/attempts/${attempt}/jobs?per_page=100`;
    const reply = await this.api.get(path, z.object({ jobs: z.array(jobSchema) }));
    return reply?.jobs.find((job) => isUnfinished(job) && job.runner_name === runnerName);
  }

  /** The latest runs on this branch, of one workflow or of all. */
  async list(workflow: string | undefined, signal?: AbortSignal, event?: string): Promise<Run[]> {
    const scope = workflow ? `/workflows/${encodeURIComponent(workflow)}` : '';
    const query = new URLSearchParams({ branch: this.context.branch, per_page: '100' });
    if (event) query.set('event', event);
    const schema = z.object({ workflow_runs: z.array(runSchema) });
    const reply = await this.api.get(`/actions${scope}/runs?${query.toString()}`, schema, signal);
    return reply?.workflow_runs ?? [];
  }
}

/**
 * The runs that may have been dispatched with this token, oldest first. The API does not show a
 * run's inputs, so this is certain only where `run-name` puts the token in the title.
 */
export function findFollowUps(runs: readonly Run[], token: Token, afterRunId: number): Run[] {
  const later = runs
    .filter((run) => run.event === 'workflow_dispatch' && run.id > afterRunId)
    .sort((a, b) => a.id - b.id);
  const titled = later.filter((run) => run.display_title.includes(formatToken(token)));
  if (titled.length > 0) return titled;
  const untitled = later.filter((run) => !mentionsToken(run.display_title));
  return untitled.filter((run) => run.actor?.login.endsWith('[bot]'));
}

/** Without `queue: max`, GitHub cancels a pending run the moment that a newer one arrives. */
export function wasDisplaced(run: Run, runs: readonly Run[]): boolean {
  const MOMENT = 10_000;
  return runs.some(({ id, created_at: arrival }) => {
    return id > run.id && arrival <= run.updated_at && run.updated_at - arrival <= MOMENT;
  });
}
