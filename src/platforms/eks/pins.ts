import { Failure } from '../../rollout/model/failure.js';
import type { Pin } from '../../rollout/model/plan.js';
import type { Platform } from '../../rollout/model/platform.js';
import { formatVersion, minorsAhead } from '../../rollout/model/version.js';
import { pinnedVersion, readConfiguredPools, type ConfiguredPool } from '../common/pins.js';
import { textOf } from '../common/values.js';
import { clusterIdOf, GROUP_TYPE, groupNameOf, RELEASE } from './resources.js';
import { releaseSetting } from './settings.js';
import { minorOfRelease, parseMinor } from './version.js';

/** A group with a custom AMI takes neither a version nor a release. */
export const findPins: NonNullable<Platform['findPins']> = async (clusters, resources, read) => {
  const groups = resources.filter(
    ({ type, values }) =>
      type === GROUP_TYPE &&
      values.ami_type !== 'CUSTOM' &&
      clusters.some(({ id }) => id === clusterIdOf(values)),
  );
  const configured = await readConfiguredPools(
    groups,
    // A release that is unknown for want of a refresh would pass for one that is left to EKS.
    (addresses) => read(addresses, { refresh: true }),
    ({ version }) => version,
    () => false,
  );
  return configured.map(pinOf);
};

/** A release that is built for one minor pins the group to that, as a version does. */
function pinOf({ address, values: stored, configured }: ConfiguredPool): Pin {
  const release = textOf(configured, RELEASE);
  const ofRelease = minorOfRelease(release, textOf(stored, 'ami_type'));
  const has = parseMinor(textOf(stored, 'version'));
  const wanted = configured.version ? parseMinor(textOf(configured, 'version')) : ofRelease;
  const version = pinnedVersion(wanted, has);
  const pin = { clusterId: clusterIdOf(stored), pool: groupNameOf(stored), version };
  if (!release) return pin;

  const moves = minorsAhead(version, has) > 0;
  if (moves && ofRelease && minorsAhead(ofRelease, version) !== 0) {
    throw new Failure(
      'preflight-failed',
      `${address} asks for ${formatVersion(version)} with the ${RELEASE} ${release}, which EKS refuses, as that is built for ${formatVersion(ofRelease)}. Nothing was changed. Give it a release of ${formatVersion(version)}, or none.`,
    );
  }
  // Configured values disregard ignore_changes, so on its own minor a group keeps what it has.
  const kept = moves && ofRelease ? release : textOf(stored, RELEASE);
  return { ...pin, settings: [releaseSetting(stored, kept)] };
}
