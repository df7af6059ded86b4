import { describe, expect, test } from 'vitest';
import { MINUTE } from '../sim/clock.js';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import {
  ALL_ONCE,
  expectAllOn,
  gke,
  gkeUpgrade,
  NEXT,
  noHistory,
  OLD,
  requestsOf,
} from '../support/gke-world.js';

const WEB = [{ name: 'web', nodes: 4 }];

test('progress is told in nodes', async () => {
  const { world, cluster } = gkeUpgrade(
    { pools: [{ name: 'web', nodes: 10 }] },
    { timing: { node: [10 * MINUTE, 10 * MINUTE], master: [15 * MINUTE, 15 * MINUTE] } },
  );
  const truth = [];
  world.onJobEnd = () => truth.push(String(10 - cluster.outdated().length));
  const jobs = await world.settle();
  expect(jobs.length).toBe(3);
  expect(jobs.map(({ outputs }) => outputs['workers-upgraded'])).toEqual(truth);
  expect(jobs[1].log).toContain('Pool web: 7 of 10 nodes upgraded.');
});

describe('a failed pool upgrade', () => {
  test('stops the rollout at max-failures: 0, and the next run finishes the job', async () => {
    const { world, cluster, google } = gkeUpgrade();
    cluster.spoilPoolUpgrade('fail');
    const last = (await world.settle()).at(-1);
    expectFailure(last, 'worker-failed', /web.*did not become healthy/);
    expect(requestsOf(google)).toEqual(['master', 'web']);
    expect(last.outputs).toMatchObject({ 'workers-upgraded': '2', 'workers-remaining': '7' });

    expectChainToComplete(await world.byHand('apply'));
    expect(requestsOf(google)).toEqual(['master', 'web', 'web', 'batch', 'system']);
    expectAllOn(cluster);
  });

  test.each([true, false])('is sent again while allowed (kubelets: %s)', async (reachable) => {
    const { world, cluster, google } = gkeUpgrade(
      { reachable },
      { inputs: { 'max-failures': '2' } },
    );
    cluster.spoilPoolUpgrade('fail', { pool: 'web' });
    cluster.spoilPoolUpgrade('cancel', { pool: 'batch' });
    expectChainToComplete(await world.settle());
    expect(requestsOf(google)).toEqual(['master', 'web', 'web', 'batch', 'batch', 'system']);
    expectAllOn(cluster);
  });

  test('that hangs fails after worker-timeout, and is not cancelled', async () => {
    const { world, cluster, google } = gkeUpgrade({ pools: WEB });
    cluster.spoilPoolUpgrade('hang');
    expectFailure((await world.settle()).at(-1), 'worker-failed', /worker-timeout.*2 of 4 nodes/);
    cluster.release();
    expectChainToComplete(await world.byHand('apply'));
    expect(requestsOf(google)).toEqual(['master', 'web']);
  });
});

describe('a pool that failed while showing the target, with every checkpoint lost', () => {
  const NO_HISTORY = { keepsUpgradeHistory: false };
  const WITNESSES = {
    'the operation': { reachable: false, switches: NO_HISTORY },
    'the upgrade history': { reachable: false, expires: true },
    "the pool's status": {
      ...{ reachable: false, expires: true },
      switches: { ...NO_HISTORY, failureMarksPool: true },
    },
    'the kubelets': { switches: NO_HISTORY, expires: true },
  };
  const CASES = ['separate', 'inline', 'following', 'unversioned'].flatMap((layout) =>
    Object.keys(WITNESSES).map((witness) => ({ layout, witness })),
  );

  async function failAndForget({ switches, expires, ...spec }, prepare = (one) => one.bump()) {
    const setting = gke({ pools: WEB, ...spec }, { switches });
    const { world, cluster } = setting;
    prepare(cluster);
    cluster.spoilPoolUpgrade('fail', { count: 2 });
    const forget = () => {
      expect(cluster.pool('web').shownVersion).toBe(cluster.master.version);
      world.github.loseArtifacts();
      if (expires) cluster.expireOperations();
    };
    for (let round = 0; round < 2; round++) {
      expectFailure((await world.settle()).at(-1), 'worker-failed', /web/);
      forget();
    }
    expectChainToComplete(await world.settle());
    expectAllOn(cluster, cluster.master.version);
    return setting;
  }

  test.each(CASES)('is found in $layout pools by $witness alone', async ({ layout, witness }) => {
    const { google } = await failAndForget({ layout, ...WITNESSES[witness] });
    expect(requestsOf(google)).toEqual(['master', 'web', 'web', 'web']);
  });

  test('is not put down to auto-upgrade when it follows master_version', async () => {
    await failAndForget({ layout: 'following', pools: [{ name: 'web', autoUpgrade: true }] });
  });

  test('is found by its kubelets when they lag by only a patch', async () => {
    const spec = { layout: 'following', master: '1.31.5-gke.100', ...WITNESSES['the kubelets'] };
    await failAndForget(spec, (cluster) => cluster.bump(OLD));
  });

  test('is not hidden by a later edit of its settings', async () => {
    const { world, cluster } = gkeUpgrade(
      { pools: WEB, reachable: false },
      { switches: NO_HISTORY },
    );
    cluster.spoilPoolUpgrade('fail');
    await world.settle();
    world.github.loseArtifacts();
    cluster.model.setUpgradeSettings('web', { maxSurge: 1 }, 'google');
    expectChainToComplete(await world.settle());
    expectAllOn(cluster);
  });
});

