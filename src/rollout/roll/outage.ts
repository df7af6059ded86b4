import type { Unit } from '../model/cluster.js';
import type { ClusterScope } from '../model/goal.js';
import { count } from '../model/text.js';
import { isPreparing } from './flight.js';

/**
 * Where most workers are sick together, the cause is unlikely to be in them. Replacing one would
 * destroy its disk and its pods' place, and bring another that is as sick.
 */
export function describeOutage({ roll, view }: ClusterScope): string | undefined {
  // Health means little while the master, which reports it, is being upgraded.
  if (view.pacedBy !== 'action' || view.master.state === 'busy') return undefined;
  if (!view.units.some(({ condition }) => condition === 'sick')) return undefined;
  const upgraded = roll.flights.filter((flight) => !isPreparing(flight));
  const ours = new Set([
    ...upgraded.flatMap(({ unit, successor }) => [unit, successor]),
    ...(roll.failedWorkers ?? []),
  ]);
  const workers = view.units.filter(({ condition }) => condition !== 'leaving');
  const sick = workers.filter(({ condition }) => condition === 'sick');
  const unexplained = sick.filter(({ id }) => !ours.has(id));
  const places: ((unit: Unit) => string)[] = [
    () => view.name,
    ({ zone }) => `zone ${zone} of ${view.name}`,
    ({ pool }) => `pool ${pool} of ${view.name}`,
  ];
  for (const placeOf of places) {
    for (const place of new Set(unexplained.map(placeOf))) {
      const countIn = (units: readonly Unit[]) =>
        units.filter((one) => placeOf(one) === place).length;
      const [down, all] = [countIn(sick), countIn(workers)];
      if (down >= Math.min(2, workers.length) && down > all / 2)
        return `the end of an outage: ${down} of ${count(all, 'worker')} in ${place} read as sick`;
    }
  }
  return undefined;
}
