import type { z } from 'zod';
import { formatToken, mentionsToken, type Token } from '../rollout/model/token.js';
import { PAGE_SIZE, type GitHubApi } from './api.js';
import { isUnreviewed } from './context.js';
import { artifactsReply, jobReply, jobsReply, runReply, runsReply } from './replies.js';

export type Run = z.infer<typeof runReply>;
export type RunList = Awaited<ReturnType<Runs['list']>>;
type Job = z.infer<typeof jobReply>;

interface Search {
  /** All workflows, if there is none. */
  readonly workflow?: string;
  /** The id of the oldest run that matters. */
  readonly since: number;
  readonly maxPages: number;
}

export const isUnfinished = (item: Run | Job) => item.status !== 'completed';

export const workflowOf = ({ path }: Run) => path.split('@')[0]?.split('/').at(-1) ?? '';

export class Runs {
  private readonly actions: GitHubApi['rest']['actions'];

  constructor(
    private readonly api: GitHubApi,
    readonly branch = api.context.branch,
  ) {
    this.actions = api.rest.actions;
  }

  get(id: number, signal?: AbortSignal): Promise<Run | undefined> {
    return this.api.call(this.actions.getWorkflowRun, { run_id: id }, runReply, signal);
  }

  attempt(id: number, attempt: number): Promise<Run | undefined> {
    const query = { run_id: id, attempt_number: attempt };
    return this.api.call(this.actions.getWorkflowRunAttempt, query, runReply);
  }

  job(id: number, signal?: AbortSignal): Promise<Job | undefined> {
    return this.api.call(this.actions.getJobForWorkflowRun, { job_id: id }, jobReply, signal);
  }

  async jobsOf(runId: number): Promise<Job[]> {
    const jobs: Job[] = [];
    for (let page = 1; jobs.length === (page - 1) * PAGE_SIZE; page++) {
      const query = { run_id: runId, per_page: PAGE_SIZE, page };
      const reply = await this.api.call(this.actions.listJobsForWorkflowRun, query, jobsReply);
      jobs.push(...(reply?.jobs ?? []));
    }
    return jobs;
  }

  async hasArtifacts(runId: number): Promise<boolean> {
    const query = { run_id: runId, per_page: 1 };
    const reply = await this.api.call(this.actions.listWorkflowRunArtifacts, query, artifactsReply);
    return Boolean(reply?.total_count);
  }

  /** This job. Its id is not always given, and the API knows it by its runner, not its key. */
  async ownJob(id: number | undefined, signal?: AbortSignal): Promise<Job | undefined> {
    if (id !== undefined) return this.job(id, signal);
    const { runId, attempt, runnerName } = this.api.context;
    const query = { run_id: runId, attempt_number: attempt, per_page: PAGE_SIZE };
    const listJobs = this.actions.listJobsForWorkflowRunAttempt;
    const reply = await this.api.call(listJobs, query, jobsReply, signal);
    return reply?.jobs.find((job) => isUnfinished(job) && job.runner_name === runnerName);
  }

  /**
   * The latest runs on this branch, and whether they reach back to `since`. GitHub is not asked to
   * filter them, because it serves filtered lists from a search index that can be days behind:
   * https://github.com/dawidd6/action-download-artifact/issues/147
   */
  async list({ workflow, since, maxPages }: Search, signal?: AbortSignal) {
    const { api, actions } = this;
    const runs: Run[] = [];
    let reachesBack = false;
    for (let page = 1; page <= maxPages && !reachesBack; page++) {
      const query = { per_page: PAGE_SIZE, page };
      const reply = await (workflow
        ? api.call(actions.listWorkflowRuns, { workflow_id: workflow, ...query }, runsReply, signal)
        : api.call(actions.listWorkflowRunsForRepo, query, runsReply, signal));
      const listed = reply?.workflow_runs ?? [];
      runs.push(...listed.filter((run) => run.head_branch === this.branch));
      reachesBack = listed.length < PAGE_SIZE || listed.some(({ id }) => id <= since);
    }
    return { runs, reachesBack };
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
  // A preview waits in no rollout's queue.
  const newer = runs.filter(({ id, event }) => id > run.id && !isUnreviewed(event));
  return newer.some(({ created_at: at }) => at <= run.updated_at && run.updated_at - at <= MOMENT);
}
