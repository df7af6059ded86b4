import { countBy } from 'es-toolkit';
import type { Worker } from '../../../model/cluster.js';
import { unitsDue } from '../../../model/goal.js';
import type { Pod } from '../../../model/kubernetes.js';
import { isPreparing } from '../../../model/upgrades.js';
import { needsEviction } from '../../../model/workload-lookup.js';
import { dropUpgrades } from '../../common/upgrades.js';
import type { NodesDraft } from '../worker/events.js';
import { DRAIN_TRIES } from '../worker/tasks.js';
import { Guards } from './guards.js';

/**
 * After a blocked drain, finds the workers that the same cause would block. They go last, and if no
 * other is left, the rollout stops without waiting for each of them in turn.
 */
export function blockLikewise(draft: NodesDraft): void {
  const { roll, workloads } = draft;
  if (!workloads) return;
  const guards = new Guards(draft, workloads);
  const records = Object.values(roll.blocked).filter(({ causes }) => causes?.length);
  const times = countBy(
    records.flatMap(({ causes = [] }) => causes),
    (name) => name,
  );
  // An operator's budget may hold one node and let go of the next, so one drain proves too little.
  const blocks = (pod: Pod) => {
    const guard = guards.of(pod);
    if (guard?.isStuck && records.length >= (guards.isBeyondHelp(pod) ? 1 : 2)) return true;
    return (times[guard?.name ?? pod.workload ?? ''] ?? 0) >= 2;
  };

  const hasLeft = ({ id }: Worker) =>
    roll.upgrades.some(
      ({ unit, stage }) => unit === id && ['ready', 'upgrade', 'delete'].includes(stage),
    );
  const due = unitsDue(draft).filter((worker) => !hasLeft(worker));
  const doomed = due.flatMap((worker) => {
    const pods = guards.lookup
      .podsOn(worker.node)
      .filter((pod) => needsEviction(pod) && blocks(pod));
    return pods[0] ? { worker, pod: pods[0] } : [];
  });
  if (doomed.length < 2) return;
  const isAll = doomed.length === due.length;
  for (const { worker, pod } of doomed) {
    const known = roll.blocked[worker.id];
    const guard = guards.of(pod);
    const cause = `It runs ${pod.name}, and ${guard?.name ?? pod.workload ?? ''} has blocked other drains.`;
    const why = known?.why ?? (guard?.isStuck ? guard.explain([pod]) : cause);
    const tries = isAll ? DRAIN_TRIES : Math.max(known?.tries ?? 0, 1);
    roll.blocked[worker.id] = { ...known, why, tries };
  }
  const ids = new Set(doomed.map(({ worker }) => worker.id));
  dropUpgrades(roll, (upgrade) => isAll && ids.has(upgrade.unit) && isPreparing(upgrade));
}
