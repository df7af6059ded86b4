import type { ClusterRef } from '../model/cluster.js';
import { Failure } from '../model/failure.js';
import type { Resource, ReviewedChange, Unreached } from '../model/plan.js';
import { platformOf, type Platform } from '../model/platform.js';
import type { Policy } from '../model/policy.js';
import type { Ports } from '../model/ports.js';
import { listOf } from '../model/text.js';

export interface ReviewContext extends Ports {
  readonly policy: Policy;
  readonly signal: AbortSignal;
}

/** The clusters to roll: in the order of the `clusters` input, or else all, by address. */
export async function selectClusters(resources: readonly Resource[], context: ReviewContext) {
  const { platforms, policy, signal } = context;
  const entries = policy.clusters;
  const found = discover(resources, platforms);
  const chosen = entries.length > 0 ? entries.flatMap((e) => resolve(e, found, platforms)) : found;
  const clusters: ClusterRef[] = [];
  const unreached: Unreached[] = [];
  for (const cluster of new Map(chosen.map((one) => [one.id, one])).values()) {
    const why = await platformOf(cluster, platforms).checkAccess?.(cluster, signal);
    if (why) unreached.push({ cluster, why: context.redact(why) });
    else clusters.push(cluster);
  }
  return { clusters, unreached };
}

/** Refuses an entry of `clusters` that names nothing, now or once `changes` are applied. */
export function checkSelection(
  resources: readonly Resource[],
  changes: readonly ReviewedChange[],
  { platforms, policy }: ReviewContext,
): void {
  const found = discover(resources, platforms);
  const planned = changes.flatMap(({ address, traits }) =>
    traits?.kind === 'cluster' ? [{ address, name: traits.identity }] : [],
  );
  const unknown = policy.clusters.find(
    (entry) =>
      resolve(entry, found, platforms).length === 0 &&
      !planned.some((cluster) => names(entry, cluster)),
  );
  if (unknown === undefined) return;
  const choices = found.map(({ address, name }) => `${address ?? ''} (${name})`);
  throw new Failure(
    'invalid-input',
    `clusters: "${unknown}" matches no cluster. The state has ${listOf(choices) || 'none'}. Give an address, a name or the cloud's own id, and check path and workspace.`,
  );
}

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

function discover(resources: readonly Resource[], platforms: readonly Platform[]): ClusterRef[] {
  return platforms
    .flatMap((platform) => platform.discover(resources))
    .sort((a, b) => (a.address ?? '').localeCompare(b.address ?? '', 'en', { numeric: true }));
}

function resolve(entry: string, found: ClusterRef[], platforms: readonly Platform[]): ClusterRef[] {
  const [located] = platforms.flatMap((platform) => platform.locate?.(entry) ?? []);
  if (located) return [found.find((cluster) => cluster.id === located.id) ?? located];
  return found.filter((cluster) => cluster.id === entry || names(entry, cluster));
}

/** An address also covers what is inside it: a module's resources, or a resource's instances. */
function names(entry: string, { address = '', name }: { address?: string; name: string }): boolean {
  return (
    name.toLowerCase() === entry.toLowerCase() ||
    address === entry ||
    address.startsWith(`${entry}.`) ||
    address.startsWith(`${entry}[`)
  );
}
