import { isStaying, type Worker } from '../../model/cluster.js';
import { isBehind, targetOf, unitsDue } from '../../model/goal.js';
import { idsUnderWay, isServing, subjectOf } from '../../model/groups.js';
import { HOLD_LABEL } from '../../model/kubernetes.js';
import { activeUpgrades } from '../../model/status.js';
import { count } from '../../model/text.js';
import { isPreparing, isVerifying, type Upgrade } from '../../model/upgrades.js';
import { excuseOthers, findUnreadyWorkloads } from '../../model/workload-health.js';
import { nextControlPlaneActions, whyNoRequests } from '../common/control-plane.js';
import { findBrokenIngress } from '../common/stages.js';
import { candidatesOf, isHeldByFailures, UNPROVEN } from '../common/upgrades.js';
import { headroomOf, type Headroom } from './budget.js';
import { admitContenders } from './drain/contention.js';
import { planDrains } from './drain/plan.js';
import { isShortOfRoom } from './drain/progress.js';
import { usesSurge } from './surge/pools.js';
import { undoActions } from './surge/undo.js';
import { openWaves, waveActions } from './surge/wave.js';
import { estimator } from './worker/estimate.js';
import { withdraw, type NodesAction, type NodesEvent, type NodesScope } from './worker/events.js';
import { isDownAlready } from './worker/node-upgrade.js';
import { isAdded } from './worker/retirement.js';
import { DRAIN_TRIES, drainTriesOf } from './worker/tasks.js';

// Which worker starts next. `step/decide.ts` and `step/roll-rules.ts` have further reasons why one
// does not, and `common/waits.ts` has the wording.

type Begin = Extract<NodesEvent, { kind: 'begin' }>;

interface Choice {
  readonly chosen?: Begin[];
  /** What keeps back the first worker that was not chosen. */
  readonly why?: string;
}

const OVER_BUDGET = 'other workers have gone down meanwhile';

/** The master comes first, then the pools' settings, then surges, then the workers that roll. */
export function nextWorkerActions(scope: NodesScope): NodesAction[] {
  const { roll, view } = scope;
  const urgent = findWithdrawal(scope);
  if (urgent) return [urgent];
  if (whyNoRequests(scope)) return [];
  if (roll.surges.length > 0) {
    if (view.master.state === 'busy') return [];
    return roll.surges.some(({ undo }) => undo) ? undoActions(scope) : waveActions(scope);
  }
  if (view.master.state === 'ready' && view.master.blocksWorkers) {
    const chosen = roll.upgrades.filter(isPreparing);
    if (chosen.length > 0)
      return chosen.map((one) => withdraw(one, 'the cloud would refuse to upgrade it'));
  }
  const controlPlane = nextControlPlaneActions(scope);
  if (controlPlane) return controlPlane;
  const waves = isHeldByFailures(scope) ? [] : openWaves(scope);
  if (waves.length > 0) return waves;

  const ready = requestReadyWorkers(scope);
  // One at a time, since each withdrawal makes room for the others.
  const withdrawal = ready.findLast(({ kind }) => kind === 'withdraw');
  if (withdrawal) return [withdrawal];
  const estimate = estimator(scope);
  return [
    ...ready,
    ...chooseWorkers(scope).map((begin) => ({ ...begin, windowTime: estimate(begin.worker) })),
  ];
}

/** A worker that has been chosen, and must not be cordoned, drained or upgraded after all. */
export function findWithdrawal(scope: NodesScope): NodesEvent | undefined {
  const chosen = scope.roll.upgrades.filter((one) => one.kind === 'node').filter(isPreparing);
  const sick = chosen.find(
    (one) => one.role === 'repair' || subjectOf(one, scope.view)?.condition === 'sick',
  );
  if (sick && describeOutage(scope))
    return withdraw(sick, 'so many workers are unhealthy that this looks like an outage');
  const other = chosen.find(({ mustPass }) => !mustPass);
  if (other && isHeldByFailures(scope)) return withdraw(other, UNPROVEN);
  const held = chosen.find((one) => subjectOf(one, scope.view)?.isHeld);
  if (held) return withdraw(held, `its node has the label ${HOLD_LABEL}`);
  const draining = chosen.filter(({ stage }) => stage === 'drain');
  if (draining.length === 0) return undefined;
  // A hook, a hand-over or an outage may have come between a worker's choice and its cordon.
  const headroom = headroomOf(scope);
  const excess = draining.findLast((upgrade) => isOverBudget(upgrade, headroom));
  return excess && withdraw(excess, OVER_BUDGET);
}

