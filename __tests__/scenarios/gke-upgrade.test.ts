import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import { inlinePoolArguments } from '../sim/terraform/google-arguments.js';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import {
  addGkeCluster,
  ALL_ONCE,
  expectAllOn,
  expectNothingLeft,
  gke,
  gkeUpgrade,
  NEXT,
  OLD,
  requestsOf,
  THREE_POOLS,
  warningsOf,
} from '../support/gke-world.js';

const LAYOUTS = ['separate', 'inline', 'following', 'unversioned'];
const PLACES = ['europe-west1-b', 'europe-west1'];

test.each(LAYOUTS.flatMap((layout) => PLACES.map((location) => ({ layout, location }))))(
  'the master and then $layout pools in $location go up, one request each',
  async (spec) => {
    const { world, cluster, google, terraform } = gkeUpgrade(spec);
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expectAllOn(cluster);
    expect([requestsOf(google), google.refusals]).toEqual([ALL_ONCE, []]);
    expect(jobs.at(-1).outputs).toMatchObject({ applied: 'true', 'workers-upgraded': '9' });
    expect(warningsOf(jobs)).toEqual([]);
    expect(terraform.stored(cluster.address).min_master_version).toBe(NEXT);
    await expectNothingLeft(world);
  },
);

test('what does not depend on the upgrade goes in first, and the rest last', async () => {
  const { world, cluster, terraform } = gkeUpgrade();
  terraform.add('dns_record.www', {});
  terraform.add('helm_release.app', {}, { dependsOn: [cluster.addressOf('web')] });
  expectChainToComplete(await world.settle());
  expect(terraform.applied).toEqual([['dns_record.www'], [cluster.address, 'helm_release.app']]);
});

test.each(['separate', 'inline', 'following'])('a patch reaches %s pools', async (layout) => {
  const pools = THREE_POOLS.map((pool) => ({ ...pool, version: '1.31.9-gke.900' }));
  const { world, cluster, google } = gke({ layout, pools, master: '1.31.9-gke.900' });
  cluster.bump(OLD);
  expectChainToComplete(await world.settle());
  expectAllOn(cluster, OLD);
  expect(requestsOf(google)).toEqual(ALL_ONCE);
});

test('a pool without a version gets a patch only with worker-updates: all', async () => {
  const pools = [{ name: 'web', version: '1.31.9-gke.900' }];
  const { world, cluster, google } = gke({ layout: 'unversioned', pools });
  expectChainToComplete(await world.settle());
  expect(google.writes).toEqual([]);
  world.inputs['worker-updates'] = 'all';
  expectChainToComplete(await world.settle());
  expectAllOn(cluster, OLD);
});

test.each(LAYOUTS)('three minors are climbed, with %s pools moved for skew', async (layout) => {
  const { world, cluster, google } = gke({ layout, pools: [{ name: 'web' }] });
  cluster.bump('1.34.10-gke.1100');
  expectChainToComplete(await world.settle());
  expect(requestsOf(google)).toEqual(['master', 'master', 'web', 'master', 'web']);
  expectAllOn(cluster, '1.34.10-gke.1100');
});

test("node_version moves the cluster's default pool", async () => {
  const { world, cluster, google, terraform } = gke({
    layout: 'unversioned',
    pools: [{ name: 'default-pool' }],
  });
  delete terraform.backend.state.instances[cluster.addressOf('default-pool')];
  terraform.remove(cluster.addressOf('default-pool'));
  cluster.edit({ min_master_version: NEXT, node_version: '1.32.9-gke.900' });
  expectChainToComplete(await world.settle());
  expect(requestsOf(google)).toEqual(['master', 'default-pool']);
  expect(cluster.outdated('1.32.9-gke.900')).toEqual([]);
  await expectNothingLeft(world);
});

test.each([{}, { preventDestroy: true }])(
  'a pool that the configuration keeps back stays there, under %o',
  async (options) => {
    const { world, cluster, google } = gkeUpgrade({ options });
    cluster.editPool('batch', { version: OLD });
    cluster.leftOut = ['batch'];
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(requestsOf(google)).toEqual(['master', 'web', 'system']);
    expect(jobs.at(-1).log).toContain(`Pool batch of gke-1 is pinned to ${OLD}.`);
    await expectNothingLeft(world);
  },
);

test('two clusters go one after the other', async () => {
  const { world, cluster, google } = gkeUpgrade({ name: 'prod', pools: [{ name: 'web' }] });
  const other = addGkeCluster(world, { name: 'prod-2', pools: [{ name: 'web' }] });
  other.bump();
  expectChainToComplete(await world.settle());
  const order = google.writes.map((write) => write.cluster);
  expect(order).toEqual([cluster.id, cluster.id, other.id, other.id]);
});

