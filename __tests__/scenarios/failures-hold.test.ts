import { describe, expect, test } from 'vitest';
import { MINUTE } from '../sim/clock.js';
import {
  expectChainToComplete,
  expectFailure,
  expectUpgraded,
  statusesOf,
  workerWrites,
} from '../support/expectations.js';
import { gkeUpgrade, NEXT, OLD, requestsOf } from '../support/gke-world.js';
import { errorOf, letPass, meanwhile } from '../support/meanwhile.js';
import { resizesOf, surging } from '../support/surging.js';
import { lagging, upgrading } from '../support/upgrading.js';

/** Room for three at once, so that the budget alone would let more workers go. */
const ROOMY = { 'max-unavailable': '3', 'worker-timeout': '40m', 'wait-for-ingress': 'false' };
const FOUR = { zones: 1, pools: [{ name: 'default', perZone: 4 }] };
const TWO = { zones: 1, pools: [{ name: 'default', perZone: 2 }] };

const ON_ANY_BRANCH = {
  workflow: { on: { push: null, workflow_dispatch: { inputs: { rollout: {}, command: {} } } } },
};

/** What may come between a failure and the next merge. */
const INTERLUDES = {
  nothing: () => {},
  abandon: (world) => world.byHand('abandon'),
  'a new rollout name': (world) => (world.inputs['rollout-name'] = 'renamed'),
  'a move to another branch': ({ github }) => {
    github.push = github.push.bind(github, { branch: 'release' });
  },
  'the loss of every checkpoint': (world) => world.github.loseArtifacts(),
};

/** Merges a change that has nothing to do with the cluster, which must be applied. */
async function mergeUnrelated(world) {
  const address = `dns_record.r${world.jobs.length}`;
  world.terraform.add(address, {});
  const jobs = await world.settle();
  expect(world.terraform.applied.flat()).toContain(address);
  return jobs.at(-1);
}

describe('a version on which no worker becomes healthy', () => {
  const survivorsOf = (cluster) =>
    cluster.workers.filter(({ id, up }) => up && cluster.ids.includes(id));

  test.each([
    ['sick', 'vpc', 'nothing'],
    ['hang', 'vpc', 'nothing'],
    ['sick', 'classic', 'nothing'],
    ['sick', 'vpc', 'abandon'],
    ['sick', 'vpc', 'a new rollout name'],
    ['sick', 'vpc', 'the loss of every checkpoint'],
    ['hang', 'vpc', 'the loss of every checkpoint'],
  ])('costs one worker over two more merges (%s on %s, then %s)', async (fate, kind, interlude) => {
    const { world, cluster } = lagging(ROOMY, { ...FOUR, kind });
    cluster.setUpdateLimit(100);
    cluster.spoilUpgrade(fate, { count: 20 });
    expectFailure((await world.settle()).at(-1), 'worker-failed', /demo/);
    await INTERLUDES[interlude](world);
    const ends = [await mergeUnrelated(world), await mergeUnrelated(world)];
    expect(survivorsOf(cluster)).toHaveLength(3);
    expect(statusesOf(ends)).toEqual(['failed', 'failed']);
  });

  test('costs no more workers than max-failures allows', async () => {
    const inputs = { ...ROOMY, 'max-failures': '1', 'max-unavailable': '4' };
    const { world, cluster } = lagging(inputs, FOUR);
    cluster.spoilUpgrade('sick', { count: 20 });
    await world.settle();
    const { length } = survivorsOf(cluster);
    await mergeUnrelated(world);
    expect([length, survivorsOf(cluster).length]).toEqual([2, 2]);
  });

  test('is rolled on once the failed worker has recovered', async () => {
    const { world, cluster } = lagging(ROOMY, TWO);
    cluster.spoilUpgrade('sick');
    await world.settle();
    cluster.makeHealthy(cluster.down()[0].worker);
    expectChainToComplete(await world.settle());
    expectUpgraded(cluster, '1.32');
  });

  test('gives way to a newer patch, which the failed worker gets first', async () => {
    const { world, cluster, writes } = lagging({ ...ROOMY, 'worker-updates': 'all' }, TWO);
    cluster.spoilUpgrade('sick');
    await world.settle();
    const [{ worker: failed }] = cluster.down();
    cluster.publishWorkerPatch();
    expectChainToComplete(await world.settle());
    expect(writes().map(({ worker }) => worker)).toEqual([cluster.ids[0], failed, cluster.ids[1]]);
    expect(writes()[2].at - writes()[1].at).toBeGreaterThan(6 * MINUTE);
  });

  test('is rolled on once somebody has replaced the failed worker', async () => {
    const { world, cluster } = lagging(ROOMY, TWO);
    cluster.spoilUpgrade('sick');
    await world.settle();
    cluster.replaceWorker(cluster.down()[0].worker);
    expectChainToComplete(await world.settle());
    expectUpgraded(cluster, '1.32');
  });
});

