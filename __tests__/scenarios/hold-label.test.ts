import { describe, expect, test } from 'vitest';
import { MINUTE } from '../sim/clock.js';
import {
  expectChainToComplete,
  expectEachOnce,
  expectFailure,
  expectUpgraded,
} from '../support/expectations.js';
import { requestsOf, THREE_POOLS, warningsOf } from '../support/gke-world.js';
import { meanwhile } from '../support/meanwhile.js';
import { HOLD } from '../support/snapshots.js';
import { expectOriginalSizes, surging } from '../support/surging.js';
import {
  expectNoMarks,
  gkeMerged,
  headlineOf,
  ibmMerged,
  isUpgraded,
  onePool,
  rkeMerged,
  workersBehind,
} from '../support/workload-worlds.js';

function hold(kube, node = kube.nodes[0], value = 'true') {
  kube.label(node.name, { [HOLD]: value });
  return node;
}

const oldNodesOf = (kube) => kube.nodes.filter((node) => !isUpgraded(node)).map(({ id }) => id);

describe('a held worker', () => {
  test.each(['vpc', 'classic'])(
    'is left alone on %s and named, until its label goes',
    async (kind) => {
      const { world, cluster, kube } = workersBehind(3, {}, { kind });
      kube.addDeployment({ name: 'web', replicas: 3 });
      const { id, name } = hold(kube);
      const jobs = await world.settle();
      expectChainToComplete(jobs);
      expect([oldNodesOf(kube), kube.drains.filter((one) => one.id === id)]).toEqual([[id], []]);
      expect(headlineOf(jobs.at(-1))).toMatch(/complete, with 1 node held/);
      expect(headlineOf(jobs.at(-1))).toContain(name);
      expect(world.github.statuses.at(-1).description).toContain('1 node held');
      expectNoMarks(kube);

      kube.label(name, { [HOLD]: null });
      expectChainToComplete(await world.byHand('apply'));
      expectEachOnce(world.cloud, cluster.ids);
    },
  );

  test.each([
    ['', 1],
    ['false', 0],
  ])('whose label says %j counts as %i', async (value, left) => {
    const { world, kube } = workersBehind(2);
    hold(kube, undefined, value);
    expectChainToComplete(await world.settle());
    expect(oldNodesOf(kube)).toHaveLength(left);
  });

  test('does not go first for being cordoned', async () => {
    const { world, kube } = workersBehind(3, { 'max-unavailable': '2' });
    const { id, name } = hold(kube);
    kube.cordon(name);
    expectChainToComplete(await world.settle());
    expect([oldNodesOf(kube), kube.cordoned()]).toEqual([[id], [name]]);
  });

  test('is left alone with drain: off', async () => {
    const { world, kube } = workersBehind(2, { drain: 'off' });
    const { id } = hold(kube);
    expectChainToComplete(await world.settle());
    expect(oldNodesOf(kube)).toEqual([id]);
  });

  test('keeps what runs on it out of the readiness checks', async () => {
    const { world, kube } = ibmMerged({ readiness: 'strict' });
    const { id, name } = hold(kube);
    kube.addPod({ name: 'debug', node: name });
    expectChainToComplete(await world.settle());
    expect([oldNodesOf(kube), kube.lowestReady('debug')]).toEqual([[id], 1]);
  });

  test('is shown in the preview', async () => {
    const { world, kube } = ibmMerged();
    hold(kube);
    expect((await world.byHand('plan'))[0].summary).toMatch(/\bheld\b/);
  });

  test('whose label comes in mid-drain is given back', async () => {
    const { world, kube } = workersBehind(3);
    kube.addDeployment({ name: 'web', replicas: 6, startTime: 10 * MINUTE });
    const jobs = await meanwhile(
      world,
      () => kube.evictions.length > 0,
      () => hold(kube, kube.node(kube.drains[0].node)),
    );
    expectChainToComplete(jobs);
    expect(oldNodesOf(kube)).toEqual([kube.drains[0].id]);
    expect(kube.drains[0].evicted).toHaveLength(1);
    expectNoMarks(kube);
  });

  test('stops a master that would leave it too far behind', async () => {
    const { world, kube } = ibmMerged({}, '1.34');
    const { name } = hold(kube);
    expectFailure(
      (await world.settle()).at(-1),
      'preflight-failed',
      RegExp(`${HOLD} on node ${name}.*trail`),
    );
    expect(world.cloud.writes).toEqual([]);
  });

  test("is not handed to the provider's own roll", async () => {
    const { world, kube } = ibmMerged({}, '1.32', { attributes: { update_all_workers: true } });
    const { id } = hold(kube);
    expectChainToComplete(await world.settle());
    expect(oldNodesOf(kube)).toEqual([id]);
  });

  test('stops an edit for which the provider would roll it', async () => {
    const { world, cluster, kube } = workersBehind(2, {}, { workers: '1.32' });
    cluster.edit({ patch_version: cluster.publishWorkerPatch() });
    hold(kube);
    expectFailure((await world.settle()).at(-1), 'preflight-failed', RegExp(`${HOLD}.*provider`));
    expect(world.cloud.writes).toEqual([]);
  });
});