/** Much may have happened during a drain, so each worker is checked once more. */
function requestReadyWorkers(scope: NodesScope): NodesAction[] {
  const ready = scope.roll.upgrades.filter(({ stage }) => stage === 'ready');
  if (ready.length === 0) return [];
  const [due, headroom] = [new Set(unitsDue(scope)), headroomOf(scope)];
  return ready.map((upgrade) => {
    const unit = subjectOf(upgrade, scope.view);
    if (!unit || !isBehind(unit, scope)) return withdraw(upgrade, 'it no longer needs an upgrade');
    if (!due.has(unit)) return withdraw(upgrade, 'the master goes first');
    if (isOverBudget(upgrade, headroom)) return withdraw(upgrade, OVER_BUDGET);
    const request = { kind: 'upgrade-worker', unit, version: targetOf(unit, scope) } as const;
    return {
      kind: 'send',
      request,
      windowTime: 1,
      otherwise: withdraw(upgrade, 'the window has closed'),
    };
  });
}

/** The workers that may start now, in order. */
export function chooseWorkers(scope: NodesScope): Begin[] {
  return choose(scope).chosen ?? [];
}

export function whyNoWorkerStarts(scope: NodesScope): string | undefined {
  const { roll, view } = scope;
  const underWay = idsUnderWay(roll);
  const isLeft = (one: Worker) => !underWay.has(one.id) && isBehind(one, scope);
  if (!view.units.some(isLeft)) return undefined;
  const why = whyNoRequests(scope);
  if (why) return why;
  if (view.master.state !== 'ready') return 'the master is not ready';
  if (roll.surges.some(({ undo }) => undo)) return 'the surge is being undone';
  if (roll.upgrades.some(isAdded)) return 'old workers are drained once the new ones are healthy';
  if (roll.surges.length > 0) return 'the surge wave that is under way has to end first';
  if (isHeldByFailures(scope)) return UNPROVEN;
  return choose(scope).why;
}

function choose(scope: NodesScope): Choice {
  const { roll, view, policy, now } = scope;
  const active = activeUpgrades(roll);
  if (active.some((one) => one.kind === 'node' && one.role === 'repair'))
    return { why: 'a worker that was down already is upgraded alone' };
  // More workers could keep the load balancers down for as long as the roll lasts.
  if (active.some(isVerifying) && findBrokenIngress(scope).length > 0)
    return { why: 'ingress has to recover first' };

  const headroom = headroomOf(scope);
  const due = candidatesOf(scope, ({ pool }) => headroom.pools.get(pool)?.size ?? 0);
  // A worker whose drain was blocked comes again, alone, when all the others are through.
  const fresh = due.filter(({ id }) => drainTriesOf(id, scope) === 0);
  const candidates =
    fresh.length > 0 || active.length > 0
      ? fresh
      : due.filter(({ id }) => drainTriesOf(id, scope) < DRAIN_TRIES);

  const broken = candidates.find(isDownAlready);
  if (broken) {
    // Workers read sick for a moment after a master upgrade, so the fault has to last.
    const hasLasted = now - (roll.downSince[broken.id] ?? now) >= policy.settleTime;
    const mayRepair = hasLasted && active.length === 0 && !describeOutage(scope);
    if (mayRepair) return { chosen: [{ kind: 'begin', worker: broken, role: 'repair' }] };
    return { why: `worker ${broken.id} is down already, so it goes next, and alone` };
  }
  const surging = view.pools.filter(({ name }) => usesSurge(name, scope)).map(({ name }) => name);
  // Another upgrade of a worker that failed may be what the workloads need.
  const isRetry = ({ id }: Worker) => roll.failedWorkers?.includes(id) === true;
  if (candidates.length === 0)
    return {
      why: due.length > 0 ? 'workers that could not be drained go last, one at a time' : undefined,
    };
  const harm = whyWorkloadsNeedTime(scope);
  const rolling = candidates.filter(
    (one) => isRetry(one) || (!harm && !surging.includes(one.pool)),
  );
  const { chosen, why } = fillSlots(rolling, headroom, scope);
  return {
    chosen: chosen.slice(0, candidates === fresh ? undefined : 1),
    why:
      harm ??
      why ??
      (rolling.length === 0 ? 'a surge begins only when no worker is under way' : undefined),
  };
}

/** Workloads have yet to recover, or a drain waits for room that another cordon would take away. */
function whyWorkloadsNeedTime(scope: NodesScope): string | undefined {
  const lacksRoom = () => planDrains(scope).drains.some(({ holds }) => holds.some(isShortOfRoom));
  return (
    findUnreadyWorkloads(scope, excuseOthers(scope)) ??
    (lacksRoom() ? 'evicted pods have found no node with room' : undefined)
  );
}

