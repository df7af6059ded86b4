import { expect, test } from 'vitest';
import { HOUR } from '../sim/clock.js';
import {
  eks,
  eksUpgrade,
  expectAllOn,
  GROUPS,
  requestsOf,
  TWO_ADD_ONS,
} from '../support/eks-world.js';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import { expectNothingLeft, warningsOf } from '../support/gke-world.js';

const LENIENT = { switches: { demandsLevelGroups: false } };

test.each(['plain', 'unversioned', 'module'])(
  'in the %s layout, the control plane goes first, then each group once',
  async (layout) => {
    const { world, cluster, aws, terraform } = eksUpgrade({ layout });
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(jobs.length).toBeGreaterThan(1);
    expect(requestsOf(aws)).toEqual(['master 1.32', ...GROUPS]);
    expect([aws.refusals, warningsOf(jobs)]).toEqual([[], []]);
    expectAllOn(cluster);
    for (const address of [cluster.address, cluster.addressOf('web')])
      expect(terraform.stored(address).version).toBe('1.32');
    await expectNothingLeft(world);
  },
);

test('two minors level the groups in between, since EKS demands that', async () => {
  const { world, cluster, aws } = eksUpgrade({ to: '1.33' });
  expectChainToComplete(await world.settle());
  expect(requestsOf(aws)).toEqual(['master 1.32', ...GROUPS, 'master 1.33', ...GROUPS]);
  expect(aws.refusals.map(({ refused }) => refused)).toEqual(['lagging']);
  expectAllOn(cluster, '1.33');
});

test('where EKS lets the groups trail, two minors replace each node once', async () => {
  const { world, cluster, aws } = eksUpgrade({ to: '1.33' }, LENIENT);
  expectChainToComplete(await world.settle());
  expect(requestsOf(aws)).toEqual(['master 1.32', 'master 1.33', ...GROUPS]);
  expectAllOn(cluster, '1.33');
});

test('even there, no kubelet trails by more than three minors', async () => {
  const { world, aws } = eksUpgrade({ to: '1.35', groups: [{ name: 'web' }] }, LENIENT);
  expectChainToComplete(await world.settle());
  const hops = ['master 1.32', 'master 1.33', 'master 1.34'];
  expect(requestsOf(aws)).toEqual([...hops, 'web', 'master 1.35', 'web']);
});

test('before-master runs again for the request that follows a refused one', async () => {
  const { world, aws } = eksUpgrade(
    { groups: [{ name: 'web', version: '1.30' }] },
    { inputs: { 'before-master': 'before', 'time-budget': '5h' } },
  );
  world.shell.scripts.before = () => ({});
  expectChainToComplete(await world.settle());
  const [levelling, master] = aws.writes;
  expect(world.shell.runs.map(({ at }) => at > levelling.at && at < master.at)).toEqual([
    false,
    true,
  ]);
});

test('a raised update_config is in force before the group rolls', async () => {
  const { world, cluster, aws } = eksUpgrade({ groups: [{ name: 'web', nodes: 12 }] });
  cluster.editGroup('web', { update_config: [{ max_unavailable_percentage: 50 }] });
  expectChainToComplete(await world.settle());
  expect(requestsOf(aws)).toEqual(['master 1.32', 'web settings', 'web']);
  expect(aws.writes[2].updateConfig).toEqual({ maxUnavailablePercentage: 50 });
  await expectNothingLeft(world);
});

test('an edit that replaces no node is left to the provider', async () => {
  const { world, cluster, aws } = eks({ addOns: TWO_ADD_ONS });
  cluster.editGroup('web', { labels: { tier: 'gold' }, update_config: [{ max_unavailable: 2 }] });
  cluster.editAddOn('coredns', { addon_version: 'v1.11.4-eksbuild.2' });
  expectChainToComplete(await world.settle());
  expect(requestsOf(aws).sort()).toEqual([
    'coredns v1.11.4 by provider',
    'web settings by provider',
  ]);
});

