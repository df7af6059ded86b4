import { addOnView, clusterView, groupView } from '../eks/views.js';
import { updateAddOn, updateCluster, updateConfigRequest, updateGroup } from './aws-update.js';
import { plainResource } from './plain-resource.js';

const findCluster = (aws, name) =>
  aws.clusters.find((one) => one.name === name && !one.model.deleted);

/** An optional argument that is null keeps what the provider has computed. */
const withoutNulls = (written) =>
  Object.fromEntries(Object.entries(written).filter(([, value]) => value !== null));

/** The provider's SDK stores the planned values of an update that fails, which `adopt` stands for. */
function resourceOf(aws, { owner, live, create, update, remove, ...rest }) {
  function read(attributes) {
    const model = findCluster(aws, attributes[owner])?.model;
    const values = model && live(model, attributes);
    return values && { timeouts: null, ...attributes, ...values };
  }
  const clusterOf = (attributes) => findCluster(aws, attributes[owner]);
  return {
    ...plainResource,
    complete: withoutNulls,
    ...rest,
    read,
    adopt: (_cloud, _cluster, attributes) => read((rest.complete ?? withoutNulls)(attributes)),
    async create(context) {
      await plainResource.create(context);
      create(clusterOf(context.after)?.model, context.after);
      return read(context.after);
    },
    async update(context) {
      await update({ ...context, cluster: clusterOf(context.before) });
      return read(await plainResource.update(context));
    },
    async delete(context) {
      remove(clusterOf(context.before).model, context.before);
      await plainResource.delete(context);
    },
  };
}

const clusterResource = (aws) =>
  resourceOf(aws, {
    owner: 'name',
    forceNew: ['name', 'role_arn'],
    computed: ['id', 'arn', 'version'],
    live(model) {
      const { name: id, arn, version } = clusterView(model);
      return { id, arn, version };
    },
    create: (_, { name, version }) => aws.addCluster({ name, master: version, groups: [] }),
    update: updateCluster,
    remove: (model) => (model.deleted = true),
  });

const UNSET = { max_unavailable: 0, max_unavailable_percentage: 0, update_strategy: '' };

export const updateConfigBlock = (config) => ({
  max_unavailable: config.maxUnavailable ?? 0,
  max_unavailable_percentage: config.maxUnavailablePercentage ?? 0,
  update_strategy: config.updateStrategy ?? '',
});

function completeGroup(written, before?) {
  const { update_config: [config] = [], launch_template: [template] = [] } = withoutNulls(written);
  return {
    ...withoutNulls(written),
    ...(config && { update_config: [{ ...UNSET, ...config }] }),
    launch_template: template ? [{ ...before?.launch_template[0], ...template }] : [],
  };
}

const groupResource = (aws) =>
  resourceOf(aws, {
    owner: 'cluster_name',
    forceNew: ['cluster_name', 'node_group_name', 'ami_type', 'instance_types'],
    computed: ['id', 'arn', 'ami_type', 'version', 'release_version', 'update_config'],
    complete: completeGroup,
    live(model, { node_group_name: name }) {
      const group = model.groups.find((one) => one.name === name);
      const view = group && groupView(model, group);
      return (
        view && {
          id: `${model.name}:${name}`,
          arn: view.nodegroupArn,
          ami_type: view.amiType,
          version: view.version,
          release_version: view.releaseVersion,
          launch_template: view.launchTemplate ? [view.launchTemplate] : [],
          scaling_config: [{ desired_size: view.scalingConfig.desiredSize }],
          update_config: [updateConfigBlock(view.updateConfig)],
          labels: view.labels,
        }
      );
    },
    create: (model, after) =>
      model.addGroup({
        name: after.node_group_name,
        nodes: after.scaling_config?.[0].desired_size,
        amiType: after.ami_type,
        version: after.version,
        release: after.release_version,
        template: after.launch_template[0],
        updateConfig: after.update_config && updateConfigRequest(after.update_config[0]),
      }),
    update: updateGroup,
    remove: (model, before) => model.removeGroup(before.node_group_name),
  });

const addOnResource = (aws) =>
  resourceOf(aws, {
    owner: 'cluster_name',
    forceNew: ['cluster_name', 'addon_name'],
    computed: ['id', 'arn', 'addon_version'],
    live(model, { addon_name: name }) {
      const addOn = model.addOns.find((one) => one.name === name);
      const view = addOn && addOnView(model, addOn);
      return (
        view && {
          id: `${model.name}:${name}`,
          arn: view.addonArn,
          addon_version: view.addonVersion,
          service_account_role_arn: view.serviceAccountRoleArn ?? '',
          configuration_values: view.configurationValues ?? '',
        }
      );
    },
    create: (model, after) =>
      model.addAddOn({ name: after.addon_name, version: after.addon_version }),
    update: updateAddOn,
    remove: (model, before) =>
      model.addOns.splice(model.addOns.indexOf(model.addOn(before.addon_name)), 1),
  });

/** Each update makes a new version. */
function templateResource({ templates }) {
  function read(attributes) {
    const { id, versions, defaultVersion } = templates.find(attributes);
    return { ...attributes, id, latest_version: versions.length, default_version: defaultVersion };
  }
  return {
    ...plainResource,
    unknownOnUpdate: ['latest_version'],
    read,
    imported: (_cluster, attributes) => read(attributes),
    async update(context) {
      const { image_id: ImageId } = await plainResource.update(context);
      templates.find(context.before).addVersion({ ImageId: ImageId ?? undefined });
      return read(context.after);
    },
  };
}

export const awsResources = (aws) => ({
  aws_eks_cluster: clusterResource(aws),
  aws_eks_node_group: groupResource(aws),
  aws_eks_addon: addOnResource(aws),
  aws_launch_template: templateResource(aws),
});
