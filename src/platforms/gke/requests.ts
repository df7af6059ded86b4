import type { PoolsRequest } from '../../rollout/model/cluster.js';
import { compareVersions } from '../../rollout/model/version.js';
import type { CloudApi } from '../common/api.js';
import type { GkeCluster } from './replies.js';
import { matches, parseVersion, show } from './version.js';

export function sendRequest(api: CloudApi, request: PoolsRequest, cluster?: GkeCluster) {
  const { ref } = api;
  if (request.kind === 'upgrade-add-on') throw new Error('GKE upgrades its add-ons itself');
  if (request.kind === 'upgrade-master') {
    const desiredMasterVersion = show(request.version);
    const what = `upgrade the master of ${ref.name} to ${desiredMasterVersion}`;
    return api.write(what, 'PUT', ref.id, { update: { desiredMasterVersion } });
  }
  const { pool } = request.kind === 'set-pool' ? request.setting : request.unit;
  const path = `${ref.id}/nodePools/${pool}`;
  if (request.kind === 'set-pool') {
    const upgradeSettings: unknown = JSON.parse(request.setting.request);
    const what = `change the upgrade settings of pool ${pool}`;
    return api.write(what, 'PUT', path, { upgradeSettings });
  }
  const master = parseVersion(cluster?.currentMasterVersion);
  const shown = parseVersion(cluster?.nodePools.find((one) => one.name === pool)?.version);
  // An alias could resolve to something ahead of the master, and a pool is never sent back.
  const wanted = matches(master, request.version) ? master : request.version;
  const nodeVersion = show(compareVersions(wanted, shown) < 0 ? shown : wanted);
  const what = `upgrade pool ${pool} to ${nodeVersion}`;
  return api.write(what, 'PUT', path, { nodePoolId: pool, nodeVersion });
}
