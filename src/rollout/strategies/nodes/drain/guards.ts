import { groupBy } from 'es-toolkit';
import {
  explainBudget,
  hasOperator,
  mayGoUnready,
  namesOf,
  sparesNoPod,
  withRemedy,
} from '../../../model/disruption-budgets.js';
import type { EvictionTry } from '../../../model/drains.js';
import type { Pod, PodDisruptionBudget, Workloads } from '../../../model/kubernetes.js';
import { isOut } from '../../../model/upgrades.js';
import { expectedOf, requiredOf } from '../../../model/workload-baseline.js';
import { describeShortfall } from '../../../model/workload-health.js';
import { lookUp, quarterOf, type Lookup, type Workload } from '../../../model/workload-lookup.js';
import type { NodesScope } from '../worker/events.js';
import { fitsNoUpgradedNode } from './canary.js';

/** What paces the eviction of some pods: their disruption budget, or else the action's own care. */
export interface Guard {
  /** Such as `PodDisruptionBudget default/db` or `Deployment default/web`. */
  readonly name: string;
  readonly budget?: PodDisruptionBudget;
  /** How many of its ready pods may go now. */
  readonly allowance: number;
  /** One of its pods has found no node. */
  readonly lacksRoom: boolean;
  /** It allows nothing, and no pod of it is on its way to being ready. */
  readonly isStuck: boolean;
  readonly explain: (held: readonly Pod[]) => string;
}

/** The guards of one read. Each is worked out once, when a pod of it is first looked at. */
export class Guards {
  readonly lookup: Lookup;
  private readonly known = new Map<string, Guard>();
  private accepted?: Map<string | undefined, EvictionTry[]>;

  constructor(
    private readonly scope: NodesScope,
    read: Workloads,
  ) {
    this.lookup = lookUp(read);
  }

  /** The API server lets a pod that is not running go, whatever its budget says. */
  of(pod: Pod): Guard | undefined {
    if (pod.isFinished || pod.isPending) return undefined;
    const [budget] = this.lookup.budgetsOf(pod);
    if (budget) return this.once(`PodDisruptionBudget ${budget.name}`, () => this.ofBudget(budget));
    const workload = this.lookup.workloads.get(pod.workload);
    const isCaredFor = this.scope.policy.waitForWorkloads && this.lookup.read.controllers;
    if (!workload || !isCaredFor || !this.lookup.isServing(pod)) return undefined;
    return this.once(workload.name, () => this.ofWorkload(workload));
  }

  /** A person is needed for such a pod, as far as anything in the cluster shows. */
  isBeyondHelp(pod: Pod): boolean {
    const { budget, isStuck } = this.of(pod) ?? {};
    return (
      budget !== undefined &&
      isStuck === true &&
      !hasOperator(pod, budget) &&
      !mayGoUnready(pod, budget)
    );
  }

  private once(name: string, make: () => Omit<Guard, 'name'>): Guard {
    const guard = this.known.get(name) ?? { name, ...make() };
    this.known.set(name, guard);
    return guard;
  }

  private ofBudget(budget: PodDisruptionBudget): Omit<Guard, 'name'> {
    const { lookup, scope } = this;
    const allowance = budget.disruptionsAllowed;
    const down = allowance > 0 ? [] : lookup.downUnder(budget);
    const isLost = (pod: Pod) =>
      pod.goneBy === undefined &&
      (lookup.isCrashLooping(pod) ||
        (scope.now - pod.changedAt > scope.policy.drainTimeout && !this.isOurDoing(pod)));
    return {
      budget,
      allowance,
      lacksRoom: down.some(({ lacksRoom }) => lacksRoom),
      isStuck: allowance === 0 && (sparesNoPod(budget) || (down.length > 0 && down.every(isLost))),
      explain: (held) => withRemedy(explainBudget(budget, held, lookup, scope.view.howToAddRoom)),
    };
  }

  /** A quarter of the replicas may be down, and at least one. */
  private ofWorkload(workload: Workload): Omit<Guard, 'name'> {
    const { roll, policy, drains, now } = this.scope;
    const known = roll.workloads?.[workload.name];
    // A read may lag behind an eviction.
    const isTaken = (pod: Pod) =>
      drains.tries.get(pod.uid)?.answer === 'accepted' && this.lookup.isServing(pod);
    const serving = workload.serving - workload.pods.filter(isTaken).length;
    const expected = expectedOf(workload, known, this.lookup);
    const required = requiredOf(workload, expected, known);
    const replicas = workload.isDeclared
      ? workload.replicas
      : Math.max(workload.replicas, expected);
    // Its own rollout, or an earlier fault, hides what ours has done. Each eviction then counts for a while.
    const isObscured = workload.isRollingOut || expected === 0;
    const recent = isObscured
      ? this.acceptedOf(workload).filter(({ at }) => now - at < policy.settleTime)
      : [];
    const down = Math.max(0, required - serving, Math.min(recent.length, replicas - serving));
    // A pod that only lacks room may be waiting for the very worker that is being drained.
    const unplaced = Math.min(down, Math.max(0, workload.lackingRoom - (known?.lackingRoom ?? 0)));
    const isShutOut = unplaced > 0 && fitsNoUpgradedNode(workload.pods, this.lookup, this.scope);
    const roomless = isShutOut ? 0 : unplaced;
    const quarter = quarterOf(replicas) - (down - roomless);
    const mayTakeLast = roomless === 0 || this.isOneWorkerOut();
    const lacksRoom = !mayTakeLast && serving - 1 < quarter;
    const shortfall = () => describeShortfall(workload, serving + down, this.lookup);
    return {
      allowance: Math.max(0, lacksRoom ? serving - 1 : quarter),
      lacksRoom,
      isStuck: false,
      explain: (held) =>
        isShutOut
          ? `${shortfall()}. The upgraded nodes of its pool lack a label that it selects, or have a taint that it does not tolerate, so ${namesOf(held)} must stay. Give the pool that label, or change the workload.`
          : down > 0
            ? `${shortfall()} and has no disruption budget, so the eviction of ${namesOf(held)} waits until it has recovered.`
            : `${workload.name} has no disruption budget, so the eviction of ${namesOf(held)} waits until its other pods have moved.`,
    };
  }

  /** The pod takes the place of one that a drain has evicted. */
  private isOurDoing(pod: Pod): boolean {
    const workload = this.lookup.workloads.get(pod.workload);
    if (!workload) return false;
    const { ready = 0, isDisturbed } = this.scope.roll.workloads?.[workload.name] ?? {};
    return isDisturbed ? workload.serving < ready : this.acceptedOf(workload).length > 0;
  }

  /** Then no other worker is coming back to make room. One that a surge retires never does. */
  private isOneWorkerOut(): boolean {
    const [only, ...others] = this.scope.roll.upgrades.filter(isOut);
    return only?.kind === 'node' && others.length === 0;
  }

  private acceptedOf({ name }: Workload): EvictionTry[] {
    if (!this.accepted) {
      const all = [...this.scope.drains.tries.values()].filter(
        ({ answer }) => answer === 'accepted',
      );
      this.accepted = new Map(Object.entries(groupBy(all, ({ workload }) => workload ?? '')));
    }
    return this.accepted.get(name) ?? [];
  }
}
