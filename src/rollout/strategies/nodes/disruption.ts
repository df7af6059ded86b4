import { groupBy } from 'es-toolkit';
import type { Disruption, Worker } from '../../model/cluster.js';
import { isBehind } from '../../model/goal.js';
import { poolPolicy } from '../../model/policy.js';
import { headroomOf } from './budget.js';
import { usesSurge } from './surge/pools.js';
import type { NodesScope } from './worker/events.js';

/** The windows are as wide as `max-unavailable` lets them be. */
export function disruptionOfWorkers(scope: NodesScope): Disruption {
  const { view, policy } = scope;
  const { limit, pools } = headroomOf(scope);
  const surging = view.pools.filter(({ name }) => usesSurge(name, scope)).map(({ name }) => name);
  const surges = ({ pool }: Worker) => surging.includes(pool);
  const behind = view.units.filter((worker) => isBehind(worker, scope));
  const turns = groupBy(
    behind,
    (worker) => `${String(surges(worker))} ${policy.oneZoneAtATime ? worker.zone : ''}`,
  );
  const windows = Object.values(turns).flatMap((workers) => {
    const own: Worker[][] = [];
    for (const worker of workers) {
      const poolLimit = pools.get(worker.pool)?.limit ?? 1;
      const hasRoom = (window: readonly Worker[]) =>
        window.length < limit &&
        window.filter(({ pool }) => pool === worker.pool).length < poolLimit;
      const window = own.find((one) => surges(worker) || hasRoom(one));
      if (window) window.push(worker);
      else own.push([worker]);
    }
    return own;
  });
  const nodesOf = (workers: readonly Worker[]) => workers.flatMap(({ node }) => node ?? []);
  return {
    drainer: policy.drain === 'off' ? 'none' : policy.drain,
    caresForWorkloads: policy.drain !== 'off' && policy.waitForWorkloads,
    isPrepared: behind.some(({ pool }) => poolPolicy(policy, pool).hooks['before-worker']),
    windows: windows.map(nodesOf),
    replacedFirst: nodesOf(behind.filter(surges)),
  };
}
