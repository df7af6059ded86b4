import type { ClusterRef, Order } from '../../rollout/model/cluster.js';
import { Failure } from '../../rollout/model/failure.js';
import { compareVersions } from '../../rollout/model/version.js';
import type { GkeCluster } from './replies.js';
import { matches, parseVersion, show } from './version.js';

/** A `PUT` of `body` to the resource `name`. */
interface UpdateRequest {
  readonly what: string;
  readonly name: string;
  readonly body: object;
}

export function toRequest(ref: ClusterRef, order: Order, cluster?: GkeCluster): UpdateRequest {
  if (order.kind === 'master') {
    const desiredMasterVersion = show(order.version);
    const what = `upgrade the master of ${ref.name} to ${desiredMasterVersion}`;
    return { what, name: ref.id, body: { update: { desiredMasterVersion } } };
  }
  if (order.kind === 'size' || order.kind === 'removal') {
    throw new Failure('internal-error', `GKE sizes the pools of ${ref.name} itself.`);
  }
  const { pool } = order.kind === 'pool' ? order.setting : order.unit;
  const name = `${ref.id}/nodePools/${pool}`;
  if (order.kind === 'pool') {
    const upgradeSettings: unknown = JSON.parse(order.setting.request);
    return { what: `change the upgrade settings of pool ${pool}`, name, body: { upgradeSettings } };
  }
  const master = parseVersion(cluster?.currentMasterVersion ?? '') ?? [];
  const shown =
    parseVersion(cluster?.nodePools.find((one) => one.name === pool)?.version ?? '') ?? [];
  // An alias could resolve to something ahead of the master, and a pool is never sent back.
  const wanted = matches(master, order.version) ? master : order.version;
  const nodeVersion = show(compareVersions(wanted, shown) < 0 ? shown : wanted);
  return {
    what: `upgrade pool ${pool} to ${nodeVersion}`,
    name,
    body: { nodePoolId: pool, nodeVersion },
  };
}
