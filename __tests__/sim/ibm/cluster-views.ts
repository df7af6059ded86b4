import { ingressStatus } from './ingress-views.js';
import { serverOf } from './kubeconfig.js';
import { arrow } from './versions.js';

export const RESOURCE_GROUP = '9f8e7d6c5b4a39281706f5e4d3c2b1a0';
export const VPC = 'r006-0a1b2c3d';
export const subnetOf = (zone) => `subnet-${zone}`;
export const providerOf = (cluster) => (cluster.kind === 'vpc' ? 'vpc-gen2' : 'classic');
export const machineType = (pool) => `${pool.flavor}.encrypted`;

/** DOCS, ts-cluster-version-downlevel.md, which also has the cluster's status below. */
const CAE012 =
  ' CAE012: Cannot complete cluster master operations because the current OpenShift clusterversion rollout is not complete.';

const allUp = ({ workers }) => workers.every(({ state, sick }) => state === 'deployed' && !sick);

/**
 * `deployed` and `Ready` are in CAPTURES, `updating` in DOCS, and the statuses of an update in CLI.
 * No source shows the state after a failure, so that has switches.
 */
function lifecycle({ master }, switches) {
  const canceled = switches.otherSpellings ? 'cancelled' : 'canceled';
  const stopped = (word, status) => [
    switches.failedMasterReadsDeployed ? 'deployed' : `update_${word}`,
    status,
  ];
  const { otherFailure, metOperators } = master;
  const atRest = otherFailure
    ? stopped(otherFailure.includes('cancel') ? canceled : 'failed', otherFailure)
    : ['deployed', 'Ready'];
  const [masterState, masterStatus] =
    {
      requested: ['deployed', 'Version update requested.'],
      updating: ['updating', 'Version update in progress.'],
      failed: stopped('failed', 'Version update failed.'),
      canceled: stopped(canceled, `Version update ${canceled}.${metOperators ? CAE012 : ''}`),
    }[master.phase] ?? atRest;
  const masterStatusModifiedDate = `${new Date(master.changedAt).toISOString().slice(0, 19)}+0000`;
  return { masterState, masterStatus, masterHealth: master.health, masterStatusModifiedDate };
}

function stateOf(cluster, switches) {
  // DOCS, states-cluster.md.
  if (cluster.master.health === 'unsupported') return { state: 'unsupported', status: '' };
  if (switches.statusShowsOperators && cluster.master.operatorsAreRolling) {
    const status =
      "Some Cluster Operators are down-level and need to be updated, see 'https://ibm.biz/rhos_clusterversion_ts'";
    return { state: 'warning', status };
  }
  return allUp(cluster)
    ? { state: 'normal', status: 'All Workers Normal' }
    : { state: 'warning', status: '' };
}

function common(cluster, switches, showsArrow) {
  const { id, name, crn, region, master } = cluster;
  const moving =
    master.phase === 'requested' ||
    master.phase === 'updating' ||
    (master.phase === 'failed' && switches.failedMasterKeepsArrow);
  const type = cluster.openshift ? 'openshift' : 'kubernetes';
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
    ...stateOf(cluster, switches),
    masterKubeVersion:
      moving && showsArrow ? arrow(master.version, master.pending) : master.version,
    targetVersion: moving ? master.pending : master.version,
    workerCount: cluster.workers.length,
    workerZones: cluster.zones,
    podSubnet: '172.17.0.0/18',
    serviceSubnet: '172.21.0.0/16',
  };
}

const endpoints = (cluster) => ({
  publicServiceEndpointEnabled: true,
  privateServiceEndpointEnabled: cluster.endpoints.includes('private'),
  publicServiceEndpointURL: serverOf(cluster),
  privateServiceEndpointURL: urlIfOffered(cluster, 'private'),
});

const urlIfOffered = (cluster, type) =>
  cluster.endpoints.includes(type) ? serverOf(cluster, type) : '';

/** GO. No capture shows a classic cluster. */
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

/** CAPTURES. That `v1-compatible` is flat for classic follows from PROVIDER's reads. */
export function clusterV2(cluster, switches, { v1Compatible }) {
  const showsArrow = v1Compatible || switches.arrowInV2;
  if (cluster.kind === 'classic' && (v1Compatible || switches.flatClassicCluster)) {
    return flatCluster(cluster, switches, showsArrow);
  }
  return {
    ...common(cluster, switches, showsArrow),
    vpcs: cluster.kind === 'vpc' ? [VPC] : null,
    masterURL: endpoints(cluster).publicServiceEndpointURL,
    virtualPrivateEndpointURL: urlIfOffered(cluster, 'vpe'),
    networkPlugin: 'Calico',
    lifecycle: lifecycle(cluster, switches),
    ingress: {
      hostname: `${cluster.name}.ingress.example`,
      secretName: `${cluster.name}-ingress-secret`,
      status: ingressStatus(cluster),
      message: '',
    },
    serviceEndpoints: endpoints(cluster),
    caCertRotationStatus: { status: cluster.caRotation },
  };
}

const countPresent = ({ workers }, pool, zone) =>
  workers.filter((worker) => worker.pool === pool && worker.zone === zone).length;

function poolZones(cluster, pool, switches, { isV1 }) {
  const isVpc = cluster.kind === 'vpc';
  const showsAutobalance = !isV1 && (isVpc || switches.classicShowsAutobalance);
  const vlans = isV1
    ? { privateVlan: '2001', publicVlan: '2002' }
    : { privateVLAN: '2001', publicVLAN: '2002' };
  const counted = (zone) => {
    if (switches.zoneCountIsPresent) return countPresent(cluster, pool, zone);
    return pool.autoscale ? cluster.fleet.slotsOf(pool, zone).length : pool.perZone;
  };
  return pool.zones.map((id) => ({
    id,
    workerCount: counted(id),
    ...(showsAutobalance && { autobalanceEnabled: pool.autobalance }),
    ...(isVpc ? { subnets: [{ id: subnetOf(id), primary: true }] } : vlans),
  }));
}

const poolCommon = (cluster, pool) => ({
  id: pool.id,
  autoscaleEnabled: pool.autoscale,
  // A short pool is balanced in CAPTURES, where its workers are on their way, and not in ANSIBLE.
  isBalanced:
    (cluster.kind === 'vpc' && pool.autobalance) ||
    pool.zones.every((zone) => countPresent(cluster, pool, zone) === pool.perZone),
  isolation: 'public',
  operatingSystem: pool.os,
  labels: { 'ibm-cloud.kubernetes.io/worker-pool-id': pool.id },
});

/** ANSIBLE. */
export const poolV1 = (cluster, pool, switches) => ({
  ...poolCommon(cluster, pool),
  zones: poolZones(cluster, pool, switches, { isV1: true }),
  name: pool.name,
  machineType: machineType(pool),
  sizePerZone: pool.perZone,
  state: 'active',
});

/** CAPTURES for VPC, and GO for classic. */
export const poolV2 = (cluster, pool, switches) => ({
  ...poolCommon(cluster, pool),
  zones: poolZones(cluster, pool, switches, { isV1: false }),
  poolName: pool.name,
  provider: providerOf(cluster),
  flavor: pool.flavor,
  workerCount: pool.perZone,
  vpcID: cluster.kind === 'vpc' ? VPC : '',
  taints: null,
  lifecycle: { desiredState: pool.deleted ? 'deleted' : 'active', actualState: '' },
});
