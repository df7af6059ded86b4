import { describe, expect, test } from 'vitest';
import { MINUTE } from '../sim/clock.js';
import {
  expectChainToComplete,
  expectEachOnce,
  expectFailure,
  expectUpgraded,
  statusesOf,
  workerWrites,
} from '../support/expectations.js';
import { recover } from '../support/recover.js';
import { World } from '../support/world.js';

const CLUSTER = 'module.ocp.ibm_container_vpc_cluster.cluster[0]';
const POOL = 'module.ocp.module.worker_pools.ibm_container_vpc_worker_pool.pool["edge"]';
const FIVE_MINUTES = [5 * MINUTE, 5 * MINUTE];
const timing = { master: FIVE_MINUTES, provision: FIVE_MINUTES, reload: FIVE_MINUTES };

/** Two OpenShift 4.16 workers, declared as terraform-ibm-base-ocp-vpc declares them. */
function inModule(inputs = {}, { os = 'REDHAT_8_64', ...spec } = {}) {
  const world = new World({
    inputs: { 'on-unapplied-edit': 'apply', 'poll-interval': '2m', ...inputs },
    ibm: { timing },
  });
  const cluster = world.addCluster({
    address: CLUSTER,
    openshift: true,
    zones: 1,
    pools: ['default', 'edge'].map((name) => ({ name, perZone: 1, os })),
    options: { ignoreChanges: ['kube_version'] },
    ...spec,
  });
  const { terraform, github, cloud } = world;
  const bump = (minor) => cluster.edit({ kube_version: `${minor}_openshift` });
  return { world, cluster, terraform, github, cloud, bump };
}

const writesOf = ({ writes }) =>
  writes.map(({ kind, version }) => (kind === 'master' ? version.slice(0, 4) : kind));
const warningsOf = ({ annotations }) =>
  annotations.filter(({ level }) => level === 'warning').map(({ message }) => message);
const lastProgress = ({ artifacts }) =>
  JSON.parse(artifacts.history.findLast(({ name }) => name.endsWith('-closed')).text).progress;

/**
 * A slow apply uses up the first step, so that the next one plans before the master has moved.
 * `meanwhile` is called during that apply.
 */
async function replanning(meanwhile, { losesCheckpoint = false } = {}) {
  const setting = inModule({ 'time-budget': '20m' });
  const { world, terraform, github, cloud } = setting;
  terraform.add('dns_record.www', {}, { applyTime: 16.5 * MINUTE });
  setting.bump('4.17');
  let firstWrites;
  world.onJobEnd = () => {
    if (losesCheckpoint && !firstWrites) github.loseArtifacts();
    firstWrites ??= writesOf(cloud);
  };
  const jobs = await world.settle(async () => {
    github.push();
    await world.until(() => terraform.calls.some(({ command }) => command === 'apply'));
    meanwhile(setting);
  });
  expect(firstWrites).toEqual([]);
  return { ...setting, jobs };
}

