import type { EarliestEnd } from '../../rollout/model/cluster.js';
import { compareVersions } from '../../rollout/model/version.js';
import { missedSoak } from './blue-green.js';
import { errorOf, nodeCountsOf } from './operations.js';
import type { GkePool, Operation, UpgradeRecord } from './replies.js';
import { paceOf } from './settings.js';
import { parseVersion } from './version.js';

const QUICKEST_NODE_REPLACEMENT = 60_000;
const QUICKEST_BLUE_GREEN = 5 * 60_000;

/**
 * An edit of settings has the same type as an upgrade, and may count the pool's nodes too. A
 * blue-green upgrade may count none, but outlasts its soak.
 */
function isEdit(operation: Operation, { upgradeSettings }: GkePool): boolean {
  const counts = nodeCountsOf(operation);
  const length = Date.parse(operation.endTime) - Date.parse(operation.startTime);
  if (!counts) {
    const soak = Math.max(QUICKEST_BLUE_GREEN, paceOf(upgradeSettings, 1, 1).extra);
    return !(upgradeSettings.strategy === 'BLUE_GREEN' && length >= soak);
  }
  const isWhole = counts.total > 0 && counts.done === counts.total && !errorOf(operation);
  return isWhole && length < QUICKEST_NODE_REPLACEMENT;
}

/** The history may hold automatic upgrades alone, and then misses whatever came after them. */
function isOutdated(record: UpgradeRecord, pool: GkePool, upgrades: readonly Operation[]) {
  const target = parseVersion(record.targetVersion);
  const isLater = ({ startTime }: Operation) => Date.parse(startTime) > Date.parse(record.endTime);
  return (
    (target.length > 0 && compareVersions(target, parseVersion(pool.version)) < 0) ||
    upgrades.some((one) => isLater(one) && !isEdit(one, pool))
  );
}

/**
 * Why the last upgrade of a pool did not succeed. An edit must neither hide a failure nor be taken
 * for one. `oldKubelets` trail the version that the pool shows, and are unset if none could be read.
 */
export function findFailure(
  pool: GkePool,
  upgrades: readonly Operation[],
  newest: UpgradeRecord | undefined,
  oldKubelets: number | undefined,
  earliestEnd: EarliestEnd | undefined,
): string | undefined {
  const isProven = oldKubelets === 0;
  const isMoot =
    newest?.startType === 'AUTOMATIC' &&
    newest.state !== 'SUCCEEDED' &&
    (isProven || isOutdated(newest, pool, upgrades));
  const { state = '', startTime = '', endTime = '' } = (isMoot ? undefined : newest) ?? {};
  const isOnRecord = ['FAILED', 'CANCELED'].includes(state);
  const mayHaveFailed = isOnRecord || !isProven;
  const last = upgrades.find((one) =>
    mayHaveFailed ? !isEdit(one, pool) || errorOf(one) : nodeCountsOf(one),
  );
  const isRedeemed =
    state === 'SUCCEEDED' && Date.parse(startTime) > Date.parse(last?.startTime ?? '');
  const error = last && !isRedeemed ? errorOf(last) : undefined;
  if (error) return error;
  if (isOnRecord) return `its last upgrade is ${state}`;
  const isCleared = (one: Operation) =>
    state === 'SUCCEEDED' && Date.parse(endTime) > Date.parse(one.startTime);
  // A cancelled operation may have no error. But a pool that shrank ends short too.
  const counts = last && !isCleared(last) && !isProven ? nodeCountsOf(last) : undefined;
  if (counts && counts.done < counts.total)
    return `it ended after ${counts.done} of ${counts.total} nodes`;
  // One that missed its soak is as short as an edit.
  const final = upgrades.find((one) => missedSoak(one, earliestEnd) || !isEdit(one, pool));
  return final && oldKubelets === undefined && missedSoak(final, earliestEnd) && !isCleared(final)
    ? 'it ended without its soak, so it was cancelled or completed early, and only its kubelets could tell which'
    : undefined;
}
