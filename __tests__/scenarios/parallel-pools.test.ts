import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../sim/clock.js';
import { expectChainToComplete, expectFailure, statusesOf } from '../support/expectations.js';
import { expectAllOn, gkeUpgrade, requestsOf, warningsOf } from '../support/gke-world.js';
import { followSchedule, letPass, meanwhile } from '../support/meanwhile.js';
import { previewOf } from '../support/readiness.js';
import { BREAKS, ibmMerged, logOf, rkeMerged } from '../support/workload-worlds.js';

const NAMES = ['web', 'batch', 'cache', 'system'];
const IN_ORDER = ['master', ...NAMES];
const ALL = { 'parallel-pools': 'all' };
const AT_ONCE = { ...ALL, canary: '0' };
const TWO = { 'parallel-pools': '2', canary: '0' };
const IN_PLACE = { maxSurge: 0, maxUnavailable: 1 };
const NODE = 6 * MINUTE;

function fourPools(inputs, { sizes = [5, 4, 3, 2], switches, upgradeSettings, ...spec } = {}) {
  const pools = sizes.map((nodes, index) => ({ name: NAMES[index], nodes, upgradeSettings }));
  const setting = gkeUpgrade(
    { pools, ...spec },
    {
      inputs: { 'poll-interval': '1m', 'time-budget': '5h', ...inputs },
      switches: { poolsOverlap: true, ...switches },
      timing: { node: [NODE, NODE] },
    },
  );
  return { ...setting, kube: setting.cluster.kube };
}

const upgradesOf = ({ model }) => model.operations.filter(({ pool, version }) => pool && version);

const upgradeOf = (cluster, name) => upgradesOf(cluster).findLast(({ pool }) => pool.name === name);

/** For each upgrade of a pool, how many were running once it had begun. */
const widthsOf = (cluster) =>
  upgradesOf(cluster).map(
    ({ startedAt: at }, _, all) =>
      all.filter(({ startedAt, endedAt = Infinity }) => startedAt <= at && at < endedAt).length,
  );

describe('pools go in order', () => {
  test.each([
    [{}, [1, 1, 1, 1]],
    [{ canary: '0' }, [1, 1, 1, 1]],
    [ALL, [1, 1, 2, 3]],
    [{ ...ALL, canary: '2' }, [1, 1, 1, 2]],
    [AT_ONCE, [1, 2, 3, 4]],
    [TWO, [1, 2, 2, 2]],
  ])('with %j, %j at once', async (inputs, widths) => {
    const { world, cluster, google } = fourPools({ ...inputs, 'time-budget': '25m' });
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expectAllOn(cluster);
    expect([requestsOf(google), widthsOf(cluster)]).toEqual([IN_ORDER, widths]);
    expect([google.refusals, warningsOf(jobs)]).toEqual([[], []]);
  });

  test('with no poll-interval between their requests', async () => {
    const { world, cluster } = fourPools({ ...AT_ONCE, 'poll-interval': '3m' });
    expectChainToComplete(await world.settle());
    const [first, , , last] = upgradesOf(cluster);
    expect(last.startedAt - first.startedAt).toBeLessThan(MINUTE);
  });

  test('and a scheduled run starts all that may go before it leaves', async () => {
    const { world, cluster } = fourPools({ ...ALL, 'continue-by': 'schedule' });
    await world.settle();
    expect((await followSchedule(world)).outputs.status).toBe('complete');
    expect(widthsOf(cluster)).toEqual([1, 1, 2, 3]);
  });

  test('with a new canary after each minor of the master', async () => {
    const { world, cluster, google } = fourPools(ALL, { master: '1.30', sizes: [3, 2, 2] });
    cluster.bump('1.33.10-gke.1100');
    expectChainToComplete(await world.settle());
    expect(requestsOf(google).filter((what) => what === 'master')).toHaveLength(3);
    expect(widthsOf(cluster)).toEqual([1, 1, 2, 1, 1, 2]);
  });
});

describe('a slot is taken by', () => {
  test.each([
    ['the canary', ALL, 'batch'],
    ['any pool', TWO, 'cache'],
  ])('%s until its health-check has passed', async (_, inputs, next) => {
    const { world, cluster } = fourPools({ ...inputs, 'health-check': 'check' });
    world.shell.scripts.check = () => ({ takes: 20 * MINUTE });
    expectChainToComplete(await world.settle());
    const passedAt = world.shell.runs[0].at + 20 * MINUTE;
    expect(upgradeOf(cluster, next).startedAt).toBeGreaterThanOrEqual(passedAt);
  });

  test('an upgrade that Google has begun on a pool that is left to it', async () => {
    const { world, cluster } = fourPools(TWO);
    cluster.addPool({ name: 'auto', nodes: 30, autoUpgrade: true });
    const isRolling = () => cluster.pool('batch').busy;
    expectChainToComplete(await meanwhile(world, isRolling, () => cluster.autoUpgradePool('auto')));
    expect(widthsOf(cluster)).toEqual([1, 2, 3, 2, 2]);
    expect(upgradeOf(cluster, 'cache').startedAt).toBeGreaterThan(
      upgradeOf(cluster, 'web').endedAt,
    );
  });
});

