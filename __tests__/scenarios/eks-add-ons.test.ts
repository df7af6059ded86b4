import { describe, expect, test } from 'vitest';
import { MINUTE } from '../sim/clock.js';
import {
  addEksCluster,
  eks,
  eksUpgrade,
  expectAllOn,
  requestsOf,
  TWO_ADD_ONS,
} from '../support/eks-world.js';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import { expectNothingLeft, warningsOf } from '../support/gke-world.js';
import { followSchedule } from '../support/meanwhile.js';
import { logOf } from '../support/workload-worlds.js';

const groups = [{ name: 'web', nodes: 2 }];
const PROXY = [{ name: 'kube-proxy', version: 'v1.31.0-eksbuild.2' }];

test('add-ons stay supported at each hop, and take their own minors one at a time', async () => {
  const { world, cluster, aws } = eksUpgrade(
    { to: '1.33', groups, addOns: TWO_ADD_ONS },
    { switches: { addOnsRefuseJumps: true } },
  );
  expectChainToComplete(await world.settle());
  expect(requestsOf(aws)).toEqual([
    ...['coredns v1.11.4', 'vpc-cni v1.19.0', 'master 1.32'],
    ...['vpc-cni v1.20.1', 'web', 'master 1.33'],
    // No version of CoreDNS supports both minors here.
    ...['coredns v1.12.1', 'vpc-cni v1.21.0 by provider', 'web'],
  ]);
  expectAllOn(cluster, '1.33');
  await expectNothingLeft(world);
});

test('an add-on that the module updates after the groups does not stay unsupported meanwhile', async () => {
  const { world, aws } = eksUpgrade({
    master: '1.32',
    to: '1.33',
    layout: 'module',
    groups,
    addOns: [{ name: 'coredns' }],
  });
  expectChainToComplete(await world.settle());
  expect(requestsOf(aws)).toEqual(['master 1.33', 'coredns v1.12.1', 'web']);
});

test('an add-on without a version moves only as far as it must', async () => {
  const { world, aws } = eksUpgrade({ to: '1.33', layout: 'unversioned', groups, addOns: PROXY });
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(requestsOf(aws)).toEqual([
    'master 1.32',
    'kube-proxy v1.32.0',
    'web',
    'master 1.33',
    'web',
  ]);
  expect(warningsOf(jobs).join()).not.toContain('add-on/');
});

test('an add-on that the configuration pins is left there, with a warning', async () => {
  const { world, cluster, aws } = eksUpgrade({ to: '1.33', groups, addOns: PROXY });
  cluster.editAddOn('kube-proxy', { addon_version: PROXY[0].version });
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(aws.writes.filter(({ addOn }) => addOn)).toEqual([]);
  expect(warningsOf(jobs).join()).toMatch(
    /kube-proxy stays on v1.31.0.*does not support Kubernetes 1.33/,
  );
});

test('a step keeps the role and the configuration of the add-on, and its way with conflicts', async () => {
  const own = {
    serviceAccountRoleArn: 'arn:aws:iam::111122223333:role/cni',
    configurationValues: '{"a":1}',
  };
  const { world, cluster, aws } = eksUpgrade({
    layout: 'unversioned',
    groups,
    addOns: [{ name: 'vpc-cni', ...own }, { name: 'coredns' }],
  });
  cluster.editAddOn('coredns', { resolve_conflicts_on_update: 'OVERWRITE' });
  expectChainToComplete(await world.settle());
  expect(cluster.model.addOn('vpc-cni')).toMatchObject({ ...own, installed: 'v1.19.0-eksbuild.1' });
  const conflicts = aws.writes.flatMap(({ addOn, request }) =>
    addOn ? request.resolveConflicts : [],
  );
  expect(conflicts).toEqual(['OVERWRITE', 'PRESERVE']);
});

test.each([true, false])(
  'a failed step stops the rollout before the control plane, and the next run repeats it (shows its target: %s)',
  async (addOnShowsTargetEarly) => {
    const { world, cluster, aws } = eksUpgrade(
      { groups, addOns: [{ name: 'coredns' }] },
      { switches: { addOnShowsTargetEarly } },
    );
    cluster.spoil('add-on');
    expectFailure(
      (await world.settle()).at(-1),
      'master-failed',
      /add-on coredns of eks-1 failed.*ConfigurationConflict/,
    );
    expect(requestsOf(aws)).toEqual(['coredns v1.11.4']);
    expectChainToComplete(await world.settle());
    // The version that it shows is sent again first, as nothing tells whether that is installed.
    const shown = addOnShowsTargetEarly ? [] : ['coredns v1.11.1'];
    expect(requestsOf(aws).slice(1)).toEqual([...shown, 'coredns v1.11.4', 'master 1.32', 'web']);
  },
);

