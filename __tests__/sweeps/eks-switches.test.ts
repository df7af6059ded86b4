import { describe, expect, test } from 'vitest';
import { SWITCHES } from '../sim/eks/index.js';
import { eksUpgrade, expectAllOn, requestsOf, TWO_ADD_ONS } from '../support/eks-world.js';
import { expectChainToComplete } from '../support/expectations.js';

const groups = [
  { name: 'web', nodes: 4 },
  { name: 'batch', nodes: 2, hasTemplate: true },
  { name: 'rocket', nodes: 1, amiType: 'BOTTLEROCKET_x86_64' },
];

const SETTINGS = [
  ['every switch as usual', {}],
  ...Object.entries(SWITCHES).map(([name, on]) => [`${name}: ${!on}`, { [name]: !on }]),
];

// The rollout meets two minors, add-ons, new settings, a new template, a busy answer and a failure.
describe.each([true, false])('with kubelets in reach: %s', (reachable) => {
  test.each(SETTINGS)('a troubled rollout converges under %s', async (_, switches) => {
    const inputs = { 'max-failures': '1', 'parallel-pools': 'all', 'time-budget': '2h' };
    const { world, cluster, aws } = eksUpgrade(
      { to: '1.33', layout: 'module', reachable, groups, addOns: TWO_ADD_ONS },
      { switches, inputs },
    );
    cluster.editGroup('web', { update_config: [{ max_unavailable: 4 }] });
    cluster.editTemplate('batch', { user_data: 'new' });
    cluster.spoil('pool', 'fail', { name: 'web' });
    world.network.inject(/^POST .*\/batch\/update-version$/, (deliver) => {
      cluster.model.updateGroupConfig('batch', {}, 'somebody');
      return deliver();
    });

    expectChainToComplete(await world.settle());
    const rolls = aws.switches.demandsLevelGroups ? 2 : 1;
    const times = (name) => requestsOf(aws).filter((request) => request === name).length;
    expect(['web', 'batch', 'rocket', 'web settings'].map(times)).toEqual([
      rolls + 1,
      rolls,
      rolls,
      1,
    ]);
    expect(cluster.group('batch').nodes.map(({ build }) => build.template)).toEqual([2, 2]);
    expect(cluster.addOns).toEqual({
      'vpc-cni': 'v1.21.0-eksbuild.2',
      coredns: 'v1.12.1-eksbuild.2',
    });
    expectAllOn(cluster, '1.33');
  });
});
