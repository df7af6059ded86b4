import { expect, test } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import { expectChainToComplete, expectUpgraded, statusesOf } from '../support/expectations.js';
import { expectOriginalSizes, resizesOf, surging } from '../support/surging.js';

const POOL = 'ibm_container_vpc_worker_pool.default';
const ONE_WAVE = ['default 4', 'default 2'];

function expectCleanEnd(cluster) {
  expect([cluster.outdated(), cluster.promises.undrained]).toEqual([[], []]);
  expectOriginalSizes(cluster);
}

test('a new operating system arrives by surge', async () => {
  const pools = [{ name: 'default', perZone: 2, os: 'UBUNTU_20_64' }];
  const { world, cluster, writes } = surging({ 'max-surge': '1' }, { workers: '1.32', pools });
  world.terraform.managePool(POOL, cluster, 'default');
  world.terraform.edit(POOL, { operating_system: 'UBUNTU_24_64' });
  expectChainToComplete(await world.settle());
  expect([cluster.pool('default').os, writes()]).toEqual(['UBUNTU_24_64', []]);
  expectCleanEnd(cluster);
});

test.each(['100%', '0'])(
  'OpenShift climbs two minors and changes its system, with max-surge: %s',
  async (limit) => {
    const pools = [{ name: 'default', perZone: 2, os: 'REDHAT_8_64' }];
    const spec = { openshift: true, master: '4.16', workers: '4.16', pools };
    const { world, cluster } = surging({ 'max-surge': limit, 'poll-interval': '1m' }, spec);
    world.terraform.managePool(POOL, cluster, 'default');
    world.terraform.edit(POOL, { operating_system: 'REDHAT_9_64' });
    cluster.edit({ kube_version: '4.18_openshift' });
    expectChainToComplete(await world.settle());
    expectUpgraded(cluster, '4.18');
    expect(resizesOf(world)).toEqual(limit === '0' ? [] : [...ONE_WAVE, ...ONE_WAVE]);
    expectCleanEnd(cluster);
  },
);

test.each([
  ['sick', (cluster) => cluster.makeSick(cluster.ids[1])],
  ['cordoned', (cluster) => cluster.kube.cordon(cluster.workers[1].ip)],
])('an old worker that is %s already is replaced before the wave', async (_, spoil) => {
  const { world, cluster, writes } = surging();
  spoil(cluster);
  expectChainToComplete(await world.settle());
  expect([writes().map(({ worker }) => worker), resizesOf(world)]).toEqual([
    [cluster.ids[1]],
    ONE_WAVE,
  ]);
  expectCleanEnd(cluster);
});

test('two pools of different sizes surge on a schedule', async () => {
  const pools = [
    { name: 'default', perZone: 2 },
    { name: 'edge', perZone: 1 },
  ];
  const { world, cluster } = surging({ 'continue-by': 'schedule', 'max-surge': '1' }, { pools });
  const until = world.clock.now() + 4 * HOUR;
  await world.settle();
  while (world.jobs.at(-1).outputs.status === 'waiting' && world.clock.now() < until) {
    await world.settle(() => world.clock.sleep(10 * MINUTE));
    await world.watchdog();
  }
  expect(statusesOf(world.jobs).at(-1)).toBe('complete');
  expect(resizesOf(world)).toHaveLength(6);
  expectCleanEnd(cluster);
});
