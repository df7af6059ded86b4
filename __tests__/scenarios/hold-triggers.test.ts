// Replacements through `replace_triggered_by` that wait for a held change.
import { describe, expect, test } from 'vitest';
import { HOUR } from '../sim/clock.js';
import { UNKNOWN } from '../sim/terraform/references.js';
import { aks, expectAllOn } from '../support/aks-world.js';
import { addEksCluster, eks, eksUpgrade, requestsOf } from '../support/eks-world.js';
import { expectChainToComplete, expectFailure, statusesOf } from '../support/expectations.js';
import { letPass, warningsIn } from '../support/meanwhile.js';
import { gkeMerged, ibmMerged, rkeMerged } from '../support/workload-worlds.js';

const SMOKE = 'null_resource.smoke';
const AT_RISK = /null_resource\.smoke.*replace_triggered_by.*-replace/;

/** Returns a test of whether the resource has been replaced since. */
function addSmokeTest(terraform, after, trigger) {
  terraform.existing(
    SMOKE,
    {},
    { dependsOn: [after, trigger].flat(), replaceTriggeredBy: trigger },
  );
  const { id } = terraform.stored(SMOKE);
  return () => terraform.stored(SMOKE).id !== id;
}

function editValue(terraform, address, ...dependsOn) {
  terraform.existing(address, { input: '1' }, { dependsOn });
  terraform.edit(address, { input: '2' });
  return address;
}

const editRevision = (terraform) => editValue(terraform, 'terraform_data.revision');

test.each([
  ['IBM', ibmMerged],
  ['GKE', gkeMerged],
])('on %s, a trigger and a value before it wait with their replacement', async (_, merged) => {
  const { world } = merged({}, '1.33');
  const { terraform } = world;
  const all = Object.keys(terraform.configuration.resources);
  const trigger = editValue(
    terraform,
    'terraform_data.revision',
    editValue(terraform, 'random_id.a'),
  );
  const wasReplaced = addSmokeTest(terraform, all, trigger);
  expectChainToComplete(await world.settle());
  expect(wasReplaced()).toBe(true);
});

describe('a trigger holds back no other change', () => {
  test('such as the one that lets a drain through', async () => {
    const { world, cluster, terraform } = eksUpgrade({ groups: [{ name: 'web' }] });
    const trigger = editRevision(terraform);
    const app = editValue(terraform, 'helm_release.app', cluster.address, trigger);
    addSmokeTest(terraform, [cluster.addressOf('web'), app], trigger);
    Object.defineProperty(cluster.model.fates, 'pool', {
      get: () => (terraform.stored(app).input === '2' ? [] : [{ fate: 'fail' }]),
    });
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(warningsIn(jobs)).toMatch(AT_RISK);
  });

  test('for the sake of a cluster outside "clusters"', async () => {
    const groups = [{ name: 'web' }];
    const { world, cluster, terraform } = eksUpgrade({ groups }, { inputs: { clusters: 'eks-1' } });
    const other = addEksCluster(world, { groups });
    other.bump();
    const trigger = editRevision(terraform);
    const own = editValue(terraform, 'helm_release.own', cluster.address, trigger);
    addSmokeTest(terraform, other.address, trigger);
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(terraform.stored(own).input).toBe('2');
    expect(warningsIn(jobs)).toMatch(AT_RISK);
  });
});

test('a trigger that is triggered itself does not wait, so its own replacement is made', async () => {
  const { world, cluster, terraform } = eksUpgrade({ groups: [{ name: 'web' }] });
  const [file, deploy] = [editValue(terraform, 'local_file.config'), 'null_resource.deploy'];
  terraform.existing(deploy, {}, { dependsOn: [file], replaceTriggeredBy: file });
  const { id } = terraform.stored(deploy);
  addSmokeTest(terraform, cluster.addressOf('web'), deploy);
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(terraform.stored(deploy).id).not.toBe(id);
  expect(warningsIn(jobs)).toMatch(AT_RISK);
});

