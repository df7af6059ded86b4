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
import { upgrading } from '../support/upgrading.js';
import { WORKFLOW } from '../support/workflow.js';

const NO_GROUP = { workflow: { concurrency: undefined } };
const RERUNS = [{}, { rerunDuplicatesArtifacts: true }, { rerunConflictsWithArtifacts: true }];

describe('one chain', () => {
  test.each([{}, NO_GROUP])(
    'a follow-up that is delivered twice works once: %o',
    async (options) => {
      const { world, cluster, github } = upgrading(options);
      const jobs = await world.settle(async () => {
        github.push();
        await world.until(() => github.runs.length === 2, 500);
        github.duplicate(github.runs[1]);
      });
      expect(statusesOf(jobs).filter((status) => status !== 'in-progress')).toEqual([
        'superseded',
        'complete',
      ]);
      expectEachOnce(world.cloud, cluster.ids);
    },
  );

  test('three runs that start together with no concurrency group take turns', async () => {
    const { world, cluster, github } = upgrading(NO_GROUP);
    const jobs = await world.settle(() => [1, 2, 3].map(() => github.dispatch(WORKFLOW)));
    const spans = jobs.map(({ lines }) => [
      lines.find(({ text }) => /^Run \d+ of the rollout/.test(text))?.at,
      lines.at(-1).at,
    ]);
    const closings = github.artifacts.history.filter(({ name }) => name.endsWith('-closed'));
    const opens = spans.map(([from]) => from).sort();
    expect(closings).toHaveLength(jobs.length);
    for (const [index, { text }] of closings.slice(0, -1).entries()) {
      expect(JSON.parse(text).savedAt).toBeLessThan(opens[index + 1]);
    }
    expect(jobs.at(-1).outputs.status).toBe('complete');
    expectEachOnce(world.cloud, cluster.ids);
  });

  test.each(RERUNS)('a re-run of an old link repeats nothing: %o', async (switches) => {
    const { world, cluster, github } = upgrading({ github: { switches } });
    await world.settle();
    const calls = world.terraform.calls.length;
    expect(statusesOf(await world.settle(() => github.rerun(github.runs[1])))).toEqual([
      'superseded',
    ]);
    expect(world.terraform.calls).toHaveLength(calls);
    expectEachOnce(world.cloud, cluster.ids);
  });

  test.each(RERUNS)('a re-run of a link that died carries on: %o', async (switches) => {
    const { world, cluster, github } = upgrading({ github: { switches } });
    world.executor.crashAfter(({ label, job }) => label.includes('replace') && job.run.id === 9002);
    await world.settle();
    expectChainToComplete(await world.settle(() => github.rerun(github.runs[1])));
    expectEachOnce(world.cloud, cluster.ids);
  });

  test('a re-run of an older commit is superseded, but a forced push back to it is not', async () => {
    const { world, github } = upgrading();
    await world.settle();
    const [first] = github.runs;
    await world.settle();
    expect(statusesOf(await world.settle(() => github.rerun(first)))).toEqual(['superseded']);
    expect(statusesOf(await world.settle(() => github.push({ parent: first.sha })))).toEqual([
      'complete',
    ]);
  });

  test('a token never revives a failed rollout, and neither does the watchdog', async () => {
    const { world, cluster, github } = upgrading();
    cluster.spoilUpgrade('fail', { worker: cluster.ids[2] });
    const failed = (await world.settle()).at(-1);
    const writes = world.cloud.writes.length;

    const rollout = failed.run.inputs.rollout.replace(/-\d+-/, '-99-');
    expectFailure(
      (await world.byHand('resume', { rollout }))[0],
      'worker-failed',
      /a re-run does not revive it.*command: apply and an empty rollout input/,
    );
    const watchdog = await world.watchdog();
    expect(statusesOf(watchdog)).toEqual(['idle']);
    expect(watchdog[0].outputs.message).toMatch(/The last rollout has failed\..*command: apply/);
    expect(world.cloud.writes).toHaveLength(writes);
    expect(github.runs.at(-1).conclusion).toBe('success');
  });

  test('a rollout input that is no token is refused', async () => {
    const { world } = upgrading();
    expectFailure(
      (await world.byHand('apply', { rollout: 'yes' }))[0],
      'invalid-input',
      /Leave it empty/,
    );
  });
});