describe('evidence', () => {
  test.each([
    [
      'a private endpoint',
      ({ cluster }) => (cluster.kube.unreachable = true),
      'connection refused',
    ],
    ['no permission', ({ cluster }) => (cluster.kube.forbidden = true), 'nodes is forbidden'],
    ['no kubectl', ({ world }) => delete world.programs.kubectl, 'not on PATH'],
  ])('that is missing for %s is named, with the cause', async (_, spoil, cause) => {
    const setting = gkeUpgrade();
    spoil(setting);
    const jobs = await setting.world.settle();
    expectChainToComplete(jobs);
    expect(jobs.at(-1).summary).toMatch(RegExp(`kubelets of gke-1 could not be read.*${cause}`));
    expect(requestsOf(setting.google)).toEqual(ALL_ONCE);
  });

  test('of a clean operation does not outweigh one old kubelet', async () => {
    const { world, cluster } = gkeUpgrade({ pools: WEB });
    const jobs = await world.settle(async () => {
      world.github.push();
      await world.until(() => cluster.pool('web').busy && cluster.model.running[0].progress);
      cluster.model.pool('web').addNode(cluster.location, OLD);
    });
    expectFailure(jobs.at(-1), 'worker-failed', `1 of its 5 nodes do not run ${NEXT}`);
  });

  test('of every kubelet outweighs metrics that end short', async () => {
    const { world, cluster, google } = gkeUpgrade(
      { pools: WEB },
      { switches: { keepsUpgradeHistory: false, metricsOvershoot: false } },
    );
    const jobs = await world.settle(async () => {
      world.github.push();
      await world.until(() => cluster.pool('web').busy && cluster.model.running[0].progress);
      // As if the autoscaler had taken a node away after the count.
      cluster.model.running[0].progress.total++;
    });
    expectChainToComplete(jobs);
    expect(requestsOf(google)).toEqual(['master', 'web']);
  });

  test('is not taken from a version that shows before its operation does', async () => {
    const { world, cluster, google } = gkeUpgrade(
      { reachable: false },
      { timing: { pending: [2 * MINUTE, 2 * MINUTE], listLag: [2 * MINUTE, 2 * MINUTE] } },
    );
    world.network.inject(/fetchNodePoolUpgradeInfo/, noHistory, Infinity);
    expectChainToComplete(await world.settle());
    expect([requestsOf(google), google.refusals]).toEqual([ALL_ONCE, []]);
    expectAllOn(cluster);
  });

  test('for an empty pool is its version', async () => {
    const { world, cluster, google } = gkeUpgrade({ pools: [{ name: 'web', nodes: 0 }] });
    expectChainToComplete(await world.settle());
    expect(requestsOf(google)).toEqual(['master', 'web']);
    expect(cluster.pool('web').shownVersion).toBe(NEXT);
  });
});

test('a failed master upgrade touches no pool, and the next run tries again', async () => {
  const { world, cluster, google } = gkeUpgrade();
  cluster.spoilMasterUpgrade();
  expectFailure((await world.settle()).at(-1), 'master-failed', /did not become healthy/);
  expect(requestsOf(google)).toEqual(['master']);
  expectChainToComplete(await world.byHand('apply'));
  expectAllOn(cluster);
});

test('a pool that vanishes just before its request is passed over', async () => {
  const { world, cluster } = gkeUpgrade({ pools: WEB });
  cluster.addPool({ name: 'nap' });
  world.network.inject(/^PUT .*\/nap$/, (deliver) => {
    cluster.removePool('nap');
    return deliver();
  });
  expectChainToComplete(await world.settle());
  expectAllOn(cluster);
});
