import { expect } from 'vitest';
import { SWITCHES } from '../../sim/aks/index.js';
import { AzureError } from '../../sim/aks/refusal.js';
import { HOUR, MINUTE } from '../../sim/clock.js';
import { SWITCHES as GITHUB_SWITCHES } from '../../sim/github/switches.js';
import { seededRandom } from '../../sim/random.js';
import { LAYOUTS } from '../aks-layouts.js';
import { aksUpgrade, expectAllOn, ORIGIN, useAzureLogin } from '../aks-world.js';
import { letPass } from '../meanwhile.js';
import { reactSlowly } from './bad-upgrades.js';
import * as neighbours from './neighbours.js';
import { play } from './play.js';
import { disturbHooksAndRepository, randomInputs } from './pools-rollout.js';
import * as runs from './run-faults.js';
import { flipSwitches, Storm, WORKFLOW_VARIANTS } from './storm.js';

const POOLS = ['system', 'web', 'batch'];

const PACES = {
  brisk: {
    timing: { scaleUp: [MINUTE, 2 * MINUTE], node: [MINUTE, 3 * MINUTE] },
    inputs: { 'poll-interval': '2m', 'worker-timeout': '45m' },
    span: HOUR,
  },
  lifelike: { inputs: { 'poll-interval': '2m' }, span: 2 * HOUR },
};

/** Plays one AKS rollout under the faults that the seed picks. It throws if a promise is broken. */
export function stormyAksRollout(seed) {
  const random = seededRandom(`aks-storm/${seed}`);
  const to = random.pick(['1.32', '1.32.6', '1.32.5', '1.33', '1.33.2']);
  const storm = build(seed, random, to);
  const { world, cluster } = storm;
  disturbRuns(storm);
  disturbCluster(storm);
  return play(seed, storm, async () => {
    // Somebody's write may have begun after the rollout's end.
    const { endedAt } = world.jobs.findLast(({ outputs }) => outputs.status === 'complete');
    if (storm.writtenAt >= endedAt) await letPass(world, 2 * HOUR);
    expectAllOn(cluster, to.slice(0, 4));
    expect(world.terraform.stored('dns_record.www')).toBeDefined();
    expect(world.terraform.stored('helm_release.app')).toBeDefined();
    expect(cluster.model.upgrades.filter(({ spoilt }) => !spoilt)).toHaveLength(
      to.startsWith('1.33') ? 2 : 1,
    );
    // A node is replaced at most once for each version or image that its pool was given.
    for (const { nodes, upgrades } of cluster.model.pools) {
      const builds = new Set(upgrades.map(({ version, image }) => `${version} ${image}`));
      expect(Math.max(...nodes.map(({ reimages }) => reimages))).toBeLessThanOrEqual(builds.size);
    }
  });
}

function build(seed, random, to) {
  const { timing, inputs, span } = random.chance(0.1) ? PACES.lifelike : PACES.brisk;
  const layout = random.pick(Object.keys(LAYOUTS));
  const pools = [
    { name: 'system', nodes: 1 },
    { name: 'web', nodes: random.between(3, 6) },
    { name: 'batch', nodes: 2 },
  ];
  const hasCarelessWatchdog = random.chance(0.2);
  const { world, cluster, terraform } = aksUpgrade(
    {
      ...{ to, layout, pools, reachable: random.chance(0.7), hasEntraId: random.chance(0.7) },
      channel: random.chance(0.25) ? 'patch' : 'none',
    },
    {
      seed,
      inputs: { ...inputs, ...randomInputs(random, hasCarelessWatchdog) },
      workflow: random.pick(WORKFLOW_VARIANTS),
      timing,
      switches: flipSwitches(SWITCHES, random),
      github: { switches: flipSwitches(GITHUB_SWITCHES, random) },
    },
  );
  // The judge excuses unread nodes only where the cluster says that they cannot be read.
  cluster.kube.unreachable ||=
    !world.azure.switches.takesDirectToken && Boolean(cluster.model.body.properties.aadProfile);
  const surge = { upgradeSettings: { maxSurge: '2' } };
  cluster.editPool(
    'web',
    layout === 'verified module' ? surge : { upgrade_settings: [{ max_surge: '2' }] },
  );
  terraform.add('dns_record.www', {});
  terraform.add('helm_release.app', {}, { dependsOn: [cluster.addressOf('web')] });
  const storm = new Storm({
    world,
    cluster,
    random,
    span: to.startsWith('1.33') ? 1.5 * span : span,
  });
  if (hasCarelessWatchdog) neighbours.addCarelessWatchdog(storm);
  return storm;
}

