import type { KubeNode } from '../../rollout/model/kubernetes.js';
import { countOtherNodes, type Kind } from '../common/other-nodes.js';
import { GROUP_LABEL } from './group.js';

export const FARGATE: Kind = {
  kind: 'Fargate',
  followMaster: false,
  remedy: 'Restart the pods that run on them.',
};

const BY_COMPUTE_TYPE: Readonly<Record<string, Kind>> = {
  fargate: FARGATE,
  auto: { kind: 'Auto Mode', followMaster: true, remedy: 'EKS replaces them on its own schedule.' },
  hybrid: { kind: 'hybrid', followMaster: false, remedy: 'Upgrade them with nodeadm.' },
};

const KARPENTER: Kind = {
  kind: 'Karpenter',
  followMaster: true,
  remedy: 'Karpenter replaces them as they drift, unless their EC2NodeClass pins an AMI.',
};

const MANAGED_ELSEWHERE: Kind = {
  kind: 'separately managed',
  followMaster: false,
  remedy: 'Upgrade their groups where those are declared.',
};

const SELF_MANAGED: Kind = {
  kind: 'self-managed',
  followMaster: false,
  remedy: 'Give their Auto Scaling groups a newer AMI, and refresh the instances.',
};

/** Auto Mode's nodes have Karpenter's label too. */
function kindOf({ labels }: KubeNode): Kind {
  if (GROUP_LABEL in labels) return MANAGED_ELSEWHERE;
  const isKarpenters =
    'karpenter.sh/nodepool' in labels || 'karpenter.sh/provisioner-name' in labels;
  return (
    BY_COMPUTE_TYPE[labels['eks.amazonaws.com/compute-type'] ?? ''] ??
    (isKarpenters ? KARPENTER : SELF_MANAGED)
  );
}

/** Counts the nodes that are in none of these groups. */
export function findOtherNodes(nodes: readonly KubeNode[], groups: readonly string[]) {
  const others = nodes.filter(({ labels }) => !groups.includes(labels[GROUP_LABEL] ?? ''));
  return countOtherNodes(others, kindOf);
}
