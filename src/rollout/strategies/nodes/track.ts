import { idsOf, poolOf, type NodesView, type Unit, type Worker } from '../../model/cluster.js';
import { idsUnderWay } from '../../model/groups.js';
import type { Roll } from '../../model/progress.js';
import { union } from '../../model/text.js';
import { formatVersion, minorOf } from '../../model/version.js';
import { trackControlPlane } from '../common/control-plane.js';
import {
  adoptUpgrades,
  checkSuspects,
  hasGates,
  looksForRequests,
  recordCleared,
  suspectUncleared,
  trackEarlierFailures,
  wasUpgradedUnseen,
} from '../common/recovery.js';
import { trackDrains } from './drain/progress.js';
import { warnOfUncheckedStorage } from './storage.js';
import { trackSizes } from './surge/ownership.js';
import { onlySurgeCanReplace, surgeOf, warnOfLimits } from './surge/pools.js';
import { trackSurges } from './surge/track.js';
import type { NodesRead, NodesScope } from './worker/events.js';
import { isDownAlready } from './worker/node-upgrade.js';
import { matchSuccessors, trackUpgrades } from './worker/track.js';

export function trackNodes(read: NodesRead): void {
  const { roll, view, now } = read;
  const outsideWaves = () => view.units.filter(({ pool }) => !surgeOf(pool, roll));
  if (mayHideReplacement(read)) settleAgain(read);
  suspectUncleared(read);
  trackControlPlane(read);
  roll.canary = canaryOf(read);
  for (const isOfKind of looksForRequests(read) ? unrecordedUpgrades(read) : []) {
    matchSuccessors(read);
    adoptUpgrades(outsideWaves().filter(isOfKind), read);
  }
  const hasLostWave = trackSurges(read);
  const failed = checkSuspects(outsideWaves(), read);
  if (failed.length > 0) roll.failedWorkers = union(roll.failedWorkers, idsOf(failed));
  trackEarlierFailures(read, (worker) => !onlySurgeCanReplace(worker, read));
  trackUpgrades(read);
  trackDrains(read);

  // Health means little while the master, which reports it, is being upgraded.
  const down = view.master.state === 'busy' ? [] : view.units.filter(isDownAlready);
  roll.downSince = Object.fromEntries(down.map(({ id }) => [id, roll.downSince[id] ?? now]));
  const healthy = view.loadBalancers?.filter(({ state }) => state === 'healthy') ?? [];
  roll.ingress = union(roll.ingress, idsOf(healthy));
  recordCleared(read);
  if (hasLostWave) {
    settleAgain(read);
    suspectUncleared(read);
  }
  trackSizes(read);
  if (!read.previous && read.facts.approves) warnOfLimits(read);
  warnOfUncheckedStorage(read);
}

/** A canary counts only for the version and the settings that it got. */
export function canaryOf({ roll, view }: NodesScope): Roll['canary'] {
  const settings = union(view.pools.flatMap((pool) => Object.values(pool.settings)));
  const of = [formatVersion(minorOf(view.master.version)), ...settings.sort()].join();
  return roll.canary.of === of ? roll.canary : { of, passed: 0 };
}

/** Signs of an upgrade without a record. A leaving worker is first, so that a new one is its successor. */
function unrecordedUpgrades(read: NodesRead): ((worker: Worker) => boolean)[] {
  // Unless a step has died, it may be anybody's upgrade, and is followed only for its gates.
  const matters = ({ pool }: Worker) => read.facts.recovering || hasGates(pool, read);
  return [
    (worker) => worker.condition === 'leaving' && matters(worker),
    (worker) => worker.condition === 'busy' && matters(worker),
    (worker) => wasUpgradedUnseen(worker, read),
  ];
}

/**
 * An autoscaled zone is as large as the workers that it has. So until a successor is listed, a
 * replace that is on no record looks like a zone that has shrunk.
 */
function mayHideReplacement({ roll, view, previous, progress }: NodesRead): boolean {
  if (!progress.workersInDoubt || !previous) return false;
  const known = new Set([...idsUnderWay(roll), ...idsOf(view.units)]);
  const sizeAt = ({ pool, zone }: Unit, of: NodesView) => poolOf(pool, of)?.sizes[zone] ?? 0;
  return previous.units.some(
    (unit) => !known.has(unit.id) && sizeAt(unit, view) < sizeAt(unit, previous),
  );
}

function settleAgain({ progress, policy, now }: NodesRead): void {
  progress.workersInDoubt = true;
  progress.settleUntil = Math.max(progress.settleUntil, now + policy.settleTime);
}
