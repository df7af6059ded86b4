import { HOUR, MINUTE } from '../../sim/clock.js';
import { SWITCHES as GITHUB_SWITCHES } from '../../sim/github/index.js';
import { SWITCHES as IBM_SWITCHES } from '../../sim/ibm/index.js';
import { seededRandom } from '../../sim/random.js';
import { expect } from 'vitest';
import { BRISK_TIMING, SWEPT_ROLLOUTS } from '../swept-rollouts.js';
import { failHealthChecks } from './bad-upgrades.js';
import * as ibm from './ibm-faults.js';
import * as neighbours from './neighbours.js';
import { play } from './play.js';
import * as runs from './run-faults.js';
import { flipSwitches, Storm, WORKFLOW_VARIANTS } from './storm.js';

/** Most seeds are brisk, as polls are what a sweep spends its time on. */
const PACES = {
  brisk: {
    timing: BRISK_TIMING,
    inputs: { 'poll-interval': '2m', 'worker-timeout': '30m', 'drain-timeout': '20m' },
    span: 80 * MINUTE,
  },
  lifelike: { inputs: { 'poll-interval': '1m' }, span: 3 * HOUR },
};

/**
 * Plays one IBM rollout under the faults that the seed picks, if it `isWanted`. It throws if a
 * promise is broken.
 */
export async function stormyIbmRollout(seed, isWanted: (storm) => boolean = () => true) {
  const random = seededRandom(`storm/${seed}`);
  const { timing, inputs, span } = random.chance(0.04) ? PACES.lifelike : PACES.brisk;
  const pools = [
    { name: 'default', perZone: random.pick([1, 1, 2]) },
    { name: 'batch', perZone: random.pick([1, 1, 2]), autoscale: random.chance(0.3) },
  ];
  const hasCarelessWatchdog = random.chance(0.2);
  const skips = hasCarelessWatchdog && random.chance(0.5);
  if (skips) pools.push({ name: 'gpu', perZone: 1 });
  const { world, cluster, check } = random.pick(Object.values(SWEPT_ROLLOUTS))({
    seed,
    inputs: {
      ...inputs,
      'max-unavailable': random.pick(['1', '2', '20%', '34%', '50%']),
      'max-failures': random.pick(['0', '0', '1']),
      'one-zone-at-a-time': String(random.chance(0.5)),
      drain: random.pick(['safe', 'safe', 'off']),
      canary: random.pick(['0', '1', '1', '2']),
      'time-budget': random.pick(['25m', '45m', '2h']),
      ...(skips && { pools: 'gpu: skip' }),
      ...(hasCarelessWatchdog && random.chance(0.6) && { window: neighbours.WINDOW }),
    },
    spec: { pools, zones: random.pick([2, 2, 3]) },
    workflow: random.pick(WORKFLOW_VARIANTS),
    ibm: { switches: flipSwitches(IBM_SWITCHES, random), timing },
    github: { switches: flipSwitches(GITHUB_SWITCHES, random) },
  });
  if (skips) cluster.skipped = 'gpu';
  const storm = new Storm({ world, cluster, random, span });
  if (hasCarelessWatchdog) neighbours.addCarelessWatchdog(storm);
  disturbRuns(storm);
  disturbCluster(storm);
  if (!isWanted(storm)) return;
  await play(seed, storm, async () => {
    // What the storm began may still be under way.
    await world.settle(() => world.clock.sleep(4 * HOUR));
    cluster.mendUpgrades();
    expectUpgraded(storm);
    check();
  });
}

function disturbRuns(storm) {
  const { world, random } = storm;
  const isGated = Boolean(world.inputs['health-check']);
  if (random.chance(0.7)) runs.breakNetwork(storm, (label) => label.startsWith('GET'));
  runs.crashRunners(storm, (label) => label.includes('/global/'));
  if (random.chance(0.5)) runs.loseArtifacts(storm, () => allowForgottenWaves(storm));
  if (random.chance(0.15)) runs.useBareTokens(storm, 'IC_IAM_TOKEN', world.cloud);
  if (random.chance(0.5)) runs.revokeTokens(storm, world.cloud);
  runs.slowHooks(storm);
  if (isGated && random.chance(0.15))
    runs.hangHook(storm, random.pick(['before', 'after', 'check']));
  else if (isGated && random.chance(0.2)) failHealthChecks(storm);
  if (random.chance(0.3)) neighbours.runLint(storm);
  if (random.chance(0.15)) neighbours.mergeUnrelated(storm);
  if (random.chance(0.15)) neighbours.driftValue(storm);
  if (random.chance(0.2)) neighbours.startSecondRollout(storm, () => allowForgottenWaves(storm));
}

/** A pool whose wave is forgotten stays grown, which Terraform takes for drift. */
function allowForgottenWaves(storm) {
  if (!storm.world.inputs['max-surge']) return;
  storm.mayForgetWaves = true;
  storm.allow(['preflight-failed', 'plan-changed'], () => ibm.keepLiveSize(storm));
  storm.allow(['preflight-failed'], () => ibm.rebalance(storm));
}

function disturbCluster(storm) {
  const { world, random } = storm;
  const surges = Boolean(world.inputs['max-surge']);
  ibm.autoscale(storm, 'batch');
  if (random.chance(surges ? 0.4 : 0.15)) ibm.resizeByHand(storm);
  if (random.chance(surges ? 0.25 : 0.1)) ibm.resizeByMerge(storm);
  if (random.chance(surges ? 0.15 : 0.05)) ibm.enableAutoscaler(storm);
  for (let times = random.between(0, 2); times > 0; times--) ibm.sickenWorker(storm);
  if (surges && random.chance(0.4)) ibm.sickenNewWorkers(storm);
  if (random.chance(0.1)) ibm.loseZone(storm);
  if (random.chance(0.4)) ibm.loseKubernetes(storm);
  if (random.chance(0.12)) ibm.spoilUpgrades(storm);
}

function expectUpgraded({ cluster, world, mayForgetWaves }) {
  expect(cluster.master.minor).toBe('1.32');
  // With no record, the pool of an undo that was cut short keeps its size, and so its empty places.
  const empty = mayForgetWaves ? cluster.down().filter(({ worker }) => !worker) : [];
  expect(cluster.down()).toEqual(empty);
  if (empty.length > 0) {
    const removals = world.acts.filter(({ kind, by }) => kind === 'removal' && by === 'client');
    for (const { pool } of empty) {
      const countIn = (items) => items.filter((item) => item.pool === pool).length;
      expect(countIn(removals)).toBeGreaterThanOrEqual(countIn(empty));
    }
    const { log } = world.jobs.findLast(({ outputs }) => outputs.status === 'complete');
    expect(log).toMatch(new RegExp(`Status: complete, .*\\b${empty.length} workers? missing`));
  }
  const isWrong = ({ pool, version }) => version.startsWith('1.32.') === (pool === cluster.skipped);
  expect(cluster.workers.filter(isWrong)).toEqual([]);
}