test('the window applies to each start', async () => {
  const { world, cluster, google } = fourPools({ ...TWO, window: '09:00-10:10 UTC' });
  world.shell.scripts.check = () => ({ takes: 30 * MINUTE });
  world.inputs['health-check'] = 'check';
  expect(statusesOf(await world.settle())).toEqual(['waiting']);
  expect([requestsOf(google), cluster.busy]).toEqual([['master', 'web', 'batch'], false]);
});

describe('a pool that fails', () => {
  test('as the canary is the only one to have started', async () => {
    const { world, cluster, google } = fourPools(ALL);
    cluster.spoilPoolUpgrade('fail', { pool: 'web' });
    expectFailure((await world.settle()).at(-1), 'worker-failed', /web/);
    expect(requestsOf(google)).toEqual(['master', 'web']);
  });

  test('stops new starts, and the next run follows the pool that was left under way', async () => {
    const { world, cluster, google } = fourPools(TWO, { sizes: [12, 4, 3, 2] });
    cluster.spoilPoolUpgrade('fail', { pool: 'batch' });
    expectFailure((await world.settle()).at(-1), 'worker-failed', /batch/);
    expect([requestsOf(google), cluster.pool('web').busy]).toEqual([IN_ORDER.slice(0, 3), true]);
    expectChainToComplete(await world.settle());
    expect(requestsOf(google)).toEqual(['master', 'web', 'batch', 'batch', 'cache', 'system']);
    expectAllOn(cluster);
  });

  test.each([
    ['with', () => {}],
    ['without', (github) => github.loseArtifacts()],
  ])('holds the others in later runs, %s a checkpoint', async (_, lose) => {
    const { world, cluster, google } = fourPools(ALL);
    cluster.spoilPoolUpgrade('fail', { pool: 'web', count: 2 });
    await world.settle();
    lose(world.github);
    world.inputs.canary = '0';
    expectFailure((await world.settle()).at(-1), 'worker-failed', /web/);
    expect(requestsOf(google)).toEqual(['master', 'web', 'web']);
  });

  test.each([
    ['with', () => {}],
    ['without', (github) => github.loseArtifacts()],
  ])('together with others is tried again alone, %s a checkpoint', async (_, lose) => {
    const { world, cluster } = fourPools(AT_ONCE, { sizes: [4, 4, 4] });
    cluster.spoilPoolUpgrade('fail', { count: 3 });
    expectFailure((await world.settle()).at(-1), 'worker-failed', /did not become healthy/);
    await letPass(world, HOUR);
    lose(world.github);
    expectChainToComplete(await world.settle());
    expect(widthsOf(cluster)).toEqual([1, 2, 3, 1, 1, 1]);
  });

  test('is tried again although another is held at its gates for want of it', async () => {
    const inputs = { ...ALL, 'health-check': 'check', 'worker-timeout': '20m' };
    const { world, cluster } = fourPools(inputs, { sizes: [7, 6, 1] });
    cluster.spoilPoolUpgrade('fail', { pool: 'batch' });
    const passes = (pool) => pool !== 'cache' || cluster.outdated().length === 0;
    world.shell.scripts.check = ({ env }) => ({ code: passes(env.ROLLOUT_POOL) ? 0 : 1 });
    expectFailure((await world.settle()).at(-1), 'worker-failed', /batch/);
    world.inputs['parallel-pools'] = '2';
    world.inputs.canary = '2';
    expectChainToComplete(await world.settle());
    expectAllOn(cluster);
  });

  test('is sent again beside the others while max-failures allows', async () => {
    const { world, cluster, google } = fourPools({ ...AT_ONCE, 'max-failures': '1' });
    cluster.spoilPoolUpgrade('fail', { pool: 'cache' });
    expectChainToComplete(await world.settle());
    expect(requestsOf(google)).toEqual([...IN_ORDER, 'cache']);
    expect(widthsOf(cluster).at(-1)).toBe(4);
  });
});

