import { roleOf } from '../../sim/eks/views.js';
import { importFromAws, requiring } from './eks.js';

const ADDRESS = 'aws_eks_cluster.cluster';
const groupAddress = (name) => `aws_eks_node_group.${name}`;
const addOnAddress = (name) => `aws_eks_addon.${name}`;

/** As a group's `version`, this follows the control plane. */
export const CLUSTERS_VERSION = `\${${ADDRESS}.version}`;

const byName = (items, declare) =>
  Object.fromEntries(items.map((item) => [item.name, declare(item)]));

/**
 * A cluster, its groups and its add-ons as one resource each, with literal versions. `groups` and
 * `addOns` hold other arguments by name, and `edit`, `editGroup` and `editAddOn` rewrite them.
 */
export async function importEksCluster(aws, cluster, options = {}) {
  const { model } = cluster;
  const main = {
    name: model.name,
    version: model.version,
    role_arn: roleOf(model, 'cluster'),
    vpc_config: [{ subnet_ids: model.subnets }],
  };
  const cluster_name = `\${${ADDRESS}.name}`;
  const groups = byName(
    model.groups,
    ({ name, shown, size, subnets, launchTemplate, amiType }) => ({
      cluster_name,
      node_group_name: name,
      node_role_arn: roleOf(model, 'node'),
      subnet_ids: subnets,
      scaling_config: [{ min_size: 0, max_size: 500, desired_size: size }],
      version: amiType === 'CUSTOM' ? undefined : shown.version,
      launch_template: launchTemplate && [{ id: launchTemplate.id, version: `${shown.template}` }],
      ...options.groups?.[name],
    }),
  );
  const addOns = byName(model.addOns, ({ name, version }) => ({
    cluster_name,
    addon_name: name,
    addon_version: version,
    ...options.addOns?.[name],
  }));

  const save = ({ write }) =>
    write('main.tf.json', {
      ...requiring('aws'),
      resource: {
        aws_eks_cluster: { cluster: main },
        aws_eks_node_group: groups,
        ...(model.addOns.length > 0 && { aws_eks_addon: addOns }),
      },
    });
  const idsOf = (items, addressOf) =>
    Object.fromEntries(items.map(({ name }) => [addressOf(name), `${model.name}:${name}`]));
  const root = await importFromAws(aws, options.binary, (module) => {
    save(module);
    return {
      [ADDRESS]: model.name,
      ...idsOf(model.groups, groupAddress),
      ...idsOf(model.addOns, addOnAddress),
    };
  });

  const editing = (target, changes) => {
    Object.assign(target, changes);
    save(root);
  };
  return {
    ...root,
    address: ADDRESS,
    groupAddress,
    addOnAddress,
    edit: (changes) => editing(main, changes),
    editGroup: (name, changes) => editing(groups[name], changes),
    editAddOn: (name, changes) => editing(addOns[name], changes),
  };
}
