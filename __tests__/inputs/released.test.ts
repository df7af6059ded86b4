import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { mapValues } from 'es-toolkit';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { readInputs } from '../../src/inputs/inputs.js';
import { interpolate } from '../sim/github/expressions.js';
import { inputVariables, PROJECT_ROOT, readAction } from '../sim/runner/action.js';

const EVERY_INPUT = {
  path: './infra/',
  workspace: 'production',
  variables: 'size = 3',
  'var-file': 'a.tfvars\nb.tfvars',
  'backend-config': 'key = "prod"\nsecret_key=rotated',
  'terraform-binary': 'tofu',
  'lock-timeout': '1m 500ms',
  'allow-destroy': 'ibm_container_vpc_worker_pool.old',
  'plan-digest': 'ab'.repeat(32),
  'ignore-diffs': 'helm_release.app:metadata',
  'on-unapplied-edit': 'fail',
  clusters: 'west\neast',
  'worker-updates': 'all',
  'max-unavailable': '2',
  'max-surge': '50%',
  'one-zone-at-a-time': 'false',
  canary: '2',
  'worker-timeout': '2h',
  'max-failures': '1',
  soak: '10m',
  drain: 'force',
  'drain-timeout': '1h',
  kubeconfig: 'kube/config',
  'wait-for-ingress': 'false',
  'health-check': './check',
  'before-worker': './before',
  'after-worker': './after',
  pools: 'gpu: skip',
  window: 'Mon-Fri 22:00-04:00 Europe/Berlin',
  'time-budget': '55m',
  'continue-by': 'schedule',
  'max-steps': '50',
  'rollout-name': 'fleet',
  'poll-interval': '30s',
  'settle-time': '5m',
  comment: 'false',
};

function asStep(given, env = {}) {
  const context = { github: { token: 'token' }, job: { check_run_id: 1 } };
  const variables = inputVariables(readAction(PROJECT_ROOT), given, context);
  const { rolloutName, settings } = readInputs({ ...env, ...variables });
  return { rolloutName, ...settings };
}

const reusable = parse(readFileSync(join(PROJECT_ROOT, '.github/workflows/upgrade.yml'), 'utf8'));

function inReusableJob(name, given) {
  const { inputs } = reusable.on.workflow_call;
  const context = { inputs: { ...mapValues(inputs, (input) => input.default ?? ''), ...given } };
  const fill = (texts) => mapValues(texts, (text) => interpolate(text, context));
  const step = reusable.jobs[name].steps.at(-1);
  return asStep({ ...fill(step.with), command: 'apply' }, fill(step.env));
}

const SURROUNDINGS = { 'runs-on': 'big', 'terraform-version': '1.9.0', env: 'export A="b"\n' };

// Commit 6865f2e stored these in its checkpoints, so they are never edited.
const RELEASED = {
  defaults: {
    rolloutName: '[".","",[],[]]',
    all: '3a9f560b6a10ece82e253f55dba8931727eb46973194a1abf0b14345e3855b62',
    terraform: 'be2e932ddf86991a4cc8081b2f34081e0fb31635db52dd674a17ce95ad76a755',
  },
  'every input': {
    rolloutName: 'fleet',
    all: '0a47a877e993000c4a825a4acb9eb4cc4813b8d6e6e1fc2814d91e826bb86237',
    terraform: 'd71a4b4659f4be1ea1484268a19e4001cfa808da9386bbbbdd6050c1e3f85644',
  },
  'the reusable workflow with defaults': {
    rolloutName: '[".","",[],[]]',
    all: '8c9460d75bfc5535e5e219b1eb14d5f307f1ae78039c0cdcf78429494212d036',
    terraform: '66bc59ca9ab348917574f4f136a8364240e900f9f967014302cf1d371ebcec1b',
  },
  'the reusable workflow with every input': {
    rolloutName: 'fleet',
    all: 'ee3fa638e527da72a094638e6994164711b2f5a9d47a7fd6f3f3dc42f74cc60c',
    terraform: '9b711ea879b2f1f3a0a0046915cfa89b317072ae774384bdd90874d01677b061',
  },
};

test.each([
  ['defaults', () => asStep({})],
  ['every input', () => asStep(EVERY_INPUT)],
  ...['gate', 'upgrade'].flatMap((job) => [
    ['the reusable workflow with defaults', () => inReusableJob(job, {})],
    [
      'the reusable workflow with every input',
      () => inReusableJob(job, { ...EVERY_INPUT, ...SURROUNDINGS }),
    ],
  ]),
])('a released rollout keeps its name and its approval: %s (%#)', (name, compute) => {
  expect(compute()).toEqual(RELEASED[name]);
});

test.each([
  ['auto-upgrade-pools', 'roll'],
  ['parallel-pools', 'all'],
])('%s: %s needs a new approval, but is the same rollout', (name, value) => {
  const { all, ...rest } = asStep({ [name]: value });
  expect(all).not.toBe(RELEASED.defaults.all);
  expect(RELEASED.defaults).toMatchObject(rest);
});

test("a token's digest of the settings is as it was before parallel-pools", () => {
  const digestOf = (given) =>
    readInputs({ 'INPUT_GITHUB-TOKEN': 'token', ...given }).approvalOf({}).digest;
  expect(digestOf({ 'INPUT_PARALLEL-POOLS': '1' })).toBe('93a583');
  expect(digestOf({ 'INPUT_PARALLEL-POOLS': 'all' })).not.toBe('93a583');
});

test('each AWS role and region needs its own approval, at the gate and in the upgrade alike', () => {
  const role = 'arn:aws:iam::111122223333:role/upgrade';
  const choices = [
    {},
    { 'aws-region': 'eu-west-1' },
    { 'aws-role': role, 'aws-region': 'eu-west-1' },
    { 'aws-role': role, 'aws-region': 'eu-west-2' },
    { 'aws-role': `${role}-admin`, 'aws-region': 'eu-west-1' },
  ];
  const [gate, upgrade] = ['gate', 'upgrade'].map((job) =>
    choices.map((given) => inReusableJob(job, given)),
  );
  expect(gate).toEqual(upgrade);
  const sizes = ['rolloutName', 'all', 'terraform'].map(
    (key) => new Set(gate.map((one) => one[key])).size,
  );
  expect(sizes).toEqual([1, choices.length, choices.length]);
});