describe('a state that holds pools without their cluster', () => {
  test('has those pools rolled, and no others', async () => {
    const pools = THREE_POOLS.map((pool) => ({ ...pool, version: OLD }));
    const { world, cluster, google, terraform } = gke({ master: NEXT, pools });
    for (const address of [cluster.address, cluster.addressOf('system')]) {
      delete terraform.backend.state.instances[address];
      terraform.remove(address);
    }
    cluster.editPool('web', { version: NEXT });
    cluster.leftOut = ['batch', 'system'];
    expectChainToComplete(await world.settle());
    expect(requestsOf(google)).toEqual(['web']);
    await expectNothingLeft(world);
  });
});

describe('command: workers', () => {
  test('rolls a cluster that is named in full, without Terraform', async () => {
    const pools = [{ name: 'web', version: OLD }];
    const { world, cluster, terraform } = gke({ master: NEXT, pools });
    world.inputs.clusters = cluster.id;
    expectChainToComplete(await world.byHand('workers'));
    expectAllOn(cluster);
    expect(terraform.calls).toEqual([]);
  });

  test('leaves a pool whose configured version is ahead of the master', async () => {
    const { world, google } = gkeUpgrade();
    expectChainToComplete(await world.byHand('workers'));
    expect(google.writes).toEqual([]);
  });
});

describe('aliases', () => {
  test.each([
    ['1.32', '1.32', NEXT],
    ['1.32', '1.32.9', '1.32.9-gke.1200'],
    ['1.32.9-gke.900', '1.32', '1.32.9-gke.900'],
    ['1.32.9-gke.900', 'latest', '1.32.9-gke.900'],
    ['1.32', '-', NEXT],
  ])('a master on %s and pools on %s put the nodes on %s', async (master, pools, nodes) => {
    const { world, cluster, google } = gke();
    cluster.bump(master, pools);
    expectChainToComplete(await world.settle());
    expect(requestsOf(google)).toEqual(ALL_ONCE);
    expect(cluster.outdated(nodes)).toEqual([]);
    await expectNothingLeft(world);
  });

  test("resolve among the versions of the cluster's channel", async () => {
    const pools = [{ name: 'web', autoUpgrade: false }];
    const { world, cluster } = gke({ channel: 'STABLE', pools });
    cluster.bump('1.32');
    expectChainToComplete(await world.settle());
    expectAllOn(cluster, '1.32.9-gke.900');
  });

  test('in an inline pool draw a warning, since the provider sends them again', async () => {
    const { world, cluster, google } = gke({ layout: 'inline', pools: [{ name: 'web' }] });
    cluster.bump('1.32');
    world.watched.pop();
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(warningsOf(jobs)).toEqual([expect.stringMatching(`"1.32".* Write ${NEXT}`)]);
    expect(requestsOf(google)).toEqual(['master', 'web', 'web by provider']);
    expect(cluster.model.operations.at(-1).progress.total).toBe(0);
  });
});

test.each([
  ['latest', OLD, /cannot compare min_master_version "latest"/],
  ['1.32.9', OLD, /rebuild the control plane once more.* Write 1.32.9-gke.1200, or 1.32/],
  ['1.32.7-gke.1', OLD, /does not offer 1.32.7-gke.1/],
  ['1.40', OLD, /does not offer 1.40/],
  [OLD, NEXT, /ahead of its master/],
  [NEXT, '1.32.7-gke.1', /asks for 1.32.7-gke.1, which this location does not offer/],
  [
    OLD,
    '1.30.10-gke.1100',
    /the action does not downgrade pools.*gcloud container clusters upgrade/,
  ],
])('a master on %s with pools on %s is refused before any write', async (master, pools, why) => {
  const { world, cluster, google, terraform } = gke();
  cluster.bump(master, pools);
  expectFailure((await world.settle())[0], 'preflight-failed', why);
  expect([google.writes, google.refusals, terraform.applied]).toEqual([[], [], []]);
});

