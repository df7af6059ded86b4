import { currentOffer, isBehind, masterIsBehind } from '../model/goal.js';
import { formatVersion, minorOf, minorsAhead } from '../model/version.js';
import { trackSurges } from '../surge/track.js';
import { trackMasterBar } from './bars.js';
import { idsInFlight } from './capacity.js';
import { checkSuspects, trackFailedWorkers } from './hold.js';
import { trackMaster, trackPool, type Tracking } from './requests.js';
import { isDownAlready } from './schedule.js';
import { adoptFlights, trackFlights } from './track-flights.js';

/** Brings the record of one cluster up to date with a read of it. */
export function track(tracking: Tracking): void {
  const { roll, view, adopts } = tracking;
  trackMaster(tracking);
  trackMasterBar(tracking);
  trackPool(tracking);
  trackProof(tracking);
  fixFloors(tracking);
  // A cloud runs one upgrade at a time, so one that is running is followed whoever began it.
  if (view.pacedBy === 'cloud' || (adopts && view.pacedBy === 'action')) adoptFlights(tracking);
  trackSurges(tracking);
  checkSuspects(tracking);
  trackFailedWorkers(tracking);
  trackFlights(tracking);
  trackFaults(tracking);

  const healthy = (view.loadBalancers ?? []).filter(({ state }) => state === 'healthy');
  roll.ingress = [...new Set([...roll.ingress, ...healthy.map(({ id }) => id)])];
  const [inFlight, before] = [idsInFlight(roll), new Set(roll.cleared)];
  roll.cleared = view.units
    .filter(({ id, condition }) => !inFlight.has(id) && (condition === 'up' || before.has(id)))
    .filter((unit) => !isBehind(unit, tracking))
    .map(({ id }) => id);
}

/** A canary vouches only for the version and the settings that it got. */
function trackProof({ roll, view }: Tracking): void {
  const settings = new Set(view.pools.flatMap((pool) => Object.values(pool.settings)));
  const of = [formatVersion(minorOf(view.master.version)), ...[...settings].sort()].join();
  if (roll.proof.of !== of) roll.proof = { of, passed: 0 };
}

function trackFaults({ roll, view, now }: Tracking): void {
  // Health means little while the master, which reports it, is being upgraded.
  const units = view.master.state === 'busy' ? [] : view.units.filter(isDownAlready);
  roll.downSince = Object.fromEntries(units.map(({ id }) => [id, roll.downSince[id] ?? now]));
}

/** A floor follows the offer until the first worker starts, and stays there. */
function fixFloors(tracking: Tracking): void {
  const { roll, view } = tracking;
  const hasBegun =
    roll.upgraded + roll.flights.length + roll.surges.length > 0 && !masterIsBehind(tracking);
  roll.floors = roll.floors.filter(
    ({ version }) => hasBegun && minorsAhead(version, view.master.version) === 0,
  );
  for (const unit of view.units) {
    const version = currentOffer(unit, view);
    if (version && !roll.floors.some(({ pool }) => pool === unit.pool))
      roll.floors.push({ pool: unit.pool, version });
  }
}
