import { groupBy } from 'es-toolkit';
import type { ClusterRef } from '../../rollout/model/cluster.js';
import type { Change, ChangeTraits, Resource, Values } from '../../rollout/model/plan.js';
import { minorsAhead } from '../../rollout/model/version.js';
import { edits, growthOf, textOf } from '../common/values.js';
import { parseMinor } from './version.js';

export const PLATFORM = 'eks';
export const CLUSTER_TYPE = 'aws_eks_cluster';
export const GROUP_TYPE = 'aws_eks_node_group';
export const ADD_ON_TYPE = 'aws_eks_addon';

export const RELEASE = 'release_version';
export const TEMPLATE = 'launch_template';

/** The provider sends a version update for an edit of any of them. */
export const ROLLING_ATTRIBUTES = ['version', RELEASE, TEMPLATE];

const CREATION_TIME = 20 * 60_000;

/** Of a cluster, or of one of its groups or add-ons. */
const ARN =
  /^arn:(aws[a-z-]*):eks:([a-z0-9-]+):(\d{12}):(?:cluster|nodegroup|addon)\/([\w-]+)(\/.+)?$/;

function clusterOfArn(arn: string): ClusterRef | undefined {
  const [, partition, region, account, name] = ARN.exec(arn) ?? [];
  if (!partition || !region || !account || !name) return undefined;
  const id = `arn:${partition}:eks:${region}:${account}:cluster/${name}`;
  return { platform: PLATFORM, id, name, locator: { region } };
}

/** A group's ARN names no cluster here, as the whole cluster would then be upgraded. */
export function locate(entry: string): ClusterRef | undefined {
  const cluster = clusterOfArn(entry);
  return cluster?.id === entry ? cluster : undefined;
}

/** Empty if the values name none. */
export function clusterIdOf(values: Values): string {
  return clusterOfArn(textOf(values, 'arn'))?.id ?? '';
}

export function groupNameOf(values: Values): string {
  return textOf(values, 'node_group_name');
}

/** A state may hold groups without their cluster. The rollout then upgrades only those groups. */
export function discover(resources: readonly Resource[]): ClusterRef[] {
  const ours = resources.filter(({ type }) => type === CLUSTER_TYPE || type === GROUP_TYPE);
  const byCluster = groupBy(ours, ({ values }) => clusterIdOf(values));
  return Object.entries(byCluster).flatMap(([id, parts]) => {
    const ref = locate(id);
    if (!ref) return [];
    const cluster = parts.find(({ type }) => type === CLUSTER_TYPE);
    if (cluster) return [{ ...ref, address: cluster.address }];
    const groups = parts.map(({ values }) => groupNameOf(values)).join();
    const address = parts.map(({ address }) => address).join(', ');
    return [{ ...ref, address, locator: { ...ref.locator, groups } }];
  });
}

/** A resource that is yet to be created has no ARN, and two regions may have clusters of one name. */
export function isCreatedIn({ name, locator }: ClusterRef, { action, after }: Change): boolean {
  const region = textOf(after, 'region') || locator.region;
  return action === 'create' && after.cluster_name === name && region === locator.region;
}

/** EKS gives the same error for a name that is taken, which no wait would cure. */
export function isBusyError({ type }: Change, text: string): boolean {
  return (
    type.startsWith('aws_eks_') &&
    text.includes('ResourceInUseException') &&
    !/already (exists|in use)/i.test(text)
  );
}

export function movesVersion(change: Change): boolean {
  const attributes = { [CLUSTER_TYPE]: ['version'], [GROUP_TYPE]: ROLLING_ATTRIBUTES }[change.type];
  return change.action === 'update' && attributes?.some((name) => edits(change, name)) === true;
}

export function classify(change: Change): ChangeTraits | undefined {
  const { type, action } = change;
  if (type !== CLUSTER_TYPE && type !== GROUP_TYPE) return undefined;
  const values = action === 'delete' ? change.before : change.after;
  const shared = {
    uninterruptible: action === 'create' || action === 'replace',
    creationTime: CREATION_TIME,
    versioned: movesVersion(change),
    refusal: refuseDowngrade(change),
  };
  if (type === CLUSTER_TYPE)
    return { ...shared, kind: 'cluster', identity: textOf(values, 'name') };
  return {
    ...shared,
    kind: 'pool',
    identity: `${textOf(values, 'cluster_name')}/${groupNameOf(values)}`,
    pools: [groupNameOf(values) || groupNameOf(change.before)],
    growth: growthOf(change, /^scaling_config\.0\.desired_size$/),
  };
}

/** EKS takes a lower version as a rollback, so a stale commit could undo an upgrade. */
function refuseDowngrade({ address, type, action, before, after }: Change): string | undefined {
  const [live, wanted] = [textOf(before, 'version'), textOf(after, 'version')];
  const isLower = minorsAhead(parseMinor(wanted), parseMinor(live)) < 0;
  if (action !== 'update' || parseMinor(wanted).length === 0 || !isLower) return undefined;
  const remedy =
    type === CLUSTER_TYPE
      ? 'To roll a control plane back on purpose, do that in EKS first.'
      : 'EKS cannot take a group back; make a new group for that.';
  return `${address} asks for ${wanted}, but runs ${live}, and the action makes no downgrade. Nothing of this plan was applied. Set the version to ${live} or a later one. ${remedy}`;
}
