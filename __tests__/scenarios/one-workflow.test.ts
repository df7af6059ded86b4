import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { MINUTE } from '../sim/clock.js';
import {
  expectChainToComplete,
  expectEachOnce,
  expectFailure,
  expectUpgraded,
  statusesOf,
  workerWrites,
} from '../support/expectations.js';
import { interceptGitHub } from '../support/github-faults.js';
import { playing, SHIPPED, workflowText } from '../support/shipped-workflow.js';

/** The README's workflow, after `edit` has changed it. */
function readme(edit?, spec = {}) {
  const workflow = parse(workflowText('README.md'));
  edit?.(workflow.on.workflow_dispatch.inputs, workflow);
  return playing(stringify(workflow), { upgrade: spec });
}

const freeText = (inputs) => (inputs.command = {});

const start = (github, event, more = {}) =>
  github.duplicate({ workflow: github.workflow(SHIPPED), event, branch: 'main', ...more });

const untilRolling = (world) => world.until(() => workerWrites(world.cloud).length > 0);

function expectUntouched({ world, cluster }) {
  expect([world.cloud.writes, cluster.terraform.applied]).toEqual([[], []]);
}

describe('command: auto', () => {
  test.each([
    ['pull_request', 'planned'],
    ['pull_request_target', 'planned'],
    ['pull_request_review', 'planned'],
    ['merge_group', 'planned'],
    ['schedule', 'idle'],
    ['issue_comment', 'failed'],
    ['workflow_run', 'failed'],
    ['create', 'failed'],
  ])('changes nothing on %s', async (event, status) => {
    const setting = readme();
    const [job] = await setting.world.settle(() => start(setting.github, event));
    expect(job.outputs.status, job.log).toBe(status);
    if (status === 'failed') expectFailure(job, 'invalid-input', `not apply on the ${event} event`);
    expectUntouched(setting);
  });

  test.each([
    ['repository_dispatch', {}],
    ['workflow_dispatch', {}],
    ['workflow_dispatch', { command: '' }],
    ['workflow_dispatch', { command: 'Auto' }],
  ])('applies on %s with %o', async (event, inputs) => {
    const { world, github, cluster } = readme(freeText);
    expectChainToComplete(await world.settle(() => start(github, event, { inputs })));
    expectUpgraded(cluster, '1.32');
  });

  test.each([{ command: ' Plan ' }, { Command: 'plan' }])('previews for %o', async (inputs) => {
    const { world, github } = readme(freeText);
    const jobs = await world.settle(() => start(github, 'workflow_dispatch', { inputs }));
    expect(statusesOf(jobs)).toEqual(['planned']);
  });

  test('refuses a misspelt command', async () => {
    const setting = readme(freeText);
    const [job] = await setting.byHand('puase');
    expectFailure(job, 'invalid-input', /command input is "puase", but must be one of plan, apply/);
    expectUntouched(setting);
  });

  test('reports invalid inputs under the command of the event', async () => {
    const { world, github, byHand } = readme();
    world.inputs.canary = 'one';
    const pull = github.openPull();
    await world.settle(() => github.updatePull(pull, SHIPPED));
    expect(pull.comments.map(({ body }) => body)).toEqual([expect.stringContaining('canary is')]);
    const [{ outputs, conclusion }] = await byHand('status');
    expect([outputs.status, conclusion]).toEqual(['failed', 'success']);
  });
});

describe('the follow-up of a push', () => {
  test("is no preview where that is the menu's default", async () => {
    const { world } = readme((inputs) => (inputs.command.default = 'plan'));
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(jobs.length).toBeGreaterThan(1);
  });

  test('is none either if the file could not be read when the run began', async () => {
    const { world, github } = readme((inputs) => (inputs.command.default = 'plan'));
    interceptGitHub(world, ({ request, job }, deliver) =>
      request?.url.includes('/contents/') && world.clock.now() < job.startedAt + MINUTE / 2
        ? Response.json({ message: 'Not Found' }, { status: 404 })
        : deliver(),
    );
    expectChainToComplete(await world.settle());
    expect(github.dispatches[0].inputs.command).toBe('apply');
  });

  test.each([
    ['there is no menu', (inputs) => delete inputs.command],
    ['the menu needs a choice', (inputs) => (inputs.command.required = true)],
    ['the menu has capitals', (inputs) => (inputs.command.options = ['Plan', 'Apply'])],
  ])('is accepted where %s', async (_, edit) => {
    expectChainToComplete(await readme(edit).world.settle());
  });

  test('that the menu would refuse stops the rollout before it begins', async () => {
    const setting = readme((inputs) => (inputs.command.options = ['pause', 'resume']));
    const [job] = await setting.world.settle();
    expectFailure(job, 'preflight-failed', /Add apply to the options of its input "command"/);
    expectUntouched(setting);
  });
});