describe('a surge', () => {
  const surge = (spec = {}) => surging({ 'time-budget': '5h' }, { ...onePool(3), ...spec });

  test('leaves a held worker, and the pool at its size', async () => {
    const { world, cluster, kube } = surge();
    const { id } = hold(kube);
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(oldNodesOf(kube)).toEqual([id]);
    expect(headlineOf(jobs.at(-1))).toContain('1 node held');
    expectOriginalSizes(cluster);
  });

  test('leaves a worker that is labelled once the pool has grown', async () => {
    // The usual judge takes the empty places that linger just after a shrink for lost workers.
    const { world, cluster, kube } = surge({ watch: { maxUnavailable: '100%' } });
    kube.addDaemonSet({ name: 'agent' });
    const [node] = kube.nodes;
    const jobs = await meanwhile(
      world,
      () => cluster.workers.length > 3,
      () => hold(kube, node),
    );
    expectChainToComplete(jobs);
    expect([oldNodesOf(kube), kube.lowestReady('agent')]).toEqual([[node.id], 2]);
    expectOriginalSizes(cluster);
    expectNoMarks(kube);
  });
});

describe('on GKE, which upgrades whole pools,', () => {
  const inBatch = (kube) => kube.nodes.find(({ pool }) => pool === 'batch');

  test('the label keeps back a pool that has no version in Terraform', async () => {
    const spec = { pools: THREE_POOLS, layout: 'unversioned' };
    const { world, kube, google } = gkeMerged({}, '1.32', spec);
    const { name } = hold(kube, inBatch(kube));
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(requestsOf(google).slice(1)).toEqual(['web', 'system']);
    expect(headlineOf(jobs.at(-1))).toMatch(RegExp(`3 nodes held.*Pool batch.*${name}`));
  });

  test("an edit of that pool's version is refused", async () => {
    const { world, kube, google } = gkeMerged({}, '1.32', { pools: THREE_POOLS });
    hold(kube, inBatch(kube));
    expectFailure(
      (await world.settle()).at(-1),
      'preflight-failed',
      /Pool batch.*Give that pool the version that it runs, 1\.31\.\d+-gke\.\d+, or remove the label/,
    );
    expect(google.writes).toEqual([]);
  });
});

test('RKE, which can keep no node back, warns of the label', async () => {
  const { world, kube } = rkeMerged();
  hold(kube);
  expect(warningsOf(await world.byHand('plan'))).toEqual([
    expect.stringContaining('hold-ignored/node-1'),
  ]);
});

test('a label on a worker that is up to date is not worth a word', async () => {
  const pools = [
    { name: 'default', perZone: 1 },
    { name: 'edge', perZone: 1, workers: '1.32' },
  ];
  const { world, cluster, kube } = workersBehind(1, {}, { pools });
  hold(kube, kube.nodes.find(isUpgraded));
  const jobs = await world.settle();
  expectUpgraded(cluster, '1.32');
  expect(headlineOf(jobs.at(-1))).toMatch(/^Status: complete\./);
});

describe('after a failed upgrade', () => {
  test('a pool that is then skipped fails at once, and names the way on', async () => {
    const pools = ['web', 'batch'].map((name, index) => ({ name, nodes: 3 - index }));
    const { world, cluster } = gkeMerged({}, '1.32', { pools, layout: 'unversioned' });
    cluster.spoilPoolUpgrade('fail', { pool: 'web' });
    expectFailure((await world.settle()).at(-1), 'worker-failed', /web/);
    world.inputs.pools = 'web: skip';
    cluster.leftOut = ['web'];
    const [stalled] = await world.settle();
    expectFailure(stalled, 'stalled', /web failed earlier.*set max-failures: 1 to finish/);
    expect(stalled.endedAt - stalled.startedAt).toBeLessThan(20 * MINUTE);
    world.inputs['max-failures'] = '1';
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(headlineOf(jobs.at(-1))).toContain('skipped');
  });

  test('a worker that is down in a skipped pool is named by the headline', async () => {
    const { world, cluster } = ibmMerged();
    cluster.spoilUpgrade('fail');
    expectFailure((await world.settle()).at(-1), 'worker-failed', /failed/);
    await world.byHand('abandon');
    world.inputs.pools = 'default: skip';
    cluster.skipped = 'default';
    const [down] = cluster.workers.filter(({ up }) => !up);
    expect(headlineOf((await world.settle()).at(-1))).toMatch(
      new RegExp(
        `complete, with 1 unhealthy worker or pool left out.*in need of repair: ${down.id}`,
      ),
    );
  });
});
