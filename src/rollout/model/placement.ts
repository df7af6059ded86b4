import {
  NODE_NAME,
  type KubeNode,
  type Placement,
  type Pod,
  type Selector,
  type Taint,
} from './kubernetes.js';
import { matches, matchesNode } from './selectors.js';
import type { Lookup } from './workload-lookup.js';

const HOSTNAME = 'kubernetes.io/hostname';

/** Kubernetes sets and removes this one with the cordon. */
const CORDON_TAINT = 'node.kubernetes.io/unschedulable';

/**
 * The nodes that stay when some are `gone`, and the room that they have. It follows the scheduler's
 * hard rules, apart from pod affinity, topology spread, host ports and preemption.
 */
export class RemainingNodes {
  private readonly nodes: readonly KubeNode[];
  private readonly placed = new Map<KubeNode, Pod[]>();
  private readonly used = new Map<KubeNode, Record<string, number>>();
  private next = 0;

  constructor(
    private readonly lookup: Lookup,
    gone: ReadonlySet<string>,
  ) {
    this.nodes = lookup.read.nodes.filter(
      ({ name, isReady, isSchedulable }) => isReady && isSchedulable && !gone.has(name),
    );
  }

  /** Whether any of them could take the pod if it were empty. */
  admit(pod: Pod, volumes: readonly (readonly Selector[])[] = []): boolean {
    return this.nodes.some((node) => admits(node, pod.placement, volumes));
  }

  /** Takes room for the pod, if there is any. Each search goes on where the last one ended. */
  place(pod: Pod, volumes: readonly (readonly Selector[])[] = []): boolean {
    for (let tried = 0; tried < this.nodes.length; tried++) {
      const node = this.nodes[this.next++ % this.nodes.length];
      if (!node || !admits(node, pod.placement, volumes)) continue;
      if (!this.hasRoom(node, pod) || this.hasRival(node, pod)) continue;
      addRequests(this.usedOn(node), pod);
      this.podsOn(node).push(pod);
      return true;
    }
    return false;
  }

  private hasRoom(node: KubeNode, { placement }: Pod): boolean {
    const used = this.usedOn(node);
    // Sums of thousandths of a core are not exact.
    return Object.entries(placement.requests).every(
      ([name, amount]) => (used[name] ?? 0) + amount <= (node.allocatable[name] ?? 0) + 1e-6,
    );
  }

  private hasRival(node: KubeNode, { placement, namespace }: Pod): boolean {
    return placement.antiAffinity.some(({ selector, topologyKey: key }) => {
      const isRival = (pod: Pod) => pod.namespace === namespace && matches(selector, pod.labels);
      const isNear = ({ labels }: KubeNode) => key in labels && labels[key] === node.labels[key];
      const near = key === HOSTNAME ? [node] : this.nodes.filter(isNear);
      return near.some((other) => this.podsOn(other).some(isRival));
    });
  }

  private podsOn(node: KubeNode): Pod[] {
    const pods =
      this.placed.get(node) ?? this.lookup.podsOn(node.name).filter((pod) => !pod.isFinished);
    this.placed.set(node, pods);
    return pods;
  }

  private usedOn(node: KubeNode): Record<string, number> {
    const used = this.used.get(node) ?? this.podsOn(node).reduce(addRequests, {});
    this.used.set(node, used);
    return used;
  }
}

function addRequests(used: Record<string, number>, { placement }: Pod) {
  for (const [name, amount] of Object.entries(placement.requests))
    used[name] = (used[name] ?? 0) + amount;
  return used;
}

function admits(node: KubeNode, placement: Placement, volumes: readonly (readonly Selector[])[]) {
  return (
    [placement.nodeSelectors, ...volumes].every((selectors) => matchesNode(selectors, node)) &&
    node.taints.every(
      (taint) =>
        taint.effect === 'PreferNoSchedule' ||
        taint.key === CORDON_TAINT ||
        tolerates(placement, taint),
    )
  );
}

function tolerates({ tolerations }: Placement, taint: Taint): boolean {
  return tolerations.some(
    ({ key, operator, value = '', effect }) =>
      (!key || key === taint.key) &&
      (!effect || effect === taint.effect) &&
      (operator === 'Exists' || value === (taint.value ?? '')),
  );
}

/** Whether a pod like this could run on that node, leaving aside that it may name its own. */
export function wouldRunOn(node: KubeNode, { placement }: Pod): boolean {
  const nodeSelectors = placement.nodeSelectors.map((terms) =>
    terms.filter(({ key }) => key !== NODE_NAME && key !== HOSTNAME),
  );
  return admits(node, { ...placement, nodeSelectors }, []);
}
