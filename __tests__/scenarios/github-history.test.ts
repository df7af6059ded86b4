import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import { expectChainToComplete, expectFailure, statusesOf } from '../support/expectations.js';
import { interceptGitHub, REST_FAULTS } from '../support/github-faults.js';
import { NO_GROUP, oneWorker } from '../support/github-tour.js';
import { WORKFLOW } from '../support/workflow.js';

const withSwitches = (switches, options = {}) => oneWorker({ ...options, github: { switches } });

/** Runs of another branch, which fill GitHub's lists. */
function crowd(github, count, file = WORKFLOW) {
  for (let made = 0; made < count; made++) {
    const trigger = { workflow: github.workflow(file), event: 'pull_request', actor: 'octocat' };
    github.queue.complete(github.queue.create({ ...trigger, branch: 'other' }), 'success');
  }
}

describe.each([422, 500])('when a comparison of commits answers %i', (status) => {
  /** Two merges have been rolled out, and `replay` runs the older one again. */
  async function afterTwoMerges(fails) {
    const { world, github } = oneWorker({}, { workers: '1.32' });
    const tooLarge = { message: 'Server Error: Sorry, this diff is taking too long to generate.' };
    interceptGitHub(world, ({ kind, request }, deliver) =>
      kind.includes('/compare/') && fails(new URL(request.url).searchParams)
        ? Response.json(tooLarge, { status })
        : deliver(),
    );
    const jobs = [...(await world.settle()), ...(await world.settle())];
    expect(statusesOf(jobs)).toEqual(['complete', 'complete']);
    const mergeBehindHead = (commits) =>
      world.settle(() => {
        for (let made = 1; made < commits; made++) github.push({ trigger: false });
        github.push();
        github.push({ trigger: false });
      });
    return { mergeBehindHead, replay: () => world.settle(() => github.rerun(jobs[0].run)) };
  }

  test('for the page that lists files, that page is not needed', async () => {
    const { mergeBehindHead } = await afterTwoMerges((query) => (query.get('page') ?? '1') === '1');
    expect(statusesOf(await mergeBehindHead(150))).toEqual(['complete']);
  });

  test('for every page, the history tells which commit is newer, or the run stops', async () => {
    const { mergeBehindHead, replay } = await afterTwoMerges(() => true);
    expect(statusesOf(await replay())).toEqual(['superseded']);
    expect(statusesOf(await mergeBehindHead(1))).toEqual(['complete']);
    const [job] = await mergeBehindHead(150);
    expectFailure(job, 'github-error', /not known which is newer. Nothing was changed/);
  });
});

test('a comparison that answers 404 does not let an older commit through', async () => {
  const { world, github } = oneWorker({}, { workers: '1.32' });
  interceptGitHub(world, ({ kind }, deliver) =>
    kind.includes('/compare/') ? REST_FAULTS['404 from a lagging replica']() : deliver(),
  );
  const jobs = [...(await world.settle()), ...(await world.settle())];
  expect(statusesOf(jobs)).toEqual(['complete', 'complete']);
  expect(statusesOf(await world.settle(() => github.rerun(jobs[0].run)))).toEqual(['superseded']);
});

describe('while filtered lists of runs are days behind', () => {
  test.each([0, 250])('a cancelled follow-up is a pause, behind %i other runs', async (others) => {
    const { world, github } = withSwitches({ runIndexIsStale: true });
    world.onJobEnd = () => github.cancel(github.runs.at(-1));
    await world.settle();
    world.onJobEnd = undefined;
    crowd(github, others);
    await world.settle(() => world.clock.sleep(HOUR));
    await world.watchdog();
    expect(statusesOf(await world.byHand('status'))).toEqual(['paused']);
  });

  test.each([
    ['waits in the queue', {}],
    ['knocks', NO_GROUP],
  ])('a merge that %s is let in, however busy the repository', async (_, options) => {
    const { world, github } = withSwitches(
      { runIndexIsStale: true },
      { ...options, provision: 25 * MINUTE },
    );
    world.addWorkflow('lint.yml', { on: 'pull_request' });
    // The description's example of a run has a ref after its path.
    interceptGitHub(world, async ({ kind }, deliver) => {
      if (!kind.endsWith('/runs')) return deliver();
      return new Response((await (await deliver()).text()).replaceAll('.yml"', '.yml@main"'));
    });
    const [first] = await world.settle(async () => {
      github.push();
      await world.clock.sleep(2 * MINUTE);
      github.push();
      crowd(github, 100, 'lint.yml');
    });
    expect(first.endedAt - first.startedAt).toBeLessThan(15 * MINUTE);
    expect(statusesOf(world.jobs)).toContain('complete');
  });
});

