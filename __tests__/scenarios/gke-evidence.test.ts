import { describe, expect, test } from 'vitest';
import { MINUTE } from '../sim/clock.js';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import { blueGreen, expectAllOn, gke, gkeUpgrade, NEXT, requestsOf } from '../support/gke-world.js';
import { followSchedule, letPass, meanwhile } from '../support/meanwhile.js';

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

test('an automatic upgrade that succeeded earlier does not vouch for a cancelled one', async () => {
  const { world, cluster, google } = gkeUpgrade(
    { pools: WEB, reachable: false },
    { switches: { cancelLeavesError: false }, inputs: { 'max-failures': '1' } },
  );
  const [startTime, endTime] = [-90, -60].map((ago) => new Date(world.clock.now() + ago * MINUTE));
  const upgradeDetails = [{ state: 'SUCCEEDED', startType: 'AUTOMATIC', startTime, endTime }];
  world.network.inject(
    /fetchNodePoolUpgradeInfo/,
    () => Response.json({ upgradeDetails }),
    Infinity,
  );
  cluster.spoilPoolUpgrade('cancel');
  expectChainToComplete(await world.settle());
  expect(requestsOf(google)).toEqual(['master', 'web', 'web']);
  expectAllOn(cluster);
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

describe('a blue-green upgrade whose kubelets cannot be read', () => {
  const TRACELESS = { ...NO_HISTORY, cancelLeavesError: false, blueGreenCountsNodes: false };
  const pools = [{ ...WEB[0], upgradeSettings: blueGreen('3600s') }];
  const soaking = (switches, inputs = {}) =>
    gkeUpgrade(
      { pools, reachable: false },
      { switches, inputs: { 'time-budget': '5h', ...inputs } },
    );
  const duringSoak = ({ world, cluster }, after, effect) =>
    meanwhile(
      world,
      () => cluster.pool('web').phase === 'NODE_POOL_SOAKING',
      async () => {
        await world.clock.sleep(after);
        await effect(cluster.model.pools[0]);
      },
    );
  const cancel = (pool) => (pool.operation.status = 'ABORTING');
  const endSoak = (pool) => (pool.blueGreen.soakCutShort = true);

  test('has missed its soak if it is cancelled without a trace', async () => {
    const { world, cluster, google } = soaking(TRACELESS, { 'max-failures': '1' });
    cluster.spoilPoolUpgrade('cancel');
    expectChainToComplete(await world.settle());
    expect(requestsOf(google)).toEqual(['master', 'web', 'web']);
    expectAllOn(cluster);
  });

  test('is sent again by the run after that failure', async () => {
    const { world, cluster, google } = soaking(TRACELESS);
    cluster.spoilPoolUpgrade('cancel');
    expectFailure((await world.settle()).at(-1), 'worker-failed', 'without its soak');
    expectChainToComplete(await world.settle());
    expect(requestsOf(google)).toEqual(['master', 'web', 'web']);
    expectAllOn(cluster);
  });

  test('is sent again after a merge that changes its settings', async () => {
    const { world, cluster, google } = soaking(TRACELESS);
    cluster.spoilPoolUpgrade('cancel');
    expectFailure((await world.settle()).at(-1), 'worker-failed', 'without its soak');
    cluster.editPool('web', {
      upgrade_settings: [{ max_surge: 2, max_unavailable: 0, strategy: 'SURGE' }],
    });
    expectChainToComplete(await world.settle());
    expect(requestsOf(google).slice(2)).toEqual(['web settings', 'web']);
    expectAllOn(cluster);
  });

  test.each([true, false])(
    'fails if it is cancelled in its soak (counts nodes: %s)',
    async (counts) => {
      const setting = soaking({ ...TRACELESS, blueGreenCountsNodes: counts });
      const jobs = await duringSoak(setting, 10 * MINUTE, cancel);
      expectFailure(jobs.at(-1), 'worker-failed', 'without its soak');
      expectChainToComplete(await setting.world.settle());
      expectAllOn(setting.cluster);
    },
  );

  test('fails if it is cancelled between two steps', async () => {
    const { world, cluster } = soaking(TRACELESS, { 'continue-by': 'schedule' });
    await world.settle();
    await followSchedule(world, () => cluster.pool('web').phase === 'NODE_POOL_SOAKING');
    cancel(cluster.model.pools[0]);
    await letPass(world, 120 * MINUTE);
    await followSchedule(world);
    expectFailure(world.jobs.at(-1), 'worker-failed', 'without its soak');
  });

  test("is sent again after an abandon, though it was somebody else's", async () => {
    const { world, cluster } = gke(
      { pools, reachable: false },
      { switches: TRACELESS, inputs: { 'continue-by': 'schedule' } },
    );
    await world.settle();
    await world.settle(async () => {
      cluster.model.upgradeMaster(NEXT, 'somebody');
      await world.until(() => !cluster.busy);
      cluster.model.upgradePool('web', NEXT, 'somebody');
      await world.until(() => cluster.pool('web').phase === 'NODE_POOL_SOAKING');
    });
    cluster.bump();
    await world.settle();
    cancel(cluster.model.pools[0]);
    await letPass(world, 10 * MINUTE);
    await world.byHand('abandon');
    await world.settle();
    expect((await followSchedule(world)).outputs.status).toBe('complete');
    expectAllOn(cluster);
  });

  test('waits for kubelets that are out of reach only as its soak is ended', async () => {
    const setting = gkeUpgrade(
      { pools },
      { switches: NO_HISTORY, inputs: { 'time-budget': '5h' } },
    );
    const { world, cluster, google } = setting;
    const jobs = await duringSoak(setting, 10 * MINUTE, async (pool) => {
      endSoak(pool);
      cluster.kube.unreachable = true;
      await world.clock.sleep(7 * MINUTE);
      cluster.kube.unreachable = false;
    });
    expectChainToComplete(jobs);
    expect(requestsOf(google)).toEqual(['master', 'web']);
  });

  test.each([
    [10 * MINUTE, {}, '15s'],
    [10 * MINUTE, NO_HISTORY, '15s'],
    [0, {}, '5m'],
  ])(
    'has not failed if a person ends its soak after %i ms (%j, polls of %s)',
    async (after, switches, poll) => {
      const setting = soaking(switches, { 'poll-interval': poll });
      expectChainToComplete(await duringSoak(setting, after, endSoak));
      expect(requestsOf(setting.google)).toEqual(['master', 'web']);
    },
  );
});
