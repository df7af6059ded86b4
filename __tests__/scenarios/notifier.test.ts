import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { RunnerLog } from '../../src/github/log.js';
import { HOUR, MINUTE } from '../sim/clock.js';
import { expectChainToComplete, statusesOf } from '../support/expectations.js';
import { lagging, upgrading } from '../support/upgrading.js';
import { WORKFLOW } from '../support/workflow.js';

/** An upgrade that is still a pull request. */
function proposed(options?) {
  const { world, github, ...rest } = upgrading(options);
  const pull = github.openPull();
  const preview = () => world.settle(() => github.updatePull(pull, WORKFLOW));
  const merge = () => world.settle(() => github.merge(pull));
  return { world, github, pull, preview, merge, ...rest };
}

const statesOf = (github, sha) =>
  github.statuses.filter((status) => status.sha === sha).map(({ state }) => state);
const noticesOf = (jobs) =>
  jobs.flatMap(({ annotations }) => annotations.filter(({ level }) => level === 'notice'));

test('one comment goes from the preview through the progress to the end', async () => {
  const { pull, preview, merge, github } = proposed();
  await preview();
  await preview();
  expect(pull.comments).toHaveLength(1);
  expect(pull.comments[0].body).toContain('Rolling upgrade of `infra`: preview');
  expect(github.statuses).toEqual([]);

  const jobs = await merge();
  expectChainToComplete(jobs);
  const [comment, ...others] = pull.comments;
  expect([others, noticesOf(jobs)]).toEqual([[], []]);
  expect(comment.edits).toContainEqual(expect.stringContaining(jobs[0].outputs['next-run-url']));
  expect(comment.body).toMatch(/: complete\n[^]*6 of 6 workers/);
});

test('the status is pending from the first step until the last', async () => {
  const { pull, merge, github } = proposed();
  const jobs = await merge();
  const states = statesOf(github, pull.mergeCommit);
  expect(states).toEqual([...states.slice(1).map(() => 'pending'), 'success']);
  expect(github.statuses[0].at - jobs[0].startedAt).toBeLessThan(MINUTE);
  expect(github.statuses.at(-1)).toMatchObject({
    context: 'rolling-upgrade/infra',
    description: 'Rollout complete. 6 of 6 workers are done.',
    target_url: expect.stringMatching(`/runs/${jobs.at(-1).run.id}$`),
  });
});

test('a step that lasts for hours keeps them current, and its log has a heartbeat', async () => {
  const { pull, merge } = proposed({ inputs: { 'time-budget': '5h', 'poll-interval': '1m' } });
  const [job] = await merge();
  const counts = pull.comments[0].edits.map((text) => /(\d) of 6 workers/.exec(text)[1]);
  expect(new Set(counts).size).toBeGreaterThan(2);
  expect(job.log).toMatch(/^ {2}Master: upgrading to 1\.32, for \d+m/m);
  const silences = job.lines.slice(1).map(({ at }, index) => at - job.lines[index].at);
  expect(Math.max(...silences)).toBeLessThanOrEqual(4 * MINUTE);
  expect(job.log).toMatch(/^::group::Terraform plan\n[^]*?^::endgroup::\nPlan: /m);
});

describe('a failure posts anew, once,', () => {
  test.each([
    ['of a worker', ({ cluster }) => cluster.spoilUpgrade('fail'), 'worker-failed'],
    [
      'of a follow-up that cannot read its inputs',
      ({ world }) => (world.onJobEnd = () => (world.inputs.canary = 'some')),
      'invalid-input',
    ],
    [
      'of the dispatch',
      ({ world, github }) => {
        world.executor.onEffect = ({ label }) =>
          label.includes('/global/') && github.disable(WORKFLOW);
      },
      'retrigger-failed',
    ],
  ])('%s', async (_, spoil, reason) => {
    const scene = proposed();
    const { pull, github } = scene;
    spoil(scene);
    await scene.merge();
    const heading = expect.stringContaining(`: failed (${reason})\n\n**Somebody is needed.`);
    expect(pull.comments.map(({ body }) => body)).toEqual([heading, heading]);
    expect(statesOf(github, pull.mergeCommit).at(-1)).toBe('failure');
  });
});

