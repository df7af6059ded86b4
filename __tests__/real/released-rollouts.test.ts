import { describe, expect, test } from 'vitest';
import {
  expectChainToComplete,
  expectEachOnce,
  expectUpgraded,
  statusesOf,
  workerWrites,
} from '../support/expectations.js';
import { ADDRESS } from '../support/stand-in-world.js';
import { expectOriginalSizes, resizesOf } from '../support/surging.js';
import { WORKFLOW } from '../support/workflow.js';
import { hasRelease, RELEASE, releasedRollout } from './support/release.js';

const CORDON = 'terraform-rolling-upgrade/cordon';
const SURGE = { 'max-surge': '100%' };
const ONE_STEP = { 'time-budget': '10m' };
const DEPENDENT = 'helm_release.app';

if (!hasRelease) {
  process.stderr.write(`
!!! SKIPPED: every test that finishes a rollout which the released bundle began.
!!! This clone lacks commit ${RELEASE}. Run: git fetch --unshallow
!!! This run is no evidence that such rollouts survive the next release.
`);
}

/** Its merge also adds a resource that Terraform may create only after the roll. */
async function begin(inputs = {}) {
  const world = await releasedRollout(inputs);
  world.terraform.add(DEPENDENT, { chart: 'app' }, { dependsOn: [ADDRESS] });
  return world;
}

function expectFinished({ cluster, kube, promises, terraform }) {
  expectUpgraded(cluster, '1.32');
  expectOriginalSizes(cluster);
  expect(kube.nodes.filter(({ cordon, annotations }) => cordon ?? annotations[CORDON])).toEqual([]);
  expect(promises.violations).toEqual([]);
  expect(terraform.stored(DEPENDENT)).toMatchObject({ chart: 'app' });
}

function expectRolled(world) {
  expectFinished(world);
  expectEachOnce(world.cloud, world.ids);
  expect(resizesOf(world)).toEqual([]);
}

/** One wave for each pool, which took the old workers after their drains. */
function expectSurged(world) {
  const { cloud, kube, ids, promises } = world;
  expectFinished(world);
  expect(resizesOf(world).sort()).toEqual(['default 1', 'default 2', 'edge 1', 'edge 2']);
  expect(cloud.writes.filter(({ worker }) => worker)).toEqual([]);
  expect(promises.undrained).toEqual([]);
  const drained = kube.drains.filter(({ endedAt }) => endedAt).map(({ id }) => id);
  expect(new Set(drained)).toEqual(new Set(ids));
}

/** Keeps the new workers of these zones from coming up, until the result is called. */
function stallProvisioning({ model: { fleet } }, zones) {
  const provision = fleet.provision.bind(fleet);
  let isStalled = true;
  fleet.provision = function* (slot, ...rest) {
    for (const wait of provision(slot, ...rest)) {
      yield wait;
      while (isStalled && zones.includes(slot.zone)) yield 100;
    }
  };
  return () => (isStalled = false);
}

describe.skipIf(!hasRelease)('a rollout that the released bundle began is finished', () => {
  test('from the middle of a drain, under the digest of a released preview', async () => {
    const inputs = {};
    const world = await begin(inputs);
    const { github, kube } = world;
    github.push({ files: { 'infra/main.tf': '' }, trigger: false });
    const [preview] = await world.settle(() => github.dispatch(WORKFLOW, { command: 'plan' }));
    inputs['plan-digest'] = preview.outputs['plan-digest'];
    expect(inputs['plan-digest'], preview.log).toBeTruthy();
    kube.addDeployment({ name: 'web', replicas: 6, minAvailable: 6 });

    const ended = world.settle();
    await world.moveTagWhen(() => kube.cordoned().length > 0);
    expect(kube.node(kube.cordoned()[0]).annotations).toEqual({ [CORDON]: '1' });
    kube.workloads.deployments[0].minAvailable = 4;

    expectChainToComplete(await ended);
    expectRolled(world);
  });

  test('from a half-grown wave, whose sizes are in the token too', async () => {
    const world = await begin(SURGE);
    const { cluster, github } = world;
    const [stalledZone] = cluster.zones;
    const letProvision = stallProvisioning(cluster, [stalledZone]);

    const ended = world.settle();
    await world.moveTagWhen(() => cluster.workers.filter(({ up }) => up).length === 10);
    expect(cluster.down().map(({ zone }) => zone)).toEqual([stalledZone, stalledZone]);
    expect(github.runs.at(-1).inputs.rollout).toMatch(/(~\w+\.1){2}$/);
    letProvision();

    expectChainToComplete(await ended);
    expectSurged(world);
  });

  test('after its runner died as a pool grew, which only the update artifact tells', async () => {
    const world = await begin({ ...SURGE, ...ONE_STEP });
    const { github } = world;
    world.onFirst('pool-size', world.killRunner);
    const killed = (await world.settle()).at(-1);
    expect(killed.crashed, killed.log).toBe(true);
    const withWave = github.artifacts.select(({ text }) => text.includes('"base":1'));
    expect(withWave.map(({ name }) => name)).toEqual([expect.stringMatching(/-update$/)]);

    world.moveTag();

    expectChainToComplete(await world.settle(() => github.schedule(WORKFLOW)));
    expectSurged(world);
  });

  test('after a pause, which holds until resume', async () => {
    const world = await begin(ONE_STEP);
    const { cloud, github } = world;
    const inputs = { rollout: { required: false }, command: { required: false } };
    const on = { workflow_dispatch: { inputs } };
    world.addWorkflow('menu.yml', ONE_STEP, { on, concurrency: undefined });
    const letProvision = stallProvisioning(world.cluster, world.cluster.zones);
    world.onFirst('worker', () => github.dispatch('menu.yml', { command: 'pause' }));
    expect(statusesOf(await world.settle()).at(-1)).toBe('paused');
    letProvision();
    const requested = workerWrites(cloud).length;
    expect(requested).toBeLessThan(world.ids.length);

    world.moveTag();
    const watchdog = await world.settle(() => github.schedule(WORKFLOW));
    const merge = await world.settle();

    expect(statusesOf(watchdog), watchdog[0].log).toEqual(['idle']);
    expect(statusesOf(merge).at(-1), merge.at(-1).log).toBe('paused');
    expect(workerWrites(cloud)).toHaveLength(requested);
    expectChainToComplete(
      await world.settle(() => github.dispatch(WORKFLOW, { command: 'resume' })),
    );
    expectRolled(world);
  });

  test('by the watchdog of the patching workflow, which has worker-updates: all', async () => {
    const world = await begin();
    const on = {
      schedule: [{ cron: '47 * * * *' }],
      workflow_dispatch: { inputs: { rollout: { required: false } } },
    };
    const commandOf = ({ eventName }) => (eventName === 'schedule' ? 'continue' : 'workers');
    world.addWorkflow('patch.yml', { 'worker-updates': 'all' }, { on }, commandOf);
    world.onFirst('worker', world.killRunner);
    const killed = (await world.settle()).at(-1);
    expect(killed.crashed, killed.log).toBe(true);

    world.moveTag();
    // The watchdog's own step cannot finish it, so a follow-up has to.
    world.scheduler.onJobEnd = stallProvisioning(world.cluster, world.cluster.zones);

    expectChainToComplete(await world.settle(() => world.github.schedule('patch.yml')));
    expectRolled(world);
  });
});
