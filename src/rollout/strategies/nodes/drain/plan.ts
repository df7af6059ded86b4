import { groupBy, sortBy } from 'es-toolkit';
import { mayGoUnready, namesOf } from '../../../model/disruption-budgets.js';
import { listOfDrain, type Eviction } from '../../../model/drains.js';
import type { Pod } from '../../../model/kubernetes.js';
import { waitsOf } from '../../../model/policy.js';
import type { Upgrade } from '../../../model/upgrades.js';
import type { NodesScope } from '../worker/events.js';
import { findTrial, firstForTrial } from './canary.js';
import { Guards, type Guard } from './guards.js';
import { findRefusal, podsLeft } from './pods.js';

// All drains of a cluster are planned together, in the order in which they began. An earlier one gets
// every eviction that it can use before a later one gets any, so two never hold each other's share.

/** Evictions that a budget will refuse are tried too, as an operator may wait for that. */
const MOST_PROBES = 10;

/** Why some pods of a node are not evicted now. */
export interface Hold {
  /** A budget or a workload, as the guard names it. */
  readonly name: string;
  /** `care` is the action's own doing. */
  readonly by: 'budget' | 'care' | 'server' | 'outage';
  readonly lacksRoom: boolean;
  readonly isStuck: boolean;
  readonly needsPerson: boolean;
  /** Those of the pods that it holds. Absent if it waits for all workloads. */
  readonly workloads?: readonly (string | undefined)[];
  readonly explain: () => string;
}

export interface Drain {
  readonly upgrade: Upgrade;
  readonly node: string;
  readonly isEmpty: boolean;
  readonly terminating: readonly Pod[];
  readonly holds: readonly Hold[];
  readonly refusal?: string;
  /** The pod in which this job runs is on the node, so nothing is evicted. */
  readonly runner?: Pod;
}

interface Plan {
  readonly drains: readonly Drain[];
  readonly evictions: readonly Eviction[];
}

/** Several rules ask for it in one decision. */
const plans = new WeakMap<NodesScope['roll']['upgrades'], { key: unknown[]; plan: Plan }>();

export function planDrains(scope: NodesScope): Plan {
  const { roll, workloads, drains, now } = scope;
  const draining = roll.upgrades.filter((upgrade) => listOfDrain(upgrade, scope));
  if (draining.length === 0 || !workloads)
    return { drains: draining.map((upgrade) => unreadDrain(upgrade, scope)), evictions: [] };
  const key = [workloads, drains, now, ...roll.upgrades];
  const known = plans.get(roll.upgrades);
  if (known?.key.length === key.length && known.key.every((part, index) => part === key[index]))
    return known.plan;
  const planner = new Planner(scope, new Guards(scope, workloads));
  const plan = { drains: draining.map((one) => planner.plan(one)), evictions: planner.evictions() };
  plans.set(roll.upgrades, { key, plan });
  return plan;
}

class Planner {
  private readonly granted: Eviction[] = [];
  private readonly probes: Eviction[] = [];
  private readonly taken = new Map<Guard, number>();
  private readonly trial;

  constructor(
    private readonly scope: NodesScope,
    private readonly guards: Guards,
  ) {
    this.trial = findTrial(guards.lookup, scope);
  }

  plan(upgrade: Upgrade): Drain {
    const { scope, guards } = this;
    const { lookup } = guards;
    const { pods: listed = [] } = listOfDrain(upgrade, scope) ?? {};
    const { staying, terminating } = podsLeft(listed, lookup, scope);
    const isEmpty = staying.length + terminating.length === 0;
    const drain = { upgrade, node: listed[0]?.node ?? '', isEmpty, terminating, holds: [] };
    const refusal = findRefusal(staying, lookup, scope);
    const runner = staying.find(({ uid }) => uid === lookup.read.runner);
    if (refusal ?? runner) return { ...drain, refusal, runner };

    // While one pod cannot go, evicting the others would disturb them for nothing.
    const hopeless = staying.filter((pod) => guards.isBeyondHelp(pod));
    if (hopeless.length > 0) return { ...drain, holds: this.evict(hopeless) };
    if (!this.trial) return { ...drain, holds: this.evict(staying) };
    const { awaits = this.granted.length > 0 ? 'another drain goes first' : undefined } =
      this.trial;
    if (awaits) return { ...drain, holds: staying.length > 0 ? [holdForTrial(awaits)] : [] };
    const first = firstForTrial(staying, lookup);
    const holds = this.evict(first);
    const rest = this.granted.length > 0 ? [] : staying.filter((pod) => !first.includes(pod));
    return { ...drain, holds: [...holds, ...this.evict(rest)] };
  }

