import type { CloudRequest } from '../model/cluster.js';
import {
  isBehind,
  masterIsBehind,
  nextMasterVersion,
  settingsDue,
  targetOf,
  unitsDue,
  type ClusterScope,
} from '../model/goal.js';
import type { Upgrade } from '../model/progress.js';
import type { Wave } from '../surge/pools.js';
import { openWave, waveActions } from '../surge/wave.js';
import { findExcessDrain, headroomOf, isOverBudget } from './capacity.js';
import { isOfSurge, isPreparing, subjectOf } from './flight.js';
import { isHeldByFailures } from './hold.js';
import { describeOutage } from './outage.js';
import { chooseStarts, type Start } from './schedule.js';

export type Action =
  | { readonly kind: 'send'; readonly order: CloudRequest }
  | ({ readonly kind: 'begin' } & Start)
  /** Puts a wave on record. Its pools grow once that has been saved. */
  | { readonly kind: 'surge'; readonly waves: readonly Wave[] }
  /** Drops the wave of a pool that has not grown. With a reason, the pool rolls from then on. */
  | { readonly kind: 'call-off'; readonly pool: string; readonly why?: string }
  /** A retiring worker's turn to be drained has come. */
  | { readonly kind: 'empty'; readonly flight: string }
  /** Gives up a worker that is prepared but must not go now. */
  | { readonly kind: 'withdraw'; readonly flight: string; readonly why: string };

const OVER_BUDGET = 'other workers have gone down meanwhile';

/** What to do to one cluster now: the master first, then pool settings, then workers. */
export function nextActions(scope: ClusterScope, now: number): Action[] {
  const { roll, view } = scope;
  const urgent = findWithdrawal(scope);
  if (urgent) return [urgent];
  const isTaken = Boolean(
    roll.masterRequest ?? roll.poolRequest ?? view.busyWith ?? view.nodesProblem,
  );
  if (isTaken || view.pacedBy === 'terraform' || now < roll.retryAt) return [];
  if (view.master.soak) return [];
  if (roll.surges.length > 0) return view.master.state === 'busy' ? [] : waveActions(scope);
  if (masterMayMove(scope)) {
    return [{ kind: 'send', order: { kind: 'master', version: nextMasterVersion(scope) } }];
  }
  if (view.master.state !== 'ready') return [];
  if (view.master.blocksWorkers) {
    const why = 'the cloud would refuse to upgrade it';
    return roll.flights
      .filter(isPreparing)
      .map(({ unit }) => ({ kind: 'withdraw', flight: unit, why }));
  }
  // A setting that only paces an upgrade must be in force for a roll between two minors too.
  const [setting] = settingsDue(scope).filter(({ pace }) => pace ?? !masterIsBehind(scope));
  if (setting) return [{ kind: 'send', order: { kind: 'pool', setting } }];

  const wave = isHeldByFailures(scope) ? [] : openWave(scope);
  if (wave.length > 0) return wave;

  const prepared = roll.flights.filter(({ stage }) => stage === 'ready');
  const ready = prepared.length > 0 ? prepared.map(rechecker(scope)) : [];
  // One at a time, since each withdrawal makes room for the others.
  const withdrawal = ready.findLast(({ kind }) => kind === 'withdraw');
  if (withdrawal) return [withdrawal];
  return [
    ...ready,
    ...chooseStarts(scope, now).map((start) => ({ kind: 'begin' as const, ...start })),
  ];
}

/** A worker that has been chosen, and must not be cordoned, drained or upgraded after all. */
export function findWithdrawal(scope: ClusterScope): Action | undefined {
  const withdraw = (flight: Upgrade | undefined, why: string): Action | undefined =>
    flight && { kind: 'withdraw', flight: flight.unit, why };
  const chosen = scope.roll.flights.filter((flight) => isPreparing(flight) && !isOfSurge(flight));
  const repair = chosen.find(
    (flight) =>
      flight.role === 'repair' || subjectOf(flight, scope.view.units)?.condition === 'sick',
  );
  const other = chosen.find(({ mustPass }) => !mustPass);
  if (repair && describeOutage(scope))
    return withdraw(repair, 'so many are sick that it is an outage');
  if (other && isHeldByFailures(scope))
    return withdraw(other, 'earlier upgrades have yet to prove healthy');
  return withdraw(findExcessDrain(scope), OVER_BUDGET);
}

/** Much may have happened during a drain. */
function rechecker(scope: ClusterScope): (flight: Upgrade) => Action {
  const due = new Set(unitsDue(scope));
  const headroom = headroomOf(scope);
  return (flight) => {
    const unit = subjectOf(flight, scope.view.units);
    const withdraw = (why: string): Action => ({ kind: 'withdraw', flight: flight.unit, why });
    if (!unit || !isBehind(unit, scope)) return withdraw('it no longer needs an upgrade');
    if (!due.has(unit)) return withdraw('the master goes first');
    if (scope.view.pacedBy === 'action' && isOverBudget(flight, headroom))
      return withdraw(OVER_BUDGET);
    return { kind: 'send', order: { kind: 'unit', unit, version: targetOf(unit, scope) } };
  };
}

/** A failed upgrade may be tried again. A worker being rebuilt could come back too old. */
export function masterMayMove(scope: ClusterScope): boolean {
  return (
    masterIsBehind(scope) &&
    ['ready', 'failed'].includes(scope.view.master.state) &&
    !scope.view.master.awaits &&
    scope.roll.surges.length === 0 &&
    scope.roll.flights.every((flight) => flight.failure) &&
    unitsDue(scope).length === 0
  );
}