describe('an ignored kube_version', () => {
  test('is made over several steps, and the state records it', async () => {
    const { world, cluster, terraform, cloud, github, bump } = inModule({ 'time-budget': '15m' });
    bump('4.17');
    const jobs = await world.settle();

    expectChainToComplete(jobs);
    expect(jobs.length).toBeGreaterThan(2);
    expect(jobs[0].outputs).toMatchObject({ changes: 'true', applied: 'false' });
    expect(jobs.at(-1).outputs.applied).toBe('true');
    expect(cloud.writes[0]).toMatchObject({ kind: 'master', by: 'client' });
    expectUpgraded(cluster, '4.17');
    expectEachOnce(cloud, cluster.ids);
    expect(terraform.stored(CLUSTER).kube_version).toMatch(/^4\.17\./);
    expect(jobs.flatMap(warningsOf)).toEqual([]);
    expect(lastProgress(github).terraform.ignoredEdits).toBeUndefined();
    expect((await world.settle())[0].outputs).toMatchObject({ changes: 'false' });
  });

  test('is reached one minor at a time, within the skew', async () => {
    const { world, cloud, bump } = inModule({}, { os: 'RHEL_9_64' });
    bump('4.18');
    expectChainToComplete(await world.settle());
    expect(writesOf(cloud)).toEqual(['4.17', 'worker', 'worker', '4.18', 'worker', 'worker']);
  });

  test('holds back what depends on the cluster, and nothing else', async () => {
    const { world, terraform, cloud, bump } = inModule({}, { os: 'RHEL_9_64' });
    terraform.add('helm_release.app', {}, { dependsOn: [CLUSTER] });
    bump('4.17');
    expectChainToComplete(await world.settle());
    const [apply] = terraform.calls.filter(({ command }) => command === 'apply');
    expect(apply.at).toBeGreaterThan(workerWrites(cloud).at(-1).at);

    terraform.add('dns_record.www', {});
    terraform.add('helm_release.other', {}, { dependsOn: [CLUSTER] });
    bump('4.18');
    expectChainToComplete(await world.settle());
    expect(terraform.applied.slice(1)).toEqual([['dns_record.www'], ['helm_release.other']]);
  });

  test('is not left to the provider when the cluster has another change', async () => {
    const { world, cluster, cloud, terraform, bump } = inModule({ 'time-budget': '5h' });
    cluster.edit({ update_all_workers: true });
    bump('4.17');
    expectChainToComplete(await world.settle());
    expectUpgraded(cluster, '4.17');
    expectEachOnce(cloud, cluster.ids);
    expect(terraform.stored(CLUSTER).update_all_workers).toBe(true);
  });

  test('never takes a master back', async () => {
    const { world, cloud, bump } = inModule();
    bump('4.15');
    expect(statusesOf(await world.settle())).toEqual(['complete']);
    expect(cloud.writes).toEqual([]);
  });

  test.each([
    ['4.30_openshift', {}, /IBM does not offer 4\.22/],
    ['4.17', {}, /Write it like 4\.17_openshift/],
    ['1.32', {}, /Write it like 4\.17_openshift/],
    ['latest', {}, /Write it like 4\.17_openshift/],
    ['4.18_openshift', { pools: 'edge:\n  skip: true' }, /Pool edge .* would trail a master/],
  ])('of %s is refused before any write, with %o', async (kube_version, inputs, message) => {
    const { world, cluster, cloud } = inModule(inputs);
    cluster.edit({ kube_version });
    expectFailure((await world.settle())[0], 'preflight-failed', message);
    expect(cloud.writes).toEqual([]);
  });

  test('is left alone in a cluster that clusters leaves out', async () => {
    const { world, cluster, cloud, bump } = inModule({ clusters: CLUSTER });
    const other = world.addCluster({ name: 'other', options: { ignoreChanges: ['kube_version'] } });
    other.edit({ kube_version: '1.32' });
    bump('4.17');
    expectChainToComplete(await world.settle());
    expectUpgraded(cluster, '4.17');
    expectUpgraded(other, '1.31');
    expectEachOnce(cloud, cluster.ids);
  });

  test('waits for the window, and a roll of workers cannot take it over meanwhile', async () => {
    const { world, cluster, cloud, bump } = inModule({ 'continue-by': 'manual' });
    const closed = new Date(world.clock.now() + 3 * 24 * 60 * MINUTE).toUTCString().slice(0, 3);
    world.inputs.window = `${closed} 01:00-23:00 UTC`;
    bump('4.17');
    expect(statusesOf(await world.settle())).toEqual(['waiting']);
    expect(statusesOf(await world.byHand('workers'))).toEqual(['idle']);
    expect(cloud.writes).toEqual([]);

    await world.settle(() => world.clock.sleep(3 * 24 * 60 * MINUTE));
    world.inputs['time-budget'] = '5h';
    expect(statusesOf(await world.byHand('continue'))).toEqual(['complete']);
    expectUpgraded(cluster, '4.17');
  });

  test('waits out a pause', async () => {
    const { world, cluster, cloud, bump } = inModule({ 'time-budget': '15m' }, { os: 'RHEL_9_64' });
    world.inputs['continue-by'] = 'manual';
    bump('4.17');
    await world.settle();
    await world.byHand('pause');
    const before = writesOf(cloud);
    bump('4.18');
    expect(statusesOf(await world.settle())).toEqual(['paused']);
    expect(writesOf(cloud)).toEqual(before);

    Object.assign(world.inputs, { 'time-budget': '5h' });
    expect(statusesOf(await world.byHand('resume'))).toEqual(['complete']);
    expectUpgraded(cluster, '4.18');
  });

  test.each([
    ['with its checkpoints', () => {}],
    ['without any checkpoint', (github) => github.loseArtifacts()],
  ])('survives a crash around each request for a master, %s', async (_, lose) => {
    const build = () => {
      const setting = inModule({ drain: 'off' }, { pools: [{ name: 'default', perZone: 1 }] });
      setting.bump('4.18');
      return setting;
    };
    const { world: undisturbed } = build();
    await undisturbed.settle();
    const requests = undisturbed.executor.effects.filter(({ label }) =>
      /PUT .*\/v1\/clusters/.test(label),
    );
    expect(requests.length).toBeGreaterThanOrEqual(2);

    for (const point of new Set(requests.flatMap(({ n }) => [n - 1, n]))) {
      const { world, cluster, github } = build();
      world.executor.crashAfter(point);
      world.onJobEnd = (job) => job.crashed && lose(github);
      await world.settle();
      expect(world.jobs.filter((job) => job.crashed)).toHaveLength(1);
      await recover(world);
      expectUpgraded(cluster, '4.18');
    }
  });
});

