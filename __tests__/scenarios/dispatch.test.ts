import { describe, expect, test } from 'vitest';
import { MINUTE } from '../sim/clock.js';
import { TerraformStandIn } from '../sim/terraform/index.js';
import { duplicateDispatches } from '../support/duplicate-dispatches.js';
import {
  expectChainToComplete,
  expectEachOnce,
  expectFailure,
  expectUpgraded,
  statusesOf,
} from '../support/expectations.js';
import { onRealDispatch } from '../support/github-faults.js';
import { upgrading } from '../support/upgrading.js';
import { WORKFLOW } from '../support/workflow.js';
import { World } from '../support/world.js';

const inputs = { 'poll-interval': '3m' };
const rollout = { required: false };
const on = (dispatchInputs) => ({ push: null, workflow_dispatch: { inputs: dispatchInputs } });
const UNTITLED = { 'run-name': undefined };

describe('a workflow that could not dispatch itself is found before any write', () => {
  test.each([
    ['no trigger', { on: 'push' }, /workflow_dispatch:\n {4}inputs:\n {6}rollout:/],
    ['no rollout input', { on: on({ other: {} }) }, /inputs:\n {6}rollout:/],
    ['a required input', { on: on({ rollout, env: { required: true } }) }, /"env" is required/],
    ['no permission', { permissions: { contents: 'read', actions: 'read' } }, /actions: write/],
    ['no read permission', { permissions: { contents: 'read' } }, /actions: write/],
    ['no contents permission', { permissions: { actions: 'write' } }, /contents: read/],
    [
      'cancel-in-progress',
      { concurrency: { group: 'g', 'cancel-in-progress': true } },
      /queue: max/,
    ],
  ])('%s', async (_, workflow, remedy) => {
    const world = new World({ workflow });
    world.addUpgrade();
    world.terraform.add('dns_record.www', {});
    expectFailure((await world.settle())[0], 'preflight-failed', remedy);
    expect([world.cloud.writes, world.terraform.applied]).toEqual([[], []]);
  });

  test('GitHub Enterprise Server, where only a plan works', async () => {
    const world = new World();
    world.addUpgrade();
    world.env.GITHUB_SERVER_URL = 'https://git.example.invalid';
    expectFailure((await world.settle())[0], 'preflight-failed', /Enterprise Server/);
    expect(world.terraform.calls).toEqual([]);
    expect(statusesOf(await world.byHand('plan'))).toEqual(['planned']);
  });
});

test('the follow-up gets the inputs of the first run, all as strings', async () => {
  const declared = { rollout, dry: { type: 'boolean' }, size: { type: 'number' }, note: {} };
  const world = new World({ inputs, workflow: { on: on(declared) } });
  world.addUpgrade();
  const given = { dry: 'true', size: '3', note: 'a "b"\n$c' };
  expectChainToComplete(await world.settle(() => world.github.dispatch(WORKFLOW, given)));
  expect(world.github.dispatches[0].inputs).toEqual({
    ...given,
    rollout: expect.stringMatching(/^9001\.1-2-\w{40}\+\w{12}\.1$/),
  });
});

test('a dispatch that keeps failing fails the job, and the watchdog carries on', async () => {
  const world = new World({ inputs });
  const cluster = world.addUpgrade();
  onRealDispatch(world, 'error before', 5);
  const [job] = await world.settle();
  expectFailure(job, 'retrigger-failed', /start the workflow by hand/);
  expect(job.outputs).toMatchObject({ step: '1', 'workers-total': '6' });
  expect(job.endedAt - job.startedAt).toBeLessThan(55 * MINUTE);
  expectChainToComplete(await world.watchdog());
  expectEachOnce(world.cloud, cluster.ids);
});

describe('time', () => {
  const longest = (jobs) => Math.max(...jobs.map((job) => job.endedAt - job.startedAt));

  test.each([false, true])(
    "counts from the job's start (no job id: %s)",
    async (checkRunIdEmpty) => {
      const world = new World({
        inputs,
        jobs: [{ setupTime: 25 * MINUTE }],
        github: { switches: { checkRunIdEmpty } },
      });
      world.addUpgrade();
      const jobs = await world.settle();
      expectChainToComplete(jobs);
      expect(longest(jobs)).toBeLessThan(55 * MINUTE);
    },
  );

  test.each([
    ['the runtime token', { jobs: [{ timeout: 30 * MINUTE }] }],
    [
      'the workflow file',
      {
        workflow: { jobs: { upgrade: { 'timeout-minutes': 30 } } },
        github: { switches: { tokenHidesTimeout: true } },
      },
    ],
  ])("is shortened to the job's timeout, as read from %s", async (_, options) => {
    const world = new World({ inputs: { ...inputs, 'time-budget': '' }, ...options });
    world.addUpgrade();
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(longest(jobs)).toBeLessThan(30 * MINUTE);
  });

  test.each([{ group: 'g', queue: 'max' }, { group: 'g' }, undefined])(
    'is handed over early to an urgent merge, with concurrency %o',
    async (concurrency) => {
      const world = new World({ inputs, workflow: { concurrency } });
      const cluster = world.addUpgrade();
      let mergedAt;
      const jobs = await world.settle(async () => {
        world.github.push();
        await world.clock.sleep(75 * MINUTE);
        world.terraform.add('dns_record.urgent', {});
        mergedAt = world.clock.now();
        world.github.push();
      });
      const apply = world.terraform.calls.find(({ command }) => command === 'apply');
      expect(apply.at - mergedAt).toBeLessThan(10 * MINUTE);
      expect(world.terraform.applied[0]).toEqual(['dns_record.urgent']);
      expect(statusesOf(jobs).filter((status) => status === 'complete')).toHaveLength(1);
      expect(world.github.runs.map(({ conclusion }) => conclusion)).not.toContain('cancelled');
      expectEachOnce(world.cloud, cluster.ids);
    },
  );
});