test.each([
  ['the action', 'client', { layout: 'unversioned' }, ['vpc-cni v1.19.0']],
  ['Terraform', 'provider', { layout: 'module' }, ['master 1.32', 'vpc-cni v1.21.0 by provider']],
])(
  'an add-on from %s that breaks a workload stops the rollout there',
  async (_, sender, spec, requests) => {
    const { world, cluster, aws } = eksUpgrade({ ...spec, groups, addOns: [{ name: 'vpc-cni' }] });
    cluster.kube.addDeployment({ name: 'shop', replicas: 2 });
    cluster.model.watchers.push(({ kind, by }) => {
      if (kind === 'add-on' && by === sender)
        void world.clock
          .sleep(1000)
          .then(() => cluster.kube.update('shop', { crashLooping: true }));
    });
    expectFailure((await world.settle()).at(-1), 'unhealthy', /shop/);
    expect(requestsOf(aws)).toEqual(requests);
  },
);

test('an update that failed in an apply, and shows its version, is sent again under an empty plan', async () => {
  const { world, cluster, aws } = eks({ groups, addOns: [{ name: 'coredns' }] });
  cluster.editAddOn('coredns', { addon_version: 'v1.11.4-eksbuild.2' });
  cluster.spoil('add-on');
  expectFailure((await world.settle())[0], 'terraform-failed', /ConfigurationConflict/);
  expectChainToComplete(await world.settle());
  expect(requestsOf(aws)).toEqual(['coredns v1.11.4 by provider', 'coredns v1.11.4']);
  expect(cluster.addOns.coredns).toBe('v1.11.4-eksbuild.2');
});

test('an edit to its tags does not keep an add-on on a version that is not supported', async () => {
  const { world, cluster, aws, terraform } = eksUpgrade({
    master: '1.32',
    to: '1.33',
    groups,
    addOns: [{ name: 'coredns' }],
  });
  const dependsOn = [cluster.addressOf('web')];
  terraform.edit(cluster.addOnAddress('coredns'), { tags: { team: 'a' } }, { dependsOn });
  expectChainToComplete(await world.settle());
  const requests = requestsOf(aws);
  expect(requests.indexOf('coredns v1.12.1')).toBeGreaterThanOrEqual(0);
  expect(requests.at(-1)).toBe('web');
});

test('a new configuration that would keep an add-on unsupported between two minors is refused', async () => {
  const { world, cluster, aws } = eksUpgrade({
    master: '1.32',
    to: '1.34',
    groups,
    addOns: [{ name: 'coredns' }],
  });
  cluster.editAddOn('coredns', { configuration_values: '{"replicaCount":3}' });
  const [job] = await world.settle();
  expectFailure(job, 'preflight-failed', 'has to come with the edit to its configuration_values');
  expect(requestsOf(aws)).toEqual([]);
});

test('a new add-on with a version that the goal does not support is refused', async () => {
  const { world, cluster, aws, terraform } = eksUpgrade({ groups });
  const values = {
    cluster_name: 'eks-1',
    addon_name: 'coredns',
    addon_version: 'v1.11.1-eksbuild.9',
  };
  terraform.add('aws_eks_addon.new', values, { dependsOn: [cluster.address] });
  const [job] = await world.settle();
  expectFailure(job, 'preflight-failed', 'aws_eks_addon.new asks for v1.11.1-eksbuild.9');
  expect(requestsOf(aws)).toEqual([]);
});

test('a remedy for a failed add-on that waits for the control plane gets a warning', async () => {
  const { world, cluster } = eksUpgrade({ groups, addOns: [{ name: 'coredns' }] });
  cluster.spoil('add-on', 'fail', { count: 2 });
  expectFailure((await world.settle()).at(-1), 'master-failed', 'coredns');
  cluster.editAddOn('coredns', { configuration_values: '{"fixed":true}' });
  expect(warningsOf(await world.settle()).join()).toContain(
    "merge it with the cluster's version set to 1.31",
  );
});

