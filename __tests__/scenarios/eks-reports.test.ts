import { expect, test } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import { eks, eksUpgrade, expectAllOn, requestsOf, useSessionKeys } from '../support/eks-world.js';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import { expectNothingLeft } from '../support/gke-world.js';

// Each test replays a public report of an EKS upgrade that went wrong.

const groups = [{ name: 'web', nodes: 4 }];

test("terraform-aws-eks#1467: a group that outlasts the provider's hour takes several steps and one request", async () => {
  const { world, cluster, aws } = eksUpgrade({ groups: [{ name: 'web', nodes: 28 }] });
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(jobs.length).toBeGreaterThanOrEqual(3);
  expect(requestsOf(aws)).toEqual(['master 1.32', 'web']);
  expectAllOn(cluster);
});

test('containers-roadmap#1282: an eviction failure names its node, is retried within max-failures, and never forced', async () => {
  const { world, cluster, aws } = eksUpgrade({ groups }, { inputs: { 'max-failures': '1' } });
  cluster.spoil('pool', 'fail', { count: 9 });
  const jobs = await world.settle();
  const [node] = cluster.group('web').upgrades.at(-1).errors[0].resourceIds;
  expectFailure(jobs.at(-1), 'worker-failed', RegExp(`PodEvictionFailure.*\\(${node}\\)`));
  expect(requestsOf(aws)).toEqual(['master 1.32', 'web', 'web']);
  expect(aws.writes.filter(({ force }) => force)).toEqual([]);
});

test('terraform-provider-aws#19478: a lagging group is brought level before the control plane moves', async () => {
  const { world, cluster, aws } = eksUpgrade({ groups: [{ name: 'web', version: '1.30' }] });
  expectChainToComplete(await world.settle());
  expect(requestsOf(aws)).toEqual(['web', 'master 1.32', 'web']);
  expect(aws.writes[0].version).toBe('1.31');
  expectAllOn(cluster);
});

test('containers-roadmap#1500: a 409 from a cluster that reads ACTIVE is waited out, and is no failure', async () => {
  const { world, cluster, aws } = eksUpgrade({ groups }, { inputs: { 'poll-interval': '30s' } });
  const meanwhile = (deliver) => {
    cluster.model.updateConfig('somebody', MINUTE);
    expect(cluster.model.status).toBe('ACTIVE');
    return deliver();
  };
  world.network.inject(/^POST .*\/updates$/, meanwhile, 8);
  expectChainToComplete(await world.settle());
  expect(aws.refusals.map(({ refused }) => refused)).toEqual(Array(8).fill('busy'));
  expect(requestsOf(aws)).toEqual(['master 1.32', 'web']);
});

test('terraform-provider-aws#42031: a refusal for insights stops the rollout, and lists them', async () => {
  const { world, cluster, aws } = eksUpgrade({ groups }, { switches: { insightsBlock: true } });
  const name = 'Deprecated APIs removed in Kubernetes v1.32';
  cluster.model.insights = [
    { name, kubernetesVersion: '1.32', status: 'ERROR', reason: 'FlowSchemas were used.' },
  ];
  expectFailure(
    (await world.settle())[0],
    'preflight-failed',
    /InvalidStateException[^]*v1.32" reads ERROR. FlowSchemas[^]*never forces/,
  );
  expect([aws.writes, aws.refusals.length]).toEqual([[], 1]);
});

test('terraform-aws-eks#3147: a pinned Bottlerocket release goes with each new minor, so nodes roll once for each', async () => {
  const { world, cluster, aws } = eksUpgrade({
    to: '1.33',
    groups: [{ name: 'web', amiType: 'BOTTLEROCKET_x86_64' }],
  });
  const { release } = cluster.group('web').shown;
  cluster.editGroup('web', { release_version: release });
  aws.catalog.publishAmi();
  expectChainToComplete(await world.settle());
  expect(
    cluster.group('web').upgrades.map(({ target }) => [target.version, target.release]),
  ).toEqual([
    ['1.32', release],
    ['1.33', release],
  ]);
  await expectNothingLeft(world);
});

test('pulumi-eks#1253: groups without a version are rolled although the plan is empty', async () => {
  const { world, cluster, aws } = eks({
    layout: 'unversioned',
    groups: [{ name: 'web', version: '1.30' }],
  });
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(jobs[0].log).toContain('Plan: no changes.');
  expect(requestsOf(aws)).toEqual(['web']);
  expectAllOn(cluster, '1.31');
});

test('configure-aws-credentials#359: keys that expire in the middle of a step hand over to the next', async () => {
  const { world, cluster, aws } = eksUpgrade(
    { groups: [{ name: 'web', nodes: 10 }] },
    { inputs: { 'time-budget': '5h' } },
  );
  useSessionKeys(world, HOUR / 3);
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(jobs[0].log).toMatch(/The credentials stopped working.*ExpiredTokenException/);
  expect(requestsOf(aws)).toEqual(['master 1.32', 'web']);
  expectAllOn(cluster);
});

test('eksctl#2545: old Fargate pods are a risk, and a refusal for them lasts until they restart', async () => {
  const { world, cluster, aws } = eksUpgrade(
    { to: '1.33', groups, otherNodes: [{ kind: 'fargate' }] },
    { switches: { demandsLevelFargate: true } },
  );
  const jobs = await world.settle();
  expect(jobs[0].log).toContain('(lagging-fargate)');
  expectFailure(jobs.at(-1), 'preflight-failed', 'Restart the pods that run on Fargate');
  expect(cluster.model.version).toBe('1.32');
  cluster.model.otherNodes[0].version = '1.32';
  const later = await world.settle();
  expectChainToComplete(later);
  expect(later[0].log).not.toContain('lagging-fargate');
  expect(requestsOf(aws)).toEqual(['master 1.32', 'web', 'master 1.33', 'web']);
});
