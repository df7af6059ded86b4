import { groupBy } from 'es-toolkit';
import type { ClusterRef } from '../../rollout/model/cluster.js';
import type { Change, ChangeTraits, Resource, Values } from '../../rollout/model/plan.js';
import { blocksOf, growthOf, refuseUnknown, textOf } from '../common/values.js';
import { isWellFormed, matches, parseVersion } from './version.js';

export const PLATFORM = 'gke';
export const CLUSTER_TYPE = 'google_container_cluster';
export const POOL_TYPE = 'google_container_node_pool';

const RESOURCE_NAME =
  /(?:^|\/)projects\/([\w.:-]+)\/(?:locations|zones)\/([a-z0-9-]+)\/clusters\/([a-z0-9-]+)(?:\/nodePools\/[a-z0-9-]+)?$/;

export function locate(text: string): ClusterRef | undefined {
  const [, project, location, name] = RESOURCE_NAME.exec(text) ?? [];
  if (!project || !location || !name) return undefined;
  const parent = `projects/${project}/locations/${location}`;
  return { platform: PLATFORM, id: `${parent}/clusters/${name}`, name, locator: { parent } };
}

/** For advice. `locate` admits nothing in a name that a shell would read. */
export function gcloudCommand(verb: string, { id, name }: ClusterRef): string {
  const [, project = '', , location = ''] = id.split('/');
  return `gcloud container clusters ${verb} ${name} --project=${project} --location=${location}`;
}

/** Empty if the values name none. Old states give a pool the id `project/location/cluster/pool`. */
export function clusterIdOf(values: Values): string {
  const named = `projects/${textOf(values, 'project')}/locations/${textOf(values, 'location')}/clusters/${textOf(values, 'cluster')}`;
  return (locate(textOf(values, 'id')) ?? locate(named))?.id ?? '';
}

/** A state may hold pools without their cluster. The rollout then upgrades only those pools. */
export function discover(resources: readonly Resource[]): ClusterRef[] {
  const ours = resources.filter(({ type }) => type === CLUSTER_TYPE || type === POOL_TYPE);
  const byCluster = groupBy(ours, ({ values }) => clusterIdOf(values));
  return Object.entries(byCluster).flatMap(([id, parts]) => {
    const ref = locate(id);
    if (!ref) return [];
    const cluster = parts.find(({ type }) => type === CLUSTER_TYPE);
    if (cluster) return [{ ...ref, address: cluster.address }];
    const pools = parts.map(({ values }) => textOf(values, 'name')).join();
    const address = parts.map(({ address }) => address).join(', ');
    return [{ ...ref, address, locator: { ...ref.locator, pools } }];
  });
}

/** The pools that a resource declares, each with what its attributes' paths begin with. */
export function poolsIn(type: string, values: Values): { values: Values; prefix: string }[] {
  if (type === POOL_TYPE) return [{ values, prefix: '' }];
  const inline = blocksOf(values.node_pool).map((pool, index) => ({
    values: pool,
    prefix: `node_pool.${index}.`,
  }));
  const defaultPool = {
    values: { name: 'default-pool', version: values.node_version },
    prefix: 'node_',
  };
  return [defaultPool, ...inline];
}

/** In the order of `poolsIn`. A name that is made from `name_prefix` is known only to the state. */
export function configuredPoolsIn(type: string, configured: Values, stored: Values) {
  const asStored = poolsIn(type, stored);
  return poolsIn(type, configured).map(({ values }, index) => ({
    name: textOf(values, 'name') || textOf(asStored[index]?.values ?? {}, 'name'),
    version: textOf(values, 'version'),
  }));
}

/** The provider compares a pool's version as text, so an alias differs in every plan. */
function isSatisfiedAlias(live: string, configured: string): boolean {
  return isWellFormed(configured) && matches(parseVersion(live), parseVersion(configured));
}

export function classify(change: Change): ChangeTraits | undefined {
  const { type, action, attributes } = change;
  if (type !== CLUSTER_TYPE && type !== POOL_TYPE) return undefined;
  const values = action === 'delete' ? change.before : change.after;
  const pools = poolsIn(type, values);
  const versionPaths =
    action === 'update'
      ? ['min_master_version', ...pools.map(({ prefix }) => `${prefix}version`)]
      : [];
  const versions = attributes.filter(({ path }) => versionPaths.includes(path));
  const aliases = versions.filter(
    ({ path, before, after }) =>
      path !== 'min_master_version' && isSatisfiedAlias(String(before), String(after)),
  );
  const unknown = versions.find((attribute) => attribute.unknown);
  return {
    kind: type === CLUSTER_TYPE ? 'cluster' : 'pool',
    identity:
      type === CLUSTER_TYPE
        ? textOf(values, 'name')
        : `${textOf(values, 'cluster')}/${textOf(values, 'name')}`,
    pools: pools.map((pool) => textOf(pool.values, 'name')),
    growth: growthOf(change, /^(node_pool\.\d+\.)?node_count$/),
    uninterruptible: action === 'create' || action === 'replace',
    // Beside any other edit the alias is sent too, which could upgrade the pool.
    versioned: versions.length > 0 && aliases.length < attributes.length,
    noise: aliases.map(({ path }) => path),
    refusal: unknown && refuseUnknown(change, unknown.path),
  };
}