test('a new release, and a new launch template, are rolled by the action', async () => {
  const { world, cluster, aws } = eks({
    groups: [{ name: 'web' }, { name: 'edge', hasTemplate: true }],
  });
  aws.catalog.publishAmi();
  const release = aws.catalog.latestRelease('AL2023', '1.31');
  cluster.editGroup('web', { release_version: release });
  cluster.editTemplate('edge', { user_data: 'new' });
  expectChainToComplete(await world.settle());
  expect(requestsOf(aws).sort()).toEqual(['edge', 'web']);
  expect(cluster.group('web').shown.release).toBe(release);
  expect(cluster.group('edge').nodes.map(({ build }) => build.template)).toEqual([2, 2, 2]);
  await expectNothingLeft(world);
});

test('a group with an older version in the configuration stays there, and is named', async () => {
  const { world, cluster, aws } = eksUpgrade();
  cluster.editGroup('batch', { version: '1.31' });
  cluster.leftOut = ['batch'];
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(requestsOf(aws)).toEqual(['master 1.32', 'web', 'system']);
  expect(jobs.at(-1).log).toMatch(
    /complete, with 3 nodes pinned.*batch of eks-1 is pinned to 1.31/,
  );
});

test.each([
  ['minor', []],
  ['all', ['web', 'rocket']],
])('with worker-updates: %s, a new AMI goes to %j', async (updates, rolled) => {
  const groups = [
    { name: 'web', nodes: 4 },
    { name: 'rocket', amiType: 'BOTTLEROCKET_x86_64' },
    { name: 'pinned' },
    { name: 'custom', isCustom: true },
  ];
  const { world, cluster, aws } = eks({ groups }, { inputs: { 'worker-updates': updates } });
  cluster.editGroup('pinned', { release_version: cluster.group('pinned').shown.release });
  aws.catalog.publishAmi();
  // Another one on the way does not send a finished group round again.
  cluster.model.watchers.push(({ pool }) => pool === 'rocket' && aws.catalog.publishAmi());
  expectChainToComplete(await world.settle());
  expect(requestsOf(aws)).toEqual(rolled);
});

test('command: workers takes an ARN, and needs no Terraform for it', async () => {
  const { world, cluster, aws, terraform } = eks({ groups: [{ name: 'web', version: '1.30' }] });
  world.inputs.clusters = ` ${cluster.id} `;
  expectChainToComplete(await world.byHand('workers'));
  expect([requestsOf(aws), terraform.calls]).toEqual([['web'], []]);
});

test.each([
  [
    'the cluster',
    (cluster) => cluster.edit({ version: '1.30' }),
    /asks for 1.30, but runs 1.31.*in EKS first/,
  ],
  [
    'a group',
    (cluster) => cluster.editGroup('web', { version: '1.30' }),
    /cannot take a group back/,
  ],
  [
    'a release',
    (cluster) => cluster.editGroup('web', { release_version: '1.31.3-20260901' }),
    /cannot take a group back/,
  ],
])('a downgrade of %s is refused, and nothing is applied', async (_, edit, message) => {
  const { world, cluster, aws, terraform } = eks();
  edit(cluster);
  terraform.add('dns_record.www');
  expectFailure((await world.settle())[0], 'preflight-failed', message);
  expect([aws.writes, aws.refusals, terraform.applied]).toEqual([[], [], []]);
});

test.each([
  [
    'a group ahead of its cluster',
    (cluster) => cluster.editGroup('web', { version: '1.33' }),
    /ahead of its control plane, 1.32/,
  ],
  ['a whole version', (cluster) => cluster.edit({ version: '1.32.1' }), /Write a minor in quotes/],
  [
    'a release of the old minor',
    (cluster) => cluster.editGroup('web', { release_version: '1.31.4-20261001' }),
    /built for 1.31/,
  ],
  [
    'an add-on that the goal does not support',
    (cluster) => cluster.editAddOn('vpc-cni', { addon_version: 'v9.0.0-eksbuild.1' }),
    /does not support Kubernetes 1.32.*Choose one of v1.21.0/,
  ],
])('%s is refused before the control plane moves', async (_, edit, message) => {
  const { world, cluster, aws } = eksUpgrade({ addOns: TWO_ADD_ONS });
  edit(cluster);
  expectFailure((await world.settle())[0], 'preflight-failed', message);
  expect([aws.writes, aws.refusals]).toEqual([[], []]);
});