describe('a branch that moves without a run', () => {
  async function moveBranch({ world, github }, change) {
    return world.settle(async () => {
      github.push();
      await world.clock.sleep(30 * MINUTE);
      change();
      github.push({ trigger: false });
    });
  }

  test('still gets the changes that were approved', async () => {
    const setting = upgrading();
    const { world, cluster } = setting;
    cluster.edit({ patch_version: '7_1543' });
    expectChainToComplete(await moveBranch(setting, () => {}));
    expect(world.terraform.stored(cluster.address).patch_version).toBe('7_1543');
  });

  test.each([
    [
      'a new resource',
      ({ world }) => world.terraform.add('dns_record.sneaky', {}),
      /dns_record\.sneaky/,
    ],
    ['a further version', ({ cluster }) => cluster.edit({ kube_version: '1.33' }), /kube_version/],
    ['another value', ({ cluster }) => cluster.edit({ patch_version: 'other' }), /patch_version/],
  ])('does not get %s until somebody starts a run', async (_, change, message) => {
    const setting = upgrading();
    const { world, cluster } = setting;
    cluster.edit({ patch_version: '7_1543' });
    expectFailure(
      (await moveBranch(setting, () => change(setting))).at(-1),
      'plan-changed',
      message,
    );
    expectUpgraded(cluster, '1.32');
    expect(world.terraform.applied).toEqual([]);
    expectChainToComplete(await world.byHand('apply'));
    expect(world.terraform.applied).not.toEqual([]);
  });

  test('does not stop the workers when Terraform has nothing left to do', async () => {
    const setting = upgrading({}, { master: '1.32', workers: '1.31' });
    const { world } = setting;
    expectChainToComplete(
      await moveBranch(setting, () => world.terraform.add('dns_record.sneaky', {})),
    );
    expect(world.terraform.applied).toEqual([]);
  });
});

describe('plan-digest', () => {
  test('lets the previewed plan through, over all its runs', async () => {
    const { world } = upgrading();
    world.inputs['plan-digest'] = (await world.byHand('plan'))[0].outputs['plan-digest'];
    expectChainToComplete(await world.settle());
  });

  test('stops a plan that differs, even in a sensitive value', async () => {
    const { world } = upgrading();
    world.terraform.add(
      'database.main',
      { password: 'first-password' },
      { sensitive: ['password'] },
    );
    world.inputs['plan-digest'] = (await world.byHand('plan'))[0].outputs['plan-digest'];
    world.terraform.edit('database.main', { password: 'second-password' });
    expectFailure((await world.settle())[0], 'plan-changed', /Preview again/);
    expect([world.cloud.writes, world.terraform.applied]).toEqual([[], []]);
  });
});

describe('checkpoints', () => {
  const closedName = (github) =>
    github.artifacts.all.find(({ name }) => name.endsWith('-closed')).name;

  test.each([
    ['lost', (github) => github.loseArtifacts()],
    ['damaged', (github) => github.corruptArtifacts()],
    ['not JSON', (github) => github.rewriteArtifacts(undefined, () => 'PK')],
    ['of the wrong shape', (github) => github.rewriteArtifacts(undefined, () => '{"format":1}')],
    ['stale', (github, job) => job.run.id > 9001 && github.loseArtifacts(job.run)],
  ])('that are %s after every step cost only time', async (_, spoil) => {
    const { world, cluster, github } = upgrading();
    world.onJobEnd = (job) => spoil(github, job);
    expectChainToComplete(await world.settle());
    expectEachOnce(world.cloud, cluster.ids);
  });

  test('that are always lost do not make a chain endless', async () => {
    const { world, cluster, github } = upgrading({ inputs: { 'max-steps': '4' } });
    cluster.spoilUpgrade('hang');
    world.onJobEnd = () => github.loseArtifacts();
    const jobs = await world.settle();
    expect(jobs).toHaveLength(4);
    expectFailure(jobs[3], 'stalled', /max-steps/);
  });

  test('of a later format stop the run before it does anything', async () => {
    const { world, github } = upgrading();
    world.onJobEnd = () => github.rewriteArtifacts(undefined, () => '{"format":2}');
    const jobs = await world.settle();
    expectFailure(jobs[1], 'preflight-failed', /format 2.*newer version/);
    expect(world.cloud.writes.filter(({ at }) => at > jobs[1].startedAt)).toEqual([]);
  });

  test.each([
    { fork: true },
    { event: 'pull_request' },
    { event: 'pull_request_target' },
    { branch: 'other' },
  ])('from %o are never downloaded', async (origin) => {
    const { world, cluster, github } = upgrading();
    const planted = [];
    world.onJobEnd = () => {
      const name = closedName(github);
      const text = github.artifacts.all
        .findLast((a) => a.name === name)
        .text.replace('"in-progress"', '"complete"');
      planted.push(github.plantArtifact({ name, text, ...origin }));
    };
    expectChainToComplete(await world.settle());
    expectUpgraded(cluster, '1.32');
    expect(github.downloads.filter(({ artifact }) => planted.includes(artifact))).toEqual([]);
  });

  test('that cannot be opened mean that nothing is written', async () => {
    const { world, github } = upgrading();
    github.failUploads();
    expectFailure((await world.settle())[0], 'github-error', /storage quota/);
    expect([world.cloud.writes, world.terraform.calls]).toEqual([[], []]);
  });

  test('that cannot be closed do not break the chain', async () => {
    const { world, cluster, github } = upgrading();
    github.failUploads(({ name }) => name.endsWith('-closed'));
    expectChainToComplete(await world.settle());
    expectEachOnce(world.cloud, cluster.ids);
  });

  test('are pruned, so that their list stays one page', async () => {
    const { world, github } = upgrading({}, { master: '1.32' });
    for (let merge = 0; merge < 30; merge++) await world.settle();
    expect(github.artifacts.all.length).toBeLessThanOrEqual(43);
  });

  test('that were closed spare the next step the settle-time', async () => {
    const { world } = upgrading();
    const jobs = await world.settle();
    expect(jobs.map((job) => job.log.includes('settle-time'))).toEqual(
      jobs.map((job) => job === jobs[0]),
    );
  });

  test.each([
    ['1m', /default-00000001/],
    // The first read to show the request comes after the settle-time, and has only the successor.
    ['3m', /default-00000007/],
  ])(
    'that were left open make the next step follow the canary, polling every %s',
    async (interval, canary) => {
      const { world, cluster } = upgrading({ inputs: { 'poll-interval': interval } });
      cluster.spoilUpgrade('fail');
      world.executor.crashAfter(({ label }) => label.includes('replaceWorker'));
      await world.settle();
      expectFailure((await world.watchdog()).at(-1), 'worker-failed', canary);
      expect(workerWrites(world.cloud)).toHaveLength(1);
    },
  );
});

