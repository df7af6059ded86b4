import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import { TerraformStandIn } from '../sim/terraform/index.js';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import { gkeUpgrade, requestsOf } from '../support/gke-world.js';
import { letPass, meanwhile } from '../support/meanwhile.js';
import { lagging, upgrading } from '../support/upgrading.js';
import { World } from '../support/world.js';

const DATABASE = 'database.main';
const POOL = 'ibm_container_vpc_worker_pool.default';
const SMALL = { zones: 1, pools: [{ name: 'default', perZone: 2 }] };
const GUARDED_JOB = { upgrade: { 'runs-on': 'ubuntu-latest', environment: 'production' } };

async function pinDigest(world) {
  world.inputs['plan-digest'] = (await world.byHand('plan'))[0].outputs['plan-digest'];
}

/** A release that waits for the roll, and a database whose values come from a data source. */
function addResources({ terraform, cluster }) {
  terraform.existing(DATABASE, { image: 'a', size: 1 }, { forceNew: ['image'] });
  terraform.add('helm_release.app', { chart: '1.0' }, { dependsOn: [cluster.address] });
}

/** The configuration changes with no commit, as it does when a data source reads a new value. */
const CHANGES = {
  replacement: [DATABASE, (terraform) => terraform.edit(DATABASE, { image: 'b' })],
  deletion: [DATABASE, (terraform) => terraform.remove(DATABASE)],
  update: [DATABASE, (terraform) => terraform.edit(DATABASE, { size: 2 })],
  creation: ['dns_record.www', (terraform) => terraform.add('dns_record.www', {})],
  'new value': ['helm_release.app', (tf) => tf.edit('helm_release.app', { chart: '2.0' })],
  'pool shrink': [POOL, (terraform) => terraform.edit(POOL, { worker_count: 1 })],
  'new output': ['', (terraform) => terraform.output('image', 'b')],
};

async function rollWith(change, approval, { inputs = {}, prepare = undefined } = {}) {
  const workflow = approval === 'an environment on the job' ? { jobs: GUARDED_JOB } : {};
  const setting = upgrading({ inputs, workflow }, SMALL);
  const { world, cluster, terraform } = setting;
  addResources(setting);
  terraform.managePool(POOL, cluster, 'default');
  prepare?.(setting);
  if (approval === 'plan-digest') await pinDigest(world);
  if (approval === 'ROLLOUT_ENVIRONMENT') world.env.ROLLOUT_ENVIRONMENT = 'production';
  const [address, make] = CHANGES[change];
  const jobs = await meanwhile(
    world,
    () => world.cloud.writes.length > 0,
    () => make(terraform),
  );
  return { ...setting, jobs, address, applied: terraform.applied.flat() };
}

describe('a change that appears during the roll, with no commit', () => {
  test.each([
    ['replacement', 'plan-digest'],
    ['update', 'plan-digest'],
    ['creation', 'plan-digest'],
    ['new value', 'plan-digest'],
    ['update', 'ROLLOUT_ENVIRONMENT'],
    ['update', 'an environment on the job'],
    ['replacement', 'a merge alone'],
    ['deletion', 'a merge alone'],
    ['pool shrink', 'a merge alone'],
  ])('is not applied: %s, after approval by %s', async (change, approval) => {
    const { jobs, address, applied } = await rollWith(change, approval);
    expect(applied).not.toContain(address);
    expectFailure(jobs.at(-1), 'plan-changed', address);
  });

  test.each([
    ['update', 'a merge alone'],
    ['creation', 'a merge alone'],
    ['new output', 'plan-digest'],
  ])('is applied: %s, after approval by %s', async (change, approval) => {
    const { jobs, address, applied } = await rollWith(change, approval);
    expectChainToComplete(jobs);
    expect(applied).toEqual(expect.arrayContaining([address || 'helm_release.app']));
  });

  test('is not applied by the very step that was approved, but by the next run', async () => {
    const inputs = { 'time-budget': '5h' };
    const { world, jobs, applied } = await rollWith('replacement', 'a merge alone', { inputs });
    expect(applied).not.toContain(DATABASE);
    expectFailure(jobs[0], 'plan-changed', DATABASE);
    expectChainToComplete(await world.byHand('apply'));
    expect(world.terraform.stored(DATABASE).image).toBe('b');
  });

  test('is not applied by a follow-up that has lost its checkpoint', async () => {
    const prepare = ({ world, github }) => (world.onJobEnd = () => github.loseArtifacts());
    const { jobs, applied } = await rollWith('replacement', 'a merge alone', { prepare });
    expect(applied).not.toContain(DATABASE);
    expectFailure(jobs.at(-1), 'plan-changed', DATABASE);
  });

  test('is not applied on GKE', async () => {
    const setting = gkeUpgrade({ pools: [{ name: 'web', nodes: 2 }] });
    const { world, terraform, google } = setting;
    addResources(setting);
    await pinDigest(world);
    const jobs = await meanwhile(
      world,
      () => requestsOf(google).length > 0,
      () => terraform.edit(DATABASE, { image: 'b' }),
    );
    expect(terraform.applied.flat()).not.toContain(DATABASE);
    expectFailure(jobs.at(-1), 'plan-changed', DATABASE);
  });
});

