import type { ClusterRef } from '../../rollout/model/cluster.js';
import type { IgnoredEdit, Plan, Resource, Values } from '../../rollout/model/plan.js';
import type { ReadConfigured } from '../../rollout/model/platform.js';
import { sentence } from '../../rollout/model/text.js';
import { minorOf, minorsAhead } from '../../rollout/model/version.js';
import { edits, textOf } from '../common/values.js';
import type { ClusterApi } from './api.js';
import { refuseVersion, systemSetting } from './intent.js';
import type { IbmPool } from './replies.js';
import { belongsTo, CLASSIC_CLUSTER, isPool, VPC_CLUSTER } from './resources.js';
import { parseVersion } from './version.js';
import { canonicalSystem } from './view.js';

const REBUILD =
  'As a last resort, replace_triggered_by and allow-destroy rebuild the cluster, which deletes all that is on it.';

function poolsThatStay(cluster: ClusterRef, plan: Plan): Resource[] {
  return plan.resources.filter(
    (pool) =>
      isPool(pool) && belongsTo(pool.values, cluster) && plannedValues(pool.address, plan).id,
  );
}

export async function readConfiguration(
  clusters: readonly ClusterRef[],
  plan: Plan,
  readConfigured: ReadConfigured,
): Promise<Map<string, Resource>> {
  const pools = clusters.flatMap((one) => poolsThatStay(one, plan)).map(({ address }) => address);
  const together = await readConfigured([
    ...clusters.flatMap(({ address }) => address ?? []),
    ...pools,
  ]);
  const known = together.filter(({ values }) => textOf(values, 'operating_system'));
  // A value that comes from the cluster is unknown in a plan that replaces the cluster too.
  const open = pools.filter((pool) => !known.some(({ address }) => address === pool));
  const apart = open.length > 0 ? await readConfigured(open) : [];
  return new Map([...together, ...apart].map((resource) => [resource.address, resource]));
}

export async function findIgnoredEditsOf(
  api: ClusterApi,
  configuration: ReadonlyMap<string, Resource>,
  plan: Plan,
): Promise<IgnoredEdit[]> {
  const cluster = api.ref;
  const own = configuration.get(cluster.address ?? '');
  const pools = (await api.pools(own?.type === VPC_CLUSTER)) ?? [];
  const poolNamed = (name: string) => pools.find(({ poolName }) => poolName === name);
  const found: IgnoredEdit[] = own ? await findIgnoredVersion(api, own, plan) : [];
  const defaultPool = poolNamed('default');
  if (own && defaultPool && !isManagedApart(cluster, plan))
    found.push(...compareDefaultPool(cluster, own, defaultPool));

  // An `operating_system` that `ignore_changes` keeps out of the plan of a pool resource.
  for (const { address } of poolsThatStay(cluster, plan)) {
    const resource = configuration.get(address);
    const change = plan.changes.find((one) => one.address === address);
    const pool = poolNamed(textOf(plannedValues(address, plan), 'worker_pool_name'));
    if (!resource || !pool || (change && edits(change, 'operating_system'))) continue;
    const otherwise = 'Or take operating_system out of ignore_changes.';
    found.push(...compareSystem(cluster, resource, pool, resource.type, otherwise));
  }
  return found;
}

/** A newer `kube_version` that `ignore_changes` keeps out of the plan. An older one does not count. */
async function findIgnoredVersion(api: ClusterApi, { address, values }: Resource, plan: Plan) {
  const configured = textOf(values, 'kube_version');
  const live = textOf(plannedValues(address, plan), 'kube_version');
  const [wanted, current] = [parseVersion(configured), parseVersion(live)];
  if (!current || configured === live) return [];
  const edit = { address, attribute: 'kube_version', configured, live };
  if (!configured) {
    return [{ ...edit, remedy: `Give it a value that is known at plan time. It runs ${live}.` }];
  }
  if (wanted && wanted[0] === current[0] && minorsAhead(wanted, current) <= 0) return [];

  const refusal = refuseVersion(address, live, configured, await api.offeredMinors(live));
  const master = wanted && !refusal ? minorOf(wanted) : undefined;
  const goal = { clusterId: api.ref.id, master, refusal };
  const remedy =
    "Set on-unapplied-edit: apply, and the action makes the upgrade through IBM's API. Or take kube_version out of ignore_changes. In the terraform-ibm-base-ocp-vpc module, enable_openshift_version_upgrade does that, but it changes the cluster's address: without a moved block in the same commit, Terraform plans to delete the cluster.";
  return [{ ...edit, goal, remedy: refusal ?? remedy }];
}

