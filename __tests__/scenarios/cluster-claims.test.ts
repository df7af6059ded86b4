import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import {
  expectChainToComplete,
  expectEachOnce,
  expectFailure,
  expectUpgraded,
  statusesOf,
  workerWrites,
} from '../support/expectations.js';
import { expectAllOn, gkeUpgrade, requestsOf } from '../support/gke-world.js';
import { letPass, meanwhile, warningsIn } from '../support/meanwhile.js';
import { expectOriginalSizes, resizesOf, surging } from '../support/surging.js';
import { lagging } from '../support/upgrading.js';
import { WORKFLOW } from '../support/workflow.js';

const OTHER = 'other.yml';
const SMALL = { zones: 2, pools: [{ name: 'default', perZone: 2 }] };
const BY_HAND = { workflow_dispatch: { inputs: { rollout: {}, command: {} } } };
const SCHEDULED = { ...BY_HAND, schedule: [{ cron: '17 * * * *' }] };
const FIRST = { 'rollout-name': 'alpha' };
const NAMES_THE_FIRST = /alpha|upgrade\.yml/;

/** A workflow with a rollout name and, unless `changes` says otherwise, a queue of its own. */
function addOther(world, changes = {}, inputs = {}) {
  const workflow = { on: SCHEDULED, concurrency: { group: 'other', queue: 'max' }, ...changes };
  world.addWorkflow(OTHER, workflow, [{ inputs: { 'rollout-name': 'beta', ...inputs } }]);
  const start = (command = 'apply') => world.github.dispatch(OTHER, { command });
  return { start, run: (command?) => world.settle(() => start(command)) };
}

const jobsOf = (jobs, file) => jobs.filter(({ run }) => run.workflow.file === file);

/** The workflows and branches whose jobs drained a node, or wrote to the container API. */
function writersIn({ executor }) {
  const isWrite = ({ label }) => /kubectl drain|(POST|PUT|PATCH) \S*\/global\//.test(label);
  const runs = executor.effects.filter(isWrite).map(({ job }) => job.run);
  return [...new Set(runs.map(({ workflow, branch }) => `${workflow.file} on ${branch}`))];
}

const ONLY_THE_FIRST = [`${WORKFLOW} on main`];

