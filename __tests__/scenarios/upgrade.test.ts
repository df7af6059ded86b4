import { describe, expect, test } from 'vitest';
import { MINUTE } from '../sim/clock.js';
import {
  expectChainToComplete,
  expectEachOnce,
  expectUpgraded,
  statusesOf,
  workerWrites,
} from '../support/expectations.js';
import { World } from '../support/world.js';

const ONE_POOL = [{ name: 'default', perZone: 3 }];

const quickWorld = (inputs = {}) => new World({ inputs: { 'poll-interval': '3m', ...inputs } });

test.each([
  { kind: 'vpc', minor: '1.32' },
  { kind: 'classic', minor: '1.32', pools: ONE_POOL },
  { kind: 'vpc', minor: '4.17', openshift: true },
  { kind: 'classic', minor: '4.17', openshift: true },
])('a $kind cluster goes up to $minor in steps that fit the budget', async ({ minor, ...spec }) => {
  const world = new World({ inputs: { 'time-budget': '30m' } });
  const cluster = world.addUpgrade({ ...spec, watch: { oneZone: true } });
  cluster.setUpdateLimit(50);

  const jobs = await world.settle();

  expectChainToComplete(jobs);
  expect(jobs.length).toBeGreaterThanOrEqual(3);
  expect(Math.max(...jobs.map((job) => job.endedAt - job.startedAt))).toBeLessThan(30 * MINUTE);
  expectUpgraded(cluster, minor);
  expectEachOnce(world.cloud, cluster.ids);
  expect(cluster.promises.peakDown).toBe(2);
  expect(world.terraform.stored(cluster.address).kube_version).toContain(`${minor}.`);
  expect(jobs.map((job) => job.outputs.step)).toEqual(jobs.map((_, index) => `${index + 1}`));
  expect(jobs[0].outputs).toMatchObject({
    changes: 'true',
    applied: 'false',
    'workers-remaining': `${cluster.ids.length}`,
    'next-run-url': expect.stringContaining(`/runs/${jobs[1].run.id}`),
    eta: expect.stringMatching(/^2027-01-04T\d\d:\d\d:\d\dZ$/),
  });
  expect(jobs.at(-1).outputs).toMatchObject({
    applied: 'true',
    'workers-upgraded': `${cluster.ids.length}`,
    'workers-remaining': '0',
    'next-run-url': '',
  });
});

test('steps that only roll workers do not run Terraform', async () => {
  const world = quickWorld({ 'time-budget': '30m' });
  world.addUpgrade();
  const jobs = await world.settle();
  const ranIn = (job) =>
    world.terraform.calls.some(({ at }) => at >= job.startedAt && at <= job.endedAt);
  expect(jobs.map(ranIn)).toEqual(jobs.map((job) => job === jobs[0] || job === jobs.at(-1)));
});

test.each([
  ['5h', 'provider'],
  ['55m', 'client'],
])('with a budget of %s, the master is moved by the %s', async (budget, by) => {
  const world = quickWorld({ 'time-budget': budget });
  const cluster = world.addUpgrade({ attributes: { update_all_workers: false } });
  expectChainToComplete(await world.settle());
  expect(world.cloud.writes.filter(({ kind }) => kind === 'master')).toMatchObject([{ by }]);
  expectEachOnce(world.cloud, cluster.ids);
});

test('old workers under an empty plan are rolled, and then nothing is touched', async () => {
  const world = quickWorld();
  const cluster = world.addCluster({ master: '1.32', workers: '1.31' });

  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(jobs[0].outputs.changes).toBe('true');

  const [again, ...rest] = await world.settle();
  expect([again.outputs, ...rest]).toMatchObject([{ status: 'complete', changes: 'false' }]);
  expectEachOnce(world.cloud, cluster.ids);
  expect(world.terraform.applied).toEqual([]);
});

