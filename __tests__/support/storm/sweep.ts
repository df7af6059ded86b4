import { test } from 'vitest';

/**
 * Declares the tests for the `odd` or `even` seeds, so that two files share a sweep between two cores.
 * `SEEDS=1-1000` widens the range, and `SEEDS=417,530` replays those rollouts. `LOGS` names a folder
 * that gets each seed's whole story.
 */
export function sweep(parity, rollout, usualSeeds) {
  const seeds = (process.env.SEEDS ?? usualSeeds)
    .split(',')
    .flatMap((range) => {
      const [first, last = first] = range.split('-').map(Number);
      return Array.from({ length: last - first + 1 }, (_, index) => first + index);
    })
    .filter((seed) => seed % 2 === Number(parity === 'odd'));
  if (seeds.length === 0) test.skip(`no ${parity} seed is in the range`);
  test.each(seeds)('seed %i keeps every promise under mixed faults', async (seed) => {
    await rollout(seed);
  });
}
