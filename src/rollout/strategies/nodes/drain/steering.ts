import { unitsDue } from '../../../model/goal.js';
import { idsUnderWay } from '../../../model/groups.js';
import { isDraining } from '../../../model/status.js';
import type { TaintChanges } from '../../common/strategy.js';
import type { NodesScope } from '../worker/events.js';
import { upgradedNodes } from './canary.js';

/**
 * Outdated nodes get a `PreferNoSchedule` taint as the first pods are evicted, so that those go to
 * upgraded nodes, and move only once. It is lifted while there is doubt about such a node.
 */
export function findTaintChanges(scope: NodesScope): TaintChanges {
  const { roll, view, policy, progress } = scope;
  const isEvicting = isDraining(scope);
  const tainted = view.units.filter(({ kubeNodes }) => kubeNodes?.some((node) => node.isTainted));
  if (!isEvicting && tainted.length === 0) return { add: [], remove: [] };

  const isWanted = policy.waitForWorkloads && !progress.rollback && !hasDoubt(scope);
  const outdated = new Set(isWanted ? unitsDue(scope) : []);
  const [underWay, has] = [idsUnderWay(roll), new Set(tainted)];
  const lacking = isEvicting && upgradedNodes(scope).length > 0 ? [...outdated] : [];
  return {
    add: lacking.flatMap((one) => (has.has(one) || underWay.has(one.id) ? [] : (one.node ?? []))),
    remove: tainted.flatMap((worker) => (outdated.has(worker) ? [] : (worker.node ?? []))),
  };
}

/** An upgraded worker has failed, or has been back for the settle-time and is still not healthy. */
function hasDoubt({ roll, policy, now }: NodesScope): boolean {
  return roll.upgrades.some(
    (one) =>
      one.failure ??
      (one.stage === 'verify' &&
        one.healthySince === undefined &&
        now - one.upAt > policy.settleTime),
  );
}
