import { expect, test } from 'vitest';
import { MINUTE } from '../sim/clock.js';
import { expectChainToComplete, expectFailure, expectUpgraded } from '../support/expectations.js';
import { meanwhile } from '../support/meanwhile.js';
import { isUpgraded, onePool } from '../support/workload-worlds.js';
import { World } from '../support/world.js';

/** The first `behind` of the clusters have a worker to upgrade. */
function fleet(size, behind) {
  const world = new World({ inputs: { 'poll-interval': '3m', 'time-budget': '5h' } });
  const clusters = Array.from({ length: size }, (_, index) => {
    const workers = index < behind ? '1.31' : '1.32';
    const name = `c${String(index).padStart(2, '0')}`;
    return world.addCluster({ name, master: '1.32', workers, ...onePool(1) });
  });
  return { world, clusters };
}

test('of 50 clusters only the one that is rolling is read, and all are before the end', async () => {
  const { world, clusters } = fleet(50, 2);
  const reads = [];
  const carry = world.network.carry.bind(world.network);
  let mostProxies = 0;
  world.network.carry = (request, ...rest) => {
    reads.push({ at: world.clock.now(), url: request.url });
    const running = clusters.reduce((sum, { kube }) => sum + kube.proxies.running, 0);
    mostProxies = Math.max(mostProxies, running);
    return carry(request, ...rest);
  };
  const jobs = await world.settle();
  expectChainToComplete(jobs);

  const readBetween = (from, to) => {
    const isThen = ({ at }) => at > from && at < to;
    const urls = reads
      .filter(isThen)
      .map(({ url }) => url)
      .join();
    return clusters
      .filter(({ id, kube }) => urls.includes(id) || kube.calls.some(isThen))
      .map(({ name }) => name);
  };
  const [first, second] = world.cloud.writes;
  expect(readBetween(first.at + 5 * MINUTE, first.at + 15 * MINUTE)).toEqual(['c00']);
  expect(readBetween(second.at + 5 * MINUTE, second.at + 15 * MINUTE)).toEqual(['c01']);
  expect(readBetween(second.at + 15 * MINUTE, Infinity)).toHaveLength(50);
  expect(mostProxies).toBeLessThanOrEqual(6);
});

test('a worker that fell ill in a cluster while it was not read is noticed before the end', async () => {
  const { world, clusters } = fleet(3, 1);
  const { cloud } = world;
  const jobs = await meanwhile(
    world,
    () => cloud.writes.length > 0,
    () => clusters[2].makeSick(clusters[2].ids[0]),
  );
  expect(jobs.at(-1).outputs.status).toBe('failed');
  expect(jobs.at(-1).log).toMatch(/::error::.*c02/);
  expectUpgraded(clusters[0], '1.32');
});

test("a workload that one cluster's upgrade broke keeps the next cluster from starting", async () => {
  const { world, clusters } = fleet(2, 2);
  clusters[0].kube.addDeployment({ name: 'web', failsOn: isUpgraded });
  expectFailure((await world.settle()).at(-1), 'unhealthy', /c00.*Deployment default\/web/);
  expectFailure((await world.settle()).at(-1), 'unhealthy', /Deployment default\/web/);
  expect(clusters[1].kube.nodes.filter(isUpgraded)).toEqual([]);
});

test('what is certain to fail in the last cluster stops the rollout before the first', async () => {
  const { world, clusters } = fleet(7, 7);
  const { kube } = clusters.at(-1);
  kube.addPod({ name: 'debug', node: kube.nodes[0].name });
  expectFailure((await world.settle()).at(-1), 'preflight-failed', /c06[^]*no-controller/);
  expect(world.cloud.writes).toEqual([]);
});