describe('a cloud that takes one pool at a time', () => {
  const SERIAL = { switches: { poolsOverlap: false }, sizes: [30, 4, 3, 2] };

  test('is waited for, seldom asked, and given the next pool as soon as it is free', async () => {
    const inputs = { ...AT_ONCE, 'worker-timeout': '15m', 'poll-interval': '30s' };
    const { world, cluster, google } = fourPools(inputs, SERIAL);
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect([requestsOf(google), warningsOf(jobs)]).toEqual([IN_ORDER, []]);
    expect(google.refusals.length).toBeGreaterThan(6);
    expect(logOf(jobs).match(/put off/g).length).toBeLessThanOrEqual(10);
    const upgrades = upgradesOf(cluster);
    for (const [index, { startedAt }] of upgrades.slice(1).entries())
      expect(startedAt - upgrades[index].endedAt).toBeLessThan(2 * MINUTE);
  });

  test('is not asked anew by each step', async () => {
    const { world, google } = fourPools({ ...AT_ONCE, 'time-budget': '12m' }, SERIAL);
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(jobs.length).toBeGreaterThan(20);
    expect(google.refusals.length).toBeLessThanOrEqual(8);
  });
});

test('a cloud that was busy for a moment is given the other pools soon after', async () => {
  const { world, cluster } = fourPools(AT_ONCE);
  const error = { status: 'RESOURCE_EXHAUSTED', message: 'Too many operations.' };
  world.network.inject(/^PUT .*\/batch$/, () => Response.json({ error }, { status: 429 }));
  const jobs = await world.settle();
  expectChainToComplete(jobs);
  expect(logOf(jobs)).toContain('put off the request for pool batch');
  expect(widthsOf(cluster)).toEqual([1, 2, 3, 4]);
});

describe('a wait for a busy cloud', () => {
  const error = { status: 'RESOURCE_EXHAUSTED', message: 'Too many operations.' };
  const busy = () => Response.json({ error }, { status: 429 });

  test('has a timeout of its own after another wait', async () => {
    const { world, cluster } = gkeUpgrade(
      { pools: [{ name: 'web', nodes: 1 }] },
      { inputs: { 'worker-timeout': '30m' }, timing: { settings: [HOUR, HOUR] } },
    );
    world.network.inject(/^PUT .*\/web$/, () => {
      cluster.model.resizePool('web', 2, 'google');
      world.network.inject(/^PUT .*\/web$/, busy);
      return busy();
    });
    const jobs = await world.settle();
    expectChainToComplete(jobs);
    expect(logOf(jobs).match(/put off/g)).toHaveLength(2);
  });

  test('ends, although no step lasts as long as that timeout', async () => {
    const { world } = fourPools({ 'time-budget': '20m' }, { sizes: [2] });
    world.network.inject(/^PUT .*\/web$/, busy, Infinity);
    expectFailure((await world.settle()).at(-1), 'stalled', 'the cloud to take requests');
  });
});

test('an operation whose answer was lost is soon followed beside another', async () => {
  const { world, cluster } = fourPools({ ...AT_ONCE, 'poll-interval': '5s' }, { sizes: [2, 1] });
  world.network.inject(/^PUT .*\/batch$/, async (deliver) => {
    await deliver();
    upgradeOf(cluster, 'batch').listedAt += MINUTE;
    return new Response('', { status: 502 });
  });
  expectChainToComplete(await world.settle());
  const { name, startedAt } = upgradeOf(cluster, 'batch');
  const read = world.network.requests.find(({ label }) => label.endsWith(name));
  expect(read?.at - startedAt).toBeLessThan(3 * MINUTE);
});