describe('a replacement that appears after a first plan that was not saved', () => {
  function withDatabase(inputs = {}) {
    const setting = upgrading({ inputs }, SMALL);
    addResources(setting);
    setting.terraform.add('dns_record.www', {});
    setting.world.onJobEnd = () => setting.terraform.edit(DATABASE, { image: 'b' });
    return setting;
  }

  test('is applied by a person, and not by the watchdog, if the step died', async () => {
    const { world, terraform } = withDatabase();
    world.executor.crashAfter(({ label }) => /^POST .*dispatches$/.test(label));
    const [first] = await world.settle();
    expect([first.crashed, terraform.applied]).toEqual([true, []]);
    expect(first.log).toMatch(/^Plan: (?!.*database)/m);
    expectFailure((await world.watchdog()).at(-1), 'plan-changed', DATABASE);
    expect(terraform.applied).toEqual([]);
    expectChainToComplete(await world.byHand('apply'));
    expect(terraform.stored(DATABASE).image).toBe('b');
  });

  /** The cloud stops answering the first step once that has its plan. */
  function stuckAfterPlan(inputs, fault = 'error before') {
    const { world, terraform } = withDatabase(inputs);
    const hasPlanned = () => terraform.operations.some(({ changes }) => changes?.length > 1);
    const isDown = (label) => world.jobs.length === 0 && hasPlanned() && /getCluster/.test(label);
    world.network.inject(isDown, fault, Infinity);
    return { world, terraform, hasPlanned };
  }

  const forbidden = () => Response.json({ code: 'E1', description: 'No.' }, { status: 403 });

  test.each(['paused', 'failed'])('is not applied by resume, if the step ended %s', async (end) => {
    const { world, terraform, hasPlanned } = stuckAfterPlan(
      {},
      end === 'failed' ? forbidden : undefined,
    );
    const cancelAt = world.clock.now() + 5 * MINUTE;
    const isDue = () => hasPlanned() && world.clock.now() > cancelAt;
    const [first] = await (end === 'paused'
      ? meanwhile(world, isDue, () => world.github.cancel(world.github.runs[0]))
      : world.settle());
    expect(first.log).toMatch(/^Plan: (?!.*database)/m);
    expect(first.outputs.status).toBe(end);
    expectFailure((await world.byHand('resume')).at(-1), 'plan-changed', DATABASE);
    expect(terraform.applied).toEqual([]);
  });

  test('is not applied by the follow-up, if the step ran out of time', async () => {
    const { world, terraform } = stuckAfterPlan({ 'time-budget': '15m' });
    const jobs = await world.settle();
    expect(jobs[0].log).toMatch(/^Plan: (?!.*database)/m);
    expect([jobs[0].outputs.status, terraform.applied]).toEqual(['in-progress', []]);
    expectFailure(jobs.at(-1), 'plan-changed', DATABASE);
  });
});

describe('a replacement that was approved, and waits for the roll,', () => {
  async function replacing() {
    const setting = upgrading({}, SMALL);
    const { world, terraform, cluster } = setting;
    addResources(setting);
    terraform.edit(DATABASE, { image: 'b' }, { dependsOn: [cluster.address] });
    await pinDigest(world);
    return setting;
  }

  test('is applied by a later step', async () => {
    const { world, terraform } = await replacing();
    expectChainToComplete(await world.settle());
    expect(terraform.applied).toEqual([expect.arrayContaining([DATABASE])]);
  });

  test('is not applied with another value than the one that plan-digest covers', async () => {
    const { world, terraform } = await replacing();
    const jobs = await meanwhile(
      world,
      () => world.cloud.writes.length > 0,
      () => terraform.edit(DATABASE, { image: 'c' }),
    );
    expect(terraform.stored(DATABASE).image).toBe('a');
    expectFailure(jobs.at(-1), 'plan-changed', DATABASE);
  });
});

