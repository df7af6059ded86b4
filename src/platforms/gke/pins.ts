import type { Pin, Resource, Values } from '../../rollout/model/plan.js';
import type { Platform } from '../../rollout/model/platform.js';
import { pinnedVersion, readConfiguredPools, type ConfiguredPool } from '../common/pins.js';
import { blocksOf, textOf } from '../common/values.js';
import { CLUSTER_TYPE, clusterIdOf, configuredPoolsIn, POOL_TYPE } from './resources.js';
import { parseVersion } from './version.js';

/** A pin without numbers says that the configuration itself has the pool follow the master. */
export const findPins: Platform['findPins'] = async (clusters, resources, readConfigured) => {
  const owned = resources.filter(
    ({ type, values }) =>
      [CLUSTER_TYPE, POOL_TYPE].includes(type) &&
      values.enable_autopilot !== true &&
      clusters.some(({ id }) => id === clusterIdOf(values)),
  );
  // Following the master differs from setting no version only where auto-upgrade would get the pool.
  const upgradesItself = ({ type, values }: Resource) =>
    type === POOL_TYPE && blocksOf(values.management)[0]?.auto_upgrade === true;
  const versionIn = ({ version }: Values) => version;
  const pools = await readConfiguredPools(owned, readConfigured, versionIn, upgradesItself);
  return pools.flatMap(pinsIn);
};

function pinsIn({ type, values: stored, configured, followsMaster }: ConfiguredPool): Pin[] {
  const clusterId = clusterIdOf(stored);
  if (followsMaster) return [{ clusterId, pool: textOf(stored, 'name'), version: [] }];
  const current = type === POOL_TYPE ? [stored] : blocksOf(stored.node_pool);
  return configuredPoolsIn(type, configured, stored).flatMap(({ name: pool, version }) => {
    if (!version) return [];
    const has = parseVersion(textOf(current.find(({ name }) => name === pool) ?? {}, 'version'));
    return [{ clusterId, pool, version: pinnedVersion(parseVersion(version), has) }];
  });
}
