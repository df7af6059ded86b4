import { isStaying, type Worker } from '../../model/cluster.js';
import { isBehind, targetOf, unitsDue } from '../../model/goal.js';
import { idsUnderWay, isServing, subjectOf } from '../../model/groups.js';
import { HOLD_LABEL } from '../../model/kubernetes.js';
import { activeUpgrades } from '../../model/status.js';
import { count } from '../../model/text.js';
import { isPreparing, isVerifying, type Upgrade } from '../../model/upgrades.js';
import { excuseOthers, findUnreadyWorkloads } from '../../model/workload-health.js';
import { nextControlPlaneActions, takesNoRequests } from '../common/control-plane.js';
import { findBrokenIngress } from '../common/stages.js';
import { candidatesOf, isHeldByFailures } from '../common/upgrades.js';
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
import { DRAIN_TRIES, drainTriesOf } from './worker/tasks.js';

// Which worker starts next. `step/decide.ts` and `step/roll-rules.ts` have further reasons why one
// does not, and `common/waits.ts` has the wording.

type Begin = Extract<NodesEvent, { kind: 'begin' }>;

const OVER_BUDGET = 'other workers have gone down meanwhile';

/** The master comes first, then the pools' settings, then surges, then the workers that roll. */
export function nextWorkerActions(scope: NodesScope): NodesAction[] {
  const { roll, view } = scope;
  const urgent = findWithdrawal(scope);
  if (urgent) return [urgent];
  if (takesNoRequests(scope)) return [];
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
  if (sick && describeOutage(scope)) return withdraw(sick, 'so many are sick that it is an outage');
  const other = chosen.find(({ mustPass }) => !mustPass);
  if (other && isHeldByFailures(scope))
    return withdraw(other, 'earlier upgrades have yet to prove healthy');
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
  const { roll, view, policy, now } = scope;
  const active = activeUpgrades(roll);
  // A repair goes alone.
  if (active.some((one) => one.kind === 'node' && one.role === 'repair')) return [];
  // More workers could keep the load balancers down for as long as the roll lasts.
  if (active.some(isVerifying) && findBrokenIngress(scope).length > 0) return [];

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
    return mayRepair ? [{ kind: 'begin', worker: broken, role: 'repair' }] : [];
  }
  const surging = view.pools.filter(({ name }) => usesSurge(name, scope)).map(({ name }) => name);
  // Another upgrade of a worker that failed may be what the workloads need.
  const isRetry = ({ id }: Worker) => roll.failedWorkers?.includes(id) === true;
  const mayDisturb = candidates.length > 0 && !workloadsNeedTime(scope);
  const rolling = candidates.filter(
    (one) => isRetry(one) || (mayDisturb && !surging.includes(one.pool)),
  );
  return fillSlots(rolling, headroom, scope).slice(0, candidates === fresh ? undefined : 1);
}

/** Workloads have yet to recover, or a drain waits for room that another cordon would take away. */
function workloadsNeedTime(scope: NodesScope): boolean {
  return (
    findUnreadyWorkloads(scope, excuseOthers(scope)) !== undefined ||
    planDrains(scope).drains.some(({ holds }) => holds.some(isShortOfRoom))
  );
}

/** Takes workers while the canary, max-unavailable, one-zone-at-a-time and the cloud's queues allow. */
function fillSlots(candidates: readonly Worker[], headroom: Headroom, scope: NodesScope): Begin[] {
  const { roll, policy } = scope;
  const active = activeUpgrades(roll);
  const isCanary = roll.canary.passed < policy.canary;
  const slots = isCanary ? Math.min(headroom.cluster, 1 - active.length) : headroom.cluster;
  const pools = new Map([...headroom.pools].map(([name, { free }]) => [name, free]));
  const queues = roomInQueues(scope);
  const zones = new Set(active.map(({ zone }) => zone));
  const admits = admitContenders(scope);
  const chosen: Begin[] = [];
  for (const worker of candidates) {
    if (chosen.length >= slots) break;
    const { pool, zone, queues: passes = [] } = worker;
    const free = pools.get(pool) ?? 0;
    const zoneIsFree = !policy.oneZoneAtATime || [...zones].every((other) => other === zone);
    const wouldQueue = passes.some((name) => (queues.get(name) ?? Infinity) <= 0);
    if (!isServing(worker) || free <= 0 || !zoneIsFree || wouldQueue || !admits(worker)) continue;
    pools.set(pool, free - 1);
    for (const name of passes) queues.set(name, (queues.get(name) ?? Infinity) - 1);
    zones.add(zone);
    chosen.push({ kind: 'begin', worker, role: isCanary ? 'canary' : 'regular' });
  }
  return chosen;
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
        return `the end of an outage: ${down} of ${count(all, 'worker')} in ${place} read as sick`;
    }
  }
  return undefined;
}
