import { subjectOf } from '../../../model/groups.js';
import { poolPolicy } from '../../../model/policy.js';
import { listOf } from '../../../model/text.js';
import type { NodeUpgrade, Upgrade } from '../../../model/upgrades.js';
import { findClosedGate } from '../../common/stages.js';
import type { NodesScope } from './events.js';

/** Only those that have been seen healthy count: the rest were broken before the roll. */
export function findBrokenIngress(
  { roll, view }: NodesScope,
  alsoOwed: readonly string[] = [],
): string[] {
  const owed = [...roll.ingress, ...alsoOwed];
  return (view.loadBalancers ?? []).flatMap(({ id, state }) =>
    state === 'unhealthy' && owed.includes(id) ? id : [],
  );
}

/** What keeps an upgraded worker's slot taken, apart from the health check and the soak. */
export function findClosedWorkerGate(upgrade: Upgrade, scope: NodesScope): string | undefined {
  const worker = subjectOf(upgrade, scope.view);
  const closed = findClosedGate(upgrade, scope);
  if (closed || upgrade.kind !== 'node') return closed;
  if (worker?.cordon === 'ours') return `${worker.id} is still cordoned`;
  // Once ingress has been back, a later failure of it belongs to a worker that went down later.
  const isOthersTurn =
    upgrade.sawIngress &&
    scope.roll.upgrades.some(
      (other) => !(other.kind === 'node' && other.sawIngress) && !other.failure,
    );
  const down = isOthersTurn ? [] : findBrokenIngress(scope, upgrade.brokenIngress);
  return down.length > 0 ? `ingress has not recovered: ${listOf(down)}` : undefined;
}

export function soakOf({ pool, skipsSoak }: NodeUpgrade, { policy }: NodesScope): number {
  return skipsSoak ? 0 : poolPolicy(policy, pool).soak;
}
