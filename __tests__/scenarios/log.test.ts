import { expect, test } from 'vitest';
import { MINUTE } from '../sim/clock.js';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import { blueGreen, gkeUpgrade } from '../support/gke-world.js';
import { surging } from '../support/surging.js';
import { BREAKS, logOf, onePool, WIDE, workersBehind } from '../support/workload-worlds.js';

const oneRun = (budget) => ({ 'time-budget': budget, 'continue-by': 'manual' });
const heartbeatsOf = (jobs) => logOf(jobs).match(/^Progress: .*(\n {2}.*)+/gm);

test('each run gives the id of a worker once, before its short name, and hooks get the id', async () => {
  const inputs = { 'before-worker': 'before', 'time-budget': '20m', 'poll-interval': '1m' };
  const { world, cluster } = workersBehind(2, inputs, { kind: 'classic' });
  world.shell.scripts.before = () => ({ output: 'detached\n' });
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  const [id] = cluster.ids;
  const introduction = `Worker default-00000001 has the id ${id} (cluster demo, pool default, zone dal10`;
  for (const { log } of jobs.slice(0, 2)) {
    expect(log.split(id)).toHaveLength(2);
    expect(log.split('\n').find((line) => line.includes('default-00000001'))).toContain(
      introduction,
    );
  }
  expect(jobs[0].log).toMatch(/^\[before-worker default-00000001\] detached$/m);
  expect(world.shell.runs[0].env.ROLLOUT_WORKER).toBe(id);
});

test('a held drain names the pod and the budget, and the failure has the full id', async () => {
  const { world, cluster, kube } = workersBehind(2, { 'drain-timeout': '20m' });
  kube.addDeployment({ name: 'db', replicas: 1, minAvailable: 1 });
  const jobs = await world.settle();
  const [id] = cluster.ids;
  const heartbeats = heartbeatsOf(jobs).join('\n');
  expect(heartbeats).toMatch(
    /Worker default-00000001 \(node 10.1.0.1\): draining, for \d+m.* PodDisruptionBudget default\/db allows no eviction of default\/db-/,
  );
  expect(heartbeats).toContain(`Worker ${id} (node 10.1.0.1): set aside`);
  expectFailure(jobs.at(-1), 'drain-blocked', id);
});

test('a worker that waits for a workload names it and its pod', async () => {
  const { world, kube } = workersBehind(3, oneRun('100m'));
  kube.addDeployment(BREAKS);
  expect(heartbeatsOf(await world.settle()).at(-1)).toMatch(
    /draining, for 1h .* Deployment default\/web has 2 of 3 pods ready \(default\/web-\S+ is not ready/,
  );
});

test('a hundred workers at once take seven lines', async () => {
  const { world } = workersBehind(100, { ...WIDE, ...oneRun('25m') });
  const lines = heartbeatsOf(await world.settle())
    .at(-1)
    .split('\n');
  expect(lines).toHaveLength(7);
  expect(lines.at(-1)).toMatch(/^ {2}And 95 more: /);
});

test('a surge tells of its new workers, and of the old ones that wait for them', async () => {
  const { world } = surging({ 'poll-interval': '1m', ...oneRun('20m') }, onePool(1));
  expect(heartbeatsOf(await world.settle()).join('\n')).toMatch(
    /being created, for .*State: provision.*\n.*old workers are drained once the new ones are healthy/,
  );
});

test('a pool gives its progress, a budget that holds a cordoned node, and the end of its soak', async () => {
  const pools = [
    { name: 'web', nodes: 2, upgradeSettings: blueGreen('1800s') },
    { name: 'batch', nodes: 1 },
  ];
  const { world, cluster, google } = gkeUpgrade(
    { pools },
    { inputs: { 'poll-interval': '1m', ...oneRun('70m') } },
  );
  const { kube } = cluster;
  kube.addDeployment({ name: 'db', replicas: 3, minAvailable: 3 });
  world.inputs['accept-risks'] = '*';
  const jobs = await world.settle(async () => {
    world.github.push();
    await world.until(() => google.writes.some(({ kind }) => kind === 'pool'));
    await world.clock.sleep(MINUTE);
    kube.cordon(kube.podsOf('db').find(({ node }) => node.name.includes('web')).node.name);
  });
  const heartbeats = heartbeatsOf(jobs).join('\n');
  expect(heartbeats).toMatch(
    /Pool web: upgrading, for .*0 of 2 nodes upgraded.* is cordoned, and PodDisruptionBudget default\/db allows no eviction of default\/db-/,
  );
  expect(heartbeats).toMatch(
    /NODE_POOL_SOAKING. The soak ends in .*\n.*parallel-pools allows 1 pool/,
  );
});
