import { hash } from 'node:crypto';

/** A repeatable source of chance. Give each user its own seed, so that they do not interact. */
export function seededRandom(seed) {
  let draws = 0;
  const next = () => parseInt(hash('sha256', `${seed}/${draws++}`).slice(0, 8), 16) / 2 ** 32;
  const between = (low, high) => low + Math.floor(next() * (high - low + 1));
  return {
    between,
    chance: (probability) => next() < probability,
    pick: (items) => items[between(0, items.length - 1)],
  };
}
