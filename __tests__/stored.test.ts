import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseCheckpoint, parseControl } from '../src/rollout/model/checkpoint.js';
import {
  decodeProgress,
  decodeRoll,
  decodeTimelines,
  encodeProgress,
} from '../src/rollout/model/codec.js';
import { formatInput, parseToken } from '../src/rollout/model/token.js';

// Releases have stored these, so they are never edited. A new format adds its own.
const COMMIT = '78b3ba12002f9cab5cbb57fac87d8c703702a196';

test('a checkpoint of format 1 opens whole', () => {
  const text = readFileSync(new URL('fixtures/checkpoint-1.json', import.meta.url), 'utf8');
  expect(parseCheckpoint(text)).toEqual(JSON.parse(text));
});

test('a request of format 1 opens whole', () => {
  const control = { format: 1, request: 'pause', rollout: '9001.1' };
  expect(parseControl(JSON.stringify(control))).toEqual(control);
});

test.each([
  [`9001.1-2-${COMMIT}`, { workersOnly: false, sizes: {} }],
  [
    `9001.1-2-${COMMIT}-workers~00001a1b2c00.4`,
    { workersOnly: true, sizes: { '00001a1b2c00': 4 } },
  ],
])('the token %s opens whole', (text, rest) => {
  expect(parseToken(text)).toEqual({ chain: '9001.1', link: 2, commit: COMMIT, ...rest });
  expect(formatInput(parseToken(text))).toBe(text);
});

// The bundle of commit 6865f2e wrote these, byte for byte.
test.each([
  ['half-grown-wave', parseCheckpoint],
  ['update-before-growing', parseCheckpoint],
  ['paused', parseCheckpoint],
  ['pause-request', parseControl],
])('the released artifact %s opens whole', (name, parse) => {
  const text = readFileSync(new URL(`fixtures/released/${name}.json`, import.meta.url), 'utf8');
  expect(parse(text)).toEqual(JSON.parse(text));
});

test.each([
  'checkpoint-1',
  'released/half-grown-wave',
  'released/update-before-growing',
  'released/paused',
])('the progress in %s loses nothing on its way through the codec', (name) => {
  const { progress } = parseCheckpoint(
    readFileSync(new URL(`fixtures/${name}.json`, import.meta.url), 'utf8'),
  );
  expect(encodeProgress(decodeProgress(progress), decodeTimelines(progress))).toEqual(progress);
});

test.each([
  ['requested', { stage: 'upgrade', role: 'regular', seen: false }, ['upgrade']],
  ['found under way', { stage: 'upgrade', role: 'adopted', seen: true }, ['upgrade']],
  ['back', { stage: 'verify', role: 'regular', seen: true }, ['verify']],
  ['only chosen', { stage: 'ready', role: 'regular', seen: false }, []],
  ['busy with other work', { stage: 'upgrade', role: 'adopted', seen: false }, []],
])('a stored pool that was %s', (_, fields, stages) => {
  const { upgrades } = decodeRoll({ flights: [{ unit: 'batch', pool: 'batch', ...fields }] });
  expect(upgrades).toMatchObject(stages.map((stage) => ({ kind: 'pool', stage })));
});
