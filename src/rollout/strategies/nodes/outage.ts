import { idsUnderWay } from '../../model/groups.js';
import { count } from '../../model/text.js';
import { isPreparing } from '../../model/upgrades.js';
import type { Worker } from '../../model/views.js';
import type { NodesScope } from './worker/events.js';

/**
 * Where most workers are sick together, the cause is unlikely to be in them. Replacing one would
 * destroy its disk and bring another that is as sick.
 */
export function describeOutage({ roll, view }: NodesScope): string | undefined {
  // Health means little while the master, which reports it, is being upgraded.
  if (view.master.state === 'busy') return undefined;
  if (!view.units.some(({ condition }) => condition === 'sick')) return undefined;
  const requested = roll.upgrades.filter((upgrade) => !isPreparing(upgrade));
  const ours = new Set([
    ...idsUnderWay({ ...roll, upgrades: requested }),
    ...(roll.failedWorkers ?? []),
  ]);
  const workers = view.units.filter(({ condition }) => condition !== 'leaving');
  const sick = workers.filter(({ condition }) => condition === 'sick');
  const unexplained = sick.filter(({ id }) => !ours.has(id));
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
