import type { Resizing, Worker } from '../../rollout/model/cluster.js';
import { compareVersions } from '../../rollout/model/version.js';
import { isBareMetal } from './limits.js';
import type { IbmPool } from './replies.js';

const CONDITIONS: readonly Worker['condition'][] = ['failed', 'leaving', 'busy', 'sick', 'up'];

/** A worker that waits in IBM's queue is still `deployed` and healthy there. */
const rankOf = ({ condition, isQueued }: Worker) => CONDITIONS.indexOf(isQueued ? 'up' : condition);

/** IBM removes by state, then by health, then the oldest version, then in the order of the ids. */
export function resizingOf(pool: IbmPool, workers: readonly Worker[]): Resizing {
  const ordered = workers.toSorted(
    (a, b) =>
      rankOf(a) - rankOf(b) ||
      compareVersions(a.version ?? [], b.version ?? []) ||
      Number(a.id > b.id) - Number(a.id < b.id),
  );
  return {
    // A pool's id is its cluster's id and seven more digits.
    key: pool.id
      .toLowerCase()
      .replace(/[^a-z0-9]/g, '')
      .slice(-12),
    size: pool.workerCount,
    removalOrder: ordered.map(({ id }) => id),
    obstacle: findObstacle(pool),
  };
}

function findObstacle({ autoscaleEnabled, flavor }: IbmPool): string | undefined {
  if (autoscaleEnabled) return 'an autoscaler sets its size';
  return isBareMetal(flavor)
    ? 'extra bare metal is slow to come and can be billed by the month'
    : undefined;
}
