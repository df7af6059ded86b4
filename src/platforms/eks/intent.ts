import type { Change, Intent, Pin, Plan } from '../../rollout/model/plan.js';
import type { ReadConfigured } from '../../rollout/model/platform.js';
import { compareVersions, minorsAhead, type Version } from '../../rollout/model/version.js';
import { edits, refuseUnknown, textOf } from '../common/values.js';
import { planAddOns } from './add-ons.js';
import type { Aws } from './api.js';
import { keepRelease, readGroupEdit } from './group-edits.js';
import {
  ADD_ON_TYPE,
  CLUSTER_TYPE,
  clusterIdOf,
  GROUP_TYPE,
  groupNameOf,
  movesVersion,
} from './resources.js';
import { parseMinor, SKEW, STRICT_SKEW } from './version.js';

/** What the plan asks of one cluster. Every version, release and launch template in it is held. */
export async function toIntents(aws: Aws, plan: Plan, read: ReadConfigured): Promise<Intent[]> {
  const { id: clusterId, name } = aws.eks.ref;
  const isOwn = ({ type, action, before, after }: Change) =>
    [CLUSTER_TYPE, GROUP_TYPE, ADD_ON_TYPE].includes(type) &&
    (action === 'create' ? after.cluster_name === name : clusterIdOf(before) === clusterId);
  const changes = plan.changes.filter(isOwn);
  const own = changes.find(({ type }) => type === CLUSTER_TYPE);
  if (own?.action === 'replace' || own?.action === 'delete')
    return [{ clusterId, addresses: changes.map(({ address }) => address), onlyByApply: true }];
  const cluster = await aws.eks.cluster();
  if (!cluster) return [];

  const live = parseMinor(cluster.version);
  const bump = own && movesVersion(own) ? own : undefined;
  const wanted = parseMinor(bump && textOf(bump.after, 'version'));
  const master = compareVersions(wanted, live) > 0 ? wanted : undefined;
  const goal = master ?? live;
  const ofGroups = changes.filter(({ type }) => type === GROUP_TYPE);
  const groups = [];
  for (const change of ofGroups.filter(({ action }) => action === 'update'))
    groups.push(await readGroupEdit(change, { aws, plan, goal, isMasterBehind: Boolean(master) }));

  const rolling = groups.filter(({ rolls }) => rolls);
  const hasMoved = plan.drift.some(
    (one) => one.type === CLUSTER_TYPE && isOwn(one) && movesVersion(one),
  );
  const isUpgrade = Boolean(bump) || hasMoved || rolling.length > 0;
  const addOns = await planAddOns(aws.eks, plan, read, { live, goal, isUpgrade });
  // What is made for the new version cannot come before it, even if it does not refer to the cluster.
  const early = changes.filter((change) => master && isMadeForGoal(change, live));
  const addresses = [
    ...(bump ? [bump, ...early] : []).map(({ address }) => address),
    ...rolling.map(({ address }) => address),
    ...addOns.held,
  ];
  const going = ofGroups.filter(({ action }) => action === 'delete' || action === 'replace');

  const intent: Intent = {
    clusterId,
    addresses: [...new Set(addresses)],
    master,
    providerRolls: addresses.length > 0,
    isFirm: true,
    isStaged: master ? hasMoreToApply(plan, rolling, bump) : addOns.held.length > 0,
    pins: groups.flatMap(({ pin }) => pin ?? []),
    rolledPools: rolling.map(({ pool }) => pool),
    spared: [
      ...groups.flatMap(({ spared }) => spared ?? []),
      ...going.flatMap((change) => spare(change, goal, master ? STRICT_SKEW : SKEW)),
    ],
    settings: [
      ...groups.flatMap(({ settings }) => settings),
      ...going.flatMap(({ before, isDeposed }) => (isDeposed ? [] : keepRelease(before))),
    ],
    endless: groups.flatMap(({ endless }) => endless ?? []),
    addOns: addOns.steps,
    addOnAddresses: changes.flatMap(({ type, address }) => (type === ADD_ON_TYPE ? address : [])),
    refusal: [
      bump && refuseVersion(bump),
      ...groups.map(({ refusal }) => refusal),
      addOns.refusal,
    ].find(Boolean),
    warning: addOns.warning,
  };
  if (going.length === 0) return [intent];
  // It comes last, as a cluster takes its goal from its first intent.
  return [intent, { clusterId, addresses: going.map(({ address }) => address), onlyByApply: true }];
}

/** Without an unknown value or any other change, a plan before the nodes would bring nothing new. */
function hasMoreToApply(plan: Plan, rolling: readonly { address: string }[], bump?: Change) {
  return plan.changes.some((change) => {
    if (change.type === 'output') return false;
    if (change === bump) return change.attributes.length > 1;
    return (
      change.unknownPaths.length > 0 || !rolling.some(({ address }) => address === change.address)
    );
  });
}

function isMadeForGoal(change: Change, live: Version): boolean {
  const { type, action, after, unknownPaths } = change;
  const isNew = action === 'create' || action === 'replace';
  if (type === ADD_ON_TYPE) return isNew || (action === 'update' && edits(change, 'addon_version'));
  const version = parseMinor(textOf(after, 'version'));
  return (
    type === GROUP_TYPE &&
    isNew &&
    (unknownPaths.includes('version') || minorsAhead(version, live) > 0)
  );
}

/** A group that the plan does away with is upgraded only as far as the control plane needs. */
function spare({ before }: Change, [major = 0, minor = 0]: Version, skew: number): Pin {
  const [has, least] = [parseMinor(textOf(before, 'version')), [major, minor - skew]];
  const version = compareVersions(has, least) < 0 ? least : has;
  return { clusterId: clusterIdOf(before), pool: groupNameOf(before), version };
}

function refuseVersion(change: Change): string | undefined {
  if (change.unknownPaths.includes('version')) return refuseUnknown(change, 'version');
  const version = textOf(change.after, 'version');
  return /^1\.\d\d+$/.test(version)
    ? undefined
    : `${change.address} has "${version}" as its version, which EKS cannot read. Write a minor in quotes, such as "${textOf(change.before, 'version')}".`;
}