test.each([
  [300, false],
  [600, true],
])('after %i other runs, a step waits for the settle-time: %s', async (others, waits) => {
  const { world, github } = oneWorker({ inputs: { 'continue-by': 'manual' } });
  await world.settle();
  crowd(github, others);
  const [second] = await world.byHand('continue');
  const opened = github.artifacts.history.find(({ job }) => job === second);
  expect(JSON.parse(opened.text).progress.settleUntil > second.startedAt).toBe(waits);
});

// No source says how soon GitHub records the end of a run that a newcomer has displaced.
test.each([
  [0, 'push', 'single', 'waiting'],
  [MINUTE, 'push', 'single', 'paused'],
  [0, 'push', 'max', 'paused'],
  [0, 'pull_request', 'single', 'paused'],
])('a follow-up cancelled %i ms after a %s, with queue %s, is %s', async (...row) => {
  const [delay, event, queue, status] = row;
  const { world, github } = oneWorker({ workflow: { concurrency: { group: 'g', queue } } });
  world.onJobEnd = () => github.cancel(github.runs.at(-1));
  await world.settle();
  world.onJobEnd = undefined;
  const followUp = github.runs.at(-1);
  const newcomer = { workflow: followUp.workflow, event, branch: 'main', actor: 'octocat' };
  github.queue.complete(github.queue.create(newcomer), 'failure');
  followUp.updatedAt = github.runs.at(-1).createdAt + delay;
  await world.settle(() => world.clock.sleep(HOUR));
  expect(statusesOf(await world.byHand('status'))).toEqual([status]);
});

describe('the check of the permission to dispatch', () => {
  test('passes where a malformed ref is not found', async () => {
    const { world, github } = withSwitches({ malformedRefIsNotFound: true }, { provision: MINUTE });
    expect(statusesOf(await world.settle())).toEqual(['complete']);
    const checks = github.calls.filter(({ path }) => path.endsWith('/dispatches'));
    expect([checks.map(({ status }) => status), github.dispatches]).toEqual([[422], []]);
  });

  test('is made up for by the dispatch, where the ref is looked at first', async () => {
    const workflow = { permissions: { contents: 'read', actions: 'read' } };
    const { world } = withSwitches({ refIsCheckedBeforePermission: true }, { workflow });
    expectFailure((await world.settle())[0], 'retrigger-failed', /actions: write/);
  });
});

test('artifacts with no time of creation are put in order by their ids', async () => {
  const { world } = withSwitches({ artifactsLackTimes: true }, { provision: 80 * MINUTE });
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(jobs.map((job) => job.log.includes('settle-time'))).toEqual([true, false, false]);
});

test('what the first release stored is found under its names', async () => {
  const { world, github } = oneWorker({ inputs: { 'rollout-name': 'prod' } });
  const plant = (kind, text) =>
    github.plantArtifact({ name: `rolling-upgrade-49591c4129207a23-${kind}`, text });
  plant('closed', readFileSync(new URL('../fixtures/checkpoint-1.json', import.meta.url), 'utf8'));
  plant('control', '{"format":1,"request":"pause","rollout":"9001.1"}');
  const [{ outputs }] = await world.byHand('status');
  expect(outputs).toMatchObject({ status: 'paused', 'workers-total': '12', step: '3' });
});
