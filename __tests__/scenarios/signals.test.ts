import { existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import {
  expectChainToComplete,
  expectEachOnce,
  expectFailure,
  statusesOf,
} from '../support/expectations.js';
import { upgrading } from '../support/upgrading.js';
import { World } from '../support/world.js';

const signalsOf = ({ signals }) => signals.map(({ command, signal }) => `${signal} to ${command}`);

describe('a cancel pauses the rollout', () => {
  test.each([
    ['at work', (run) => run.status === 'in_progress', 10 * MINUTE],
    ['in its setup', (run) => run.status === 'in_progress', 0],
    ['queued', (run) => run.status !== 'in_progress', 0],
  ])('when the follow-up is %s', async (_, isReady, delay) => {
    const { world, cluster, github } = upgrading();
    await world.settle(async () => {
      github.push();
      await world.until(() => github.runs[1] && isReady(github.runs[1]), 500);
      await world.clock.sleep(delay);
      github.cancel(github.runs[1]);
    });
    const writes = world.cloud.writes.length;
    expect(github.dispatches).toHaveLength(1);
    await world.settle(() => world.clock.sleep(MINUTE));

    expect(statusesOf(await world.watchdog())).toEqual(['idle']);
    expect(statusesOf(await world.byHand('status'))).toEqual(['paused']);
    expect(
      statusesOf(await world.settle(() => github.rerun(github.runs[1], { failedOnly: true }))),
    ).toEqual(['paused']);
    expect(statusesOf(await world.settle())).toEqual(['paused']);
    expect(world.cloud.writes).toHaveLength(writes);

    expectChainToComplete(await world.byHand('resume'));
    expectEachOnce(world.cloud, cluster.ids);
  });

  test('and a merge that dies does not lift that pause', async () => {
    const { world, github } = upgrading();
    await world.settle(async () => {
      const { run } = github.push();
      await world.clock.sleep(10 * MINUTE);
      github.cancel(run);
    });
    world.executor.crashAfter(({ label }) => label.endsWith('-open'));
    await world.settle();
    expect(statusesOf([...(await world.watchdog()), ...(await world.byHand('status'))])).toEqual([
      'idle',
      'paused',
    ]);
  });

  test('but a follow-up that a merge displaced from the queue does not', async () => {
    const { world, cluster, github } = upgrading({ workflow: { concurrency: { group: 'g' } } });
    world.executor.onEffect = ({ label }) => {
      if (label.endsWith('/dispatches') && github.runs.length === 2) github.push();
    };
    expectChainToComplete(await world.settle());
    expect(github.runs[1].conclusion).toBe('cancelled');
    expectEachOnce(world.cloud, cluster.ids);
  });

  test.each(['plan', 'apply'])('and reaches a running %s once', async (command) => {
    const world = new World();
    const { terraform, github } = world;
    terraform.add('slow.thing', {}, { applyTime: 2 * MINUTE, ignoresInterrupt: true });
    const [job] = await world.settle(async () => {
      const { run } = github.push();
      await world.until(() => terraform.calls.at(-1)?.command === command, 1000);
      github.cancel(run);
    });
    expect(signalsOf(terraform)).toEqual([`SIGINT to ${command}`]);
    expect([terraform.lock, github.dispatches, job.outputs.status]).toEqual([
      undefined,
      [],
      'paused',
    ]);
    expect(statusesOf(await world.watchdog())).toEqual(['idle']);
  });
});

describe('a timeout is only a death', () => {
  test.each([{}, { timeoutConcludesTimedOut: true }, { timeoutConcludesFailure: true }])(
    'of a job that Terraform overruns: %o',
    async (switches) => {
      const world = new World({ jobs: [{ timeout: HOUR }], github: { switches } });
      world.terraform.add('slow.thing', {}, { applyTime: 62 * MINUTE, ignoresInterrupt: true });
      const [job] = await world.settle();
      expect([job.timedOut, world.terraform.lock, job.outputs.status]).toEqual([
        true,
        undefined,
        'waiting',
      ]);
      expect(signalsOf(world.terraform)).toEqual(['SIGINT to apply']);
      expect(statusesOf(await world.watchdog())).toEqual(['complete']);
    },
  );

  test('of a step, which the action cannot foresee', async () => {
    const { world, cluster } = upgrading({ jobs: [{ stepTimeout: 40 * MINUTE }] });
    await world.settle();
    for (let rounds = 0; rounds < 5; rounds++) await world.watchdog();
    expect(statusesOf(world.jobs)).toContain('complete');
    expectEachOnce(world.cloud, cluster.ids);
  });
});

describe('at the deadline', () => {
  test('Terraform gets one SIGINT, and the next step finishes the work', async () => {
    const world = new World();
    world.terraform.add('slow.first', {}, { applyTime: 30 * MINUTE });
    world.terraform.add('slow.second', {}, { applyTime: 30 * MINUTE, dependsOn: ['slow.first'] });
    expectChainToComplete(await world.settle());
    expect(signalsOf(world.terraform)).toEqual(['SIGINT to apply']);
    expect(world.terraform.applied).toEqual([['slow.first'], ['slow.second']]);
  });

  test('an apply that never fits ends the chain', async () => {
    const world = new World();
    world.terraform.add('slow.thing', {}, { applyTime: 2 * HOUR });
    const jobs = await world.settle();
    expect(jobs).toHaveLength(3);
    expectFailure(jobs[2], 'stalled', /Raise time-budget/);
  });
});

test.each(['0f3e1c52-9d4b-4a7e-8c21-5b6a7d8e9f01', '1767225600123456'])(
  "somebody else's lock %s is named and left alone",
  async (ID) => {
    const { world, terraform } = upgrading();
    const lock = terraform.holdLock({ ID, Who: 'runner@build-7' });
    const [job] = await world.settle();
    expectFailure(job, 'state-locked', `terraform -chdir=infra force-unlock ${ID}\n`);
    expect(job.log).toContain('locked by runner@build-7');
    expect(terraform.lock).toBe(lock);
  },
);

test.each([
  [1, /has pushed/, true],
  [2, /only current state/, false],
])(
  'errored.tfstate is pushed and kept, with %i refused writes',
  async (refusals, message, isSaved) => {
    const workspace = mkdtempSync(join(tmpdir(), 'workspace-'));
    onTestFinished(() => rmSync(workspace, { recursive: true }));
    mkdirSync(join(workspace, 'infra'));
    const world = new World({ jobs: [{ workspace }] });
    world.secrets.push('only-in-the-state');
    world.terraform.add(
      'database.main',
      { password: 'only-in-the-state' },
      { sensitive: ['password'] },
    );
    world.terraform.failStateWrites(refusals);

    expectFailure((await world.settle())[0], 'terraform-failed', message);

    expect(world.terraform.stored('database.main') !== undefined).toBe(isSaved);
    expect(existsSync(join(workspace, 'infra', 'errored.tfstate'))).toBe(true);
  },
);