describe('what a run without an approval may not do', () => {
  const dieAtOnce = ({ world }) =>
    world.executor.crashAfter(({ label }) => label.endsWith('-open'));

  test('apply a plan that differs from plan-digest', async () => {
    const setting = upgrading({ inputs: { 'plan-digest': '0'.repeat(64) } });
    const { world } = setting;
    dieAtOnce(setting);
    await world.settle();
    delete world.inputs['plan-digest'];
    expectFailure((await world.watchdog())[0], 'plan-changed', /plan-digest is 0{64}/);
  });

  test('apply with other variables', async () => {
    const { world, terraform } = upgrading({ inputs: { variables: 'size = "3"' } });
    terraform.variable('size', '0');
    terraform.existing('cache.main', { size: (variables) => variables.size });
    world.executor.crashAfter(({ label, job }) => label.includes('replace') && job.run.id > 9001);
    await world.settle();
    delete world.inputs.variables;
    expectFailure(
      (await world.watchdog()).at(-1),
      'plan-changed',
      /other Terraform inputs.*cache\.main/,
    );
    expect(terraform.stored('cache.main').size).toBe('3');
  });

  test('apply because the watchdog took over a roll of workers', async () => {
    const { world, github } = upgrading({}, { workers: '1.30' });
    world.executor.crashAfter(({ label }) => label.includes('replaceWorker'));
    await world.byHand('workers');
    // Without a checkpoint, the follow-up has only its token to go by.
    world.onJobEnd = (job) => job.run.event === 'schedule' && github.loseArtifacts();
    expectChainToComplete(await world.watchdog());
    expect(world.terraform.calls.map(({ command }) => command)).not.toContain('plan');
  });

  test('re-run an old commit once the checkpoints have expired', async () => {
    const { world, github } = upgrading({}, { master: '1.32' });
    await world.settle();
    await world.settle();
    github.loseArtifacts();
    expect(statusesOf(await world.settle(() => github.rerun(github.runs[0])))).toEqual([
      'superseded',
    ]);
  });
});

test('two jobs of one run cannot share a rollout', async () => {
  const { world, cluster } = upgrading({
    jobs: [{ name: 'a' }, { name: 'b' }],
    inputs: { 'time-budget': '5h' },
  });
  const [loser, winner] = await world.settle();
  expectFailure(loser, 'invalid-input', /its own rollout-name/);
  expect(winner.outputs.status).toBe('complete');
  expectEachOnce(world.cloud, cluster.ids);
});

test('workers leaves a rollout alone that has changes left to apply', async () => {
  const { world, cluster, github } = upgrading();
  cluster.edit({ patch_version: '7_1543' });
  const jobs = await world.settle(async () => {
    github.push();
    await world.clock.sleep(60 * MINUTE);
    github.dispatch(WORKFLOW, { command: 'workers' });
  });
  expect(jobs.find(({ run }) => run.inputs.command === 'workers').outputs.status).toBe('idle');
  expect(jobs.at(-1).outputs).toMatchObject({ status: 'complete', applied: 'true' });
});

test('a follow-up that fails has the outputs that an alert needs', async () => {
  const { world, cluster } = upgrading();
  cluster.spoilUpgrade('fail', { worker: cluster.ids[2] });
  const job = (await world.settle()).at(-1);
  expect([job.run.actor, job.conclusion]).toEqual(['github-actions[bot]', 'failure']);
  expect(job.outputs).toMatchObject({
    status: 'failed',
    'failure-reason': 'worker-failed',
    'workers-total': '6',
  });
});