describe('a second rollout on a cluster waits for one that is running', () => {
  test.each([
    ['in a queue of its own', {}],
    ['in the same queue', { concurrency: { group: 'cluster-upgrade', queue: 'max' } }],
  ])('from another workflow, %s', async (_, changes) => {
    const { world, cluster, writes } = lagging({ ...FIRST, 'max-steps': '8' }, SMALL);
    const other = addOther(world, changes);
    const jobs = await meanwhile(world, () => writes().length > 0, other.start);
    expect(writersIn(world)).toEqual(ONLY_THE_FIRST);
    expectEachOnce(world.cloud, cluster.ids);
    expectChainToComplete(jobsOf(jobs, WORKFLOW));
    expectChainToComplete(jobsOf(jobs, OTHER));
    expect(jobsOf(jobs, OTHER)[0].log).toMatch(NAMES_THE_FIRST);
    expect(cluster.promises.peakDown).toBe(1);
  });

  test('up to its own max-steps, and then names it', async () => {
    const { world, writes } = lagging({ ...FIRST, 'time-budget': '20m' }, SMALL);
    const other = addOther(world, {}, { 'max-steps': '2' });
    const jobs = await meanwhile(world, () => writes().length > 0, other.start);
    expectFailure(jobsOf(jobs, OTHER).at(-1), 'stalled', NAMES_THE_FIRST);
    expectChainToComplete(jobsOf(jobs, WORKFLOW));
  });

  test('from another branch', async () => {
    const concurrency = { group: '${{ github.ref }}', queue: 'max' };
    const workflow = { on: { ...BY_HAND, push: null }, concurrency };
    const { world, cluster, writes } = lagging(FIRST, SMALL, { workflow });
    const jobs = await meanwhile(
      world,
      () => writes().length > 0,
      () => world.github.push({ branch: 'release' }),
    );
    const onBranch = (name) => jobs.filter(({ run }) => run.branch === name);
    expect(writersIn(world)).toEqual(ONLY_THE_FIRST);
    expectEachOnce(world.cloud, cluster.ids);
    expectChainToComplete(onBranch('main'));
    expectChainToComplete(onBranch('release'));
    expect(onBranch('release')[0].log).toMatch(/\bmain\b/);
  });

  test('when both start in the same second', async () => {
    const { world, cluster } = lagging(FIRST, SMALL);
    const other = addOther(world);
    const jobs = await world.settle(() => [world.github.push(), other.start()]);
    expectEachOnce(world.cloud, cluster.ids);
    for (const file of [WORKFLOW, OTHER]) expectChainToComplete(jobsOf(jobs, file));
  });

  test('and leaves its cordons alone', async () => {
    const { world, cluster, kube } = lagging(FIRST, SMALL);
    kube.addDeployment({ name: 'web', replicas: 4, minAvailable: 4 });
    const other = addOther(world, {}, { 'time-budget': '10m', 'continue-by': 'manual' });
    let cordons;
    await meanwhile(
      world,
      () => kube.cordoned().length > 0,
      async () => {
        const before = [kube.cordoned(), kube.drains.length];
        other.start();
        await world.clock.sleep(15 * MINUTE);
        cordons = { before, after: [kube.cordoned(), kube.drains.length] };
        kube.workloads.deployments[0].minAvailable = 2;
      },
    );
    expect(cordons.after).toEqual(cordons.before);
    expectEachOnce(world.cloud, cluster.ids);
  });

  test("and does not take its surge for the pool's size", async () => {
    const { world, cluster } = surging(FIRST, { zones: 2 });
    const other = addOther(world);
    const jobs = await meanwhile(world, () => cluster.workers.length > 4, other.start);
    expect(writersIn(world)).toEqual(ONLY_THE_FIRST);
    expect(resizesOf(world)).toEqual(['default 4', 'default 2']);
    for (const file of [WORKFLOW, OTHER]) expectChainToComplete(jobsOf(jobs, file));
  });

  test('on GKE', async () => {
    const pools = [
      { name: 'web', nodes: 2 },
      { name: 'batch', nodes: 1 },
    ];
    const inputs = { ...FIRST, 'health-check': 'check' };
    const { world, cluster, google } = gkeUpgrade({ pools }, { inputs });
    world.shell.scripts.check = () => ({ takes: 20 * MINUTE });
    const other = addOther(world, {}, { 'health-check': '' });
    const jobs = await meanwhile(world, () => requestsOf(google).includes('web'), other.start);
    expect(requestsOf(google)).toEqual(['master', 'web', 'batch']);
    const [, web, batch] = google.writes;
    expect(batch.at - web.at).toBeGreaterThan(30 * MINUTE);
    expect(jobsOf(jobs, OTHER)[0].log).toMatch(NAMES_THE_FIRST);
    for (const file of [WORKFLOW, OTHER]) expectChainToComplete(jobsOf(jobs, file));
    expectAllOn(cluster);
  });

  test('but not for one on another cluster', async () => {
    const { world, cluster, writes } = lagging({ ...FIRST, clusters: 'demo' }, { zones: 1 });
    const second = world.addCluster({ name: 'second', master: '1.32', workers: '1.31', zones: 1 });
    [cluster.job, second.job] = ['upgrade', 'second'];
    const inputs = { 'rollout-name': 'beta', clusters: 'second' };
    world.addWorkflow(OTHER, { on: BY_HAND, concurrency: undefined }, [{ name: 'second', inputs }]);
    await meanwhile(
      world,
      () => writes().length > 0,
      () => world.github.dispatch(OTHER),
    );
    expect(writes()[1]).toMatchObject({ cluster: second.id });
    expect(writes()[1].at - writes()[0].at).toBeLessThan(10 * MINUTE);
  });
});

describe('while the first rollout is waiting for its next run, a second', () => {
  async function waitingFirst(changes?) {
    const setting = lagging(FIRST, SMALL, { jobs: [{ inputs: { 'continue-by': 'manual' } }] });
    const other = addOther(setting.world, changes);
    expect(statusesOf(await setting.world.settle())).toEqual(['waiting']);
    await letPass(setting.world, HOUR);
    return { ...setting, other, before: setting.writes().length };
  }

  test('ends as waiting, and names it', async () => {
    const { other, writes, before } = await waitingFirst();
    const jobs = await other.run();
    expect([statusesOf(jobs), writes().length]).toEqual([['waiting'], before]);
    expect(jobs[0].log).toMatch(NAMES_THE_FIRST);
  });

  test('fails, if no schedule would wake it', async () => {
    const { other, writes, before } = await waitingFirst({ on: BY_HAND });
    expectFailure((await other.run())[0], 'preflight-failed', NAMES_THE_FIRST);
    expect(writes()).toHaveLength(before);
  });

  test('takes over after a day, and the first then stands back', async () => {
    const { world, cluster, other, writes, before } = await waitingFirst();
    await letPass(world, 24 * HOUR);
    const jobs = await meanwhile(
      world,
      () => writes().length > before,
      () => world.github.schedule(WORKFLOW),
      other.start,
    );
    expectChainToComplete(jobsOf(jobs, OTHER));
    expectEachOnce(world.cloud, cluster.ids);
    expect(cluster.promises.peakDown).toBe(1);
  });
});

