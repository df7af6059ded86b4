import type { Finding } from '../../rollout/model/findings.js';
import { otherNodesBehind } from '../../rollout/model/goal.js';
import type { PlannedUpgrade } from '../../rollout/model/platform.js';
import { formatVersion, minorsAhead, type Version } from '../../rollout/model/version.js';
import { finalMinorOf } from '../common/readiness.js';
import type { Aws } from './api.js';
import { hasEnded, isAmazonLinux2, LAST_OF_AMAZON_LINUX_2 } from './images.js';
import { FARGATE } from './other-nodes.js';
import type { Group, Issue } from './replies.js';
import { TEMPLATE } from './resources.js';
import { describeIssue } from './updates.js';
import { parseMinor, STRICT_SKEW } from './version.js';

export function healthFinding(
  kind: 'cluster' | 'group' | 'add-on',
  name: string,
  issue: Issue,
): Finding {
  return {
    id: `health/${name}/${issue.code}`,
    severity: 'risk',
    object: `${kind} ${name}`,
    problem: `EKS reports an issue of the ${kind} ${name}. ${describeIssue(issue)}.`,
    remedy: 'Correct that first, as it may fail the update.',
  };
}

export function checkGroups(groups: readonly Group[], upgrade: PlannedUpgrade): Finding[] {
  return groups.flatMap((group) => {
    const { nodegroupName: name, health } = group;
    const pin = upgrade.pins.find(({ pool }) => pool === name)?.version;
    const isDue = upgrade.pools.includes(name);
    const minor = isDue ? (pin ?? finalMinorOf(upgrade)) : parseMinor(group.version);
    return [
      ...health.issues.map((issue) => healthFinding('group', name, issue)),
      ...(isDue ? checkImage(group, minor) : []),
      ...checkLag(group, minor, upgrade),
    ];
  });
}

function checkImage({ nodegroupName: name, amiType }: Group, minor: Version): Finding[] {
  if (!isAmazonLinux2(amiType) || minorsAhead(minor, LAST_OF_AMAZON_LINUX_2) < 0) return [];
  return [
    {
      id: `operating-system/${name}`,
      severity: hasEnded(amiType, minor) ? 'blocker' : 'note',
      object: `group ${name}`,
      problem: `Group ${name} has the AMI type ${amiType}, and Amazon Linux 2 has no build after ${formatVersion(LAST_OF_AMAZON_LINUX_2)}.`,
      remedy: 'Move its pods to a group with Amazon Linux 2023 or Bottlerocket.',
    },
  ];
}

/** A group that cannot be brought level on the way stops the climb if EKS demands that. */
function checkLag(group: Group, minor: Version, { master }: PlannedUpgrade): Finding[] {
  const { nodegroupName: name, amiType, version } = group;
  const onTheWay = amiType === 'CUSTOM' ? parseMinor(version) : minor;
  if (!master || minorsAhead(master, onTheWay) <= STRICT_SKEW) return [];
  const cause = amiType === 'CUSTOM' ? ', as its AMI is its own' : '';
  return [
    {
      id: `lagging-group/${name}`,
      severity: 'risk',
      object: `group ${name}`,
      problem: `Group ${name} stays on ${formatVersion(onTheWay)} while the control plane moves${cause}. EKS may refuse to go more than one minor past it.`,
      remedy: 'Raise the version by one minor at a time, together with that group.',
    },
  ];
}

/** Nothing in a rollout restarts the pods whose kubelets these are. */
export function checkFargate({ master, view }: PlannedUpgrade): Finding[] {
  if (!master) return [];
  const behind = otherNodesBehind(master, STRICT_SKEW, view);
  if (!behind.some(({ kind }) => kind === FARGATE.kind)) return [];
  return [
    {
      id: 'lagging-fargate',
      severity: 'risk',
      object: 'Fargate nodes',
      problem: `Fargate nodes would trail ${formatVersion(master)} by more than one minor. EKS may refuse to move the control plane while they are behind it.`,
      remedy: 'Raise the version by one minor at a time, and restart their pods after each.',
    },
  ];
}

/** A version that the group stays without can stop no rollout, so nothing is said if it cannot be read. */
export async function checkTemplates(
  { ec2 }: Aws,
  groups: readonly Group[],
  upgrade: PlannedUpgrade,
) {
  const findings: Finding[] = [];
  for (const { nodegroupName: name, launchTemplate: template } of groups) {
    if (!template) continue;
    const goal = upgrade.settings.find((one) => one.pool === name && one.name === TEMPLATE);
    const version = goal?.request ?? template.version;
    // An apply has yet to make that version.
    if (version === '') continue;
    const { latestVersionNumber: latest } = (await ec2.launchTemplate(template.id)) ?? {};
    if (!(Number(latest) > Number(version))) continue;
    findings.push({
      id: `launch-template/${name}`,
      severity: 'note',
      object: `group ${name}`,
      problem: `Group ${name} has version ${version} of the launch template ${template.name}, whose latest is ${latest ?? ''}.`,
      remedy: 'Raise it in the same merge, or its nodes will be replaced again for that.',
    });
  }
  return findings;
}
