import { describe, expect, test } from 'vitest';
import { expectChainToComplete, expectFailure } from '../support/expectations.js';
import { gkeUpgrade, requestsOf } from '../support/gke-world.js';
import { meanwhile } from '../support/meanwhile.js';
import { upgrading } from '../support/upgrading.js';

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
