import type { EarliestEnd } from '../../rollout/model/cluster.js';
import { isRunning } from './operations.js';
import type { GkePool, Operation } from './replies.js';
import { secondsOf } from './settings.js';

// A cancelled blue-green upgrade may leave no error and no count of nodes, but it misses its soak.

const BEFORE_SOAK = [
  'UPDATE_STARTED',
  'CREATING_GREEN_POOL',
  'CORDONING_BLUE_POOL',
  'DRAINING_BLUE_POOL',
];

/** The pool was read at `readAt`, and `upgrades` after that. `ends` come from the read before. */
export function earliestEndOf(
  { name: pool, updateInfo, upgradeSettings }: GkePool,
  upgrades: readonly Operation[],
  readAt: number,
  ends: readonly EarliestEnd[] = [],
): EarliestEnd | undefined {
  const known = ends.find((one) => one.pool === pool);
  const operation = upgrades.find(isRunning)?.name;
  if (!operation) return known;
  const soak = secondsOf(upgradeSettings.blueGreenSettings?.nodePoolSoakDuration) * 1000;
  const { phase = '', bluePoolDeletionStartTime = '' } = updateInfo?.blueGreenInfo ?? {};
  if (soak > 0 && BEFORE_SOAK.includes(phase)) return { pool, operation, at: readAt + soak };
  const soakEnd = Date.parse(bluePoolDeletionStartTime);
  if (soakEnd && phase === 'NODE_POOL_SOAKING') return { pool, operation, at: soakEnd };
  // A person may complete the upgrade before its soak is over.
  return phase === 'DELETING_BLUE_POOL' ? undefined : known;
}

export function missedSoak({ name, endTime }: Operation, earliest: EarliestEnd | undefined) {
  return name === earliest?.operation && Date.parse(endTime) < earliest.at;
}
