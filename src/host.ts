import type { Runtime } from './engine.js';
import type { Artifacts, Runner } from './github/toolkit.js';
import type { Fetch } from './http/client.js';

/** Everything outside the program, apart from the file system. */
export interface Host extends Pick<Runtime, 'env' | 'clock' | 'processes' | 'requestSocket'> {
  readonly pid: number;
  readonly fetch: Fetch;
  readonly artifacts: Artifacts;
  readonly runner: Runner;
  /** Aborts when the runner signals the action to stop. */
  readonly cancelled: AbortSignal;
}
