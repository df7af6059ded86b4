import { expect, test, vi } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import { UNKNOWN } from '../sim/terraform/references.js';
import {
  addEksCluster,
  eks,
  eksUpgrade,
  expectAllOn,
  requestsOf,
  TWO_ADD_ONS,
} from '../support/eks-world.js';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import { expectNothingLeft } from '../support/gke-world.js';

const WITH_CUSTOM = [
  { name: 'web', nodes: 4 },
  { name: 'custom', isCustom: true },
];
const ONE_GROUP = [{ name: 'web' }];
const MODULE = { layout: 'module', groups: WITH_CUSTOM, addOns: TWO_ADD_ONS };
const LENIENT = { switches: { demandsLevelGroups: false } };

test("the module's add-ons and launch templates come between the control plane and the nodes", async () => {
  const { world, cluster, aws, terraform } = eksUpgrade(MODULE);
  terraform.add('helm_release.app', {}, { dependsOn: [cluster.addressOf('web')] });
  terraform.add('dns_record.www');
  expectChainToComplete(await world.settle());
  expect(requestsOf(aws)).toEqual(['master 1.32', 'vpc-cni v1.21.0 by provider', 'web', 'custom']);
  expect(terraform.applied.map((addresses) => addresses.toSorted())).toEqual([
    ['dns_record.www'],
    [
      cluster.addOnAddress('vpc-cni'),
      cluster.templateAddress('custom'),
      'module.eks-1.time_sleep.this',
    ],
    ['helm_release.app'],
  ]);
  expect(aws.writes.at(-1).request).toEqual({
    launchTemplate: { id: cluster.group('custom').launchTemplate.id, version: '2' },
    clientRequestToken: expect.any(String),
  });
  expectAllOn(cluster);
  await expectNothingLeft(world);
});

test('with nothing but known versions in the plan, none is made between the stages', async () => {
  const { world, aws, terraform } = eksUpgrade({ groups: ONE_GROUP });
  expectChainToComplete(await world.settle());
  const [master, group] = aws.writes;
  expect(terraform.calls.filter(({ at }) => at > master.at && at < group.at)).toEqual([]);
});

test('an exact approval covers the values that its plan did not know', async () => {
  const { world, cluster } = eksUpgrade({ ...MODULE, to: '1.33' }, LENIENT);
  const [preview] = await world.byHand('plan');
  world.inputs['plan-digest'] = preview.outputs['plan-digest'];
  expectChainToComplete(await world.settle());
  expectAllOn(cluster, '1.33');
  expect(cluster.addOns).toEqual({
    'vpc-cni': 'v1.21.0-eksbuild.2',
    coredns: 'v1.12.1-eksbuild.2',
  });
});

test("on a branch that has moved, a value that becomes known could be anybody's, and needs an approval", async () => {
  const { world, cluster, aws } = eksUpgrade(MODULE, { inputs: { 'time-budget': '10m' } });
  cluster.model.watchers.push(() => world.github.push({ trigger: false }));
  expectFailure((await world.settle()).at(-1), 'plan-changed', /branch has moved.*addon_version/);
  expect(requestsOf(aws)).toEqual(['master 1.32']);
});

function publishDuring(group, { cluster, aws }) {
  let isPublished = false;
  cluster.model.watchers.push(({ pool }) => {
    if (pool === group && !isPublished) aws.catalog.publishAmi();
    isPublished ||= pool === group;
  });
}

test('an AMI that comes out on the way is rolled by the action, and never by the provider', async () => {
  const setting = eksUpgrade(MODULE);
  const { world, cluster, aws } = setting;
  publishDuring('custom', setting);
  expectChainToComplete(await world.settle());
  expect(requestsOf(aws).slice(2)).toEqual(['web', 'custom', 'web']);
  expect(cluster.group('web').shown.release).toBe(aws.catalog.latestRelease('AL2023', '1.32'));
  await expectNothingLeft(world);
});

test('under an exact approval, that AMI needs a new approval', async () => {
  const setting = eksUpgrade(MODULE);
  const { world, aws } = setting;
  world.inputs['plan-digest'] = (await world.byHand('plan'))[0].outputs['plan-digest'];
  publishDuring('custom', setting);
  expectFailure((await world.settle()).at(-1), 'plan-changed', /web \(release_version\)/);
  expect(requestsOf(aws).slice(2)).toEqual(['web', 'custom']);
});

