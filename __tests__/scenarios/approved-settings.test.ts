import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import { TerraformStandIn } from '../sim/terraform/index.js';
import {
  expectChainToComplete,
  expectEachOnce,
  expectFailure,
  expectUpgraded,
  statusesOf,
} from '../support/expectations.js';
import { gkeUpgrade, requestsOf } from '../support/gke-world.js';
import { followSchedule, letPass, meanwhile, warningsIn } from '../support/meanwhile.js';
import { lagging } from '../support/upgrading.js';
import { WORKFLOW } from '../support/workflow.js';
import { World } from '../support/world.js';

const MENU = 'menu.yml';
const BY_HAND = { workflow_dispatch: { inputs: { rollout: {}, command: {} } } };
const SMALL = { zones: 1, pools: ['default', 'gpu'].map((name) => ({ name, perZone: 2 })) };
const CHECK = 'curl --fail https://shop.localhost/ready';

/** A second workflow for the same rollout, with a watchdog and inputs of its own. */
function addMenu(world, inputs = {}) {
  const on = { ...BY_HAND, schedule: [{ cron: '47 * * * *' }] };
  world.addWorkflow(MENU, { on }, [{ inputs }]);
  return (command) =>
    world.settle(() =>
      command === 'continue'
        ? world.github.schedule(MENU)
        : world.github.dispatch(MENU, { command }),
    );
}

/** The approved run stops after its first request, in a way that `command` would carry on. */
async function interrupted(approved, { command = 'continue', own = {}, spec = SMALL } = {}) {
  const setting = lagging({}, spec, { jobs: [{ inputs: approved }] });
  const { world, writes } = setting;
  const menu = addMenu(world, own);
  if (command === 'continue') world.executor.crashAfter(() => writes().length > 0);
  await meanwhile(
    world,
    () => writes().length > 0,
    () => command === 'resume' && world.github.cancel(world.github.runs[0]),
  );
  return { ...setting, carryOn: () => menu(command) };
}

describe.each(['continue', 'resume'])('%s, from a workflow with other inputs,', (command) => {
  test('leaves out the pool that the approved run skipped, and says why', async () => {
    const { cluster, writes, carryOn } = await interrupted({ pools: 'gpu: skip' }, { command });
    cluster.skipped = 'gpu';
    const jobs = await carryOn();
    expect(writes().map(({ pool }) => pool)).toEqual(['default', 'default']);
    expectChainToComplete(jobs);
    expect(warningsIn([jobs[0]])).toMatch(/\bpools\b/);
  });

  // Virtual time begins on a Monday at 09:00 UTC.
  test('keeps to the approved window', async () => {
    const { world, writes, carryOn } = await interrupted(
      { window: '09:00-11:00 UTC' },
      { command },
    );
    await letPass(world, 3 * HOUR);
    const jobs = await carryOn();
    expect([statusesOf(jobs), writes().length]).toEqual([['waiting'], 1]);
    expect(warningsIn(jobs)).toMatch(/\bwindow\b/);
  });

  test('stops if it lacks the approved hooks, and names the workflow that has them', async () => {
    const { world, cluster, writes, carryOn } = await interrupted(
      { 'health-check': CHECK },
      { command },
    );
    const jobs = await carryOn();
    expect(writes()).toHaveLength(1);
    expectFailure(jobs[0], 'invalid-input', /health-check/);
    expectFailure(jobs[0], 'invalid-input', WORKFLOW);

    expectChainToComplete(await world.byHand(command));
    expectEachOnce(world.cloud, cluster.ids);
  });
});

