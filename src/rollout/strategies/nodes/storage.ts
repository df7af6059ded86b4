import type { Worker } from '../../model/cluster.js';
import { isBehind } from '../../model/goal.js';
import { obstacle } from '../common/obstacles.js';
import type { Obstacle } from '../common/strategy.js';
import { usesSurge } from './surge/pools.js';
import type { NodesRead, NodesScope } from './worker/events.js';

/** Such storage loses data unless its workers go one at a time, with steps of their own. */
export function findUnplannedStorage(scope: NodesScope): Obstacle[] {
  const { storage } = scope.inspection ?? {};
  const addOn = podsAreUnreadable(scope) ? scope.view.storageAddOn : undefined;
  const systemOn = ({ node }: Worker) => addOn ?? (node && storage?.[node]);
  const unit = scope.view.units.find((one) => systemOn(one) && isUnplanned(one, scope));
  if (!unit) return [];
  const finding = addOn
    ? `may run ${addOn}, which needs its own commands before and after each worker. The cluster has that add-on, and its pods could not be read. Give the action access to the cluster, or say`
    : `runs ${systemOn(unit) ?? ''}, which needs its own commands before and after each worker. Say`;
  const message = `Pool ${unit.pool} of ${scope.view.name} ${finding} how to treat it in the pools input, with "skip: true", or like this:\n${unit.pool}:\n  max-unavailable: 1\n  max-surge: 0\n  before-worker: ./detach-storage.sh\n  after-worker: ./attach-storage.sh\n  health-check: ./storage-is-healthy.sh`;
  return [obstacle('requests', message)];
}

/** The doubt is stored for the headline of the last step, which looks at no pods. */
export function warnOfUncheckedStorage(read: NodesRead): void {
  const { roll, view, inspection, journal } = read;
  if (inspection?.storage) delete roll.storageIsUnchecked;
  if (roll.storageIsUnchecked || view.storageAddOn || !podsAreUnreadable(read)) return;
  if (!view.units.some((unit) => isUnplanned(unit, read))) return;
  roll.storageIsUnchecked = true;
  journal.warn(
    `The pods of ${view.name} could not be read, so the action cannot tell whether its workers hold the data of Portworx or OpenShift Data Foundation. If they do, give the action access to the cluster, or give those pools an entry in pools.`,
  );
}

/** A rollout that drains has failed already if it cannot read the pods. */
function podsAreUnreadable({ view, policy, inspection }: NodesScope): boolean {
  if (policy.drain !== 'off') return false;
  return inspection ? !inspection.storage : !view.units.some(({ node }) => node);
}

function isUnplanned(unit: Worker, scope: NodesScope): boolean {
  return (
    isBehind(unit, scope) && (!scope.policy.pools.has(unit.pool) || usesSurge(unit.pool, scope))
  );
}
