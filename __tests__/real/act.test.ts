import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { actExecutor, Scheduler } from '../sim/runner/index.js';
import { bareClone } from '../support/bare-clone.js';
import { expectEachOnce, expectUpgraded } from '../support/expectations.js';
import { PROJECT } from '../support/live-world.js';
import { QUICK, standInWorld } from '../support/stand-in-world.js';
import { pathWith } from './support/path.js';
import { fixed } from './support/ibm-rollout.js';

const read = (path) => parse(readFileSync(join(PROJECT, path), 'utf8'));

const REPOSITORY = 'OWNER/terraform-rolling-upgrade';

/**
 * Offline, the actions that fetch things are replaced by what they would leave behind. act does not
 * know `$/`, so that is resolved as the runner does it, in ResolveSelfRepositoryReferences.
 */
function withoutDownloads(workflow) {
  for (const job of Object.values(workflow.jobs)) {
    job.steps &&= job.steps.flatMap((step) => {
      if (step.uses?.startsWith('$/'))
        return { ...step, uses: `${REPOSITORY}${step.uses.slice(1)}@v1` };
      // The caller's token cannot read a private repository but its own.
      if (step.with?.repository) return { run: 'exit 1' };
      if (step.uses?.startsWith('actions/checkout')) return { run: 'mkdir -p infra' };
      if (step.uses?.startsWith('aws-actions/')) {
        const { 'role-to-assume': role, 'aws-region': region } = step.with;
        return { if: step.if, run: `echo "Signed in as ${role} in ${region}"` };
      }
      return step.uses?.startsWith('hashicorp/') ? [] : step;
    });
  }
  return workflow;
}

/** Runs an example as it is shipped, but for its timing. */
async function runExample(file, { env = '', secrets = {}, inputs = {} } = {}) {
  const world = await standInWorld({ timing: { master: fixed(8), provision: fixed(6) } });
  onTestFinished(world.close);
  const { github, cloud, origin } = world;
  const action = bareClone();
  cpSync(join(PROJECT, '.github'), join(action, '.github'), { recursive: true });
  const reusable = withoutDownloads(read('.github/workflows/upgrade.yml'));
  writeFileSync(join(action, '.github/workflows/upgrade.yml'), stringify(reusable));

  const workflow = withoutDownloads(read(`examples/${file}`));
  const [job] = Object.values(workflow.jobs);
  const caller = job.steps?.find((step) => step.with?.path) ?? job;
  Object.assign(caller.with, QUICK, { 'time-budget': '15s' }, inputs);
  const { IC_API_KEY, ...endpoints } = cloud.env(origin);
  if (caller === job) {
    const lines = Object.entries(endpoints).map((pair) => ` ${pair.join(' = ')}\r\n`);
    job.with.env = lines.join('') + env;
    for (const name of Object.keys(secrets)) job.secrets[name] = `\${{ secrets.${name} }}`;
    workflow.jobs.later = {
      needs: 'upgrade',
      'runs-on': 'ubuntu-latest',
      steps: [
        {
          run: 'echo "Outputs: ${{ needs.upgrade.outputs.status }} ${{ needs.upgrade.outputs.step }}"',
        },
      ],
    };
  }
  delete workflow.concurrency;
  github.addWorkflow({
    file,
    yaml: stringify({ ...workflow, concurrency: { group: 'g', queue: 'max' } }),
  });

  const executor = actExecutor({
    origin,
    path: `${world.bin}:${pathWith('act', 'node')}:/usr/bin:/bin`,
    localRepositories: { [`${REPOSITORY}@v1`]: action },
    env: caller === job ? {} : endpoints,
    secrets: { IC_API_KEY, ...secrets },
  });
  world.scheduler = new Scheduler({ github, executor, timing: { startDelay: 50, setupTime: 0 } });
  return world;
}

const approvals = (jobs) => jobs.map((job) => /\| The rollout is approved/.test(job.log));

const signIns = (jobs) => jobs.map((job) => /\| Signed in as (.*)/.exec(job.log)?.[1]);

function expectRolledOverSeveralRuns(world, jobs) {
  const statuses = jobs.map(
    (job) => [...job.log.matchAll(/set-output:: status=([a-z-]+)/g)].at(-1)?.[1],
  );
  expect(statuses, jobs.at(-1).log).toEqual([
    ...jobs.slice(1).map(() => 'in-progress'),
    'complete',
  ]);
  expect(jobs.length).toBeGreaterThanOrEqual(3);
  expect(new Set(jobs.map((job) => job.conclusion))).toEqual(new Set(['success']));
  expectUpgraded(world.cluster, '1.32');
  expectEachOnce(world.cloud, world.ids);
  expect(world.promises.violations).toEqual([]);
}

test('act completes a rollout with the action as a step', async () => {
  const world = await runExample('apply-on-merge.yml');
  expectRolledOverSeveralRuns(world, await world.settle());
});

test('act previews and completes a rollout that is started by hand', async () => {
  const world = await runExample('manual.yml');
  const byHand = (inputs) => world.settle(() => world.github.dispatch('manual.yml', inputs));
  const [preview] = await byHand({});
  const [, digest] = /plan-digest=([0-9a-f]{64})/.exec(preview.log);
  expectRolledOverSeveralRuns(world, await byHand({ command: 'apply', 'plan-digest': digest }));
});

test('act completes a rollout through the reusable workflow, with one approval', async () => {
  const world = await runExample('reusable.yml', {
    env: 'export TF_WORKSPACE="production"',
    secrets: { ENV: "TF_VAR_password='hunter two'" },
  });
  world.terraform.workspaces.push('production');

  const jobs = await world.settle();
  expectRolledOverSeveralRuns(world, jobs);
  expect(approvals(jobs)).toEqual(jobs.map((job) => job === jobs[0]));
  expect(jobs.at(-1).log).toContain(`| Outputs: complete ${jobs.length}`);
  expect(jobs.filter((job) => job.log.includes('hunter two'))).toEqual([]);
  expect(signIns(jobs)).toEqual(jobs.map(() => undefined));

  const rollout = `99999.1-2-${world.github.repository.head()}`;
  const typed = await world.settle(() => world.github.dispatch('reusable.yml', { rollout }));
  expect(approvals(typed)).toEqual([true]);
});

test('with aws-role, the reusable workflow signs in at every step, with one approval', async () => {
  const role = 'arn:aws:iam::111122223333:role/upgrade';
  const inputs = { 'aws-role': role, 'aws-region': 'eu-west-1' };
  const world = await runExample('reusable.yml', { inputs });
  const jobs = await world.settle();
  expectRolledOverSeveralRuns(world, jobs);
  expect(signIns(jobs)).toEqual(jobs.map(() => `${role} in eu-west-1`));
  expect(approvals(jobs)).toEqual(jobs.map((job) => job === jobs[0]));
});
