import { mapValues, omit } from 'es-toolkit';
import { z } from 'zod';
import type {
  CloudResponse,
  MasterRequest,
  PoolRequest,
  PoolSetting,
  PoolsRequest,
} from '../../rollout/model/cluster.js';
import { Failure, Outage } from '../../rollout/model/failure.js';
import type { Values } from '../../rollout/model/plan.js';
import {
  compareVersions,
  formatVersion,
  minorOf,
  minorsAhead,
  type Version,
} from '../../rollout/model/version.js';
import { Refused } from '../common/api.js';
import { blocksOf, record, textOf } from '../common/values.js';
import type { AksApi } from './api.js';
import { remedyFor } from './errors.js';
import { LONG_TERM_SUPPORT } from './master.js';
import { isUpgradable, type Evidence } from './reader.js';
import { hasFailed, isRunning, type Document, type ManagedCluster } from './replies.js';
import { UPGRADE_SETTINGS } from './upgrade-settings.js';
import { STRICT_SKEW } from './version.js';

// Each write reads its object just before, and sends that back with nothing but the intended change.

const CHANGED: CloudResponse = { answer: 'busy', detail: 'it has changed since it was read' };

const WITHOUT_CHANNEL =
  'If an auto-upgrade channel is why the pools go with the control plane, turn it off in the configuration and with "az aks update --auto-upgrade-channel none". They then go separately.';

/** `read` is the one that the request was decided on. */
export async function sendRequest(
  api: AksApi,
  request: PoolsRequest,
  read: Evidence,
): Promise<CloudResponse> {
  try {
    if (request.kind === 'upgrade-master') return await upgradeMaster(api, request, read);
    if (request.kind === 'upgrade-pool') return await upgradePool(api, request, read);
    throw new Error(`AKS takes no request to ${request.kind}`);
  } catch (error) {
    // Only a read ends so, and the write has not been sent.
    if (error instanceof Outage) return { answer: 'declined', detail: error.message };
    throw error instanceof Refused ? withRemedy(error, request, read) : error;
  }
}

function withRemedy(refusal: Refused, request: PoolsRequest, read: Evidence): Failure {
  const remedy = remedyFor(refusal.detail);
  if (remedy) return new Failure('preflight-failed', `${refusal.message}\n${remedy}.`);
  const hasPools = request.kind === 'upgrade-master' && request.pools && !hasFailed(read.cluster);
  return hasPools ? new Failure(refusal.reason, `${refusal.message}\n${WITHOUT_CHANNEL}`) : refusal;
}

/** Without a `version`, the pool keeps its own. */
function withVersion(
  pool: Values,
  version: string | undefined,
  settings: readonly PoolSetting[],
): Values {
  const edit = settings.find(({ name }) => name === UPGRADE_SETTINGS)?.request;
  const upgradeSettings = edit && {
    ...record.catch({}).parse(pool.upgradeSettings),
    ...record.parse(JSON.parse(edit)),
  };
  return {
    ...pool,
    ...(version && { orchestratorVersion: version }),
    ...(upgradeSettings && { upgradeSettings }),
  };
}

async function upgradeMaster(api: AksApi, request: MasterRequest, read: Evidence) {
  const cluster = await api.cluster();
  if (!cluster || hasChanged(cluster, read)) return CHANGED;
  const isResumed = hasFailed(cluster);
  const version = formatVersion(request.version);
  const { properties } = cluster.document;
  const agentPoolProfiles = blocksOf(properties.agentPoolProfiles).map((profile) => {
    const own = request.pools?.find(({ unit }) => unit.id === textOf(profile, 'name'));
    return own ? withVersion(profile, isResumed ? undefined : version, own.settings) : profile;
  });
  const edits = { agentPoolProfiles, ...(!isResumed && { kubernetesVersion: version }) };
  const what = `upgrade the master of ${api.ref.name} to ${version}`;
  try {
    return await api.put(what, toWritable(cluster.document, edits), cluster.eTag);
  } catch (error) {
    const isAlone = !isResumed && !request.pools;
    const demand =
      error instanceof Refused && isAlone && (await findDemand(api, error, request, cluster));
    if (demand) return { answer: 'declined', detail: error.detail, ...demand } as const;
    throw error;
  }
}

