import { countBy } from 'es-toolkit';
import type { Worker } from '../../../model/cluster.js';
import { unitsDue } from '../../../model/goal.js';
import { subjectOf } from '../../../model/groups.js';
import type { Pod } from '../../../model/kubernetes.js';
import { activeUpgrades } from '../../../model/status.js';
import { isPreparing } from '../../../model/upgrades.js';
import { needsEviction } from '../../../model/workload-lookup.js';
import { dropUpgrades } from '../../common/upgrades.js';
import type { NodesDraft, NodesScope } from '../worker/events.js';
import { DRAIN_TRIES } from '../worker/tasks.js';
import { Guards, type Guard } from './guards.js';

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

/**
 * A drain has had to give way for these budgets and workloads before. So a worker with pods of one
 * starts only if they could all go at once, or if nothing else is under way. The result takes each
 * worker that it admits into account for the next.
 */
export function admitContenders(scope: NodesScope): (worker: Worker) => boolean {
  const { roll, view, workloads } = scope;
  if (!roll.contended?.length || !workloads) return () => true;
  const guards = new Guards(scope, workloads);
  const taken = new Map<Guard, number>();
  const demandOf = ({ node }: Worker) => {
    const demand = new Map<Guard, number>();
    for (const pod of guards.lookup.podsOn(node)) {
      const guard = needsEviction(pod) && pod.goneBy === undefined && guards.of(pod);
      if (guard && roll.contended?.includes(guard.name))
        demand.set(guard, (demand.get(guard) ?? 0) + 1);
    }
    return [...demand];
  };
  const take = (worker: Worker) => {
    for (const [guard, pods] of demandOf(worker)) taken.set(guard, (taken.get(guard) ?? 0) + pods);
  };
  const active = activeUpgrades(roll);
  for (const worker of active.filter(isPreparing).flatMap((one) => subjectOf(one, view) ?? []))
    take(worker);

  let isIdle = active.length === 0;
  return (worker) => {
    const fits = ([guard, pods]: [Guard, number]) =>
      (taken.get(guard) ?? 0) + pods <= guard.allowance;
    if (!isIdle && !demandOf(worker).every(fits)) return false;
    isIdle = false;
    take(worker);
    return true;
  };
}
