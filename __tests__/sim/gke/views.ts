import { PROJECT } from './cluster.js';
import { endpointsView } from './endpoints.js';
import { minorOf } from './versions.js';

const CONTAINER = 'https://container.googleapis.com/v1';
const COMPUTE = 'https://www.googleapis.com/compute/v1';

const timeOf = (ms) => ms && new Date(ms).toISOString().replace('Z', '000000Z');

export const caCertificateOf = ({ name, caCertificate }) =>
  caCertificate ??
  `-----BEGIN CERTIFICATE-----\n${btoa(`authority of ${name}`)}\n-----END CERTIFICATE-----\n`;

/** As proto3 JSON does. Empty messages stay. */
export function withoutZeroFields(value) {
  if (Array.isArray(value)) return value.map(withoutZeroFields);
  if (typeof value !== 'object') return value;
  const kept = Object.entries(value).filter(([, field]) => field && field.length !== 0);
  return Object.fromEntries(kept.map(([name, field]) => [name, withoutZeroFields(field)]));
}

function locationLink({ location, zonal }, { legacyLinks }) {
  const project = legacyLinks ? PROJECT.number : PROJECT.id;
  return `${CONTAINER}/projects/${project}/${legacyLinks && zonal ? 'zones' : 'locations'}/${location}`;
}

function groupView(cluster, pool, zone, colour) {
  const name = `gke-${cluster.name}-${pool.name}-${colour}`;
  const base = `${COMPUTE}/projects/${PROJECT.id}/zones/${zone}`;
  // Surge and green nodes are not counted, so that an upgrade does not look like a resize.
  const members = pool.nodesIn(zone).filter((node) => !node.green && !node.surging);
  return {
    name,
    selfLink: `${base}/instanceGroupManagers/${name}`,
    instanceGroup: `${base}/instanceGroups/${name}`,
    targetSize: members.length,
  };
}

export const groupsOf = (cluster, pool, zone) =>
  (pool.blueGreen ? ['grp', 'green'] : ['grp']).map((colour) =>
    groupView(cluster, pool, zone, colour),
  );

export function poolStatus(pool, { failureMarksPool }) {
  if (pool.operation?.status === 'PENDING') return 'RUNNING';
  if (pool.operation) return 'RECONCILING';
  const failed = failureMarksPool && pool.upgrades.at(-1)?.outcome === 'FAILED';
  return failed ? 'RUNNING_WITH_ERROR' : 'RUNNING';
}

export function poolView(cluster, pool, switches) {
  const { name, version, initialNodeCount, management, upgradeSettings, zones, blueGreen } = pool;
  const status = poolStatus(pool, switches);
  const groups = zones.flatMap((zone) => groupsOf(cluster, pool, zone));
  const condition = { canonicalCode: 'INTERNAL', message: 'An instance did not become healthy.' };
  return {
    name,
    version,
    status,
    conditions: status === 'RUNNING_WITH_ERROR' ? [condition] : [],
    config: {
      machineType: pool.machineType,
      diskSizeGb: 100,
      imageType: pool.imageType,
      effectiveCgroupMode: `EFFECTIVE_CGROUP_MODE_${pool.cgroupMode}`,
    },
    initialNodeCount,
    locations: zones,
    management,
    upgradeSettings,
    updateInfo: blueGreen && {
      blueGreenInfo: {
        phase: blueGreen.phase,
        bluePoolDeletionStartTime: timeOf(blueGreen.soakEndsAt),
      },
    },
    instanceGroupUrls: groups.map(({ selfLink }) => selfLink),
    selfLink: `${CONTAINER}/${pool.id}`,
  };
}

export function clusterStatus({ running }, { clusterReconcilesWithPool }) {
  const shows = ({ pool, status }) => status !== 'PENDING' && (!pool || clusterReconcilesWithPool);
  return running.some(shows) ? 'RECONCILING' : 'RUNNING';
}

