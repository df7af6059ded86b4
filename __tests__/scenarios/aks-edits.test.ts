import { describe, expect, test } from 'vitest';
import { classify, isBusyError } from '../../src/platforms/aks/resources.js';
import { HOUR } from '../sim/clock.js';
import { aks, aksUpgrade, expectAllOn, rollsOf, upgradesOf } from '../support/aks-world.js';
import { expectChainToComplete, expectFailure, statusesOf } from '../support/expectations.js';
import { letPass, meanwhile } from '../support/meanwhile.js';
import { UNKNOWN } from '../sim/terraform/references.js';

const BIGGER = { vm_size: 'Standard_D8s_v5', temporary_name_for_rotation: 'rotating' };
const POOL_TYPE = 'azurerm_kubernetes_cluster_node_pool';
const byProvider = ({ writes }) =>
  writes.filter(({ by }) => by === 'provider').map(({ kind, pool }) => `${kind} ${pool}`);
const rebuildOf = (pool) => [
  'pool-creation rotating',
  `pool-deletion ${pool}`,
  `pool-creation ${pool}`,
  'pool-deletion rotating',
];

describe.each(['system', 'web'])('a new vm_size for %s', (pool) => {
  test('waits for the window, while other changes go ahead', async () => {
    const { world, cluster, azure, terraform } = aks({}, { inputs: { window: '12:00-15:00 UTC' } });
    cluster.editPool(pool, BIGGER);
    terraform.add('dns_record.www', {});
    expect(statusesOf(await world.settle())).toEqual(['waiting']);
    expect([azure.writes, terraform.applied]).toEqual([[], [['dns_record.www']]]);

    await letPass(world, 3 * HOUR);
    expectChainToComplete(await world.watchdog());
    expect(byProvider(azure)).toEqual(rebuildOf(pool));
  });

  test('is not interrupted at the end of the time budget', async () => {
    const options = { inputs: { 'time-budget': '20m' }, timing: { scaleUp: [HOUR / 3, HOUR / 3] } };
    const { world, cluster, azure, terraform } = aks({}, options);
    cluster.editPool(pool, BIGGER);
    expectChainToComplete(await world.settle());
    expect([byProvider(azure), terraform.signals]).toEqual([rebuildOf(pool), []]);
  });

  test('beside a new version replaces its nodes once, after the control plane', async () => {
    const { world, cluster, azure } = aksUpgrade();
    cluster.editPool(pool, BIGGER);
    expectChainToComplete(await world.settle());
    const others = ['system', 'web', 'batch'].filter((name) => name !== pool);
    expect(upgradesOf(azure)).toEqual(['master 1.32.6', ...rollsOf('1.32.6', others)]);
    expect(byProvider(azure)).toEqual(rebuildOf(pool));
    expectAllOn(cluster);
  });
});

test('a new operating system waits for the window, and a label does not', async () => {
  const { world, cluster, azure } = aks({}, { inputs: { window: '12:00-15:00 UTC' } });
  cluster.editPool('web', { os_sku: 'AzureLinux' });
  cluster.editPool('batch', { node_labels: { tier: 'batch' } });
  expect(statusesOf(await world.settle())).toEqual(['waiting']);
  expect(byProvider(azure)).toEqual(['pool-edit batch']);
});

test('a pool is deleted only if allow-destroy names it, unupgraded, and not before its successor can be made', async () => {
  const { world, cluster, azure, terraform } = aksUpgrade();
  terraform.remove(cluster.addressOf('web'));
  terraform.add(`${POOL_TYPE}.green`, {
    name: 'green',
    kubernetes_cluster_id: cluster.id,
    orchestrator_version: '1.32.6',
  });
  expectFailure((await world.settle())[0], 'destroy-refused', /would delete the pool/);

  world.inputs['allow-destroy'] = cluster.addressOf('web');
  expectChainToComplete(await world.byHand('apply'));
  expect(upgradesOf(azure)).toEqual(['master 1.32.6', ...rollsOf('1.32.6', ['system', 'batch'])]);
  expect(byProvider(azure).sort()).toEqual(['pool-creation green', 'pool-deletion web']);
  expect(terraform.applied[0].sort()).toEqual([cluster.addressOf('web'), `${POOL_TYPE}.green`]);
});