describe('a warning names a replacement', () => {
  test('that the held pool triggers, though a value waits with it', async () => {
    const { world, cluster, terraform } = eksUpgrade({ groups: [{ name: 'web' }] });
    addSmokeTest(terraform, editValue(terraform, 'random_password.db'), cluster.addressOf('web'));
    expect(warningsIn(await world.settle())).toMatch(AT_RISK);
  });

  test('whose trigger is an ignored diff that another change takes along', async () => {
    const inputs = { 'ignore-diffs': 'module.app.local_file.config:input' };
    const { world, cluster, terraform } = eksUpgrade({ groups: [{ name: 'web' }] }, { inputs });
    const trigger = editValue(terraform, 'module.app.local_file.config');
    editValue(terraform, 'helm_release.app', trigger);
    const dependsOn = [cluster.addressOf('web'), trigger];
    terraform.existing(`module.app.${SMOKE}`, {}, { dependsOn, replaceTriggeredBy: trigger });
    expect(warningsIn(await world.settle())).toMatch(AT_RISK);
  });

  test('behind a cluster that waits for the window, if its trigger is of another type', async () => {
    const { world } = rkeMerged({ window: '22:00-04:00 UTC' });
    addSmokeTest(world.terraform, 'rke_cluster.c', editValue(world.terraform, 'local_file.config'));
    expect(warningsIn(await world.settle())).toMatch(AT_RISK);
  });

  test('of a pool that waits for the window, if its trigger is of another type', async () => {
    const inputs = { window: '22:00-04:00', 'allow-destroy': 'aws_eks_node_group.eks-1-web' };
    const { world, cluster, terraform } = eks({ groups: [{ name: 'web' }] }, { inputs });
    const trigger = editValue(terraform, 'aws_ssm_parameter.bootstrap');
    const options = { dependsOn: [cluster.address, trigger], replaceTriggeredBy: trigger };
    terraform.edit(cluster.addressOf('web'), {}, options);
    expect(warningsIn(await world.settle())).toMatch(/eks-1-web has to wait.*replace_triggered_by/);
  });
});

describe('a value that a held pool waits for is applied first', () => {
  function releaseFromAnotherResource() {
    const setting = eksUpgrade({ groups: [{ name: 'web' }] });
    const { cluster, aws, terraform } = setting;
    const [web, source] = [cluster.addressOf('web'), 'terraform_data.release'];
    terraform.add(source, { input: aws.catalog.releases('AL2023', '1.32')[0] });
    const release_version = (_, refs) => refs.read(source, ({ input }) => input);
    terraform.edit(web, { release_version }, { dependsOn: [cluster.address, source] });
    return { ...setting, web };
  }

  test('while the trigger of a replacement behind that pool waits', async () => {
    const { world, aws, terraform, web } = releaseFromAnotherResource();
    const wasReplaced = addSmokeTest(terraform, web, editRevision(terraform));
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(requestsOf(aws)).toEqual(['master 1.32', 'web']);
    expect(wasReplaced()).toBe(true);
  });

  test('and a replacement that the pool itself triggers is named in a warning', async () => {
    const { world, aws, terraform, web } = releaseFromAnotherResource();
    const wasReplaced = addSmokeTest(terraform, web, web);
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(requestsOf(aws)).toEqual(['master 1.32', 'web']);
    expect(wasReplaced()).toBe(false);
    expect(warningsIn(jobs)).toMatch(AT_RISK);
  });
});

