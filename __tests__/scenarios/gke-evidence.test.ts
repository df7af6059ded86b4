import { expect, test } from 'vitest';
import { MINUTE } from '../sim/clock.js';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import { blueGreen, expectAllOn, gke, gkeUpgrade, requestsOf } from '../support/gke-world.js';
import { meanwhile } from '../support/meanwhile.js';

const WEB = [{ name: 'web', nodes: 4 }];
const NO_HISTORY = { keepsUpgradeHistory: false };

/** Lets `rewrite` change each operation that the API returns. */
function rewriteOperations(world, rewrite) {
  const answer = async (deliver) => {
    const body = await (await deliver()).json();
    return Response.json(body.name ? rewrite(body) : { operations: body.operations?.map(rewrite) });
  };
  world.network.inject(/^GET .*\/operations/, answer, Infinity);
}

test("the nodes of another cluster do not vouch for this one's", async () => {
  const { world, cluster, google } = gkeUpgrade(
    { pools: WEB },
    { switches: { ...NO_HISTORY, cancelLeavesError: false }, inputs: { 'max-failures': '1' } },
  );
  const own = cluster.nodes();
  cluster.nodes = () => own.map((node) => ({ ...node, labels: {} }));
  cluster.spoilPoolUpgrade('cancel');
  const jobs = await world.settle();
  delete cluster.nodes;
  expectChainToComplete(jobs);
  expect(requestsOf(google)).toEqual(['master', 'web', 'web']);
  expectAllOn(cluster);
  expect(jobs.at(-1).summary).toContain('None of the nodes that the kubeconfig shows');
});

test('a pool that only its version vouches for is named', async () => {
  const { world, cluster } = gkeUpgrade({ pools: WEB, reachable: false }, { switches: NO_HISTORY });
  const warning = /no upgrade on record for web/;
  expect((await world.settle()).at(-1).summary).not.toMatch(warning);
  cluster.expireOperations();
  expect((await world.settle()).at(-1).summary).toMatch(warning);
});

test('a failed edit of a sound pool does not start an upgrade', async () => {
  const pools = [{ name: 'web', version: '1.31.9-gke.900' }];
  const { world, cluster, google } = gke({ layout: 'unversioned', pools });
  cluster.model.setUpgradeSettings('web', { maxSurge: 1 }, 'google');
  rewriteOperations(world, (operation) => ({ ...operation, statusMessage: 'Out of quota.' }));
  expectChainToComplete(await world.settle());
  expect(requestsOf(google)).toEqual([]);
});

test.each([true, false])(
  'an upgrade that fails before it counts nodes gives its cause (version shows early: %s)',
  async (poolVersionShowsEarly) => {
    const { world, cluster } = gkeUpgrade({ pools: WEB }, { switches: { poolVersionShowsEarly } });
    cluster.spoilPoolUpgrade('fail', { afterNodes: 0 });
    rewriteOperations(world, (operation) => ({ ...operation, progress: undefined }));
    expectFailure((await world.settle()).at(-1), 'worker-failed', /did not become healthy/);
  },
);

test.each([
  ['in a stage', false, (progress) => ({ stages: [{ stages: [progress ?? {}] }] })],
  ['missing', true, () => undefined],
])('a pool that outlasts worker-timeout moves, with metrics %s', async (_, reachable, move) => {
  const { world, cluster, google } = gkeUpgrade(
    { pools: [{ name: 'web', nodes: 12 }], reachable },
    { timing: { node: [10 * MINUTE, 10 * MINUTE] } },
  );
  rewriteOperations(world, (operation) => ({ ...operation, progress: move(operation.progress) }));
  expectChainToComplete(await world.settle());
  expect(requestsOf(google)).toEqual(['master', 'web']);
  expectAllOn(cluster);
});

test('a blue-green upgrade that is cancelled without a trace has missed its soak', async () => {
  const { world, cluster, google } = gkeUpgrade(
    { pools: [{ ...WEB[0], upgradeSettings: blueGreen('3600s') }], reachable: false },
    {
      switches: { ...NO_HISTORY, cancelLeavesError: false, blueGreenCountsNodes: false },
      inputs: { 'max-failures': '1', 'time-budget': '5h' },
    },
  );
  cluster.spoilPoolUpgrade('cancel');
  expectChainToComplete(await world.settle());
  expect(requestsOf(google)).toEqual(['master', 'web', 'web']);
  expectAllOn(cluster);
});

test('a blue-green upgrade whose soak a person ends early has not failed', async () => {
  const { world, cluster, google } = gkeUpgrade(
    { pools: [{ ...WEB[0], upgradeSettings: blueGreen('3600s') }], reachable: false },
    { inputs: { 'time-budget': '5h' } },
  );
  const isSoaking = () => cluster.pool('web').phase === 'NODE_POOL_SOAKING';
  const jobs = await meanwhile(world, isSoaking, async () => {
    await world.clock.sleep(10 * MINUTE);
    cluster.model.pools[0].blueGreen.soakCutShort = true;
  });
  expectChainToComplete(jobs);
  expect(requestsOf(google)).toEqual(['master', 'web']);
});