describe("the README's workflow", () => {
  test('answers previews and status while a run works, and that run keeps its time', async () => {
    const { world, github, cluster } = readme();
    const jobs = await world.settle(async () => {
      github.push();
      await world.clock.sleep(5 * MINUTE);
      github.updatePull(github.openPull(), SHIPPED);
      for (const command of ['plan', 'status']) github.dispatch(SHIPPED, { command });
      github.schedule(SHIPPED);
    });
    expect(statusesOf(jobs.slice(0, 3)).sort()).toEqual(['in-progress', 'planned', 'planned']);
    const [first, scheduled, ...rest] = jobs.slice(3);
    expect(first.endedAt - first.startedAt).toBeGreaterThan(45 * MINUTE);
    expect([scheduled.run.event, scheduled.outputs.status]).toEqual(['schedule', 'idle']);
    expectChainToComplete([first, ...rest]);
    expectEachOnce(world.cloud, cluster.ids);
  });

  test.each([
    ['pause', 'paused', 'resume'],
    ['abandon', 'abandoned', 'apply'],
    ['a cancel', 'paused', 'resume'],
  ])('lets %s through to a run that works', async (command, status, next) => {
    const { world, github, cluster, byHand, onSchedule } = readme(undefined, { zones: 2 });
    const jobs = await world.settle(async () => {
      github.push();
      await untilRolling(world);
      if (command === 'a cancel') github.cancel(github.runs.at(-1));
      else github.dispatch(SHIPPED, { command });
    });
    expect(jobs.at(-1).outputs.status).toBe(status);
    expect(statusesOf(await onSchedule())).toEqual(['idle']);
    expect(workerWrites(world.cloud)).toHaveLength(1);
    expectChainToComplete(await byHand(next));
    expectEachOnce(world.cloud, cluster.ids);
  });

  test('recovers a dead run by its schedule, and takes no cancelled preview for a pause', async () => {
    const { world, github, cluster, onSchedule } = readme();
    world.executor.crashAfter(({ job }) => job.run.event === 'workflow_dispatch');
    await world.settle();
    // A fork's branch may be called main too.
    await world.settle(() => github.cancel(start(github, 'pull_request', { fork: true })));
    expectChainToComplete(await onSchedule());
    expectEachOnce(world.cloud, cluster.ids);
  });

  test('keeps a roll of workers from Terraform through a recovery and its follow-ups', async () => {
    const yaml = workflowText('README.md');
    const spec = { workers: '1.30', pools: [{ name: 'default', perZone: 4 }] };
    const { world, cluster, byHand, onSchedule } = playing(yaml, { upgrade: spec });
    world.executor.crashAfter(({ label }) => label.includes('replaceWorker'));
    await byHand('workers');
    const jobs = await onSchedule();
    expectChainToComplete(jobs);
    expect(jobs.length).toBeGreaterThan(1);
    expectUpgraded(cluster, '1.31');
  });
});

describe('auto in the reusable workflow, with an environment', () => {
  function reusable() {
    const workflow = parse(workflowText('examples/reusable.yml'));
    workflow.on.workflow_dispatch.inputs.command = {};
    return playing(stringify(workflow), { 'upgrade / upgrade': {} });
  }
  const approvals = (jobs) => jobs.filter(({ key }) => key === 'approve').length;

  test.each([
    ...['pull_request', 'pull_request_target', 'merge_group', 'schedule'].map((one) => [one, {}]),
    ...['plan', 'Status', 'pause', 'abandon'].map((command) => ['workflow_dispatch', { command }]),
    ['workflow_dispatch', { COMMAND: 'plan' }],
  ])('%s with %o asks nobody, and changes nothing', async (event, inputs) => {
    const setting = reusable();
    const jobs = await setting.world.settle(() => start(setting.github, event, { inputs }));
    expect(jobs.map(({ key, conclusion }) => `${key} ${conclusion}`)).toEqual(['upgrade success']);
    expectUntouched(setting);
  });

  test.each([
    ['push', {}],
    ['repository_dispatch', { command: 'plan' }],
    ...['', 'auto', 'workers', 'resume', 'continue'].map((command) => [
      'workflow_dispatch',
      { command },
    ]),
  ])('%s with %o asks once', async (event, inputs) => {
    const { world, github } = reusable();
    const jobs = await world.settle(() => start(github, event, { inputs }));
    expect([jobs[1].key, approvals(jobs)]).toEqual(['approve', 1]);
  });

  test('a recovery and its follow-ups ask nobody again', async () => {
    const { world, cluster, onSchedule } = reusable();
    world.executor.crashAfter(({ label }) => label.includes('-open'));
    await world.settle();
    const jobs = await onSchedule();
    expect([jobs.some(({ key }) => key === 'gate'), approvals(jobs)]).toEqual([true, 0]);
    expectUpgraded(cluster, '1.32');
  });

  test('a rollout whose name has a * is approved once, like any other', async () => {
    const { world, cluster } = reusable();
    world.inputs['rollout-name'] = 'prod*';
    expect(approvals(await world.settle())).toBe(1);
    expectUpgraded(cluster, '1.32');
  });
});