function disturbRuns(storm) {
  const { random, world } = storm;
  const isWrite = (label) => /^PUT \/subscriptions\//.test(label);
  if (random.chance(0.7))
    runs.breakNetwork(storm, (label) => /^GET|Credential$|\/token$/.test(label));
  // Without the approved plan on record, the old module's resources may not be replaced.
  const replaces = Object.keys(world.terraform.configuration.resources).some((one) =>
    one.includes('keeper'),
  );
  const onLoss = () => replaces && storm.allow(['plan-changed']);
  runs.crashRunners(storm, isWrite, onLoss);
  if (random.chance(0.5)) runs.loseArtifacts(storm, onLoss);
  disturbCredentials(storm);
  disturbHooksAndRepository(storm);
}

function disturbCredentials(storm) {
  const { world, random } = storm;
  const source = random.pick(['oidc', 'secret', 'azure/login']);
  storm.note(`credentials: ${source}`);
  if (source === 'azure/login') useAzureLogin(world);
  else world.env = world.azure.env(ORIGIN, source);
  if (random.chance(0.7)) return;
  storm.sometime(() => {
    storm.note('tokens revoked');
    world.azure.credentials.revoke();
    // A job whose only token goes before its first call cannot tell that from a wrong one.
    if (source === 'azure/login') storm.allow(['cloud-error', 'terraform-failed']);
  });
}

function disturbCluster(storm) {
  const { cluster, random, world } = storm;
  // Somebody else's write would resume a failed upgrade, or remove a quarantined node.
  const isSound = () =>
    [cluster.model, ...cluster.model.pools].every(
      (one) => !one.hasFailed && !one.lagging?.().length,
    );
  const unlessBusy = (event, effect) =>
    storm.sometime(() => {
      try {
        if (!isSound()) return;
        storm.note((effect(), event));
        storm.writtenAt = world.clock.now();
      } catch (error) {
        if (!(error instanceof AzureError)) throw error;
      }
    });
  unlessBusy('somebody edits the cluster', () => cluster.write());
  unlessBusy('somebody edits web', () => cluster.writePool('web'));
  for (let times = random.between(0, 2); times > 0; times--) {
    const [name, size] = [random.pick(POOLS), random.between(1, 6)];
    storm.sometime(() => {
      storm.note(`${name} is scaled to ${size}`);
      cluster.pool(name).resize(size);
    });
  }
  if (random.chance(0.3)) {
    const name = random.pick(POOLS);
    unlessBusy(`AKS gives ${name} a new image`, () => {
      world.azure.catalog.publishImage();
      cluster.model.upgradeImage(name, 'somebody');
    });
  }
  if (random.chance(0.5)) spoilUpgrades(storm);
}

/** One upgrade goes wrong once, or every pool's does until somebody mends the cause. */
function spoilUpgrades(storm) {
  const { cluster, random } = storm;
  // Only the kubelets show a quarantine.
  const kinds = [
    'pool',
    'pool',
    'master',
    'every pool',
    ...(cluster.kube.unreachable ? [] : ['quarantine']),
  ];
  const kind = random.pick(kinds);
  const code = random.pick(['UpgradeFailed', 'QuotaExceeded']);
  // A pool that goes with its master fails the master's request.
  const hasChannel = cluster.model.body.properties.autoUpgradeProfile.upgradeChannel !== 'none';
  const reasons = hasChannel ? ['worker-failed', 'master-failed'] : ['worker-failed'];
  storm.note(`an upgrade will go wrong: ${kind}`);
  if (kind === 'every pool') {
    for (const name of POOLS) cluster.spoil('pool', 'fail', { name, code, count: 50 });
    return reactSlowly(storm, reasons, () => void (cluster.model.fates.pool.length = 0));
  }
  if (kind === 'quarantine') {
    cluster.spoil('pool', 'quarantine', { name: random.pick(POOLS) });
    storm.allow(reasons, () => cluster.deleteQuarantined());
    return storm.allow(['preflight-failed'], () => cluster.deleteQuarantined(), 'quarantined');
  }
  cluster.spoil(kind, 'fail', kind === 'pool' ? { name: random.pick(POOLS), code } : {});
  storm.allow(kind === 'pool' ? reasons : ['master-failed']);
}
