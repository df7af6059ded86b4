import { isNull, mapValues, omitBy } from 'es-toolkit';
import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { Failure } from '../rollout/model/failure.js';
import type { Environment } from '../rollout/model/ports.js';

const variables = z.object({
  GITHUB_API_URL: z.string().default('https://api.github.com'),
  GITHUB_SERVER_URL: z.url().default('https://github.com'),
  GITHUB_REPOSITORY: z.string(),
  GITHUB_RUN_ID: z.coerce.number(),
  GITHUB_RUN_ATTEMPT: z.coerce.number().default(1),
  GITHUB_SHA: z.string(),
  GITHUB_REF: z.string(),
  GITHUB_EVENT_NAME: z.string(),
  GITHUB_EVENT_PATH: z.string(),
  GITHUB_WORKFLOW_REF: z.string().default(''),
  GITHUB_ACTOR: z.string().default(''),
  GITHUB_TRIGGERING_ACTOR: z.string().default(''),
  GITHUB_JOB: z.string().default(''),
  RUNNER_NAME: z.string().default(''),
});

const event = z.object({
  repository: z.object({ default_branch: z.string().optional() }).nullish(),
  inputs: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).nullable()).nullish(),
  pull_request: z
    .object({
      number: z.number(),
      // The repository is null once a fork has been deleted.
      head: z.object({ repo: z.object({ full_name: z.string() }).nullable() }).optional(),
    })
    .nullish(),
});

export type Context = ReturnType<typeof readContext>;

/** The run that the action is part of. In a reusable workflow, this is all the caller's. */
export function readContext(env: Environment) {
  const parsed = variables.safeParse(env);
  if (!parsed.success) {
    const names = parsed.error.issues.map((issue) => issue.path.join('')).join(', ');
    const message = `This is not a GitHub Actions job: ${names} must be set. Run it as a workflow step.`;
    throw new Failure('preflight-failed', message);
  }
  const { data } = parsed;
  const payload = event.safeParse(JSON.parse(readFileSync(data.GITHUB_EVENT_PATH, 'utf8'))).data;
  const given = data.GITHUB_EVENT_NAME === 'workflow_dispatch' ? payload?.inputs : undefined;
  const head = payload?.pull_request?.head;
  const defaultBranch = payload?.repository?.default_branch;
  return {
    apiUrl: data.GITHUB_API_URL,
    serverUrl: data.GITHUB_SERVER_URL,
    repository: data.GITHUB_REPOSITORY,
    runsUrl: `${data.GITHUB_SERVER_URL}/${data.GITHUB_REPOSITORY}/actions/runs/`,
    runId: data.GITHUB_RUN_ID,
    attempt: data.GITHUB_RUN_ATTEMPT,
    sha: data.GITHUB_SHA,
    ref: data.GITHUB_REF,
    branch: data.GITHUB_REF.replace(/^refs\/(heads|tags)\//, ''),
    /** GitHub runs schedules only on the default branch. */
    runsSchedules: !defaultBranch || data.GITHUB_REF === `refs/heads/${defaultBranch}`,
    event: data.GITHUB_EVENT_NAME,
    pull: payload?.pull_request?.number,
    isFromFork: head !== undefined && head.repo?.full_name !== data.GITHUB_REPOSITORY,
    actor: data.GITHUB_ACTOR,
    /** For a re-run, whoever asked for that. */
    startedBy: data.GITHUB_TRIGGERING_ACTOR || data.GITHUB_ACTOR,
    /** The workflow's file name. */
    workflow: /\/\.github\/workflows\/(.+?\.ya?ml)@/.exec(data.GITHUB_WORKFLOW_REF)?.[1] ?? '',
    jobKey: data.GITHUB_JOB,
    runnerName: data.RUNNER_NAME,
    /** The dispatch inputs, as the strings that a dispatch must send. */
    inputs: mapValues(omitBy(given ?? {}, isNull), String),
  };
}

/** Events whose runs may execute code that nobody merged. */
export function isUnreviewed(eventName: string): boolean {
  return /^(pull_request|merge_group)/.test(eventName);
}

export function checkRolloutIsPossible({ serverUrl, event: eventName }: Context): void {
  const { hostname } = new URL(serverUrl);
  if (!/^github\.com$|\.ghe\.com$|\.localhost$/i.test(hostname)) {
    throw new Failure(
      'preflight-failed',
      `${hostname} is a GitHub Enterprise Server, where GitHub's artifact library does not work, so no checkpoint could be saved. Nothing was changed. Only command: plan works here.`,
    );
  }
  if (isUnreviewed(eventName)) {
    throw new Failure(
      'preflight-failed',
      `A ${eventName} run cannot take part in a rollout. Use command: plan here, and apply on push or workflow_dispatch.`,
    );
  }
}

/** Why a preview cannot be made in this run, if GitHub keeps the repository's secrets from it. */
export function whyNoPreview({ event: eventName, isFromFork, actor }: Context): string | undefined {
  if (!/^pull_request(_review(_comment)?)?$/.test(eventName)) return undefined;
  const skipped = "The preview was skipped, as GitHub keeps the repository's secrets from";
  if (isFromFork) {
    return `${skipped} a fork's pull request. To see the plan, review the change and push it to a branch of this repository.`;
  }
  return actor === 'dependabot[bot]'
    ? `${skipped} a run that Dependabot started. To see the plan, review the change and push a commit to its branch.`
    : undefined;
}

/** Windows has no signal that would stop Terraform with its state saved and its lock released. */
export function checkSystem(env: Environment, command: string): void {
  // These two start no program.
  if (env.RUNNER_OS !== 'Windows' || command === 'status' || command === 'pause') return;
  throw new Failure(
    'preflight-failed',
    'This is a Windows runner, where the action could not stop Terraform or a hook safely. Nothing was changed. Run the job on Linux, as with runs-on: ubuntu-latest.',
  );
}
