import type { PoolSetting } from '../../rollout/model/cluster.js';
import type { Values } from '../../rollout/model/plan.js';
import { textOf } from '../common/values.js';
import type { Group } from './replies.js';
import { groupNameOf, RELEASE, TEMPLATE } from './resources.js';
import { compareReleases, minorOfRelease } from './version.js';

// What goes into a group's version update besides the version. `group` has the state's values.

/** A release of Bottlerocket serves any minor, and EKS would drop it in an update that left it out. */
export function releaseSetting(group: Values, release: string): PoolSetting {
  return {
    pool: groupNameOf(group),
    name: RELEASE,
    value: release,
    request: release,
    withUpgrade: 'each',
    minor: minorOfRelease(release, textOf(group, 'ami_type')),
  };
}

/** EKS takes no group back to an older release. */
export function isPastRelease(group: Group, goals: readonly PoolSetting[]): boolean {
  const goal = goals.find(({ pool, name }) => pool === group.nodegroupName && name === RELEASE);
  return goal !== undefined && compareReleases(goal.value, group.releaseVersion, group.amiType) < 0;
}

export function templateValueOf(version: string): string {
  return `launch template version ${version}`;
}

/**
 * A template may name an AMI whose kubelet would be ahead of the control plane on the way. An empty
 * `version` only marks the group as behind, until the plan that follows the control plane has a number.
 */
export function templateSetting(group: Values, version: string): PoolSetting {
  return {
    pool: groupNameOf(group),
    name: TEMPLATE,
    value: version ? templateValueOf(version) : 'a new launch template version',
    request: version,
    withUpgrade: 'last',
  };
}
