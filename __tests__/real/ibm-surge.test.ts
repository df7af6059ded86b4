import { describe, expect, test } from 'vitest';
import { expectChainToComplete, expectFailure, expectUpgraded } from '../support/expectations.js';
import { resizesOf } from '../support/surging.js';
import { expectEmptyPlan, ibmRollout, TWO_POOLS } from './support/ibm-rollout.js';
import { IBM_MIRROR } from './support/ibm.js';

const KINDS = ['vpc', 'classic'];

const surgingTwoPools = (kind) =>
  ibmRollout({
    spec: { kind, master: '1.32', workers: '1.31', pools: TWO_POOLS },
    inputs: { 'max-surge': '1' },
  });

describe.skipIf(!IBM_MIRROR)("with IBM's real provider", () => {
  test.each(KINDS)('a surge of two %s pools leaves nothing to plan', async (kind) => {
    const rollout = await surgingTwoPools(kind);
    const { cluster, root, promises, settle } = rollout;

    expectChainToComplete(await settle());

    expect(resizesOf(rollout).toSorted()).toEqual(['default 1', 'default 2', 'edge 1', 'edge 2']);
    expectUpgraded(cluster, '1.32');
    expect(promises.violations).toEqual([]);
    await expectEmptyPlan(root);
  });

  test.each(KINDS)('two %s pools that grew with no record are not shrunk', async (kind) => {
    const { cluster, cloud, settle } = await surgingTwoPools(kind);
    for (const { name } of TWO_POOLS) cluster.model.resizePool(name, 2, { by: 'client' });
    const { length } = cloud.writes;

    expectFailure((await settle()).at(-1), 'preflight-failed', /Pool edge .* without draining/);

    expect(cloud.writes.slice(length)).toEqual([]);
  });

  test.each(KINDS)('a %s size that a refresh stored is left to the approved plan', async (kind) => {
    const { cluster, cloud, root, settle } = await surgingTwoPools(kind);
    for (const { name } of TWO_POOLS) cluster.model.resizePool(name, 2, { by: 'client' });
    await root.run('apply', '-refresh-only', '-auto-approve');
    const { length } = cloud.writes;

    expectChainToComplete(await settle());

    const resizes = cloud.writes.slice(length).filter(({ kind }) => kind === 'pool-size');
    expect(resizes.map(({ pool, size, by }) => `${pool} ${size} by ${by}`)).toEqual([
      'edge 1 by provider',
      'default 3 by client',
      'default 2 by client',
    ]);
    expectUpgraded(cluster, '1.32');
  });
});
