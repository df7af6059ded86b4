import {
  CRASH_LOOP_RESET,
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
  /** The workloads with fewer pods serving than they want. */
  readonly short: readonly Workload[];
  private readonly podsByNode = new Map<string | undefined, Pod[]>();
  /** By the first label that each demands, since a namespace may have hundreds. */
  private readonly budgets = new Map<string, PodDisruptionBudget[]>();
  private down?: Map<PodDisruptionBudget, Pod[]>;

  constructor(readonly read: Workloads) {
    this.nodes = new Map(read.nodes.map((node) => [node.name, node]));
    for (const controller of read.controllers ?? [])
      this.workloads.set(controller.name, {
        ...newWorkload(controller.name),
        ...controller,
        isDeclared: true,
      });
    for (const pod of read.pods) {
      append(this.podsByNode, pod.node, pod);
      if (!pod.workload || pod.isFinished) continue;
      const workload = this.workloads.get(pod.workload) ?? newWorkload(pod.workload);
      this.workloads.set(pod.workload, workload);
      workload.pods.push(pod);
      if (this.isServing(pod)) workload.serving++;
      if (pod.goneBy !== undefined) continue;
      if (pod.lacksRoom) workload.lackingRoom++;
      if (!workload.isDeclared) workload.replicas++;
    }
    this.short = [...this.workloads.values()].filter((one) => one.serving < one.replicas);
    for (const budget of read.budgets ?? []) {
      const { key = '', values = [''] } =
        budget.selector?.find(({ operator }) => operator === 'In') ?? {};
      for (const value of new Set(values))
        append(this.budgets, `${budget.namespace} ${key}=${value}`, budget);
    }
  }

  podsOn(node: string | undefined): readonly Pod[] {
    return (node && this.podsByNode.get(node)) || [];
  }

  /** A pod reads as ready for a while after its node has died, and between two crashes. */
  isServing(pod: Pod): boolean {
    const isOnLiveNode = this.nodes.get(pod.node)?.isReady === true;
    return pod.isReady && pod.goneBy === undefined && isOnLiveNode && !this.isCrashLooping(pod);
  }

  isCrashLooping({ waitingReason, restartedAt = -Infinity }: Pod): boolean {
    return waitingReason === 'CrashLoopBackOff' || this.read.at - restartedAt < CRASH_LOOP_RESET;
  }

  budgetsOf({ namespace, labels }: Pod): PodDisruptionBudget[] {
    if (this.budgets.size === 0) return [];
    return [['', ''], ...Object.entries(labels)]
      .flatMap(([key, value]) => this.budgets.get(`${namespace} ${key}=${value}`) ?? [])
      .filter(({ selector }) => selector && matches(selector, labels));
  }

  /** The pods that a budget selects, and that do not serve. */
  downUnder(budget: PodDisruptionBudget): readonly Pod[] {
    if (!this.down) {
      this.down = new Map();
      for (const pod of this.read.pods.filter((one) => !one.isFinished && !this.isServing(one)))
        for (const own of this.budgetsOf(pod)) append(this.down, own, pod);
    }
    return this.down.get(budget) ?? [];
  }
}

/** As for `kubectl drain`, a finished pod goes whoever owns it. */
export function needsEviction({ isMirror, isFinished, controller, isOrphan }: ListedPod): boolean {
  return !isMirror && (isFinished || controller?.kind !== 'DaemonSet' || isOrphan === true);
}

function newWorkload(name: string): Workload {
  const counts = { replicas: 0, serving: 0, lackingRoom: 0 };
  const isDaemonSet = name.startsWith('DaemonSet ');
  return { ...counts, name, isDaemonSet, pods: [], isDeclared: false, isRollingOut: false };
}

function append<K, V>(lists: Map<K, V[]>, key: K, value: V): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}
