import parseDuration from 'parse-duration';
import { z } from 'zod';
import type { ClusterRef, PoolSetting } from '../../rollout/model/cluster.js';
import type { Change, Intent, Plan } from '../../rollout/model/plan.js';
import {
  compareVersions,
  formatVersion,
  minorOf,
  minorsAhead,
  nextMinor,
  type Version,
} from '../../rollout/model/version.js';
import { edits, textOf } from '../common/values.js';
import type { ClusterApi } from './api.js';
import {
  belongsTo,
  CLASSIC_CLUSTER,
  classify,
  isPool,
  loopsAtAnyVersion,
  startsWorkerLoop,
  ZONE_ATTACHMENT,
} from './resources.js';
import { isOpenShift, parseVersion } from './version.js';
import { canonicalSystem, SYSTEM } from './view.js';

/**
 * Up to 1.26, the provider's loop compares each worker with the master, and from 1.28 with its
 * offer. 1.27 is unchecked, so it gets the stricter test.
 */
export function comparesWithMaster(plan: Plan): boolean {
  const version = parseVersion(plan.providers.ibm ?? '');
  return version !== undefined && compareVersions(version, [1, 28]) < 0;
}

const zoneBlocks = z.array(z.object({ name: z.string() })).catch([]);

function poolIntentOf(cluster: ClusterRef, plan: Plan): Intent {
  const own = plan.changes.filter(
    ({ address, after }) => address === cluster.address || belongsTo(after, cluster),
  );
  const pools = own.filter(
    (pool) =>
      isPool(pool) &&
      pool.action === 'update' &&
      edits(pool, 'operating_system') &&
      textOf(pool.after, 'operating_system'),
  );
  const zonesOf = ({ type, after }: Change) =>
    type === ZONE_ATTACHMENT
      ? [textOf(after, 'zone')]
      : zoneBlocks.parse(after.zones).map(({ name }) => name);
  return {
    clusterId: cluster.id,
    addresses: pools.map(({ address }) => address),
    zones: own.flatMap(zonesOf),
    settings: pools.map(({ before, after }) =>
      systemSetting(textOf(before, 'worker_pool_name'), textOf(after, 'operating_system')),
    ),
  };
}

export function systemSetting(pool: string, request: string): PoolSetting {
  return { pool, name: SYSTEM, value: canonicalSystem(request), request };
}

/** What the plan asks of a cluster and its pools. It connects only for a new `kube_version`. */
export async function toIntent(
  cluster: ClusterRef,
  plan: Plan,
  connect: () => ClusterApi,
): Promise<Intent> {
  const pools = poolIntentOf(cluster, plan);
  const change = plan.changes.find(({ address }) => address === cluster.address);
  if (!change || !classify(change)?.versioned) return pools;
  const wanted = edits(change, 'kube_version') ? textOf(change.after, 'kube_version') : '';
  const current = textOf(change.before, 'kube_version');
  const offered = wanted ? await connect().offeredMinors(current) : [];
  const parsed = parseVersion(wanted);
  const providerRolls = startsWorkerLoop(change);
  return {
    ...pools,
    addresses: [change.address, ...pools.addresses],
    master: parsed && minorOf(parsed),
    masterTimeout: masterTimeoutOf(change, wanted),
    providerRolls,
    // A loop that is still planned after the roll wants every worker on the newest patch.
    patches: loopsAtAnyVersion(change),
    refusal: wanted ? refuseVersion(change.address, current, wanted, offered) : undefined,
    warning:
      providerRolls && comparesWithMaster(plan)
        ? `IBM provider ${plan.providers.ibm ?? ''} compares workers with the master, so it replaces workers whose patch is ahead and then waits in vain. ${change.address} cannot be applied while any is. Use version 1.28 or later.`
        : undefined,
  };
}

const timeouts = z.object({ update: z.string() });

function masterTimeoutOf({ type, after }: Change, wanted: string): number {
  const isClassic = type === CLASSIC_CLUSTER;
  // The classic wait looks for the configured text in the live version, and may never find it.
  if (isClassic && !/^\d+\.\d+$/.test(wanted)) return Infinity;
  const configured = timeouts.safeParse(after.timeouts).data?.update;
  return parseDuration(configured ?? (isClassic ? '45m' : '60m')) ?? Infinity;
}

export function refuseVersion(
  address: string,
  current: string,
  wanted: string,
  offered: readonly Version[],
): string | undefined {
  const [from, to] = [parseVersion(current), parseVersion(wanted)];
  const subject = `kube_version "${wanted}" of ${address}`;
  if (!from || !to || isOpenShift(current) !== isOpenShift(wanted)) {
    const example = isOpenShift(current) ? '4.17_openshift' : '1.32';
    return `${subject} does not fit a cluster that runs ${current}. Write it like ${example}.`;
  }
  const isOffered = (minor: Version) => offered.some((other) => minorsAhead(other, minor) === 0);
  for (let hop = from; minorsAhead(to, hop) > 0;) {
    hop = nextMinor(hop);
    if (isOffered(hop)) continue;
    return `${subject} cannot be reached, as IBM does not offer ${formatVersion(hop)}. It offers ${offered.map((minor) => formatVersion(minor)).join(', ')}, and a master moves one minor at a time. Choose one of those.`;
  }
  return undefined;
}
