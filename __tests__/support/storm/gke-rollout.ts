import { expect } from 'vitest';
import { HOUR, MINUTE } from '../../sim/clock.js';
import { SWITCHES as GITHUB_SWITCHES } from '../../sim/github/index.js';
import { SWITCHES } from '../../sim/gke/index.js';
import { Refusal } from '../../sim/gke/refusal.js';
import { seededRandom } from '../../sim/random.js';
import { blueGreen, gkeUpgrade, NEXT, noHistory, ORIGIN } from '../gke-world.js';
import { reactSlowly } from './bad-upgrades.js';
import * as neighbours from './neighbours.js';
import { play } from './play.js';
import { disturbHooksAndRepository } from './pools-rollout.js';
import * as runs from './run-faults.js';
import { flipSwitches, Storm, WORKFLOW_VARIANTS } from './storm.js';

const PACES = {
  brisk: {
    timing: { master: [5 * MINUTE, 8 * MINUTE], node: [2 * MINUTE, 4 * MINUTE] },
    inputs: { 'poll-interval': '2m', 'worker-timeout': '30m' },
    soak: '300s',
    span: HOUR,
  },
  lifelike: { inputs: { 'poll-interval': '2m' }, soak: '1800s', span: 2 * HOUR },
};

/** Plays one GKE rollout under the faults that the seed picks. It throws if a promise is broken. */
export function stormyGkeRollout(seed) {
  const random = seededRandom(`gke-storm/${seed}`);
  const storm = build(seed, random);
  const { world, cluster } = storm;
  const { google, terraform } = world;
  disturbRuns(storm);
  disturbCluster(storm);
  return play(seed, storm, () => {
    expect(cluster.master.version).toBe(NEXT);
    expect(cluster.workers.filter(({ version }) => version !== NEXT)).toEqual([]);
    expect(terraform.stored(cluster.address).min_master_version).toBe(NEXT);
    expect(terraform.stored('dns_record.www')).toBeDefined();
    const ours = google.writes.filter(({ by }) => by !== 'google');
    expect(ours.filter(({ kind }) => kind === 'master')).toHaveLength(1);
    expect(ours.filter(({ kind }) => kind === 'pool-size')).toEqual([]);
    const upgrades = ours.filter(({ kind }) => kind === 'pool');
    const spoilt = cluster.model.operations.filter((one) => one.spoilt && one.by !== 'google');
    expect(upgrades).toHaveLength(cluster.rolled.length + spoilt.length);
    // A roll of workers knows nothing of the settings that another rollout has yet to apply.
    if (storm.rollouts.some(({ command }) => command === 'workers')) return;
    expect(upgrades.find(({ pool }) => pool === 'web').upgradeSettings.maxSurge).toBe(2);
  });
}

function build(seed, random) {
  const { timing, inputs, soak, span } = random.chance(0.1) ? PACES.lifelike : PACES.brisk;
  const pools = [
    { name: 'web', nodes: random.between(3, 9) },
    { name: 'batch', nodes: 3, upgradeSettings: random.pick([undefined, blueGreen(soak)]) },
  ];
  const isParallel = random.chance(0.6);
  if (isParallel) pools.push({ name: 'cache', nodes: 2 }, { name: 'system', nodes: 1 });
  const hasCarelessWatchdog = random.chance(0.2);
  const skips = hasCarelessWatchdog && random.chance(0.5);
  const { world, cluster, google, terraform } = gkeUpgrade(
    {
      pools,
      layout: random.pick(['separate', 'inline', 'following', 'unversioned']),
      location: random.pick(['europe-west1-b', 'europe-west1']),
      reachable: random.chance(0.5),
    },
    {
      seed,
      inputs: {
        ...inputs,
        'time-budget': random.pick(['25m', '45m', '2h']),
        'max-failures': random.pick(['0', '1']),
        'health-check': random.pick(['', 'check']),
        ...(isParallel && {
          'parallel-pools': random.pick(['2', 'all']),
          canary: random.pick(['0', '1', '2']),
        }),
        ...(skips && { pools: 'gpu: skip' }),
        ...(hasCarelessWatchdog && random.chance(0.6) && { window: neighbours.WINDOW }),
      },
      workflow: random.pick(WORKFLOW_VARIANTS),
      timing,
      switches: { ...flipSwitches(SWITCHES, random), poolsOverlap: random.chance(0.7) },
      github: { switches: flipSwitches(GITHUB_SWITCHES, random) },
    },
  );
  delete world.env.GOOGLE_OAUTH_ACCESS_TOKEN;
  const file = google.federationFile(ORIGIN, { impersonate: random.chance(0.5) });
  world.env.GOOGLE_CREDENTIALS = JSON.stringify(file);
  cluster.editPool('web', { upgrade_settings: [{ max_surge: 2, max_unavailable: 0 }] });
  terraform.add('dns_record.www', {});
  cluster.addPool({ name: 'auto', nodes: 1, autoUpgrade: true });
  if (skips) cluster.addPool({ name: 'gpu', nodes: 1 });
  cluster.rolled = pools.map(({ name }) => name);
  cluster.leftOut = ['auto', 'gpu'];
  const storm = new Storm({ world, cluster, random, span });
  if (hasCarelessWatchdog) neighbours.addCarelessWatchdog(storm);
  return storm;
}

function disturbRuns(storm) {
  const { world, random } = storm;
  if (random.chance(0.7)) runs.breakNetwork(storm, (label) => /^GET|token$/i.test(label));
  if (random.chance(0.25)) world.network.inject(/fetchNodePoolUpgradeInfo/, noHistory, Infinity);
  runs.crashRunners(storm, (label) => label.startsWith('PUT'));
  if (random.chance(0.5)) runs.loseArtifacts(storm);
  if (random.chance(0.15)) runs.useBareTokens(storm, 'GOOGLE_OAUTH_ACCESS_TOKEN', world.google);
  if (random.chance(0.5)) runs.revokeTokens(storm, world.google);
  disturbHooksAndRepository(storm);
}

function disturbCluster(storm) {
  const { cluster, random } = storm;
  const unlessBusy = (event, effect) =>
    storm.sometime(() => {
      try {
        effect();
        storm.note(event);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
      }
    });
  unlessBusy('Google upgrades auto', () => cluster.autoUpgradePool('auto'));
  unlessBusy('Google repairs a node', () => cluster.autoRepair('web'));
  // To the API, an autoscaler's work and a person's resize look alike.
  for (let times = random.between(0, 2); times > 0; times--) {
    const [pool, size] = [random.pick(cluster.rolled), random.between(1, 4)];
    unlessBusy(`${pool} is resized to ${size}`, () =>
      cluster.model.resizePool(pool, size, 'google'),
    );
  }
  if (random.chance(0.4)) spoilUpgrades(storm);
}

/** One pool's upgrade goes wrong once, or every pool's does until somebody mends the cause. */
function spoilUpgrades(storm) {
  const { cluster, random } = storm;
  const report = random.pick(['error', 'statusMessage', 'both']);
  if (random.chance(0.6)) {
    const [fate, pool] = [random.pick(['fail', 'cancel']), random.pick(cluster.rolled)];
    storm.note(`the upgrade of ${pool} will ${fate}`);
    cluster.spoilPoolUpgrade(fate, { pool, report });
    return storm.allow(['worker-failed']);
  }
  storm.note('upgrades fail');
  for (const pool of cluster.rolled) cluster.spoilPoolUpgrade('fail', { pool, report, count: 50 });
  reactSlowly(storm, ['worker-failed'], () => void (cluster.model.fates.pool.length = 0));
}
