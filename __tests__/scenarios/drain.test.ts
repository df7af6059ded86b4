import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, onTestFinished, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import {
  expectChainToComplete,
  expectEachOnce,
  expectFailure,
  expectUpgraded,
  statusesOf,
  workerWrites,
} from '../support/expectations.js';
import { interceptKubernetes } from '../support/intercept-kubernetes.js';
import { lagging } from '../support/upgrading.js';

const WEB = { name: 'web', replicas: 3, minAvailable: 2, startTime: 2 * MINUTE };
const WIDE = { 'max-unavailable': '100%', 'one-zone-at-a-time': 'false', canary: '0' };
const marked = (kube) =>
  kube.nodes.filter(({ annotations }) => Object.keys(annotations).length > 0);
const nodeOfPod = (kube, name) => kube.workloads.pods.find((pod) => pod.name.startsWith(name)).node;

describe.each(['vpc', 'classic'])('on %s', (kind) => {
  test.each([
    ['safe', (lowest) => lowest === 2],
    ['off', (lowest) => lowest < 2],
  ])('a disruption budget holds with drain: safe, and only so (%s)', async (drain, isExpected) => {
    const { world, cluster, kube } = lagging(
      { ...WIDE, 'max-unavailable': drain === 'off' ? '100%' : '4', drain },
      { kind },
    );
    cluster.setUpdateLimit(100);
    kube.addDeployment(WEB);
    expectChainToComplete(await world.settle());
    expect(kube.lowestReady('web')).toSatisfy(isExpected);
    expect([kube.cordoned(), marked(kube)]).toEqual([[], []]);
  });

  test('a budget that never allows an eviction blocks only its worker', async () => {
    const { world, cluster, kube } = lagging({ 'drain-timeout': '10m' }, { kind });
    kube.addDeployment({ name: 'db', replicas: 1, minAvailable: 1, budget: 'db-budget' });
    const stuck = nodeOfPod(kube, 'db').id;
    const jobs = await world.settle();
    expectFailure(
      jobs.at(-1),
      'drain-blocked',
      /PodDisruptionBudget default\/db-budget allows no eviction of default\/db.*wants 1 of 1.*Add a replica/,
    );
    expect(jobs[0].log).toMatch(/::warning::In demo: PodDisruptionBudget default\/db-budget/);
    expectEachOnce(
      world.cloud,
      cluster.ids.filter((id) => id !== stuck),
    );
    expect(kube.drains.at(-1).id).toBe(stuck);
    expect([kube.cordoned(), kube.lowestReady('db')]).toEqual([[], 1]);
  });

  test.each([true, false])(
    'a run killed in mid-drain leaves no cordon behind (checkpoint: %s)',
    async (keeps) => {
      const { world, cluster, kube } = lagging({}, { kind });
      kube.addDeployment(WEB);
      world.executor.crashAfter(({ label }) => label.startsWith('PATCH /api/v1/nodes/'));
      await world.settle();
      expect(kube.cordoned()).toHaveLength(1);
      if (!keeps) world.github.loseArtifacts();
      expectChainToComplete(await world.byHand('apply'));
      expect([kube.cordoned(), marked(kube)]).toEqual([[], []]);
      expectEachOnce(world.cloud, cluster.ids);
    },
  );
});

test('a crash-looping pod under an unmet budget is explained', async () => {
  const { world, kube } = lagging({ 'drain-timeout': '5m' });
  kube.addDeployment({ name: 'api', replicas: 2, minAvailable: 1, crashLooping: true });
  expectFailure(
    (await world.settle()).at(-1),
    'drain-blocked',
    /default\/api allows no eviction.*AlwaysAllow/,
  );
});

test.each([
  ['safe', 'failed'],
  ['force', 'complete'],
])('a pod without a controller, with drain: %s, ends as %s', async (drain, status) => {
  const { world, kube } = lagging({ drain });
  kube.addPod({ name: 'debug', node: kube.nodes[0].name });
  const [preview] = await world.byHand('plan');
  expect(/::warning::.*default\/debug.*drain: force/.test(preview.log)).toBe(drain === 'safe');
  expect(kube.drains).toEqual([]);
  expect((await world.settle()).at(-1).outputs.status).toBe(status);
});

