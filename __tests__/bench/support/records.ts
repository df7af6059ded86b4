// What the simulators saw of a rollout.
import { groupBy } from 'es-toolkit';
import { isServing } from '../../sim/ibm/fleet.js';
import { isMovable } from '../../sim/kubernetes/model/pods.js';
import { median } from './table.js';

/** How long each worker was out of service or being built, in the order in which they began. */
export function timeWorkers(model) {
  const workers = [];
  const open = new Map();
  model.observe((at) => {
    for (const slot of model.fleet.slots) {
      const record = open.get(slot);
      if (!record && !isServing(slot.worker)) {
        open.set(slot, workers[workers.push({ slot, zone: slot.zone, from: at }) - 1]);
      } else if (record && isServing(slot.worker)) {
        record.duration = at - record.from;
        open.delete(slot);
      }
    }
  });
  return workers;
}

/** By slot, the workload of each pod that had to leave it, in the order of the first cordons. */
export function notePlacement(model, kube) {
  const placement = new Map();
  kube.watchers.push(({ node, cordons }) => {
    const slot = cordons && model.worker(node.id).slot;
    if (!slot || placement.has(slot)) return;
    const pods = [...node.residents].filter(isMovable).map(({ workload }) => workload);
    placement.set(slot, pods);
  });
  return placement;
}

/** For each node, from the first list of its pods until the last of them had gone. */
export function drainTimesOf({ drains }) {
  // After a hand-over, a node's pods are listed again.
  return Object.values(groupBy(drains, ({ id }) => id)).flatMap((lists) => {
    const { endedAt } = lists.find((list) => list.endedAt) ?? {};
    return endedAt ? endedAt - lists[0].at : [];
  });
}

/** The Kubernetes calls from each poll of the cloud to the next. `polls` has their times. */
export function countCallsPerPoll({ calls }, polls) {
  const counts = polls.map(() => 0);
  let poll = 0;
  for (const { at } of calls) {
    while (at >= polls[poll + 1]) poll++;
    counts[poll]++;
  }
  return { usual: median(counts), most: Math.max(...counts) };
}
