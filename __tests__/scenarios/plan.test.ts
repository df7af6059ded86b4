import { describe, expect, test } from 'vitest';
import { MINUTE } from '../sim/clock.js';
import { clusterArguments, poolArguments } from '../sim/terraform/ibm-arguments.js';
import { expectChainToComplete, expectFailure, statusesOf } from '../support/expectations.js';
import { upgrading } from '../support/upgrading.js';
import { World } from '../support/world.js';

const POOL = 'ibm_container_vpc_worker_pool.edge';
const warningsOf = (job) =>
  job.annotations.filter(({ level }) => level === 'warning').map(({ message }) => message);

function current(inputs = {}, spec = {}) {
  const world = new World({ inputs });
  return { world, terraform: world.terraform, cluster: world.addCluster(spec) };
}

describe('the destroy guard', () => {
  test.each([
    ['delete the pool', ({ terraform }) => terraform.remove(POOL)],
    ['replace the pool', ({ terraform }) => terraform.taint(POOL)],
    ['replace the cluster', ({ terraform, cluster }) => terraform.taint(cluster.address)],
  ])('refuses to %s', async (what, change) => {
    const setting = current();
    setting.terraform.managePool(POOL, setting.cluster, 'edge');
    change(setting);
    expectFailure(
      (await setting.world.settle())[0],
      'destroy-refused',
      new RegExp(`${what} (\\S+)\\..*allow-destroy: \\1`),
    );
    expect(setting.terraform.applied).toEqual([]);
  });

  test('lets an entry of allow-destroy work once', async () => {
    const { world, terraform, cluster } = current({ 'allow-destroy': POOL, 'time-budget': '5h' });
    terraform.managePool(POOL, cluster, 'edge');
    terraform.taint(POOL);
    expect(statusesOf(await world.settle())).toEqual(['complete']);
    terraform.taint(POOL);
    expectFailure((await world.settle())[0], 'destroy-refused', /used once already/);
    expect(terraform.applied).toEqual([[POOL]]);
  });

  test('takes a delete and a create of one name for a change of address', async () => {
    const { world, terraform, cluster } = current();
    const to = 'module.new.ibm_container_vpc_cluster.this["it\'s"]';
    terraform.remove(cluster.address);
    terraform.add(to, clusterArguments(cluster));
    const [job] = await world.settle();
    expectFailure(
      job,
      'destroy-refused',
      `moved {\n  from = ${cluster.address}\n  to   = ${to}\n}`,
    );
    expect(job.log).toContain(
      `state mv '${cluster.address}' 'module.new.ibm_container_vpc_cluster.this["it'\\''s"]'`,
    );
    expect(job.log).not.toContain('allow-destroy');
  });

  test.each([
    ['demo', `moved {\n  from = ${POOL}\n  to   = module.new.${POOL}\n}`],
    ['another', `allow-destroy: ${POOL}`],
  ])('moves a pool with its cluster, if the new one is the same: %s', async (name, advice) => {
    const { world, terraform, cluster } = current();
    terraform.managePool(POOL, cluster, 'edge');
    terraform.remove(cluster.address);
    terraform.remove(POOL);
    terraform.add(`module.new.${cluster.address}`, { ...clusterArguments(cluster), name });
    // The plan has no value for a reference to the new cluster's id.
    terraform.add(`module.new.${POOL}`, { ...poolArguments(cluster, 'edge'), cluster: null });
    expectFailure((await world.settle())[0], 'destroy-refused', advice);
  });

  test('does not suggest replacing a pool whose cluster has only moved', async () => {
    const { world, terraform, cluster } = current();
    terraform.managePool(POOL, cluster, 'edge');
    terraform.remove(cluster.address);
    terraform.add(`module.new.${cluster.address}`, clusterArguments(cluster));
    terraform.edit(POOL, {}, { dependsOn: [] });
    terraform.taint(POOL);
    const [job] = await world.settle();
    expectFailure(job, 'destroy-refused', 'Move the cluster first');
    expect(job.log).not.toContain('allow-destroy');
  });
});

