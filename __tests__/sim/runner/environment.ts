import { inputVariables } from './action.js';

// Names are those of GitHubContext.cs, JobRunner.cs and NodeScriptActionHandler.cs in actions/runner.

/** The variables of a job that do not depend on the machine it runs on. */
export function runVariables({ repository }, job, origin) {
  const { run } = job;
  const isPull = run.event === 'pull_request' && run.pull !== undefined;
  const refName = isPull ? `${run.pull}/merge` : run.branch;
  const ref = `refs/${isPull ? 'pull' : 'heads'}/${refName}`;
  return {
    GITHUB_ACTOR: run.actor,
    GITHUB_TRIGGERING_ACTOR: run.triggeringActor,
    GITHUB_API_URL: origin,
    GITHUB_GRAPHQL_URL: `${origin}/graphql`,
    // @actions/artifact takes any host but github.com, *.ghe.com and *.localhost for GHES.
    GITHUB_SERVER_URL: new URL(repository.url).origin,
    GITHUB_EVENT_NAME: run.event,
    GITHUB_REF: ref,
    GITHUB_REF_NAME: refName,
    GITHUB_REF_TYPE: 'branch',
    GITHUB_SHA: run.sha,
    GITHUB_REPOSITORY: repository.fullName,
    GITHUB_REPOSITORY_ID: `${repository.id}`,
    GITHUB_REPOSITORY_OWNER: repository.owner,
    GITHUB_RETENTION_DAYS: '90',
    GITHUB_RUN_ID: `${run.id}`,
    GITHUB_RUN_NUMBER: `${run.number}`,
    GITHUB_RUN_ATTEMPT: `${job.attempt}`,
    GITHUB_WORKFLOW: run.definition.name,
    GITHUB_WORKFLOW_REF: `${repository.fullName}/${run.workflow.path}@${ref}`,
    GITHUB_WORKFLOW_SHA: run.sha,
    ACTIONS_RESULTS_URL: `${origin}/`,
    ACTIONS_RUNTIME_TOKEN: job.runtimeToken,
  };
}

export function jobEnvironment({ github, job, disk, executor, inputs, env }) {
  const context = {
    github: { token: job.token },
    job: { check_run_id: github.switches.checkRunIdEmpty ? '' : job.id },
  };
  return {
    ...runVariables(github, job, executor.origin),
    CI: 'true',
    HOME: disk.home,
    PATH: executor.path,
    GITHUB_ACTIONS: 'true',
    GITHUB_ACTION: '__self',
    GITHUB_JOB: job.key,
    GITHUB_EVENT_PATH: disk.eventPath,
    GITHUB_WORKSPACE: disk.workspace,
    RUNNER_NAME: job.runnerName,
    RUNNER_OS: 'Linux',
    RUNNER_ARCH: 'X64',
    RUNNER_ENVIRONMENT: 'github-hosted',
    RUNNER_TEMP: disk.temp,
    ...env,
    ...inputVariables(executor.action, inputs, context),
  };
}

export function eventPayload({ repository }, run) {
  const ref = `refs/heads/${run.branch}`;
  const { parent, message } = repository.resolve(run.sha);
  const details = {
    push: { ref, before: parent?.sha, after: run.sha, head_commit: { id: run.sha, message } },
    workflow_dispatch: {
      ref,
      workflow: run.workflow.path,
      inputs: Object.keys(run.inputs).length > 0 ? run.inputs : null,
    },
    pull_request: {
      number: run.pull,
      pull_request: {
        number: run.pull,
        head: { repo: { full_name: run.fork ? `fork/${repository.name}` : repository.fullName } },
      },
    },
    schedule: { schedule: run.definition.triggers.schedule?.[0]?.cron },
  };
  return {
    ...details[run.event],
    sender: { login: run.actor },
    repository: {
      id: repository.id,
      name: repository.name,
      full_name: repository.fullName,
      owner: { login: repository.owner },
      default_branch: repository.defaultBranch,
    },
  };
}
