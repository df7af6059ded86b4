import type { Unit } from '../model/cluster.js';
import type { Problem } from '../model/failure.js';
import {
  exemptionOf,
  hasSettings,
  isBehind,
  masterIsBehind,
  pinOf,
  settingsFor,
  showVersion,
  unitsDue,
  unitsTooOldFor,
  type ClusterScope,
} from '../model/goal.js';
import { count } from '../model/text.js';
import { minorsAhead } from '../model/version.js';
import { findPoolWithNoRoom } from '../surge/trouble.js';
import { hasWork } from './status.js';

const preflight = (message: string): Problem => ({ reason: 'preflight-failed', message });

/** What forbids work on this cluster, found before the write that it would spoil. */
export function findObstacle(scope: ClusterScope, began: boolean): Problem | undefined {
  const { view, roll } = scope;
  const { master, name } = view;
  if (master.state === 'failed' && !roll.masterRequest && !masterIsBehind(scope)) {
    return {
      reason: 'master-failed',
      message: `The last update of the master of ${name} did not succeed. The cloud says: ${master.detail}. Repair the master, then run the workflow again.`,
    };
  }
  if (!began && hasWork(scope) && view.pacedBy !== 'terraform') {
    if (master.state === 'unhealthy') {
      return preflight(
        `The master of ${name} is not healthy. The cloud says: ${master.detail}. Run the workflow again once it has recovered.`,
      );
    }
    // Later on it is waited out, as the cloud may be slow to take it back once the master has moved.
    if (master.blocksWorkers && master.state === 'ready' && unitsDue(scope).length > 0) {
      return preflight(master.blocksWorkers);
    }
    if (view.nodesProblem && master.state !== 'busy' && view.pacedBy === 'action') {
      return preflight(
        `The workers of ${name} could not be drained. ${view.nodesProblem} A drain needs kubectl, a working kubeconfig and a route from the runner to the cluster's API server. Run the workflow again once it has them.`,
      );
    }
  }
  const obstacle = view.units.map((unit) => obstacleOf(unit, scope)).find(Boolean);
  if (roll.surges.some(({ undo }) => undo)) return undefined;
  return obstacle ? preflight(obstacle) : (findSkewFault(scope) ?? findPoolWithNoRoom(scope));
}

/** What no apply can mend, short of building or deleting the pools concerned. */
export function findLastingObstacle(
  scope: ClusterScope,
  rebuilt: readonly string[],
): Problem | undefined {
  const stays = ({ pool }: Unit) => !rebuilt.includes(pool);
  const { master, units } = scope.view;
  const isBlocked = master.state === 'ready' && unitsDue(scope).some(stays);
  const message = [
    isBlocked ? master.blocksWorkers : undefined,
    ...units
      .filter((unit) => unit.patchesOnly && stays(unit))
      .map((unit) => obstacleOf(unit, scope)),
  ].find(Boolean);
  return message ? preflight(message) : undefined;
}

function obstacleOf(unit: Unit, scope: ClusterScope): string | undefined {
  const { obstacle, patchesOnly, version } = unit;
  if (!(obstacle ?? patchesOnly) || !isBehind(unit, scope)) return undefined;
  const goals = [scope.view.master.version, scope.roll.goal.master ?? []];
  const lacksMinor = version && goals.some((goal) => minorsAhead(goal, version) > 0);
  const lacksOnlyPatch = !lacksMinor && hasSettings(unit, settingsFor(unit, scope));
  return obstacle ?? (lacksOnlyPatch ? undefined : patchesOnly);
}

/** A pool that the rollout leaves behind can make the master's goal unreachable. */
function findSkewFault(scope: ClusterScope): Problem | undefined {
  const { view, roll } = scope;
  const goal = roll.goal.master;
  // An apply that waits for the window comes first, and may delete that pool.
  if (!goal || !masterIsBehind(scope) || roll.awaitsApply) return undefined;
  for (const { pool } of unitsTooOldFor(goal, view)) {
    const pin = pinOf(pool, scope);
    const isPinnedLow = pin && minorsAhead(goal, pin) > view.skew;
    const why =
      exemptionOf(pool, scope) ?? (isPinnedLow ? `pinned to ${showVersion(pin, view)}` : undefined);
    if (!why) continue;
    return preflight(
      `Pool ${pool} of ${view.name} is ${why}, and would trail a master on ${showVersion(goal, view)} by more than ${count(view.skew, 'minor')}. Upgrade that pool too, or choose a lower version.`,
    );
  }
  return undefined;
}
