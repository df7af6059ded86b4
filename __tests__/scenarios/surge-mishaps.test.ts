import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import { expectChainToComplete, expectFailure, statusesOf } from '../support/expectations.js';
import { expectOriginalSizes, resizesOf, surging } from '../support/surging.js';
import { WORKFLOW } from '../support/workflow.js';

/** Each zone's turn takes three minutes, which leaves time for something to go wrong. */
function surgingSlowly(inputs = {}, spec = {}) {
  const made = surging({ 'before-worker': 'prepare', ...inputs }, spec);
  made.world.shell.scripts.prepare = () => ({ takes: 3 * MINUTE });
  return made;
}

function disturb(world, isTime, mishap) {
  return world.settle(async () => {
    world.github.push();
    await world.until(isTime, 1000);
    await mishap();
  });
}

describe('no worker is deleted undrained', () => {
  test('when somebody lifts the cordon of a drained one', async () => {
    const { world, cluster, kube } = surgingSlowly();
    const jobs = await disturb(
      world,
      () => kube.drains.length >= 3,
      () => kube.uncordon(kube.drains[0].node),
    );
    expectChainToComplete(jobs);
    expect(cluster.promises.undrained).toEqual([]);
    expect(kube.drains.filter(({ id }) => id === kube.drains[0].id)).toHaveLength(2);
  });

  test('when a step takes over a hook while Kubernetes does not answer', async () => {
    const { world, cluster, kube } = surgingSlowly({ 'time-budget': '10m' });
    world.onJobEnd = () => {
      if (kube.cordoned().length === 0) return;
      world.onJobEnd = undefined;
      kube.unreachable = true;
      cluster.after(5 * MINUTE, () => (kube.unreachable = false));
    };
    expectChainToComplete(await world.settle());
    expect(new Set(kube.drains.map(({ id }) => id))).toEqual(new Set(cluster.ids));
  });

  test("when one that should stay waits in IBM's queue, and so reads as healthy to IBM", async () => {
    const inputs = { 'max-surge': '1', 'wait-for-ingress': 'false' };
    const { world, cluster } = surgingSlowly(inputs, { kind: 'classic' });
    cluster.setUpdateLimit(1);
    const jobs = await disturb(
      world,
      () => cluster.kube.cordoned().length > 0,
      () => [1, 3, 5].forEach((index) => cluster.replaceWorker(cluster.ids[index])),
    );
    expectChainToComplete(jobs);
    expect(cluster.promises.undrained).toEqual([]);
  });
});

describe('a wave ends', () => {
  test('when a new worker falls sick for good, although every step drains again', async () => {
    const { world, cluster, kube } = surgingSlowly({ 'max-steps': '8' });
    kube.addDeployment({ name: 'web', replicas: 3 });
    const { kubectl } = world.programs;
    let drains = 0;
    // Real drains do not all end in the same instant.
    world.programs.kubectl = {
      run(launch) {
        const child = kubectl.run(launch);
        if (!launch.args.includes('drain')) return child;
        const linger = (code) => world.clock.sleep((++drains % 4) * 20_000).then(() => code);
        return { ...child, exited: child.exited.then(linger) };
      },
    };
    const jobs = await disturb(
      world,
      () => kube.drains.length >= 3,
      () => cluster.makeSick(cluster.workers.at(-1).id),
    );
    expectFailure(jobs.at(-1), 'stalled', /1 worker of pool default to be healthy/);
    await world.settle(() => world.clock.sleep(HOUR));
    expectOriginalSizes(cluster);
  });

  test('in a roll, when the shrink removes the new workers again', async () => {
    const { world, cluster } = surging({ 'max-steps': '8' }, { workers: '1.32' });
    // An operating system is no part of IBM's order, and these run a patch that was withdrawn.
    for (const worker of cluster.model.workers)
      Object.assign(worker, { os: 'UBUNTU_20_64', version: '1.32.99_1599' });
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(jobs.map(({ log }) => log).join()).toMatch(
      /rolled without surge: the last surge added no/,
    );
    expect([resizesOf(world), cluster.outdated()]).toEqual([['default 4', 'default 2'], []]);
  });

  test('undone, when a merge skips its pool', async () => {
    const { world, cluster } = surging();
    cluster.skipped = 'default';
    const jobs = await disturb(
      world,
      () => cluster.workers.length > 6,
      () => {
        world.inputs.pools = 'default:\n  skip: true';
        world.github.push();
      },
    );
    expect(statusesOf(jobs)).toContain('complete');
    expectOriginalSizes(cluster);
    expect(cluster.workers.map(({ id }) => id)).toEqual(cluster.ids);
  });

  test('undone, without a hook for a worker that never came up', async () => {
    const { world, cluster } = surging({ 'before-worker': 'prepare' });
    world.shell.scripts.prepare = ({ worker }) => ({
      code: Number(!cluster.kube.nodes.some(({ id }) => id === worker)),
    });
    cluster.spoilUpgrade('fail');
    expectFailure((await world.settle()).at(-1), 'worker-failed', /provision_failed/);
    await world.settle(() => world.clock.sleep(HOUR));
    expectOriginalSizes(cluster);
  });
});

test('a run that leaves out a cluster in mid-wave gives the pool its size back', async () => {
  const { world, cluster } = surging({ 'rollout-name': 'all', 'continue-by': 'schedule' });
  await world.settle();
  world.inputs.clusters = world.addCluster({ name: 'other' }).name;
  expectFailure((await world.settle()).at(-1), 'invalid-input', /leaves out demo/);
  await world.settle(() => world.clock.sleep(HOUR));
  expectOriginalSizes(cluster);
});

test('a wave that was only on record does not begin outside the window', async () => {
  const { world } = surging();
  const hour = new Date(world.clock.now()).getUTCHours();
  const timeAt = (offset) => `${String((hour + offset) % 24).padStart(2, '0')}:00`;
  world.inputs.window = `${timeAt(0)}-${timeAt(2)} UTC`;
  const isOnRecord = () =>
    world.github.artifacts.history.some(({ text }) => /"growing"/.test(text));
  world.executor.crashAfter(isOnRecord);
  await world.settle();
  expect([isOnRecord(), resizesOf(world)]).toEqual([true, []]);
  await world.settle(() => world.clock.sleep(5 * HOUR));
  expect([statusesOf(await world.watchdog()), resizesOf(world)]).toEqual([['waiting'], []]);
});

test('a pause between two steps names the pool that stays grown', async () => {
  const { world } = surging({ 'time-budget': '8m' });
  world.onJobEnd = () => {
    world.onJobEnd = undefined;
    world.github.cancel(world.github.dispatches.at(-1).run);
  };
  await world.settle();
  const [job] = await world.settle(() => world.github.dispatch(WORKFLOW, { command: 'pause' }));
  expect(job.log).toMatch(/Pool default of demo may still have 4 workers a zone/);
});