describe("a newer channel's version", () => {
  const pools = [{ name: 'web', autoUpgrade: false }];

  test.each([NEXT, '1.32.9-gke.1200'])('is taken as a patch, with pools on %s', async (nodes) => {
    const { world, cluster } = gke({ channel: 'STABLE', pools });
    cluster.bump(NEXT, nodes);
    expectChainToComplete(await world.settle());
    expect([cluster.master.version, cluster.outdated(nodes)]).toEqual([NEXT, []]);
  });

  test('is not what an alias stands for', async () => {
    const { world, cluster } = gke({ channel: 'STABLE', pools });
    cluster.bump('1.32.10');
    expectFailure((await world.settle())[0], 'preflight-failed', /does not offer 1.32.10\./);
  });

  test("is refused if the cluster's channel lacks its minor", async () => {
    const { world, cluster, google } = gke({ channel: 'STABLE', master: '1.35', pools });
    cluster.bump('1.36.10-gke.1100');
    expectFailure((await world.settle())[0], 'preflight-failed', /STABLE channel does not offer/);
    expect([google.writes, google.refusals]).toEqual([[], []]);
  });
});

describe("what is Google's", () => {
  test('Autopilot gets the master only, and the report says so', async () => {
    const { world, cluster, google } = gke({ autopilot: true });
    cluster.bump('1.32');
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(requestsOf(google)).toEqual(['master']);
    expect(jobs.at(-1).summary).toContain('Google upgrades the nodes of gke-1');
  });

  test('a pool that auto-upgrade owns is named and left alone', async () => {
    const { world, cluster, google } = gkeUpgrade({
      pools: [{ name: 'web' }, { name: 'auto', autoUpgrade: true }],
    });
    cluster.leftOut = ['auto'];
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(requestsOf(google)).toEqual(['master', 'web']);
    expect(jobs.at(-1).summary).toContain('Pool auto of gke-1 is left to auto-upgrade.');
  });

  test('a master that Google has taken past the minimum stays there', async () => {
    const { world, cluster, google, terraform } = gke({ layout: 'unversioned' });
    cluster.autoUpgradeMaster(NEXT);
    cluster.bump('1.32.5-gke.100');
    expectChainToComplete(await world.settle());
    expect(requestsOf(google)).toEqual(['web', 'batch', 'system']);
    expect(terraform.stored(cluster.address).min_master_version).toBe('1.32.5-gke.100');
  });

  test("Google's upgrade of a pool is followed, not repeated", async () => {
    const pools = THREE_POOLS.map((pool) => ({ ...pool, version: OLD }));
    const { world, cluster, google } = gke({ master: NEXT, pools });
    cluster.bump();
    cluster.autoUpgradePool('batch');
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(requestsOf(google)).toEqual(['web', 'system']);
    expect(jobs[0].log).toContain('Following an upgrade of pool batch');
  });

  test('a pool that vanishes during its upgrade is not missed', async () => {
    const { world, cluster, google, terraform } = gkeUpgrade({ pools: [{ name: 'web' }] });
    cluster.addPool({ name: 'nap', nodes: 9 });
    const jobs = await world.settle(async () => {
      world.github.push();
      await world.until(() => requestsOf(google).includes('nap'));
      cluster.after(10 * MINUTE, () => cluster.removePool('nap'));
    });
    expectChainToComplete(jobs);
    expectAllOn(cluster);
    expect(terraform.stored(cluster.address).min_master_version).toBe(NEXT);
  });
});

describe('a busy cluster', () => {
  test.each([
    ['a master upgrade', (cluster) => cluster.autoUpgradeMaster()],
    ['a pool upgrade', (cluster) => cluster.autoUpgradePool('web')],
    ['a repair', (cluster) => cluster.autoRepair('web')],
  ])('is neither planned nor applied during %s', async (_, begin) => {
    const pools = [{ name: 'web', version: '1.31.5-gke.100', autoUpgrade: true }];
    const { world, cluster, terraform } = gke({ pools });
    terraform.add('dns_record.www', {});
    begin(cluster);
    await world.settle(() => world.clock.sleep(MINUTE));
    expectChainToComplete(await world.settle());
    const plan = terraform.calls.find(({ command }) => command === 'plan');
    expect(plan.at).toBeGreaterThan(cluster.model.operations[0].endedAt);
    expect(terraform.applied[0]).toEqual(['dns_record.www']);
  });

  test.each([
    ['is refused', (deliver) => deliver()],
    ['is lost on the way', () => Response.json({}, { status: 500 })],
  ])('is not failed by a resize, when the request for that pool %s', async (_, answer) => {
    const timing = { settings: [10 * MINUTE, 10 * MINUTE] };
    const { world, cluster, google } = gkeUpgrade({}, { timing });
    world.network.inject(/^PUT .*\/web$/, (deliver) => {
      cluster.model.resizePool('web', 5, 'google');
      return answer(deliver);
    });
    expectChainToComplete(await world.settle());
    expect(requestsOf(google)).toEqual(ALL_ONCE);
    expectAllOn(cluster);
  });

  test('that answers 429 for a long time is waited for', async () => {
    const { world, google } = gkeUpgrade({}, { inputs: { 'poll-interval': '1m' } });
    const error = { status: 'RESOURCE_EXHAUSTED', message: 'Too many concurrent operations.' };
    world.network.inject(/^PUT .*\/web$/, () => Response.json({ error }, { status: 429 }), 20);
    expectChainToComplete(await world.settle());
    expect(requestsOf(google)).toEqual(ALL_ONCE);
  });

  test('whose operation never ends is stalled', async () => {
    const pools = [{ name: 'web', version: '1.31.5-gke.100', autoUpgrade: true }];
    const { world, cluster, google } = gkeUpgrade({ pools });
    cluster.spoilPoolUpgrade('hang');
    cluster.autoUpgradePool('web');
    const jobs = await world.settle();
    expectFailure(jobs.at(-1), 'stalled', /UPGRADE_NODES of web \(1 of 3 nodes\)/);
    expect(jobs.at(-1).endedAt - jobs[0].startedAt).toBeLessThan(4 * HOUR);
    expect(requestsOf(google)).toEqual([]);
  });
});

