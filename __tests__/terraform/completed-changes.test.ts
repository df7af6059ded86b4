import { expect, test } from 'vitest';
import { changesAmong } from '../../src/terraform/terraform.js';

const update = { address: 'a.b', action: 'update' };
const replace = { address: 'a.b', action: 'replace' };
const deposed = { address: 'a.b', action: 'delete', isDeposed: true };

test.each([
  [1, [update]],
  [2, [replace]],
  [1, [deposed]],
  [2, [update, deposed]],
  [3, [replace, deposed]],
])('an address is done when it has completed %i times for %j', (times, changes) => {
  const doneAfter = (count) => changesAmong(Array(count).fill('a.b'), { changes });
  expect(doneAfter(times - 1)).toEqual([]);
  expect(doneAfter(times)).toEqual(changes);
});