describe('an edit that Terraform ignores', () => {
  test.each([
    [
      'vpc',
      { operating_system: 'UBUNTU_26_64' },
      /configured as UBUNTU_26_64, but the cluster has UBUNTU_24_64.*import_on_create.*replace_triggered_by/,
    ],
    ['vpc', { operating_system: 'RHCOS' }, /takes a new pool/],
    [
      'vpc',
      { flavor: 'bx2.8x32' },
      /flavor is configured as bx2\.8x32, but the cluster has bx2\.4x16/,
    ],
    ['vpc', { worker_count: 4 }, /worker_count is configured as 4, but the cluster has 1/],
    ['classic', { machine_type: 'b3c.8x32' }, /machine_type is configured as b3c\.8x32/],
    ['classic', { default_pool_size: 4 }, /default_pool_size/],
  ])('is reported: %s, %o', async (kind, edit, message) => {
    const { world, cluster, terraform } = current({}, { kind, options: { preventDestroy: true } });
    cluster.edit(edit);
    const [job] = await world.settle();
    expect(warningsOf(job)).toEqual([expect.stringMatching(message)]);
    expect(job.outputs.status).toBe('complete');

    world.inputs['on-unapplied-edit'] = 'fail';
    expectFailure((await world.settle())[0], 'unapplied-edit', message);
    expect(terraform.calls.map(({ command }) => command)).not.toContain('apply');
  });

  test('is reported for a newer kube_version under ignore_changes', async () => {
    const { world, cluster } = current({}, { options: { ignoreChanges: ['kube_version'] } });
    cluster.edit({ kube_version: '1.32' });
    expect(warningsOf((await world.settle())[0])).toEqual([
      expect.stringMatching(/kube_version is configured as 1\.32.*ignore_changes/),
    ]);
  });

  test.each(['vpc', 'classic'])(
    'is not found in an unchanged %s cluster, nor in an upgrade',
    async (kind) => {
      const { world, cluster } = current({}, { kind });
      expect(warningsOf((await world.byHand('plan'))[0])).toEqual([]);
      cluster.edit({ kube_version: '1.32' });
      expect(warningsOf((await world.byHand('plan'))[0])).toEqual([]);
    },
  );

  test('is not taken to be absent when the configuration cannot be read', async () => {
    const { world, cluster, terraform } = current();
    const { run } = terraform;
    terraform.run = (launch) => {
      if (launch.args.includes(`-replace=${cluster.address}`))
        terraform.failNext('plan', 'No luck');
      return run.call(terraform, launch);
    };
    expect(warningsOf((await world.settle())[0])).toEqual([
      expect.stringContaining(`could not check ${cluster.address} for edits`),
    ]);
  });

  test('is found while a moved block rules out a targeted plan', async () => {
    const { world, cluster, terraform } = current();
    cluster.edit({ worker_count: 4 });
    const { run } = terraform;
    terraform.run = (launch) => {
      if (launch.args.includes(`-target=${cluster.address}`))
        terraform.failNext('plan', 'Moved resource instances excluded by targeting');
      return run.call(terraform, launch);
    };
    expect(warningsOf((await world.settle())[0])).toEqual([
      expect.stringContaining('worker_count is configured as 4'),
    ]);
  });

  test('is not reported where a pool resource manages the default pool', async () => {
    const { world, cluster, terraform } = current();
    terraform.managePool('ibm_container_vpc_worker_pool.default', cluster, 'default');
    cluster.edit({ worker_count: 4 });
    expect(warningsOf((await world.settle())[0])).toEqual([]);
  });
});

describe('a perpetual diff', () => {
  test.each(['existing', 'add'])(
    'is applied once in a rollout of several runs (%s)',
    async (declare) => {
      const { world, cluster, terraform } = upgrading();
      cluster.edit({ patch_version: '7_1543' });
      terraform[declare]('flaky.thing', { stamp: 'a' }, { perpetual: ['stamp'] });
      const jobs = await world.settle();
      expectChainToComplete(jobs);
      expect(terraform.applied).toEqual([['flaky.thing'], [cluster.address]]);
      expect(warningsOf(jobs[0])).toEqual([expect.stringContaining('update flaky.thing (stamp)')]);
      expect(jobs.at(-1).outputs.applied).toBe('true');
    },
  );

  test('is not mistaken for a second real change of one attribute', async () => {
    const { world, cluster, terraform } = upgrading();
    terraform.existing('agent.config', { flavour: 'old' });
    terraform.edit('agent.config', { flavour: () => `for-${cluster.master.minor}` });
    expectChainToComplete(await world.settle());
    expect(terraform.stored('agent.config').flavour).toBe('for-1.32');
  });

  test.each(['flaky.thing:stamp', '*:stamp', 'flaky.*:*'])(
    'that matches %s is no change, and hides none',
    async (pattern) => {
      const { world, terraform } = current({ 'ignore-diffs': pattern });
      terraform.existing('flaky.thing', { stamp: 'a' }, { perpetual: ['stamp'] });
      expect((await world.settle())[0].outputs).toMatchObject({
        status: 'complete',
        changes: 'false',
        applied: 'true',
      });
      expect(terraform.applied).toEqual([]);

      terraform.add('dns_record.www', {});
      expect((await world.settle())[0].outputs.changes).toBe('true');
      expect(terraform.applied.flat()).toContain('dns_record.www');
    },
  );

  test('that ignore-diffs matches does not hide a taint', async () => {
    const { world, terraform } = current({ 'ignore-diffs': 'flaky.thing:stamp' });
    terraform.existing('flaky.thing', { stamp: 'a' }, { perpetual: ['stamp'] });
    terraform.taint('flaky.thing');
    expect((await world.settle())[0].outputs).toMatchObject({
      status: 'complete',
      changes: 'true',
    });
    expect(terraform.applied).toEqual([['flaky.thing']]);
  });

  test('that forces a replacement is noise all the same', async () => {
    const { world, terraform } = current({ 'ignore-diffs': 'flaky.thing:stamp' });
    terraform.existing(
      'flaky.thing',
      { stamp: 'a' },
      { perpetual: ['stamp'], forceNew: ['stamp'] },
    );
    const [job] = await world.settle();
    expect(job.summary).toMatch(/1 ignored change[^]*`flaky\.thing` \| replace/);
    expect([job.outputs.changes, terraform.applied]).toEqual(['false', []]);
  });

  test('never covers a version', async () => {
    const { world } = upgrading({ inputs: { 'ignore-diffs': '*:*' } });
    expectChainToComplete(await world.settle());
    expect(world.cloud.writes).toHaveLength(7);
  });
});

