import {
  CRASH_LOOP_RESET,
  type Controller,
  type KubeNode,
  type ListedPod,
  type Pod,
  type PodDisruptionBudget,
  type Workloads,
} from './kubernetes.js';
import { matches } from './selectors.js';

/** A controller with its pods, the terminating ones among them. */
export interface Workload {
  readonly name: string;
  readonly pods: Pod[];
  readonly isDaemonSet: boolean;
  /** Its own object was read. Otherwise it is taken to want as many pods as it has. */
  readonly isDeclared: boolean;
  readonly isRollingOut: boolean;
  readonly isStalled: boolean;
  readonly mostUnavailable: number;
  replicas: number;
  serving: number;
  lackingRoom: number;
}

/** A read never changes, and is looked into many times. */
const lookups = new WeakMap<Workloads, Lookup>();

export function lookUp(read: Workloads): Lookup {
  const lookup = lookups.get(read) ?? new Lookup(read);
  lookups.set(read, lookup);
  return lookup;
}

export class Lookup {
  readonly nodes: ReadonlyMap<string | undefined, KubeNode>;
  readonly workloads = new Map<string | undefined, Workload>();
  /** The workloads that may have fewer pods serving than they want. */
  readonly short: readonly Workload[];
  readonly daemonSets: readonly Workload[];
  private readonly notServing: Pod[] = [];
  // Most reads are only checked for workloads that are short, so the rest is built when first needed.
  private podsByNode?: Map<string | undefined, Pod[]>;
  private podsByName?: Map<string, Pod>;
  private readonly budgetsByPod = new Map<Pod, PodDisruptionBudget[]>();
  /** By the first label that each demands, since a namespace may have hundreds. */
  private readonly budgets = new Map<string, PodDisruptionBudget[]>();
  private down?: Map<PodDisruptionBudget, Pod[]>;

  constructor(readonly read: Workloads) {
    this.nodes = new Map(read.nodes.map((node) => [node.name, node]));
    for (const controller of read.controllers ?? []) this.addWorkload(controller.name, controller);
    for (const pod of read.pods) {
      if (pod.isFinished) continue;
      const isServing = this.isServing(pod);
      if (!isServing) this.notServing.push(pod);
      if (!pod.workload) continue;
      const workload = this.workloads.get(pod.workload) ?? this.addWorkload(pod.workload);
      workload.pods.push(pod);
      if (isServing) workload.serving++;
      if (pod.goneBy !== undefined) continue;
      if (pod.lacksRoom) workload.lackingRoom++;
      if (!workload.isDeclared) workload.replicas++;
    }
    const all = [...this.workloads.values()];
    this.short = all.filter((one) => !one.isDeclared || one.serving < one.replicas);
    this.daemonSets = all.filter(({ isDaemonSet }) => isDaemonSet);
    for (const budget of read.budgets ?? []) {
      const { key = '', values = [''] } =
        budget.selector?.find(({ operator }) => operator === 'In') ?? {};
      for (const value of new Set(values))
        append(this.budgets, `${budget.namespace} ${key}=${value}`, budget);
    }
  }

  podsOn(node: string | undefined): readonly Pod[] {
    if (!this.podsByNode) {
      this.podsByNode = new Map();
      for (const pod of this.read.pods) append(this.podsByNode, pod.node, pod);
    }
    return (node && this.podsByNode.get(node)) || [];
  }

  podNamed(name: string): Pod | undefined {
    if (!this.podsByName) {
      this.podsByName = new Map();
      for (const pod of this.read.pods) this.podsByName.set(pod.name, pod);
    }
    return this.podsByName.get(name);
  }

  /** A pod reads as ready for a while after its node has died, and between two crashes. */
  isServing(pod: Pod): boolean {
    const isOnLiveNode = this.nodes.get(pod.node)?.isReady === true;
    return pod.isReady && pod.goneBy === undefined && isOnLiveNode && !this.isCrashLooping(pod);
  }

  /** The new pod of a crash loop reads as ready until its first crash. */
  hasLasted(pod: Pod): boolean {
    return this.isServing(pod) && this.read.at - pod.changedAt >= CRASH_LOOP_RESET;
  }

  isCrashLooping({ waitingReason, restartedAt = -Infinity }: Pod): boolean {
    return waitingReason === 'CrashLoopBackOff' || this.read.at - restartedAt < CRASH_LOOP_RESET;
  }

  budgetsOf(pod: Pod): PodDisruptionBudget[] {
    const { namespace, labels } = pod;
    const known = this.budgets.size === 0 ? [] : this.budgetsByPod.get(pod);
    if (known) return known;
    const budgets = [['', ''], ...Object.entries(labels)]
      .flatMap(([key, value]) => this.budgets.get(`${namespace} ${key}=${value}`) ?? [])
      .filter(({ selector }) => selector && matches(selector, labels));
    this.budgetsByPod.set(pod, budgets);
    return budgets;
  }

  /** The pods that a budget selects, and that do not serve. */
  downUnder(budget: PodDisruptionBudget): readonly Pod[] {
    if (!this.down) {
      this.down = new Map();
      for (const pod of this.notServing)
        for (const own of this.budgetsOf(pod)) append(this.down, own, pod);
    }
    return this.down.get(budget) ?? [];
  }

  private addWorkload(name: string, controller?: Controller): Workload {
    const workload = withoutPods(name, controller);
    this.workloads.set(name, workload);
    return workload;
  }
}

export function withoutPods(name: string, controller?: Controller): Workload {
  return {
    name,
    pods: [],
    isDaemonSet: name.startsWith('DaemonSet '),
    isDeclared: controller !== undefined,
    isRollingOut: controller?.isRollingOut ?? false,
    isStalled: controller?.isStalled ?? false,
    mostUnavailable: controller?.mostUnavailable ?? 0,
    replicas: controller?.replicas ?? 0,
    serving: 0,
    lackingRoom: 0,
  };
}

/** How many of its replicas a workload can lose without users noticing. */
export function quarterOf(replicas: number): number {
  return Math.max(1, Math.floor(replicas / 4));
}

export function describePod({ name, node, lacksRoom, waitingReason }: Pod): string {
  if (lacksRoom) return `no node has room for ${name}`;
  return `${name} is ${waitingReason ? `in ${waitingReason}` : 'not ready'}${node ? ` on node ${node}` : ''}`;
}

/** As for `kubectl drain`, a finished pod goes whoever owns it. */
export function needsEviction({ isMirror, isFinished, controller, isOrphan }: ListedPod): boolean {
  return !isMirror && (isFinished || controller?.kind !== 'DaemonSet' || isOrphan === true);
}

function append<K, V>(lists: Map<K, V[]>, key: K, value: V): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}
