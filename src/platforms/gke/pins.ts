import type { ClusterRef } from '../../rollout/model/cluster.js';
import { Failure } from '../../rollout/model/failure.js';
import type { Pin, Resource, Values } from '../../rollout/model/plan.js';
import type { ReadConfigured } from '../../rollout/model/platform.js';
import { compareVersions } from '../../rollout/model/version.js';
import { textOf } from '../common/values.js';
import { blocksOf, CLUSTER_TYPE, clusterIdOf, POOL_TYPE, poolsIn } from './resources.js';
import { parseVersion } from './version.js';

/**
 * A plan repeats the live version of a pool whether the configuration sets one or not. Only a
 * pool that sets none may follow its master: any other would be planned straight back.
 * A pin without numbers says that the configuration itself has the pool follow the master.
 */
export async function findPins(
  clusters: readonly ClusterRef[],
  resources: readonly Resource[],
  readConfigured: ReadConfigured,
): Promise<Pin[]> {
  const owned = resources.filter(
    ({ type, values }) =>
      [CLUSTER_TYPE, POOL_TYPE].includes(type) &&
      values.enable_autopilot !== true &&
      clusters.some(({ id }) => id === clusterIdOf(values)),
  );
  const read = async (given: readonly Resource[]) => {
    const found = given.length > 0 ? await readConfigured(given.map(({ address }) => address)) : [];
    return new Map(found.map(({ address, values }) => [address, values]));
  };
  // Beside a new cluster, `master_version` is unknown, just as a version that is not set. That
  // matters only where auto-upgrade would get the pool. Under prevent_destroy, a cluster's plan
  // ends before it reaches the pools. Both are settled by a plan without the cluster.
  const together = await read(owned);
  const alone = await read(
    owned.filter(({ address, type, values }) => {
      const configured = together.get(address);
      const upgradesItself = blocksOf(values.management)[0]?.auto_upgrade === true;
      return !configured || (type === POOL_TYPE && upgradesItself && !configured.version);
    }),
  );

  return owned.flatMap((resource) => {
    const { address, values } = resource;
    const [first, second] = [together.get(address), alone.get(address)];
    if (first && second?.version)
      return [{ clusterId: clusterIdOf(values) ?? '', pool: textOf(values, 'name'), version: [] }];
    const configured = first ?? second;
    if (configured) return pinsIn(resource, configured);
    const message = `The action could not tell whether the configuration sets a version for ${address}. Run "terraform plan -replace" on it to see why, and correct that.`;
    throw new Failure('terraform-failed', message);
  });
}

function pinsIn({ type, values: stored }: Resource, configured: Values): Pin[] {
  const clusterId = clusterIdOf(stored) ?? '';
  const current = type === POOL_TYPE ? [stored] : blocksOf(stored.node_pool);
  const asStored = poolsIn(type, stored);
  return poolsIn(type, configured).flatMap(({ values }, index) => {
    if (!values.version) return [];
    // A name that is made from `name_prefix` is known only to the state.
    const pool = textOf(values, 'name') || textOf(asStored[index]?.values ?? {}, 'name');
    const wanted = parseVersion(textOf(values, 'version')) ?? [];
    const has = parseVersion(textOf(current.find(({ name }) => name === pool) ?? {}, 'version'));
    // These values come from a plan that is not refreshed, and that disregards ignore_changes.
    const isOvertaken = has && wanted.length > 0 && compareVersions(has, wanted) > 0;
    return [{ clusterId, pool, version: isOvertaken ? has : wanted }];
  });
}
