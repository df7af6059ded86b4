import { test } from 'vitest';
import { stormyRollout } from '../support/stormy-rollout.js';

// `SEEDS=1-1000` widens the sweep, and `SEEDS=417` replays one rollout.
const [first, last = first] = (process.env.SEEDS ?? '1-60').split('-').map(Number);
const seeds = Array.from({ length: last - first + 1 }, (_, index) => first + index);

test.each(seeds)('seed %i keeps every promise under mixed faults', async (seed) => {
  await stormyRollout(seed);
});