test.each(['fail', 'sick', 'hang'])(
  'a bad worker of a wave that somebody took over at once holds the other pools (%s)',
  async (fate) => {
    const pools = ['default', 'batch'].map((name) => ({ name, perZone: 1 }));
    const inputs = { ...ROOMY, pools: 'batch: skip' };
    const { world, cluster } = surging(inputs, { zones: 1, pools });
    cluster.spoilUpgrade(fate);
    const jobs = await meanwhile(
      world,
      () => resizesOf(world).length > 0,
      () => cluster.resize('default', 3),
    );
    expectFailure(jobs.at(-1), 'cloud-error', /resized/);
    await letPass(world, 60 * MINUTE);
    expect(cluster.down()).toHaveLength(1);
    cluster.spoilUpgrade(fate, { worker: cluster.down()[0].worker });
    delete world.inputs.pools;
    expectFailure((await world.settle()).at(-1), 'worker-failed', /demo/);
    expect(resizesOf(world)).toEqual(['default 2']);
  },
);

test('a bad worker of a wave that an autoscaler took over unseen holds the other pools', async () => {
  const pools = ['default', 'batch'].map((name) => ({ name, perZone: 1 }));
  const inputs = { ...ROOMY, pools: 'batch: skip', 'poll-interval': '30s' };
  const ibm = { timing: { lag: [100_000, 100_000] }, switches: { resizeShowsAtOnce: true } };
  const { world, cluster } = surging(inputs, { zones: 1, pools }, { ibm });
  cluster.spoilUpgrade('sick');
  await meanwhile(
    world,
    () => resizesOf(world).length > 0,
    () => cluster.enableAutoscaler('default'),
  );
  await letPass(world, 60 * MINUTE);
  expect(cluster.down()).toHaveLength(1);
  delete world.inputs.pools;
  expectFailure((await world.settle()).at(-1), 'worker-failed', /demo/);
  expect(resizesOf(world)).toEqual(['default 2']);
});

test('a failed worker that is mended is surged, where none may go down', async () => {
  const inputs = { 'max-unavailable': '0', 'wait-for-ingress': 'false', 'poll-interval': '30s' };
  const { world, cluster } = surging(inputs, { zones: 1, kind: 'classic' });
  const [worker] = cluster.model.workers;
  worker.state = 'reloading_failed';
  const mendAt = world.clock.now() + 2 * MINUTE;
  const isDue = () => world.clock.now() > mendAt;
  expectChainToComplete(await meanwhile(world, isDue, () => (worker.state = 'deployed')));
  expect(resizesOf(world)).toHaveLength(2);
  expectUpgraded(cluster, '1.32');
});

test.each([0, 2])(
  'an outdated worker that fails health-check holds every wave, after %i minutes of sickness',
  async (minutes) => {
    const inputs = { 'max-unavailable': '1', 'max-surge': '0', 'worker-updates': 'all' };
    const pools = ['default', 'batch'].map((name) => ({ name, perZone: 2 }));
    const { world, cluster } = surging(
      { ...inputs, 'health-check': 'check', 'wait-for-ingress': 'false', 'poll-interval': '30s' },
      { zones: 1, pools },
    );
    const isCanary = () => world.shell.runs.at(-1).worker === world.shell.runs[0].worker;
    world.shell.scripts.check = () => ({ code: Number(isCanary()) });
    expectFailure((await world.settle()).at(-1), 'unhealthy', /health-check/);

    const [{ worker: canary }] = world.shell.runs;
    cluster.publishWorkerPatch();
    if (minutes > 0) {
      cluster.makeSick(canary);
      cluster.after(minutes * MINUTE, () => cluster.makeHealthy(canary));
    }
    Object.assign(world.inputs, { 'max-unavailable': '0', 'max-surge': '1' });
    expectFailure((await world.settle()).at(-1), 'unhealthy', canary);
    expect(resizesOf(world)).toEqual([]);

    delete world.shell.scripts.check;
    expectChainToComplete(await world.settle());
    expect(resizesOf(world)).not.toEqual([]);
  },
);

