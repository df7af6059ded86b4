import { describe, expect, test } from 'vitest';
import { MINUTE } from '../sim/clock.js';
import {
  expectChainToComplete,
  expectEachOnce,
  expectFailure,
  expectUpgraded,
  statusesOf,
  workerWrites,
} from '../support/expectations.js';
import { upgrading } from '../support/upgrading.js';
import { WORKFLOW } from '../support/workflow.js';

const CONTROL = 'control.yml';

/** Starts a rollout and, in mid-roll, runs `command` from a workflow outside its queue. */
async function interrupt(command, options, spec) {
  const setting = upgrading(options, spec);
  const { world, github } = setting;
  world.addWorkflow(CONTROL, {
    concurrency: undefined,
    on: { workflow_dispatch: { inputs: { command: {} } } },
  });
  const jobs = await world.settle(async () => {
    github.push();
    await world.until(() => workerWrites(world.cloud).length >= 2);
    github.dispatch(CONTROL, { command });
  });
  return { ...setting, jobs, control: jobs.find(({ run }) => run.workflow.file === CONTROL) };
}

describe('pause', () => {
  test('stops new starts within a minute, until resume', async () => {
    const inputs = { 'poll-interval': '15s', 'one-zone-at-a-time': 'false' };
    const { world, cluster, jobs, control } = await interrupt(
      'pause',
      { inputs },
      { pools: [{ name: 'default', perZone: 10 }] },
    );
    expect(statusesOf(jobs.slice(-2))).toEqual(['paused', 'paused']);
    expect(world.cloud.writes.at(-1).at).toBeLessThan(control.endedAt + MINUTE);
    expect(statusesOf(await world.byHand('status'))).toEqual(['paused']);
    expect(statusesOf(await world.watchdog())).toEqual(['idle']);

    world.inputs['poll-interval'] = '2m';
    expectChainToComplete(await world.byHand('resume'));
    expectEachOnce(world.cloud, cluster.ids);
  });

  test("lets a merge's quick changes in, and stays", async () => {
    const { world } = await interrupt('pause');
    const writes = world.cloud.writes.length;
    world.terraform.add('dns_record.urgent', {});
    expect(statusesOf(await world.settle())).toEqual(['paused']);
    expect(world.terraform.applied).toEqual([['dns_record.urgent']]);
    expect(world.cloud.writes).toHaveLength(writes);
  });

  test('outlives the loss of the checkpoints', async () => {
    const { world, github } = await interrupt('pause');
    github.loseArtifacts(({ name }) => !name.endsWith('-control'));
    expect(statusesOf(await world.settle())).toEqual(['paused']);
    expectChainToComplete(await world.byHand('resume'));
  });
});

test('abandon closes the rollout, and the next merge starts a new one', async () => {
  const { world, cluster, jobs } = await interrupt('abandon');
  expect(statusesOf(jobs.slice(-2))).toEqual(['abandoned', 'abandoned']);
  expect(statusesOf(await world.watchdog())).toEqual(['idle']);
  expect(statusesOf(await world.byHand('resume'))).toEqual(['idle']);
  const next = await world.settle();
  expectChainToComplete(next);
  expect(next[0].outputs.step).toBe('1');
  expectEachOnce(world.cloud, cluster.ids);
});

test.each(['continue', 'status', 'pause', 'resume', 'abandon'])(
  '%s with no rollout is idle, without Terraform or the cloud',
  async (command) => {
    const { world } = upgrading();
    expect(statusesOf(await world.byHand(command))).toEqual(['idle']);
    expect([world.terraform.calls, world.cloud.tokens, world.github.artifacts.all]).toEqual([
      [],
      [],
      [],
    ]);
  },
);

test('continue leaves a living chain alone', async () => {
  const { world, cluster, control } = await interrupt('continue');
  expect(control.outputs.status).toBe('idle');
  expectEachOnce(world.cloud, cluster.ids);
});