/** The provider reads the default pool's arguments on a cluster resource only to create it. */
function compareDefaultPool(cluster: ClusterRef, resource: Resource, pool: IbmPool): IgnoredEdit[] {
  const { address, type, values } = resource;
  const isClassic = type === CLASSIC_CLUSTER;
  const poolType = isClassic ? 'ibm_container_worker_pool' : 'ibm_container_vpc_worker_pool';
  const adopt = `manage the default pool as an ${poolType} with import_on_create = true, and edit it there.`;

  const normalize = (text: string) => text.replace(/\.encrypted$/, '');
  const compare = (attribute: string, live: string, remedy: string) => {
    const configured = textOf(values, attribute);
    const differs = normalize(configured) !== normalize(live);
    return configured && live && differs ? [{ address, attribute, configured, live, remedy }] : [];
  };
  const flavor = isClassic ? 'machine_type' : 'flavor';
  const size = isClassic ? 'default_pool_size' : 'worker_count';
  return [
    ...compareSystem(cluster, resource, pool, poolType, `Or ${adopt} ${REBUILD}`),
    ...compare(flavor, pool.flavor, `${takesNewPool(poolType)} ${REBUILD}`),
    ...(pool.autoscaleEnabled ? [] : compare(size, String(pool.workerCount), sentence(adopt))),
  ];
}

/** Only a later release of the same system is a goal. The configuration may just be out of date. */
function compareSystem(
  cluster: ClusterRef,
  { address, values }: Resource,
  { poolName, operatingSystem: live }: IbmPool,
  poolType: string,
  otherwise: string,
): IgnoredEdit[] {
  const configured = textOf(values, 'operating_system').trim();
  if (!configured || !live || canonicalSystem(configured) === canonicalSystem(live)) return [];
  const edit = { address, attribute: 'operating_system', configured, live };
  const [from, to] = [releaseOf(live), releaseOf(configured)];
  const keep = `To keep the pool as it is, set it to ${live}.`;
  if (!from || to?.family !== from.family) {
    return [{ ...edit, remedy: `${takesNewPool(poolType)} ${keep}` }];
  }
  if (to.release <= from.release) {
    return [{ ...edit, remedy: `The action does not go back to an older system. ${keep}` }];
  }
  const setting = systemSetting(poolName, configured.toUpperCase());
  const remedy = `Set on-unapplied-edit: apply, and the action sets it through IBM's API and rolls the pool's workers. ${otherwise}`;
  return [{ ...edit, goal: { clusterId: cluster.id, setting }, remedy }];
}

/** Reads `UBUNTU_24_64` and the like. `RHCOS` has no release of its own. */
function releaseOf(system: string) {
  const [, family, release] = /^([A-Z]+)_(\d+)_\w+$/.exec(canonicalSystem(system)) ?? [];
  return family ? { family, release: Number(release) } : undefined;
}

function takesNewPool(poolType: string): string {
  return `That takes a new pool: add an ${poolType}, move the workloads, and remove the old one.`;
}

function plannedValues(address: string, { changes, resources }: Plan): Values {
  const isIt = (one: { address: string }) => one.address === address;
  return changes.find(isIt)?.after ?? resources.find(isIt)?.values ?? {};
}

function isManagedApart(cluster: ClusterRef, plan: Plan): boolean {
  const planned = plan.changes.map(({ type, after }) => ({ type, values: after }));
  return [...plan.resources, ...planned].some(
    ({ type, values }) =>
      isPool({ type }) && belongsTo(values, cluster) && values.worker_pool_name === 'default',
  );
}