describe('a canary that failed health-check', () => {
  const CHECKED = { ...ROOMY, 'health-check': 'check' };

  test.each(Object.keys(INTERLUDES).slice(1))(
    'is checked before another worker goes, after %s',
    async (interlude) => {
      const { world, cluster, writes } = lagging(CHECKED, TWO, ON_ANY_BRANCH);
      world.shell.scripts.check = () => ({ code: 1 });
      expectFailure((await world.settle()).at(-1), 'unhealthy', /health-check/);
      const [{ worker: canary }, { length }] = [world.shell.runs[0], world.shell.runs];
      await INTERLUDES[interlude](world);
      const last = await mergeUnrelated(world);
      expect([writes().length, world.shell.runs[length].worker]).toEqual([1, canary]);
      expectFailure(last, 'unhealthy', canary);

      delete world.shell.scripts.check;
      expectChainToComplete(await world.settle());
      expectUpgraded(cluster, '1.32');
    },
  );

  test.each(['abandon', 'a new rollout name'])(
    'holds the next GKE pool, after %s',
    async (what) => {
      const pools = ['web', 'batch'].map((name) => ({ name, nodes: 1 }));
      const inputs = { 'health-check': 'check', 'worker-timeout': '40m' };
      const { world, google } = gkeUpgrade({ pools }, { inputs });
      world.shell.scripts.check = () => ({ code: 1 });
      expectFailure((await world.settle()).at(-1), 'unhealthy', /health-check/);
      const requests = requestsOf(google);
      await INTERLUDES[what](world);
      const last = await mergeUnrelated(world);
      expect(requestsOf(google)).toEqual(requests);
      expectFailure(last, 'unhealthy', /health-check/);
    },
  );

  test('passes once a merge has mended the cause', async () => {
    const { world, cluster, terraform } = upgrading({ inputs: CHECKED }, TWO);
    world.shell.scripts.check = () => ({ code: terraform.stored('helm_release.fix') ? 0 : 1 });
    expectFailure((await world.settle()).at(-1), 'unhealthy', /health-check/);
    terraform.add('helm_release.fix', {}, { dependsOn: [cluster.address] });
    expectChainToComplete(await world.settle());
    expectUpgraded(cluster, '1.32');
  });

  test('costs a surging pool none of its old workers', async () => {
    const { world, cluster } = surging({ ...CHECKED, 'max-surge': '1' }, TWO);
    world.shell.scripts.check = () => ({ code: 1 });
    await world.settle();
    await world.byHand('abandon');
    expectFailure(await mergeUnrelated(world), 'unhealthy', /health-check/);
    await world.settle(() => world.clock.sleep(10 * MINUTE));
    expect(cluster.workers.map(({ id }) => id)).toEqual(cluster.ids);
    expect(resizesOf(world).at(-1)).toBe('default 2');
  });
});

describe('a second replica that would unblock a drain, in a release that needs the cluster,', () => {
  const RELEASE = 'helm_release.db';

  function withOneReplica() {
    const setting = upgrading({ inputs: { 'drain-timeout': '6m', 'time-budget': '5h' } }, TWO);
    const { cluster, terraform } = setting;
    terraform.existing(RELEASE, { replicas: 1 }, { dependsOn: [cluster.address] });
    cluster.kube.addDeployment({ name: 'db', replicas: 1, minAvailable: 1 });
    const get = () => terraform.stored(RELEASE).replicas;
    Object.defineProperty(cluster.kube.workloads.deployments[0], 'replicas', { get });
    return { ...setting, addReplica: () => terraform.edit(RELEASE, { replicas: 2 }) };
  }

  test('is applied when it is merged after drain-blocked', async () => {
    const { world, cluster, addReplica } = withOneReplica();
    expectFailure((await world.settle()).at(-1), 'drain-blocked', /Add a replica/);
    addReplica();
    expectChainToComplete(await world.settle());
    expectUpgraded(cluster, '1.32');
  });

  test('is applied before drain-blocked when it came with the version', async () => {
    const { world, cluster, addReplica } = withOneReplica();
    addReplica();
    expectChainToComplete(await world.settle());
    expectUpgraded(cluster, '1.32');
    expect(cluster.kube.lowestReady('db')).toBe(1);
  });

  test('is named with the edit that holds it back, and goes in once that is undone', async () => {
    const { world, cluster, terraform, addReplica } = withOneReplica();
    cluster.edit({ patch_version: '7_1543' });
    await world.settle();
    addReplica();
    const last = (await world.settle()).at(-1);
    for (const words of [RELEASE, cluster.address, 'patch_version'])
      expectFailure(last, 'drain-blocked', words);
    expect(terraform.applied).toEqual([]);

    cluster.edit({ patch_version: null });
    expectChainToComplete(await world.settle());
    expect(terraform.stored(RELEASE).replicas).toBe(2);
    expectUpgraded(cluster, '1.32');
  });
});