/** An operation on a pool leaves the cluster's eTag alone, so the pools are compared here. */
function hasChanged(cluster: ManagedCluster, read: Evidence): boolean {
  const describe = ({ version, provisioningState }: ManagedCluster | Evidence['pools'][number]) =>
    `${version.join()} ${provisioningState}`;
  const pools = cluster.agentPoolProfiles.filter(isUpgradable);
  return (
    [cluster, ...pools].some(isRunning) ||
    describe(cluster) !== describe(read.cluster) ||
    pools.some(({ name }) => !read.pools.some((known) => known.name === name))
  );
}

/** The Azure CLI and the provider take these parts out too, as AKS may refuse them. */
function toWritable({ identity, ...document }: Document, edits: Values): Document {
  const properties = { ...omit(document.properties, ['servicePrincipalProfile']), ...edits };
  const { data } = z.looseObject({ userAssignedIdentities: record }).safeParse(identity);
  const emptied = data && {
    ...data,
    userAssignedIdentities: mapValues(data.userAssignedIdentities, () => ({})),
  };
  return { ...document, identity: emptied ?? identity, properties };
}

/** What AKS wants of the pools before it moves the control plane, if that is why it refused. */
async function findDemand(
  api: AksApi,
  { detail }: Refused,
  { version }: MasterRequest,
  cluster: ManagedCluster,
): Promise<Pick<CloudResponse, 'demandsPools' | 'demandsStrictSkew'> | undefined> {
  if (detail.includes('NotAllAgentPoolOrchestratorVersion')) return { demandsPools: true };
  if (detail.includes('NodePoolMcVersionIncompatible')) {
    const pools = cluster.agentPoolProfiles;
    const trails = pools.some((pool) => minorsAhead(version, pool.version) > STRICT_SKEW);
    return trails ? { demandsStrictSkew: true } : undefined;
  }
  // No source has the words for a version that is out of support, so the region's list has to tell.
  if (remedyFor(detail) || cluster.supportPlan === LONG_TERM_SUPPORT) return undefined;
  const listed = await api.regionVersions(cluster.location, 'optional');
  const own = listed?.find((one) => one.version === formatVersion(minorOf(cluster.version)));
  const isSupported = !listed || own?.capabilities?.supportPlan.includes('KubernetesOfficial');
  return isSupported ? undefined : { demandsPools: true };
}

async function upgradePool(api: AksApi, request: PoolRequest, read: Evidence) {
  const { unit, settings } = request;
  const known = read.pools.find(({ name }) => name === unit.id);
  const pool = await api.pool(unit.id);
  const isAsRead =
    pool &&
    pool.provisioningState === known?.provisioningState &&
    pool.nodeImageVersion === known.nodeImageVersion &&
    compareVersions(pool.version, known.version) === 0;
  if (!isAsRead) return CHANGED;

  const what = `upgrade pool ${unit.id}`;
  const newVersion = newVersionFor(request, pool.version, read);
  if (!newVersion && !unit.mayHaveOldNodes && unit.outdatedSetting)
    return api.upgradeImage(what, unit.id);
  // The version that it shows already resumes an upgrade.
  const version = newVersion ?? pool.orchestratorVersion ?? formatVersion(pool.version);
  const properties = withVersion(pool.document.properties, version, settings);
  return api.put(what, { ...pool.document, properties }, pool.eTag);
}

/** Undefined if the pool is to keep its version. */
function newVersionFor(
  { unit, version: wanted, isPinned }: PoolRequest,
  has: Version,
  { cluster, offers }: Evidence,
): string | undefined {
  const isShort = compareVersions(has, wanted) < 0;
  const masters = formatVersion(cluster.version);
  if (!isPinned) {
    const lacksPatch = compareVersions(has, cluster.version) < 0;
    return isShort || (lacksPatch && !unit.mayHaveOldNodes) ? masters : undefined;
  }
  if (!isShort) return undefined;
  // A minor alone means its newest patch, which the control plane may not have.
  const wouldLead =
    wanted.length === 2 &&
    offers.some(({ version, isPreview }) => !isPreview && minorsAhead(version, wanted) === 0);
  // Any other spelling than the configuration's shows in the next plan.
  return wouldLead ? masters : formatVersion(wanted);
}
