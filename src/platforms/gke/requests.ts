import type { ClusterRef } from '../../rollout/model/cluster.js';
import { compareVersions } from '../../rollout/model/version.js';
import type { PoolsRequest } from '../../rollout/model/views.js';
import type { GkeCluster } from './replies.js';
import { matches, parseVersion, show } from './version.js';

/** A `PUT` of `body` to the resource `name`. */
interface UpdateRequest {
  readonly what: string;
  readonly name: string;
  readonly body: object;
}

export function toRequest(
  ref: ClusterRef,
  request: PoolsRequest,
  cluster?: GkeCluster,
): UpdateRequest {
  if (request.kind === 'upgrade-master') {
    const desiredMasterVersion = show(request.version);
    const what = `upgrade the master of ${ref.name} to ${desiredMasterVersion}`;
    return { what, name: ref.id, body: { update: { desiredMasterVersion } } };
  }
  const { pool } = request.kind === 'set-pool' ? request.setting : request.unit;
  const name = `${ref.id}/nodePools/${pool}`;
  if (request.kind === 'set-pool') {
    const upgradeSettings: unknown = JSON.parse(request.setting.request);
    return { what: `change the upgrade settings of pool ${pool}`, name, body: { upgradeSettings } };
  }
  const master = parseVersion(cluster?.currentMasterVersion ?? '') ?? [];
  const shown =
    parseVersion(cluster?.nodePools.find((one) => one.name === pool)?.version ?? '') ?? [];
  // An alias could resolve to something ahead of the master, and a pool is never sent back.
  const wanted = matches(master, request.version) ? master : request.version;
  const nodeVersion = show(compareVersions(wanted, shown) < 0 ? shown : wanted);
  return {
    what: `upgrade pool ${pool} to ${nodeVersion}`,
    name,
    body: { nodePoolId: pool, nodeVersion },
  };
}
