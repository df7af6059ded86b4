import { countBy } from 'es-toolkit';
import type { PoolUnit } from '../../rollout/model/cluster.js';
import type { KubeNode } from '../../rollout/model/kubernetes.js';
import { count } from '../../rollout/model/text.js';
import { compareVersions, minorsAhead, type Version } from '../../rollout/model/version.js';
import { ALL_ZONES, judgeIdlePool } from '../common/kubelets.js';
import type { Evidence } from './reader.js';
import type { Group, Update } from './replies.js';
import { RELEASE, TEMPLATE } from './resources.js';
import { templateValueOf } from './settings.js';
import { paceOf } from './update-config.js';
import {
  describeIssue,
  findFailure,
  isOfVersion,
  isRunning,
  paramOf,
  type WithUpdates,
} from './updates.js';
import { compareReleases, parseMinor } from './version.js';

const LABELS = 'eks.amazonaws.com/';
export const GROUP_LABEL = `${LABELS}nodegroup`;

/** `kubeNodes` are the group's own, where they could be read. */
export function toUnit(
  group: WithUpdates<Group>,
  kubeNodes: readonly KubeNode[] | undefined,
  { cluster, latestReleases, pastRelease }: Evidence,
): PoolUnit {
  const { nodegroupName: name, amiType, releaseVersion, launchTemplate, status, updates } = group;
  const { desiredSize } = group.scalingConfig;
  const hasOwnImage = amiType === 'CUSTOM';
  const latest = latestReleases.get(name);
  const isOutdated = latest && compareReleases(latest, releaseVersion, amiType) > 0;
  const unit = {
    id: name,
    pool: name,
    zone: ALL_ZONES,
    kubeNodes,
    hasOwnImage,
    isHeld: kubeNodes?.some(({ isHeld }) => isHeld),
    // The version of a group with a custom AMI says nothing of the kubelet in that AMI.
    version: (hasOwnImage ? oldestOf(kubeNodes) : undefined) ?? parseMinor(group.version),
    offer: parseMinor(cluster.version),
    settings: {
      ...(!hasOwnImage && !pastRelease.includes(name) && { [RELEASE]: releaseVersion }),
      ...(launchTemplate && { [TEMPLATE]: templateValueOf(launchTemplate.version) }),
    },
    outdatedSetting: isOutdated ? RELEASE : undefined,
    nodes: { total: desiredSize, done: 0 },
    pace: paceOf(group.updateConfig, desiredSize),
    showsNoProgress: !kubeNodes,
  };
  if (status === 'DELETING') return { ...unit, condition: 'leaving', detail: status };

  const running = updates.find(isRunning);
  if (running && isOfVersion(running)) return { ...unit, ...progressOf(group, running, kubeNodes) };
  if (running ?? ['UPDATING', 'CREATING'].includes(status))
    return { ...unit, condition: 'busy', mayBeOtherWork: true, detail: running?.type ?? status };

  const old = kubeNodes && countOld(group, kubeNodes, group.version, launchTemplate?.version);
  const hasNoNodes = desiredSize > 0 && kubeNodes?.length === 0;
  // EKS cannot check the kubelet in a custom AMI.
  const ahead = kubeNodes?.find(({ kubelet }) => minorsAhead(parseMinor(kubelet), unit.offer) > 0);
  const ofNodes = [
    ...(hasNoNodes ? ['no node has joined'] : []),
    ...(hasOwnImage && ahead ? [`the kubelet ${ahead.kubelet} is ahead of the control plane`] : []),
  ];
  const faults = [...group.health.issues.map(describeIssue), ...ofNodes];
  const judged = judgeIdlePool(Math.max(desiredSize, old ?? 0), old, {
    version: [releaseVersion, unit.settings[TEMPLATE]].filter(Boolean).join(' with '),
    status: [status, ...faults].join(', '),
    // A health issue is no sign of an unfinished update, and another update would not mend it.
    isHealthy: true,
    failure: findFailure(updates),
  });
  const isSick = judged.condition === 'up' && !old && (status !== 'ACTIVE' || ofNodes.length > 0);
  return { ...unit, ...judged, ...(isSick && { condition: 'sick' }) };
}

function oldestOf(nodes: readonly KubeNode[] = []): Version | undefined {
  return nodes.map(({ kubelet }) => parseMinor(kubelet)).sort(compareVersions)[0];
}

function imagesOf(nodes: readonly KubeNode[]): Record<string, number> {
  return countBy(nodes, ({ labels }) => labels[`${LABELS}nodegroup-image`] ?? '');
}

/** The nodes with an older kubelet, or of another version of the launch template. */
function countOutdated(
  group: Group,
  nodes: readonly KubeNode[],
  version: string,
  template?: string,
) {
  const least = group.amiType === 'CUSTOM' ? [] : parseMinor(version);
  // A node's label has a number, and a request may have had `$Latest`.
  const number = /^\d+$/.test(template ?? '') ? template : undefined;
  return nodes.filter(({ kubelet, labels }) => {
    const isOfTemplate = labels[`${LABELS}sourceLaunchTemplateId`] === group.launchTemplate?.id;
    const own = isOfTemplate ? labels[`${LABELS}sourceLaunchTemplateVersion`] : undefined;
    return compareVersions(parseMinor(kubelet), least) < 0 || (own && number && own !== number);
  }).length;
}

/** A new AMI may keep the kubelet's version, and then only a mix of AMIs shows that some nodes are old. */
function countOld(group: Group, nodes: readonly KubeNode[], version: string, template?: string) {
  const outdated = countOutdated(group, nodes, version, template);
  // A custom launch template may look its AMI up at each launch.
  if (outdated > 0 || group.amiType === 'CUSTOM') return outdated;
  const images = Object.entries(imagesOf(nodes)).flatMap(([image, size]) => (image ? size : []));
  return images.length > 1 ? Math.min(...images) : 0;
}

/** An update has no progress of its own, so the nodes tell it. */
function progressOf(group: Group, running: Update, nodes: readonly KubeNode[] | undefined) {
  const busy = { condition: 'busy', mayHaveOldNodes: true } as const;
  if (!nodes) return { ...busy, detail: 'its update is in progress' };
  const version = paramOf(running, 'Version') ?? group.version;
  const old = countOutdated(group, nodes, version, paramOf(running, 'LaunchTemplateVersion'));
  const images = Object.entries(imagesOf(nodes)).sort();
  const mix = images.map(([image, size]) => `${count(size, 'node')} on ${image}`).join(', ');
  if (old === 0) return { ...busy, detail: mix || 'no nodes' };
  const total = Math.max(group.scalingConfig.desiredSize, old);
  const done = total - old;
  return { ...busy, nodes: { total, done }, detail: `${done} of ${total} nodes upgraded` };
}