test('a new add-on for a cluster of the same name in another region is not held to this one', async () => {
  const { world, terraform } = eksUpgrade({ groups });
  const values = { cluster_name: 'eks-1', region: 'us-east-2', addon_name: 'coredns' };
  terraform.add('aws_eks_addon.new', { ...values, addon_version: 'v1.11.1-eksbuild.9' });
  expectChainToComplete(await world.settle());
  expect(terraform.applied[0]).toEqual(['aws_eks_addon.new']);
});

describe.each([true, false])(
  'an update that outlives its apply (shows its target: %s)',
  (early) => {
    test.each(['before', 'after'])(
      '%s the groups is followed until it has succeeded',
      async (when) => {
        const { world, cluster, aws, terraform } = eksUpgrade(
          {
            groups,
            layout: 'unversioned',
            addOns: [{ name: 'vpc-cni', version: 'v1.20.1-eksbuild.1' }],
          },
          {
            inputs: { 'time-budget': '20m' },
            switches: { addOnShowsTargetEarly: early },
            timing: { addOn: [25 * MINUTE, 25 * MINUTE] },
          },
        );
        const address = cluster.addOnAddress('vpc-cni');
        const dependsOn = when === 'after' ? [cluster.addressOf('web')] : [cluster.address];
        terraform.edit(address, { addon_version: 'v1.21.0-eksbuild.2' }, { dependsOn });
        cluster.editGroup('web', when === 'after' ? { version: '1.32' } : {});
        cluster.spoil('add-on');

        expectChainToComplete(await world.settle());

        const { updates, installed } = cluster.model.addOn('vpc-cni');
        expect([updates[0].status, updates.at(-1).status]).toEqual(['Failed', 'Successful']);
        expect([installed, aws.refusals]).toEqual(['v1.21.0-eksbuild.2', []]);
        const [roll] = cluster.group('web').upgrades;
        expect(roll.createdAt > updates.at(-1).endedAt).toBe(when === 'before');
      },
    );
  },
);

test('a step whose answer was lost is not done by the version that it shows', async () => {
  const { world, cluster, aws } = eksUpgrade({ groups, addOns: [{ name: 'coredns' }] });
  world.network.inject(/^POST .*coredns\/update$/, async (deliver) => {
    await deliver();
    return new Response('', { status: 502 });
  });
  cluster.spoil('add-on');
  expectFailure((await world.settle()).at(-1), 'master-failed', 'add-on coredns');
  expect(requestsOf(aws)).toEqual(['coredns v1.11.4']);
});

describe('an apply that meets a busy cluster', () => {
  function busyFor(applies) {
    const setting = eks({ groups, addOns: [{ name: 'coredns' }] });
    const { cluster, terraform } = setting;
    cluster.editAddOn('coredns', { configuration_values: '{"replicaCount":3}' });
    const run = terraform.run.bind(terraform);
    terraform.run = (launch) => {
      if (launch.args.includes('apply') && applies-- > 0)
        cluster.model.updateConfig('somebody', 20 * MINUTE);
      return run(launch);
    };
    return setting;
  }

  test('is planned again once the cluster is free', async () => {
    const { world, cluster, aws } = busyFor(2);
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(aws.refusals.map(({ refused }) => refused)).toEqual(['busy', 'busy']);
    expect(cluster.model.addOn('coredns').configurationValues).toBe('{"replicaCount":3}');
    expect(jobs.flatMap(({ annotations }) => annotations)).toEqual([]);
  });

  test('does not repeat a replacement that went through beside it', async () => {
    const { world, terraform } = busyFor(2);
    let plans = 0;
    terraform.existing('terraform_data.job', { input: 0 }, { forceNew: ['input'] });
    terraform.edit('terraform_data.job', { input: () => ++plans });
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(logOf(jobs).match(/terraform_data.job: Destroying/g)).toHaveLength(1);
  });

  test('fails the fourth time in a row', async () => {
    const { world, aws } = busyFor(Infinity);
    expectFailure((await world.settle()).at(-1), 'terraform-failed', 'ResourceInUseException');
    expect(aws.refusals).toHaveLength(4);
  });
});

