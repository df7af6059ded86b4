import type { ClusterRef, CloudRequest } from '../../rollout/model/cluster.js';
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

export function toRequest(
  ref: ClusterRef,
  request: CloudRequest,
  cluster?: GkeCluster,
): UpdateRequest {
  if (request.kind === 'master') {
    const desiredMasterVersion = show(request.version);
    const what = `upgrade the master of ${ref.name} to ${desiredMasterVersion}`;
    return { what, name: ref.id, body: { update: { desiredMasterVersion } } };
  }
  if (request.kind === 'size' || request.kind === 'removal') {
    throw new Failure('internal-error', `GKE sizes the pools of ${ref.name} itself.`);
  }
  const { pool } = request.kind === 'pool' ? request.setting : request.unit;
  const name = `${ref.id}/nodePools/${pool}`;
  if (request.kind === 'pool') {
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