test('a later merge joins the rollout, and both commits see it end', async () => {
  const { world, github, pull } = proposed();
  const later = github.openPull();
  await world.settle(async () => {
    github.merge(pull);
    await world.clock.sleep(40 * MINUTE);
    github.merge(later);
  });
  for (const { mergeCommit, comments } of [pull, later]) {
    expect(statesOf(github, mergeCommit).slice(-2)).toEqual(['pending', 'success']);
    expect(comments.map(({ body }) => body)).toEqual([expect.stringContaining(': complete\n')]);
  }
});

test('a pause shows, and abandon ends the status without a success', async () => {
  const { world, github, pull } = proposed();
  await world.settle(async () => {
    const { run } = github.merge(pull);
    await world.clock.sleep(20 * MINUTE);
    github.cancel(run);
  });
  expect(pull.comments[0].body).toContain('Somebody is needed: run command: resume');
  expect(github.statuses.at(-1).state).toBe('pending');
  await world.byHand('abandon');
  expect(github.statuses.at(-1).state).toBe('error');
  expect(pull.comments.map(({ body }) => body)).toEqual([expect.stringContaining(': abandoned')]);
});

test('runs that have nothing to do leave the comment as it is', async () => {
  const { world, pull, merge } = proposed();
  await merge();
  const before = structuredClone(pull.comments);
  await world.settle(() => world.clock.sleep(HOUR));
  const jobs = [await world.watchdog(), await world.byHand('status'), await world.byHand('apply')];
  expect(statusesOf(jobs.flat())).toEqual(['idle', 'complete', 'complete']);
  expect(pull.comments).toEqual(before);
});

test("a stranger's copy of the marker is passed over, among many comments", async () => {
  const { pull, preview } = proposed();
  await preview();
  const { body } = pull.comments.pop();
  for (let count = 0; count < 150; count++) pull.comment(body, 'stranger');
  await preview();
  await preview();
  const edited = pull.comments.map(({ author, edits }) => `${author} ${edits.length}`);
  expect(edited).toEqual([...Array(150).fill('stranger 0'), 'github-actions[bot] 1']);
});

test.each(['error before', 'error after', 'reset after'])(
  'a comment that meets "%s" is posted once',
  async (fault) => {
    const { world, pull, preview } = proposed();
    world.network.inject(/^POST .*comments$/, fault);
    await preview();
    expect(pull.comments).toHaveLength(1);
  },
);

test('a comment that is deleted during a step comes back', async () => {
  const { world, github, pull } = proposed({ inputs: { 'time-budget': '5h' } });
  await world.settle(async () => {
    github.merge(pull);
    await world.until(() => pull.comments.length > 0);
    pull.comments.pop();
  });
  expect(pull.comments.map(({ body }) => body)).toEqual([expect.stringContaining(': complete')]);
});

test('missing permissions cost one notice, and never the rollout', async () => {
  const permissions = { contents: 'read', actions: 'write' };
  const jobs = await proposed({ workflow: { permissions } }).merge();
  expectChainToComplete(jobs);
  expect(jobs.flatMap(({ annotations }) => annotations)).toEqual([
    {
      level: 'notice',
      message: expect.stringMatching(
        /"statuses: write" and "pull-requests: write".*comment: false/,
      ),
    },
  ]);
});

test('a preview with a read-only token still has its summary', async () => {
  const permissions = { contents: 'read', 'pull-requests': 'read' };
  const jobs = await proposed({ workflow: { permissions } }).preview();
  expect([statusesOf(jobs), noticesOf(jobs).length]).toEqual([['planned'], 1]);
  expect(jobs[0].summary).toContain('upgrades 1 master and 6 workers');
});

test('a GitHub that never answers holds up no step', async () => {
  const { world, merge } = proposed();
  world.network.inject(/statuses|comments|pulls/, 'silence after', Infinity);
  const jobs = await merge();
  expectChainToComplete(jobs);
  expect(Math.max(...jobs.map((job) => job.endedAt - job.startedAt))).toBeLessThan(55 * MINUTE);
});

test('comment: false makes none of these calls', async () => {
  const { github, preview, merge } = proposed({ inputs: { comment: 'False' } });
  await preview();
  expectChainToComplete(await merge());
  expect(github.calls.filter(({ path }) => /statuses|comments|pulls/.test(path))).toEqual([]);
});