describe('an approved size is not applied to a pool that has grown past it', () => {
  test.each([
    ['a merge alone', 3],
    ['plan-digest', 3],
    ['a merge alone', 1],
  ])('under %s, from 2 to %i', async (approval, size) => {
    const { world, cluster, terraform } = upgrading({}, SMALL);
    terraform.managePool(POOL, cluster, 'default');
    terraform.edit(POOL, { worker_count: size });
    if (approval === 'plan-digest') await pinDigest(world);
    const isRolling = () => world.cloud.writes.some(({ worker }) => worker);
    const jobs = await meanwhile(world, isRolling, () => cluster.resize('default', 6));
    expectFailure(jobs.at(-1), 'plan-changed', POOL);
    expect(cluster.pool('default').perZone).toBe(6);
  });
});

test('each job of a matrix knows that its approved plan is lost, whichever dispatched', async () => {
  const jobs = ['a', 'b'].map((name) => ({ name, inputs: { 'rollout-name': name } }));
  const world = new World({ inputs: { 'poll-interval': '3m' }, jobs });
  const states = { a: world.terraform, b: new TerraformStandIn(world) };
  world.programsOf = ({ name }) => ({ terraform: states[name] });
  for (const [name, terraform] of Object.entries(states)) {
    world.addUpgrade({ ...SMALL, name, terraform }).job = name;
    terraform.existing(DATABASE, { image: 'a' }, { forceNew: ['image'] });
  }
  world.onJobEnd = () => {
    if (world.jobs.length !== 2) return;
    world.github.loseArtifacts();
    for (const terraform of Object.values(states)) terraform.edit(DATABASE, { image: 'b' });
  };
  const later = (await world.settle()).slice(2);
  expect(later).toHaveLength(2);
  for (const job of later) expectFailure(job, 'plan-changed', DATABASE);
});

test('a rollout that waited for another replaces nothing without a new approval', async () => {
  const first = { 'rollout-name': 'alpha', window: '20:00-23:00' };
  const { world } = lagging({}, SMALL, { jobs: [{ inputs: first }] });
  world.terraform.existing(DATABASE, { image: 'a' }, { forceNew: ['image'] });
  const on = { workflow_dispatch: { inputs: { rollout: {} } }, schedule: [{ cron: '7 * * * *' }] };
  world.addWorkflow('other.yml', { on }, [{ inputs: { 'rollout-name': 'beta' } }]);
  await world.settle();
  await world.settle(() => world.github.dispatch('other.yml'));
  await letPass(world, 11 * HOUR);
  expectChainToComplete(await world.watchdog());
  world.terraform.edit(DATABASE, { image: 'b' });
  const [job] = await world.settle(() => world.github.schedule('other.yml'));
  expectFailure(job, 'plan-changed', DATABASE);
});

test('a perpetual replacement does not stop resume after a failure', async () => {
  const { world } = lagging({ 'health-check': 'check', 'worker-timeout': '40m' }, SMALL);
  world.terraform.existing(
    'null_resource.always',
    { t: 'a' },
    { forceNew: ['t'], perpetual: true },
  );
  world.terraform.edit('null_resource.always', { t: 'b' });
  world.shell.scripts.check = () => ({ code: 1 });
  expectFailure((await world.settle()).at(-1), 'unhealthy', /health-check/);
  delete world.shell.scripts.check;
  expectChainToComplete(await world.byHand('resume'));
});

test('a job that only previewed while staging rolled has lost no approval', async () => {
  const isStaged = () => world.jobs.some(({ outputs }) => outputs.status === 'complete');
  const production = () => ({
    ...world.inputs,
    'rollout-name': 'production',
    command: isStaged() ? 'apply' : 'plan',
  });
  const jobs = [
    { name: 'staging', inputs: { 'rollout-name': 'staging' } },
    { name: 'production', needs: 'staging', with: production },
  ];
  const world = new World({ inputs: { 'poll-interval': '3m' }, jobs });
  const states = { staging: world.terraform, production: new TerraformStandIn(world) };
  world.programsOf = ({ name }) => ({ terraform: states[name] });
  for (const [name, terraform] of Object.entries(states))
    world.addUpgrade({ ...SMALL, name, terraform }).job = name;
  states.production.existing(DATABASE, { image: 'a' }, { forceNew: ['image'] });
  states.production.edit(DATABASE, { image: 'b' });
  const last = (await world.settle()).at(-1);
  expect([last.name, last.outputs.status]).toEqual(['production', 'complete']);
  expect(states.production.applied.flat()).toContain(DATABASE);
});
