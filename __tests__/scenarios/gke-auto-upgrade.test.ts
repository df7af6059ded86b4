import { describe, expect, test } from 'vitest';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import {
  expectAllOn,
  expectNothingLeft,
  gke,
  gkeUpgrade,
  NEXT,
  OLD,
  requestsOf,
} from '../support/gke-world.js';

const OLDER = '1.31.5-gke.100';
const WEB = { name: 'web', nodes: 2 };
const BATCH = { name: 'batch', nodes: 1 };

/** In a release channel, every pool has auto-upgrade and no version. */
const inChannel = (spec, inputs = {}) =>
  gke(
    { channel: 'RAPID', pools: [WEB], ...spec },
    { inputs: { 'auto-upgrade-pools': 'roll', 'poll-interval': '4m', ...inputs } },
  );

describe('auto-upgrade-pools: roll', () => {
  test.each(['separate', 'inline'])('takes %s pools along, and leaves no diff', async (layout) => {
    const { world, cluster, google } = inChannel({ layout, pools: [WEB, BATCH] });
    cluster.bump('1.32');
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expectAllOn(cluster);
    expect(requestsOf(google)).toEqual(['master', 'web', 'batch']);
    expect(jobs.at(-1).outputs['workers-upgraded']).toBe('3');
    expect(cluster.pools.map(({ autoUpgrade }) => autoUpgrade)).toEqual([true, true]);
    await expectNothingLeft(world);
  });

  test('includes patches, which a pool without auto-upgrade still goes without', async () => {
    const pools = [WEB, { ...BATCH, autoUpgrade: false }];
    const { world, cluster, google } = inChannel({ layout: 'unversioned', master: OLDER, pools });
    cluster.bump(OLD);
    cluster.leftOut = ['batch'];
    expect((await world.byHand('plan'))[0].outputs['workers-remaining']).toBe('2');
    expectChainToComplete(await world.settle());
    expect(requestsOf(google)).toEqual(['master', 'web']);
    expect(cluster.pool('web').nodeVersions).toEqual([OLD]);
  });

  test('moves pools on a climb only where skew demands it', async () => {
    const { world, cluster, google } = inChannel();
    cluster.bump('1.34');
    expectChainToComplete(await world.settle());
    expect(requestsOf(google)).toEqual(['master', 'master', 'web', 'master', 'web']);
    expectAllOn(cluster, '1.34.10-gke.1100');
  });

  test('yields to skip and to a version in the configuration', async () => {
    const { world, cluster, google } = inChannel(
      { pools: [WEB, BATCH] },
      { pools: 'batch: { skip: true }' },
    );
    cluster.editPool('web', { version: OLD });
    cluster.bump('1.32');
    cluster.leftOut = ['web', 'batch'];
    expectChainToComplete(await world.settle());
    expect(requestsOf(google)).toEqual(['master']);
  });

  test.each([
    [NEXT, []],
    [OLD, ['web']],
  ])("waits for Google's upgrade to %s, and then requests %j", async (version, requests) => {
    const pools = [{ ...WEB, version: OLDER }];
    const { world, cluster, google } = inChannel({ master: NEXT, pools });
    cluster.autoUpgradePool('web', version);
    expectChainToComplete(await world.settle());
    expect([requestsOf(google), google.refusals]).toEqual([requests, []]);
    expectAllOn(cluster);
  });

  test('does not repeat an upgrade that Google begins a moment sooner', async () => {
    const { world, cluster, google } = inChannel();
    cluster.bump('1.32');
    world.network.inject(/^PUT .*\/web$/, (deliver) => {
      cluster.autoUpgradePool('web');
      return deliver();
    });
    expectChainToComplete(await world.settle());
    expect(requestsOf(google)).toEqual(['master']);
    expectAllOn(cluster);
  });

  test("finishes an upgrade of Google's that failed", async () => {
    const { world, cluster } = inChannel({ master: NEXT, pools: [{ ...WEB, version: OLD }] });
    cluster.spoilPoolUpgrade('fail');
    cluster.autoUpgradePool('web');
    await world.settle(() => world.until(() => !cluster.busy));
    expectChainToComplete(await world.settle());
    expectAllOn(cluster);
  });

  test("leaves Autopilot's nodes, and says so", async () => {
    const { world, cluster, google } = inChannel({ autopilot: true });
    cluster.bump('1.32');
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect([requestsOf(google), google.refusals]).toEqual([['master'], []]);
    expect(jobs.at(-1).summary).toContain('as it is an Autopilot cluster');
  });
});

test.each([
  ['auto-upgrade', {}, 'leave'],
  ['Autopilot', { autopilot: true }, 'roll'],
])('a climb away from pools that are left to %s is refused', async (owner, spec, choice) => {
  const { world, cluster, google } = inChannel(spec, { 'auto-upgrade-pools': choice });
  cluster.bump('1.34');
  expectFailure((await world.settle()).at(-1), 'preflight-failed', `left to ${owner}`);
  expect([google.writes, google.refusals]).toEqual([[], []]);
});

test('a pool that Google has only begun to upgrade is named in the headline', async () => {
  const { world, cluster } = gkeUpgrade({ pools: [{ name: 'web', nodes: 1 }] });
  cluster.addPool({ name: 'auto', nodes: 30, autoUpgrade: true });
  cluster.leftOut = ['auto'];
  await world.settle();
  cluster.autoUpgradePool('auto');
  const [job] = await world.byHand('workers');
  expect(job.log).toMatch(/Status: complete, with \d+ nodes left to the cloud/);
});
