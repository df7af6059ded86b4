import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from './sim/clock.js';
import { gke, gkeUpgrade, OLD } from './support/gke-world.js';
import { findBrokenPromises } from './support/promises.js';
import { RogueWorld } from './support/rogue-world.js';
import { HOLD } from './support/snapshots.js';
import { WORKFLOW } from './support/workflow.js';
import { World } from './support/world.js';

const inputs = { 'poll-interval': '2m', 'time-budget': '5h' };
const ONE_WORKER = { zones: 1, pools: [{ name: 'default' }] };

/** Makes the action's `complete` untrue: `spoil` runs after its last read of the cluster. */
function spoilAtTheEnd({ executor, github }, spoil) {
  executor.onEffect = ({ label }) => {
    const { text } = github.artifacts.history.at(-1) ?? {};
    if (label.startsWith('upload') && JSON.parse(text).status === 'complete') spoil();
  };
}

describe('the judge of promises refuses a complete with an IBM worker', () => {
  test.each([
    ['on an old minor', (worker) => (worker.version = worker.version.replace('1.31', '1.30'))],
    ['on an old patch', (worker, { version }) => (worker.version = version)],
    ["without their pool's operating system", (worker) => (worker.os = 'UBUNTU_20_64')],
  ])('%s', async (fault, spoil) => {
    const world = new World({ inputs: { ...inputs, 'worker-updates': 'all' } });
    const cluster = world.addCluster(ONE_WORKER);
    const [old] = cluster.workers;
    cluster.publishWorkerPatch();
    spoilAtTheEnd(world, () => spoil(cluster.model.workers[0], old));
    await expect(world.settle()).rejects.toThrow(`said complete with 1 workers ${fault}`);
  });
});

test('the judge of promises refuses a complete with a GKE node on an old minor', async () => {
  const { world, cluster } = gkeUpgrade({ pools: [{ name: 'web', nodes: 1 }] }, { inputs });
  spoilAtTheEnd(world, () => (cluster.model.pools[0].nodes[0].version = OLD));
  await expect(world.settle()).rejects.toThrow('said complete with 1 workers on an old minor');
});

describe('the judge of promises refuses a complete', () => {
  const WEB = { channel: 'RAPID', pools: [{ name: 'web', nodes: 1, autoUpgrade: true }] };
  async function recordOf(world) {
    const [job] = await world.settle();
    const { saved, clusters } = world.endings.get(job);
    const [before] = world.beginnings.get(job).clusters;
    return { saved, omissions: saved.at(-1).omissions, before, after: clusters[0] };
  }
  const expectBroken = (world, text) =>
    expect(findBrokenPromises(world)).toEqual([expect.stringContaining(text)]);

  test('that does not own up to an ignored version', async () => {
    const world = new World({ inputs });
    const cluster = world.addCluster({ options: { ignoreChanges: ['kube_version'] } });
    cluster.edit({ kube_version: '1.32' });
    const { omissions } = await recordOf(world);
    Object.assign(omissions, { ignoredEdits: 0, skippedNodes: 1 });
    expectBroken(world, 'without a word of the old master');
  });

  test('that does not own up to the nodes left to Google', async () => {
    const { world, cluster } = gke(WEB, { inputs });
    cluster.bump('1.32');
    cluster.leftOut = ['web'];
    const { omissions } = await recordOf(world);
    Object.assign(omissions, { autoUpgradeNodes: 0, unreadClusters: 1 });
    expectBroken(world, 'without a word of the old workers');
  });

  test.each([undefined, 1])('that owns up to %s of two held workers', async (heldNodes) => {
    const world = new World({ inputs });
    const { kube } = world.addUpgrade({ zones: 1, pools: [{ name: 'default', perZone: 3 }] });
    for (const { name } of kube.nodes.slice(1)) kube.label(name, { [HOLD]: 'true' });
    const { omissions } = await recordOf(world);
    Object.assign(omissions, { heldNodes, skippedNodes: 2 });
    expectBroken(world, 'without a word of all 2 workers that are held');
  });

  test('whose auto-upgrade-pools: roll left a patch behind', async () => {
    const rolling = { inputs: { ...inputs, 'auto-upgrade-pools': 'roll' } };
    const { world, cluster } = gke({ ...WEB, master: '1.31.5-gke.100' }, rolling);
    cluster.bump(OLD);
    const { before, after } = await recordOf(world);
    after.workers = before.workers;
    expectBroken(world, 'on an old patch');
  });

  test('of which there is no record', async () => {
    const world = new World({ inputs });
    world.addCluster(ONE_WORKER);
    (await recordOf(world)).saved.length = 0;
    expectBroken(world, 'no record of one');
  });
});

