import { expect, test } from 'vitest';
import { expectFailure } from '../support/expectations.js';
import { World } from '../support/world.js';

const forbidden = () =>
  Response.json({ code: 'E0034', description: 'No access.' }, { status: 403 });

test.each([
  ['a bare number', (w) => (w.inputs['time-budget'] = '55'), 'invalid-input', /such as 500ms/],
  ['a missing folder', (w) => (w.inputs.path = 'infar'), 'invalid-input', /no folder "infar"/],
  ['a missing var-file', (w) => (w.inputs['var-file'] = 'a.tfvars'), 'invalid-input', /a\.tfvars/],
  ['an unknown cluster', (w) => (w.inputs.clusters = 'dmeo'), 'invalid-input', /"dmeo".*\(demo\)/],
  [
    'an unknown CRN',
    (w, cluster) => (w.inputs.clusters = cluster.crn.replace(cluster.id, 'gone')),
    'invalid-input',
    /no cluster gone/,
  ],
  ['an unknown binary', (w) => (w.inputs['terraform-binary'] = 'tf'), 'invalid-input', /"tf"/],
  ['no Terraform', (w) => (w.programs = {}), 'preflight-failed', /setup-terraform/],
  ['an unknown workspace', (w) => (w.inputs.workspace = 'pord'), 'terraform-failed', /pord/],
  ['no credentials', (w) => delete w.env.IC_API_KEY, 'preflight-failed', /Set IC_API_KEY/],
  ['a wrong key', (w) => (w.env.IC_API_KEY = 'wrong-key'), 'preflight-failed', /IAM refused/],
  ['no access', (w) => w.network.inject(/global/, forbidden, 99), 'cloud-error', /Operator/],
  [
    'no network',
    (w) => w.network.inject(/global/, 'reset before', 99),
    'cloud-error',
    /fetch failed/,
  ],
  [
    'a failing init',
    (w) => w.terraform.failNext('init', 'No backend'),
    'terraform-failed',
    /No backend/,
  ],
  [
    'a failing plan',
    (w) => w.terraform.failNext('plan', 'Bad\n::error::x ##[y]'),
    'terraform-failed',
    /Bad/,
  ],
  [
    'a sick master',
    (_, cluster) => cluster.setMasterHealth('error'),
    'preflight-failed',
    /not healthy/,
  ],
  [
    'auto-rebalancing that is off',
    (_, cluster) => cluster.setAutobalance('edge', false),
    'preflight-failed',
    /ibmcloud ks worker-pool rebalance/,
  ],
])('%s fails before anything changes', async (_, spoil, reason, message) => {
  const world = new World();
  spoil(world, world.addUpgrade());

  const jobs = await world.settle();

  expectFailure(jobs[0], reason, message);
  expect(jobs[0].annotations.filter(({ level }) => level === 'error')).toHaveLength(1);
  expect(Object.keys(jobs[0].outputs).sort()).toEqual(
    Object.keys(world.executor.action.outputs).sort(),
  );
  expect([world.cloud.writes, world.terraform.applied, world.github.dispatches]).toEqual([
    [],
    [],
    [],
  ]);
});

test.each(['IBMCLOUD_API_KEY', 'TF_VAR_ibmcloud_api_key'])('the key may be in %s', async (name) => {
  const world = new World();
  world.addCluster();
  world.env = { ...world.env, IC_API_KEY: '', [name]: ` ${world.cloud.apiKey}\n` };
  const [job] = await world.settle();
  expect(job.outputs).toMatchObject({ status: 'complete', 'workers-total': '6' });
  expect(job.masks).toContain(world.cloud.apiKey);
});

test('tofu is used where there is no terraform', async () => {
  const world = new World();
  world.programs = { tofu: world.terraform };
  world.terraform.failNext('plan', 'Oops');
  expectFailure((await world.settle())[0], 'terraform-failed', /^tofu plan failed/);
});