describe('a hold whose value waits for the window has not stalled', () => {
  const inputsFor = (pool) => ({ inputs: { window: '12:00-20:00 UTC', 'allow-destroy': pool } });

  async function expectWaitThenComplete(world) {
    const before = await world.settle();
    expect([statusesOf(before), world.terraform.applied]).toEqual([['waiting'], []]);
    await letPass(world, 3 * HOUR);
    const jobs = await world.watchdog();
    expectChainToComplete(jobs);
    return [...before, ...jobs];
  }

  function aksVersionFromAnotherResource() {
    const pool = 'azurerm_kubernetes_cluster_node_pool.aks-1-web';
    const setting = aks({ layout: 'unversioned' }, inputsFor(pool));
    const { cluster, terraform } = setting;
    const [source, trigger] = ['terraform_data.version', editRevision(terraform)];
    terraform.existing(source, { input: '1.31.9' });
    terraform.edit(source, { input: '1.32.6' });
    const kubernetes_version = (_, refs) => refs.read(source, ({ input }) => input);
    terraform.edit(cluster.address, { kubernetes_version }, { dependsOn: [source] });
    const dependsOn = [cluster.address, trigger];
    terraform.edit(pool, {}, { dependsOn, replaceTriggeredBy: trigger });
    return { ...setting, pool };
  }

  test("on AKS, for the control plane's version", async () => {
    const { world, cluster, terraform, pool } = aksVersionFromAnotherResource();
    await expectWaitThenComplete(world);
    expect(terraform.applied.flat()).toContain(pool);
    expectAllOn(cluster);
  });

  test('during a pause that lasts into the window', async () => {
    const { world, cluster, terraform, pool } = aksVersionFromAnotherResource();
    expect(statusesOf(await world.settle())).toEqual(['waiting']);
    await world.byHand('pause');
    await letPass(world, 3 * HOUR);
    expect([statusesOf(await world.settle()), terraform.applied]).toEqual([['paused'], []]);
    expect(statusesOf(await world.byHand('resume')).at(-1)).toBe('complete');
    expect(terraform.applied.flat()).toContain(pool);
    expectAllOn(cluster);
  });

  test('but fails in the window if the value stays unknown', async () => {
    const { world, cluster, terraform } = aksVersionFromAnotherResource();
    terraform.edit(cluster.address, { kubernetes_version: () => UNKNOWN });
    expect(statusesOf(await world.settle())).toEqual(['waiting']);
    await letPass(world, 3 * HOUR);
    expectFailure((await world.watchdog()).at(-1), 'stalled', /known at plan time/);
  });

  function eksReleaseThatTriggers({ isKnown = false } = {}) {
    const batch = 'aws_eks_node_group.eks-1-batch';
    const setting = eks({ groups: [{ name: 'web' }, { name: 'batch' }] }, inputsFor(batch));
    const { cluster, aws, terraform } = setting;
    const source = 'terraform_data.release';
    terraform.existing(source, { input: aws.catalog.latestRelease('AL2023', '1.31') });
    aws.catalog.publishAmi();
    const release = aws.catalog.latestRelease('AL2023', '1.31');
    terraform.edit(source, { input: release });
    const release_version = isKnown ? release : (_, refs) => refs.read(source, (one) => one.input);
    const dependsOn = [cluster.address, source];
    terraform.edit(cluster.addressOf('web'), { release_version }, { dependsOn });
    terraform.edit(batch, {}, { dependsOn, replaceTriggeredBy: source });
    return { ...setting, batch };
  }

  test('on EKS, for a release that also triggers the replacement of another group', async () => {
    const { world, aws, terraform, batch } = eksReleaseThatTriggers();
    const jobs = await expectWaitThenComplete(world);
    expect(terraform.applied.flat()).toContain(batch);
    expect(requestsOf(aws)).toContain('web');
    expect(warningsIn(jobs)).not.toMatch(/replace_triggered_by/);
  });

  test.for([{ isKnown: false }, { isKnown: true }])(
    'when the group that will be replaced is down (release known: $isKnown)',
    async (options) => {
      const { world, cluster, aws, terraform, batch } = eksReleaseThatTriggers(options);
      for (const node of cluster.group('batch').nodes) node.ready = false;
      await expectWaitThenComplete(world);
      expect(terraform.applied.flat()).toContain(batch);
      expect(requestsOf(aws)).toContain('web');
    },
  );
});

describe('beside an upgrade that only an apply can make', () => {
  test('a trigger is not taken for the remedy of a finding', async () => {
    const { world, kube, masterWrites } = rkeMerged({ readiness: 'strict' });
    kube.nodes[0].labels = { ...kube.nodes[0].labels, 'terraform-rolling-upgrade/hold': 'true' };
    addSmokeTest(world.terraform, 'rke_cluster.c', editRevision(world.terraform));
    expectFailure((await world.settle()).at(-1), 'preflight-failed', /metal is not ready/);
    expect(masterWrites()).toEqual([]);
  });

  test('a replacement that waits for the window with its trigger gets no warning', async () => {
    const { world } = rkeMerged({ window: '22:00-04:00 UTC' });
    addSmokeTest(world.terraform, 'rke_cluster.c', editRevision(world.terraform));
    const jobs = await world.settle();
    expect([jobs.at(-1).outputs.status, world.terraform.applied]).toEqual(['waiting', []]);
    expect(warningsIn(jobs)).not.toMatch(AT_RISK);
  });

  test('the replacement is made, with no warning', async () => {
    const { world } = rkeMerged();
    const wasReplaced = addSmokeTest(
      world.terraform,
      'rke_cluster.c',
      editRevision(world.terraform),
    );
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(wasReplaced()).toBe(true);
    expect(warningsIn(jobs)).not.toMatch(AT_RISK);
  });
});
