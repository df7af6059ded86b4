import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import { followSchedule, letPass, meanwhile } from '../support/meanwhile.js';
import {
  DEFAULT_POLLS,
  gkeMerged,
  ibmMerged,
  onePool,
  rkeMerged,
} from '../support/workload-worlds.js';

const DOWN = /Deployment default\/web has 0 of 3/;

function withWeb(setting) {
  const { world, kube, masterWrites } = setting;
  kube.addDeployment({ name: 'web', replicas: 3 });
  return {
    ...setting,
    crash: () => kube.update('web', { crashLooping: true }),
    asMasterMoves: (event) => meanwhile(world, () => masterWrites().length > 0, event),
  };
}

describe.each([
  ['IBM', ibmMerged],
  ['GKE', gkeMerged],
])('on %s, the next minor waits for a workload that the first has broken', (_, merged) => {
  test('until it is mended', async () => {
    const { world, kube, minor, crash, asMasterMoves } = withWeb(merged({}, '1.33'));
    expectFailure((await asMasterMoves(crash)).at(-1), 'unhealthy', DOWN);
    expect(minor()).toBe('1.32');
    kube.update('web', { crashLooping: false });
    expectChainToComplete(await world.settle());
    expect(minor()).toBe('1.33');
  });

  test('between two runs', async () => {
    const { world, masterWrites, crash } = withWeb(merged({ 'continue-by': 'schedule' }, '1.33'));
    await world.settle();
    crash();
    await letPass(world, HOUR);
    expectFailure(await followSchedule(world), 'unhealthy', DOWN);
    expect(masterWrites()).toHaveLength(1);
  });

  test('but a pod that is only starting as a scheduled run comes is given its time', async () => {
    const { world, kube, minor } = merged({ 'continue-by': 'schedule' }, '1.33');
    kube.addDeployment({ name: 'web', replicas: 1, startTime: 2 * MINUTE });
    await world.settle();
    await letPass(world, 2 * HOUR);
    const [watching] = await world.watchdog();
    expect(watching.log).toContain('to stay ready for the settle-time');
    await letPass(world, 2 * HOUR);
    kube.deletePod(kube.podsOf('web')[0].name);
    const [job] = await world.watchdog();
    expect(job.outputs.status).toBe('waiting');
    expect(job.log).toContain('default/web has 0 of 1');
    expect((await followSchedule(world)).outputs.status).toBe('complete');
    expect(minor()).toBe('1.33');
  });

  test('a minute after the master was ready', async () => {
    const { world, minor, crash, asMasterMoves } = withWeb(merged(DEFAULT_POLLS, '1.33'));
    const jobs = await asMasterMoves(async () => {
      await world.until(() => minor() === '1.32');
      await world.clock.sleep(MINUTE);
      crash();
    });
    expectFailure(jobs.at(-1), 'unhealthy', DOWN);
    expect(minor()).toBe('1.32');
  });
});

test.each([
  ['one pod of three', 'web', /default\/web has 2 of 3/],
  ['a DaemonSet', 'cni', /DaemonSet kube-system\/cni has 0 of 2/],
])('%s that breaks a minute after the master holds the next minor', async (_, name, message) => {
  const { world, kube, minor, asMasterMoves } = withWeb(ibmMerged(DEFAULT_POLLS, '1.33'));
  kube.addDaemonSet({ name: 'cni' });
  const lone = kube.nodes.find(
    (node) => kube.podsOf('web').filter((pod) => pod.node === node).length === 1,
  );
  const jobs = await asMasterMoves(async () => {
    await world.until(() => minor() === '1.32');
    await world.clock.sleep(MINUTE);
    kube.update(name, { crashLooping: (node) => name === 'cni' || node === lone });
  });
  expectFailure(jobs.at(-1), 'unhealthy', message);
  expect(minor()).toBe('1.32');
});

test('on RKE, it is seen a minute and a half after the apply', async () => {
  const { world, kube, minor, crash } = withWeb(rkeMerged(DEFAULT_POLLS));
  const jobs = await meanwhile(
    world,
    () => minor() === '1.32',
    async () => {
      await world.clock.sleep(90_000);
      expect(kube.readyPods('web')).toBe(3);
      crash();
    },
  );
  expectFailure(jobs.at(-1), 'unhealthy', DOWN);
});

test('a DaemonSet that is only partly mended still holds the next minor', async () => {
  const setting = withWeb(ibmMerged(DEFAULT_POLLS, '1.33', onePool(8)));
  const { world, kube, minor, asMasterMoves } = setting;
  kube.addDaemonSet({ name: 'cni' });
  const unmended = kube.nodes.slice(0, 2);
  const jobs = await asMasterMoves(async () => {
    kube.update('cni', { failsOn: () => true });
    await world.until(() => minor() === '1.32');
    await world.clock.sleep(10 * MINUTE);
    kube.update('cni', { failsOn: (node) => unmended.includes(node) });
  });
  expectFailure(jobs.at(-1), 'unhealthy', /kube-system\/cni/);
  expect(minor()).toBe('1.32');
});

test('a settle-time longer than worker-timeout does not stall a healthy cluster', async () => {
  const { world } = withWeb(rkeMerged({ 'settle-time': '30m', 'worker-timeout': '20m' }));
  expectChainToComplete(await world.settle());
});

test('what breaks by itself while the window is closed is not held against the master', async () => {
  const inputs = { ...DEFAULT_POLLS, window: '09:00-09:40 UTC', pools: 'gpu: skip' };
  const pools = ['default', 'gpu'].map((name) => ({ name, perZone: 2 }));
  const { world, kube, minor, writes } = ibmMerged(inputs, '1.32', { pools });
  kube.addDeployment({ name: 'train', replicas: 2, pool: 'gpu' });
  expect((await world.settle()).at(-1).log).toContain('The window has no room');
  expect([minor(), writes().length]).toEqual(['1.32', 0]);
  await letPass(world, 6 * HOUR);
  kube.update('train', { crashLooping: true });
  await letPass(world, Date.UTC(2027, 0, 5, 9, 1) - world.clock.now());
  const [job] = await world.watchdog();
  expect(job.outputs.status).not.toBe('failed');
  expect(writes().length).toBeGreaterThan(0);
});

test('it is seen once an API server that was down answers again', async () => {
  const { world, kube, minor, crash, asMasterMoves } = withWeb(gkeMerged(DEFAULT_POLLS, '1.33'));
  const jobs = await asMasterMoves(async () => {
    kube.unreachable = true;
    crash();
    await world.until(() => minor() === '1.32');
    await world.clock.sleep(5 * MINUTE);
    kube.unreachable = false;
  });
  expectFailure(jobs.at(-1), 'unhealthy', DOWN);
  expect(minor()).toBe('1.32');
});

test('it keeps a rollout that moves no worker from being complete', async () => {
  const { crash, asMasterMoves } = withWeb(ibmMerged({ pools: 'default: skip' }));
  expectFailure((await asMasterMoves(crash)).at(-1), 'unhealthy', DOWN);
});

test('it does not hold up another try at a master that failed', async () => {
  const { world, cluster, minor, crash, asMasterMoves } = withWeb(gkeMerged());
  cluster.spoilMasterUpgrade();
  expectFailure((await asMasterMoves(crash)).at(-1), 'master-failed');
  expectFailure((await world.byHand('apply')).at(-1), 'unhealthy', DOWN);
  expect(minor()).toBe('1.32');
});
