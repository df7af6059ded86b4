import { describe, expect, test } from 'vitest';
import { expectChainToComplete, expectUpgraded } from '../support/expectations.js';
import { resizesOf } from '../support/surging.js';
import { expectEmptyPlan, ibmRollout, TWO_POOLS } from './support/ibm-rollout.js';
import { IBM_MIRROR } from './support/ibm.js';

describe.skipIf(!IBM_MIRROR)("with IBM's real provider", () => {
  test.each(['vpc', 'classic'])(
    'the configuration tells the sizes of two %s pools that were left grown',
    async (kind) => {
      const rollout = await ibmRollout({
        spec: { kind, master: '1.32', workers: '1.31', pools: TWO_POOLS },
        inputs: { 'max-surge': '1' },
      });
      const { cluster, root, promises, settle } = rollout;
      for (const { name } of TWO_POOLS) cluster.model.resizePool(name, 2, { by: 'client' });
      // Now the state has the surged sizes too.
      await root.run('apply', '-refresh-only', '-auto-approve');

      expectChainToComplete(await settle());

      expect(resizesOf(rollout).toSorted()).toEqual(['default 1', 'default 2', 'edge 1', 'edge 2']);
      expectUpgraded(cluster, '1.32');
      expect(promises.violations).toEqual([]);
      await expectEmptyPlan(root);
    },
  );
});