test('a commit that cannot be told keeps the end from no other', async () => {
  const { world, github, pull } = proposed();
  const later = github.openPull();
  await world.settle(async () => {
    github.merge(pull);
    await world.clock.sleep(40 * MINUTE);
    const first = `statuses/${pull.mergeCommit}|issues/${pull.number}/comments`;
    world.network.inject(new RegExp(first), 'error before', Infinity);
    github.merge(later);
  });
  expect(statesOf(github, later.mergeCommit).at(-1)).toBe('success');
  expect(later.comments[0].body).toContain(': complete\n');
});

test('a failure is announced even if the comment cannot be edited', async () => {
  const { world, cluster, pull, merge } = proposed();
  cluster.spoilUpgrade('fail');
  world.network.inject(/^PATCH .*comments/, 'error before', Infinity);
  await merge();
  expect(pull.comments.at(-1).body).toContain(': failed (worker-failed)');
});

test.each(['command', 'comment'])('a merge with a mistyped %s fails its status', async (name) => {
  const { github, merge } = proposed({ inputs: { [name]: 'yse' } });
  await merge();
  expect(github.statuses.map(({ state }) => state)).toEqual(['failure']);
});

test('no roll of workers turns a commit green whose changes were never applied', async () => {
  const { world, github, pull, merge } = proposed({ inputs: { 'plan-digest': '0'.repeat(64) } });
  expect(statusesOf(await merge())).toEqual(['failed']);
  delete world.inputs['plan-digest'];
  const jobs = [await world.byHand('workers'), await world.byHand('workers')];
  expect(statusesOf(jobs.flat())).toEqual(['complete', 'complete']);
  expect(statesOf(github, pull.mergeCommit).at(-1)).toBe('failure');
  expect(pull.comments[0].body).toContain(': failed');
});

test('after a failure, a run that finds nothing to do corrects the comment', async () => {
  const { world } = lagging({}, { workers: '1.32' });
  const { github, env } = world;
  const pull = github.openPull();
  world.env = { ...env, IC_API_KEY: 'a mistyped key' };
  expect(statusesOf(await world.settle(() => github.merge(pull)))).toEqual(['failed']);
  world.env = env;
  const [{ outputs }] = await world.byHand('apply');
  expect(outputs).toMatchObject({ status: 'complete', changes: 'false' });
  expect(pull.comments[0].body).toContain(': complete');
});

test('a roll of workers that a merge began is followed to its end', async () => {
  const { world } = lagging({ command: 'workers', 'poll-interval': '1m' });
  expectChainToComplete(await world.settle());
  expect(world.github.statuses.at(-1).state).toBe('success');
});

test('the watchdog tells, once, of a follow-up that was cancelled in the queue', async () => {
  const { world, github, pull, merge } = proposed();
  world.onJobEnd = () => github.cancel(github.runs.at(-1));
  await merge();
  world.onJobEnd = undefined;
  await world.settle(() => world.clock.sleep(HOUR));
  expect(pull.comments[0].body).toContain('nobody is needed');
  await world.watchdog();
  expect(pull.comments[0].body).toContain('Somebody is needed: run command: resume');
  const { length } = github.statuses;
  await world.watchdog();
  expect(github.statuses).toHaveLength(length);
});

test('scheduled runs that only find the window closed use up no statuses', async () => {
  const { world, github, merge } = proposed({ inputs: { window: 'Sat 01:00-05:00' } });
  await merge();
  const { length } = github.statuses;
  const jobs = [await world.watchdog(), await world.watchdog()];
  expect(statusesOf(jobs.flat())).toEqual(['waiting', 'waiting']);
  expect(github.statuses).toHaveLength(length);
});

test('a rollout that waits for a person names no time for its end', async () => {
  const { github, pull, merge } = proposed({ inputs: { 'continue-by': 'manual' } });
  await merge();
  expect(github.statuses.at(-1).description).toMatch(
    /^Rollout waiting\. \d of 6 workers are done\.$/,
  );
  expect(pull.comments[0].body).toContain('of work to go');
  expect(pull.comments[0].body).not.toMatch(/until|Forecast/);
});

test("an error that escapes a person's run fails the status that it had left pending", async () => {
  const { world, github } = proposed();
  const info = vi.spyOn(RunnerLog.prototype, 'info').mockImplementation((message) => {
    if (message.startsWith('Waiting for')) throw new Error('A fault in the action');
  });
  onTestFinished(() => info.mockRestore());
  await expect(world.byHand('apply')).rejects.toThrow('met an internal error');
  expect(github.statuses.map(({ state }) => state).slice(-2)).toEqual(['pending', 'failure']);
});
