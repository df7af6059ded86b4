import { EksClient } from '../../src/platforms/eks/client.js';
import { EksPlatform } from '../../src/platforms/eks/index.js';
import { watchPromises } from '../sim/eks/index.js';
import { updateConfigBlock } from '../sim/terraform/aws-resources.js';
import { poolBudgetOf } from './judge/pools.js';

// Virtual time would jump during the platform's import(), which under a loader takes real time even
// for a module that is loaded. The tests of the bundle go through that import.
EksPlatform.prototype.client = function () {
  return (this.loading ??= Promise.resolve(new EksClient(this.context)));
};

export const ORIGIN = 'https://aws.localhost';

export const THREE_GROUPS = [
  { name: 'web', nodes: 4 },
  { name: 'batch', nodes: 3 },
  { name: 'system', nodes: 2 },
];

export const TWO_ADD_ONS = [{ name: 'vpc-cni' }, { name: 'coredns' }];

/**
 * A watched cluster in the Terraform state. In the `plain` layout every version is a literal, and in
 * the `unversioned` one only the cluster's. The `module` layout is that of terraform-aws-modules/eks:
 * the newest AMI, the newest add-ons, and vpc-cni before the groups and the others after them.
 * A group with `hasTemplate` or `isCustom` has a launch template.
 */
export function addEksCluster(world, options = {}) {
  const { aws, terraform } = world;
  const {
    layout = 'plain',
    reachable = true,
    groups = THREE_GROUPS,
    addOns = [],
    ...spec
  } = options;
  const { name = `eks-${aws.clusters.length + 1}`, master = '1.31' } = spec;
  const isModule = layout === 'module';
  const withTemplate = (group) => {
    if (!group.isCustom && !group.hasTemplate) return group;
    const ImageId = group.isCustom ? aws.templates.customImage(master) : undefined;
    return { ...group, template: aws.templates.add(`${name}-${group.name}`, { ImageId }) };
  };
  const newest = (addOn, minor) => aws.catalog.addOnVersions(addOn, minor).at(-1);
  const cluster = aws.addCluster({
    ...spec,
    name,
    groups: groups.map(withTemplate),
    addOns: addOns.map((one) => ({
      ...(isModule && { version: newest(one.name, master) }),
      ...one,
    })),
  });

  const prefix = isModule ? `module.${name}.` : '';
  const address = `${prefix}aws_eks_cluster.${name}`;
  const sleep = `${prefix}time_sleep.this`;
  const addressOf = (group) => `${prefix}aws_eks_node_group.${name}-${group}`;
  const addOnAddress = (addOn) => `${prefix}aws_eks_addon.${name}-${addOn}`;
  const templateAddress = (group) => `${prefix}aws_launch_template.${name}-${group}`;
  const wanted = (_, refs) => refs.get(address, 'version');

  terraform.imported(address, { name, version: master });
  if (isModule) {
    const triggers = (...context) => ({ kubernetes_version: wanted(...context) });
    terraform.existing(sleep, { triggers }, { dependsOn: [address], forceNew: ['triggers'] });
  }
  for (const group of cluster.model.groups) {
    const { amiType, launchTemplate: template, shown } = group;
    const isCustom = amiType === 'CUSTOM';
    const source = templateAddress(group.name);
    const dependsOn = [isModule ? sleep : address];
    if (template) {
      const image_id = template.versions[0].ImageId;
      terraform.imported(source, { name: template.name, image_id }, { dependsOn });
    }
    const versions = {
      plain: { version: shown.version },
      module: {
        version: wanted,
        release_version: (...context) => aws.catalog.latestRelease(amiType, wanted(...context)),
      },
    };
    const launch_template = (_, refs) => [
      { id: template.id, version: String(refs.get(source, 'latest_version')) },
    ];
    const attributes = {
      cluster_name: name,
      node_group_name: group.name,
      update_config: [updateConfigBlock(group.updateConfig)],
      ...(!isCustom && { ami_type: amiType, ...versions[layout] }),
      ...(template && { launch_template }),
    };
    terraform.imported(addressOf(group.name), attributes, { dependsOn: [...dependsOn, source] });
  }
  for (const addOn of cluster.model.addOns) {
    const versions = {
      plain: addOn.version,
      module: (_, refs) => refs.read(address, ({ version }) => newest(addOn.name, version)),
    };
    const isLate = isModule && addOn.name !== 'vpc-cni';
    terraform.imported(
      addOnAddress(addOn.name),
      { cluster_name: name, addon_name: addOn.name, addon_version: versions[layout] },
      { dependsOn: [address, ...(isLate ? groups.map((group) => addressOf(group.name)) : [])] },
    );
  }

  const edit = (changes) => terraform.edit(address, changes);
  const editGroup = (group, changes) => terraform.edit(addressOf(group), changes);
  const editAddOn = (addOn, changes) => terraform.edit(addOnAddress(addOn), changes);
  const editTemplate = (group, changes) => terraform.edit(templateAddress(group), changes);

  /** Raises the cluster's version, every other literal one, and the custom AMIs. */
  function bump(version = '1.32') {
    edit({ version });
    for (const group of groups) {
      if (group.isCustom)
        editTemplate(group.name, { image_id: aws.templates.customImage(version) });
      else if (layout === 'plain') editGroup(group.name, { version });
    }
    for (const addOn of layout === 'plain' ? addOns : [])
      editAddOn(addOn.name, { addon_version: newest(addOn.name, version) });
  }

  const kube = world.addKubernetes(() => cluster.nodes(), cluster.model.endpoint);
  kube.unreachable = !reachable;
  kube.unauthorized = (user) => !aws.accepts(user?.token, cluster);
  world.watch(Object.assign(cluster, { kube }));
  const promises = watchPromises(cluster, { budget: () => poolBudgetOf(aws.sender, world) });
  const addresses = { address, addressOf, addOnAddress, templateAddress };
  const edits = { edit, editGroup, editAddOn, editTemplate, bump };
  return Object.assign(cluster, { ...addresses, ...edits, promises });
}