  /** Those that were tried longest ago are probed first. */
  evictions(): Eviction[] {
    const triedAt = ({ pod }: Eviction) => this.scope.drains.tries.get(pod.uid)?.at ?? 0;
    return [...this.granted, ...sortBy(this.probes, [triedAt]).slice(0, MOST_PROBES)];
  }

  /** Grants what the guards allow, and returns what holds the rest. */
  private evict(pods: readonly Pod[]): Hold[] {
    const { scope, guards, taken } = this;
    const { policy, drains, now } = scope;
    const lastProbe = () => Math.max(0, ...pods.map(({ uid }) => drains.tries.get(uid)?.at ?? 0));
    const held = new Map<Guard, Pod[]>();
    const refused: Pod[] = [];
    for (const pod of pods) {
      const guard = guards.of(pod);
      const isFree = !guard || (guard.budget && mayGoUnready(pod, guard.budget));
      if (!isFree && (taken.get(guard) ?? 0) >= guard.allowance) {
        held.set(guard, [...(held.get(guard) ?? []), pod]);
        continue;
      }
      if (!isFree) taken.set(guard, (taken.get(guard) ?? 0) + 1);
      const last = drains.tries.get(pod.uid);
      // A probe was refused by a budget that allows the eviction now.
      const wasProbe = guard?.budget && last?.guard === undefined;
      if (last && !wasProbe) refused.push(pod);
      if (!last || wasProbe || now - last.at >= waitsOf(policy).drainCheck)
        this.granted.push({ pod, guard: guard?.name ?? pod.workload });
    }
    for (const [{ isStuck }, [pod]] of held)
      if (
        (isStuck || (pod && !guards.lookup.podNamed(pod.name))) &&
        pod &&
        now - lastProbe() >= policy.pollInterval
      )
        this.probes.push({ pod });
    return [
      ...[...held].map(([guard, own]) => this.holdOf(guard, own)),
      ...this.refusalsOf(refused),
    ];
  }

  private holdOf({ name, budget, lacksRoom, isStuck, explain }: Guard, pods: readonly Pod[]): Hold {
    const needsPerson = pods.some((pod) => this.guards.isBeyondHelp(pod));
    const by = budget ? 'budget' : 'care';
    const workloads = pods.map(({ workload }) => workload);
    return { name, by, lacksRoom, isStuck, needsPerson, workloads, explain: () => explain(pods) };
  }

  /** What the read does not explain: a webhook, a budget that could not be read, or an outage. */
  private refusalsOf(pods: readonly Pod[]): Hold[] {
    const { scope, guards } = this;
    const nameOf = (pod: Pod) => guards.of(pod)?.name ?? pod.workload ?? pod.name;
    return Object.entries(groupBy(pods, nameOf)).map(([name, own]) => {
      const last = scope.drains.tries.get(own[0]?.uid ?? '');
      const detail = last && 'detail' in last ? last.detail : '';
      const { lackingRoom = 0 } = guards.lookup.workloads.get(own[0]?.workload) ?? {};
      const explain = () => `The eviction of ${namesOf(own)} was not accepted: ${detail}.`;
      return { ...PLAIN_HOLD, name, by: 'server', lacksRoom: lackingRoom > 0, explain };
    });
  }
}

function unreadDrain(upgrade: Upgrade, scope: NodesScope): Drain {
  const { node = '' } = listOfDrain(upgrade, scope)?.pods[0] ?? {};
  const explain = () => scope.workloadsProblem ?? 'The pods could not be read.';
  const hold = { ...PLAIN_HOLD, name: 'the Kubernetes API', by: 'outage', explain } as const;
  return { upgrade, node, isEmpty: false, terminating: [], holds: [hold] };
}

const PLAIN_HOLD = { lacksRoom: false, isStuck: false, needsPerson: false };

export const TRIAL = 'the first pods on upgraded nodes';

function holdForTrial(awaits: string): Hold {
  const explain = () =>
    `Until a pod is ready on an upgraded node, pods are evicted in batches. The next batch waits, as ${awaits}.`;
  return { ...PLAIN_HOLD, name: TRIAL, by: 'care', explain };
}
