import { ingressStatus } from './ingress-views.js';
import { arrow } from './versions.js';

export const RESOURCE_GROUP = '9f8e7d6c5b4a39281706f5e4d3c2b1a0';
export const VPC = 'r006-0a1b2c3d';
export const subnetOf = (zone) => `subnet-${zone}`;
export const providerOf = (cluster) => (cluster.kind === 'vpc' ? 'vpc-gen2' : 'classic');
export const machineType = (pool) => `${pool.flavor}.encrypted`;

const allUp = ({ workers }) => workers.every(({ state, sick }) => state === 'deployed' && !sick);

function lifecycle({ master }, switches) {
  const canceled = switches.otherSpellings ? 'cancelled' : 'canceled';
  const stopped = (word) => [
    switches.failedMasterReadsDeployed ? 'deployed' : `update_${word}`,
    `Version update ${word}. Review the cluster's health and try again.`,
  ];
  const [masterState, masterStatus] = {
    requested: ['deployed', 'Version update requested.'],
    updating: ['updating', 'Version update in progress.'],
    failed: stopped('failed'),
    canceled: stopped(canceled),
  }[master.phase] ?? ['deployed', 'Ready'];
  const masterStatusModifiedDate = `${new Date(master.changedAt).toISOString().slice(0, 19)}+0000`;
  return { masterState, masterStatus, masterHealth: master.health, masterStatusModifiedDate };
}

function common(cluster, switches, showsArrow) {
  const { id, name, crn, region, master } = cluster;
  const moving =
    master.phase === 'requested' ||
    master.phase === 'updating' ||
    (master.phase === 'failed' && switches.failedMasterKeepsArrow);
  const type = cluster.openshift ? 'openshift' : 'kubernetes';
  const healthy = allUp(cluster);
  return {
    id,
    name,
    crn,
    region,
    type,
    offering: type,
    provider: providerOf(cluster),
    resourceGroup: RESOURCE_GROUP,
    resourceGroupName: 'Default',
    state: healthy ? 'normal' : 'warning',
    status: healthy ? 'All Workers Normal' : 'Some Workers Not Normal',
    masterKubeVersion:
      moving && showsArrow ? arrow(master.version, master.pending) : master.version,
    targetVersion: moving ? master.pending : master.version,
    workerCount: cluster.workers.length,
    workerZones: cluster.zones,
    podSubnet: '172.17.0.0/18',
    serviceSubnet: '172.21.0.0/16',
  };
}

const endpoints = ({ id }) => ({
  publicServiceEndpointEnabled: true,
  privateServiceEndpointEnabled: true,
  publicServiceEndpointURL: `https://${id}.example:30000`,
  privateServiceEndpointURL: `https://${id}.private.example:30000`,
});

export function flatCluster(cluster, switches, showsArrow = true) {
  return {
    ...common(cluster, switches, showsArrow),
    ...lifecycle(cluster, switches),
    ...endpoints(cluster),
    dataCenter: cluster.zones[0],
    serverURL: endpoints(cluster).publicServiceEndpointURL,
    ingressHostname: `${cluster.name}.ingress.example`,
    ingressSecretName: `${cluster.name}-ingress-secret`,
    ingressStatus: ingressStatus(cluster),
  };
}

export function clusterV2(cluster, switches, { v1Compatible }) {
  const showsArrow = v1Compatible || switches.arrowInV2;
  if (cluster.kind === 'classic' && (v1Compatible || switches.flatClassicCluster)) {
    return flatCluster(cluster, switches, showsArrow);
  }
  return {
    ...common(cluster, switches, showsArrow),
    vpcs: cluster.kind === 'vpc' ? [VPC] : null,
    masterURL: endpoints(cluster).publicServiceEndpointURL,
    networkPlugin: 'Calico',
    lifecycle: lifecycle(cluster, switches),
    ingress: {
      hostname: `${cluster.name}.ingress.example`,
      secretName: `${cluster.name}-ingress-secret`,
      status: ingressStatus(cluster),
      message: '',
    },
    serviceEndpoints: endpoints(cluster),
    caCertRotationStatus: { status: '' },
  };
}

function poolZones(cluster, pool, switches) {
  const present = (zone) => cluster.workers.filter((w) => w.pool === pool && w.zone === zone);
  const counted = (zone) =>
    switches.zoneCountIsPresent && !pool.autoscale
      ? present(zone)
      : cluster.fleet.slotsOf(pool, zone);
  return pool.zones.map((id) => ({
    id,
    workerCount: counted(id).length,
    autobalanceEnabled: pool.autobalance,
    ...(cluster.kind === 'vpc'
      ? { subnets: [{ id: subnetOf(id), primary: true }] }
      : { privateVlan: '2001', publicVlan: '2002' }),
  }));
}

const poolCommon = (cluster, pool, switches) => ({
  id: pool.id,
  autoscaleEnabled: pool.autoscale,
  isBalanced: pool.autobalance,
  isolation: 'public',
  operatingSystem: pool.os,
  labels: { 'ibm-cloud.kubernetes.io/worker-pool-id': pool.id },
  zones: poolZones(cluster, pool, switches),
});

export const poolV1 = (cluster, pool, switches) => ({
  ...poolCommon(cluster, pool, switches),
  name: pool.name,
  machineType: machineType(pool),
  sizePerZone: pool.perZone,
  state: 'active',
});

export const poolV2 = (cluster, pool, switches) => ({
  ...poolCommon(cluster, pool, switches),
  poolName: pool.name,
  provider: providerOf(cluster),
  flavor: pool.flavor,
  workerCount: pool.perZone,
  vpcID: cluster.kind === 'vpc' ? VPC : '',
  taints: null,
  lifecycle: { desiredState: 'active', actualState: '' },
});
