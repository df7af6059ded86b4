import type { ClusterRef } from '../cluster.js';
import type { Policy } from '../policy.js';
import type { Ports } from '../ports.js';
import { isNoise } from './noise.js';
import type { Change, IgnoredEdit, Plan, Review } from './plan.js';
import { checkSelection, selectClusters } from './selection.js';

/** Plans, and gathers all that is needed to judge the plan without further effects. */
export async function reviewPlan(
  isFirst: boolean,
  policy: Policy,
  ports: Ports,
  signal: AbortSignal,
): Promise<{ review: Review; clusters: ClusterRef[] }> {
  const { terraform, platforms } = ports;
  const classify = (change: Change) => platforms.flatMap((p) => p.classify(change) ?? [])[0];

  const plan = await terraform.plan(undefined, signal);
  const changes = plan.changes.map((change) => {
    const traits = classify(change);
    return { ...change, traits, noise: isNoise(change, traits, policy.ignoreDiffs) };
  });
  if (isFirst) checkSelection(plan.resources, changes, policy.clusters, platforms);
  const clusters = selectClusters(plan.resources, policy.clusters, platforms);
  const intents = (await Promise.all(platforms.map((p) => p.interpret(plan, signal)))).flat();

  const holdable = intents.flatMap((intent) => intent.addresses);
  const changed = changes.filter(({ type }) => type !== 'output').map(({ address }) => address);
  const review: Review = {
    plan,
    changes,
    intents,
    digest: terraform.digest(changes.filter((change) => !change.noise)),
    dependents:
      holdable.length > 0 && changed.length > 1
        ? await terraform.findDependents(holdable, changed, signal)
        : new Map(),
    stateIsBehind: plan.drift.some((change) => classify(change)?.versioned),
    ignoredEdits: isFirst ? await findIgnoredEdits(clusters, plan, ports, signal) : [],
  };
  return { review, clusters };
}

async function findIgnoredEdits(
  clusters: readonly ClusterRef[],
  plan: Plan,
  { terraform, platforms }: Ports,
  signal: AbortSignal,
): Promise<IgnoredEdit[]> {
  const going = plan.changes.filter(({ action }) => action === 'replace' || action === 'delete');
  const addresses = clusters
    .flatMap((cluster) => cluster.address ?? [])
    .filter((address) => !going.some((change) => change.address === address));
  if (addresses.length === 0) return [];

  const edits: IgnoredEdit[] = [];
  for (const configured of await terraform.readConfigured(addresses, signal)) {
    const cluster = clusters.find(({ address }) => address === configured.address);
    const platform = platforms.find(({ name }) => name === cluster?.platform);
    if (!cluster || !platform) continue;
    edits.push(...(await platform.findIgnoredEdits(cluster, configured, plan, signal)));
  }
  return edits;
}

export function describeIgnoredEdit(edit: IgnoredEdit): string {
  return `Terraform ignores an edit to ${edit.address}: ${edit.attribute} is configured as ${edit.configured}, but the cluster has ${edit.live}. ${edit.remedy}`;
}
