// Each test replays a public report, which the comment above it links to.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import { capture } from '../sim/terraform/capture.js';
import { expectChainToComplete, expectFailure, statusesOf } from '../support/expectations.js';
import {
  ALL_ONCE,
  blueGreen,
  expectAllOn,
  expectNothingLeft,
  gke,
  gkeUpgrade,
  NEXT,
  OLD,
  requestsOf,
} from '../support/gke-world.js';

// https://github.com/terraform-google-modules/terraform-google-kubernetes-engine/issues/939
test('a large pool outlasts its 45-minute timeout and three steps, on one request', async () => {
  const { world, cluster, google } = gkeUpgrade({ pools: [{ name: 'web', nodes: 40 }] });
  cluster.editPool('web', { timeouts: { update: '45m' } });
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  const { startedAt, endedAt } = cluster.model.operations.at(-1);
  const within = jobs.filter((job) => job.startedAt > startedAt && job.endedAt < endedAt);
  expect(within.length).toBeGreaterThanOrEqual(3);
  expect(requestsOf(google)).toEqual(['master', 'web']);
  expectAllOn(cluster);
});

// https://github.com/hashicorp/terraform-provider-google/issues/3650
test('three pools share one slot, with Google taking it first each time', async () => {
  const { world, cluster, google } = gkeUpgrade({}, { switches: { repairBlocksUpgrades: true } });
  for (const pool of ['web', 'batch', 'system']) {
    world.network.inject(RegExp(`^PUT .*/${pool}$`), (deliver) => {
      cluster.autoRepair(pool);
      return deliver();
    });
  }
  expectChainToComplete(await world.settle());
  expect(google.refusals.map(({ refused }) => refused)).toEqual(['busy', 'busy', 'busy']);
  expect(requestsOf(google)).toEqual(ALL_ONCE);
  expectAllOn(cluster);
});

// https://github.com/hashicorp/terraform-provider-google/issues/16770
test.each(['dispatch', 'schedule'])('a long soak is waiting, continued by %s', async (by) => {
  const { world, cluster, google } = gkeUpgrade(
    { pools: [{ name: 'web', upgradeSettings: blueGreen('43200s') }] },
    { inputs: { 'continue-by': by, 'max-steps': '5', 'poll-interval': '3m' } },
  );
  await world.settle();
  while (world.jobs.at(-1).outputs.status === 'waiting') {
    await world.settle(() => world.clock.sleep(HOUR));
    await world.watchdog();
  }
  const { jobs } = world;
  expect(statusesOf(jobs).at(-1), jobs.at(-1).log).toBe('complete');
  expect(jobs.length).toBeGreaterThan(12);
  const soak =
    by === 'schedule'
      ? /waiting for the soak in gke-1, which ends at 20/
      : /Pool web: .*The soak ends in .*, at 20/;
  expect(jobs[6].log).toMatch(soak);
  expect(requestsOf(google)).toEqual(['master', 'web']);
  expectAllOn(cluster);
});

// https://github.com/GoogleCloudPlatform/magic-modules/pull/18250
test("a 75-minute upgrade that beat the provider's timeout is picked up", async () => {
  const { world, cluster, google, terraform } = gke(
    { master: NEXT, pools: [{ name: 'web', nodes: 1, version: OLD }] },
    { timing: { node: [75 * MINUTE, 75 * MINUTE] } },
  );
  cluster.bump();
  const play = (...args) => capture(terraform, folder, args).result;
  const folder = mkdtempSync(join(tmpdir(), 'plain-apply-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  await world.clock.drive(play('plan', '-json', '-out=plan'));
  const { stdout } = await world.clock.drive(play('apply', '-json', 'plan'));
  expect(stdout).toContain('timeout while waiting');
  expect(cluster.busy).toBe(true);
  cluster.promises.violations.length = 0;

  expectChainToComplete(await world.settle());
  expect(requestsOf(google)).toEqual(['web by provider']);
  expectAllOn(cluster);
  await expectNothingLeft(world);
});

// https://github.com/hashicorp/terraform/issues/15601
test.each(['error', 'statusMessage'])(
  'a DONE operation with only %s has failed',
  async (report) => {
    const { world, cluster } = gkeUpgrade(
      { reachable: false },
      { switches: { keepsUpgradeHistory: false } },
    );
    cluster.spoilPoolUpgrade('fail', { report });
    expectFailure((await world.settle()).at(-1), 'worker-failed', /did not become healthy/);
  },
);

// https://github.com/GoogleCloudPlatform/terraform-google-nat-gateway/issues/38
test('an upgrade that always fails one node short is retried a bounded number of times', async () => {
  const { world, cluster, google } = gkeUpgrade({}, { inputs: { 'max-failures': '2' } });
  cluster.spoilPoolUpgrade('fail', { afterNodes: 3, count: 100 });
  expectFailure((await world.settle()).at(-1), 'worker-failed', /3 upgrades in gke-1 failed/);
  expect(requestsOf(google)).toEqual(['master', 'web', 'web', 'web']);
  expect(cluster.pool('web')).toMatchObject({ shownVersion: NEXT, nodeVersions: [OLD, NEXT] });
});

// https://github.com/agones-dev/agones/issues/3339
test('nodes three minors behind under an empty plan are unfinished work', async () => {
  const { world, cluster, google } = gke({
    layout: 'unversioned',
    pools: [{ name: 'web', version: '1.28' }],
  });
  const [preview] = await world.byHand('plan');
  expect(preview.log).toContain('Plan: no changes');
  expect(preview.outputs).toMatchObject({ changes: 'true', 'workers-remaining': '3' });
  expectChainToComplete(await world.settle());
  expect(requestsOf(google)).toEqual(['web']);
  expectAllOn(cluster, OLD);
});
