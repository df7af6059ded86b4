import { isStaying, poolOf } from '../../rollout/model/cluster.js';
import type { Finding } from '../../rollout/model/findings.js';
import type { PlannedUpgrade } from '../../rollout/model/platform.js';
import {
  compareVersions,
  formatVersion,
  minorsAhead,
  nextMinor,
  type Version,
} from '../../rollout/model/version.js';
import { finalMinorOf } from '../common/readiness.js';
import type { IbmCluster } from './replies.js';
import { SYSTEM } from './view.js';
import { minorsToLeave } from './readiness-climb.js';

interface Retirement {
  readonly system: string;
  /** The last minor that supports it. */
  readonly last: Version;
  /** Absent if the pool has to be replaced by one with RHCOS. */
  readonly successor?: string;
  readonly isVpcOnly?: boolean;
}

/**
 * From cs_versions_132.md in ibm-cloud-docs/containers, and openshift_versions_overview.md and
 * rhel-deprecation.md in ibm-cloud-docs/openshift.
 */
const RETIREMENTS: readonly Retirement[] = [
  { system: 'UBUNTU_20_64', last: [1, 31], successor: 'UBUNTU_24_64' },
  { system: 'REDHAT_8_64', last: [4, 17], successor: 'RHEL_9_64' },
  { system: 'REDHAT_9_64', last: [4, 22], isVpcOnly: true },
];

/** The newest minors that IBM had released by then. What it says of later ones can still change. */
const NEWEST_KNOWN = { kubernetes: [1, 36], openshift: [4, 21] };

export function checkSystems(cluster: IbmCluster, upgrade: PlannedUpgrade): Finding[] {
  const newest = NEWEST_KNOWN[cluster.runsOpenShift ? 'openshift' : 'kubernetes'];
  const retirements = RETIREMENTS.filter(
    ({ last, isVpcOnly }) => last[0] === newest[0] && (cluster.isVpc || !isVpcOnly),
  );
  return upgrade.pools.flatMap((pool): Finding[] => {
    for (const { minor, system, isFinal } of installsOf(pool, upgrade)) {
      const retirement = retirements.find((one) => one.system === system);
      if (!retirement || minorsAhead(minor, retirement.last) <= 0) continue;
      const shown = formatVersion(minor);
      return [
        {
          id: `operating-system/${pool}`,
          severity: minorsAhead(minor, newest) > 0 ? 'risk' : 'blocker',
          object: `pool ${pool}`,
          problem: `The workers of pool ${pool} would be upgraded to ${shown} with ${retirement.system}, which IBM supports only up to ${formatVersion(retirement.last)}.`,
          remedy: remedyOf(retirement, isFinal ? undefined : shown),
        },
      ];
    }
    return [];
  });
}

/**
 * What the pool's workers are given, in order. On a climb they are upgraded whenever they would
 * trail the master too far, and a new system is set only once the master has reached its goal.
 */
function installsOf(pool: string, upgrade: PlannedUpgrade) {
  const { view, settings } = upgrade;
  const system = poolOf(pool, view)?.settings[SYSTEM];
  let [oldest] = view.units
    .flatMap((unit) =>
      unit.pool === pool && isStaying(unit) && unit.version ? [unit.version] : [],
    )
    .sort(compareVersions);
  const installs = [];
  for (const minor of minorsToLeave(upgrade)) {
    if (!oldest || minorsAhead(nextMinor(minor), oldest) <= view.skew) continue;
    installs.push({ minor, system, isFinal: false });
    oldest = minor;
  }
  const wanted = settings.find((one) => one.pool === pool && one.name === SYSTEM)?.value;
  return [...installs, { minor: finalMinorOf(upgrade), system: wanted ?? system, isFinal: true }];
}

function remedyOf({ successor }: Retirement, onTheWay: string | undefined): string {
  if (!successor) return 'Create a pool with RHCOS, move the workloads there, and delete this one.';
  return onTheWay
    ? `A pool's new system is set only once the master has reached its goal, so first roll out operating_system ${successor} with a kube_version no higher than ${onTheWay}.`
    : `Set the pool's operating_system to ${successor}. Each worker then gets both in one upgrade.`;
}
