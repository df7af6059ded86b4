import { sortBy } from 'es-toolkit';
import type { Worker } from '../../../model/cluster.js';
import { zonesOf } from '../../../model/groups.js';
import type { NodesAction, NodesScope } from '../worker/events.js';
import { retiringIn, workersOf, type Surge } from './pools.js';
import { cordonAll, drainNextZone, isEmptied, resize, spareOthers } from './wave.js';

/**
 * A shrink removes the oldest workers, so after a bad canary it would keep the bad ones. To undo a
 * wave, the surplus is therefore drained and deleted by name, and only then is the size set back.
 * A deletion by name turns the pool's auto-rebalancing off until then.
 */
export function undoActions(scope: NodesScope): NodesAction[] {
  const surges = scope.roll.surges.filter(({ undo, request }) => undo && !request);
  const growing = surges.filter(({ stage }) => stage === 'growing');
  const grown = surges.filter(({ stage }) => stage === 'grown');
  const actions = [
    ...growing.map(({ pool }): NodesAction => ({ kind: 'cancel-wave', pool })),
    ...grown.flatMap((surge) => removeSurplus(surge, scope)),
  ];
  return actions.length > 0 ? actions : drainNextZone(grown, scope);
}

function removeSurplus({ pool, base, originals, undo }: Surge, scope: NodesScope): NodesAction[] {
  const begun = new Map(retiringIn(pool, scope).map((one) => [one.unit, one]));
  // First those being deleted, then bad new workers, old ones that serve nobody, good new ones, the rest.
  const rankOf = ({ id, condition, isHeld }: Worker) => {
    const retirement = begun.get(id);
    if (retirement?.stage === 'delete') return 0;
    if (isHeld) return 6;
    if (!originals.includes(id)) return condition !== 'up' ? 1 : retirement ? 3 : 4;
    const isSpent = undo === 'forward' && retirement && isEmptied(retirement);
    return condition !== 'up' || isSpent ? 2 : 5;
  };
  const retiring = zonesOf(pool, scope).flatMap(({ present }) =>
    sortBy(present, [rankOf]).slice(0, Math.max(0, present.length - base)),
  );
  const spared = spareOthers({ pool, retiring }, scope);
  if (spared.length > 0) return spared;
  if (retiring.length === 0) return [resize(pool, base)];

  const awaitsUncordon = ({ id, condition, cordon }: Worker) =>
    condition === 'up' && cordon === 'ours' && !begun.has(id);
  if (workersOf(pool, scope).some(awaitsUncordon)) return [];
  return [
    ...cordonAll({ pool, retiring }, scope),
    ...retiring
      .filter(({ id }) => begun.get(id)?.stage === 'ready')
      .map((unit): NodesAction => ({ kind: 'send', request: { kind: 'delete-worker', unit } })),
  ];
}
