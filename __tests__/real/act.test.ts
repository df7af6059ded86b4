import { expect, test, vi } from 'vitest';
import { expectEachOnce, expectUpgraded, workerWrites } from '../support/expectations.js';
import { SHIPPED } from '../support/shipped-workflow.js';
import { runExample, statusesUnderAct } from './support/act.js';

const approvals = (jobs) => jobs.map((job) => /\| The rollout is approved/.test(job.log));

const signIns = (jobs) => jobs.map((job) => /\| Signed in as (.*)/.exec(job.log)?.[1]);

function expectRolledOverSeveralRuns(world, jobs) {
  expect(statusesUnderAct(jobs), jobs.at(-1).log).toEqual([
    ...jobs.slice(1).map(() => 'in-progress'),
    'complete',
  ]);
  expect(jobs.length).toBeGreaterThanOrEqual(3);
  expect(new Set(jobs.map((job) => job.conclusion))).toEqual(new Set(['success']));
  expectUpgraded(world.cluster, '1.32');
  expectEachOnce(world.cloud, world.ids);
  expect(world.promises.violations).toEqual([]);
}

test("the README's workflow previews, applies, pauses, resumes and recovers a dead run", async () => {
  const world = await runExample('README.md', { inputs: { 'max-unavailable': '1' } });
  const { github, cloud, cluster } = world;
  const started = () => workerWrites(cloud).length;
  const during = async (start, isDue, act) => {
    const ended = world.settle(start);
    const hasStopped = () => github.runs.every(({ status }) => status === 'completed');
    await vi.waitUntil(() => isDue() || hasStopped(), { timeout: 300_000 });
    expect(hasStopped(), github.jobs.at(-1).log).toBe(false);
    act();
    return ended;
  };

  const pull = github.openPull();
  const previews = await world.settle(() => github.updatePull(pull, SHIPPED));
  expect(statusesUnderAct(previews), previews[0].log).toEqual(['planned']);
  expect(pull.comments[0].body).toMatch(/```diff\n[^`]*kube_version/);
  expect([cloud.writes, world.terraform.applied]).toEqual([[], []]);

  const applied = await during(
    () => github.merge(pull),
    () => started() >= 1 && github.dispatches.at(-1)?.run.status === 'in_progress',
    () => github.dispatch(SHIPPED, { command: 'pause' }),
  );
  expect(statusesUnderAct(applied).join(' ')).toMatch(/^(in-progress )+paused paused$/);
  const pause = applied.find(({ run }) => run.inputs.command === 'pause');
  expect(
    applied.some(
      (job) => job.startedAt <= pause.startedAt && job.endedAt > pause.startedAt && job !== pause,
    ),
  ).toBe(true);

  const atPause = started();
  const resumed = await during(
    () => github.dispatch(SHIPPED, { command: 'resume' }),
    () => started() > atPause,
    () => github.jobs.at(-1).crash(),
  );
  expect([resumed.at(-1).conclusion, statusesUnderAct(resumed).at(-1)]).toEqual([
    'failure',
    undefined,
  ]);
  expect(github.statuses.at(-1).state).toBe('pending');

  const recovered = await world.settle(() => github.schedule(SHIPPED));
  expect(statusesUnderAct(recovered).join(' '), recovered.at(-1).log).toMatch(
    /^(in-progress )+complete$/,
  );
  expect(github.statuses.at(-1).state).toBe('success');
  expectUpgraded(cluster, '1.32');
  expectEachOnce(cloud, world.ids);
  expect(world.promises.violations).toEqual([]);
});

test('act completes a rollout through the reusable workflow, with one approval', async () => {
  const world = await runExample('examples/reusable.yml', {
    env: 'export TF_WORKSPACE="production"',
    secrets: { ENV: "TF_VAR_password='hunter two'" },
  });
  world.terraform.workspaces.push('production');
  const { github } = world;
  const unasked = await world.settle(() => {
    github.updatePull(github.openPull(), SHIPPED);
    github.schedule(SHIPPED);
  });
  expect(statusesUnderAct(unasked).sort()).toEqual(['idle', 'planned']);
  expect(approvals(unasked)).toEqual([false, false]);

  const jobs = await world.settle();
  expectRolledOverSeveralRuns(world, jobs);
  expect(approvals(jobs)).toEqual(jobs.map((job) => job === jobs[0]));
  expect(jobs.at(-1).log).toContain(`| Outputs: complete ${jobs.length}`);
  expect(jobs.filter((job) => job.log.includes('hunter two'))).toEqual([]);
  expect(signIns(jobs)).toEqual(jobs.map(() => undefined));

  const rollout = `99999.1-2-${github.repository.head()}`;
  const typed = await world.settle(() => github.dispatch(SHIPPED, { rollout }));
  expect(approvals(typed)).toEqual([true]);
});

test('with aws-role, the reusable workflow signs in at every step, with one approval', async () => {
  const role = 'arn:aws:iam::111122223333:role/upgrade';
  const inputs = { 'aws-role': role, 'aws-region': 'eu-west-1' };
  const world = await runExample('examples/reusable.yml', { inputs });
  const jobs = await world.settle();
  expectRolledOverSeveralRuns(world, jobs);
  expect(signIns(jobs)).toEqual(jobs.map(() => `${role} in eu-west-1`));
  expect(approvals(jobs)).toEqual(jobs.map((job) => job === jobs[0]));
});
