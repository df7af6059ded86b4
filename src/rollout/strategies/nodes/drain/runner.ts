import { listOfDrain } from '../../../model/drains.js';
import { RemainingNodes } from '../../../model/placement.js';
import { lookUp } from '../../../model/workload-lookup.js';
import type { DrainSteps } from '../../common/strategy.js';
import type { NodesEvent, NodesScope } from '../worker/events.js';
import type { Drain } from './plan.js';

/** Idle runners may be waiting on the node already, and each hand-over uses up one. */
const MOST_HANDOVERS = 5;

/** The node is cordoned, so the pod of the next run's runner goes to another. */
export function leaveRunnersNode(
  { upgrade, node, runner }: Drain,
  scope: NodesScope,
): DrainSteps<NodesEvent> {
  const { roll, workloads } = scope;
  if (!runner || !workloads) return {};
  const { unit } = upgrade;
  const { at: listedAt = 0 } = listOfDrain(upgrade, scope) ?? {};
  const last = roll.runnerLeft;
  const subject = `This job runs in the pod ${runner.name} on node ${node}`;
  if (last?.pod === runner.uid && last.at >= listedAt)
    return { handOver: `${subject}, which is to be drained next.` };

  const times = last?.node === node ? last.times + 1 : 1;
  const hasStayed = last?.pod === runner.uid || times > MOST_HANDOVERS;
  if (!hasStayed && new RemainingNodes(lookUp(workloads), new Set([node])).place(runner))
    return { events: [{ kind: 'leave-node', pod: runner.uid, node, times }] };
  const cause = hasStayed ? 'as the run before it did' : 'and no other node has room for a runner';
  const fault = `${subject}, ${cause}. The drain would end the job. Give runners another node, or use one outside the cluster.`;
  return { events: [{ kind: 'drain-ended', unit, fault }] };
}
