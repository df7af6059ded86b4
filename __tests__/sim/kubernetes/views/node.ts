import { allTaintsOf } from '../model/nodes.js';
import { metadataOf, timestamp, truth, unlessEmpty } from './metadata.js';

/** The reason for which each is false, and true. */
const REASONS = {
  NetworkUnavailable: ['RouteCreated', 'NoRouteCreated'],
  MemoryPressure: ['KubeletHasSufficientMemory', 'KubeletHasInsufficientMemory'],
  DiskPressure: ['KubeletHasNoDiskPressure', 'KubeletHasDiskPressure'],
  PIDPressure: ['KubeletHasSufficientPID', 'KubeletHasInsufficientPID'],
};

function conditionsOf({ faults, ready, readyChangedAt }) {
  const conditions = Object.entries(REASONS).map(([type, reasons]) => {
    const has = faults.includes(type);
    return { type, status: truth(has), reason: reasons[Number(has)] };
  });
  conditions.push({
    type: 'Ready',
    status: truth(ready),
    lastTransitionTime: timestamp(readyChangedAt),
    reason: ready ? 'KubeletReady' : 'KubeletNotReady',
  });
  if (!faults.includes('Unknown')) return conditions;
  // All but the network's come from the kubelet.
  const unknown = { status: 'Unknown', reason: 'NodeStatusUnknown' };
  return conditions.map((it) => (it.type === 'NetworkUnavailable' ? it : { ...it, ...unknown }));
}

export const cpuQuantity = (millicores) =>
  millicores % 1000 === 0 ? String(millicores / 1000) : `${millicores}m`;

export function nodeView(node) {
  const { labels, annotations, providerID, cordon, kubeletVersion, room } = node;
  const cpu = cpuQuantity(Math.round(room.cpu * 1000));
  return {
    metadata: {
      ...metadataOf({ ...node, generation: undefined }),
      labels,
      annotations: unlessEmpty(annotations),
    },
    spec: { providerID, unschedulable: cordon && true, taints: unlessEmpty(allTaintsOf(node)) },
    status: {
      allocatable: { cpu, memory: '16Gi', pods: String(room.pods) },
      conditions: conditionsOf(node),
      nodeInfo: { kubeletVersion },
    },
  };
}
