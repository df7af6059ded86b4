import { compareVersions, minorOf, type Version } from '../../rollout/model/version.js';
import type { GkeCluster, ServerConfig } from './replies.js';
import { matches, parseVersion } from './version.js';

/** Newest first. */
const CHANNELS = ['RAPID', 'REGULAR', 'STABLE', 'EXTENDED'];

/** The versions that one cluster may have. */
export type Offers = ReturnType<typeof offersOf>;

function newestFirst(texts: readonly string[]): Version[] {
  return texts.map(parseVersion).sort((a, b) => compareVersions(b, a));
}

/**
 * A release channel narrows the offer. It also takes a newer channel's patch of a minor that it
 * has itself, but only by its whole version.
 */
export function offersOf({ releaseChannel }: GkeCluster, config: ServerConfig) {
  const own = config.channels.find(({ channel }) => channel === releaseChannel.channel);
  const listed = {
    master: newestFirst(own?.validVersions ?? config.validMasterVersions),
    node: newestFirst(own?.validVersions ?? config.validNodeVersions),
  };
  const newer = CHANNELS.slice(0, Math.max(0, CHANNELS.indexOf(releaseChannel.channel)));
  const patches = newestFirst(
    config.channels.flatMap((one) => (newer.includes(one.channel) ? one.validVersions : [])),
  ).filter((patch) => listed.master.some((version) => matches(version, minorOf(patch))));
  return {
    /** The version that GKE would take `alias` for, as a master's or as a pool's. */
    resolve: (alias: Version, part: 'master' | 'node') =>
      listed[part].find((version) => matches(version, alias)) ??
      patches.find((patch) => patch.length === alias.length && matches(patch, alias)),
    where: own ? `the ${own.channel} channel` : 'this location',
  };
}