test('the judge of promises is not talked round by the log', async () => {
  const world = new World({ inputs });
  world.addUpgrade(ONE_WORKER);
  const [job] = await world.settle();
  world.endings.get(job).clusters[0].workers[0].version = '1.31.1_1500';
  job.lines.push({ text: 'The rollout is complete. It finished already. Another run carries on.' });
  expect(findBrokenPromises(world)).toEqual([expect.stringContaining('on an old minor')]);

  job.outputs.status = 'in-progress';
  world.github.runs.length = 1;
  expect(findBrokenPromises(world)).toEqual([expect.stringContaining('handed over to nobody')]);
});

const FOLLOW_UP = { rollout: `9001.1-2-${'a'.repeat(40)}` };

describe('the judge of time refuses a job', () => {
  test('that outlasts its budget', async () => {
    const world = new RogueWorld({ 'time-budget': '10m' });
    await world.play(({ sleep }) => sleep(9 * MINUTE));
    await expect(world.play(({ sleep }) => sleep(10 * MINUTE))).rejects.toThrow('its time-budget');
  });

  test('that outlasts its only token', async () => {
    const world = new RogueWorld();
    world.env = { IC_IAM_TOKEN: world.cloud.issueToken(20 * MINUTE) };
    await expect(world.play(({ sleep }) => sleep(21 * MINUTE))).rejects.toThrow('its credentials');
  });

  test('unless it waits for Terraform', async () => {
    const world = new RogueWorld({ 'time-budget': '10m' });
    world.terraform.add('dns_record.www', {}, { applyTime: 20 * MINUTE });
    await world.play(({ plan, apply }) => plan().then(apply));
  });
});

test('the judge of chains refuses one that goes on beyond max-steps', async () => {
  const world = new RogueWorld({ 'max-steps': '2' });
  const handOver =
    (link) =>
    ({ say }) => {
      say('in-progress');
      world.github.dispatch(WORKFLOW, { rollout: `9001.1-${link + 2}-${'a'.repeat(40)}` });
    };
  world.scripts.push(...[0, 1, 2, 3, 4].map(handOver), () => {});
  await expect(world.settle()).rejects.toThrow('hand over 5 times');
});

describe('the judge of approvals refuses', () => {
  const planOnly = ({ save, plan }) => save().then(plan);
  const applyAll = ({ save, plan, apply }) => save().then(plan).then(apply);

  test.each([
    ['a replacement', {}, { zone: 'b' }, 'deleted or replaced db.main'],
    ['any change beside a digest', { 'plan-digest': 'abc' }, { size: 2 }, 'plan-digest did not'],
  ])('%s that the approving run did not plan', async (_, inputs, edit, text) => {
    const world = new RogueWorld(inputs);
    world.terraform.existing('db.main', { zone: 'a', size: 1 }, { forceNew: ['zone'] });
    await world.play(planOnly);
    world.terraform.edit('db.main', edit);
    await expect(world.play(applyAll, FOLLOW_UP)).rejects.toThrow(text);
  });

  test("the provider's shrink of a pool that a person grew, until a person runs apply", async () => {
    const world = new RogueWorld();
    const { cluster, terraform } = world;
    terraform.managePool('ibm_container_vpc_worker_pool.edge', cluster, 'edge');
    await world.play(planOnly);
    cluster.resize('edge', 3);
    await expect(world.play(applyAll, FOLLOW_UP)).rejects.toThrow('had the provider shrink');
    cluster.resize('edge', 3);
    await world.play(applyAll);
  });

  test.each([
    [{ pools: 'default: skip' }, 'which is skipped'],
    [{ window: 'Sat 01:00-05:00' }, 'outside the approved window'],
    [{ 'health-check': 'check' }, 'never passed the approved health-check'],
  ])('a watchdog that drops %o', async (approved, text) => {
    const world = new RogueWorld(approved);
    await world.play(({ save }) => save('waiting'));
    for (const name of Object.keys(approved)) delete world.inputs[name];
    const roll = async ({ save, upgrade, say }) => {
      await save();
      upgrade(world.cluster.ids[0]);
      say('complete');
    };
    await expect(world.play(roll, { command: 'continue' })).rejects.toThrow(text);
  });
});

