import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import {
  blueGreen,
  expectAllOn,
  expectNothingLeft,
  gke,
  gkeUpgrade,
  requestsOf,
  warningsOf,
} from '../support/gke-world.js';

const WEB = [{ name: 'web', nodes: 12 }];
const SIX_MINUTES = { node: [6 * MINUTE, 6 * MINUTE] };
const surge = (max_surge, max_unavailable = 0) => ({
  upgrade_settings: [{ max_surge, max_unavailable }],
});
const blueGreenBlock = (...blue_green_settings) => ({
  upgrade_settings: [{ strategy: 'BLUE_GREEN', blue_green_settings }],
});
const withSettings = (upgradeSettings) => ({ pools: [{ name: 'web', upgradeSettings }] });
const upgradeOf = (google) => google.writes.find(({ kind }) => kind === 'pool');

describe('settings in the same merge', () => {
  test.each(['separate', 'inline', 'following', 'unversioned'])(
    'a raised max_surge paces the upgrade of %s pools',
    async (layout) => {
      const { world, cluster, google } = gkeUpgrade(
        { layout, pools: WEB },
        { timing: SIX_MINUTES },
      );
      cluster.editPool('web', surge(6));
      expectChainToComplete(await world.settle());
      expect(requestsOf(google)).toEqual(['master', 'web settings', 'web']);
      expect(upgradeOf(google).upgradeSettings.maxSurge).toBe(6);
      const { startedAt, endedAt } = cluster.model.operations.at(-1);
      expect(Math.round((endedAt - startedAt) / MINUTE)).toBe(12);
      await expectNothingLeft(world);
    },
  );

  test.each([
    ['max_unavailable', undefined, surge(0, 2), { maxSurge: 0, maxUnavailable: 2 }],
    ['surge after blue-green', blueGreen('60s'), surge(2), { strategy: 'SURGE', maxSurge: 2 }],
    ['blue-green with its defaults', undefined, blueGreenBlock(), { strategy: 'BLUE_GREEN' }],
    [
      'blue-green',
      undefined,
      blueGreenBlock({
        node_pool_soak_duration: '600s',
        standard_rollout_policy: [{ batch_percentage: 0.5 }],
      }),
      blueGreen('600s', { batchPercentage: 0.5 }),
    ],
  ])('%s is in force for the upgrade', async (_, before, edit, expected) => {
    const { world, cluster, google } = gkeUpgrade(withSettings(before));
    cluster.editPool('web', edit);
    expectChainToComplete(await world.settle());
    expect(requestsOf(google).slice(0, 3)).toEqual(['master', 'web settings', 'web']);
    expect(upgradeOf(google).upgradeSettings).toMatchObject(expected);
  });

  test('a batch size in percent replaces one in nodes, which lingers in the plan', async () => {
    const { world, cluster, google } = gkeUpgrade(
      withSettings(blueGreen('60s', { batchNodeCount: 1 })),
    );
    cluster.editPool('web', blueGreenBlock({ standard_rollout_policy: [{ batch_percentage: 1 }] }));
    expectChainToComplete(await world.settle());
    expect(upgradeOf(google).upgradeSettings).toEqual(blueGreen('60s', { batchPercentage: 1 }));
  });

  test('settings that Google refuses stop the rollout before the pool is touched', async () => {
    const { world, cluster, google } = gkeUpgrade({ pools: WEB });
    cluster.editPool('web', surge(0, 0));
    expectFailure((await world.settle()).at(-1), 'cloud-error', /must be positive/);
    expect(requestsOf(google)).toEqual(['master']);
  });
});

test("settings alone are Terraform's to apply, before a lagging pool is rolled", async () => {
  const pools = [{ name: 'web', version: '1.30' }];
  const { world, cluster, google } = gke({ layout: 'unversioned', pools });
  cluster.editPool('web', surge(3));
  expectChainToComplete(await world.settle());
  expect(requestsOf(google)).toEqual(['web settings by provider', 'web']);
});

