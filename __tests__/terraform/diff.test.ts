import { expect, test } from 'vitest';
import { diffValues } from '../../src/terraform/diff.js';

test.each([
  ['a block', { token: 'a' }, { token: 'b' }, 'list.0.token'],
  ['a map that gains a key', { first: 'a' }, { first: 'a', second: 'b' }, 'list.0'],
  ['a map whose keys no schema could have', { 'Key-1': 'a' }, { 'Key-1': 'b' }, 'list.0'],
])('in a sensitive list, the change of %s is named as far as is safe', (_, before, after, path) => {
  const masks = { sensitive: [{ list: true }] };
  expect(diffValues({ list: [before] }, { list: [after] }, masks)).toMatchObject([{ path }]);
});
