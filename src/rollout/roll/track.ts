import { minorsAhead } from '../version.js';
import { adoptFlights, trackFlights } from './flights.js';
import { currentOffer, masterIsBehind } from './goal.js';
import { trackMaster, trackPool, type Tracking } from './requests.js';

/** Brings the record of one cluster up to date with a read of it. */
export function track(tracking: Tracking, adopt: boolean): void {
  trackMaster(tracking);
  trackPool(tracking);
  if (adopt) adoptFlights(tracking);
  trackFlights(tracking);
  trackSickness(tracking);
  fixFloors(tracking);
}

function trackSickness({ roll, view, now }: Tracking): void {
  // Health means little while the master, which reports it, is being upgraded.
  const units = view.master.state === 'busy' ? [] : view.units;
  roll.sickSince = Object.fromEntries(
    units
      .filter(({ condition }) => condition === 'sick' || condition === 'failed')
      .map(({ id }) => [id, roll.sickSince[id] ?? now]),
  );
}

/** A floor follows the offer until the first worker starts, and stays there. */
function fixFloors(tracking: Tracking): void {
  const { roll, view } = tracking;
  const hasBegun = roll.upgraded > 0 || roll.flights.length > 0;
  const floors = Object.entries(hasBegun && !masterIsBehind(tracking) ? roll.floors : {});
  roll.floors = Object.fromEntries(
    floors.filter(([, floor]) => minorsAhead(floor, view.master.version) === 0),
  );
  for (const unit of view.units) {
    const offer = currentOffer(unit, view);
    if (offer) roll.floors[unit.pool] ??= offer;
  }
}
