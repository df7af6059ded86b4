import { isRunning, upgradesOf } from './operations.js';
import type { GkePool, Operation } from './replies.js';

const BEFORE_SOAK = [
  'UPDATE_STARTED',
  'CREATING_GREEN_POOL',
  'CORDONING_BLUE_POOL',
  'DRAINING_BLUE_POOL',
];

/** A cancelled blue-green upgrade may leave no error and no count of nodes, but it misses its soak. */
export class SoakWatch {
  /** By operation, the earliest end that has room for the soak. */
  private readonly earliestEnds = new Map<string, number>();

  /** `pools` were read at `readAt`, and `operations` after that. Returns those that ended too soon. */
  follow(pools: readonly GkePool[], operations: readonly Operation[], readAt: number): string[] {
    for (const { name, updateInfo, upgradeSettings } of pools) {
      const running = upgradesOf(name, operations).find(isRunning);
      const soak = parseFloat(upgradeSettings.blueGreenSettings?.nodePoolSoakDuration ?? '');
      if (running && soak && BEFORE_SOAK.includes(updateInfo?.blueGreenInfo?.phase ?? ''))
        this.earliestEnds.set(running.name, readAt + soak * 1000);
    }
    return operations
      .filter(({ name, endTime }) => Date.parse(endTime) < (this.earliestEnds.get(name) ?? 0))
      .map(({ name }) => name);
  }
}
