import { Failure } from '../rollout/model/failure.js';
import { describeReply, PERMISSIONS, type GitHubApi } from './api.js';
import { findCommandInput } from './auto-command.js';
import type { Connection } from './connect.js';
import { workflowReply } from './replies.js';
import { readWorkflowFile, type WorkflowFile } from './workflow-file.js';

const TRIGGER = `on:
  workflow_dispatch:
    inputs:
      rollout:
        description: Set by the action. Leave empty.
        required: false`;

/** Throws, with the remedy, unless the workflow could dispatch itself. It starts no run. */
export async function checkDispatch(github: Connection, signal: AbortSignal) {
  const { api, context } = github;
  const file = github.file ?? (await readWorkflowFile(api, context.workflow, signal));
  const fault =
    (await findWorkflowFault(api, signal)) ??
    findFileFault(file, github) ??
    (await findPermissionFault(api, signal));
  if (!fault) return;
  throw new Failure(
    'preflight-failed',
    `The upgrade was not started, because ${context.workflow || 'this workflow'} could not dispatch itself to carry on. ${fault}\nOr set continue-by to schedule or manual.`,
  );
}

/**
 * All but the token. A push or a schedule has no inputs to pass on, so under `command: auto` its
 * follow-up would run the menu's default, which may be `plan`. With a token, `apply` only carries on.
 */
export function followUpInputs({ context, isAuto }: Connection, file: WorkflowFile | undefined) {
  const menu = findCommandInput(file?.inputs ?? {});
  if (!isAuto || !menu || context.event === 'workflow_dispatch') return context.inputs;
  const options = file?.inputs[menu]?.options;
  return { [menu]: options?.find((option) => option.toLowerCase() === 'apply') ?? 'apply' };
}

async function findWorkflowFault(api: GitHubApi, signal: AbortSignal) {
  const { context } = api;
  if (!context.workflow) return 'GITHUB_WORKFLOW_REF does not name it.';
  const query = { workflow_id: context.workflow };
  const workflow = await api.call(api.rest.actions.getWorkflow, query, workflowReply, signal);
  if (!workflow) return 'GitHub does not know it. Merge the file into the default branch.';
  return workflow.state === 'active' ? undefined : 'It is disabled. Enable it in the Actions tab.';
}

function findFileFault(file: WorkflowFile | undefined, github: Connection): string | undefined {
  if (!file) return `Its file could not be read. Add:\n${PERMISSIONS}`;
  if (!('rollout' in file.inputs)) return `Add this trigger and input:\n${TRIGGER}`;
  if (file.cancelsInProgress) {
    return 'With cancel-in-progress, each follow-up would cancel the run that starts it. Replace that line with:\n  queue: max';
  }
  const given = followUpInputs(github, file);
  for (const [name, value] of Object.entries(given)) {
    const isOffered = name in github.context.inputs || file.inputs[name]?.options?.includes(value);
    if (isOffered === false) return `Add ${value} to the options of its input "${name}".`;
  }
  const [required] =
    Object.entries(file.inputs).find(
      ([name, input]) =>
        name !== 'rollout' &&
        input?.required === true &&
        input.default === undefined &&
        !given[name],
    ) ?? [];
  return (
    required &&
    `Its input "${required}" is required, and this run has no value for it. Give it a default.`
  );
}

/**
 * No API shows a token's permissions, so this tries a dispatch. A well-formed ref that does not exist gets 422,
 * "No ref found". The run's id keeps anybody from having made that branch beforehand.
 */
function findPermissionFault(api: GitHubApi, signal: AbortSignal) {
  const { workflow, runId, sha } = api.context;
  const body = { workflow_id: workflow, ref: `rolling-upgrade-permission-check-${runId}-${sha}` };
  const request = api.request(api.rest.actions.createWorkflowDispatch, body);
  return api.repeat(request, signal, (reply) =>
    [401, 403, 404].includes(reply.status)
      ? `GitHub answers ${describeReply(reply)}. Add:\n${PERMISSIONS}`
      : undefined,
  );
}
