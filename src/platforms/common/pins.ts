import { Failure } from '../../rollout/model/failure.js';
import type { Pin, Resource, Values } from '../../rollout/model/plan.js';
import type { ReadConfigured } from '../../rollout/model/platform.js';
import { compareVersions, minorsAhead, type Version } from '../../rollout/model/version.js';

// A plan repeats the live version of a pool whether the configuration sets one or not. Only a pool
// that sets none may follow its master: any other would be planned straight back.

/** What the configuration gives to a resource that declares pools. */
export interface ConfiguredPool extends Resource {
  readonly configured: Values;
  /** Its version is an expression of its master's. */
  readonly followsMaster: boolean;
}

/**
 * In a plan that replaces the cluster too, a version that follows the master is unknown, just as one
 * that is not set. Under prevent_destroy, that plan also ends before it reaches the pools. A second
 * plan without the cluster settles both. `isInDoubt` says for which pools the first matters.
 */
export async function readConfiguredPools(
  resources: readonly Resource[],
  readConfigured: ReadConfigured,
  versionIn: (configured: Values) => unknown,
  isInDoubt: (resource: Resource) => boolean,
): Promise<ConfiguredPool[]> {
  const read = async (wanted: readonly Resource[]) => {
    const found =
      wanted.length > 0 ? await readConfigured(wanted.map(({ address }) => address)) : [];
    return new Map(found.map(({ address, values }) => [address, values]));
  };
  const together = await read(resources);
  const alone = await read(
    resources.filter((resource) => {
      const configured = together.get(resource.address);
      return !configured || (isInDoubt(resource) && !versionIn(configured));
    }),
  );
  return resources.map((resource) => {
    const [first, second] = [together.get(resource.address), alone.get(resource.address)];
    const configured = first ?? second;
    const followsMaster = Boolean(first && second && versionIn(second));
    if (configured) return { ...resource, configured, followsMaster };
    const message = `The action could not tell whether the configuration sets a version for ${resource.address}. Run "terraform plan -replace" on it to see why, and correct that.`;
    throw new Failure('terraform-failed', message);
  });
}

/** Configured values come from a plan that disregards ignore_changes, so a pool may be past its pin. */
export function pinnedVersion(configured: Version = [], stored: Version = []): Version {
  return configured.length > 0 && compareVersions(stored, configured) > 0 ? stored : configured;
}

/** These pools stay as they are. One that would keep the master from its goal follows it on the way. */
export function sparePools(pools: readonly Pin[], master: Version, skew: number): Pin[] {
  return pools.map((pin) =>
    minorsAhead(master, pin.version) > skew ? { ...pin, version: [] } : pin,
  );
}
