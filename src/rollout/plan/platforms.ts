import type { ClusterRef } from '../model/cluster.js';
import type { Platform } from '../model/platform.js';

/** Asks each platform about those of its clusters that are in the state. */
export async function askPlatforms<T>(
  clusters: readonly ClusterRef[],
  platforms: readonly Platform[],
  ask: (platform: Platform, own: ClusterRef[]) => Promise<T[]> | undefined,
): Promise<T[]> {
  const answers: T[] = [];
  for (const platform of platforms) {
    const own = clusters.filter((cluster) => cluster.platform === platform.name && cluster.address);
    if (own.length > 0) answers.push(...((await ask(platform, own)) ?? []));
  }
  return answers;
}