describe("under the user's own -target", () => {
  test.each([
    ['separate', [], []],
    ['separate', ['batch'], ['batch']],
    ['unversioned', [], []],
    ['inline', [], ['web', 'batch', 'system']],
  ])('%s pools, with %j targeted, only %j are upgraded', async (layout, pools, upgraded) => {
    const { world, cluster, google } = gkeUpgrade({ layout }, { inputs: { 'time-budget': '25m' } });
    const targets = [cluster.address, ...pools.map(cluster.addressOf)];
    world.env.TF_CLI_ARGS_plan = targets.map((one) => `-target=${one}`).join(' ');
    cluster.leftOut = THREE_POOLS.map(({ name }) => name).filter((one) => !upgraded.includes(one));
    for (let run = 0; run < 2; run++)
      expect((await world.settle()).at(-1).log).toMatch(/complete, .*only targets planned/);
    expect(requestsOf(google)).toEqual(['master', ...upgraded]);
    delete world.env.TF_CLI_ARGS_plan;
    cluster.leftOut = [];
    expectChainToComplete(await world.settle());
    expectAllOn(cluster);
  });

  test('an inline pool with no version still follows its master', async () => {
    const { world, cluster, google } = gke({ layout: 'inline', pools: [{ name: 'web' }] });
    cluster.editPool('web', { version: undefined });
    cluster.edit({ min_master_version: NEXT });
    world.env.TF_CLI_ARGS_plan = `-target=${cluster.address}`;
    expectChainToComplete(await world.settle());
    expect(requestsOf(google)).toEqual(['master', 'web']);
  });

  test('an inline pool that is named by a prefix is upgraded by the action', async () => {
    const { world, cluster, google, terraform } = gkeUpgrade({
      layout: 'inline',
      pools: [{ name: 'web' }],
    });
    const block = { ...inlinePoolArguments(cluster, 'web'), version: NEXT };
    const isReplacing = () => terraform.calls.at(-1)?.args.includes(`-replace=${cluster.address}`);
    cluster.edit({ node_pool: () => [isReplacing() ? { ...block, name: undefined } : block] });
    world.env.TF_CLI_ARGS_plan = `-target=${cluster.address}`;
    expectChainToComplete(await world.settle());
    expect(requestsOf(google)).toEqual(['master', 'web']);
  });

  test('an unchanged cluster outside clusters is not read', async () => {
    const { world, cluster } = gkeUpgrade({ pools: [{ name: 'web' }] });
    const other = addGkeCluster(world, { name: 'other' });
    world.inputs.clusters = cluster.address;
    world.env.TF_CLI_ARGS_plan = `-target=${cluster.addressOf('web')} -target=${other.address}`;
    expectChainToComplete(await world.settle());
    expect([...world.urls].filter((url) => url.includes('/other'))).toEqual([]);
  });

  test('a pool that is too old for the master is upgraded once', async () => {
    const pools = [{ name: 'web', version: '1.29.10-gke.1100' }];
    const { world, cluster, google } = gkeUpgrade({ pools });
    world.env.TF_CLI_ARGS_plan = `-target=${cluster.address}`;
    cluster.leftOut = ['web'];
    expectChainToComplete(await world.settle());
    expect(requestsOf(google)).toEqual(['web', 'master']);
  });
});
