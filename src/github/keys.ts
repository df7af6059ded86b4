import { hash } from 'node:crypto';

/** Stands for a rollout in the names of its artifacts. */
export function keyOf(rolloutName: string, branch: string): string {
  return hash('sha256', `${rolloutName}\n${branch}`).slice(0, 16);
}

export function prefixOf(key: string): string {
  return `rolling-upgrade-${key}`;
}

/** Undefined for an artifact that is not one rollout's own. */
export function keyIn(artifactName: string): string | undefined {
  return /^rolling-upgrade-([0-9a-f]{16})-/.exec(artifactName)?.[1];
}