test('workers rolls, and never plans or applies', async () => {
  const { world, cluster, terraform } = upgrading({}, { workers: '1.30' });
  expectChainToComplete(await world.byHand('workers'));
  expectUpgraded(cluster, '1.31');
  const commands = new Set(terraform.calls.map(({ command }) => command));
  expect(commands).toEqual(new Set(['version', 'init', 'state pull']));
});

test('the watchdog keeps a rollout of workers away from Terraform too', async () => {
  const { world, cluster, terraform } = upgrading({}, { workers: '1.30' });
  world.executor.crashAfter(({ label }) => label.includes('replaceWorker'));
  await world.byHand('workers');
  expectChainToComplete(await world.watchdog());
  expectUpgraded(cluster, '1.31');
  expect(terraform.calls.map(({ command }) => command)).not.toContain('plan');
});

test('status reports a failure without failing', async () => {
  const { world, cluster } = upgrading();
  cluster.spoilUpgrade('fail');
  await world.settle();
  const [job] = await world.byHand('status');
  expect(job.outputs).toMatchObject({
    status: 'failed',
    'failure-reason': 'worker-failed',
    'workers-total': '6',
  });
  expect(job.conclusion).toBe('success');
});

describe('approved, from status', () => {
  async function ask(change) {
    const { world, github } = upgrading();
    world.executor.crashAfter(({ job }) => job.run.id === 9002);
    await world.settle();
    const inputs = { rollout: github.runs[1].inputs.rollout };
    change?.(world, inputs);
    return (await world.byHand('status', inputs))[0].outputs.approved;
  }

  test('is true for the next link of an approved rollout', async () => {
    expect(await ask()).toBe('true');
  });

  test.each([
    ['no token', (_, inputs) => delete inputs.rollout],
    ['an invented token', (_, inputs) => (inputs.rollout = inputs.rollout.replace('9001', '9999'))],
    ['a copied token with other variables', (world) => (world.inputs.variables = 'size = 0')],
    ['a copied token with a wider budget', (world) => (world.inputs['max-unavailable'] = '100%')],
    [
      'a copied token with another environment',
      (world) => (world.env.ROLLOUT_SETTINGS = 'TF_VAR_size=0'),
    ],
    ['a token without a checkpoint', (world) => world.github.loseArtifacts()],
  ])('is false for %s', async (_, change) => {
    expect(await ask(change)).toBe('false');
  });
});

test('continue with a token and no checkpoint fails aloud', async () => {
  const { world, github } = upgrading();
  const rollout = `9000.1-2-${github.repository.head()}`;
  expectFailure((await world.byHand('continue', { rollout }))[0], 'github-error', /is gone/);
});

describe('continue-by', () => {
  const workflow = { permissions: { contents: 'read', actions: 'read' } };

  test('schedule starts what is safe and leaves at once', async () => {
    const { world, cluster } = upgrading({
      workflow,
      inputs: { 'continue-by': 'schedule', 'max-steps': '7' },
    });
    await world.settle();
    while (world.jobs.at(-1).outputs.status === 'waiting') {
      await world.settle(() => world.clock.sleep(10 * MINUTE));
      await world.watchdog();
    }
    expect(world.jobs.at(-1).outputs.status).toBe('complete');
    expect(world.jobs.length).toBeGreaterThan(7);
    expect(Math.max(...world.jobs.slice(1).map((job) => job.endedAt - job.startedAt))).toBeLessThan(
      1.5 * MINUTE,
    );
    expectEachOnce(world.cloud, cluster.ids);
  });

  test('manual uses the budget and leaves', async () => {
    const { world, github } = upgrading({ workflow, inputs: { 'continue-by': 'manual' } });
    const jobs = await world.settle(() => github.dispatch(WORKFLOW));
    expect(statusesOf(jobs)).toEqual(['waiting']);
    expect(jobs[0].endedAt - jobs[0].startedAt).toBeGreaterThanOrEqual(50 * MINUTE);
  });
});