describe('a watchdog', () => {
  test('keeps to the approved max-unavailable', async () => {
    const own = { 'max-unavailable': '100%' };
    const { cluster, carryOn } = await interrupted({ 'max-unavailable': '1' }, { own });
    const jobs = await carryOn();
    expectChainToComplete(jobs);
    expect(cluster.promises.peakDown).toBe(1);
    expect(warningsIn(jobs)).toMatch(/max-unavailable/);
  });

  test('drains, if the approved run would', async () => {
    const { kube, carryOn } = await interrupted({}, { own: { drain: 'off' } });
    expectChainToComplete(await carryOn());
    expect(kube.drains).toHaveLength(4);
  });

  test('keeps its own time-budget and continue-by', async () => {
    const own = { 'time-budget': '15m', 'continue-by': 'manual' };
    const jobs = await (await interrupted({}, { own })).carryOn();
    expect([statusesOf(jobs), warningsIn(jobs)]).toEqual([['waiting'], '']);
    expect(jobs[0].endedAt - jobs[0].startedAt).toBeLessThanOrEqual(15 * MINUTE);
  });

  test.each([
    ['another health-check', { 'health-check': CHECK }, { 'health-check': 'true' }],
    ["no hook of a pool's own", { pools: `gpu:\n  before-worker: ${CHECK}` }, {}],
  ])('that has %s runs nothing', async (_, approved, own) => {
    const { world, writes, carryOn } = await interrupted(approved, { own });
    const hooks = world.shell.runs.length;
    const jobs = await carryOn();
    expect([writes().length, world.shell.runs.length]).toEqual([1, hooks]);
    expectFailure(jobs[0], 'invalid-input', /health-check|before-worker|pools/);
  });

  test('that has the approved hooks runs them, though no artifact holds their text', async () => {
    const own = { 'health-check': CHECK, pools: `gpu:\n  before-worker: ${CHECK}/gpu` };
    const { world, carryOn } = await interrupted(own, { own: { ...own, 'poll-interval': '1m' } });
    expectChainToComplete(await carryOn());
    expect(world.shell.runsOf(CHECK)).toHaveLength(4);
    expect(world.shell.runsOf(`${CHECK}/gpu`)).toHaveLength(2);
    expect(world.github.artifacts.history.filter(({ text }) => /shop\./.test(text))).toEqual([]);
  });

  test('leaves out a skipped pool on GKE', async () => {
    const pools = [
      { name: 'web', nodes: 2 },
      { name: 'gpu', nodes: 1 },
    ];
    const jobs = [{ inputs: { pools: 'gpu: skip' } }];
    const { world, cluster, google } = gkeUpgrade({ pools, layout: 'unversioned' }, { jobs });
    cluster.leftOut = ['gpu'];
    const menu = addMenu(world);
    world.executor.crashAfter(() => requestsOf(google).length > 0);
    await world.settle();
    expectChainToComplete(await menu('continue'));
    expect(requestsOf(google)).toEqual(['master', 'web']);
  });
});

describe('a follow-up whose workflow was edited with no run', () => {
  async function dropSkip(alsoDo = (world) => world) {
    const setting = lagging({ pools: 'gpu: skip', 'time-budget': '20m' }, SMALL);
    const { world, cluster } = setting;
    cluster.skipped = 'gpu';
    world.onJobEnd = () => {
      delete world.inputs.pools;
      alsoDo(world);
    };
    const jobs = await world.settle();
    expect(setting.writes().filter(({ pool }) => pool === 'gpu')).toEqual([]);
    return jobs;
  }

  test('uses the approved settings', async () => {
    expectChainToComplete(await dropSkip());
  });

  test('stops, if its checkpoint is lost', async () => {
    const jobs = await dropSkip(({ github }) => github.loseArtifacts());
    expect(statusesOf(jobs)).toEqual(['in-progress', 'failed']);
  });
});

test('a new merge approves its own settings', async () => {
  const { world, cluster } = await interrupted({ pools: 'gpu: skip' });
  world.addWorkflow('next.yml', { on: BY_HAND });
  expectChainToComplete(await world.settle(() => world.github.dispatch('next.yml')));
  expectUpgraded(cluster, '1.32');
});

describe("the example workflows carry each other's rollouts", () => {
  const PATCHING = { 'worker-updates': 'all' };

  test("the patching watchdog rolls no patch that a merge's rollout did not ask for", async () => {
    const pools = [SMALL.pools[0], { name: 'gpu', perZone: 2, workers: '1.32' }];
    const setting = lagging({}, { ...SMALL, pools });
    const { world, cluster, writes } = setting;
    cluster.publishWorkerPatch();
    const watchdog = addMenu(world, PATCHING);
    world.executor.crashAfter(() => writes().length > 0);
    await world.settle();
    // The judge would hold the watchdog to its own worker-updates.
    world.onJobEnd = (job) => (world.beginnings.get(job).env['INPUT_WORKER-UPDATES'] = 'minor');
    expectChainToComplete(await watchdog('continue'));
    expect(writes().map(({ pool }) => pool)).toEqual(['default', 'default']);
  });

  test('the menu finishes the patches of a scheduled roll', async () => {
    const jobs = [{ command: 'workers', inputs: PATCHING }];
    const { world, cluster, writes } = lagging({}, { ...SMALL, workers: '1.32' }, { jobs });
    cluster.publishWorkerPatch();
    const menu = addMenu(world);
    await meanwhile(
      world,
      () => writes().length > 0,
      () => world.github.cancel(world.github.runs[0]),
    );
    expectChainToComplete(await menu('resume'));
    expect(cluster.outdated()).toEqual([]);
  });
});

