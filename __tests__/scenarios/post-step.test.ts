import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { MINUTE } from '../sim/clock.js';
import { statusesOf } from '../support/expectations.js';
import { lagging } from '../support/upgrading.js';
import { World } from '../support/world.js';

const signalsOf = ({ signals }) => signals.map(({ command, signal }) => `${signal} to ${command}`);
const lastCheckpoint = ({ artifacts }) => JSON.parse(artifacts.history.at(-1).text);

function cancelDuringApply(world, applyTime) {
  const { terraform, github } = world;
  terraform.add('slow.thing', {}, { applyTime, ignoresInterrupt: true });
  return world.settle(async () => {
    const { run } = github.push();
    await world.until(() => terraform.calls.at(-1)?.command === 'apply', 1000);
    github.cancel(run);
  });
}

describe.each([false, true])('a cancel, with container: %s', (container) => {
  test('closes the step as paused before the job ends', async () => {
    const { world } = lagging({}, { zones: 1 }, { jobs: [{ container }] });
    const { github } = world;
    await world.settle(async () => {
      const { run } = github.push();
      await world.clock.sleep(10 * MINUTE);
      github.cancel(run);
    });
    expect([lastCheckpoint(github).status, github.dispatches]).toEqual(['paused', []]);
    expect(statusesOf(await world.watchdog())).toEqual(['idle']);
  });

  test.each([
    ['soon', MINUTE / 2],
    ['after the action has been killed', 3 * MINUTE],
  ])('reaches Terraform once, which stops %s', async (_, applyTime) => {
    const world = new World({ jobs: [{ container }] });
    await cancelDuringApply(world, applyTime);
    expect(signalsOf(world.terraform)).toEqual(['SIGINT to apply']);
    expect([world.terraform.lock, world.github.dispatches]).toEqual([undefined, []]);
    expect(world.terraform.stored('slow.thing')).toBeDefined();
  });
});

test.each([
  [1, /has pushed/, true],
  [2, /only current state/, false],
])(
  'the post step pushes errored.tfstate, with %i refused writes',
  async (refusals, message, isSaved) => {
    const workspace = mkdtempSync(join(tmpdir(), 'workspace-'));
    onTestFinished(() => rmSync(workspace, { recursive: true }));
    mkdirSync(join(workspace, 'infra'));
    const world = new World({ jobs: [{ workspace }] });
    world.terraform.failStateWrites(refusals);
    const [job] = await cancelDuringApply(world, 3 * MINUTE);
    expect(job.log).toContain('Waiting for Terraform to stop');
    expect(job.log).toMatch(message);
    expect(world.terraform.stored('slow.thing') !== undefined).toBe(isSaved);
  },
);

test.each(['the action', 'Terraform'])(
  'the post step leaves alone a process that has inherited the id of %s',
  async (owner) => {
    const signals = [];
    const world = new World({
      jobs: [
        {
          // The action has been killed by now, and Terraform ends meanwhile.
          async laterStep(job) {
            await world.clock.sleep(2 * MINUTE);
            const pid = owner === 'Terraform' ? terraformPid : job.pids.main;
            const stranger = {
              exited: new Promise(() => {}),
              signal: (name) => signals.push(name),
            };
            job.processes.adopt(stranger, pid);
          },
        },
      ],
    });
    let terraformPid;
    world.executor.onEffect = ({ label, job }) => {
      if (label.startsWith('start terraform apply')) terraformPid = job.processes.newest;
    };
    const [job] = await cancelDuringApply(world, MINUTE);
    // This one is the runner's, which kills whatever is left when the job ends.
    expect(signals).toEqual(['SIGKILL']);
    expect(job.log).not.toMatch(/Waiting for Terraform|still running/);
  },
);
