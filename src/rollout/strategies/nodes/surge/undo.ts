import { zonesOf } from '../../../model/groups.js';
import type { Surge } from '../../../model/progress.js';
import type { Retirement } from '../../../model/upgrades.js';
import type { Worker } from '../../../model/views.js';
import type { NodesAction, NodesScope } from '../worker/events.js';
import { retiringIn } from './pools.js';
import { cordonAll, drainNextZone, isEmptied, resize, spareOthers } from './wave.js';

/**
 * A shrink removes the oldest workers, so after a bad canary it would keep the bad ones. To undo a
 * wave, the surplus is therefore drained and deleted by name, and only then is the size set back.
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

function removeSurplus(surge: Surge, scope: NodesScope): NodesAction[] {
  const { pool, base } = surge;
  const retiring = new Map(retiringIn(pool, scope).map((one) => [one.unit, one]));
  const surplus = zonesOf(pool, scope).flatMap(({ present }) => {
    const rank = (worker: Worker) => rankOf(worker, retiring.get(worker.id), surge);
    return present
      .toSorted((a, b) => rank(a) - rank(b))
      .slice(0, Math.max(0, present.length - base));
  });
  const spared = spareOthers(pool, surplus, scope);
  if (spared.length > 0) return spared;
  if (surplus.length === 0) return [resize(pool, base)];

  const awaitsUncordon = (worker: Worker) =>
    worker.pool === pool &&
    worker.condition === 'up' &&
    worker.cordon === 'ours' &&
    !retiring.has(worker.id);
  if (scope.view.units.some(awaitsUncordon)) return [];
  return [
    ...cordonAll(pool, surplus, scope),
    ...surplus
      .filter(({ id }) => retiring.get(id)?.stage === 'ready')
      .map((unit): NodesAction => ({ kind: 'send', request: { kind: 'delete-worker', unit } })),
  ];
}

/** First those being deleted, then bad new workers, old ones that serve nobody, good new ones, the rest. */
function rankOf(
  { id, condition }: Worker,
  retirement: Retirement | undefined,
  surge: Surge,
): number {
  if (retirement?.stage === 'delete') return 0;
  if (!surge.originals.includes(id)) return condition !== 'up' ? 1 : retirement ? 3 : 4;
  const isSpent = surge.undo === 'forward' && retirement && isEmptied(retirement);
  return condition !== 'up' || isSpent ? 2 : 5;
}