test('an AMI that comes out between a plan and its apply of some targets rolls nothing there', async () => {
  const { world, cluster, aws, terraform } = eks({ layout: 'module', groups: ONE_GROUP });
  terraform.add('helm_release.app', {}, { dependsOn: [cluster.addressOf('web')] });
  // Its hold makes the first apply one of some targets.
  addEksCluster(world, { groups: [] }).bump();
  const run = terraform.run.bind(terraform);
  const publish = vi.fn(() => aws.catalog.publishAmi());
  vi.spyOn(terraform, 'run').mockImplementation((launch) => {
    if (launch.args.includes('-target=helm_release.app') && publish.mock.calls.length === 0)
      publish();
    return run(launch);
  });
  expectChainToComplete(await world.settle());
  expect(publish).toHaveBeenCalledOnce();
  expect(requestsOf(aws).toSorted()).toEqual(['master 1.32', 'web']);
  expect(terraform.stored('helm_release.app')).toBeDefined();
});

test('a release that is unknown until the control plane has moved is sent with the version', async () => {
  const { world, cluster, aws } = eksUpgrade({ groups: ONE_GROUP });
  const older = ({ version }) => aws.catalog.releases('AL2023', version)[0];
  cluster.editGroup('web', { release_version: (_, refs) => refs.read(cluster.address, older) });
  expectChainToComplete(await world.settle());
  expect(aws.writes.slice(1).map(({ request }) => request.releaseVersion)).toEqual([
    '1.32.3-20260901',
  ]);
});

test('a group whose release depends on another group waits for that, and rolls once', async () => {
  const { world, cluster, aws, terraform } = eksUpgrade({
    groups: [{ name: 'first', nodes: 1 }, { name: 'second' }],
  });
  const first = cluster.addressOf('first');
  const release_version = (_, refs) => refs.read(first, (values) => values.release_version);
  terraform.edit(cluster.addressOf('second'), { release_version }, { dependsOn: [first] });
  expectChainToComplete(await world.settle());
  expect(requestsOf(aws)).toEqual(['master 1.32', 'first', 'second']);
  expectAllOn(cluster);
});

test('a release that no plan ever knows stops the rollout, and the provider rolls nothing', async () => {
  const { world, cluster, aws } = eks({ groups: ONE_GROUP });
  cluster.editGroup('web', { release_version: () => UNKNOWN });
  expectFailure((await world.settle()).at(-1), 'stalled', /known at plan time/);
  expect(aws.writes).toEqual([]);
});

test('a custom AMI climbs two minors where EKS lets its group trail', async () => {
  const { world, cluster, aws } = eksUpgrade({ to: '1.33', groups: WITH_CUSTOM }, LENIENT);
  expectChainToComplete(await world.settle());
  expect(requestsOf(aws)).toEqual(['master 1.32', 'master 1.33', 'web', 'custom']);
  expectAllOn(cluster, '1.33');
});

test('where EKS does not, the climb is warned of, and stops after one minor with a reason', async () => {
  const { world, aws } = eksUpgrade({ to: '1.33', groups: WITH_CUSTOM });
  const jobs = await world.settle();
  expect(jobs[0].log).toContain('lagging-group/custom');
  expectFailure(jobs.at(-1), 'preflight-failed', /custom of eks-1 is on a custom image with 1.31/);
  expect(requestsOf(aws)).toEqual(['master 1.32']);
});

test('a custom AMI that the merge leaves as it is, is named', async () => {
  const { world, cluster, aws } = eks({ layout: 'unversioned', groups: WITH_CUSTOM });
  cluster.edit({ version: '1.32' });
  cluster.leftOut = ['custom'];
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(requestsOf(aws)).toEqual(['master 1.32', 'web']);
  expect(jobs.at(-1).log).toMatch(/3 nodes pinned to an older minor.*custom image with 1.31/);
});

function withLatest() {
  const setting = eks({ groups: [{ name: 'web', hasTemplate: true }] });
  const { id } = setting.cluster.group('web').launchTemplate;
  setting.cluster.editGroup('web', { launch_template: [{ id, version: '$Latest' }] });
  return setting;
}

test('$Latest is rolled to when there is a new version, and is noise otherwise', async () => {
  const { world, cluster, aws, terraform } = withLatest();
  terraform.add('dns_record.www');
  expectChainToComplete(await world.settle());
  expect([aws.writes, terraform.applied]).toEqual([[], [['dns_record.www']]]);
  cluster.editTemplate('web', { user_data: 'new' });
  expectChainToComplete(await world.settle());
  expect(aws.writes.map(({ request }) => request.launchTemplate.version)).toEqual(['2']);
});

