import { describe, expect, test } from 'vitest';
import { expectChainToComplete, expectFailure, statusesOf } from '../support/expectations.js';
import {
  expectAllOn,
  expectNothingLeft,
  gke,
  gkeUpgrade,
  NEXT,
  OLD,
  requestsOf,
} from '../support/gke-world.js';

const WEB = [{ name: 'web' }];
const surge = (max_surge, max_unavailable) => ({
  upgrade_settings: [{ max_surge, max_unavailable }],
});

describe('upgrade_settings that a later commit takes back', () => {
  test('do not pace the upgrade', async () => {
    const { world, cluster, google } = gkeUpgrade(
      { pools: WEB },
      { inputs: { 'continue-by': 'schedule' } },
    );
    cluster.editPool('web', surge(0, 3));
    expect(statusesOf(await world.settle())).toEqual(['waiting']);
    cluster.editPool('web', surge(1, 0));
    delete world.inputs['continue-by'];
    expectChainToComplete(await world.settle());
    expect(requestsOf(google)).toEqual(['master', 'web']);
  });

  test('are not sent again after Google has refused them', async () => {
    const { world, cluster } = gkeUpgrade({ pools: WEB });
    cluster.editPool('web', surge(0, 0));
    expectFailure((await world.settle()).at(-1), 'cloud-error', /must be positive/);
    cluster.editPool('web', surge(1, 0));
    expectChainToComplete(await world.settle());
    expectAllOn(cluster);
  });
});

describe('a pool that the same merge does away with', () => {
  const pools = [{ name: 'web' }, { name: 'old' }];
  const allowing = (more) => ({
    inputs: { 'allow-destroy': 'google_container_node_pool.gke-1-old', ...more },
  });

  test.each([{}, { pools: 'old: { skip: true }' }])(
    'is not upgraded before its replacement, under %o',
    async (inputs) => {
      const { world, cluster, google, terraform } = gkeUpgrade({ pools }, allowing(inputs));
      terraform.taint(cluster.addressOf('old'));
      expectChainToComplete(await world.settle());
      expect(requestsOf(google)).toEqual(['master', 'web']);
      expectAllOn(cluster);
    },
  );

  test('is not upgraded before its deletion', async () => {
    const { world, cluster, google, terraform } = gkeUpgrade({ pools }, allowing());
    terraform.remove(cluster.addressOf('old'));
    expectChainToComplete(await world.settle());
    expect(requestsOf(google)).toEqual(['master', 'web']);
    expect(cluster.pool('old')).toBeUndefined();
  });

  test('still moves where the master could not climb without it', async () => {
    const { world, cluster, terraform } = gke({ pools }, allowing());
    cluster.bump('1.34.10-gke.1100');
    terraform.taint(cluster.addressOf('old'));
    expectChainToComplete(await world.settle());
    expectAllOn(cluster, '1.34.10-gke.1100');
  });
});

test('a pool that the same merge adds is created once its master can have it', async () => {
  const { world, cluster, google, terraform } = gkeUpgrade({ pools: WEB });
  const pool = { name: 'new', cluster: cluster.name, location: cluster.location, version: NEXT };
  terraform.add(cluster.addressOf('new'), pool, { dependsOn: [cluster.address] });
  expectChainToComplete(await world.settle());
  expect(requestsOf(google)).toEqual(['master', 'web']);
  expect(terraform.applied).toEqual([[cluster.address, cluster.addressOf('new')]]);
  await expectNothingLeft(world);
});

test.each([
  [NEXT, 'lastest'],
  [NEXT, '1.32.x'],
  [NEXT, '1.32.10-gke1100'],
  [NEXT, 'v1.32'],
  [OLD, '1.31.x'],
  ['1.32.x', NEXT],
])('a master on %s with pools on %s is refused as a typo', async (master, pools) => {
  const { world, cluster, google, terraform } = gke({ pools: WEB });
  cluster.bump(master, pools);
  const typo = [NEXT, OLD].includes(master) ? pools : master;
  expectFailure((await world.settle()).at(-1), 'preflight-failed', `"${typo}"`);
  expect([google.writes, terraform.applied]).toEqual([[], []]);
});
