import type { Worker } from '../../rollout/model/cluster.js';
import { perZone } from '../../rollout/model/text.js';
import type { IbmCluster, IbmPool, IbmWorker } from './replies.js';

/** Classic's are `mb4c`, `me4c`, `mg4c` and the like. `m3c` and VPC's `mx2` are virtual. */
export function isBareMetal(flavor: string): boolean {
  return /\bmetal\b|^m[a-z]\dc\./.test(flavor);
}

/** Why a VPC worker must not be replaced, or can take only a patch. */
export function limitsOf(
  worker: IbmWorker,
  pool: IbmPool | undefined,
  cluster: IbmCluster,
  workers: readonly IbmWorker[],
): Pick<Worker, 'obstacle' | 'patchesOnly'> {
  const subject = `${pool?.poolName ?? worker.poolName} of ${cluster.name}`;
  if (isBareMetal(worker.flavor)) {
    return {
      patchesOnly: `Pool ${subject} is bare metal, which a reload brings only to the latest patch. A new minor or operating system takes a replacement, which gives up the machine and its disks. Give the pool "skip: true" in pools, and replace its workers yourself once the master has moved.`,
    };
  }
  const zone = pool?.zones.find(({ id }) => id === worker.location);
  if (!pool || zone?.autobalanceEnabled !== false) return {};
  return {
    obstacle: `Auto-rebalancing is off for pool ${subject} in ${zone.id}, so IBM would delete a worker and create none. ${adviseRebalancing(pool, cluster, workers)} Then run the workflow again.`,
  };
}

/** A rebalance or a resize turns it on, and IBM takes neither for a pool that is autoscaled. */
function adviseRebalancing(pool: IbmPool, cluster: IbmCluster, workers: readonly IbmWorker[]) {
  const target = `--cluster ${cluster.id} --worker-pool ${pool.id}`;
  const countIn = (zone: string) =>
    workers.filter(({ poolID, location }) => poolID === pool.id && location === zone).length;
  // A rebalance would delete what an autoscaler has added, with nobody drained.
  const size = Math.max(pool.workerCount, ...pool.zones.map(({ id }) => countIn(id)));
  const command =
    pool.autoscaleEnabled && size > pool.workerCount
      ? `"ibmcloud ks worker-pool resize ${target} --size-per-zone ${size}", which gives it ${perZone(size)}`
      : `"ibmcloud ks worker-pool rebalance ${target}", which gives it ${perZone(pool.workerCount)}`;
  return pool.autoscaleEnabled
    ? `Take the pool out of workerPoolsConfig.json in the ConfigMap kube-system/iks-ca-configmap, run ${command}, and put it back.`
    : `Run ${command}.`;
}