test('$Latest of a template outside the state is looked up in EC2', async () => {
  const { world, cluster, aws, terraform } = withLatest();
  terraform.remove(cluster.templateAddress('web'));
  delete terraform.backend.state.instances[cluster.templateAddress('web')];
  cluster.group('web').launchTemplate.addVersion();
  expectChainToComplete(await world.settle());
  expect(aws.writes.map(({ request }) => request.launchTemplate.version)).toEqual(['2']);
});

test.each([
  ['another edit of the group', ({ cluster }) => cluster.editGroup('web', { labels: { a: 'b' } })],
  [
    'a dependent',
    ({ cluster, terraform }) =>
      terraform.add('helm_release.app', {}, { dependsOn: [cluster.addressOf('web')] }),
  ],
])('$Latest beside %s is refused, as the provider would send it', async (_, edit) => {
  const setting = withLatest();
  edit(setting);
  expectFailure((await setting.world.settle())[0], 'preflight-failed', /latest_version attribute/);
  expect(setting.aws.writes).toEqual([]);
});

test('a release from a data source is kept while the state has the old version of the cluster', async () => {
  const { world, cluster, aws } = eks({
    groups: [{ name: 'web', amiType: 'BOTTLEROCKET_x86_64' }],
  });
  const approved = cluster.group('web').shown.release;
  cluster.editGroup('web', {
    release_version: (_, refs) => refs.read(cluster.address, () => approved),
  });
  aws.catalog.publishAmi();
  cluster.bump();
  expectChainToComplete(await world.settle());
  expect(aws.writes.slice(1).map(({ request }) => request.releaseVersion)).toEqual([approved]);
  expectAllOn(cluster);
});

test('a later run repeats the release of a failed group that has it from a data source', async () => {
  const { world, cluster, aws } = eksUpgrade({ groups: ONE_GROUP });
  const older = ({ version }) => aws.catalog.releases('AL2023', version)[0];
  cluster.editGroup('web', { release_version: (_, refs) => refs.read(cluster.address, older) });
  cluster.spoil('pool');
  expectFailure((await world.settle()).at(-1), 'worker-failed', 'web');
  expectChainToComplete(await world.settle());
  const releases = aws.writes.slice(1).map(({ request }) => request.releaseVersion);
  expect(releases).toEqual(['1.32.3-20260901', '1.32.3-20260901']);
});

test('-target with the cluster alone leaves the groups', async () => {
  const { world, cluster, aws } = eksUpgrade({ groups: ONE_GROUP });
  world.env.TF_CLI_ARGS_plan = `-target=${cluster.address}`;
  cluster.leftOut = ['web'];
  const jobs = await world.settle();
  expect(jobs.at(-1).log).toContain('only targets planned');
  expect(requestsOf(aws)).toEqual(['master 1.32']);
  delete world.env.TF_CLI_ARGS_plan;
  cluster.leftOut = [];
  expectChainToComplete(await world.settle());
  expectAllOn(cluster);
});

test('a group whose version is a minor on the way takes it before the control plane moves on', async () => {
  const { world, cluster, aws } = eksUpgrade({ to: '1.33', groups: ONE_GROUP }, LENIENT);
  cluster.editGroup('web', { version: '1.32' });
  cluster.leftOut = ['web'];
  const jobs = await world.settle();
  expect(jobs.at(-1).outputs.status).toBe('complete');
  expect(requestsOf(aws)).toEqual(['master 1.32', 'web', 'master 1.33']);
  expect(aws.refusals).toEqual([]);
});

test('the stage before the nodes waits for the window', async () => {
  const { world, cluster, aws, terraform } = eksUpgrade(
    { layout: 'module', groups: ONE_GROUP, addOns: [{ name: 'vpc-cni' }] },
    { inputs: { window: '22:00-22:14' }, timing: { master: [30 * MINUTE, 30 * MINUTE] } },
  );
  terraform.add('aws_autoscaling_group.own', {}, { dependsOn: [cluster.address] });
  const nextOpening = async () => {
    const now = world.clock.now();
    const today = new Date(now).setUTCHours(22, 0, 0, 0);
    await world.settle(() => world.clock.sleep(today - now + (today < now ? 24 * HOUR : 0)));
    return (await world.watchdog()).at(-1);
  };
  await world.settle();
  expect((await nextOpening()).outputs.status).toBe('waiting');
  expect(requestsOf(aws)).toEqual(['master 1.32']);
  expect(terraform.applied.flat()).not.toContain('aws_autoscaling_group.own');
  await nextOpening();
  expect(terraform.applied.flat()).toContain('aws_autoscaling_group.own');
  expect(requestsOf(aws).at(-1)).toBe('web');
});