describe("a schedule's command: workers, which meets another workflow's rollout,", () => {
  function withWeeklyPatches(approved) {
    const setting = lagging({}, SMALL, { jobs: [{ inputs: approved }] });
    const { world } = setting;
    const patches = () => ({ ...world.inputs, command: 'workers', 'worker-updates': 'all' });
    const on = { ...BY_HAND, schedule: [{ cron: '17 3 * * 2' }] };
    world.addWorkflow('patch.yml', { on }, [{ with: patches }]);
    return { ...setting, patch: () => world.settle(() => world.github.schedule('patch.yml')) };
  }

  test('keeps to its window', async () => {
    const { world, writes, patch } = withWeeklyPatches({ window: '20:00-23:00' });
    await world.settle();
    expect([statusesOf(await patch()), writes()]).toEqual([['waiting'], []]);
  });

  test.each([
    ['failed', 'invalid-input', () => {}],
    ['was abandoned', 'unhealthy', (world) => world.byHand('abandon')],
    [
      'was abandoned and outdated by a patch',
      'unhealthy',
      (world) => world.byHand('abandon').then(() => world.watched[0].publishWorkerPatch()),
    ],
  ])('does not pass its unhealthy canary after it %s', async (_, reason, interlude) => {
    const approved = { 'health-check': CHECK, 'worker-timeout': '40m' };
    const { world, writes, patch } = withWeeklyPatches(approved);
    world.shell.scripts[CHECK] = () => ({ code: 1 });
    await world.settle();
    await interlude(world);
    expectFailure((await patch()).at(-1), reason, /health-check/);
    expect(writes()).toHaveLength(1);
  });
});

describe('a hook may hold a value that differs from run to run', () => {
  function withFreshValues(inputs) {
    const setting = lagging({ 'health-check': 'check 0', ...inputs }, SMALL);
    const { world } = setting;
    world.onJobEnd = ({ id }) => (world.inputs['health-check'] = `check ${id}`);
    return setting;
  }

  test("in its own workflow's schedule", async () => {
    const { world } = withFreshValues({ 'continue-by': 'schedule' });
    await world.settle();
    expect((await followSchedule(world)).outputs.status).toBe('complete');
  });

  test('after a commit that starts no run', async () => {
    const { world, writes } = withFreshValues({});
    const push = () => world.github.push({ files: { 'README.md': '' }, trigger: false });
    expectChainToComplete(await meanwhile(world, () => writes().length > 0, push));
  });
});

test("a schedule's apply does not get the allow-destroy of another workflow's rollout", async () => {
  const pool = 'ibm_container_vpc_worker_pool.gpu';
  const approved = { 'allow-destroy': pool };
  const { world, cluster } = lagging({}, SMALL, { jobs: [{ inputs: approved }] });
  world.terraform.managePool(pool, cluster, 'gpu');
  cluster.spoilUpgrade('fail');
  await world.settle();
  world.terraform.remove(pool);
  const on = { ...BY_HAND, schedule: [{ cron: '17 3 * * *' }] };
  world.addWorkflow('nightly.yml', { on }, [
    { with: () => ({ ...world.inputs, command: 'apply' }) },
  ]);
  const [job] = await world.settle(() => world.github.schedule('nightly.yml'));
  expectFailure(job, 'destroy-refused', pool);
});

test("a schedule's follow-up approves no settings either", async () => {
  const approved = { 'rollout-name': 'b', pools: 'gpu: skip', 'before-worker': 'prepare' };
  const jobs = [{ name: 'b', inputs: approved }];
  const world = new World({ inputs: { 'poll-interval': '3m' }, jobs });
  const states = { a: new TerraformStandIn(world), b: world.terraform };
  world.programsOf = ({ name }) => ({ terraform: states[name] });
  for (const [name, terraform] of Object.entries(states))
    world.addCluster({ ...SMALL, master: '1.32', workers: '1.31', name, terraform }).job = name;
  const patches = (name) => ({ ...world.inputs, command: 'workers', 'rollout-name': name });
  const on = { ...BY_HAND, schedule: [{ cron: '17 3 * * 2' }] };
  world.addWorkflow(
    'patch.yml',
    { on },
    ['a', 'b'].map((name) => ({ name, with: () => patches(name) })),
  );
  world.shell.scripts.prepare = () => ({ code: 1 });
  await world.settle();
  world.github.push({ trigger: false });
  const later = await world.settle(() => world.github.schedule('patch.yml'));
  const ofB = later.filter(({ name }) => name === 'b');
  expect(ofB.length).toBeGreaterThan(1);
  for (const job of ofB) expectFailure(job, 'invalid-input', /before-worker/);
});

test("a check from a dispatch's input is not replaced by the same workflow's default", async () => {
  const workflow_dispatch = { inputs: { rollout: {}, check: {} } };
  const workflow = { on: { workflow_dispatch, schedule: [{ cron: '47 * * * *' }] } };
  const given = ({ eventName, inputs }) => ({
    ...world.inputs,
    command: eventName === 'schedule' ? 'continue' : 'apply',
    'health-check': inputs.check || 'true',
  });
  const { world, writes } = lagging({}, SMALL, { workflow, jobs: [{ with: given }] });
  world.executor.crashAfter(() => writes().length > 0);
  await world.settle(() => world.github.dispatch(WORKFLOW, { check: CHECK }));
  expectFailure((await world.watchdog())[0], 'invalid-input', /health-check/);
});
