import type { Unit } from '../model/cluster.js';
import type { Problem } from '../model/failure.js';
import { isBehind, type ClusterScope } from '../model/goal.js';
import type { Inspection } from '../model/kubernetes.js';
import { usesSurge } from '../surge/pools.js';

/** Such storage loses data unless its workers go one at a time, with steps of their own. */
export function findUnplannedStorage(
  scope: ClusterScope,
  inspection?: Inspection,
): Problem | undefined {
  const { storage } = inspection ?? {};
  const addOn = podsAreUnreadable(scope, inspection) ? scope.view.storageAddOn : undefined;
  const systemOn = ({ node }: Unit) => addOn ?? (node && storage?.[node]);
  const unit = scope.view.units.find((one) => systemOn(one) && isUnplanned(one, scope));
  if (!unit) return undefined;
  const finding = addOn
    ? `may run ${addOn}, which needs its own steps around each worker. The cluster has that add-on, and its pods could not be read. Give the action access to the cluster, or say`
    : `runs ${systemOn(unit) ?? ''}, which needs its own steps around each worker. Say`;
  return {
    reason: 'preflight-failed',
    message: `Pool ${unit.pool} of ${scope.view.name} ${finding} how to treat it in the pools input, with "skip: true", or like this:\n${unit.pool}:\n  max-unavailable: 1\n  max-surge: 0\n  before-worker: ./detach-storage.sh\n  after-worker: ./attach-storage.sh\n  health-check: ./storage-is-healthy.sh`,
  };
}

/** Whether workers are to go although nothing shows that they hold no such storage. */
export function storageIsInDoubt(scope: ClusterScope, inspection?: Inspection): boolean {
  const { pacedBy, storageAddOn, units } = scope.view;
  return (
    pacedBy === 'action' &&
    !storageAddOn &&
    podsAreUnreadable(scope, inspection) &&
    units.some((unit) => isUnplanned(unit, scope))
  );
}

/** A rollout that drains goes no further without the pods. */
function podsAreUnreadable({ view, policy }: ClusterScope, inspection?: Inspection): boolean {
  if (policy.drain !== 'off') return false;
  return inspection ? !inspection.storage : !view.units.some(({ node }) => node);
}

function isUnplanned(unit: Unit, scope: ClusterScope): boolean {
  return (
    isBehind(unit, scope) && (!scope.policy.pools.has(unit.pool) || usesSurge(unit.pool, scope))
  );
}