describe('a version that is reverted together with a hotfix, after a failed canary,', () => {
  const inputs = { 'health-check': 'check', 'worker-timeout': '40m', 'time-budget': '5h' };

  async function failAndRevert({ world, cluster, terraform }, revert) {
    world.shell.scripts.check = () => ({ code: 1 });
    expectFailure((await world.settle()).at(-1), 'unhealthy', /health-check/);
    revert();
    terraform.add('helm_release.hotfix', {}, { dependsOn: [cluster.address] });
    return (await world.settle()).at(-1);
  }

  test.each([true, false])(
    'is told how to stop there, which ships the fix (update_all_workers: %s)',
    async (update_all_workers) => {
      const setting = upgrading({ inputs }, { ...TWO, attributes: { update_all_workers } });
      const { world, cluster, terraform } = setting;
      const refused = await failAndRevert(setting, () => cluster.edit({ kube_version: '1.31' }));
      expectFailure(refused, 'preflight-failed', /1\.32[^]*skip/);

      cluster.edit({ kube_version: '1.32' });
      world.inputs.pools = 'default: skip';
      cluster.skipped = 'default';
      expectChainToComplete(await world.settle());
      expect(terraform.applied.flat()).toContain('helm_release.hotfix');
      expect(workerWrites(world.cloud)).toHaveLength(1);
    },
  );

  test('is told so on GKE too', async () => {
    const pools = [
      { name: 'web', nodes: 2 },
      { name: 'batch', nodes: 1 },
    ];
    const setting = gkeUpgrade({ pools }, { inputs });
    const { world, cluster, terraform, google } = setting;
    const refused = await failAndRevert(setting, () => cluster.bump(OLD));
    expect(errorOf(refused), refused.log).toMatch(/1\.32[^]*skip/);
    expect(requestsOf(google)).toEqual(['master', 'web']);

    cluster.edit({ min_master_version: NEXT });
    cluster.editPool('web', { version: NEXT });
    world.inputs.pools = 'web: skip\nbatch: skip';
    cluster.leftOut = ['web', 'batch'];
    expectChainToComplete(await world.settle());
    expect(terraform.applied.flat()).toContain('helm_release.hotfix');
    expect(requestsOf(google)).toEqual(['master', 'web']);
  });
});

describe('a worker that failed health-check', () => {
  async function failedCheck() {
    const checked = { 'health-check': 'check' };
    const setting = lagging(ROOMY, FOUR, { jobs: [{ inputs: checked }] });
    setting.world.shell.scripts.check = () => ({ code: 1 });
    await setting.world.settle();
    return { ...setting, checked };
  }

  test('is not passed by another rollout that has none, however often that runs', async () => {
    const { world, writes } = await failedCheck();
    const on = { workflow_dispatch: { inputs: { rollout: {} } } };
    world.addWorkflow('other.yml', { on }, [{ inputs: { 'rollout-name': 'beta' } }]);
    for (let run = 0; run < 2; run++) {
      const jobs = await world.settle(() => world.github.dispatch('other.yml'));
      expectFailure(jobs.at(-1), 'unhealthy', /this run has none/);
    }
    expect(writes()).toHaveLength(1);
  });

  test('is passed once a merge takes the check out of its own rollout', async () => {
    const { world, checked } = await failedCheck();
    checked['health-check'] = '';
    expectChainToComplete(await world.settle());
  });
});