test('a launch template that every plan changes is named when it stalls its group', async () => {
  const { world, cluster, terraform } = eksUpgrade({
    layout: 'module',
    groups: [{ name: 'web', hasTemplate: true }],
  });
  const template = cluster.templateAddress('web');
  terraform.edit(template, { user_data: 'x' }, { perpetual: ['user_data'] });
  expectFailure((await world.settle()).at(-1), 'stalled', `They may depend on ${template}`);
});

test('the preview rolls a group with a new custom AMI once, after the last minor', async () => {
  const { world } = eksUpgrade({ ...MODULE, addOns: [], to: '1.33' });
  const [{ summary, log }] = await world.byHand('plan');
  expect(
    summary
      .match(/the master, to [\d.]+\d|pool (web|custom)(?= \()/gi)
      .join()
      .toLowerCase(),
  ).toBe('the master, to 1.32,pool web,the master, to 1.33,pool web,pool custom');
  expect(log).not.toMatch(/pinned to an older minor|launch-template\/custom/);
});

test('a failed control plane is tried again beside a group that cannot be brought level', async () => {
  const { world, cluster } = eksUpgrade({ ...MODULE, addOns: [], to: '1.33' }, LENIENT);
  cluster.spoil('master');
  expectFailure((await world.settle()).at(-1), 'master-failed', '1.32');
  expectChainToComplete(await world.settle());
  expectAllOn(cluster, '1.33');
});

test.each([
  ['The group eks-nodegroup-sg is gone.', '1.34', 'master 1.33,master 1.34,web'],
  ['Node groups must match.', '1.34', 'web,master 1.33,web,master 1.34,web'],
  ['Node groups must match.', '1.31', 'master 1.33,master 1.34'],
])('after 1.33 has failed with "%s", a group for %s gets %s', async (text, version, requests) => {
  const { world, cluster, aws } = eksUpgrade({ groups: ONE_GROUP, to: '1.34' }, LENIENT);
  cluster.editGroup('web', { version });
  cluster.leftOut = version === '1.34' ? [] : ['web'];
  cluster.model.watchers.push(() => aws.writes.length === 1 && cluster.spoil('master'));
  expectFailure((await world.settle()).at(-1), 'master-failed', '1.33');
  cluster.model.updates.at(-1).errors[0].errorMessage = text;
  expectChainToComplete(await world.settle());
  expect(requestsOf(aws).slice(2).join()).toBe(requests);
});

test('a group on its own image that is level does not keep blamed groups from going first', async () => {
  const groups = [...ONE_GROUP, { name: 'custom', nodes: 1, isCustom: true }];
  const { world, cluster, aws } = eksUpgrade(
    { groups, layout: 'unversioned', to: '1.33' },
    LENIENT,
  );
  cluster.model.watchers.push(() => aws.writes.length === 1 && cluster.spoil('master'));
  expectFailure((await world.settle()).at(-1), 'master-failed', '1.33');
  cluster.model.updates.at(-1).errors[0].errorMessage = 'Node groups must match.';
  const custom = cluster.group('custom');
  for (const node of custom.nodes) node.build = { ...node.build, kubelet: '1.32.3' };
  custom.shown.version = '1.32';
  await world.settle();
  expect(requestsOf(aws).slice(2, 4)).toEqual(['web', 'master 1.33']);
});

test.each([
  [false, ['master 1.32', 'master 1.33']],
  [true, ['master 1.32', 'web', 'master 1.33']],
])('a group outside -target moves only if EKS demands it (%s)', async (demands, requests) => {
  const { world, cluster, aws } = eksUpgrade(
    { groups: ONE_GROUP, to: '1.33' },
    { switches: { demandsLevelGroups: demands } },
  );
  world.env.TF_CLI_ARGS_plan = `-target=${cluster.address}`;
  cluster.leftOut = ['web'];
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(requestsOf(aws)).toEqual(requests);
  expect(jobs.at(-1).log).toContain('Pool web of eks-1 is left out of the plan.');
});