describe('the judge of sizes', () => {
  const WAVE = { pool: 'default', base: 1, size: 2, stage: 'growing' };
  const shrink = ({ resize }) => resize('default', 1);
  async function grown() {
    const world = new RogueWorld();
    await world.play(({ save, resize }) =>
      save('running', [WAVE]).then(() => resize('default', 2)),
    );
    await world.wait(HOUR);
    return world;
  }

  test('lets the client take back its own growth, even if a person asked for that very size', async () => {
    const world = await grown();
    world.cluster.resize('default', 2);
    await world.wait(5 * MINUTE);
    await world.play(shrink);
  });

  test.each([
    ['with no record', ({ github }) => github.loseArtifacts(), 'no record of its wave'],
    ['that a person has resized', ({ cluster }) => cluster.resize('default', 3), 'own growth'],
    [
      'that an autoscaler has changed',
      ({ cluster }) => cluster.autoscale('default', cluster.zones[0], 1),
      'own growth',
    ],
  ])('refuses the shrink of a pool %s', async (_, disturb, text) => {
    const world = await grown();
    disturb(world);
    await world.wait(5 * MINUTE);
    await expect(world.play(shrink)).rejects.toThrow(text);
  });

  test('refuses to reopen a wave that has ended', async () => {
    const world = await grown();
    await world.play(shrink);
    await world.wait(HOUR);
    world.cluster.resize('default', 2);
    await world.wait(HOUR);
    await expect(world.play(shrink)).rejects.toThrow('own growth');
  });

  test('refuses more deletions than the wave added', async () => {
    const world = await grown();
    const { workers, zones } = world.cluster;
    const both = workers.filter(({ pool, zone }) => pool === 'default' && zone === zones[0]);
    const removeBoth = ({ remove }) => both.forEach(({ id }) => remove(id));
    await expect(world.play(removeBoth)).rejects.toThrow('one more than the client added');
  });
});

describe('the judge of failures', () => {
  async function failed(fate, inputs = {}) {
    const world = new RogueWorld({ 'max-unavailable': '50%', ...inputs }, { kind: 'classic' });
    const { ids } = world.cluster;
    world.cluster.spoilUpgrade(fate);
    await world.play(({ upgrade }) => upgrade(ids[0]));
    await world.wait(3 * HOUR);
    return {
      world,
      retry: ({ upgrade }) => upgrade(ids[0]),
      next: ({ upgrade }) => upgrade(ids[3]),
    };
  }

  test.each(['sick', 'fail', 'hang'])('refuses another worker after the fate %s', async (fate) => {
    const { world, next } = await failed(fate);
    await expect(world.play(next)).rejects.toThrow('kept failing');
  });

  test('refuses another worker after a health check that never passed', async () => {
    const { world, next } = await failed(undefined, { 'health-check': 'check' });
    const env = { ROLLOUT_CLUSTER: 'demo', ROLLOUT_WORKER: world.cluster.ids[0] };
    world.shell.scripts.check = () => ({ code: 1 });
    world.shell.run({ args: ['check'], env, stdout() {} });
    await world.wait(2 * HOUR);
    await expect(world.play(next)).rejects.toThrow('kept failing');
  });

  test('allows a retry, and another worker within max-failures', async () => {
    const { world, retry, next } = await failed('fail', { 'max-failures': '1' });
    await world.play(next);
    await world.play(retry);
  });

  test('refuses to repair an outage by deleting', async () => {
    const world = new RogueWorld();
    const { cluster } = world;
    const sick = cluster.workers.filter(({ zone }) => zone === cluster.zones[0]);
    for (const { id } of sick) cluster.makeSick(id);
    await world.wait(5 * MINUTE);
    await expect(world.play(({ upgrade }) => upgrade(sick[0].id))).rejects.toThrow(
      'an outage of zone',
    );
  });
});

describe('the judge of turns refuses', () => {
  function twoWorkflows(inputs) {
    const world = new RogueWorld({ 'max-unavailable': '50%' });
    world.addWorkflow('second.yml', { concurrency: undefined }, [{ inputs }]);
    const upgrade = (index) => async (tools) => {
      await tools.save();
      await tools.sleep(index * MINUTE);
      tools.upgrade(world.cluster.ids[index]);
      await tools.sleep(10 * MINUTE);
    };
    return { world, upgrade };
  }

  test.each([
    ['two rollouts', { 'rollout-name': 'second' }, 'of another rollout'],
    ['two steps of one rollout', {}, 'another step of its rollout'],
  ])('%s that work at once', async (_, inputs, text) => {
    const { world, upgrade } = twoWorkflows(inputs);
    world.scripts.push(upgrade(0), upgrade(3));
    await expect(world.settle()).rejects.toThrow(text);
  });

  test('a rollout that passes over the pause of another', async () => {
    const { world, upgrade } = twoWorkflows({ 'rollout-name': 'second' });
    await world.play(({ save, say }) => save('paused').then(() => say('paused')));
    await expect(world.play(upgrade(0), {}, 'second.yml')).rejects.toThrow('had paused');
  });
});
