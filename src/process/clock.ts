import { setTimeout } from 'node:timers/promises';

export const systemClock = {
  now: Date.now,
  sleep: (milliseconds: number, signal?: AbortSignal) =>
    setTimeout(Math.max(0, milliseconds), undefined, { signal }).catch(() => undefined),
};