test("somebody else's update that fails is waited for, and never sent again", async () => {
  const { world, cluster, aws } = eks(
    { groups, addOns: [{ name: 'coredns', version: 'v1.11.1-eksbuild.9' }] },
    { timing: { addOn: [15 * MINUTE, 15 * MINUTE] } },
  );
  cluster.spoil('add-on');
  cluster.model.updateAddOn('coredns', { addonVersion: 'v1.11.4-eksbuild.2' }, 'somebody');
  expectChainToComplete(await world.settle());
  expect([requestsOf(aws), aws.refusals]).toEqual([['coredns v1.11.1 by provider'], []]);
});

test('an update that never ends stalls the rollout, however short its steps are', async () => {
  const { world, cluster } = eks(
    { groups, addOns: [{ name: 'coredns' }] },
    { inputs: { 'time-budget': '45m' } },
  );
  cluster.spoil('add-on', 'hang');
  cluster.model.updateAddOn('coredns', {}, 'somebody');
  expectFailure((await world.settle()).at(-1), 'stalled', 'its work on the add-on coredns');
});

test('an add-on whose update never ends can be removed', async () => {
  const { world, cluster, terraform } = eks(
    { groups, addOns: [{ name: 'coredns' }] },
    { switches: { statusLags: false } },
  );
  cluster.spoil('add-on', 'hang');
  cluster.model.updateAddOn('coredns', {}, 'somebody');
  terraform.remove(cluster.addOnAddress('coredns'));
  expectChainToComplete(await world.settle());
  expect(cluster.addOns).toEqual({});
});

describe('an update that the first plan finds running', () => {
  function updating(inputs) {
    const setting = eksUpgrade(
      { layout: 'module', groups, addOns: [{ name: 'vpc-cni' }] },
      { inputs, switches: { statusLags: false }, timing: { addOn: [18 * MINUTE, 18 * MINUTE] } },
    );
    setting.cluster.model.updateAddOn('vpc-cni', {}, 'somebody');
    return setting;
  }

  test.each([{ 'continue-by': 'schedule' }, { 'time-budget': '15m' }])(
    'leaves the next step no approval to replace anything (%j)',
    async (inputs) => {
      const { world, cluster } = updating(inputs);
      await world.settle();
      await followSchedule(world);
      expectFailure(world.jobs.at(-1), 'plan-changed', 'No approved plan is on record');
      await world.settle();
      expect((await followSchedule(world)).outputs.status).toBe('complete');
      expectAllOn(cluster);
    },
  );

  test('is waited for within the step, which keeps its approval', async () => {
    const { world, cluster } = updating({ 'time-budget': '2h' });
    expectChainToComplete(await world.settle());
    expectAllOn(cluster);
  });

  test('does not hold up a preview', async () => {
    const { world, cluster } = updating({ command: 'plan' });
    const [job] = await world.settle();
    expect(job.outputs.status).toBe('planned');
    expect(cluster.model.addOn('vpc-cni').running).toBeDefined();
  });

  test('is planned again if it has failed, though the read that shows this is lost', async () => {
    const { world, cluster, terraform } = eks(
      { groups, addOns: [{ name: 'coredns', version: 'v1.11.1-eksbuild.9' }] },
      { switches: { statusLags: false }, timing: { addOn: [1000, 1000], glance: [50, 50] } },
    );
    addEksCluster(world, { name: 'other', groups });
    const version = 'v1.11.4-eksbuild.2';
    cluster.editAddOn('coredns', { addon_version: version });
    cluster.spoil('add-on', 'hang');
    cluster.model.updateAddOn('coredns', { addonVersion: version }, 'somebody');
    let hasFailed = false;
    const hasPlanned = () => terraform.calls.some(({ args }) => args.includes('plan'));
    world.network.inject(
      (label) => hasPlanned() && label.endsWith('addons/coredns'),
      async (deliver) => {
        const reply = await deliver();
        cluster.model.addOn('coredns').running.spoilt = { fate: 'fail' };
        hasFailed = true;
        return reply;
      },
    );
    const isOther = (label) => hasFailed && label.endsWith('other/node-groups/web');
    world.network.inject(isOther, () => new Response('{}', { status: 503 }), 10);
    const jobs = await world.settle();
    expect(warningsOf(jobs).join()).toContain('Nothing starts until the cloud answers');
    expectChainToComplete(jobs);
    expect(cluster.addOns.coredns).toBe(version);
  });
});
