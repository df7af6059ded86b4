import type { Worker } from '../../../model/cluster.js';
import { subjectOf } from '../../../model/groups.js';
import { activeUpgrades } from '../../../model/status.js';
import { union } from '../../../model/text.js';
import { isPreparing } from '../../../model/upgrades.js';
import { needsEviction } from '../../../model/workload-lookup.js';
import type { NodesDraft, NodesScope } from '../worker/events.js';
import { Guards, type Guard } from './guards.js';

/**
 * A drain has had to give way for some budgets and workloads, or is expected to. So a worker with pods
 * of one starts only if they could all go at once, or if nothing else is under way. The result takes each
 * worker that it admits into account for the next.
 */
export function admitContenders(scope: NodesScope): (worker: Worker) => boolean {
  const { roll, view, workloads } = scope;
  const contended = new Set(roll.contended);
  const shortOfRoom = new Set<string | undefined>(roll.shortOfRoom);
  if (contended.size + shortOfRoom.size === 0 || !workloads) return () => true;
  const guards = new Guards(scope, workloads);
  const taken = new Map<Guard, number>();
  const demandOf = ({ node }: Worker) => {
    const demand = new Map<Guard, number>();
    for (const pod of guards.lookup.podsOn(node)) {
      const guard = needsEviction(pod) && pod.goneBy === undefined && guards.of(pod);
      if (guard && (contended.has(guard.name) || (guard.budget && shortOfRoom.has(pod.workload))))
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

export function expectContention({ roll, inspection }: NodesDraft): void {
  const names = inspection?.findings?.flatMap(({ lacksRoom, object }) => (lacksRoom ? object : []));
  if (names?.length) roll.shortOfRoom = union(roll.shortOfRoom, names);
}
