import { isDeepStrictEqual } from 'node:util';
import { get } from 'es-toolkit/compat';
import { expect, onTestFinished, test } from 'vitest';
import { realClock } from '../sim/clock.js';
import { capture } from '../sim/terraform/capture.js';
import { scaledTerraformTiming, TerraformStandIn } from '../sim/terraform/index.js';
import { addEksCluster, TWO_ADD_ONS } from '../support/eks-cluster.js';
import { importUnderModule } from './support/eks-module.js';
import { importEksCluster } from './support/eks-plain.js';
import { liveAws } from './support/eks-rollout.js';

/** What the action reads of each type, beside the ARN. */
const PATHS = {
  aws_eks_cluster: ['version'],
  aws_eks_node_group: [
    'version',
    'release_version',
    'launch_template.0.id',
    'launch_template.0.version',
    'update_config',
  ],
  aws_eks_addon: ['addon_version'],
  aws_launch_template: ['image_id', 'latest_version'],
  time_sleep: [],
};

/** The actions, and the changed attributes with their values. The addresses differ, so ids are the keys. */
function essence({ resource_changes: changes, resource_drift: drift = [] }) {
  const keyOf = ({ type, change }) =>
    type === 'time_sleep' ? type : `${type} ${change.before.id}`;
  const describe = ({ type, change: { actions, before, after, after_unknown: unknown } }) => ({
    // The order of a replacement's two actions depends on what else is in the plan.
    actions: actions.toSorted(),
    arn: type.startsWith('aws_eks') ? before.arn : undefined,
    changed: PATHS[type]
      .map((path) => [
        path,
        get(before, path),
        get(unknown, path) === true ? 'unknown' : get(after, path),
      ])
      .filter(([, from, to]) => !isDeepStrictEqual(from, to)),
  });
  const managed = changes.filter(({ mode }) => mode === 'managed');
  return {
    changes: Object.fromEntries(managed.map((one) => [keyOf(one), describe(one)])),
    drift: drift.map(keyOf).sort(),
  };
}

/** One simulated cluster in two states: the stand-in's, and the one that `manage` makes. */
async function underBoth(spec, manage) {
  const aws = liveAws();
  const timing = scaledTerraformTiming(0.001);
  const terraform = new TerraformStandIn({ clock: realClock, aws, timing });
  const world = { aws, terraform, addKubernetes: () => ({}), watch: () => undefined };
  const cluster = addEksCluster(world, { addOns: TWO_ADD_ONS, ...spec });
  const root = await manage(aws, cluster);
  onTestFinished(root.close);

  /** Resolves to the number of resources that both would change. */
  async function expectSamePlan(playedFlags = [], realFlags = []) {
    const play = (...args) => capture(terraform, root.path, args).result;
    await play('plan', '-json', '-out=played', ...playedFlags);
    const played = essence(JSON.parse((await play('show', '-json', 'played')).stdout));
    expect(played).toEqual(essence(await root.plan(...realFlags)));
    return Object.values(played.changes).filter(({ actions }) => actions[0] !== 'no-op').length;
  }
  return { cluster, root, expectSamePlan };
}

test('the stand-in plans like the real provider for plain resources', async () => {
  const groups = [{ name: 'open' }, { name: 'web' }];
  const { cluster, root, expectSamePlan } = await underBoth({ groups }, importEksCluster);
  for (const side of [cluster, root]) {
    side.edit({ version: '1.32' });
    side.editGroup('open', { version: null, update_config: null });
    side.editGroup('web', { version: '1.32', update_config: [{ max_unavailable: 2 }] });
    side.editAddOn('vpc-cni', { addon_version: 'v1.19.0-eksbuild.1' });
    side.editAddOn('coredns', { addon_version: null });
  }
  const replacing = (groupAddress, addOnAddress) =>
    [groupAddress('open'), addOnAddress('vpc-cni'), addOnAddress('coredns')]
      .flatMap((address) => [`-replace=${address}`, `-target=${address}`])
      .concat('-refresh=false');

  expect(await expectSamePlan()).toBe(3);
  // This is how the action learns which versions the configuration leaves open.
  const played = replacing(cluster.addressOf, cluster.addOnAddress);
  expect(await expectSamePlan(played, replacing(root.groupAddress, root.addOnAddress))).toBe(4);
});

test("the stand-in plans like the real provider in the module's shape", async () => {
  const updateConfig = { maxUnavailablePercentage: 33 };
  const groups = [
    { name: 'web', hasTemplate: true, updateConfig },
    { name: 'custom', isCustom: true, updateConfig },
  ];
  const spec = { layout: 'module', groups };
  const { cluster, root, expectSamePlan } = await underBoth(spec, importUnderModule);
  cluster.bump('1.32');
  root.call('1.32');

  expect(await expectSamePlan()).toBe(7);
  cluster.model.version = '1.32';
  expect(await expectSamePlan()).toBe(5);
});
