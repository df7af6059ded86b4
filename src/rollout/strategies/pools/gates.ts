import { subjectOf } from '../../model/groups.js';
import type { Pod } from '../../model/kubernetes.js';
import { activeUpgrades } from '../../model/status.js';
import { isOut, type Upgrade } from '../../model/upgrades.js';
import {
  findNodeFaults,
  findUnreadyWorkloads,
  nodesTakenDown,
} from '../../model/workload-health.js';
import { lookUp } from '../../model/workload-lookup.js';
import { findClosedGate } from '../common/stages.js';
import type { PoolsScope } from './slots.js';

// A pool rolls for hours, and some pod is on its way all that time. These tell that from damage.

/** Something is wrong that the pools which are rolling do not account for, so no other may start. */
export function needsTimeToRecover(scope: PoolsScope): boolean {
  const { roll } = scope;
  const isExcused = roll.upgrades.some(isOut) ? isInTransit(scope) : undefined;
  return (
    activeUpgrades(roll).some((upgrade) => isHeldAtGates(upgrade, scope)) ||
    findUnreadyWorkloads(scope, isExcused) !== undefined
  );
}

/**
 * The pool is held at its gates while another is rolling, and its own nodes show no cause. Its
 * timeout then waits for that pool. The wait ends, since no further pool starts meanwhile.
 */
export function mayBeDisturbedByOthers(upgrade: Upgrade, scope: PoolsScope): boolean {
  if (!scope.roll.upgrades.some(isOut) || !isHeldAtGates(upgrade, scope)) return false;
  const { condition, kubeNodes = [] } = subjectOf(upgrade, scope.view) ?? {};
  const [own, isMoving] = [new Set(kubeNodes.map(({ name }) => name)), isInTransit(scope)];
  return (
    condition === 'up' &&
    !findNodeFaults(kubeNodes, scope) &&
    !findUnreadyWorkloads(scope, (pod) => !own.has(pod.node ?? '') || isMoving(pod))
  );
}

function isHeldAtGates(upgrade: Upgrade, scope: PoolsScope): boolean {
  if (upgrade.stage !== 'verify') return false;
  return (upgrade.check?.fault ?? findClosedGate(upgrade, scope)) !== undefined;
}

/** The pod is leaving, its node is being replaced, or it has yet to have the settle-time to start. */
function isInTransit(scope: PoolsScope): (pod: Pod) => boolean {
  const { workloads, policy, now } = scope;
  const takenDown = nodesTakenDown(scope);
  const crashes = (pod: Pod) => workloads?.controllers && lookUp(workloads).isCrashLooping(pod);
  return (pod) =>
    pod.goneBy !== undefined ||
    takenDown.has(pod.node ?? '') ||
    (now - pod.createdAt < policy.settleTime && !crashes(pod));
}