describe('the preview', () => {
  test.each([
    ['europe-west1-b', surge(1), 'max_surge 1, max_unavailable 0), about 1h 12m'],
    [
      'europe-west1-b',
      surge(4, 2),
      'max_surge 4, max_unavailable 2), about 12m, instead of 1h 12m with max_surge 1, max_unavailable 0',
    ],
    // One zone at a time, so three zones of four nodes take three turns.
    ['europe-west1', surge(12), 'max_surge 12, max_unavailable 0), about 18m'],
    [
      'europe-west1-b',
      blueGreenBlock({
        node_pool_soak_duration: '7200s',
        standard_rollout_policy: [{ batch_node_count: 6, batch_soak_duration: '600s' }],
      }),
      'blue-green, batch_node_count 6, batch_soak_duration 600s, node_pool_soak_duration 7200s), about 2h 32m',
    ],
  ])('in %s shows settings and their effect (%#)', async (location, edit, text) => {
    const { world, cluster, google } = gkeUpgrade({ location, pools: WEB });
    cluster.editPool('web', edit);
    const [job] = await world.byHand('plan');
    expect(job.log).toContain(`2. pool web (12 nodes, ${text}`);
    expect(job.summary).toContain("held while the action works through the cloud's API");
    expect(job.outputs).toMatchObject({ status: 'planned', 'workers-remaining': '12' });
    expect(google.writes).toEqual([]);
  });
});

describe('blue-green', () => {
  const inputs = { 'poll-interval': '5m', 'settle-time': '5m' };

  test.each([
    ['between batches', blueGreen('60s', { batchNodeCount: 2, batchSoakDuration: '10800s' })],
    [
      'before an autoscaled drain',
      {
        strategy: 'BLUE_GREEN',
        blueGreenSettings: { autoscaledRolloutPolicy: { waitForDrainDuration: '21600s' } },
      },
    ],
  ])('may wait longer than worker-timeout %s', async (_, settings) => {
    const { world, cluster, google } = gkeUpgrade(withSettings(settings), { inputs });
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(jobs.at(-1).endedAt - jobs[0].startedAt).toBeGreaterThan(6 * HOUR);
    expect(requestsOf(google)).toEqual(['master', 'web']);
    expectAllOn(cluster);
  });

  test('that is sent again passes, with no counts, history or kubelets to show it', async () => {
    const { world, cluster, google } = gkeUpgrade(
      { ...withSettings(blueGreen('600s')), reachable: false },
      {
        inputs: { ...inputs, 'max-failures': '1' },
        switches: { blueGreenCountsNodes: false, keepsUpgradeHistory: false },
      },
    );
    cluster.spoilPoolUpgrade('fail');
    expectChainToComplete(await world.settle());
    expect(requestsOf(google)).toEqual(['master', 'web', 'web']);
  });

  test('that hangs still fails', async () => {
    const { world, cluster } = gkeUpgrade(withSettings(blueGreen('600s')), { inputs });
    cluster.spoilPoolUpgrade('hang');
    expectFailure((await world.settle()).at(-1), 'worker-failed', /DRAINING_BLUE_POOL/);
  });

  test('counts each node once, though both colours run', async () => {
    const { world } = gkeUpgrade(withSettings(blueGreen('7200s')), { inputs });
    const jobs = await world.settle();
    expect(new Set(jobs.map(({ outputs }) => outputs['workers-total']))).toEqual(new Set(['3']));
  });
});

describe('inputs that pace single workers', () => {
  test.each([
    ['max-unavailable', '2', 'upgrade_settings.max_unavailable'],
    ['max-surge', '2', 'upgrade_settings.max_surge'],
    ['one-zone-at-a-time', 'false', 'upgrade_settings.max_surge'],
    ['soak', '5m', 'node_pool_soak_duration'],
    ['drain', 'force', 'upgrade_settings.blue_green_settings'],
    ['drain-timeout', '5m', 'upgrade_settings.blue_green_settings'],
    ['before-worker', 'before', 'batch_soak_duration'],
    ['after-worker', 'after', 'batch_soak_duration'],
    ['pools', 'web: { max-unavailable: 2 }', 'upgrade_settings.max_unavailable'],
    ['pools', 'web: { max-surge: 2 }', 'upgrade_settings.max_surge'],
    ['pools', 'web: { soak: 5m }', 'node_pool_soak_duration'],
    ['pools', 'web: { before-worker: before }', 'batch_soak_duration'],
  ])('%s: %s draws one warning, which names %s', async (input, value, field) => {
    const { world, cluster } = gkeUpgrade(withSettings(), { inputs: { [input]: value } });
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    const name = /\{ ([\w-]+)/.exec(value)?.[1] ?? input;
    expect(warningsOf(jobs)).toEqual([expect.stringMatching(`^${name} has no effect.*${field}`)]);
    expect([world.shell.runs, cluster.kube.drains]).toEqual([[], []]);
  });

  test('draw none beside a cluster that they do pace', async () => {
    const { world } = gkeUpgrade({}, { inputs: { soak: '5m' } });
    Object.assign(world.env, world.cloud.env('https://ibm.localhost'));
    world.addUpgrade();
    const jobs = await world.byHand('plan');
    expect([jobs[0].outputs.status, warningsOf(jobs)]).toEqual(['planned', []]);
  });
});
