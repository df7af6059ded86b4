import type { PoolSetting } from '../../rollout/model/cluster.js';
import { Failure } from '../../rollout/model/failure.js';
import type { Change, EndlessChange, Pin, Plan, Values } from '../../rollout/model/plan.js';
import { compareVersions, formatVersion, type Version } from '../../rollout/model/version.js';
import { blocksOf, edits, textOf } from '../common/values.js';
import type { Aws } from './api.js';
import { clusterIdOf, groupNameOf, RELEASE, ROLLING_ATTRIBUTES, TEMPLATE } from './resources.js';
import { releaseSetting, templateSetting } from './settings.js';
import { UPDATE_CONFIG, updateConfigSetting } from './update-config.js';
import { compareReleases, minorOfRelease, parseMinor } from './version.js';

const TEMPLATE_TYPE = 'aws_launch_template';

/** By alias, the attribute of the template's resource and the field of EC2 that have its number. */
const ALIASES = {
  $Latest: ['latest_version', 'latestVersionNumber'],
  $Default: ['default_version', 'defaultVersionNumber'],
} as const;

const isAlias = (version: string): version is keyof typeof ALIASES => version in ALIASES;

interface Context {
  readonly aws: Aws;
  readonly plan: Plan;
  /** The control plane's. */
  readonly goal: Version;
  readonly isMasterBehind: boolean;
}

interface GroupEdit {
  readonly address: string;
  readonly pool: string;
  /** Its apply would replace the group's nodes. */
  readonly rolls: boolean;
  readonly settings: readonly PoolSetting[];
  readonly pin?: Pin;
  readonly spared?: Pin;
  readonly endless?: EndlessChange;
  readonly refusal?: string;
}

/** What one update of a group's resource asks for. */
export async function readGroupEdit(change: Change, context: Context): Promise<GroupEdit> {
  const { address, before, after } = change;
  const pool = groupNameOf(before);
  const pinAt = (values: Values) => ({
    clusterId: clusterIdOf(before),
    pool,
    version: parseMinor(textOf(values, 'version')),
  });
  const template = edits(change, TEMPLATE) ? await readTemplateVersion(change, context) : undefined;
  const movesTemplate = template !== undefined && template !== templateOf(before).version;
  const rolls = movesTemplate || edits(change, 'version') || edits(change, RELEASE);
  const pace = edits(change, UPDATE_CONFIG) && updateConfigSetting(before, after);
  const endless = findEndless(change, !rolls);
  const refusal = refuseEdit(change, endless, context.goal);
  const edit = { address, pool, rolls, endless, refusal, settings: pace ? [pace] : [] };

  const isUnknown =
    template === '' || change.unknownPaths.some((path) => ['version', RELEASE].includes(path));
  // It waits for a later plan, so that its nodes are not replaced once for each value.
  if (isUnknown && !context.isMasterBehind)
    return { ...edit, spared: pinAt(before), settings: [...edit.settings, ...keepRelease(before)] };
  const release = edits(change, RELEASE) && textOf(after, RELEASE);
  return {
    ...edit,
    pin: edits(change, 'version') ? pinAt(after) : undefined,
    settings: [
      ...edit.settings,
      ...(release && !hasOwnImage(before) ? [releaseSetting(before, release)] : []),
      ...(movesTemplate ? [templateSetting(before, template)] : []),
    ],
  };
}

/** Keeps `worker-updates: all` from a group that is to stay as it is. */
export function keepRelease(group: Values): PoolSetting[] {
  return hasOwnImage(group) ? [] : [releaseSetting(group, textOf(group, RELEASE))];
}

function hasOwnImage(group: Values): boolean {
  return group.ami_type === 'CUSTOM';
}

function templateOf(group: Values) {
  const [block = {}] = blocksOf(group[TEMPLATE]);
  return { id: textOf(block, 'id'), version: textOf(block, 'version') };
}

/** The number that the plan means. Empty until an apply has made that version. */
async function readTemplateVersion({ address, before, after }: Change, { aws, plan }: Context) {
  const [{ id }, { version }] = [templateOf(before), templateOf(after)];
  if (!isAlias(version)) return version;
  const [attribute, field] = ALIASES[version];
  const planned = plan.changes.find((one) => one.type === TEMPLATE_TYPE && one.before.id === id);
  const stored = plan.resources.find((one) => one.type === TEMPLATE_TYPE && one.values.id === id);
  const values = planned?.after ?? stored?.values;
  const number = values ? textOf(values, attribute) : (await aws.ec2.launchTemplate(id))?.[field];
  if (number !== undefined) return number;
  const message = `The action cannot tell which version ${version} is in the ${TEMPLATE} of ${address}. Give it a number, or allow ec2:DescribeLaunchTemplates.`;
  throw new Failure('preflight-failed', message);
}

/** EKS answers with a number, so an alias differs in every plan. */
function findEndless({ address, after }: Change, isMet: boolean): EndlessChange | undefined {
  const { version } = templateOf(after);
  if (!isAlias(version)) return undefined;
  const refusal = `The ${TEMPLATE} of ${address} has the version ${version}, for which the provider sends a version update with every apply, and this plan cannot be applied without it. Nothing was applied. Set that version to the ${ALIASES[version][0]} attribute of its ${TEMPLATE_TYPE}, or to a number.`;
  return { address, isMet, refusal };
}

function refuseEdit(change: Change, endless: EndlessChange | undefined, goal: Version) {
  const { address, before, after, attributes } = change;
  const isRolling = ({ path }: { path: string }) =>
    ROLLING_ATTRIBUTES.includes(path.split('.')[0] ?? '');
  if (endless && !attributes.every(isRolling)) return endless.refusal;

  const amiType = textOf(before, 'ami_type');
  const [version, release] = [
    textOf(after, 'version'),
    edits(change, RELEASE) ? textOf(after, RELEASE) : '',
  ];
  if (hasOwnImage(before)) {
    return edits(change, 'version') || edits(change, RELEASE)
      ? `${address} has a custom AMI, and EKS takes no version or ${RELEASE} for that. Take them out, and name the new AMI in its launch template.`
      : undefined;
  }
  if (edits(change, 'version') && version && !/^1\.\d\d+$/.test(version))
    return `${address} has "${version}" as its version, which EKS cannot read. Write a minor in quotes, such as "${formatVersion(goal)}".`;
  const [newest = []] = [parseMinor(version), minorOfRelease(release, amiType) ?? []].sort((a, b) =>
    compareVersions(b, a),
  );
  if (compareVersions(newest, goal) > 0)
    return `${address} asks for ${formatVersion(newest)}, which is ahead of its control plane, ${formatVersion(goal)}. Raise the cluster's version too.`;
  const has = textOf(before, RELEASE);
  return release && compareReleases(release, has, amiType) < 0
    ? `${address} asks for the ${RELEASE} ${release}, but has ${has}, and EKS cannot take a group back. Nothing of this plan was applied. Set it to ${has} or a later one.`
    : undefined;
}
