import type { Finding } from '../../rollout/model/findings.js';
import type { PlannedUpgrade } from '../../rollout/model/platform.js';
import { minorsAhead, type Version } from '../../rollout/model/version.js';
import type { CloudApi } from '../common/api.js';
import { checkEndOfService, finalMinorOf } from '../common/readiness.js';
import { clusterUpgradeInfoReply, type GkeCluster, type GkePool } from './replies.js';

/** `cluster` is the read behind the upgrade's view. */
export async function checkReadiness(
  api: CloudApi,
  cluster: GkeCluster,
  upgrade: PlannedUpgrade,
): Promise<Finding[]> {
  const minor = finalMinorOf(upgrade);
  const pools = cluster.nodePools.filter(({ name }) => upgrade.pools.includes(name));
  // The API has dates only for the minor that the master runs now.
  const staysOnMinor = minorsAhead(minor, upgrade.view.master.version) === 0;
  const readDate = () => readEndOfSupport(api, cluster);
  return [
    ...pools.flatMap((pool) => [...checkImage(pool, minor), ...checkCgroups(pool, minor)]),
    ...(staysOnMinor ? await checkEndOfService(upgrade, api.signal, readDate) : []),
  ];
}

/** See deprecations/windows-server-sac and deprecations/docker-containerd in GKE's documentation. */
function checkImage({ name, config }: GkePool, minor: Version): Finding[] {
  const image = config.imageType.toUpperCase();
  const about = { id: `operating-system/${name}`, object: `pool ${name}` };
  const remedy = (successor: string) =>
    `Change the pool's image_type to ${successor} first, which recreates its nodes.`;
  if (['WINDOWS_SAC', 'WINDOWS_SAC_CONTAINERD'].includes(image)) {
    const problem = `Pool ${name} has the image type ${image}, and GKE no longer upgrades Windows Server SAC nodes.`;
    return [{ ...about, severity: 'blocker', problem, remedy: remedy('WINDOWS_LTSC_CONTAINERD') }];
  }
  if (!['COS', 'UBUNTU', 'WINDOWS_LTSC'].includes(image) || minorsAhead(minor, [1, 24]) < 0)
    return [];
  // Not certain, as a pool's own version may keep it below the master's.
  const problem = `Pool ${name} has the image type ${image}, which uses Docker. GKE supports that only up to 1.23.`;
  return [{ ...about, severity: 'risk', problem, remedy: remedy(`${image}_CONTAINERD`) }];
}

/** See how-to/migrate-cgroupv2 there. GKE migrates some pools by itself, so no failure is certain. */
function checkCgroups({ name, config }: GkePool, minor: Version): Finding[] {
  const usesV1 = config.effectiveCgroupMode === 'EFFECTIVE_CGROUP_MODE_V1';
  if (!usesV1 || minorsAhead(minor, [1, 35]) < 0) return [];
  return [
    {
      id: `cgroup-v1/${name}`,
      severity: 'risk',
      object: `pool ${name}`,
      problem: `Pool ${name} uses cgroup v1, which GKE does not support from 1.35 on.`,
      remedy:
        "Check that its workloads run under cgroup v2, and set cgroup_mode to CGROUP_MODE_V2 in the pool's linux_node_config first, which recreates its nodes.",
    },
  ];
}

/** `ClusterUpgradeInfo` in google/container/v1/cluster_service.proto. */
async function readEndOfSupport(api: CloudApi, { releaseChannel }: GkeCluster): Promise<string> {
  const path = `${api.ref.id}:fetchClusterUpgradeInfo`;
  const info = await api.read(path, clusterUpgradeInfoReply, 'optional');
  if (!info) throw new Error('Google Cloud refused fetchClusterUpgradeInfo.');
  return releaseChannel.channel === 'EXTENDED'
    ? info.endOfExtendedSupportTimestamp
    : info.endOfStandardSupportTimestamp;
}