/** Takes workers while the canary, max-unavailable, one-zone-at-a-time and the cloud's queues allow. */
function fillSlots(candidates: readonly Worker[], headroom: Headroom, scope: NodesScope) {
  const { roll, policy } = scope;
  const active = activeUpgrades(roll);
  const isCanary = roll.canary.passed < policy.canary;
  const slots = isCanary ? Math.min(headroom.cluster, 1 - active.length) : headroom.cluster;
  const pools = new Map([...headroom.pools].map(([name, { free }]) => [name, free]));
  const queues = roomInQueues(scope);
  const zones = new Set(active.map(({ zone }) => zone));
  const admits = admitContenders(scope);
  const chosen: Begin[] = [];
  const findObjection = (worker: Worker) => {
    const { pool, zone, queues: passes = [] } = worker;
    if (!isServing(worker)) return 'the next worker is not in service';
    if ((pools.get(pool) ?? 0) <= 0) return `pool ${pool} has as many workers down as it may`;
    if (policy.oneZoneAtATime && [...zones].some((other) => other !== zone))
      return 'one-zone-at-a-time is set, and the next worker is in another zone';
    if (passes.some((name) => (queues.get(name) ?? Infinity) <= 0))
      return "the cloud's queue of upgrades is full";
    return admits(worker)
      ? undefined
      : 'the next worker has pods whose workload cannot spare them now';
  };
  let why: string | undefined;
  for (const worker of candidates) {
    if (chosen.length >= slots) {
      why ??=
        isCanary && active.length > 0 ? 'the canary has to pass first' : describeBudget(headroom);
      break;
    }
    const objection = findObjection(worker);
    why ??= objection;
    if (objection) continue;
    const { pool, zone, queues: passes = [] } = worker;
    pools.set(pool, (pools.get(pool) ?? 0) - 1);
    for (const name of passes) queues.set(name, (queues.get(name) ?? Infinity) - 1);
    zones.add(zone);
    chosen.push({ kind: 'begin', worker, role: isCanary ? 'canary' : 'regular' });
  }
  return { chosen, why };
}

function describeBudget({ limit, cluster }: Headroom): string {
  return `max-unavailable allows ${count(limit, 'worker')} down, with ${limit - cluster} down now`;
}

/** A worker that is drained and then waits in the cloud's queue is out of service for nothing. */
function roomInQueues({ roll, view }: NodesScope): Map<string, number> {
  const waiting = new Set(roll.upgrades.flatMap((one) => (isVerifying(one) ? [] : one.unit)));
  const taken = view.units.filter(({ id, condition }) => waiting.has(id) || condition === 'busy');
  return new Map(
    (view.queues ?? []).map(({ name, limit }) => [
      name,
      limit - taken.filter(({ queues }) => queues?.includes(name)).length,
    ]),
  );
}

/** A worker that was down already costs nothing, and neither does one that a surge has replaced. */
function isOverBudget(upgrade: Upgrade, { cluster, pools }: Headroom): boolean {
  const isCharged = upgrade.kind === 'node' && upgrade.role !== 'repair';
  return isCharged && (cluster < 0 || (pools.get(upgrade.pool)?.free ?? 0) < 0);
}

/**
 * Where most workers are sick together, the cause is unlikely to be in them. Replacing one would
 * destroy its disk and bring another that is as sick. The text follows "Waiting for".
 */
export function describeOutage({ roll, view }: NodesScope): string | undefined {
  // Health means little while the master, which reports it, is being upgraded.
  if (view.master.state === 'busy') return undefined;
  const ours = idsUnderWay({ upgrades: roll.upgrades.filter((upgrade) => !isPreparing(upgrade)) });
  const workers = view.units.filter(isStaying);
  const sick = workers.filter(({ condition }) => condition === 'sick');
  const unexplained = sick.filter(({ id }) => !ours.has(id) && !roll.failedWorkers?.includes(id));
  const places: ((unit: Worker) => string)[] = [
    () => view.name,
    ({ zone }) => `zone ${zone} of ${view.name}`,
    ({ pool }) => `pool ${pool} of ${view.name}`,
  ];
  for (const placeOf of places) {
    for (const place of new Set(unexplained.map(placeOf))) {
      const countIn = (units: readonly Worker[]) =>
        units.filter((one) => placeOf(one) === place).length;
      const [down, all] = [countIn(sick), countIn(workers)];
      if (down >= Math.min(2, workers.length) && down > all / 2)
        return `the end of an outage: ${down} of ${count(all, 'worker')} in ${place} are unhealthy`;
    }
  }
  return undefined;
}
