import type { Finding } from '../../rollout/model/findings.js';
import type { PlannedUpgrade } from '../../rollout/model/platform.js';
import { formatVersion, minorsAhead, type Version } from '../../rollout/model/version.js';
import { checkEndOfService, finalMinorOf, tryCheck } from '../common/readiness.js';
import type { Aws, EksApi } from './api.js';
import { checkInsights } from './insights.js';
import type { Evidence } from './reader.js';
import { checkAddOns, checkProxyMode } from './readiness-add-ons.js';
import { checkFargate, checkGroups, checkTemplates, healthFinding } from './readiness-groups.js';
import { checkSubnets } from './readiness-subnets.js';
import type { EksCluster } from './replies.js';

/** `read` is the one behind the upgrade's view. */
export async function checkReadiness(aws: Aws, read: Evidence, upgrade: PlannedUpgrade) {
  const { eks } = aws;
  const { cluster } = read;
  const minor = finalMinorOf(upgrade);
  const groups = read.groups.filter(({ nodegroupName }) => upgrade.pools.includes(nodegroupName));
  const check = (name: string, subject: string, run: () => Promise<Finding[]>) =>
    tryCheck(name, subject, eks.signal, run);
  const findings = [
    ...cluster.health.issues.map((issue) => healthFinding('cluster', cluster.name, issue)),
    ...checkGroups(read.groups, upgrade),
    ...checkFargate(upgrade),
    ...(await check('subnet', 'the free addresses of the subnets', () =>
      checkSubnets(aws, cluster, groups, upgrade),
    )),
    ...(await checkTemplates(aws, groups, upgrade)),
    ...(await checkSupport(eks, cluster, upgrade)),
  ];
  if (!upgrade.master) return findings;
  return [
    ...findings,
    ...(await check('insight', "EKS's insights", () => checkInsights(eks, minor))),
    ...(await check('add-on', 'the add-ons', () => checkAddOns(eks, upgrade))),
    ...(await check('kube-proxy', "kube-proxy's mode", () => checkProxyMode(upgrade, eks.signal))),
  ];
}

/** Whether EKS offers the goal, and for how long. */
async function checkSupport(eks: EksApi, { upgradePolicy }: EksCluster, upgrade: PlannedUpgrade) {
  const minor = finalMinorOf(upgrade);
  let unlisted: Finding[] = [];
  const notes = await checkEndOfService(upgrade, eks.signal, async () => {
    const versions = (await eks.clusterVersions()) ?? [];
    const found = versions.find(({ clusterVersion }) => clusterVersion === formatVersion(minor));
    const offered = versions.map(({ clusterVersion }) => clusterVersion);
    if (!found && offered.length > 0 && minorsAhead(minor, upgrade.view.master.version) > 0)
      unlisted = [notOffered(minor, offered)];
    // Extended support costs extra, so its beginning is the date to know of until it has passed.
    const { endOfStandardSupportDate: standard, endOfExtendedSupportDate: extended } = found ?? {};
    const isExtended =
      upgradePolicy.supportType === 'EXTENDED' && (standard ?? Infinity) < upgrade.now;
    const end = isExtended ? extended : standard;
    return end ? new Date(end).toISOString() : '';
  });
  return [...unlisted, ...notes];
}

function notOffered(minor: Version, offered: readonly string[]): Finding {
  const version = formatVersion(minor);
  return {
    id: `version/${version}`,
    severity: 'blocker',
    object: `version ${version}`,
    problem: `EKS does not offer ${version} in this region.`,
    remedy: `Choose one of ${offered.toSorted().join(', ')}.`,
  };
}