describe("a cluster's pause", () => {
  const cancel = ({ github }) => github.cancel(github.runs[0]);
  const pause = ({ github }) => github.dispatch('control.yml', { command: 'pause' });

  async function paused(inputs = {}, stop = pause) {
    const setting = lagging(inputs, SMALL);
    const { world, writes } = setting;
    world.addWorkflow('control.yml', { on: BY_HAND, concurrency: undefined });
    await meanwhile(
      world,
      () => writes().length > 0,
      () => stop(world),
    );
    await letPass(world, 30 * HOUR);
    return { ...setting, before: writes().length };
  }

  test.each([
    ['command: pause', pause],
    ['a cancel', cancel],
  ])('by %s holds when path is renamed, until resume', async (_, stop) => {
    const { world, cluster, writes, before } = await paused({}, stop);
    world.inputs.path = 'platform';
    world.terraform.add('dns_record.www', {});
    const jobs = await world.settle(() => world.github.push({ files: { 'platform/main.tf': '' } }));
    expect([statusesOf(jobs), writes().length]).toEqual([['paused'], before]);
    expect(world.terraform.applied).toEqual([['dns_record.www']]);

    expectChainToComplete(await world.byHand('resume'));
    expectEachOnce(world.cloud, cluster.ids);
  });

  test.each([WORKFLOW, OTHER])('holds another workflow, until resume in %s', async (file) => {
    const { world, cluster, writes, before } = await paused(FIRST);
    const jobs = await addOther(world).run();
    expect([statusesOf(jobs), writes().length]).toEqual([['paused'], before]);
    expect(jobs[0].log).toMatch(NAMES_THE_FIRST);

    const resume = () => world.github.dispatch(file, { command: 'resume' });
    expectChainToComplete(await world.settle(resume));
    expectEachOnce(world.cloud, cluster.ids);
    // The first was told to pause itself, so only its own resume lifts that.
    const [next, command] = file === OTHER ? [WORKFLOW, 'resume'] : [OTHER, 'apply'];
    expectChainToComplete(await world.settle(() => world.github.dispatch(next, { command })));
  });

  test('ends with the rollout that it was given to', async () => {
    const { world, cluster } = await paused(FIRST);
    const other = addOther(world);
    await other.run();
    await world.byHand('abandon');
    expectChainToComplete(await other.run());
    expectEachOnce(world.cloud, cluster.ids);
  });

  test('holds a renamed rollout on GKE', async () => {
    const { world, google } = gkeUpgrade({ pools: [{ name: 'web', nodes: 2 }] }, { inputs: FIRST });
    await meanwhile(
      world,
      () => requestsOf(google).length > 0,
      () => cancel(world),
    );
    await letPass(world, HOUR);
    world.inputs['rollout-name'] = 'beta';
    expect([statusesOf(await world.settle()), requestsOf(google)]).toEqual([
      ['paused'],
      ['master'],
    ]);
  });
});

describe('a second rollout takes over from one that died', () => {
  test('with the worker that it had just requested', async () => {
    const { world, cluster } = lagging(FIRST, SMALL);
    world.executor.crashAfter(() => workerWrites(world.cloud).length === 2);
    await world.settle();
    expectChainToComplete(await addOther(world).run());
    expectEachOnce(world.cloud, cluster.ids);
  });

  async function diedInWave() {
    const workflow = { on: { ...SCHEDULED, push: null } };
    const spec = { terraform: null, zones: 2 };
    const setting = surging({ ...FIRST, 'max-surge': '1' }, spec, { workflow });
    const { world, cluster } = setting;
    world.inputs.clusters = cluster.crn;
    world.executor.crashAfter(() => resizesOf(world).length === 1);
    await world.settle();
    await letPass(world, HOUR);
    return setting;
  }

  test('with its open wave, which the first then no longer has', async () => {
    const { world, cluster } = await diedInWave();
    expectChainToComplete(await addOther(world).run());
    expectOriginalSizes(cluster);
    expectUpgraded(cluster, '1.32');

    const resizes = resizesOf(world);
    cluster.resize('default', 3);
    await letPass(world, HOUR);
    expectChainToComplete(await world.watchdog());
    expect([resizesOf(world), cluster.workers.length]).toEqual([resizes, 6]);
  });

  test('but keeps the size of a pool that another branch grew', async () => {
    const { world, cluster } = await diedInWave();
    const jobs = await world.settle(() => world.github.push({ branch: 'release' }));
    expectChainToComplete(jobs);
    expect(warningsIn(jobs)).toMatch(/Pool default.*may still have extra workers/);
    expect(resizesOf(world)).not.toContain('default 2');

    await world.watchdog();
    await letPass(world, HOUR);
    expect(cluster.workers).toHaveLength(6);
  });
});

test('two rollouts that each come to want the cluster of the other take turns', async () => {
  const [alpha, beta] = ['demo', 'second'].map((clusters) => ({ clusters }));
  const jobs = [{ inputs: Object.assign(alpha, FIRST) }];
  const { world, cluster } = lagging({ 'continue-by': 'manual' }, SMALL, { jobs });
  const second = world.addCluster({ name: 'second', master: '1.32', workers: '1.31', ...SMALL });
  world.addWorkflow(OTHER, { on: SCHEDULED }, [
    { inputs: Object.assign(beta, { 'rollout-name': 'beta' }) },
  ]);
  const applyBoth = async () => {
    for (const file of [WORKFLOW, OTHER]) await world.settle(() => world.github.dispatch(file));
  };
  await applyBoth();
  alpha.clusters = beta.clusters = 'demo\nsecond';
  for (let round = 0; round < 8; round++) await applyBoth();
  for (const one of [cluster, second]) expectUpgraded(one, '1.32');
});
