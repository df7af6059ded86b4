import { describe, expect, test } from 'vitest';
import { poolArguments } from '../sim/terraform/ibm-arguments.js';
import {
  expectChainToComplete,
  expectEachOnce,
  expectFailure,
  expectUpgraded,
} from '../support/expectations.js';
import { warningsOf } from './support/annotations.js';
import { expectEmptyPlan, ibmRollout, TWO_POOLS } from './support/ibm-rollout.js';
import { IBM_MIRROR } from './support/ibm.js';
import { findLeaks } from './support/leaks.js';

describe.skipIf(!IBM_MIRROR)("with IBM's real provider", () => {
  test.each(['vpc', 'classic'])(
    'two minors and a patch_version edit cost each %s worker one upgrade',
    async (kind) => {
      const { cloud, github, cluster, root, promises, ids, settle } = await ibmRollout({
        spec: { kind, pools: TWO_POOLS },
      });
      // Applied as it stands, this would take every worker down at once.
      root.edit({ kube_version: '1.33', patch_version: '7_1543', wait_for_worker_update: false });

      const jobs = await settle();

      expectChainToComplete(jobs);
      const masters = cloud.writes.filter((write) => write.kind === 'master');
      expect(masters.map(({ version }) => version.slice(0, 4))).toEqual(['1.32', '1.33']);
      expectUpgraded(cluster, '1.33');
      expectEachOnce(cloud, ids);
      expect(promises).toMatchObject({ violations: [], peakDown: 2 });
      await expectEmptyPlan(root);
      expect(findLeaks([cloud.apiKey, ...cloud.tokens], jobs, github)).toEqual([]);
    },
  );

  test('so does update_all_workers, switched on along with the version', async () => {
    const { cloud, root, promises, ids, settle } = await ibmRollout({ spec: { pools: TWO_POOLS } });
    root.edit({ kube_version: '1.32', update_all_workers: true, wait_for_worker_update: false });

    expectChainToComplete(await settle());

    expectEachOnce(cloud, ids);
    expect(promises.violations).toEqual([]);
    await expectEmptyPlan(root);
  });

  test('a cancelled master update that it calls a success has failed', async () => {
    const { cloud, cluster, root, settle } = await ibmRollout({ spec: { pools: TWO_POOLS } });
    cluster.spoilMasterUpdate('cancel');
    root.edit({ kube_version: '1.32' });

    const [job] = await settle();

    expect(job.log).toContain('Terraform has finished applying');
    expectFailure(job, 'master-failed', 'Version update canceled');
    expect(cloud.writes).toMatchObject([{ kind: 'master', by: 'provider' }]);
  });

  test.each([
    ['terraform', 'vpc', 'flavor'],
    ['tofu', 'classic', 'machine_type'],
  ])('%s hides edits to a %s cluster in a module, and the action does not', async (...row) => {
    const [binary, kind, flavor] = row;
    const { cloud, root, settle } = await ibmRollout({
      binary,
      module: 'platform',
      spec: { kind, pools: TWO_POOLS },
    });
    const state = await root.run('state', 'pull');
    async function warnings() {
      const jobs = await settle();
      expectChainToComplete(jobs);
      return jobs.flatMap(warningsOf);
    }
    expect(await warnings()).toEqual([]);

    root.edit({ operating_system: '${upper(format("ubuntu_%d_64", 26))}' });
    const system = expect.stringContaining(
      `${root.address}: operating_system is configured as UBUNTU_26_64, but the cluster has UBUNTU_24_64`,
    );
    expect(await warnings()).toEqual([system]);

    root.edit({
      [flavor]: '${join(".", ["bx2", "8x32"])}',
      kube_version: '${format("1.%d", 32)}',
      lifecycle: { prevent_destroy: true, ignore_changes: ['kube_version'] },
    });
    await expectEmptyPlan(root);
    expect(await warnings()).toEqual([
      expect.stringContaining('kube_version is configured as 1.32, but the cluster has 1.31'),
      system,
      expect.stringContaining(`${flavor} is configured as bx2.8x32`),
    ]);
    expect([cloud.writes, await root.run('state', 'pull')]).toEqual([[], state]);
  });

  test('adopting the default pool, as the report advises, gets its workers rolled', async () => {
    const { cloud, cluster, root, promises, ids, settle } = await ibmRollout({
      spec: { pools: [{ name: 'default', perZone: 1, os: 'UBUNTU_20_64' }] },
      inputs: { 'on-unapplied-edit': 'fail' },
    });
    const edit = { operating_system: 'UBUNTU_24_64' };
    root.edit(edit);
    expectFailure((await settle())[0], 'unapplied-edit', /import_on_create = true/);

    const pool = { ...poolArguments(cluster, 'default'), ...edit, import_on_create: true };
    root.write('pool.tf.json', { resource: { ibm_container_vpc_worker_pool: { default: pool } } });
    expectChainToComplete(await settle());

    expectEachOnce(cloud, ids);
    expect([cluster.outdated(), promises.violations]).toEqual([[], []]);
    await expectEmptyPlan(root);
  });

  test.each(['terraform', 'tofu'])(
    'a renamed module gets moved blocks that %s takes',
    async (binary) => {
      const { cloud, root, settle } = await ibmRollout({
        binary,
        module: 'old',
        spec: { pools: TWO_POOLS },
      });
      root.edit({ flavor: 'bx2.8x32' });
      root.write('main.tf.json', { module: { new: { source: './cluster' } } });

      const [job] = await settle();

      expectFailure(job, 'destroy-refused', 'looks like a change of address');
      expect(job.log).not.toContain('allow-destroy');
      root.write('moved.tf', job.summary.match(/^moved \{[^}]+\}/gm).join('\n'));
      const jobs = await settle();
      expectChainToComplete(jobs);
      // The pending move rules out a targeted plan, yet the ignored edit is found.
      expect(jobs.flatMap(warningsOf)).toEqual([expect.stringContaining('configured as bx2.8x32')]);
      expect(cloud.writes).toEqual([]);
      await expectEmptyPlan(root);
    },
  );
});
