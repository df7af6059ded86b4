import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE, SECOND } from '../sim/clock.js';
import { TerraformStandIn } from '../sim/terraform/index.js';
import {
  expectChainToComplete,
  expectFailure,
  expectUpgraded,
  statusesOf,
} from '../support/expectations.js';
import { gkeUpgrade } from '../support/gke-world.js';
import { warningsIn } from '../support/meanwhile.js';
import { interceptKubernetes } from '../support/intercept-kubernetes.js';
import { lagging } from '../support/upgrading.js';
import { World } from '../support/world.js';

const SMALL = { zones: 2, pools: [{ name: 'default', perZone: 1 }] };

describe.each(['dispatch', 'manual', 'schedule'])('with continue-by: %s', (mode) => {
  const limits = { 'continue-by': mode, 'max-steps': '6' };

  /** Starts the next step at once, as an eager person or schedule would. */
  async function lastOfSteps(world) {
    await world.settle();
    while (world.jobs.at(-1).outputs.status === 'waiting' && world.jobs.length < 12) {
      await world.settle(() => world.clock.sleep(5 * MINUTE));
      await world.watchdog();
    }
    return world.jobs.at(-1);
  }

  test.each([
    ['health-check', 'unhealthy', 1],
    ['before-worker', 'hook-failed', 0],
  ])('a %s that outlasts every step fails after worker-timeout', async (hook, reason, count) => {
    const { world, kube, writes } = lagging({ ...limits, [hook]: 'hang' }, SMALL);
    world.shell.scripts.hang = () => ({ takes: 100 * HOUR });
    const last = await lastOfSteps(world);
    expectFailure(last, reason, hook);
    expect(last.endedAt - world.shell.runs[0].at).toBeLessThan(2 * HOUR);
    expect([writes().length, kube.cordoned()]).toEqual([count, []]);
  });

  test('a drain that outlasts every step fails after drain-timeout', async () => {
    const inputs = { ...limits, 'time-budget': '25m', 'max-steps': '12' };
    const { world, kube, writes } = lagging(inputs, SMALL);
    kube.addDeployment({ name: 'db', replicas: 2, minAvailable: 2 });
    expectFailure(await lastOfSteps(world), 'drain-blocked', /default\/db/);
    expect([writes(), kube.cordoned()]).toEqual([[], []]);
  });
});

test('a health-check that outlasts every step fails a pool on GKE', async () => {
  const inputs = { 'health-check': 'hang', 'max-steps': '6' };
  const { world } = gkeUpgrade({ pools: [{ name: 'web', nodes: 2 }] }, { inputs });
  world.shell.scripts.hang = () => ({ takes: 100 * HOUR });
  expectFailure((await world.settle()).at(-1), 'unhealthy', /health-check/);
});

test('a health-check that outlasts every step fails a wave', async () => {
  const { world } = lagging({ 'health-check': 'hang', 'max-steps': '6', 'max-surge': '1' }, SMALL);
  world.shell.scripts.hang = () => ({ takes: 100 * HOUR });
  expectFailure((await world.settle()).at(-1), 'unhealthy', /health-check/);
});

describe('a step that ends with 30 cordons, each of which takes 12 seconds to lift', () => {
  async function closeSlowly() {
    const inputs = {
      'continue-by': 'manual',
      'time-budget': '15m',
      'max-unavailable': '100%',
      'one-zone-at-a-time': 'false',
      canary: '0',
      'wait-for-workloads': 'false',
    };
    const setting = lagging(inputs, { pools: [{ name: 'default', perZone: 10 }] });
    const { world, kube } = setting;
    kube.addDeployment({ name: 'slow', replicas: 30, stopTime: HOUR, gracePeriod: HOUR });
    const lifts = [];
    interceptKubernetes(kube, async ({ body = '' }, serve) => {
      if (!/"unschedulable":(null|false)/.test(body)) return serve();
      lifts.push({ cordons: kube.cordoned().length, saved: closingsOf(world).length });
      const reply = await serve();
      await world.clock.sleep(12 * SECOND);
      return reply;
    });
    const [job] = await world.settle();
    return { ...setting, job, lifts };
  }

  const closingsOf = ({ github }) =>
    github.artifacts.history.filter(({ name }) => name.endsWith('-closed'));

  test('saves its checkpoint first, ends inside time-budget, and tells of what remains', async () => {
    const { world, job, kube, lifts } = await closeSlowly();
    expect(lifts[0]).toEqual({ cordons: 30, saved: 1 });
    expect(job.endedAt - job.startedAt).toBeLessThanOrEqual(15 * MINUTE);
    expect(job.outputs.status).toBe('waiting');
    expect(/left cordoned/.test(warningsIn([job]))).toBe(kube.cordoned().length > 0);

    await world.byHand('abandon');
    expect(kube.cordoned()).toEqual([]);
  });
});

