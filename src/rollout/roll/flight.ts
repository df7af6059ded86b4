import type { ClusterView, Unit } from '../cluster.js';
import { poolPolicy } from '../policy.js';
import type { Flight } from '../progress.js';
import { inGroup } from './capacity.js';
import { settingsFor, showVersion, targetOf, type Scene } from './goal.js';

/** The stages before the cloud is asked for anything. */
export function isPreparing({ stage }: Flight): boolean {
  return stage === 'before-worker' || stage === 'drain' || stage === 'ready';
}

export function revisionOf({ version, settings }: Unit, view: ClusterView): string {
  return [version ? showVersion(version, view) : 'no version', ...Object.values(settings)].join(
    ' with ',
  );
}

/** The worker that a flight now concerns: the original while it stays, then its successor. */
export function subjectOf(flight: Flight, units: readonly Unit[]): Unit | undefined {
  const staying = (id?: string) => units.find((u) => u.id === id && u.condition !== 'leaving');
  return staying(flight.unit) ?? staying(flight.successor);
}

export function needsDrain(unit: Unit | undefined, { view, policy }: Scene): boolean {
  return view.pacedBy === 'action' && policy.drain !== 'off' && unit?.node !== undefined;
}

/** Adds a flight to the draft of a roll. An adopted one is in the cloud's hands already. */
export function openFlight(unit: Unit, role: Flight['role'], scene: Scene, now: number): void {
  const { roll, view, policy } = scene;
  const adopted = role === 'adopted';
  const { id, pool, zone } = unit;
  const hasHook = view.pacedBy === 'action' && poolPolicy(policy, pool).hooks['before-worker'];
  const drainOrReady = needsDrain(unit, scene) ? 'drain' : 'ready';
  const first = hasHook ? 'before-worker' : drainOrReady;
  roll.flights.push({
    ...{ unit: id, pool, zone, role, at: now, seen: adopted },
    stage: adopted ? 'upgrade' : first,
    answer: adopted ? 'accepted' : 'sending',
    from: adopted ? '' : revisionOf(unit, view),
    to: adopted ? [] : targetOf(unit, scene),
    settings: adopted ? {} : settingsFor(unit, scene),
  });
  if (adopted)
    account(
      unit,
      view.units.filter(({ condition }) => condition !== 'busy'),
      scene,
    );
}

/** Notes that none of `peers` can be this unit's successor. */
export function account(unit: Unit, peers: readonly Unit[], { roll }: Scene): void {
  const ids = peers.filter(inGroup(unit)).map((peer) => peer.id);
  roll.accounted = [...new Set([...roll.accounted, unit.id, ...ids])];
}
