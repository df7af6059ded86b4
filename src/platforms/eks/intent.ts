import { difference } from 'es-toolkit';
import type { Change, Intent, Pin, Plan, Values } from '../../rollout/model/plan.js';
import type { ReadConfigured } from '../../rollout/model/platform.js';
import { compareVersions, minorsAhead, type Version } from '../../rollout/model/version.js';
import { edits, isGoing, refuseUnknown, textOf } from '../common/values.js';
import { planAddOns } from './add-ons.js';
import type { Aws, EksApi } from './api.js';
import { keepRelease, readGroupEdit } from './group-edits.js';
import { readAll } from './reader.js';
import {
  ADD_ON_TYPE,
  CLUSTER_TYPE,
  clusterIdOf,
  GROUP_TYPE,
  groupNameOf,
  isCreatedIn,
  movesVersion,
  RELEASE,
} from './resources.js';
import { parseMinor, SKEW, STRICT_SKEW } from './version.js';

/** What the plan asks of one cluster. Every version, release and launch template in it is held. */
export async function toIntents(aws: Aws, plan: Plan, read: ReadConfigured): Promise<Intent[]> {
  const { ref } = aws.eks;
  const clusterId = ref.id;
  const isOwn = (change: Change) =>
    [CLUSTER_TYPE, GROUP_TYPE, ADD_ON_TYPE].includes(change.type) &&
    (isCreatedIn(ref, change) || clusterIdOf(change.before) === clusterId);
  const changes = plan.changes.filter(isOwn);
  const own = changes.find(({ type }) => type === CLUSTER_TYPE);
  if (own && isGoing(own))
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
  const going = ofGroups.filter(isGoing);
  const untargeted = await readUntargeted(aws.eks, plan);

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
      ...[...going.map(({ before }) => before), ...untargeted].map((group) =>
        spare(group, goal, master ? STRICT_SKEW : SKEW),
      ),
    ],
    settings: [
      ...groups.flatMap(({ settings }) => settings),
      ...going.flatMap(({ before, isDeposed }) => (isDeposed ? [] : keepRelease(before))),
      ...untargeted.flatMap(keepRelease),
    ],
    endless: groups.flatMap(({ endless }) => endless ?? []),
    addOns: addOns.steps,
    updatingAddOns: addOns.updating,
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

/** What the plan alone tells: the changes with which the provider would upgrade or take down nodes. */
export function intentOfUnreached(clusterId: string, { changes }: Plan): Intent {
  const disrupts = (change: Change) =>
    movesVersion(change) || ([CLUSTER_TYPE, GROUP_TYPE].includes(change.type) && isGoing(change));
  const addresses = changes
    .filter((change) => clusterIdOf(change.before) === clusterId && disrupts(change))
    .map(({ address }) => address);
  return { clusterId, addresses, providerRolls: addresses.length > 0 };
}

/** The groups that the user's own `-target` or `-exclude` leaves out, with values as a state has them. */
async function readUntargeted(eks: EksApi, { isTargeted, resources }: Plan): Promise<Values[]> {
  if (!isTargeted) return [];
  const planned = resources
    .filter(({ type, values }) => type === GROUP_TYPE && clusterIdOf(values) === eks.ref.id)
    .map(({ values }) => groupNameOf(values));
  const others = difference((await eks.groupNames()) ?? [], planned);
  return (await readAll(others, (name) => eks.group(name))).map((group) => ({
    arn: eks.ref.id,
    node_group_name: group.nodegroupName,
    version: group.version,
    ami_type: group.amiType,
    [RELEASE]: group.releaseVersion,
  }));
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

/** A group that the plan does away with or leaves out is upgraded only as far as the control plane needs. */
function spare(before: Values, [major = 0, minor = 0]: Version, skew: number): Pin {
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
