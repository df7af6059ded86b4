import { expect } from 'vitest';
import { MINUTE } from '../sim/clock.js';
import { LOSSES, sweepCrashes } from '../support/crash-sweep.js';
import { eksUpgrade, expectAllOn, requestsOf, useSessionKeys } from '../support/eks-world.js';

const timing = { master: [5 * MINUTE, 8 * MINUTE], node: [2 * MINUTE, 3 * MINUTE] };

const SHAPES = {
  // Two minors, with an add-on's steps and a refusal for the lagging group on the way.
  plain: {
    spec: { to: '1.33', groups: [{ name: 'web', nodes: 2 }], addOns: [{ name: 'coredns' }] },
    requests: ['coredns v1.11.4', 'master 1.32', 'web', 'master 1.33', 'coredns v1.12.1', 'web'],
  },
  module: {
    spec: {
      groups: [
        { name: 'web', nodes: 3 },
        { name: 'custom', nodes: 1, isCustom: true },
      ],
      addOns: [{ name: 'vpc-cni' }],
    },
    requests: ['master 1.32', 'vpc-cni v1.21.0 by provider', 'web', 'custom'],
  },
};

function build({ layout, reachable }) {
  const inputs = {
    'poll-interval': '3m',
    'time-budget': '35m',
    'parallel-pools': 'all',
    canary: '0',
  };
  const setting = eksUpgrade({ ...SHAPES[layout].spec, layout, reachable }, { inputs, timing });
  const { world, cluster, terraform } = setting;
  useSessionKeys(world);
  terraform.add('helm_release.app', {}, { dependsOn: [cluster.addressOf('web')] });
  cluster.editGroup('web', { update_config: [{ max_unavailable: 2 }] });
  return setting;
}

function check({ cluster, aws, terraform }, { layout }) {
  const { spec, requests } = SHAPES[layout];
  expectAllOn(cluster, spec.to);
  // The settings may go at any time before the group's first update.
  expect(requestsOf(aws).filter((one) => one !== 'web settings')).toEqual(requests);
  const ofWeb = aws.writes.filter(({ pool }) => pool === 'web');
  expect(ofWeb.map(({ kind }) => kind).lastIndexOf('pool-settings')).toBe(0);
  expect(terraform.stored('helm_release.app')).toBeDefined();
  expect(terraform.stored(cluster.address).version).toBe(cluster.master.version);
}

const CASES = Object.keys(LOSSES).flatMap((loss, index) => [
  { loss, layout: 'plain', reachable: index === 1 },
  { loss, layout: 'module', reachable: index !== 1 },
]);

sweepCrashes(
  'an EKS rollout survives a crash after a side effect, $loss ($layout, kubelets: $reachable)',
  CASES,
  {
    build,
    check,
    isWrite: (label) => /^POST \/clusters\/.*\/update/.test(label),
    // Without the approved plan on record, a person has to approve the replacement of the time_sleep.
    mayFailWith: ({ layout }) => (layout === 'module' ? ['plan-changed'] : []),
  },
);