describe('beside a pool that rolls for hours', () => {
  const LONG = { sizes: [25, 3, 2, 2] };
  const inputs = { ...TWO, 'worker-timeout': '20m' };
  const expectAllBesideWeb = (cluster) =>
    expect(upgradeOf(cluster, 'system').endedAt).toBeLessThan(upgradeOf(cluster, 'web').endedAt);

  test.each([
    ['surges', undefined],
    ['takes nodes down', IN_PLACE],
  ])('and %s, its pods on their way hold up no other pool', async (_, upgradeSettings) => {
    const patient = { ...inputs, 'settle-time': '10m' };
    const { world, cluster, kube } = fourPools(patient, { ...LONG, upgradeSettings });
    kube.addDaemonSet({ name: 'logs' });
    // A pod takes longer than a node, so that one is always on its way.
    kube.addDeployment({ name: 'shop', pool: 'web', replicas: 25, startTime: NODE + MINUTE });
    expectChainToComplete(await world.settle());
    expect(kube.lowestReady('shop')).toBeLessThan(25);
    expectAllBesideWeb(cluster);
  });

  test('pods that cannot start on its new nodes stop new starts', async () => {
    const { world, kube, google } = fourPools(inputs, LONG);
    kube.addDeployment({ ...BREAKS, pool: 'web', replicas: 25 });
    expectFailure((await world.settle()).at(-1), 'unhealthy', /Deployment default\/web/);
    expect(requestsOf(google)).toEqual(['master', 'web', 'batch']);
  });

  test('a pool that breaks its own pods fails without waiting for it', async () => {
    const { world, cluster, kube, google } = fourPools(inputs, LONG);
    kube.addDeployment({ ...BREAKS, pool: 'batch' });
    expectFailure((await world.settle()).at(-1), 'unhealthy', /batch: .*Deployment default\/web/);
    expect([requestsOf(google), cluster.pool('web').busy]).toEqual([IN_ORDER.slice(0, 3), true]);
  });

  test('a health-check that needs a quiet cluster waits for it, and no pool starts', async () => {
    const { world, cluster } = fourPools(
      { ...inputs, 'parallel-pools': '3', 'health-check': 'check' },
      { sizes: [25, 4, 2, 2] },
    );
    const isQuiet = (pool) => pool !== 'cache' || !cluster.pool('web').busy;
    world.shell.scripts.check = ({ env }) => ({ code: isQuiet(env.ROLLOUT_POOL) ? 0 : 1 });
    expectChainToComplete(await world.settle());
    const [web, cache, system] = ['web', 'cache', 'system'].map((one) => upgradeOf(cluster, one));
    expect(web.endedAt - cache.endedAt).toBeGreaterThan(HOUR);
    expect(system.startedAt).toBeGreaterThan(web.endedAt);
  });
});

test.each([
  ['all', '2', 2],
  ['all', '1', 1],
  ['2', 'all', 2],
])('approved with %s, a later run with %s has %i at once', async (approved, later, most) => {
  const scheduled = { 'parallel-pools': approved, canary: '0', 'continue-by': 'schedule' };
  const { world, cluster } = fourPools(scheduled);
  await world.settle();
  world.inputs['parallel-pools'] = later;
  expect((await followSchedule(world)).outputs.status).toBe('complete');
  expect(Math.max(...widthsOf(cluster))).toBe(most);
});

describe('the preview', () => {
  const rowsOf = ({ summary }) =>
    summary
      .split('To go faster')[1]
      ?.match(/^\|.*/gm)
      .filter((_, index) => index !== 1);

  test('shows what all pools at once would save, and then no canary', async () => {
    const preview = await previewOf(fourPools({}, { sizes: [10, 10, 10, 10] }).world);
    expect(preview.summary).toContain('in about 4h 20m');
    expect(rowsOf(preview)).toEqual([
      '| With | Duration | Speed-up |',
      '| `parallel-pools: all` | 2h 20m | 1.9× |',
      '| `parallel-pools: all` and `canary: 0` | 1h 20m | 3.3× |',
    ]);
  });

  test('plays the slots forward', async () => {
    const { world } = fourPools({ 'parallel-pools': '2' }, { sizes: [10, 10, 5, 5] });
    const { summary } = await previewOf(world);
    const starts = [...summary.matchAll(/^\| (.*) \| pool /gm)].map(([, after]) => after);
    expect(starts).toEqual(['20m', '1h 20m', '1h 20m', '1h 50m']);
    expect(summary).toContain('in about 2h 20m');
  });

  test('offers nothing where there is one pool', async () => {
    const preview = await previewOf(fourPools({}, { sizes: [10] }).world);
    expect([preview.outputs.status, rowsOf(preview)]).toEqual(['planned', undefined]);
  });

  test.each([
    [{}, false],
    [ALL, false],
    [AT_ONCE, true],
  ])('looks for room with the pools gone that %j takes together', async (inputs, isFound) => {
    const { world, kube } = fourPools(inputs, { sizes: [2, 2], upgradeSettings: IN_PLACE });
    kube.addDeployment({ name: 'shop', replicas: 8, cpu: 1.2 });
    expect((await previewOf(world)).summary.includes('no-room/default/shop')).toBe(isFound);
  });
});

test.each([
  ['IBM Cloud', ibmMerged, 'max-unavailable'],
  ['RKE', rkeMerged, 'max_unavailable_worker'],
])('on %s it draws a warning', async (_, merged, substitute) => {
  const preview = await previewOf(merged(ALL).world);
  expect(warningsOf([preview])).toContainEqual(
    expect.stringMatching(`^parallel-pools has no effect on [\\w-]+\\. .*${substitute}`),
  );
});
