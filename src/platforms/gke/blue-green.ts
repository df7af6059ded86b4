import { isRunning, upgradesOf } from './operations.js';
import type { GkePool, Operation } from './replies.js';
import { secondsOf } from './settings.js';

const BEFORE_SOAK = [
  'UPDATE_STARTED',
  'CREATING_GREEN_POOL',
  'CORDONING_BLUE_POOL',
  'DRAINING_BLUE_POOL',
];
const FROM_SOAK = ['NODE_POOL_SOAKING', 'DELETING_BLUE_POOL'];

/** A cancelled blue-green upgrade may leave no error and no count of nodes, but it misses its soak. */
export class SoakWatch {
  /** By operation, the earliest end that has room for the soak. */
  private readonly earliestEnds = new Map<string, number>();

  /** `pools` were read at `readAt`, and `operations` after that. Returns those that ended too soon. */
  follow(pools: readonly GkePool[], operations: readonly Operation[], readAt: number): string[] {
    for (const { name, updateInfo, upgradeSettings } of pools) {
      const running = upgradesOf(name, operations).find(isRunning);
      const soak = secondsOf(upgradeSettings.blueGreenSettings?.nodePoolSoakDuration);
      const phase = updateInfo?.blueGreenInfo?.phase ?? '';
      if (!running || !soak) continue;
      if (BEFORE_SOAK.includes(phase)) this.earliestEnds.set(running.name, readAt + soak * 1000);
      // A person may complete the upgrade early once it soaks.
      if (FROM_SOAK.includes(phase)) this.earliestEnds.delete(running.name);
    }
    return operations
      .filter(({ name, endTime }) => Date.parse(endTime) < (this.earliestEnds.get(name) ?? 0))
      .map(({ name }) => name);
  }
}