test('a version that is known only after other changes is held then', async () => {
  const { world, cluster, azure, terraform } = aksUpgrade();
  terraform.add('terraform_data.wanted', { input: '1.32.6' });
  const wanted = (_, refs) => refs.read('terraform_data.wanted', ({ input }) => input);
  terraform.edit(
    cluster.address,
    { kubernetes_version: wanted },
    { dependsOn: ['terraform_data.wanted'] },
  );
  expectChainToComplete(await world.settle());
  expect(upgradesOf(azure)).toEqual(['master 1.32.6', ...rollsOf('1.32.6')]);
});

test('a size that is not known yet, and turns out the same, releases no version', async () => {
  const { world, cluster, azure, terraform } = aks({
    master: '1.32.6',
    pools: [{ name: 'system' }, { name: 'web', version: '1.31.9' }],
  });
  terraform.add('terraform_data.size', { input: cluster.pool('web').properties.vmSize });
  const vm_size = (_, refs) => refs.read('terraform_data.size', ({ input }) => input);
  terraform.edit(
    cluster.addressOf('web'),
    { orchestrator_version: '1.32.6', vm_size },
    { dependsOn: ['terraform_data.size'] },
  );
  expectChainToComplete(await world.settle());
  expect(upgradesOf(azure)).toEqual(['web 1.32.6']);
});

test('an apply that meets a busy cluster is made again', async () => {
  const { world, cluster, azure, terraform } = aks();
  cluster.editPool('web', { node_labels: { tier: 'web' } });
  const isApplying = () => terraform.calls.at(-1)?.command === 'plan' && terraform.calls.length > 5;
  expectChainToComplete(
    await meanwhile(world, isApplying, () => {
      azure.catalog.publishImage();
      cluster.model.upgradeImage('web', 'somebody');
    }),
  );
  expect(cluster.pool('web').properties.nodeLabels).toEqual({ tier: 'web' });
});

test.each([true, false])(
  "AKS's own upgrade of an image is not taken for a request that got no answer (nodes readable: %s)",
  async (reachable) => {
    const { world, cluster, azure } = aksUpgrade({ reachable });
    world.network.inject(/^PUT .*agentPools\/system/, () => {
      azure.catalog.publishImage();
      cluster.model.upgradeImage('system', 'somebody');
      return new Response('{}', { status: 500 });
    });
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(jobs.map(({ log }) => log).join()).toContain('got no clear answer');
    expectAllOn(cluster);
  },
);

describe('the provider', () => {
  const changeOf = (path, before, after) => ({
    ...{ address: `${POOL_TYPE}.web`, type: POOL_TYPE, action: 'update', unknownPaths: [] },
    ...{ before: { name: 'web' }, after: { name: 'web' } },
    attributes: [{ path, before, after, unknown: after === UNKNOWN }],
  });

  test.each([
    ['zones.0', '1', '2', true],
    ['kubelet_config.0.pod_max_pid', 1, 2, true],
    ['vnet_subnet_id', 'a', UNKNOWN, true],
    ['os_sku', 'Windows2019', 'Windows2022', true],
    ['os_sku', 'Ubuntu', 'AzureLinux', false],
    ['zones', null, [], false],
    ['temporary_name_for_rotation', 'a', 'b', false],
  ])('for %s from %j to %j rebuilds a pool: %s', (path, before, after, rebuilds) => {
    expect(classify(changeOf(path, before, after)).uninterruptible).toBe(rebuilds);
  });

  test.each([
    ['unexpected status 409 (409 Conflict) with response: {"code":"OperationNotAllowed"}', true],
    [
      'unexpected status 400 (400 Bad Request) with response: {"code":"OperationNotAllowed"}',
      false,
    ],
  ])('that says %s is only busy: %s', (text, isBusy) => {
    expect(isBusyError(changeOf('tags', 1, 2), text)).toBe(isBusy);
  });
});
