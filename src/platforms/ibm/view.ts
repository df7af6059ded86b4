import {
  isStaying,
  ONE_NODE,
  type NodesView,
  type PoolSettings,
  type Worker,
  type WorkerPool,
} from '../../rollout/model/cluster.js';
import { limitsOf } from './limits.js';
import type { IbmCluster, IbmPool, IbmWorker } from './replies.js';
import { resizingOf } from './resizing.js';
import { isPending, parseVersion } from './version.js';

const MINUTE = 60_000;
export const SYSTEM = 'operating system';

/** `comparesWithMaster` is for old providers, whose worker loop has another skip test. */
export function toView(
  cluster: IbmCluster,
  pools: readonly IbmPool[],
  workers: readonly IbmWorker[],
  comparesWithMaster: boolean,
): Omit<NodesView, 'master'> {
  const patchOf = (version: string) => version.split('_')[0];
  const units = workers
    .filter(({ lifecycle }) => lifecycle.actualState !== 'deleted')
    .map((worker): Worker => {
      const pool = pools.find(({ id }) => id === worker.poolID);
      const { actual, target } = worker.kubeVersion;
      const system = worker.lifecycle.actualOperatingSystem;
      return {
        id: worker.id,
        pool: pool?.poolName ?? (worker.poolName || '(none)'),
        zone: worker.location,
        nodes: ONE_NODE,
        condition: conditionOf(worker),
        detail: detailOf(worker),
        version: parseVersion(actual),
        offer: parseVersion(target),
        settings: settingsOf(system),
        cordon: isCordoned(worker) ? 'theirs' : undefined,
        isQueued: conditionOf(worker) === 'busy' && worker.lifecycle.actualState === 'deployed',
        providerWouldRoll: comparesWithMaster
          ? actual !== target || patchOf(actual) !== patchOf(cluster.masterKubeVersion)
          : actual !== target || system !== (pool?.operatingSystem ?? system),
        ...(cluster.isVpc && limitsOf(worker, pool, cluster, workers)),
      };
    });
  return {
    name: cluster.name,
    pools: pools.map((pool) => toPool(cluster, pool, units)),
    units,
    skew: cluster.runsOpenShift ? 1 : 2,
    strategy: 'nodes',
    buildSeparator: '_',
    howToAddRoom: 'With max-surge: 1, a new worker comes before the old one is drained.',
    substitutes: {
      'parallel-pools': 'max-unavailable sets how many workers go at once, in all pools.',
    },
    usual: { master: 30 * MINUTE, worker: (cluster.isVpc ? 15 : 25) * MINUTE },
  };
}

/** IBM spells one system both `RHEL_9_64` and `REDHAT_9_64`. */
export function canonicalSystem(name: string): string {
  return name.toUpperCase().replace(/^RHEL_/, 'REDHAT_');
}

function settingsOf(system: string): PoolSettings {
  return system ? { [SYSTEM]: canonicalSystem(system) } : {};
}

/** IBM may call a cordoned worker's health `warning`. Its exact words for that are not known. */
function isCordoned({ health }: IbmWorker): boolean {
  return /^(Ready, ?)?SchedulingDisabled$/i.test(health.message);
}

function toPool(cluster: IbmCluster, pool: IbmPool, units: readonly Worker[]): WorkerPool {
  const isGoing = pool.lifecycle?.desiredState === 'deleted';
  const own = units.filter((unit) => unit.pool === pool.poolName);
  const inZone = (zone: string) => own.filter((unit) => unit.zone === zone);
  const staying = (zone: string) => inZone(zone).filter(isStaying);
  // A zone's count is what it has, an old worker beside its successor included. An autoscaler sets
  // its own size.
  const sizeOf = ({ id, workerCount }: { id: string; workerCount: number }) => {
    if (pool.autoscaleEnabled) return workerCount;
    const leaving = inZone(id).length - staying(id).length;
    return workerCount - leaving > pool.workerCount ? workerCount : pool.workerCount;
  };
  const zones = isGoing ? [] : pool.zones;
  // Classic may leave this field out. Its upgrades delete no worker, so one that is missing was removed by hand.
  const unbalanced = zones.filter(
    ({ autobalanceEnabled }) => !(autobalanceEnabled ?? (cluster.isVpc || pool.autoscaleEnabled)),
  );
  return {
    name: pool.poolName,
    sizes: Object.fromEntries(zones.map((zone) => [zone.id, sizeOf(zone)])),
    vacancies: Object.fromEntries(
      unbalanced.map((zone) => [zone.id, Math.max(0, sizeOf(zone) - staying(zone.id).length)]),
    ),
    settings: settingsOf(pool.operatingSystem),
    resizing: isGoing ? undefined : resizingOf(pool, own),
    isAutoscaled: pool.autoscaleEnabled === true,
  };
}

function conditionOf(worker: IbmWorker): Worker['condition'] {
  const { lifecycle, kubeVersion, health } = worker;
  const { actualState, desiredState, pendingOperation } = lifecycle;
  if (desiredState === 'deleted' || actualState.startsWith('delet')) return 'leaving';
  if (actualState.endsWith('_failed')) return 'failed';
  // A worker in IBM's queue reads as healthy; only what it is meant to run has changed.
  const { actual, desired } = kubeVersion;
  const isQueued =
    pendingOperation !== '' || isPending(actual) || (desired !== '' && desired !== actual);
  if (actualState !== 'deployed' || isQueued) return 'busy';
  // IBM no longer monitors an unsupported version, so it may have nothing to say.
  const isServing = health.state === 'unsupported' && ['Ready', ''].includes(health.message);
  return health.state === 'normal' || isServing || isCordoned(worker) ? 'up' : 'sick';
}

function detailOf({ lifecycle, health }: IbmWorker): string {
  const words = [lifecycle.actualState, health.state, health.message, lifecycle.message];
  return [...new Set(words.filter(Boolean))].join(', ').replace(/\.$/, '');
}
