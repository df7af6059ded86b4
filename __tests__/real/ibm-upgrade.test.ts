import { describe, expect, test } from 'vitest';
import { SECOND } from '../sim/clock.js';
import {
  expectChainToComplete,
  expectEachOnce,
  expectUpgraded,
  statusesOf,
} from '../support/expectations.js';
import { expectEmptyPlan, fixed, ibmRollout, TWO_POOLS } from './support/ibm-rollout.js';
import { IBM_MIRROR } from './support/ibm.js';

const BUDGET = 40 * SECOND;

describe.skipIf(!IBM_MIRROR)("with IBM's real provider", () => {
  test.each([
    { kind: 'vpc', pools: TWO_POOLS, to: '1.32', seconds: 15 },
    { kind: 'classic', pools: [{ name: 'default', perZone: 3 }], to: '1.32', seconds: 10 },
    { kind: 'vpc', pools: TWO_POOLS, to: '4.17_openshift', seconds: 15 },
    { kind: 'classic', pools: TWO_POOLS, to: '4.17_openshift', seconds: 15 },
  ])('a $kind cluster goes up to $to over several runs', async ({ kind, pools, to, seconds }) => {
    const { cloud, cluster, root, promises, ids, settle } = await ibmRollout({
      spec: { kind, pools, openshift: to.endsWith('_openshift') },
      attributes: { update_all_workers: true },
      inputs: { 'time-budget': `${BUDGET}ms` },
      timing: { master: fixed(15), provision: fixed(seconds), reload: fixed(seconds) },
    });
    root.edit({ kube_version: to });

    const jobs = await settle();

    expectChainToComplete(jobs);
    expect(jobs.length).toBeGreaterThanOrEqual(3);
    expect(Math.max(...jobs.map((job) => job.endedAt - job.startedAt))).toBeLessThan(BUDGET);
    expectUpgraded(cluster, to.slice(0, 4));
    expectEachOnce(cloud, ids);
    expect(promises).toMatchObject({ violations: [], peakDown: 2 });
    await expectEmptyPlan(root);
    expect(await root.run('state', 'pull')).toContain(`"kube_version": "${to.slice(0, 4)}.`);
  });

  test('old workers under an empty plan are rolled, and then nothing is touched', async () => {
    const { cloud, cluster, root, promises, ids, settle } = await ibmRollout({
      spec: { master: '1.32', workers: '1.31', pools: TWO_POOLS },
      attributes: { update_all_workers: true },
    });
    await expectEmptyPlan(root);

    const [first] = await settle();
    expect(first.outputs, first.log).toMatchObject({ status: 'complete', changes: 'true' });
    expectUpgraded(cluster, '1.32');

    const state = await root.run('state', 'pull');
    const again = await settle();
    expect(statusesOf(again)).toEqual(['complete']);
    expect(again[0].outputs.changes).toBe('false');
    expectEachOnce(cloud, ids);
    expect(await root.run('state', 'pull')).toBe(state);
    expect(promises.violations).toEqual([]);
  });

  test('a worker patch is rolled for a patch_version edit, and not before', async () => {
    const { cloud, cluster, root, promises, ids, settle } = await ibmRollout({
      spec: { pools: TWO_POOLS },
    });
    cluster.publishWorkerPatch();
    expect(statusesOf(await settle())).toEqual(['complete']);
    expect(cloud.writes).toEqual([]);

    root.edit({ patch_version: '9_1551' });
    expectChainToComplete(await settle());

    expect(cluster.outdated()).toEqual([]);
    expectEachOnce(cloud, ids);
    expect(promises.violations).toEqual([]);
    await expectEmptyPlan(root);
  });

  test('the provider moves a master that fits the budget, and the action the workers', async () => {
    const { cloud, cluster, root, promises, ids, settle } = await ibmRollout({
      spec: { pools: TWO_POOLS },
    });
    root.edit({ kube_version: '1.32' });

    expectChainToComplete(await settle());

    expect(cloud.writes[0]).toMatchObject({ kind: 'master', by: 'provider' });
    expectUpgraded(cluster, '1.32');
    expectEachOnce(cloud, ids);
    expect(promises.violations).toEqual([]);
    await expectEmptyPlan(root);
  });
});