describe('a worker-only patch', () => {
  test.each([
    ['is left alone by default', {}, {}, false],
    ['rolls with worker-updates: all', { 'worker-updates': 'all' }, {}, true],
    ['rolls for patch_version', {}, { patch_version: '9_1551' }, true],
    ['rolls for retry_patch_version', {}, { retry_patch_version: 1 }, true],
    ['rolls when update_all_workers is switched on', {}, { update_all_workers: true }, true],
  ])('%s', async (_, inputs, edit, rolls) => {
    const world = quickWorld(inputs);
    const cluster = world.addCluster();
    cluster.publishWorkerPatch();
    cluster.edit(edit);
    expectChainToComplete(await world.settle());
    expectEachOnce(world.cloud, rolls ? cluster.ids : []);
    expect(world.terraform.stored(cluster.address)).toMatchObject(edit);
  });

  test("counts as done when it is ahead of the master's", async () => {
    const world = quickWorld({ 'worker-updates': 'all' });
    const cluster = world.addCluster({ master: '1.31.2_1500' });
    expect(cluster.workers[0].version).not.toMatch(/^1\.31\.[0-2]_/);
    expect(statusesOf(await world.settle())).toEqual(['complete']);
    expect(world.cloud.writes).toEqual([]);
  });

  test('that comes out in mid-roll does not restart it', async () => {
    const world = quickWorld({ 'worker-updates': 'all' });
    const cluster = world.addCluster();
    cluster.publishWorkerPatch();
    cluster.after(40 * MINUTE, () => cluster.publishWorkerPatch());
    expectChainToComplete(await world.settle());
    expectEachOnce(world.cloud, cluster.ids);
    expect(new Set(cluster.workers.map(({ version }) => version)).size).toBe(2);
  });
});

test.each(['vpc', 'classic'])(
  "a %s pool's new operating system rolls only that pool",
  async (kind) => {
    const world = quickWorld();
    const pools = [{ name: 'default' }, { name: 'edge', os: 'UBUNTU_20_64' }];
    const cluster = world.addCluster({ kind, pools });
    const edge = cluster.workers.filter(({ pool }) => pool === 'edge').map(({ id }) => id);
    const address = `ibm_container_${kind === 'vpc' ? 'vpc_' : ''}worker_pool.edge`;
    world.terraform.managePool(address, cluster, 'edge');
    world.terraform.edit(address, { operating_system: 'UBUNTU_24_64' });
    expectChainToComplete(await world.settle());
    expectEachOnce(world.cloud, edge);
    expect(cluster.outdated()).toEqual([]);
  },
);

describe('several clusters', () => {
  function fleet(inputs = {}) {
    const world = quickWorld({ 'poll-interval': '3m', ...inputs });
    const clusters = [
      world.addUpgrade({ name: 'a', address: 'module.east[0].ibm_container_vpc_cluster.this' }),
      world.addUpgrade({ name: 'b', address: 'module.west.ibm_container_vpc_cluster.this["b.c"]' }),
      world.addUpgrade({ name: 'c', kind: 'classic', address: 'ibm_container_cluster.old' }),
    ];
    const order = () =>
      world.cloud.writes
        .map((write) => clusters.find(({ id }) => id === write.cluster).name)
        .filter((name, index, names) => name !== names[index - 1]);
    return { world, clusters, order };
  }

  test('are found anywhere in the state and rolled one after another', async () => {
    const { world, clusters, order } = fleet();
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(order()).toEqual(['c', 'a', 'b']);
    expect(jobs.at(-1).outputs['workers-total']).toBe('18');
    for (const cluster of clusters) expectUpgraded(cluster, '1.32');
  });

  test('are narrowed and ordered by clusters, and the rest are left as they are', async () => {
    const { world, clusters, order } = fleet({ clusters: 'B\nmodule.east' });
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(order()).toEqual(['b', 'a']);
    expect(clusters[2].master.minor).toBe('1.31');
    expect(jobs.at(-1).outputs.applied).toBe('false');
    expect(jobs.at(-1).log).toMatch(/outside "clusters": ibm_container_cluster\.old/);
  });
});

