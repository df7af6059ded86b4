import { writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { HOUR, MINUTE, SECOND } from '../../sim/clock.js';
import { seededRandom } from '../../sim/random.js';
import { BRISK_TIMING } from '../swept-rollouts.js';
import { expectNoMarks } from '../workload-worlds.js';
import { World } from '../world.js';

const ONE_AT_A_TIME = { 'max-unavailable': '1', 'wait-for-workloads': 'false' };
const MOST_RECOVERIES = 5;

function drawWorkload(name, { workers, zones }, random) {
  const onePerNode = random.chance(0.35);
  const isStateful = random.chance(0.25);
  const most = onePerNode ? workers : 2 * workers;
  const replicas = random.pick([1, 2, 3, workers, most, random.between(1, most)]);
  const budgets = [
    ...[{}, {}, {}, { maxUnavailable: 1 }, { maxUnavailable: 1 }, { maxUnavailable: '25%' }],
    ...(replicas > 1 ? [{ minAvailable: replicas - 1 }, { minAvailable: '50%' }] : []),
  ];
  const zoneOf = (_, index) => zones[index % zones.length];
  return {
    ...{ name, replicas, onePerNode, isStateful },
    ...random.pick(budgets),
    // The slowest outlast drain-timeout.
    startTime: random.between(5 * SECOND, random.pick([1, 1, 1, 4, 10, 25]) * MINUTE),
    stopTime: random.between(SECOND, random.pick([10, 30, 180]) * SECOND),
    gracePeriod: 3 * MINUTE,
    volumeZone:
      isStateful && random.chance(0.5) ? Array.from({ length: replicas }, zoneOf) : undefined,
  };
}

/** The same seed gives the same cluster, whatever the `overrides` of its inputs. */
function build(seed, overrides = {}) {
  const random = seededRandom(`workloads/${seed}`);
  const inputs = {
    ...{ 'poll-interval': '2m', 'worker-timeout': '45m', 'drain-timeout': '20m' },
    'max-unavailable': random.pick(['2', '3', '20%', '50%']),
    'one-zone-at-a-time': String(random.chance(0.4)),
    canary: random.pick(['0', '1', '1']),
    'time-budget': random.pick(['40m', '2h', '5h']),
    ...(random.chance(0.2) && { 'max-surge': random.pick(['1', '100%']) }),
    ...overrides,
  };
  const world = new World({ seed, inputs, ibm: { timing: BRISK_TIMING } });
  const [zones, perZone] = random.pick([
    [1, 3],
    [1, 5],
    [2, 2],
    [2, 3],
    [3, 1],
    [3, 2],
  ]);
  const kind = random.pick(['vpc', 'vpc', 'classic']);
  const pools = [{ name: 'default', perZone }];
  const cluster = world.addCluster({ kind, zones, pools, master: '1.32', workers: '1.31' });
  cluster.setUpdateLimit(100);

  const { kube } = cluster;
  const layout = {
    workers: cluster.ids.length,
    zones: [...new Set(Object.values(cluster.zoneOf))],
  };
  const specs = Array.from({ length: random.between(1, 5) }, (_, index) =>
    drawWorkload(`app${index}`, layout, random),
  );
  const pods = specs.reduce((sum, { replicas }) => sum + replicas, 0);
  const spare = random.pick([0, 1, 2, 100, 100]);
  kube.setRoom({ pods: Math.ceil(pods / layout.workers) + spare });
  const broken = random.chance(0.15) ? random.pick(specs) : undefined;
  if (broken) broken.failsOn = ({ kubeletVersion }) => kubeletVersion.startsWith('v1.32');
  for (const spec of specs) kube[spec.isStateful ? 'addStatefulSet' : 'addDeployment'](spec);

  for (let crashes = random.pick([0, 0, 1, 2]); crashes > 0; crashes--)
    world.executor.crashAfter(
      ({ label }) => /\/api\/v1\/|\/global\//.test(label) && random.chance(0.05),
    );
  const readyBefore = new Map(specs.map(({ name }) => [name, kube.readyPods(name)]));
  return { world, cluster, kube, specs, broken, readyBefore, hasRoom: spare === 100 };
}

/** Resolves to the last job. A run that died is followed by a watchdog's. */
async function play({ world, kube, readyBefore }) {
  const downAtComplete = [];
  world.onJobEnd = ({ outputs }) => {
    const down = [...readyBefore].filter(([name, ready]) => kube.readyPods(name) < ready);
    if (outputs.status === 'complete' && world.inputs['wait-for-workloads'] !== 'false')
      downAtComplete.push(...down);
  };
  await world.settle();
  for (let times = 0; world.jobs.at(-1).crashed && times < MOST_RECOVERIES; times++) {
    const [job] = await world.watchdog();
    if (job.outputs.status !== 'idle') continue;
    // It died once it had saved a failure, which only a person's run takes up again.
    expectNoMarks(kube);
    await world.byHand('apply');
  }
  expect(downAtComplete, 'complete with a workload down').toEqual([]);
  expectNoMarks(kube);
  return world.jobs.at(-1);
}

/** Plain drains wait for nothing, so they count only if the workloads come back afterwards. */
async function rollsSerially(seed) {
  const setting = build(seed, ONE_AT_A_TIME);
  const { world, kube, readyBefore } = setting;
  const { outputs } = await play(setting);
  await world.settle(() => world.clock.sleep(HOUR));
  const isWhole = [...readyBefore].every(([name, ready]) => kube.readyPods(name) >= ready);
  return outputs.status === 'complete' && isWhole;
}

function checkReplicas({ kube, specs, readyBefore, hasRoom }) {
  for (const { name, replicas, onePerNode, volumeZone, minAvailable, maxUnavailable } of specs) {
    if (!hasRoom || onePerNode || volumeZone || minAvailable || maxUnavailable) continue;
    const least = readyBefore.get(name) - Math.max(1, Math.floor(replicas / 4));
    expect(kube.lowestReady(name), `the fewest ready pods of ${name}`).toBeGreaterThanOrEqual(
      least,
    );
  }
}

/** On full nodes, other pods may take the only place that one could have had. No drain is waiting then. */
async function strandsPod({ world, kube, readyBefore }) {
  await world.settle(() => world.clock.sleep(HOUR));
  const isStranded = ([name, ready]) =>
    kube.readyPods(name) < ready && kube.podsOf(name).some(({ node }) => !node);
  return [...readyBefore].some(isStranded);
}

async function judge({ outputs, annotations }, setting, seed) {
  const { world, cluster, broken, readyBefore } = setting;
  const reason = outputs['failure-reason'];
  checkReplicas(setting);
  if (outputs.status === 'complete') return 'complete';
  expect(['unhealthy', 'drain-blocked']).toContain(reason);
  if (broken && readyBefore.get(broken.name) > 0) return 'stopped a bad version';
  if (!(await rollsSerially(seed))) return 'blocked either way';

  // Both of these depend on where the scheduler put the pods, and no drain waits for another.
  // Three of the seeds from 1 to 2,000 end in one of them.
  const lacksRoom = /PodDisruptionBudget.*No node has room/.test(annotations.at(-1).message);
  const wasSerial = !world.inputs['max-surge'] && cluster.promises.peakDown <= 1;
  if (lacksRoom && wasSerial) return 'blocked with one drain at a time';
  const isStranded = reason === 'unhealthy' && (await strandsPod(setting));
  expect(isStranded, 'one drain at a time would have got through').toBe(true);
  return 'stopped for a stranded pod';
}

/**
 * Plays one IBM rollout among the workloads that the seed picks. It may stop only if a workload is
 * down for good, or if plain drains, one at a time, would be blocked too.
 */
export async function rolloutAmongWorkloads(seed) {
  const setting = build(seed);
  const { world, specs } = setting;
  let ending = 'broke a promise';
  try {
    ending = await judge(await play(setting), setting, seed);
  } catch (error) {
    const story = [world.inputs, ...specs].map((part) => JSON.stringify(part)).join('\n');
    const end = world.jobs.at(-1).annotations.at(-1)?.message;
    throw new Error(`Seed ${seed} broke a promise: ${error.message}\n\n${story}\n${end}`, {
      cause: error,
    });
  } finally {
    const lines = world.jobs.flatMap(({ lines }) =>
      lines.map(({ at, text }) => `${new Date(at).toISOString()} ${text}`),
    );
    if (process.env.LOGS)
      writeFileSync(`${process.env.LOGS}/${seed}.log`, [ending, ...lines].join('\n'));
  }
}