describe('several rollouts in one workflow', () => {
  function several(names, jobOf, workflow = {}) {
    const jobs = names.map((name) => ({ name, inputs: { 'rollout-name': name }, ...jobOf(name) }));
    const world = new World({ inputs: { 'poll-interval': '3m' }, jobs, workflow });
    const states = new Map(names.map((name) => [name, new TerraformStandIn(world)]));
    world.programsOf = (job) => ({ terraform: states.get(job.name) });
    const clusters = names.map((name) => {
      const cluster = world.addUpgrade({ name, terraform: states.get(name) });
      return Object.assign(cluster, { job: name });
    });
    return { world, clusters };
  }

  test.each([{}, UNTITLED])(
    'a matrix of ten makes one follow-up a step, with %o',
    async (workflow) => {
      const names = Array.from({ length: 10 }, (_, index) => `cluster${index}`);
      const { world, clusters } = several(names, () => ({}), workflow);
      const jobs = await world.settle();
      const tokens = world.github.dispatches.map(
        (dispatch) => dispatch.inputs.rollout.split('-')[1],
      );
      expect(tokens).toEqual(world.github.runs.slice(1).map((_, index) => `${index + 2}`));
      expect(statusesOf(jobs.slice(-10))).toEqual(names.map(() => 'complete'));
      expect(statusesOf(jobs)).not.toContain('superseded');
      expectEachOnce(
        world.cloud,
        clusters.flatMap(({ ids }) => ids),
      );
    },
  );

  test('if the job that was to dispatch dies, another does it', async () => {
    const { world, clusters } = several(['a', 'b'], () => ({}));
    world.executor.crashAfter(({ label }) => label.includes('rolling-upgrade-next'));
    await world.settle();
    for (const cluster of clusters) expectUpgraded(cluster, '1.32');
  });

  test("production goes on when a later merge takes over only staging's chain", async () => {
    const isTurn = (needs, { run }) =>
      needs.staging.outputs.status === 'complete' && (run.id === 9001 || run.event !== 'push');
    const { world, clusters } = several(['staging', 'production'], (name) =>
      name === 'production' ? { needs: 'staging', if: isTurn } : {},
    );
    await world.settle(async () => {
      world.github.push();
      await world.until(() => clusters[1].down().length > 0);
      world.github.push();
    });
    expectUpgraded(clusters[1], '1.32');
  });

  test('production starts its own rollout once staging is complete', async () => {
    const gate = { needs: 'staging', if: (needs) => needs.staging.outputs.status === 'complete' };
    const { world, clusters } = several(['staging', 'production'], (name) =>
      name === 'production' ? gate : {},
    );
    const jobs = await world.settle();
    const owners = world.cloud.writes.map(({ cluster }) =>
      clusters.findIndex(({ id }) => id === cluster),
    );
    expect(owners).toEqual([...owners].sort());
    expect(jobs.slice(-2).map((job) => [job.name, job.outputs.status])).toEqual([
      ['staging', 'complete'],
      ['production', 'complete'],
    ]);
    expect(jobs.at(-2).endedAt - jobs.at(-2).startedAt).toBeLessThan(MINUTE);
    expectEachOnce(
      world.cloud,
      clusters.flatMap(({ ids }) => ids),
    );
  });
});

test('a duplicate ends as superseded where no follow-up can be recognised', async () => {
  const { world } = upgrading({
    workflow: { 'run-name': undefined },
    github: { switches: { followUpKeepsActor: true } },
  });
  duplicateDispatches(world, () => world.github.dispatches.length === 1);
  const jobs = await world.settle();
  const worked = jobs.filter(({ outputs }) => outputs.status !== 'superseded');
  expect([jobs[2].outputs.status, jobs.length - worked.length]).toEqual(['superseded', 1]);
  expectChainToComplete(worked);
});
