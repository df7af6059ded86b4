import type { Master } from '../../rollout/model/cluster.js';
import { minorsAhead } from '../../rollout/model/version.js';
import type { CloudApi } from '../common/api.js';
import { clusterUpgradeInfoReply, type GkeCluster } from './replies.js';
import { gcloudCommand } from './resources.js';
import { parseVersion } from './version.js';

/**
 * Between the two steps of a two-step upgrade, the master emulates its previous minor. GKE then
 * refuses the next minor for the master, and the new one for pools.
 */
export async function readSoak(api: CloudApi, cluster: GkeCluster): Promise<Master['soak']> {
  const { ref } = api;
  const { currentEmulatedVersion, currentMasterVersion } = cluster;
  const emulated = parseVersion(currentEmulatedVersion);
  if (!emulated || minorsAhead(parseVersion(currentMasterVersion) ?? [], emulated) <= 0)
    return undefined;
  const path = `${ref.id}:fetchClusterUpgradeInfo`;
  const info = await api.read(path, clusterUpgradeInfoReply, 'optional');
  const end = info?.rollbackSafeUpgradeStatus.controlPlaneUpgradeRollbackEndTime ?? '';
  const until = Date.parse(end) || undefined;
  const when = until ? ` until ${new Date(until).toISOString()}` : '';
  return {
    until,
    detail: `the two-step upgrade of ${ref.name}, whose master emulates ${currentEmulatedVersion}${when} ("${gcloudCommand('complete-control-plane-upgrade', ref)}" ends that, and with it the chance to roll back)`,
  };
}