export function clusterView(cluster, switches) {
  const { name, location, zones, pools, channel, soak, masterOperation } = cluster;
  const early = switches.masterVersionShowsEarly ? masterOperation?.version : undefined;
  const emulated = soak?.previousVersion ?? (switches.emulatedVersionStays && cluster.version);
  return {
    name,
    location,
    zone: location,
    locations: zones,
    status: clusterStatus(cluster, switches),
    currentMasterVersion: early ?? cluster.version,
    currentEmulatedVersion: emulated ? minorOf(emulated) : '',
    // The API calls this deprecated, and it proves no more than the pool's own version.
    currentNodeVersion: pools[0]?.version,
    currentNodeCount: pools.reduce((sum, { nodes }) => sum + nodes.length, 0),
    initialNodeCount: cluster.autopilot ? 0 : 1,
    nodePools: pools.map((pool) => poolView(cluster, pool, switches)),
    endpoint: cluster.endpoints.main,
    controlPlaneEndpointsConfig: endpointsView(cluster.endpoints),
    masterAuth: { clusterCaCertificate: btoa(caCertificateOf(cluster)) },
    autopilot: { enabled: cluster.autopilot },
    releaseChannel: { channel },
    legacyAbac: {},
    shieldedNodes: { enabled: true },
    networkConfig: { network: `projects/${PROJECT.id}/global/networks/default` },
    selfLink: `${CONTAINER}/${cluster.id}`,
  };
}

function metricsOf({ progress: { total, complete, failed }, outcome }, switches) {
  const overshoot = switches.metricsOvershoot && outcome === 'SUCCEEDED' ? 1 : 0;
  const counts = switches.proseMetricNames
    ? { 'nodes total': total, 'nodes done': complete + overshoot }
    : {
        NODES_TOTAL: total,
        NODES_COMPLETE: complete + overshoot,
        ...(switches.extraMetrics && { NODES_DONE: complete + failed, NODES_FAILED: failed }),
        NODE_PDB_DELAY_SECONDS: 0,
      };
  const metrics = Object.entries(counts).map(([name, count]) => ({ name, intValue: `${count}` }));
  return complete > 0 ? metrics : metrics.slice(0, 1);
}

export function operationView(operation, switches) {
  const { name, cluster, pool, node, status, error, statusMessage } = operation;
  const base = locationLink(cluster, switches);
  const target = [cluster.name, pool && `nodePools/${pool.name}`, node && `node/${node.name}`];
  const isCounted = switches.blueGreenCountsNodes || !pool?.upgradeSettings.blueGreenSettings;
  return {
    name,
    operationType: operation.type,
    status,
    zone: cluster.location,
    location: cluster.location,
    selfLink: `${base}/operations/${name}`,
    targetLink: `${base}/clusters/${target.filter(Boolean).join('/')}`,
    startTime: timeOf(operation.startedAt),
    endTime: timeOf(operation.endedAt),
    progress: operation.progress && { metrics: isCounted ? metricsOf(operation, switches) : [] },
    error,
    statusMessage,
  };
}

export const clusterUpgradeInfoView = ({ soak, version, endsOfSupport }) => ({
  autoUpgradeStatus: ['ACTIVE'],
  endOfStandardSupportTimestamp: endsOfSupport[minorOf(version)]?.standard,
  endOfExtendedSupportTimestamp: endsOfSupport[minorOf(version)]?.extended,
  rollbackSafeUpgradeStatus: soak && {
    mode: 'KCP_MINOR_UPGRADE_ROLLBACK_SAFE_MODE',
    controlPlaneUpgradeRollbackEndTime: timeOf(soak.endsAt),
    previousVersion: soak.previousVersion,
  },
});

export function upgradeInfoView(pool, { keepsUpgradeHistory, historyHasManualUpgrades }) {
  const shown = pool.upgrades
    .filter(({ done }) => keepsUpgradeHistory || !done)
    .filter(({ by }) => historyHasManualUpgrades || by === 'google');
  return {
    autoUpgradeStatus: pool.management.autoUpgrade ? ['ACTIVE'] : [],
    upgradeDetails: shown.map(({ outcome, from, version, by, startedAt, endedAt }) => ({
      state: outcome ?? 'RUNNING',
      initialVersion: from,
      targetVersion: version,
      startType: by === 'google' ? 'AUTOMATIC' : 'MANUAL',
      startTime: timeOf(startedAt),
      endTime: timeOf(endedAt),
    })),
  };
}