test('a long drain does not freeze the window, and goes on across a hand-over', async () => {
  const { world, cluster, kube } = lagging({
    ...WIDE,
    'max-unavailable': '2',
    'drain-timeout': '3h',
    'time-budget': '30m',
  });
  kube.addDeployment({ name: 'db', replicas: 1, stopTime: 100_000 });
  kube.addDeployment({
    name: 'slow',
    replicas: 2,
    minAvailable: 1,
    startTime: 50 * MINUTE,
    pool: 'default',
  });
  const cordonedAtHandOver = [];
  world.onJobEnd = () => cordonedAtHandOver.push(kube.cordoned().length);
  expectChainToComplete(await world.settle());
  const long = kube.drains.find(({ endedAt }) => !endedAt);
  const cutAt = world.jobs.find(({ endedAt }) => endedAt > long.at).endedAt;
  expect(workerWrites(world.cloud).some(({ at }) => at > long.at && at < cutAt)).toBe(true);
  expect(kube.drains.filter(({ id }) => id === long.id).length).toBeGreaterThan(1);
  expect(Math.max(...cordonedAtHandOver)).toBeGreaterThan(0);
  expect(kube.lowestReady('slow')).toBe(1);
  expectEachOnce(world.cloud, cluster.ids);
});

test('the budget is checked again between the drain and the request', async () => {
  const pools = [{ name: 'default' }, { name: 'edge', workers: '1.32' }];
  const { world, cluster, kube } = lagging(
    { 'max-unavailable': '1' },
    { pools, watch: { grace: 0 } },
  );
  kube.addDeployment({ name: 'db', replicas: 6, stopTime: 100_000 });
  const jobs = await world.settle(async () => {
    world.github.push();
    await world.until(() => kube.drains.length > 0, 500);
    cluster.makeSick(cluster.ids.at(-1));
    await world.clock.sleep(20 * MINUTE);
    expect([workerWrites(world.cloud), kube.cordoned()]).toEqual([[], []]);
    cluster.makeHealthy(cluster.ids.at(-1));
  });
  expectChainToComplete(jobs);
  expect(jobs[0].log).toContain('other workers have gone down meanwhile');
});

test("an administrator's cordon counts against the budget, and is never lifted", async () => {
  const { world, cluster, kube } = lagging({ 'max-unavailable': '2' }, { kind: 'classic' });
  const { name, id } = kube.nodes.at(-1);
  kube.cordon(name);
  expectChainToComplete(await world.settle());
  expect(workerWrites(world.cloud)[0].worker).toBe(id);
  expect([kube.cordoned(), cluster.outdated()]).toEqual([[name], []]);
});

test('a mark goes even if its cordon was lifted, so that it claims no later one', async () => {
  const { world, kube } = lagging({}, { kind: 'classic' });
  const jobs = await world.settle(async () => {
    world.github.push();
    await world.until(() => workerWrites(world.cloud).length > 0);
    kube.uncordon(kube.drains[0].node);
  });
  expectChainToComplete(jobs);
  expect(marked(kube)).toEqual([]);

  kube.cordon(kube.drains[0].node);
  await world.settle();
  expect(kube.cordoned()).toEqual([kube.drains[0].node]);
});

describe('the kubeconfig input', () => {
  function withOwnKubeconfig(kubeconfig) {
    const setting = lagging({ kubeconfig, 'before-worker': 'show' });
    const home = mkdtempSync(join(tmpdir(), 'home-'));
    onTestFinished(() => rmSync(home, { recursive: true }));
    mkdirSync(join(home, '.kube'));
    writeFileSync(join(home, '.kube/config'), setting.kube.kubeconfig);
    setting.world.env.HOME = home;
    return { ...setting, file: join(home, '.kube/config') };
  }

  test.each(['~/.kube/config', '$HOME/.kube/config'])(
    'may be %s, and its key stays hidden',
    async (path) => {
      const { world, kube, file } = withOwnKubeconfig(path);
      world.shell.scripts.show = () => ({ output: kube.kubeconfig });
      const jobs = await world.settle();
      expectChainToComplete(jobs);
      expect(world.shell.runs[0].env.KUBECONFIG).toBe(file);
      expect(jobs[0].log).toContain('"client-key-data":"***"');
    },
  );

  test.each([
    ['~/.kube', 'there is no file "~/.kube"'],
    ['apiVersion: v1\nkind: Config', 'this is not a path'],
  ])('may not be %j', async (path, message) => {
    expectFailure((await withOwnKubeconfig(path).world.settle())[0], 'invalid-input', message);
  });
});

test.each(['abandon', 'pause', 'cancel'])('%s in mid-drain lifts the cordon', async (command) => {
  const { world, kube } = lagging(
    { 'drain-timeout': '2h' },
    {},
    { workflow: { concurrency: undefined } },
  );
  kube.addDeployment({ name: 'db', replicas: 6, minAvailable: 6 });
  await world.settle(async () => {
    const { run } = world.github.push();
    await world.until(() => kube.drains.length > 0);
    if (command === 'cancel') world.github.cancel(run);
    else world.github.dispatch('upgrade.yml', { command });
  });
  expect([kube.cordoned(), marked(kube), world.cloud.writes]).toEqual([[], [], []]);
});

