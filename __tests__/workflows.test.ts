import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { readInputs } from '../src/inputs/inputs.js';
import { PROJECT } from './support/live-world.js';
import { RELEASED, workflowText } from './support/shipped-workflow.js';

const COPY = '.github/actions/upgrade/action.yml';

const text = (path) => readFileSync(join(PROJECT, path), 'utf8');
const action = parse(text('action.yml'));
const reusable = parse(text('.github/workflows/upgrade.yml'));
const called = reusable.on.workflow_call;
const passable = Object.keys(action.inputs).filter(
  (name) => !['github-token', 'job-id'].includes(name),
);

const load = (path) => [path, parse(workflowText(path))];
const workflowsIn = (folder) =>
  readdirSync(join(PROJECT, folder)).map((name) => load(`${folder}/${name}`));
const examples = [...workflowsIn('examples'), load('README.md')];

const callerIn = (job) =>
  [job, ...(job.steps ?? [])].find(({ uses }) => uses?.startsWith('OWNER/'));

test('the gate and the upgrade are given the same inputs, and all of them', () => {
  const [gate, upgrade] = ['gate', 'upgrade'].map((job) => reusable.jobs[job].steps.at(-1).with);
  const expected = Object.fromEntries(passable.map((name) => [name, `\${{ inputs.${name} }}`]));
  expected['notify-url'] = '${{ secrets.NOTIFY_URL || inputs.notify-url }}';
  expect({ ...gate, command: expected.command }).toEqual(expected);
  expect({ ...upgrade, command: expected.command }).toEqual(expected);
});

test("the gate and the upgrade both count the workflow's own inputs as settings", () => {
  const [gate, upgrade] = ['gate', 'upgrade'].map((job) => reusable.jobs[job].steps.at(-1).env);
  expect(gate.ROLLOUT_SETTINGS).toBe(upgrade.ROLLOUT_SETTINGS);
  expect(gate.ROLLOUT_SETTINGS).toContain('inputs.env');
});

test.each(['gate', 'upgrade'])("the %s has the caller's timeout, and is told so", (name) => {
  const job = reusable.jobs[name];
  expect(job['timeout-minutes']).toBe('${{ inputs.timeout-minutes }}');
  expect(job.steps.at(-1).env.ROLLOUT_TIMEOUT_MINUTES).toBe(job['timeout-minutes']);
});

test("the gate takes the workspace, and no other variable, from the upgrade's sources", () => {
  const [gate, upgrade] = ['gate', 'upgrade'].map((job) =>
    reusable.jobs[job].steps.find(({ uses }) => uses.endsWith('/set-environment')),
  );
  const { plain, secret } = upgrade.with;
  expect(gate).toEqual({ uses: upgrade.uses, with: { plain, secret, only: 'TF_WORKSPACE' } });
});

test("the reusable workflow loads its own actions without the caller's token", () => {
  const steps = Object.values(reusable.jobs).flatMap((job) => job.steps);
  expect(steps.filter((step) => step.with?.repository || step.uses?.startsWith('.'))).toEqual([]);
  for (const job of ['gate', 'upgrade']) {
    expect(reusable.jobs[job].steps.at(-1).uses).toBe(`$/${dirname(COPY)}`);
  }
});

test('the copy of action.yml differs only in its paths', async () => {
  const note = `# Made from /action.yml by "npm run docs", since "uses: $/" cannot name a repository's root.`;
  const copy = text('action.yml').replaceAll(/^( +(?:main|post): )/gm, '$1../../../');
  await expect(`${note}\n${copy}`).toMatchFileSnapshot(join(PROJECT, COPY));
  const { main, post } = parse(copy).runs;
  expect([main, post].map((path) => join(dirname(COPY), path))).toEqual([
    action.runs.main,
    action.runs.post,
  ]);
});

test('the reusable workflow takes strings, which is what a dispatch delivers', () => {
  expect(passable.map((name) => called.inputs[name].type)).toEqual(passable.map(() => 'string'));
});

test("the reusable workflow passes on the action's outputs", () => {
  // A path on the job's runner would be of no use to the caller.
  const names = Object.keys(action.outputs).filter(
    (name) => !['approved', 'report-file'].includes(name),
  );
  expect(Object.keys(called.outputs)).toEqual(names);
  expect(Object.keys(reusable.jobs.upgrade.outputs)).toEqual(names);
});

test("the reusable workflow has no concurrency group to deadlock with its caller's", () => {
  const scopes = [reusable, ...Object.values(reusable.jobs)];
  expect(scopes.filter((scope) => scope.concurrency)).toEqual([]);
});

test.each(examples)('%s can dispatch itself', (_, workflow) => {
  expect(workflow.on.workflow_dispatch.inputs).toHaveProperty('rollout');
  expect(workflow['run-name']).toContain('inputs.rollout');
  expect(workflow.concurrency.queue).toBe('max');
  for (const job of Object.values(workflow.jobs)) {
    const needed = callerIn(job).with.command === 'status' ? 'read' : 'write';
    expect((job.permissions ?? workflow.permissions).actions).toBe(needed);
  }
});

test.each([...examples, ...workflowsIn(RELEASED)])('%s has valid inputs', (_, workflow) => {
  for (const job of Object.values(workflow.jobs)) {
    const caller = callerIn(job);
    const given = Object.entries(caller.with);
    const declared = caller === job ? called.inputs : action.inputs;
    expect(given.filter(([name]) => !(name in declared))).toEqual([]);
    expect(Object.keys(caller.secrets ?? {}).filter((name) => !called.secrets[name])).toEqual([]);
    const literals = given.filter(([, value]) => !String(value).includes('${{'));
    const env = Object.fromEntries(
      literals.map(([name, value]) => [`INPUT_${name.toUpperCase()}`, String(value)]),
    );
    expect(() => readInputs({ ...env, 'INPUT_GITHUB-TOKEN': 'token' })).not.toThrow();
  }
});
