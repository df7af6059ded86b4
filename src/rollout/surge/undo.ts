import type { Unit } from '../model/cluster.js';
import type { ClusterScope } from '../model/goal.js';
import type { Surge } from '../model/progress.js';
import type { Action } from '../roll/next.js';
import { zonesOf } from './pools.js';
import { cordonAll, drainNextZone, isEmptied, retiringIn, spareOthers } from './retire.js';

/**
 * A shrink removes the oldest workers, so after a bad canary it would keep the bad ones. To undo a
 * wave, the surplus is therefore drained and deleted by name, and only then is the size set back.
 */
export function undoActions(surges: readonly Surge[], scope: ClusterScope): Action[] {
  const grown = surges.filter(({ stage }) => stage === 'grown');
  const actions = [
    ...surges.flatMap(({ stage, pool }): Action[] =>
      stage === 'growing' ? [{ kind: 'call-off', pool }] : [],
    ),
    ...grown.flatMap((surge) => shed(surge, scope)),
  ];
  return actions.length > 0
    ? actions
    : drainNextZone(
        grown.map(({ pool }) => pool),
        scope,
      );
}

function shed(surge: Surge, scope: ClusterScope): Action[] {
  const { pool, base } = surge;
  const surplus = surplusOf(surge, scope);
  const spared = spareOthers(pool, surplus, scope);
  if (spared.length > 0) return spared;
  if (surplus.length === 0) return [{ kind: 'send', order: { kind: 'size', pool, size: base } }];

  const flights = retiringIn(pool, scope);
  const stageOf = (unit: Unit) => flights.find((flight) => flight.unit === unit.id)?.stage;
  const awaitsUncordon = (unit: Unit) =>
    unit.pool === pool && unit.condition === 'up' && unit.cordon === 'ours' && !stageOf(unit);
  if (scope.view.units.some(awaitsUncordon)) return [];
  return [
    ...cordonAll(pool, surplus, scope),
    ...surplus
      .filter((unit) => stageOf(unit) === 'ready')
      .map((unit): Action => ({ kind: 'send', order: { kind: 'removal', unit } })),
  ];
}

/** Those sent already, bad new workers, old ones that serve nobody, good new ones, and the rest. */
function surplusOf({ pool, base, originals, undo }: Surge, scope: ClusterScope): Unit[] {
  const flights = new Map(retiringIn(pool, scope).map((flight) => [flight.unit, flight]));
  const rankOf = ({ id, condition }: Unit) => {
    const flight = flights.get(id);
    if (flight?.stage === 'upgrade') return 0;
    if (!originals.includes(id)) return condition !== 'up' ? 1 : flight ? 3 : 4;
    const isSpent = undo === 'forward' && flight && isEmptied(flight);
    return condition !== 'up' || isSpent ? 2 : 5;
  };
  return zonesOf(pool, scope).flatMap(({ present }) =>
    present.toSorted((a, b) => rankOf(a) - rankOf(b)).slice(0, Math.max(0, present.length - base)),
  );
}