test('a cluster outside the state is named by its CRN', async () => {
  const world = quickWorld();
  const cluster = world.addCluster({ master: '1.32', workers: '1.31', terraform: null });
  world.inputs.clusters = cluster.crn;
  expectChainToComplete(await world.settle());
  expectEachOnce(world.cloud, cluster.ids);
});

test('a state with no cluster is simply applied, without cloud credentials', async () => {
  const world = quickWorld();
  world.env = {};
  world.terraform.add('dns_record.www', { name: 'www' });
  world.terraform.output('url', 'https://www.example');
  const [job, ...rest] = await world.settle();
  expect([job.outputs, ...rest]).toMatchObject([
    {
      status: 'complete',
      changes: 'true',
      applied: 'true',
      'terraform-outputs': '{"url":"https://www.example"}',
    },
  ]);
  expect(world.terraform.applied).toEqual([['dns_record.www']]);
});

test("the inputs reach Terraform's command line", async () => {
  const world = new World({
    inputs: {
      workspace: 'prod',
      variables: 'name = "from-input"',
      'var-file': 'prod.tfvars',
      'backend-config': 'key = a b; $(c)\nbackend.hcl',
      'lock-timeout': '90s',
    },
  });
  world.terraform.workspaces.push('prod');
  world.terraform.variable('name', 'default');
  world.terraform.add('dns_record.www', { name: (variables) => variables.name });
  const files = { 'infra/prod.tfvars': 'name = "from-file"' };
  expect(statusesOf(await world.settle(() => world.github.push({ files })))).toEqual(['complete']);

  const argsOf = (name) => world.terraform.calls.find(({ command }) => command === name).args;
  expect(argsOf('init').slice(-2)).toEqual([
    '-backend-config=key=a b; $(c)',
    '-backend-config=backend.hcl',
  ]);
  expect(argsOf('workspace select').at(-1)).toBe('prod');
  expect(argsOf('apply')).toContain('-lock-timeout=90000ms');
  expect(world.terraform.stored('dns_record.www').name).toBe('from-input');
});

test('command: plan previews the roll and changes nothing', async () => {
  const world = new World({ workflow: { permissions: { contents: 'read' } } });
  const cluster = world.addUpgrade();
  world.terraform.holdLock();

  const [job] = await world.byHand('plan');

  expect(job.outputs).toMatchObject({
    status: 'planned',
    changes: 'true',
    applied: 'false',
    'workers-remaining': '6',
    'plan-digest': expect.stringMatching(/^[0-9a-f]{64}$/),
  });
  expect(job.summary).toContain("held while the action works through the cloud's API");
  expect(job.log).toContain(
    `1. the master, to 1.32\n  2. 1 worker of default in us-south-1: ${cluster.ids[0]}\n`,
  );
  expect(job.log).toContain('would take about 1h 30m');
  expect([world.cloud.writes, world.terraform.applied, world.github.artifacts.all]).toEqual([
    [],
    [],
    [],
  ]);
});

test('tokens are renewed before they expire, and after they are revoked', async () => {
  const world = new World({
    inputs: { 'time-budget': '5h' },
    ibm: { timing: { tokenLife: [20 * MINUTE, 20 * MINUTE] } },
  });
  const cluster = world.addUpgrade();
  // Half-way between two renewals.
  cluster.after(40 * MINUTE, () => world.cloud.revokeTokens());
  const refusals = [];
  const note = async (deliver) => {
    const response = await deliver();
    if (response.status === 401) refusals.push(response);
    return response;
  };
  world.network.inject(/global/, note, Infinity);
  expect(statusesOf(await world.settle())).toEqual(['complete']);
  expect(world.cloud.tokens.length).toBeGreaterThan(4);
  expect(refusals).toHaveLength(1);
  expect(workerWrites(world.cloud)).toHaveLength(6);
});
