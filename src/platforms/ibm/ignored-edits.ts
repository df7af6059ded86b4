import type { ClusterRef } from '../../rollout/cluster.js';
import type { IgnoredEdit, Plan, Resource } from '../../rollout/plan/plan.js';
import { minorsAhead } from '../../rollout/version.js';
import type { IbmPool } from './replies.js';
import { belongsTo, CLASSIC_CLUSTER, isPool } from './resources.js';
import { textOf } from '../common/values.js';
import { parseVersion } from './version.js';
import { canonicalSystem } from './view.js';

const REBUILD =
  'Or rebuild the cluster: tie it to the value with replace_triggered_by, and name it in allow-destroy.';

/** A newer `kube_version` that `ignore_changes` keeps out of the plan. */
export function findIgnoredVersion({ address, values }: Resource, plan: Plan): IgnoredEdit[] {
  const planned =
    plan.changes.find((change) => change.address === address)?.after ??
    plan.resources.find((resource) => resource.address === address)?.values;
  const [configured, live] = [
    textOf(values, 'kube_version'),
    textOf(planned ?? {}, 'kube_version'),
  ];
  const [wanted, current] = [parseVersion(configured), parseVersion(live)];
  if (!wanted || !current || minorsAhead(wanted, current) <= 0) return [];
  const remedy =
    'Take kube_version out of ignore_changes. In the terraform-ibm-base-ocp-vpc module, set enable_openshift_version_upgrade.';
  return [{ address, attribute: 'kube_version', configured, live, remedy }];
}

/** The provider reads the default pool's arguments on a cluster resource only to create it. */
export function findIgnoredPoolEdits(
  cluster: ClusterRef,
  { address, type, values }: Resource,
  plan: Plan,
  pools: readonly IbmPool[],
): IgnoredEdit[] {
  const pool = pools.find(({ poolName }) => poolName === 'default');
  if (!pool || isManagedApart(cluster, plan)) return [];
  const isClassic = type === CLASSIC_CLUSTER;
  const resource = isClassic ? 'ibm_container_worker_pool' : 'ibm_container_vpc_worker_pool';
  const adopt = `Manage the default pool as an ${resource} with import_on_create = true, and edit it there`;
  const newPool = `That takes a new pool: add an ${resource}, move the workloads, and remove the old one.`;

  const compare = (
    attribute: string,
    live: string,
    remedy: string,
    tidy = (text: string) => text,
  ) => {
    const configured = textOf(values, attribute);
    return configured && live && tidy(configured) !== tidy(live)
      ? [{ address, attribute, configured, live, remedy: `${remedy} ${REBUILD}` }]
      : [];
  };
  const systems = [textOf(values, 'operating_system'), pool.operatingSystem];
  return [
    ...compare(
      'operating_system',
      pool.operatingSystem,
      systems.includes('RHCOS') ? newPool : `${adopt}; the action then rolls its workers.`,
      canonicalSystem,
    ),
    ...compare(isClassic ? 'machine_type' : 'flavor', pool.flavor, newPool, (flavor) =>
      flavor.replace(/\.encrypted$/, ''),
    ),
    ...compare(
      isClassic ? 'default_pool_size' : 'worker_count',
      pool.autoscaleEnabled ? '' : String(pool.workerCount),
      `${adopt}.`,
    ),
  ];
}

function isManagedApart(cluster: ClusterRef, plan: Plan): boolean {
  const planned = plan.changes.map(({ type, after }) => ({ type, values: after }));
  return [...plan.resources, ...planned].some(
    ({ type, values }) =>
      isPool({ type }) && belongsTo(values, cluster) && values.worker_pool_name === 'default',
  );
}