test('a first cluster is created in one go, with a warning about the budget', async () => {
  const world = new World({ inputs: { 'time-budget': '30m', clusters: 'first' } });
  const template = clusterArguments(new World().addCluster({ name: 'first' }));
  world.terraform.add('ibm_container_vpc_cluster.first', template);
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(warningsOf(jobs[0])).toEqual([expect.stringContaining('cannot safely be stopped')]);
  expect(jobs[0].endedAt - jobs[0].startedAt).toBeGreaterThan(50 * MINUTE);
  expect([world.terraform.signals, jobs.at(-1).outputs['workers-total']]).toEqual([[], '3']);
});

test('the keys of a sensitive map are as secret as its values', async () => {
  const { world, terraform } = current();
  world.secrets.push('old-token', 'new-token');
  terraform.existing('proxy.main', { users: { 'old-token': 'ada' } }, { sensitive: ['users'] });
  terraform.edit('proxy.main', { users: { 'new-token': 'ada' } });
  expect((await world.settle())[0].log).toContain('update proxy.main (users)');
});

test('an output that only becomes sensitive is a change, and is no longer handed out', async () => {
  const { world, terraform } = current();
  terraform.output('key', 'once-public', { applied: true });
  terraform.output('key', 'once-public', { sensitive: true });
  expect((await world.settle())[0].outputs).toMatchObject({
    status: 'complete',
    changes: 'true',
    'terraform-outputs': '{}',
  });
});

test.each([
  ['The plan, as JSON,', 'show'],
  ['The Terraform state', 'state'],
])('%s is refused above 256 MiB, and nothing is applied', async (what, command) => {
  const { world, terraform } = upgrading();
  const { run } = terraform;
  terraform.run = (launch) => {
    const mebibyte = ' '.repeat(2 ** 20);
    if (launch.args[0] === command) for (let size = 0; size < 256; size++) launch.stdout(mebibyte);
    return run.call(terraform, launch);
  };
  expectFailure(
    (await world.settle())[0],
    'terraform-failed',
    `${what} is 257 MiB, and the action reads at most 256 MiB. Move the clusters into a smaller root module.`,
  );
  expect([world.cloud.writes, terraform.applied]).toEqual([[], []]);
});

test("the command that frees a lock names the lock's workspace", async () => {
  const { world, terraform } = current({ workspace: 'staging' });
  terraform.workspaces.push('staging');
  const { ID } = terraform.holdLock();
  expectFailure(
    (await world.settle())[0],
    'state-locked',
    `TF_WORKSPACE=staging terraform -chdir=infra force-unlock ${ID}`,
  );
});

test('a sensitive value reaches no log, summary, output or artifact, even through an error', async () => {
  const { world, terraform } = upgrading();
  const [attribute, variable, output] = ['attribute-secret', 'variable"secret', 'output-secret'];
  world.secrets.push(attribute, variable, output);
  terraform.variable('password', variable, { sensitive: true });
  terraform.output('key', output, { sensitive: true });
  terraform.output('copy', { nested: [attribute] });
  terraform.add('database.main', { password: attribute }, { sensitive: ['password'] });
  expectChainToComplete(await world.settle());
  expect(world.jobs.at(-1).outputs['terraform-outputs']).toBe('{"copy":{"nested":["***"]}}');

  terraform.add(
    'broken.thing',
    {},
    { fails: `Bad ${attribute} ${variable} ${output} ${world.cloud.apiKey}` },
  );
  expectFailure((await world.settle())[0], 'terraform-failed', 'Bad *** *** *** ***');
});
