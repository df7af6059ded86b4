import { flatCluster } from '../ibm/cluster-views.js';
import { minorOf } from '../ibm/versions.js';
import { clusterArguments, poolArguments } from './ibm-arguments.js';
import { upgrade } from './ibm-upgrade.js';
import { updateZones, zoneAttachment } from './ibm-zones.js';
import { Failure } from './invocation.js';
import { plainResource } from './plain-resource.js';
import { RECORDED } from './recordings.js';

const words = (text) => text.split(/\s+/);
const withOwnId = (recorded, id) =>
  JSON.parse(JSON.stringify(recorded).replaceAll(recorded.id.split('/')[0], id));

function findCluster(cloud, key) {
  return cloud.clusters.find(({ id, name, model }) => [id, name].includes(key) && !model.deleted);
}

function existingCluster(cloud, key) {
  const cluster = findCluster(cloud, key);
  if (!cluster) throw new Failure('The specified cluster could not be found.');
  return cluster;
}

function readCluster(attributes, cloud) {
  const cluster = findCluster(cloud, attributes.id);
  if (!cluster) return undefined;
  const live = flatCluster(cluster.model, cloud.switches);
  const suffix = live.masterKubeVersion.endsWith('_openshift') ? '_openshift' : '';
  const shared = {
    ...attributes,
    name: live.name,
    resource_name: live.name,
    resource_status: live.state,
    ingress_hostname: live.ingressHostname,
    ingress_secret: live.ingressSecretName,
    kube_version: live.masterKubeVersion.split('_')[0] + suffix,
  };
  if (cluster.kind === 'vpc') {
    return {
      ...shared,
      state: live.state,
      master_status: live.masterStatus,
      offering: live.offering,
    };
  }
  const { operating_system, default_pool_size, machine_type } = clusterArguments(cluster);
  const workers_info = cluster.workers.map(({ id, pool, version }) => ({
    id,
    pool_name: pool,
    version: version.split('_')[0],
  }));
  return { ...shared, operating_system, default_pool_size, machine_type, workers_info };
}

function clusterResource(kind, type, { applyOnce, forceNew }) {
  const recorded = RECORDED[type];
  const adopt = (cloud, cluster, attributes) =>
    readCluster({ ...withOwnId(recorded.attributes, cluster.id), ...attributes }, cloud);
  return {
    ...recorded,
    sensitive: ['ingress_secret'],
    forceNew,
    adopt,
    read: readCluster,
    suppresses: (name, value, before) =>
      applyOnce.includes(name) ||
      (name === 'kube_version' && (!value || minorOf(value) === minorOf(before[name]))),
    async create({ call, cloud, timing, options, after }) {
      await call.sleep(options.applyTime ?? timing.createCluster);
      if (options.fails) throw new Failure(String(options.fails));
      const pool = {
        name: 'default',
        perZone: after.worker_count ?? after.default_pool_size,
        flavor: after.flavor ?? after.machine_type,
        os: after.operating_system,
      };
      const cluster = cloud.addCluster({
        name: after.name,
        kind,
        openshift: after.kube_version.endsWith('_openshift'),
        master: minorOf(after.kube_version),
        zones: after.zones?.map(({ name }) => name) ?? [after.datacenter],
        pools: [pool],
      });
      return adopt(cloud, cluster, after);
    },
    async update(context) {
      const { cloud, before, after } = context;
      await upgrade({ ...context, cluster: existingCluster(cloud, before.id) });
      await plainResource.update({
        ...context,
        options: { ignoresInterrupt: true, ...context.options },
      });
      return readCluster(after, cloud);
    },
    async delete({ call, cloud, timing, before }) {
      cloud.deleteCluster(existingCluster(cloud, before.id));
      await call.sleep(timing.change);
    },
  };
}

function readPool(attributes, cloud) {
  const cluster = findCluster(cloud, attributes.cluster);
  const pool = cluster?.model.pools.find(({ name }) => name === attributes.worker_pool_name);
  if (!pool) return undefined;
  return {
    ...attributes,
    ...poolArguments(cluster, pool.name),
    cluster: attributes.cluster,
    id: `${attributes.cluster}/${pool.id}`,
    worker_pool_id: pool.id,
    autoscale_enabled: pool.autoscale,
  };
}

function poolResource(type, { size, flavor }) {
  const { attributes: recorded } = RECORDED[type];
  const adopt = (cloud, cluster, attributes) =>
    readPool({ ...withOwnId(recorded, cluster.id), ...attributes }, cloud);
  const computed = words('id worker_pool_id autoscale_enabled resource_controller_url');
  return {
    sensitive: [],
    forceNew: ['cluster', 'worker_pool_name', 'vpc_id', 'hardware', flavor],
    computed,
    defaults: Object.fromEntries(
      Object.entries(recorded).filter(([name]) => !computed.includes(name)),
    ),
    adopt,
    read: readPool,
    suppresses: (name, _value, before) =>
      ['entitlement', 'import_on_create'].includes(name) ||
      (name === 'worker_count' && before.autoscale_enabled),
    async create({ call, cloud, timing, options, after }) {
      await call.sleep(options.applyTime ?? timing.createPool);
      const cluster = existingCluster(cloud, after.cluster);
      const { worker_pool_name: name, operating_system: os } = after;
      cluster.model.addPool({ name, os, perZone: after[size], flavor: after[flavor] });
      return adopt(cloud, cluster, after);
    },
    async update(context) {
      const { call, cloud, timing, before, after } = context;
      const cluster = existingCluster(cloud, before.cluster);
      const { model } = cluster;
      const by = { by: 'provider' };
      if (before[size] !== after[size]) model.resizePool(before.worker_pool_id, after[size], by);
      if (before.operating_system !== after.operating_system) {
        model.setPoolOs(before.worker_pool_id, after.operating_system, by);
      }
      await updateZones(context, cluster);
      await call.sleep(timing.change);
      return readPool(after, cloud);
    },
    async delete({ call, cloud, timing, before }) {
      findCluster(cloud, before.cluster)?.model.removePool(before.worker_pool_id);
      await call.sleep(timing.change);
    },
  };
}

const IBM_RESOURCES = {
  ibm_container_vpc_cluster: clusterResource('vpc', 'ibm_container_vpc_cluster', {
    applyOnce: words(`flavor zones worker_count worker_labels operating_system secondary_storage
      taints wait_till entitlement cos_instance_crn kms_instance_id crk kms_account_id
      security_groups host_pool_id`),
    forceNew: words('name vpc_id service_subnet pod_subnet network_plugin resource_group_id'),
  }),
  ibm_container_cluster: clusterResource('classic', 'ibm_container_cluster', {
    applyOnce: words(`default_pool_size labels taints disk_encryption machine_type hardware
      public_vlan_id private_vlan_id entitlement operating_system wait_till no_subnet
      resource_group_id gateway_enabled`),
    forceNew: words('name datacenter service_subnet pod_subnet'),
  }),
  ibm_container_vpc_worker_pool: poolResource('ibm_container_vpc_worker_pool', {
    size: 'worker_count',
    flavor: 'flavor',
  }),
  ibm_container_worker_pool: poolResource('ibm_container_worker_pool', {
    size: 'size_per_zone',
    flavor: 'machine_type',
  }),
  ibm_container_worker_pool_zone_attachment: zoneAttachment(existingCluster),
};

export const behaviourOf = (type) => IBM_RESOURCES[type] ?? plainResource;
