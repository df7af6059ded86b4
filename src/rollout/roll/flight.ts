import type { ClusterView, Unit } from '../model/cluster.js';
import { showVersion, targetOf, type ClusterScope } from '../model/goal.js';
import { poolPolicy } from '../model/policy.js';
import type { Upgrade } from '../model/progress.js';
import { inGroup } from './capacity.js';

/** The stages before the cloud is asked for anything. */
export function isPreparing({ stage }: Upgrade): boolean {
  return stage !== 'upgrade' && stage !== 'after-worker' && stage !== 'verify';
}

export function isOfSurge({ role }: Upgrade): boolean {
  return role === 'added' || role === 'retiring';
}

export function revisionOf({ version, settings }: Unit, view: ClusterView): string {
  return [version ? showVersion(version, view) : 'no version', ...Object.values(settings)].join(
    ' with ',
  );
}

/** A read never changes, and every flight is looked up in it at every poll. */
const indexes = new WeakMap<readonly Unit[], Map<string | undefined, Unit>>();

/** The worker that a flight now concerns: the original while it stays, then its successor. */
export function subjectOf(flight: Upgrade, units: readonly Unit[]): Unit | undefined {
  let staying = indexes.get(units);
  if (!staying) {
    staying = new Map();
    for (const unit of units) if (unit.condition !== 'leaving') staying.set(unit.id, unit);
    indexes.set(units, staying);
  }
  return staying.get(flight.unit) ?? staying.get(flight.successor);
}

export function needsDrain(unit: Unit | undefined, { view, policy }: ClusterScope): boolean {
  return view.pacedBy === 'action' && policy.drain !== 'off' && unit?.node !== undefined;
}

/** The first thing to do to a worker whose turn has come. */
export function firstStageOf(unit: Unit, scope: ClusterScope): Upgrade['stage'] {
  const { view, policy } = scope;
  if (view.pacedBy === 'action' && poolPolicy(policy, unit.pool).hooks['before-worker'])
    return 'before-worker';
  return needsDrain(unit, scope) ? 'drain' : 'ready';
}

/** Adds a flight to the draft of a roll. An adopted or added one is in the cloud's hands already. */
export function openFlight(
  unit: Unit,
  role: Upgrade['role'],
  scope: ClusterScope,
  now: number,
): Upgrade {
  const { roll, view } = scope;
  const found = role === 'adopted' || role === 'added';
  const { id, pool, zone } = unit;
  // Not the goal's: between two minors, a pool still has its old operating system.
  const { settings = {} } = view.pools.find(({ name }) => name === pool) ?? {};
  const beforeItsTurn = needsDrain(unit, scope) ? 'cordon' : 'queued';
  const first = role === 'retiring' ? beforeItsTurn : firstStageOf(unit, scope);
  const flight: Upgrade = {
    ...{ unit: id, pool, zone, role, at: now, since: now, seen: found },
    stage: found ? 'upgrade' : first,
    answer: found ? 'accepted' : 'sending',
    from: found ? '' : revisionOf(unit, view),
    to: found ? [] : targetOf(unit, scope),
    settings: role === 'adopted' ? {} : settings,
  };
  // Nothing tells how long it has been under way, or failing.
  if (role === 'adopted') flight.mustPass = true;
  roll.flights.push(flight);
  if (role === 'adopted')
    account(
      unit,
      view.units.filter(({ condition }) => condition !== 'busy'),
      scope,
    );
  return flight;
}

/** Notes that none of `peers` can be this unit's successor. */
export function account(unit: Unit, peers: readonly Unit[], { roll }: ClusterScope): void {
  const ids = peers.filter(inGroup(unit)).map((peer) => peer.id);
  roll.accounted = [...new Set([...roll.accounted, unit.id, ...ids])];
}
