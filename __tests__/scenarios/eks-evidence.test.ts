import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import { eks, eksUpgrade, expectAllOn, requestsOf } from '../support/eks-world.js';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import { warningsOf } from '../support/gke-world.js';
import { HOLD } from '../support/snapshots.js';

const groups = [{ name: 'web', nodes: 4 }];

/** Somebody else's update of the group, played to its end. */
async function updateBehindOurBack({ world, cluster }, request) {
  cluster.model.updateGroupVersion('web', request, 'somebody');
  await world.settle(() => world.clock.sleep(2 * HOUR));
}

describe.each([true, false])('with kubelets in reach: %s', (reachable) => {
  test('a failed group that shows the new version, under an empty plan, is not complete', async () => {
    const setting = eks({ master: '1.32', groups: [{ ...groups[0], version: '1.31' }], reachable });
    const { world, cluster, aws } = setting;
    cluster.spoil('pool', 'fail', { count: 2 });
    await updateBehindOurBack(setting, { version: '1.32' });
    cluster.editGroup('web', { version: '1.32' });
    expect(cluster.group('web')).toMatchObject({ status: 'ACTIVE', shown: { version: '1.32' } });

    const jobs = await world.settle();
    expect(jobs[0].log).toContain('Plan: no changes.');
    expectFailure(
      jobs.at(-1),
      'worker-failed',
      /web: it has the state "PodEvictionFailure.*could not be evicted.*disruption budget/,
    );
    expect(cluster.outdated()).toEqual(['web']);

    world.github.loseArtifacts();
    expectChainToComplete(await world.settle());
    expect(requestsOf(aws)).toEqual(['web', 'web']);
    expectAllOn(cluster);
  });

  test('an update that somebody else began is followed, and not sent again', async () => {
    const { world, cluster, aws } = eks({
      master: '1.32',
      groups: [{ ...groups[0], version: '1.31' }],
      reachable,
    });
    cluster.editGroup('web', { version: '1.32' });
    cluster.model.updateGroupVersion('web', { version: '1.32' }, 'somebody');
    expectChainToComplete(await world.settle());
    expect([requestsOf(aws), aws.refusals]).toEqual([[], []]);
    expectAllOn(cluster);
  });

  test('a group may take far longer than worker-timeout, but one that hangs fails', async () => {
    const inputs = { 'worker-timeout': '20m', 'time-budget': '5h' };
    const { world, cluster } = eksUpgrade(
      {
        groups: [
          { name: 'web', nodes: 20 },
          { name: 'small', nodes: 2 },
        ],
        reachable,
      },
      { inputs },
    );
    cluster.spoil('pool', 'hang', { name: 'small' });
    expectFailure(
      (await world.settle()).at(-1),
      'worker-failed',
      /small: after the worker-timeout/,
    );
    expect(cluster.outdated()).toEqual(['small']);
  });
});

test.each([
  ['an old kubelet', { kubelet: '1.30.4' }],
  ['an old AMI', { image: 'ami-00000000000000000' }],
  ['an old launch template', { template: 0 }],
])('a node with %s keeps a group that EKS calls done from being so', async (_, old) => {
  const { world, cluster, aws } = eks({ groups: [{ ...groups[0], hasTemplate: true }] });
  const [node] = cluster.group('web').nodes;
  node.build = { ...node.build, ...(old.kubelet && { image: 'ami-1' }), ...old };
  expectChainToComplete(await world.settle());
  expect(requestsOf(aws)).toEqual(['web']);
  expect(cluster.group('web').nodes).not.toContain(node);
});

test('without the kubelets, the headline says so', async () => {
  const { world } = eksUpgrade({ groups, reachable: false });
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(jobs.at(-1).log).toMatch(
    /complete, with the nodes of 1 cluster not read.*in no managed group were not counted/,
  );
});

