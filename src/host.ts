import type { Runner } from './github/runner.js';
import type { Artifacts } from './github/toolkit.js';
import type { Fetch } from './http/client.js';
import type { Processes } from './process/processes.js';
import type { Clock, Environment } from './rollout/model/environment.js';

/** Everything outside the program, apart from the file system. */
export interface Host {
  readonly env: Environment;
  readonly pid: number;
  readonly fetch: Fetch;
  readonly clock: Clock;
  readonly processes: Processes;
  readonly artifacts: Artifacts;
  readonly runner: Runner;
  /** Aborts when the runner signals the action to stop. */
  readonly cancelled: AbortSignal;
}
