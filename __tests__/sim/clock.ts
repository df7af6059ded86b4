import { setImmediate, setTimeout } from 'node:timers/promises';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;

export const realClock = {
  now: () => Date.now(),
  sleep: (ms, signal?) => setTimeout(Math.max(0, ms), undefined, { signal }).catch(() => {}),
};

/** Time that jumps to the next sleeper whenever nothing else can run. */
export class VirtualClock {
  #now;
  #sleepers = [];

  constructor(start = Date.UTC(2027, 0, 4, 9)) {
    this.#now = start;
  }

  now = () => this.#now;

  /** Resolves after `ms`, or at once when `signal` aborts. */
  sleep = (ms, signal?) =>
    new Promise<void>((resolve) => {
      if (signal?.aborted) return resolve();
      const wake = () => {
        this.#sleepers = this.#sleepers.filter((other) => other !== sleeper);
        signal?.removeEventListener('abort', wake);
        resolve();
      };
      const sleeper = { at: this.#now + Math.max(0, ms), wake };
      const later = this.#sleepers.findIndex((other) => other.at > sleeper.at);
      this.#sleepers.splice(later < 0 ? this.#sleepers.length : later, 0, sleeper);
      signal?.addEventListener('abort', wake);
    });

  /** Moves time on until `work` settles. */
  async drive(work, limit = 30 * 24 * HOUR) {
    const end = this.#now + limit;
    let settled = false;
    const mark = () => (settled = true);
    work.then(mark, mark);
    for (await setImmediate(); !settled; await setImmediate()) {
      const [next] = this.#sleepers;
      if (!next) throw new Error('Deadlock: the work is unfinished and nothing sleeps.');
      if (next.at > end) throw new Error('The work outlasted the limit on virtual time.');
      this.#now = next.at;
      next.wake();
    }
    return work;
  }
}
