// The rivals. Each is given the durations that the workers had in our own run, in the same order.
import { MINUTE, SECOND } from '../../sim/clock.js';

const total = (numbers) => numbers.reduce((sum, number) => sum + number, 0);

/** When the last of these ends, if at most `width` are under way at once. */
function slidingWindow(durations, width) {
  const freeAt = Array(width).fill(0);
  for (const duration of durations) freeAt[freeAt.indexOf(Math.min(...freeAt))] += duration;
  return Math.max(...freeAt);
}

/** The provider's own waits for each worker. bench/provider.ts shows this to be an upper bound. */
export const SERIAL_OVERHEAD = MINUTE;

/** One worker after another, in one job. It polls every 10 seconds at its slowest. */
export function serial(workers) {
  const time = total(workers.map(({ duration }) => duration + SERIAL_OVERHEAD));
  return { time, down: 1, runs: 1, minutes: Math.ceil(time / MINUTE), cloud: time / (10 * SECOND) };
}

/** `wait_for_worker_update = false` sends every request and leaves. Only classic queues them. */
export function unwaited(workers, kind) {
  const down = kind === 'vpc' ? workers.length : classicQueue(workers.length);
  const time = slidingWindow(
    workers.map(({ duration }) => duration),
    down,
  );
  return { time, down, runs: 1, minutes: 1, cloud: 1 + 2 * workers.length };
}

export const classicQueue = (size) => Math.max(1, Math.floor(size / 5));
