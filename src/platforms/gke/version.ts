import type { Version } from '../../rollout/version.js';

export const BUILD_SEPARATOR = '-gke.';

/** Reads `1.32.2-gke.1200`, a kubelet's `v1.32.2-gke.1200`, and the aliases `1.32.2` and `1.32`. */
export function parseVersion(text: string): Version | undefined {
  return /^v?(\d+)\.(\d+)(?:\.(\d+)(?:-gke\.(\d+))?)?/
    .exec(text.trim())
    ?.slice(1)
    .filter(Boolean)
    .map(Number);
}

/** Whether `version` is one of those that `alias` stands for. */
export function matches(version: Version, alias: Version): boolean {
  return alias.every((number, index) => version[index] === number);
}
