import { expect } from 'vitest';
import { HOUR, MINUTE } from '../../sim/clock.js';
import { SWITCHES } from '../../sim/eks/index.js';
import { AwsError } from '../../sim/eks/refusal.js';
import { SWITCHES as GITHUB_SWITCHES } from '../../sim/github/switches.js';
import { seededRandom } from '../../sim/random.js';
import { eksUpgrade, expectAllOn, TWO_ADD_ONS, useSessionKeys } from '../eks-world.js';
import { reactSlowly } from './bad-upgrades.js';
import * as neighbours from './neighbours.js';
import { play } from './play.js';
import { disturbHooksAndRepository, randomInputs } from './pools-rollout.js';
import * as runs from './run-faults.js';
import { flipSwitches, Storm, WORKFLOW_VARIANTS } from './storm.js';

const GROUPS = ['web', 'batch'];

const PACES = {
  brisk: {
    timing: {
      master: [5 * MINUTE, 8 * MINUTE],
      node: [MINUTE, 3 * MINUTE],
      patience: [MINUTE, MINUTE],
    },
    inputs: { 'poll-interval': '2m', 'worker-timeout': '30m' },
    span: HOUR,
  },
  lifelike: { inputs: { 'poll-interval': '2m' }, span: 2 * HOUR },
};

/** Plays one EKS rollout under the faults that the seed picks. It throws if a promise is broken. */
export function stormyEksRollout(seed) {
  const random = seededRandom(`eks-storm/${seed}`);
  const to = random.chance(0.3) ? '1.33' : '1.32';
  const storm = build(seed, random, to);
  const { world, cluster } = storm;
  const { aws, terraform } = world;
  disturbRuns(storm);
  disturbCluster(storm);
  return play(seed, storm, () => {
    expectAllOn(cluster, to);
    expect(terraform.stored('dns_record.www')).toBeDefined();
    expect(terraform.stored('helm_release.app')).toBeDefined();
    const { model } = cluster;
    expect(model.addOns.filter((addOn) => !addOn.supports(to)).map(({ name }) => name)).toEqual([]);
    const moves = model.updates.filter(({ params, spoilt }) => params.Version && !spoilt);
    expect(moves).toHaveLength(to === '1.33' ? 2 : 1);
    for (const { upgrades } of model.groups) {
      const builds = upgrades.flatMap(({ spoilt, target }) =>
        spoilt ? [] : `${target.image} ${target.template}`,
      );
      expect(builds).toEqual([...new Set(builds)]);
    }
    // A roll of workers knows nothing of the settings that another rollout has yet to apply.
    if (storm.rollouts.some(({ command }) => command === 'workers')) return;
    const last = aws.writes.findLast(({ kind, pool }) => kind === 'pool' && pool === 'web');
    expect(last.updateConfig.maxUnavailable).toBe(2);
  });
}

function build(seed, random, to) {
  const { timing, inputs, span } = random.chance(0.1) ? PACES.lifelike : PACES.brisk;
  const switches = flipSwitches(SWITCHES, random);
  const layout = random.pick(['plain', 'unversioned', 'module']);
  // No AMI of its own could bring a group level between two minors.
  const mayBeCustom = to === '1.32' || !switches.demandsLevelGroups;
  const kinds = [
    {},
    { hasTemplate: true },
    { amiType: 'BOTTLEROCKET_x86_64' },
    { isCustom: mayBeCustom },
  ];
  const groups = [
    { name: 'web', nodes: random.between(3, 7) },
    { name: 'batch', nodes: 2, ...random.pick(kinds) },
  ];
  const hasCarelessWatchdog = random.chance(0.2);
  const { world, cluster, terraform } = eksUpgrade(
    {
      ...{ to, layout, groups, addOns: TWO_ADD_ONS, reachable: random.chance(0.6) },
      otherNodes: random.chance(0.3) ? [{ kind: 'karpenter' }, { kind: 'fargate' }] : [],
    },
    {
      seed,
      inputs: { ...inputs, ...randomInputs(random, hasCarelessWatchdog) },
      workflow: random.pick(WORKFLOW_VARIANTS),
      timing,
      switches,
      github: { switches: flipSwitches(GITHUB_SWITCHES, random) },
    },
  );
  cluster.editGroup('web', { update_config: [{ max_unavailable: 2 }] });
  if (groups[1].hasTemplate) cluster.editTemplate('batch', { user_data: 'new' });
  terraform.add('dns_record.www', {});
  terraform.add('helm_release.app', {}, { dependsOn: [cluster.addressOf('web')] });
  const storm = new Storm({ world, cluster, random, span: to === '1.33' ? 2 * span : span });
  if (switches.demandsLevelFargate && to === '1.33') restartFargatePodsWhenAsked(storm);
  if (hasCarelessWatchdog) neighbours.addCarelessWatchdog(storm);
  return storm;
}