describe('production, after a staging rollout of more steps than its own max-steps', () => {
  function stagingThenProduction() {
    const jobs = [
      { name: 'staging', inputs: { 'rollout-name': 'staging', 'time-budget': '12m' } },
      {
        name: 'production',
        needs: 'staging',
        if: ({ staging }) => staging.outputs.status === 'complete',
        inputs: { 'rollout-name': 'production', 'max-steps': '3', 'worker-timeout': '9h' },
      },
    ];
    const world = new World({ inputs: { 'poll-interval': '3m' }, jobs });
    const states = { staging: world.terraform, production: new TerraformStandIn(world) };
    world.programsOf = ({ name }) => ({ terraform: states[name] });
    const [, production] = Object.entries(states).map(([name, terraform]) =>
      Object.assign(world.addUpgrade({ ...SMALL, name, terraform }), { job: name }),
    );
    const stepsOf = (wanted) => world.jobs.filter(({ name }) => name === wanted);
    return { world, production, stepsOf };
  }

  test('counts its own steps', async () => {
    const { world, production, stepsOf } = stagingThenProduction();
    await world.settle();
    const steps = stepsOf('production');
    expect(stepsOf('staging').length - steps.length).toBeGreaterThan(3);
    expectChainToComplete(steps);
    expect(steps.map(({ outputs }) => outputs.step)).toEqual(['1', '2']);
    expectUpgraded(production, '1.32');
  });

  test('still ends at max-steps if it loses every checkpoint', async () => {
    const { world, production, stepsOf } = stagingThenProduction();
    production.spoilUpgrade('hang');
    world.onJobEnd = () => world.github.loseArtifacts((one) => one.job.name === 'production');
    await world.settle();
    const steps = stepsOf('production');
    expectFailure(steps.at(-1), 'stalled', /max-steps/);
    expect(steps.length).toBeOneOf([3, 4]);
  });
});

describe.each([
  ['a closed window', { window: 'Sat 01:00-05:00 UTC' }],
  ['continue-by: schedule', { 'continue-by': 'schedule' }],
])('%s', (_, inputs) => {
  const on = {
    push: null,
    schedule: [{ cron: '47 * * * *' }],
    workflow_dispatch: { inputs: { rollout: {} } },
  };

  test.each([
    ['release', true],
    ['main', false],
  ])('on branch %s warns that schedules run on the default one: %s', async (branch, warns) => {
    const { world } = lagging(inputs, SMALL, { workflow: { on } });
    const jobs = await world.settle(() => world.github.push({ branch }));
    expect(statusesOf(jobs)).toEqual(['waiting']);
    expect(/schedule.*default branch/is.test(warningsIn(jobs))).toBe(warns);
  });
});

test("another rollout's failing runs do not keep a worker's timeout from running out", async () => {
  const { world, cluster } = lagging({ 'continue-by': 'schedule' }, SMALL);
  cluster.spoilUpgrade('hang');
  const on = { workflow_dispatch: { inputs: { rollout: {} } } };
  const inputs = { 'rollout-name': 'staging', 'max-unavailable': 'many' };
  world.addWorkflow('staging.yml', { on }, [{ inputs }]);
  await world.settle();
  for (let hour = 0; hour < 2; hour++) {
    await world.settle(() => world.clock.sleep(HOUR));
    await world.settle(() => world.github.dispatch('staging.yml'));
    await world.watchdog();
  }
  expectFailure(world.jobs.at(-1), 'worker-failed', /worker-timeout/);
});

test('deletions and statuses that GitHub never answers do not outlast the budget', async () => {
  const { world } = lagging({ 'time-budget': '10m', 'max-steps': '3' }, SMALL);
  world.network.inject(/^DELETE|^POST .*statuses/, 'silence after', Infinity);
  const jobs = await world.settle();
  expectFailure(jobs.at(-1), 'stalled', /max-steps/);
  const lengths = jobs.map(({ startedAt, mainEndedAt }) => mainEndedAt - startedAt);
  expect(Math.max(...lengths)).toBeLessThanOrEqual(10 * MINUTE);
});
