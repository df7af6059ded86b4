import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { parsePools } from '../../src/inputs/pools.js';
import { Failure } from '../../src/rollout/model/failure.js';

const GENERAL = {
  maxUnavailable: { percent: 20 },
  soak: 0,
  workerTimeout: 5_400_000,
  hooks: { 'before-worker': 'usual' },
};
const INPUTS = {
  'max-unavailable': { percent: 20 },
  soak: 0,
  'worker-timeout': 5_400_000,
  'before-worker': 'usual',
};
const read = (text) => Object.fromEntries(parsePools(text, INPUTS));

test.each([undefined, '', '# none yet\n', '{}'])('%j names no pool', (text) => {
  expect(read(text)).toEqual({});
});

test.each(['gpu: skip', 'gpu: Skip\r\n', '  gpu:\n    skip: True\n', '{"gpu": {"skip": true}}'])(
  '%j skips a pool',
  (text) => expect(read(text)).toEqual({ gpu: { ...GENERAL, skip: true } }),
);

test.each([
  'db: { max-unavailable: 1, soak: 10m, health-check: ./ok.sh }',
  'db:\n  Max-Unavailable: "1"\n  soak: 10 minutes # slow\n  health-check: |\n    ./ok.sh\n',
  'db:\n  max-unavailable: 1\n  soak: >\n    600s\n  health-check: ./ok.sh\n  skip: false',
])('%j overrides what it names, and inherits the rest', (text) => {
  const hooks = { 'before-worker': 'usual', 'health-check': './ok.sh' };
  expect(read(text)).toEqual({
    db: { ...GENERAL, skip: false, maxUnavailable: { count: 1 }, soak: 600_000, hooks },
  });
});

test.each(['db: { before-worker: "" }', 'db:\n  before-worker:\n'])(
  '%j switches a hook off',
  (text) => expect(read(text).db.hooks).toEqual({}),
);

test('pools may share settings through an anchor', () => {
  expect(read('a: &slow { soak: 1h }\nb: *slow').b.soak).toBe(3_600_000);
});

test('names that YAML could take for values stay as they are', () => {
  expect(Object.keys(read('no: skip\n1.10: skip\nnull: skip'))).toEqual(['no', '1.10', 'null']);
});

test.each([
  ['gpu', 'each pool name takes "skip" or settings'],
  ['- gpu', 'each pool name takes'],
  ['gpu:', 'each pool name takes'],
  ['gpu: skipped', 'each pool name takes'],
  ['gpu: skip\ngpu: skip', 'not valid YAML'],
  ['gpu:\n\tskip: true', 'not valid YAML'],
  ['*-gpu : skip', 'pool names take no wildcards'],
  ['db: { max_unavailable: 1 }', 'no setting "max_unavailable"; the nearest is "max-unavailable"'],
  ['db: { soak: 10 }', 'soak of db must be a number with a unit'],
  ['db: { max-unavailable: few }', 'max-unavailable of db must be a count such as 2'],
  ['db: { worker-timeout: 0s }', 'more than zero'],
  ['db: { skip: yes }', 'skip of db must be one of true, false'],
  ['db:\n  soak: [1m]', 'soak of db must be'],
  ['db:\n  health-check: [ -f ready ]', 'in quotes if it begins with ['],
  ['db:\n  health-check: ! grep Error log', 'begins with ! needs quotes'],
])('%j is refused', (text, advice) => {
  expect(() => read(text)).toThrow(
    expect.objectContaining({ reason: 'invalid-input', message: expect.stringContaining(advice) }),
  );
});

test('any command survives being written as YAML (seed 5)', () => {
  const name = fc.stringMatching(/^[a-z0-9][a-z0-9.-]{0,12}$/);
  const script = fc.array(fc.string()).map((lines) => lines.join('\n').trim());
  const survives = fc.property(name, script, (pool, command) => {
    const pools = read(stringify({ [pool]: { 'after-worker': command } }));
    expect(pools[pool].hooks['after-worker'] ?? '').toBe(command);
  });
  fc.assert(survives, { seed: 5, numRuns: 500 });
});

test('any text is either read or refused as invalid input (seed 5)', () => {
  const words = ['db', 'skip', 'soak', 'health-check', '1m', ': ', ': ', '\n', '\n  ', ' ', '- '];
  const piece = fc.constantFrom(...words, ...'{}[],*&!|>"\'#?%', '&a ', '*a', '---', '<<');
  const endsWell = fc.property(fc.array(piece), (pieces) => {
    try {
      read(pieces.join(''));
    } catch (error) {
      expect(error).toBeInstanceOf(Failure);
    }
  });
  fc.assert(endsWell, { seed: 5, numRuns: 5000 });
});
