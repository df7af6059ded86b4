import { dirname } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { SECOND } from '../sim/clock.js';
import { watchPromises } from '../sim/gke/index.js';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import { ALL_ONCE, expectAllOn, NEXT, requestsOf, THREE_POOLS } from '../support/gke-world.js';
import { liveWorld } from '../support/live-world.js';
import { importGkeCluster } from './support/gke.js';
import { expectEmptyPlan, fixed } from './support/ibm-rollout.js';
import { pathWith } from './support/path.js';

const BUDGET = 45 * SECOND;

/** A simulated cluster under Google's real provider, with the bundle ready to run on it. */
async function gkeRollout({ binary = 'terraform', pools, inputs, gkeTiming, ...options }) {
  const world = await liveWorld({ gkeTiming });
  onTestFinished(world.close);
  const cluster = world.google.addCluster({ pools });
  const root = await importGkeCluster(world.google, cluster, { binary, ...options });
  onTestFinished(root.close);
  world.runBundle({
    inputs: { path: 'infra', 'poll-interval': '500ms', 'settle-time': '1s', ...inputs },
    env: root.env,
    workspace: dirname(root.path),
    // The simulated cluster has no Kubernetes API, so kubectl stays off PATH.
    path: pathWith(binary, 'node'),
    node: 'node',
  });
  return { ...world, cluster, root, promises: watchPromises(cluster) };
}

test.each(['terraform', 'tofu'])(
  'with %s, a master and three pools go up a minor over at least three runs',
  async (binary) => {
    const { google, cluster, root, promises, settle } = await gkeRollout({
      binary,
      pools: THREE_POOLS,
      inputs: { 'time-budget': `${BUDGET}ms` },
      gkeTiming: { master: fixed(15), node: fixed(10) },
    });
    root.edit({ min_master_version: NEXT });
    for (const { name } of THREE_POOLS) root.editPool(name, { version: NEXT });
    root.editPool('web', { upgrade_settings: [{ max_surge: 2, max_unavailable: 0 }] });

    const jobs = await settle();

    expectChainToComplete(jobs);
    expect(jobs.length).toBeGreaterThanOrEqual(3);
    expectAllOn(cluster);
    expect(requestsOf(google)).toEqual(ALL_ONCE.toSpliced(1, 0, 'web settings'));
    expect(google.writes[2].upgradeSettings.maxSurge).toBe(2);
    expect([promises.violations, google.refusals]).toEqual([[], []]);
    await expectEmptyPlan(root);
    expect(await root.run('state', 'pull')).not.toContain('1.31.');
  },
);

test.each([
  { layout: 'inline', inlinePools: true },
  { layout: 'protected', attributes: { lifecycle: { prevent_destroy: true } } },
])('$layout pools move only if their version is raised or unset', async (options) => {
  const pools = [...THREE_POOLS, { name: 'auto', autoUpgrade: true }];
  const { google, root, promises, settle } = await gkeRollout({ pools, ...options });
  root.edit({ min_master_version: '1.32' });
  root.editPool('web', { version: NEXT, upgrade_settings: [{ strategy: 'BLUE_GREEN' }] });
  root.editPool('batch', { version: '' });

  const jobs = await settle();

  expectChainToComplete(jobs);
  expect(requestsOf(google)).toEqual(['master', 'web settings', 'web', 'batch']);
  expect(jobs.at(-1).log).toMatch(
    /system of gke-1 is pinned.*auto of gke-1 is left to auto-upgrade/,
  );
  expect(promises.violations).toEqual([]);
  await expectEmptyPlan(root);
});

test('a failed pool that follows master_version is repaired under an empty plan', async () => {
  const { google, github, cluster, root, settle } = await gkeRollout({
    pools: [{ name: 'web', autoUpgrade: true }],
    followMaster: true,
  });
  root.edit({ min_master_version: NEXT });
  cluster.spoilPoolUpgrade('fail');
  expectFailure((await settle()).at(-1), 'worker-failed', /web/);
  await root.run('apply', '-auto-approve', '-input=false');
  await expectEmptyPlan(root);
  github.loseArtifacts();

  expectChainToComplete(await settle());

  expect(requestsOf(google)).toEqual(['master', 'web', 'web']);
  expectAllOn(cluster);
});

test('moved and removed blocks in the same merge leave the pins readable', async () => {
  const { google, root, settle } = await gkeRollout({
    pools: [{ name: 'web' }, { name: 'kept' }, { name: 'forgotten', autoUpgrade: true }],
  });
  await root.run('state', 'mv', root.poolAddress('kept'), root.poolAddress('earlier'));
  root.removePool('forgotten');
  root.write('refactoring.tf.json', {
    moved: [{ from: root.poolAddress('earlier'), to: root.poolAddress('kept') }],
    removed: [{ from: root.poolAddress('forgotten'), lifecycle: { destroy: false } }],
  });
  root.edit({ min_master_version: NEXT });
  root.editPool('web', { version: NEXT });

  expectChainToComplete(await settle());

  expect(requestsOf(google)).toEqual(['master', 'web']);
  await expectEmptyPlan(root);
});
