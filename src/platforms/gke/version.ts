import { formatVersion, type Version } from '../../rollout/model/version.js';

export const BUILD_SEPARATOR = '-gke.';

/** How many minors a node may trail its master. */
export const SKEW = 2;

/**
 * Reads `1.32.2-gke.1200`, a kubelet's `v1.32.2-gke.1200`, and the aliases `1.32.2` and `1.32`.
 * Any other text, such as `latest`, has no numbers.
 */
export function parseVersion(text = ''): Version {
  const match = /^v?(\d+)\.(\d+)(?:\.(\d+)(?:-gke\.(\d+))?)?/.exec(text.trim()) ?? [];
  return match.slice(1).filter(Boolean).map(Number);
}

export function show(version: Version): string {
  return formatVersion(version, BUILD_SEPARATOR);
}

/** `parseVersion` reads past a typo, which GKE would refuse only once the upgrade is over. */
export function isWellFormed(configured: string): boolean {
  return /^(latest|-|\d+\.\d+(\.\d+(-gke\.\d+(\+\w+)?)?)?)$/.test(configured);
}

/** Whether `version` is one of those that `alias` stands for. */
export function matches(version: Version, alias: Version): boolean {
  return alias.every((number, index) => version[index] === number);
}