describe('the approval of an ignored edit', () => {
  test('a preview shows the edit, and its digest covers it', async () => {
    const { world, cluster, cloud, bump } = inModule();
    const preview = async () => (await world.byHand('plan'))[0];
    const untouched = (await preview()).outputs['plan-digest'];
    bump('4.17');
    const shown = await preview();
    expect(shown.outputs).toMatchObject({ changes: 'true', 'workers-remaining': '2' });
    expect(shown.summary).toMatch(/\| Master \| `4\.16[^|]*\| `4\.17` \|/);
    expect(shown.summary).toMatch(/\| `kube_version` \| `4\.16\S+` \| `4\.17_openshift` \|/);

    world.inputs['plan-digest'] = untouched;
    expectFailure((await world.settle())[0], 'plan-changed', /digest/);
    world.inputs['plan-digest'] = shown.outputs['plan-digest'];
    bump('4.18');
    expectFailure((await world.settle())[0], 'plan-changed', /digest/);
    expect(cloud.writes).toEqual([]);

    bump('4.17.9');
    expectChainToComplete(await world.settle());
    expectUpgraded(cluster, '4.17');
  });

  test('an edit that will not be made leaves the digest as it is', async () => {
    const { world, bump } = inModule();
    const digest = async () => (await world.byHand('plan'))[0].outputs['plan-digest'];
    const untouched = await digest();
    world.inputs['on-unapplied-edit'] = 'warn';
    bump('4.17');
    expect(await digest()).toBe(untouched);
  });

  test.each([
    { how: 'on a moved branch', pushes: true },
    { how: 'on a moved branch, with the checkpoint lost', pushes: true, losesCheckpoint: true },
    { how: 'through a data source', pushes: false },
  ])('does not extend to a later version that arrives $how', async (way) => {
    const { jobs, cloud } = await replanning(({ github, bump }) => {
      bump('4.18');
      if (way.pushes) github.push({ trigger: false });
    }, way);
    expectFailure(
      jobs.at(-1),
      'plan-changed',
      way.pushes ? /branch has moved/ : /value has changed/,
    );
    expect(jobs.at(-1).log).toMatch(/kube_version of \S+ from 4\.16\S+ to 4\.18_openshift/);
    expect(cloud.writes).toEqual([]);
  });

  test.each([
    ['the branch moves', ({ github }) => github.push({ trigger: false }), false],
    ['the checkpoint is lost', () => {}, true],
    ['the input is taken out', ({ world }) => delete world.inputs['on-unapplied-edit'], false],
  ])('holds through a later plan when %s', async (_, disturb, losesCheckpoint) => {
    const { jobs, cluster } = await replanning(disturb, { losesCheckpoint });
    expectChainToComplete(jobs);
    expectUpgraded(cluster, '4.17');
  });
});

describe('an ignored operating_system', () => {
  const systemsOf = (cluster) => cluster.workers.map(({ pool, os }) => `${pool} ${os}`).sort();

  test.each(['vpc', 'classic'])('of a %s cluster goes to its default pool', async (kind) => {
    const { world, cluster, cloud } = inModule({}, { kind, address: undefined });
    cluster.edit({ operating_system: 'RHEL_9_64' });
    expectChainToComplete(await world.settle());
    expect(writesOf(cloud)).toEqual(['pool-os', 'worker']);
    expect(systemsOf(cluster)).toEqual(['default RHEL_9_64', 'edge REDHAT_8_64']);
  });

  test('of a pool resource is made, and the state records it', async () => {
    const { world, cluster, terraform } = inModule();
    terraform.managePool(POOL, cluster, 'edge', {}, { ignoreChanges: ['operating_system'] });
    terraform.edit(POOL, { operating_system: ' rhel_9_64 ' });
    expectChainToComplete(await world.settle());
    expect(systemsOf(cluster)).toEqual(['default REDHAT_8_64', 'edge RHEL_9_64']);
    expect(terraform.stored(POOL).operating_system).toBe('RHEL_9_64');
  });

  test('that comes from the cluster resource is read in a plan of its own', async () => {
    const { world, cluster, terraform } = inModule();
    terraform.managePool(POOL, cluster, 'edge', {}, { ignoreChanges: ['operating_system'] });
    const isUnknown = () => terraform.calls.at(-1).args.includes(`-replace=${CLUSTER}`);
    terraform.edit(POOL, { operating_system: () => (isUnknown() ? null : 'RHEL_9_64') });
    expectChainToComplete(await world.settle());
    expect(systemsOf(cluster)).toContain('edge RHEL_9_64');
  });

  test('costs one replacement a worker, together with a version and a planned edit', async () => {
    const { world, cluster, terraform, cloud, bump } = inModule();
    terraform.managePool(POOL, cluster, 'edge');
    terraform.edit(POOL, { operating_system: 'RHEL_9_64' });
    cluster.edit({ operating_system: 'RHEL_9_64' });
    bump('4.17');
    expectChainToComplete(await world.settle());
    expect(writesOf(cloud)).toEqual(['4.17', 'pool-os', 'pool-os', 'worker', 'worker']);
    expect(cluster.outdated()).toEqual([]);
  });

  test('leaves the workers of a skipped pool alone', async () => {
    const { world, cluster, cloud } = inModule({ pools: 'default:\n  skip: true' });
    cluster.skipped = 'default';
    cluster.edit({ operating_system: 'RHEL_9_64' });
    expectChainToComplete(await world.settle());
    expect(writesOf(cloud)).toEqual(['pool-os']);
  });

  describe.each(['cluster', 'pool'])('of a %s resource', (where) => {
    test.each([
      ['RHEL_9_64', 'RHCOS', /takes a new pool/],
      ['RHCOS', 'RHEL_9_64', /takes a new pool/],
      ['RHEL_9_64', 'REDHAT_8_64', /does not go back.*set it to RHEL_9_64/],
    ])('cannot go from %s to %s', async (os, operating_system, message) => {
      const { world, cluster, terraform, cloud, bump } = inModule({}, { os });
      terraform.managePool(POOL, cluster, 'edge', {}, { ignoreChanges: ['operating_system'] });
      terraform.edit(where === 'pool' ? POOL : CLUSTER, { operating_system });
      bump('4.17');
      expectFailure((await world.settle())[0], 'unapplied-edit', message);
      expect(cloud.writes).toEqual([]);
    });
  });
});

describe('under apply, the run fails before any write', () => {
  test('on any other ignored edit', async () => {
    const { world, cluster, cloud, bump } = inModule();
    cluster.edit({ flavor: 'bx2.8x32' });
    bump('4.17');
    expectFailure((await world.settle())[0], 'unapplied-edit', /flavor is configured as bx2\.8x32/);
    expect(cloud.writes).toEqual([]);
  });

  test('if kube_version has no value at plan time', async () => {
    const { world, cluster } = inModule();
    cluster.edit({ kube_version: null });
    expectFailure((await world.settle())[0], 'unapplied-edit', /not set, or not known until apply/);

    world.inputs['on-unapplied-edit'] = 'fail';
    expect(statusesOf(await world.settle())).toEqual(['complete']);
  });
});

describe('a configuration that cannot be read', () => {
  function unreadable(address, setting) {
    const { world, cluster, terraform } = inModule({ 'on-unapplied-edit': setting });
    terraform.managePool(POOL, cluster, 'edge');
    const { run } = terraform;
    terraform.run = (launch) => {
      if (launch.args.includes(`-replace=${address}`)) terraform.failNext('plan', 'No luck');
      return run.call(terraform, launch);
    };
    return world;
  }

  test.each([CLUSTER, POOL])('fails the run under apply, if it is that of %s', async (address) => {
    const [job] = await unreadable(address, 'apply').settle();
    expectFailure(job, 'unapplied-edit', /could not check .* for edits/);
    expect(job.log).toContain(address);
  });

  test('is read without targets if Terraform cannot show a targeted plan', async () => {
    const { world, terraform, bump } = inModule();
    const { run } = terraform;
    terraform.run = (launch) => {
      if (launch.args.includes(`-target=${CLUSTER}`))
        terraform.failNext('show', 'error marshaling prior state: unsupported attribute "gone"');
      return run.call(terraform, launch);
    };
    bump('4.17');
    const [job] = await world.byHand('plan');
    expect(job.outputs, job.log).toMatchObject({ status: 'planned', 'workers-remaining': '2' });
    expect(job.annotations).toEqual([]);
  });

  test.each(['warn', 'fail'])('is in the headline under %s', async (setting) => {
    const world = unreadable(CLUSTER, setting);
    const [[preview], [job]] = [await world.byHand('plan'), await world.settle()];
    expect(preview.summary).toMatch(/^.*: preview, with edits that could not be checked\n/);
    expect(preview.summary).not.toContain('nothing to do');
    expect(job.summary).toMatch(/^.*: complete, with edits that could not be checked\n/);
    expect(job.log).not.toContain('Every master is at its goal');
  });

  test('fails the run under fail once an apply has made the version known', async () => {
    const { world, cluster, terraform } = inModule({ 'on-unapplied-edit': 'fail' });
    terraform.add('terraform_data.version', {});
    cluster.edit({ kube_version: () => (terraform.applied.length > 0 ? '4.17_openshift' : null) });
    expectFailure((await world.settle())[0], 'unapplied-edit', /configured as 4\.17_openshift/);
  });
});

describe('under warn', () => {
  test('the advice begins with apply, and does not give the flag without its risk', async () => {
    const { world, cloud, bump } = inModule({ 'on-unapplied-edit': 'warn' });
    bump('4.17');
    expect(warningsOf((await world.settle())[0])).toEqual([
      expect.stringMatching(
        /_openshift\. Set on-unapplied-edit: apply.*enable_openshift_version_upgrade.*moved block.*delete the cluster/,
      ),
    ]);
    expect(cloud.writes).toEqual([]);
  });

  test('the checkpoint lists the edits to the last step, and a new approval starts afresh', async () => {
    const { world, cluster, terraform, github, bump } = inModule(
      { 'on-unapplied-edit': 'warn', 'time-budget': '15m' },
      { workers: '4.15' },
    );
    terraform.managePool(POOL, cluster, 'edge', {}, { ignoreChanges: ['operating_system'] });
    terraform.edit(POOL, { operating_system: 'RHEL_9_64' });
    bump('4.17');
    expect((await world.settle()).length).toBeGreaterThan(1);
    expect(lastProgress(github).terraform.ignoredEdits).toEqual([
      { address: CLUSTER, attribute: 'kube_version' },
      { address: POOL, attribute: 'operating_system' },
    ]);

    bump('4.16');
    terraform.edit(POOL, { operating_system: 'REDHAT_8_64' });
    await world.settle();
    expect(lastProgress(github).terraform.ignoredEdits).toBeUndefined();
  });
});