test('force_update_version in the configuration forces nothing', async () => {
  const { world, cluster, aws } = eksUpgrade({ groups: [{ name: 'web' }] });
  cluster.edit({ force_update_version: true });
  cluster.editGroup('web', { force_update_version: true });
  expectChainToComplete(await world.settle());
  expect(aws.writes.map(({ force }) => force)).toEqual([undefined, undefined]);
});

test('a group is not deleted unless allow-destroy names it', async () => {
  const { world, cluster, terraform } = eks();
  terraform.remove(cluster.addressOf('batch'));
  expectFailure((await world.settle())[0], 'destroy-refused', /aws_eks_node_group.eks-1-batch/);
  world.inputs['allow-destroy'] = cluster.addressOf('batch');
  expectChainToComplete(await world.settle());
  expect(cluster.model.groups.map(({ name }) => name)).toEqual(['web', 'system']);
});

test.each([
  [{}, ['master 1.32', 'web', 'master 1.33']],
  [LENIENT, ['master 1.32', 'master 1.33']],
])(
  'a group that leaves Amazon Linux 2 in the same merge is rolled only if it must be (%j)',
  async (options, requests) => {
    const { world, cluster, aws } = eksUpgrade(
      { to: '1.33', groups: [{ name: 'web', amiType: 'AL2_x86_64' }] },
      options,
    );
    cluster.editGroup('web', { ami_type: 'AL2023_x86_64_STANDARD' });
    world.inputs['allow-destroy'] = cluster.addressOf('web');
    expectChainToComplete(await world.settle());
    expect(requestsOf(aws)).toEqual(requests);
    expectAllOn(cluster, '1.33');
  },
);

test('a skipped group whose version the plan raises is refused', async () => {
  const { world, aws } = eksUpgrade({}, { inputs: { pools: 'batch: skip' } });
  expectFailure(
    (await world.settle())[0],
    'preflight-failed',
    'Pool batch of eks-1 is skipped in pools, but the plan changes its version, so the provider would upgrade it. Give that pool the version that it runs, 1.31, or stop skipping the pool.',
  );
  expect(aws.writes).toEqual([]);
});

test('with parallel-pools, the canary group goes alone and the others together', async () => {
  const { world, aws, cluster } = eksUpgrade({}, { inputs: { 'parallel-pools': 'all' } });
  expectChainToComplete(await world.settle());
  const [web, batch, system] = GROUPS.map((name) => cluster.group(name).upgrades[0]);
  expect(batch.createdAt).toBeGreaterThan(web.endedAt);
  expect(system.createdAt).toBeLessThan(batch.endedAt);
  expect(aws.refusals).toEqual([]);
});

test('the control plane and the groups start only inside the window', async () => {
  const { world, aws } = eksUpgrade({ addOns: TWO_ADD_ONS }, { inputs: { window: '22:00-04:00' } });
  expect((await world.settle())[0].outputs.status).toBe('waiting');
  expect(aws.writes).toEqual([]);
  await world.settle(() => world.clock.sleep(13 * HOUR));
  expectChainToComplete(await world.watchdog());
});

test('the preview has the order of the stages, and what parallel-pools would save', async () => {
  const { world, aws } = eksUpgrade({ to: '1.33', addOns: TWO_ADD_ONS });
  const [{ outputs, log, summary }] = await world.byHand('plan');
  expect(outputs, log).toMatchObject({ status: 'planned', 'workers-remaining': '9' });
  expect(log).toMatch(
    /add-on coredns, to v1.11.4[^]*the master, to 1.32[^]*pool web[^]*the master, to 1.33[^]*pool web/,
  );
  expect(summary).toContain('parallel-pools: all');
  expect(aws.writes).toEqual([]);
});

test('a downgrade of Bottlerocket is refused beside a new minor too', async () => {
  const amiType = 'BOTTLEROCKET_x86_64';
  const { world, cluster, aws } = eksUpgrade({ groups: [{ name: 'web', amiType }] });
  cluster.editGroup('web', { release_version: aws.catalog.releases(amiType, '1.32')[0] });
  expectFailure((await world.settle())[0], 'preflight-failed', 'cannot take a group back');
  expect(aws.writes).toEqual([]);
});