test('a group with a health issue is not complete, and gets no update for that', async () => {
  const { world, cluster, aws } = eks({ groups });
  cluster.group('web').issues = [{ code: 'AsgInstanceLaunchFailures', message: 'No capacity.' }];
  expectFailure(
    (await world.settle()).at(-1),
    'stalled',
    /web \(DEGRADED, AsgInstanceLaunchFailures/,
  );
  expect(aws.writes).toEqual([]);
});

test('a group that is scaled to zero is upgraded, beside nodes of no group', async () => {
  const { world, aws } = eksUpgrade({
    groups: [{ name: 'web', nodes: 0 }],
    otherNodes: [{ kind: 'fargate' }],
  });
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(requestsOf(aws)).toEqual(['master 1.32', 'web']);
  expect(jobs.at(-1).log).toContain('complete, with 1 Fargate node on an older minor.');
});

test('the hold label keeps a whole group back', async () => {
  const { world, cluster, aws } = eksUpgrade({ layout: 'unversioned' });
  cluster.kube.label(cluster.group('batch').nodes[0].name, { [HOLD]: 'true' });
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(requestsOf(aws)).toEqual(['master 1.32', 'web', 'system']);
  expect(jobs.at(-1).log).toContain('3 nodes held');
});

test('a failed control plane stops the rollout with its errors, and the next run tries again', async () => {
  const { world, cluster, aws } = eksUpgrade({ groups });
  cluster.spoil('master');
  expectFailure(
    (await world.settle()).at(-1),
    'master-failed',
    /InsufficientFreeAddresses.*subnet-/,
  );
  expectChainToComplete(await world.settle());
  expect(requestsOf(aws)).toEqual(['master 1.32', 'master 1.32', 'web']);
});

test('a control plane whose update failed long ago does not stop an everyday apply', async () => {
  const { world, cluster } = eks({ groups });
  cluster.spoil('master');
  cluster.model.updateVersion({ version: '1.32' }, 'somebody');
  await world.settle(() => world.clock.sleep(HOUR));
  expectChainToComplete(await world.settle());
});

describe('nodes in no managed group', () => {
  test('are counted by kind, and named in the headline while they lag', async () => {
    const kinds = ['self-managed', 'self-managed', 'fargate', 'karpenter', 'auto'];
    const otherNodes = [...kinds.map((kind) => ({ kind })), { kind: 'karpenter', isPinned: true }];
    const { world } = eksUpgrade({ groups: [{ name: 'web', nodes: 8 }], otherNodes });
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(jobs.at(-1).log).toContain(
      'complete, with 1 Fargate node on an older minor, 1 Karpenter node on an older minor, 2 self-managed nodes on an older minor.',
    );
    expect(jobs.at(-1).log).toMatch(/Restart the pods.*pins an AMI.*every other worker is done/);
  });

  test.each([
    ['self-managed', 'self-managed'],
    ['fargate', 'Fargate'],
  ])('that are %s stop a goal that would leave them too far behind', async (kind, name) => {
    const { world, aws } = eksUpgrade({
      to: '1.33',
      groups,
      otherNodes: [{ kind, version: '1.29' }],
    });
    expectFailure(
      (await world.settle())[0],
      'preflight-failed',
      `1 ${name} node on 1.29, which would trail`,
    );
    expect([aws.writes, aws.refusals]).toEqual([[], []]);
  });

  test.each([
    ['karpenter', 'Karpenter'],
    ['auto', 'Auto Mode'],
  ])('that follow by themselves (%s) are waited for', async (kind, name) => {
    const { world, cluster } = eksUpgrade(
      { to: '1.33', groups, otherNodes: [{ kind, version: '1.29' }] },
      { switches: { demandsLevelGroups: false }, timing: { drift: [40 * MINUTE, 40 * MINUTE] } },
    );
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(jobs[0].log).toContain(`the ${name} nodes of eks-1 that are on 1.29 to be replaced`);
    expectAllOn(cluster, '1.33');
  });
});

test('a state with groups but no cluster rolls only its own groups', async () => {
  const lagging = ['web', 'theirs'].map((name) => ({ name, version: '1.30' }));
  const { world, cluster, aws, terraform } = eks({ layout: 'unversioned', groups: lagging });
  for (const address of [cluster.address, cluster.addressOf('theirs')]) {
    terraform.remove(address);
    Reflect.deleteProperty(terraform.backend.state.instances, address);
  }
  cluster.leftOut = ['theirs'];
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect([requestsOf(aws), warningsOf(jobs)]).toEqual([['web'], []]);
  expect(jobs.at(-1).log).toContain('3 separately managed nodes on an older minor');
});

test('a group that no node has joined is not complete, though the cluster has other nodes', async () => {
  const { world, cluster } = eks({ groups, otherNodes: [{ kind: 'fargate' }] });
  for (const node of cluster.group('web').nodes) node.ready = false;
  const job = (await world.settle()).at(-1);
  expect(job.outputs.status).toBe('failed');
  expect(job.log).toContain('no node has joined');
});

test('a custom AMI whose kubelet is ahead of the control plane is not complete', async () => {
  const { world, cluster, aws } = eks({ groups: [{ name: 'custom', isCustom: true }] });
  cluster.editTemplate('custom', { image_id: aws.templates.customImage('1.32') });
  // Nothing tells the kubelet of an AMI before a node runs it.
  await expect(world.settle()).rejects.toThrow('custom was given kubelets ahead of the master');
  cluster.promises.violations.length = 0;
  expectFailure(world.jobs.at(-1), 'worker-failed', 'is ahead of the control plane');
});

test.each([
  ['a web page', 'html as success'],
  ['an empty object', () => Response.json({})],
])('%s under status 200 is no empty list of groups', async (_, fault) => {
  const { world, cluster } = eksUpgrade({ groups });
  const isHit = (label) =>
    label.endsWith('/node-groups') &&
    world.network.requests.filter((one) => one.label === label).length % 4 !== 0;
  world.network.inject(isHit, fault, Infinity);
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(jobs.map(({ log }) => log).join()).not.toContain('is gone');
  expectAllOn(cluster);
});

test('a group that two reads miss, far apart, still owes its health check', async () => {
  const { world, aws } = eksUpgrade({ groups }, { inputs: { 'health-check': 'check' } });
  world.shell.scripts.check = () => ({ code: 1 });
  for (const delay of [40 * MINUTE, 60 * MINUTE]) {
    const isDue = (label) =>
      label.endsWith('/node-groups') && world.clock.now() > aws.writes[1]?.at + delay;
    world.network.inject(isDue, () => Response.json({ nodegroups: [] }));
  }
  expectFailure((await world.settle()).at(-1), 'unhealthy', 'health-check');
});

test('a roll of workers leaves a group whose release is newer than the state has it', async () => {
  const setting = eks({ groups });
  const { world, cluster, aws } = setting;
  cluster.editGroup('web', { release_version: cluster.group('web').shown.release });
  aws.catalog.publishAmi();
  await updateBehindOurBack(setting, { version: '1.31' });
  expectChainToComplete(await world.byHand('workers'));
  expect(aws.refusals).toEqual([]);
});

test('groups that fail their health check together take a corrected template one by one, before any other', async () => {
  const spec = ['web', 'batch', 'system'].map((name, index) => ({
    name,
    nodes: 4 - index,
    hasTemplate: true,
  }));
  const inputs = {
    'parallel-pools': '2',
    canary: '0',
    'health-check': 'check',
    'worker-timeout': '30m',
  };
  const { world, cluster, aws } = eks({ groups: spec }, { inputs });
  const merge = (user_data) => {
    for (const { name } of spec) cluster.editTemplate(name, { user_data });
    return world.settle();
  };
  const hasBadTemplate = (name) =>
    cluster.group(name).nodes.some(({ build }) => build.template === 2);
  world.shell.scripts.check = ({ env }) => ({ code: Number(hasBadTemplate(env.ROLLOUT_POOL)) });
  expectFailure((await merge('bad')).at(-1), 'unhealthy', 'web');
  expect(requestsOf(aws)).toEqual(['web', 'batch']);

  expectChainToComplete(await merge('good'));
  expect(requestsOf(aws).slice(2)).toEqual(['web', 'batch', 'system']);
  const [web, batch, system] = spec.map(({ name }) => cluster.group(name).upgrades.at(-1));
  expect(batch.createdAt).toBeGreaterThanOrEqual(web.endedAt);
  expect(system.createdAt).toBeGreaterThanOrEqual(batch.endedAt);
});

test('a new AMI that shows before its update, whose answer was lost, is not done', async () => {
  const { world, cluster, aws } = eks(
    { groups },
    {
      inputs: { 'poll-interval': '20s', 'wait-for-workloads': 'false' },
      timing: { lag: [2 * MINUTE, 2 * MINUTE] },
    },
  );
  aws.catalog.publishAmi();
  cluster.editGroup('web', { release_version: aws.catalog.releases('AL2023', '1.31').at(-1) });
  cluster.spoil('pool');
  world.network.inject(/^POST .*update-version$/, async (deliver) => {
    await deliver();
    return new Response('', { status: 502 });
  });
  expectFailure((await world.settle()).at(-1), 'worker-failed', 'web');
});