function disturbRuns(storm) {
  const { random } = storm;
  const isWrite = (label) => /^POST \/clusters\/.*\/update/.test(label);
  if (random.chance(0.7))
    runs.breakNetwork(storm, (label) => /^GET|insights$|^POST \/$/.test(label));
  // Without the approved plan on record, the module's time_sleep may not be replaced.
  const onLoss = () => storm.cluster.address.startsWith('module.') && storm.allow(['plan-changed']);
  runs.crashRunners(storm, isWrite, onLoss);
  if (random.chance(0.5)) runs.loseArtifacts(storm, onLoss);
  if (random.chance(0.6)) useKeysThatEnd(storm);
  disturbHooksAndRepository(storm);
}

function restartFargatePodsWhenAsked(storm) {
  const { model } = storm.cluster;
  const node = model.otherNodes.find(({ kind }) => kind === 'fargate');
  const restart = () => void (node.version = model.version);
  if (node) storm.allow(['preflight-failed'], restart, 'Restart the pods that run on Fargate');
}

function useKeysThatEnd(storm) {
  const { world, random } = storm;
  const life = random.pick([20, 60, 60]) * MINUTE;
  useSessionKeys(world, life);
  storm.note(`keys last ${life / MINUTE} minutes`);
  if (random.chance(0.6)) return;
  storm.sometime(() => {
    storm.note('sessions revoked');
    world.aws.credentials.revoke();
    // A job whose only keys go before its first call cannot tell that from wrong ones.
    storm.allow(['cloud-error', 'terraform-failed']);
  });
}

function disturbCluster(storm) {
  const { cluster, random, world } = storm;
  const unlessBusy = (event, effect) =>
    storm.sometime(() => {
      try {
        effect();
        storm.note(event);
      } catch (error) {
        if (!(error instanceof AwsError)) throw error;
      }
    });
  const labels = { addOrUpdateLabels: {} };
  unlessBusy('somebody edits the cluster', () => cluster.model.updateConfig('somebody'));
  unlessBusy('somebody edits web', () =>
    cluster.model.updateGroupConfig('web', { labels }, 'somebody'),
  );
  for (let times = random.between(0, 2); times > 0; times--) {
    const [name, size] = [random.pick(GROUPS), random.between(1, 6)];
    unlessBusy(`${name} is scaled to ${size}`, () => cluster.group(name).resize(size));
  }
  if (random.chance(0.3)) unlessBusy('a new AMI comes out', () => world.aws.catalog.publishAmi());
  if (random.chance(0.4)) spoilUpdates(storm);
}

/** One update goes wrong once, or every group's does until somebody mends the cause. */
function spoilUpdates(storm) {
  const { cluster, random } = storm;
  const kind = random.pick(['pool', 'pool', 'master', 'add-on', 'every pool']);
  const code = random.pick(['PodEvictionFailure', 'NodeCreationFailure']);
  storm.note(`an update will fail: ${kind}`);
  if (kind === 'every pool') {
    for (const name of GROUPS) cluster.spoil('pool', 'fail', { name, code, count: 50 });
    return reactSlowly(storm, ['worker-failed'], () => void (cluster.model.fates.pool.length = 0));
  }
  cluster.spoil(kind, 'fail', kind === 'pool' ? { name: random.pick(GROUPS), code } : {});
  const reasons = {
    pool: ['worker-failed'],
    master: ['master-failed'],
    'add-on': ['master-failed', 'terraform-failed'],
  };
  storm.allow(reasons[kind]);
}