test('abandon lifts the cordon of a run that died', async () => {
  const { world, kube } = lagging();
  world.executor.crashAfter(({ label }) => label.startsWith('PATCH /api/v1/nodes/'));
  await world.settle();
  expect(statusesOf(await world.byHand('abandon'))).toEqual(['abandoned']);
  expect(kube.cordoned()).toEqual([]);
});

describe('preflight', () => {
  test.each([
    [
      'no kubectl',
      ({ world }) => delete world.programs.kubectl,
      /kubectl is not on PATH; install it/,
    ],
    [
      'an unreachable cluster',
      ({ kube }) => (kube.unreachable = true),
      /did not serve "list nodes".*a route from the runner/,
    ],
    [
      'too few rights',
      ({ kube }) => (kube.forbidden = ['create pods/eviction']),
      /may not "create pods.*Grant that/,
    ],
    [
      'no right to read daemon sets',
      ({ kube }) => (kube.forbidden = ['get daemonsets']),
      /may not "get daemonsets.*Grant that/,
    ],
    [
      'a list of pods that never comes',
      ({ kube }) =>
        interceptKubernetes(kube, async ({ path }, serve) =>
          path.startsWith('/api/v1/pods') ? undefined : serve(),
        ),
      /pods could not be listed.*works from the runner/,
    ],
    [
      "another cluster's kubeconfig",
      ({ world }) => {
        world.inputs.kubeconfig = 'other';
        const stranger = { id: 'other', name: 'other', providerID: 'ibm://other', labels: {} };
        const { kubeconfig } = world.addKubernetes(() => [
          { ...stranger, kubeletVersion: 'v1.31.2+IKS', ready: true },
        ]);
        world.github.push({ files: { other: kubeconfig }, trigger: false });
      },
      /None of the nodes/,
    ],
  ])('refuses %s, which drain: off does not need', async (_, spoil, message) => {
    const setting = lagging();
    const { world, cluster } = setting;
    cluster.edit({ kube_version: '1.33' });
    spoil(setting);
    const [job] = await world.settle();
    expectFailure(job, 'preflight-failed', message);
    expect(job.log).not.toContain('drain: off');
    expect(world.cloud.writes).toEqual([]);

    Object.assign(world.inputs, { drain: 'off', kubeconfig: '' });
    expectChainToComplete(await world.settle());
  });

  test('does not need the cluster when there is nothing to roll', async () => {
    const { world, kube } = lagging({}, { workers: '1.32' });
    kube.unreachable = true;
    expect(statusesOf(await world.settle())).toEqual(['complete']);
  });

  test.each([
    [{ app: 'rook-ceph-osd' }, /Pool edge of demo runs OpenShift Data Foundation/],
    [{ name: 'portworx' }, /runs Portworx/],
  ])('refuses a pool that runs %o until it has a policy', async (labels, message) => {
    const { world, cluster, kube } = lagging();
    kube.addDaemonSet({ name: 'storage', labels, pool: 'edge' });
    expectFailure((await world.settle())[0], 'preflight-failed', message);
    world.inputs.pools = 'edge: { max-unavailable: 1 }';
    expectChainToComplete(await world.settle());
    expectUpgraded(cluster, '1.32');
  });
});

test('an outage of the Kubernetes API in mid-roll is waited out', async () => {
  const { world, cluster, kube } = lagging();
  cluster.after(20 * MINUTE, () => (kube.unreachable = true));
  cluster.after(HOUR, () => (kube.unreachable = false));
  expectChainToComplete(await world.settle());
  expect(kube.drains.map(({ id }) => id).sort()).toEqual([...cluster.ids].sort());
});

test.each([
  [undefined, 2],
  [50, 6],
])("with IBM's classic limit at %s, %i workers are drained at once", async (limit, peakDown) => {
  const { world, cluster } = lagging(
    { ...WIDE, 'max-unavailable': '8' },
    { kind: 'classic', pools: [{ name: 'default', perZone: 4 }] },
  );
  if (limit) cluster.setUpdateLimit(limit);
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(cluster.promises.peakDown).toBeGreaterThanOrEqual(peakDown);
  const waits = world.cloud.writes.map(
    ({ at }) =>
      world.cloud.writes.filter((other) => other.at <= at && other.at > at - 20 * MINUTE).length,
  );
  expect(Math.max(...waits)).toBe(peakDown);
  expect(jobs[0].log).toContain('set MaxUnavailablePercentage in defaultcheck.json');
});

test('no node is cordoned if the budget ran out during before-worker', async () => {
  const { world, cluster, kube } = lagging({ 'max-unavailable': '1', 'before-worker': 'prepare' });
  const other = cluster.ids.at(-1);
  world.shell.scripts.prepare = () => {
    delete world.shell.scripts.prepare;
    cluster.makeSick(other);
    return { takes: 2 * MINUTE };
  };
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(jobs[0].log).toContain('other workers have gone down meanwhile');
  expect(kube.drains[0].id).toBe(other);
});
