import { hash } from 'node:crypto';
import { parse } from 'yaml';
import { z } from 'zod';
import { COMMANDS } from '../rollout/model/run.js';
import type { GitHubApi } from './api.js';
import { contentsReply } from './replies.js';

const DEFAULT_TIMEOUT_MINUTES = 360;

const input = z.object({
  required: z.unknown().optional(),
  default: z.unknown().optional(),
  options: z.array(z.coerce.string()).optional().catch(undefined),
});
const trigger = z.object({ inputs: z.record(z.string(), input.nullable()).nullish() });
const concurrency = z
  .object({ queue: z.unknown().optional(), 'cancel-in-progress': z.unknown().optional() })
  .catch({});

const workflowSchema = z.object({
  // A list or a name gives neither inputs nor a schedule.
  on: z.record(z.string(), z.unknown()).catch({}),
  concurrency: concurrency.optional(),
  jobs: z
    .record(
      z.string(),
      z.object({
        uses: z.string().optional(),
        environment: z.unknown().optional(),
        'timeout-minutes': z.number().nullable().default(DEFAULT_TIMEOUT_MINUTES).catch(null),
        concurrency: concurrency.optional(),
      }),
    )
    .catch({}),
});

export type WorkflowFile = NonNullable<Awaited<ReturnType<typeof readWorkflowFile>>>;

/** Read through the API, since the job may have checked out something else, or nothing. */
export async function readWorkflowFile(api: GitHubApi, workflow: string, signal?: AbortSignal) {
  if (!workflow) return undefined;
  const { sha, jobKey, inputs: given } = api.context;
  const path = `.github/workflows/${workflow}`;
  const content = await api.call(
    api.rest.repos.getContent,
    { path, ref: sha },
    contentsReply,
    signal,
  );
  const text = Buffer.from(content ?? '', 'base64').toString();
  const parsed = workflowSchema.safeParse(parse(text, { logLevel: 'silent' })).data;
  if (!parsed) return undefined;

  const { on, jobs } = parsed;
  const job = jobs[jobKey];
  // Inside a reusable workflow, the job's key is not one of this file's.
  const own = job ? [job] : Object.values(jobs).filter(({ uses }) => uses);
  const groups = [parsed, ...own]
    .map((scope) => scope.concurrency)
    .filter((group) => group !== undefined);
  const minutes = job?.uses ? null : job?.['timeout-minutes'];
  const inputs = trigger.safeParse(on.workflow_dispatch).data?.inputs ?? {};
  const isNeutral = (value: string) => ['', ...COMMANDS].includes(value.trim().toLowerCase());
  const chosen = Object.entries(given)
    .filter(([name, value]) => name !== 'rollout' && !isNeutral(value))
    .filter(([name, value]) => name !== 'command' || value.trim().toLowerCase() !== 'auto')
    .sort();
  return {
    inputs,
    /** Runs that share it fill in the job's commands alike, but for values such as a step's output. */
    definition: hash('sha256', JSON.stringify([text, jobKey, chosen])).slice(0, 16),
    jobHasEnvironment: Boolean(job?.environment),
    /** It names the action, or has the input that a follow-up needs. */
    mayRunThisAction: 'rollout' in inputs || /rolling-upgrade/i.test(text),
    hasSchedule: 'schedule' in on,
    /** A newcomer to the concurrency group cancels the run that was waiting in it. */
    displacesPending: groups.some((group) => group.queue !== 'max'),
    cancelsInProgress: groups.some((group) => group['cancel-in-progress'] === true),
    /** This job's `timeout-minutes`, unless that is an expression or lies in a reusable workflow. */
    timeout: minutes ? minutes * 60_000 : undefined,
  };
}
