import { pickBy } from 'es-toolkit';
import type { ClusterRef } from '../../rollout/model/cluster.js';
import type { Change, ChangeTraits, Resource, Values } from '../../rollout/model/plan.js';
import { edits, growthOf, refuseUnknown, textOf } from '../common/values.js';

export const PLATFORM = 'ibm';
export const CLASSIC_CLUSTER = 'ibm_container_cluster';
export const VPC_CLUSTER = 'ibm_container_vpc_cluster';
const POOL_TYPES = ['ibm_container_worker_pool', 'ibm_container_vpc_worker_pool'];
export const ZONE_ATTACHMENT = 'ibm_container_worker_pool_zone_attachment';

function isCluster({ type }: { type: string }): boolean {
  return type === CLASSIC_CLUSTER || type === VPC_CLUSTER;
}

export function isPool({ type }: { type: string }): boolean {
  return POOL_TYPES.includes(type);
}

/** A pool names its cluster by id or by name. */
export function belongsTo(pool: Values, cluster: { id: string; name: string }): boolean {
  return [cluster.id, cluster.name].includes(textOf(pool, 'cluster'));
}

export function discover(resources: readonly Resource[]): ClusterRef[] {
  return resources.filter(isCluster).map(toCluster);
}

function toCluster({ address, values }: Resource): ClusterRef {
  const region = locateCrn(textOf(values, 'crn'))?.locator.region ?? textOf(values, 'region');
  const locator = { region, resourceGroup: textOf(values, 'resource_group_id') };
  return {
    platform: PLATFORM,
    id: textOf(values, 'id'),
    name: textOf(values, 'name'),
    address,
    locator: pickBy(locator, Boolean),
  };
}

export function locateCrn(crn: string): ClusterRef | undefined {
  const [scheme, , , , service, region, , id] = crn.toLowerCase().split(':');
  return scheme === 'crn' && service === 'containers-kubernetes' && region && id
    ? { platform: PLATFORM, id, name: id, locator: { region } }
    : undefined;
}

function isUnknown({ attributes }: Change, attribute: string): boolean {
  return attributes.some(({ path, unknown }) => unknown && path === attribute);
}

function updatesAllWorkers(change: Change): boolean {
  return change.after.update_all_workers === true || isUnknown(change, 'update_all_workers');
}

/** Whether applying this update enters the provider's loop over the workers. */
export function startsWorkerLoop(change: Change): boolean {
  return loopsAtAnyVersion(change) || (updatesAllWorkers(change) && edits(change, 'kube_version'));
}

/** Whether it enters that loop even once the master has moved, and `kube_version` is no change. */
export function loopsAtAnyVersion(change: Change): boolean {
  if (updatesAllWorkers(change) && edits(change, 'update_all_workers')) return true;
  return change.attributes.some(({ path, before, after, unknown }) => {
    if (/^workers_info\b/.test(path)) return change.type === CLASSIC_CLUSTER && !unknown;
    // The provider sees no change between null and the zero value.
    return /^(retry_)?patch_version$/.test(path) && Boolean(unknown || before || after);
  });
}

export function classify(change: Change): ChangeTraits | undefined {
  const { address, type, action } = change;
  const values = action === 'delete' ? change.before : change.after;
  const builds = action === 'create' || action === 'replace';
  const base = { uninterruptible: builds, versioned: false };
  if (isCluster(change)) {
    const isUpdate = action === 'update';
    const lacksVersion = isUpdate && isUnknown(change, 'kube_version');
    return {
      ...base,
      kind: 'cluster',
      identity: textOf(values, 'name'),
      pools: builds ? ['default'] : [],
      versioned: isUpdate && (edits(change, 'kube_version') || startsWorkerLoop(change)),
      refusal: lacksVersion ? refuseUnknown(change, 'kube_version') : undefined,
    };
  }
  if (isPool(change) || type === ZONE_ATTACHMENT) {
    const identity = ['worker_pool_name', 'worker_pool', 'zone'].map((key) => textOf(values, key));
    return {
      ...base,
      kind: 'pool',
      pools: [textOf(values, 'worker_pool_name')],
      growth: growthOf(change, /^(worker_count|size_per_zone)$/),
      identity: [textOf(values, 'cluster'), ...identity].join('/'),
    };
  }
  if (type !== 'ibm_container_vpc_worker' || !builds) return undefined;
  const refusal = `Creating ${address} would make the provider replace a worker outside max-unavailable. Remove that resource: the action replaces outdated workers itself.`;
  return { ...base, kind: 'pool', identity: address, refusal };
}
