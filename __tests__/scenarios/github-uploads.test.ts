import { describe, expect, test } from 'vitest';
import { MINUTE } from '../sim/clock.js';
import {
  expectChainToComplete,
  expectEachOnce,
  expectFailure,
  statusesOf,
} from '../support/expectations.js';
import { applyFault, interceptGitHub } from '../support/github-faults.js';
import { NO_GROUP, oneWorker } from '../support/github-tour.js';
import { WORKFLOW } from '../support/workflow.js';

const isFollowUp = (job) => job.run.event === 'workflow_dispatch';

describe('an upload that falls back on its second name', () => {
  /** The first upload of that kind in each job that `which` picks is created and never finalized. */
  function breakFinalize(world, kind, which?) {
    interceptGitHub(world, (call, deliver) => {
      const breaks = call.kind === `FinalizeArtifact ${kind}` && !call.name.endsWith('-retry');
      return breaks && (!which || which(call.job))
        ? applyFault('HTML with 403', call, deliver)
        : deliver();
    });
  }
  const textsOf = ({ github }, kind) =>
    github.artifacts.history
      .filter(({ name }) => name.includes(kind))
      .map(({ text }) => JSON.parse(text));

  test.each([
    ['the first', [9001]],
    ['the second', [9002]],
    ['both', [9001, 9002]],
  ])('lets one of two runs hold the step, when it is the marker of %s', async (_, broken) => {
    const { world, cluster } = oneWorker(NO_GROUP);
    breakFinalize(world, 'open', (job) => broken.includes(job.run.id));
    const jobs = await world.settle(() => [1, 2].map(() => world.github.dispatch(WORKFLOW)));
    const steps = textsOf(world, '-closed').map(({ runs }) => runs.at(-1));
    expect(steps.length).toBeGreaterThan(1);
    for (const [index, { from }] of steps.slice(1).entries()) {
      expect(from).toBeGreaterThanOrEqual(steps[index].to);
    }
    expect(world.github.artifacts.history.some(({ name }) => name.endsWith('-retry'))).toBe(true);
    expect(jobs.at(-1).outputs.status).toBe('complete');
    expectEachOnce(world.cloud, cluster.ids);
  });

  test("lets one of two jobs of a run hold it, while the other's marker is on its way", async () => {
    const jobs = [{ name: 'a' }, { name: 'b' }];
    const { world, cluster } = oneWorker({ jobs, inputs: { 'time-budget': '5h' } });
    interceptGitHub(world, async ({ kind, name }, deliver) => {
      if (kind === 'FinalizeArtifact open' && name.endsWith('-open'))
        await world.clock.sleep(20_000);
      return deliver();
    });
    const [loser, winner] = await world.settle();
    expectFailure(loser, 'invalid-input', /its own rollout-name/);
    expect([loser.log.includes('Run 1 of'), winner.outputs.status]).toEqual([false, 'complete']);
    expectEachOnce(world.cloud, cluster.ids);
  });

  test('pauses a step that is working', async () => {
    const { world } = oneWorker(NO_GROUP);
    breakFinalize(world, 'control');
    const jobs = await world.settle(async () => {
      world.github.push();
      await world.clock.sleep(5 * MINUTE);
      world.github.dispatch(WORKFLOW, { command: 'pause' });
    });
    expect(statusesOf(jobs)).toEqual(['paused', 'paused']);
    expectChainToComplete(await world.byHand('resume'));
  });

  test('is not overtaken by the first, when that lands after the step has closed', async () => {
    const { world } = oneWorker();
    const hasClosed = () => textsOf(world, '-closed').length > 0;
    interceptGitHub(world, async ({ kind, name, job }, deliver) => {
      const hangs = kind === 'FinalizeArtifact open' && name.endsWith('-open') && !isFollowUp(job);
      if (hangs) await world.until(hasClosed, 100);
      // The job must outlive the late upload.
      if (kind.endsWith('/dispatches')) await world.clock.sleep(10_000);
      return deliver();
    });
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    const late = world.github.artifacts.history.find(({ name }) => name.endsWith('-open'));
    expect([late.job, world.github.artifacts.all.includes(late)]).toEqual([jobs[0], false]);
    expect(jobs[1].log).not.toContain('settle-time');
  });

  test('leaves the first name as earlier releases made it', async () => {
    const { world } = oneWorker({ inputs: { 'rollout-name': 'prod' } }, { workers: '1.32' });
    await world.settle();
    expect(world.github.artifacts.all.map(({ name }) => name)).toEqual([
      'rolling-upgrade-49591c4129207a23-open',
      'rolling-upgrade-cluster-8f5d1ba7460db035',
      'rolling-upgrade-49591c4129207a23-closed',
    ]);
  });
});
