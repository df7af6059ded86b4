import { HOUR } from '../clock.js';
import { interpolate } from './expressions.js';
import { issueTokens } from './tokens.js';

const QUEUE_LIMIT = 100;

/** The life of runs and their jobs, including the wait for a concurrency group. */
export class RunQueue {
  runs = [];
  jobs = [];
  /** Called when a run is ready for a runner. */
  onQueued = undefined;
  #github;
  #pending = [];

  constructor(github) {
    this.#github = github;
  }

  /** Records a run without starting it. */
  create({ workflow, event, branch, sha, inputs = {}, actor, fork = false, pull }) {
    const { clock, repository } = this.#github;
    const commit = repository.resolve(sha ?? branch) ?? repository.resolve(repository.head());
    const definition = workflow.at(commit);
    const run = {
      id: 9001 + this.runs.length,
      number: this.runs.filter((other) => other.workflow === workflow).length + 1,
      ...{ workflow, definition, event, branch, sha: commit.sha, inputs, actor, fork, pull },
      triggeringActor: actor,
      attempt: 1,
      createdAt: clock.now(),
      startedAt: clock.now(),
      jobs: [],
    };
    const fill = (template) => interpolate(template ?? '', contextOf(run));
    const fallback = event === 'push' ? commit.message : definition.name;
    run.title = fill(definition.runName).trim() || fallback;
    run.group = fill(definition.concurrency?.group).toLowerCase();
    run.cancelsInProgress = fill(definition.concurrency?.cancelsInProgress) === 'true';
    this.runs.push(run);
    return run;
  }

  enqueue(run) {
    run.cancellation = new AbortController();
    const holder = this.#holderOf(run.group);
    if (!holder) return this.#release(run);
    const waiting = this.#pending.filter((other) => other.group === run.group);
    this.#pending.push(run);
    // https://github.com/benc-uk/workflow-dispatch/pull/97
    this.#move(run, 'pending');
    if (!run.definition.concurrency.queues) waiting.forEach((other) => this.cancel(other));
    else if (waiting.length >= QUEUE_LIMIT) this.cancel(run);
    if (run.cancelsInProgress) this.cancel(holder);
    return run;
  }

  begin(run) {
    this.#move(run, 'in_progress');
  }

  cancel(run) {
    if (run.status === 'completed') return;
    run.cancellation.abort();
    if (run.status !== 'in_progress') this.complete(run, 'cancelled');
  }

  complete(run, conclusion) {
    this.#move(run, 'completed', conclusion);
    this.#pending = this.#pending.filter((other) => other !== run);
    const next = this.#pending.find((other) => other.group === run.group);
    if (next && !this.#holderOf(run.group)) this.#release(next);
  }

  /** `timeout` and `permissions` default to what the YAML says about the job `key`. */
  openJob(run, { name, key = name, timeout = undefined, permissions = undefined }) {
    const declared = run.definition.jobs[key] ?? {};
    const id = 50_001 + this.jobs.length;
    const job = {
      ...{ id, name, key, run, attempt: run.attempt, runnerName: `GitHub Actions ${id}` },
      timeout: timeout ?? (Number(declared['timeout-minutes']) * 60_000 || 6 * HOUR),
      permissions: permissions ?? declared.permissions ?? run.definition.permissions,
      status: 'in_progress',
      conclusion: null,
      startedAt: this.#github.clock.now(),
    };
    Object.assign(job, issueTokens(job, this.#github.switches));
    this.jobs.push(job);
    run.jobs.push(job);
    return job;
  }

  closeJob(job, conclusion) {
    Object.assign(job, { status: 'completed', conclusion, endedAt: this.#github.clock.now() });
  }

  #holderOf(group) {
    const holds = (run) => run.group === group && ['queued', 'in_progress'].includes(run.status);
    return group ? this.runs.find(holds) : undefined;
  }

  #release(run) {
    this.#pending = this.#pending.filter((other) => other !== run);
    this.#move(run, 'queued');
    this.onQueued?.(run);
    return run;
  }

  #move(run, status, conclusion = null) {
    Object.assign(run, { status, conclusion, updatedAt: this.#github.clock.now() });
  }
}

/** An attempt that re-runs only the failed jobs carries the successful ones over. */
export const jobsOfAttempt = (run, attempt = run.attempt) =>
  run.jobs.filter((job) => job.attempt === attempt || job.carriedInto?.includes(attempt));

export function contextOf({ id, definition, event, branch, sha, inputs, actor, pull }) {
  const typed = Object.entries(inputs).map(([name, value]) => [
    name,
    definition.inputs[name]?.type === 'boolean' ? value === 'true' : value,
  ]);
  return {
    inputs: Object.fromEntries(typed),
    github: {
      ...{ sha, actor, run_id: id, workflow: definition.name },
      ...{
        ref: `refs/heads/${branch}`,
        ref_name: branch,
        event_name: event,
        event: { inputs, number: pull },
      },
    },
  };
}
