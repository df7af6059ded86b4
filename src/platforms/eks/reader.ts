import { filterAsync, mapAsync } from 'es-toolkit';
import type { ViewSources } from '../../rollout/model/platform.js';
import type { Aws } from './api.js';
import { parameterOf, readLatestRelease } from './images.js';
import type { EksAddOn, EksCluster, Group } from './replies.js';
import { isPastRelease } from './settings.js';
import { AT_ONCE, UpdateLog, type WithUpdates } from './updates.js';

export interface Evidence {
  readonly cluster: WithUpdates<EksCluster>;
  /** Those that the rollout upgrades. */
  readonly groups: readonly WithUpdates<Group>[];
  readonly addOns: readonly WithUpdates<EksAddOn>[];
  /** Those whose update was running at the last plan, which has to be made again once it has ended. */
  readonly awaitedAddOns: readonly string[];
  /** By group, where new AMIs are wanted. Empty if AWS publishes none under a name that is known. */
  readonly latestReleases: ReadonlyMap<string, string>;
  /** The groups whose release is newer than the goal's, which came from an older state or plan. */
  readonly pastRelease: readonly string[];
  /** The ids of the updates that this step has seen running. */
  readonly followed: ReadonlySet<string>;
}

/** Reads a cluster, its groups, the add-ons that the rollout moves, and the updates of each. */
export class ClusterReader {
  lastRead?: Evidence;
  readonly updates = new UpdateLog();
  /** By parameter, for the length of the step. */
  private readonly releases = new Map<string, string>();
  private awaitedAddOns: readonly string[] = [];

  async read(aws: Aws, sources: ViewSources) {
    const { addOns: addOnNames, updatingAddOns, patches, settings = [] } = sources;
    const { eks } = aws;
    const { updates } = this;
    const cluster = await updates.readWith(eks, {}, () => eks.cluster());
    const names = cluster && (await eks.groupNames());
    if (!cluster || !names) return undefined;

    const own = names.filter((name) => eks.ref.locator.groups?.split(',').includes(name) ?? true);
    const readGroup = (nodegroupName: string) =>
      updates.readWith(eks, { nodegroupName }, () => eks.group(nodegroupName));
    const readAddOn = (addonName: string) =>
      updates.readWith(eks, { addonName }, () => eks.addOn(addonName));
    const groups = await readAll(own, readGroup);
    const addOns = await readAll(addOnNames, readAddOn);
    const latestReleases = await this.readLatestReleases(aws, patches ? groups : []);
    const pastRelease = groups
      .filter((one) => isPastRelease(one, settings))
      .map((one) => one.nodegroupName);
    // A plan's are named even if they are through by now, as it does not tell how that went.
    const awaitedAddOns = updatingAddOns ?? this.awaitedAddOns;
    this.awaitedAddOns = await filterAsync(
      awaitedAddOns,
      async (name) => (await eks.addOn(name))?.status === 'UPDATING',
      AT_ONCE,
    );
    this.lastRead = {
      cluster,
      groups,
      addOns,
      awaitedAddOns,
      latestReleases,
      pastRelease,
      followed: updates.followed,
    };
    return this.lastRead;
  }

  private async readLatestReleases(aws: Aws, groups: readonly Group[]) {
    const latest = new Map<string, string>();
    for (const { nodegroupName, amiType, version } of groups) {
      if (amiType === 'CUSTOM') continue;
      const parameter = parameterOf(amiType, version) ?? '';
      const release = this.releases.get(parameter) ?? (await readLatestRelease(aws, parameter));
      this.releases.set(parameter, release);
      latest.set(nodegroupName, release);
    }
    return latest;
  }
}

/** What has gone since it was listed is left out. */
export async function readAll<T>(
  names: readonly string[],
  read: (name: string) => Promise<T | undefined>,
): Promise<T[]> {
  return (await mapAsync(names, read, AT_ONCE)).filter((one) => one !== undefined);
}
