import { subnetOf, VPC } from '../ibm/cluster-views.js';

export const typesOf = ({ kind }) =>
  kind === 'vpc'
    ? { cluster: 'ibm_container_vpc_cluster', pool: 'ibm_container_vpc_worker_pool' }
    : { cluster: 'ibm_container_cluster', pool: 'ibm_container_worker_pool' };

const zoneBlocks = (zones) => zones.map((name) => ({ name, subnet_id: subnetOf(name) }));

/** The configuration that describes a simulated cluster as it is now. */
export function clusterArguments(cluster) {
  const { name, kind, openshift, zones, master, model } = cluster;
  const { flavor, perZone, os } =
    model.pools.find((pool) => pool.name === 'default') ?? model.pools[0];
  const kube_version = master.minor + (openshift ? '_openshift' : '');
  const shared = { name, kube_version, operating_system: os };
  if (kind === 'vpc') {
    return { ...shared, vpc_id: VPC, flavor, worker_count: perZone, zones: zoneBlocks(zones) };
  }
  const machines = { machine_type: flavor, hardware: 'shared', default_pool_size: perZone };
  return { ...shared, ...machines, datacenter: zones[0] };
}

export function poolArguments(cluster, name) {
  const { flavor, perZone, os, zones } = cluster.pool(name);
  const shared = { cluster: cluster.id, worker_pool_name: name, operating_system: os };
  return cluster.kind === 'vpc'
    ? { ...shared, vpc_id: VPC, flavor, worker_count: perZone, zones: zoneBlocks(zones) }
    : { ...shared, machine_type: flavor, size_per_zone: perZone };
}
