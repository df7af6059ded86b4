import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { readInputs } from '../../src/inputs/inputs.js';
import { inputSchema } from '../../src/inputs/schema.js';

const action = parse(readFileSync(new URL('../../action.yml', import.meta.url), 'utf8'));

function read(inputs, env = {}) {
  const entries = Object.entries({ 'github-token': 'token', ...inputs });
  const variables = entries.map(([name, value]) => [`INPUT_${name.toUpperCase()}`, value]);
  return readInputs({ ...env, ...Object.fromEntries(variables) });
}

test('action.yml declares exactly the inputs that are read', () => {
  expect(Object.keys(action.inputs).sort()).toEqual(Object.keys(inputSchema.shape).sort());
});

test('an empty input means the default that action.yml declares', () => {
  const defaults = Object.entries(action.inputs)
    .filter(([, input]) => input.default && !input.default.startsWith('${{'))
    .map(([name, input]) => [name, input.default]);
  const functions = { approvalOf: expect.any(Function), recallApproval: expect.any(Function) };
  expect(read(Object.fromEntries(defaults))).toEqual({ ...read({ command: '  ' }), ...functions });
});

describe('input as people type it', () => {
  test.each([
    [
      'time-budget',
      '1h30m',
      ['90m', ' 1H 30M ', '1h\u00a030\u00a0m', '1.5h', '90 minutes', '5400s', '1 hour 30 min'],
    ],
    ['command', 'plan', ['Plan', ' PLAN\r\n']],
    ['one-zone-at-a-time', 'false', ['False', 'FALSE ']],
    ['parallel-pools', 'all', ['All', ' ALL\r\n']],
    ['parallel-pools', '2', [' 2 ', '02']],
    ['max-unavailable', '25%', ['25 %', '25\u202f%', ' 25% ']],
    ['clusters', 'a\nb', ['a\r\nb\r\n', '\n  a\n\n  b  \n', '- a\n- b', '# both\na\nb']],
    ['path', 'infra', ['./infra', 'infra/', '\uFEFFinfra', 'infra/../infra']],
    ['backend-config', 'key=a', ['key = a', 'key=a\r\n', 'key   = "a"']],
  ])('%s', (name, clean, variants) => {
    for (const variant of variants) {
      const { policy, terraform, command, rolloutName } = read({ [name]: variant });
      expect(read({ [name]: clean })).toMatchObject({ policy, terraform, command, rolloutName });
    }
  });

  test('durations are milliseconds', () => {
    const { policy } = read({ 'time-budget': '1h30m', 'poll-interval': '500ms' });
    expect(policy).toMatchObject({ timeBudget: 5_400_000, pollInterval: 500 });
  });
});

test.each([
  ['time-budget', '55', 'such as 500ms, 90s or 1h30m'],
  ['time-budget', '1h30', 'a number with a unit'],
  ['time-budget', '-5m', 'a number with a unit'],
  ['time-budget', '1,5h', 'a number with a unit'],
  ['time-budget', '0s', 'more than zero'],
  ['worker-timeout', '400d', 'at most 24 days'],
  ['command', 'aply', 'one of plan, apply'],
  ['max-unavailable', '0.2', 'a count such as 2'],
  ['max-unavailable', '120%', 'up to 100%'],
  ['one-zone-at-a-time', 'flase', 'one of true, false'],
  ['canary', '-1', 'a whole number'],
  ...['0', '00', '-1', '1.5', '50%', 'every'].map((value) => [
    'parallel-pools',
    value,
    'a count of at least 1, or all',
  ]),
  ['max-steps', '0', 'at least 1'],
  ['plan-digest', 'abc', '64 hex digits'],
  ['ignore-diffs', 'helm_release.app', 'address:attribute'],
])('%s: %s is refused', (name, value, expected) => {
  expect(() => read({ [name]: value })).toThrow(
    expect.objectContaining({
      reason: 'invalid-input',
      message: expect.stringMatching(new RegExp(`^${name} is "${value}", but .*${expected}`)),
    }),
  );
});

test('every wrong input is reported at once', () => {
  expect(() => read({ canary: 'x', 'max-steps': 'y' })).toThrow(/canary.*\nmax-steps/);
});

test('an input past the limit of size is refused without being shown', () => {
  expect(() => read({ variables: 'x'.repeat(100_001) })).toThrow(/^variables has 100001 char/);
});

describe('the default rollout name', () => {
  const nameOf = (inputs, env?) => read(inputs, env).rolloutName;

  test('ignores order, spelling and rotated credentials', () => {
    expect(nameOf({ clusters: 'a\nb', 'backend-config': 'key=x\nsecret_key=one' })).toBe(
      nameOf({ clusters: 'b\na', 'backend-config': 'secret_key=two\nkey=x', workspace: 'default' }),
    );
    expect(nameOf({ workspace: 'prod' })).toBe(nameOf({}, { TF_WORKSPACE: 'prod' }));
  });

  test.each([{ path: 'b' }, { workspace: 'b' }, { 'backend-config': 'key=b' }, { clusters: 'b' }])(
    'differs with %o',
    (inputs) => expect(nameOf(inputs)).not.toBe(nameOf({})),
  );
});

describe('secrets', () => {
  test('are the credentials of the backend, and not its settings about them', () => {
    const config = [
      ...['secret_key = "one"', 'client_private_key_pem=two', 'key=state'],
      ...['skip_credentials_validation=true', 'shared_credentials_file=a', 'secret_suffix=prod'],
    ];
    expect(read({ 'backend-config': config.join('\n') }).secrets).toEqual(['one', 'two']);
  });

  test('do not include the suffix that tells two states apart', () => {
    const nameOf = (suffix) => read({ 'backend-config': `secret_suffix=${suffix}` }).rolloutName;
    expect(nameOf('staging')).not.toBe(nameOf('production'));
  });

  test('include the variables that are named like credentials', () => {
    const secret = {
      AWS_SECRET_ACCESS_KEY: 'first-value',
      TF_VAR_db_password: 'second-value',
      TF_TOKEN_app_terraform_io: 'third-value',
    };
    const plain = { AWS_WEB_IDENTITY_TOKEN_FILE: '/var/run/token', USE_TOKEN: 'true' };
    expect(read({}, { ...secret, ...plain }).secrets).toEqual(Object.values(secret));
  });
});

test.each([
  [{ 'max-unavailable': '0' }, /^max-unavailable is "0" without max-surge.*max-unavailable: 1/],
  [{ 'max-unavailable': '0 %', 'max-surge': '0%' }, /without max-surge/],
  [{ pools: 'db: { max-unavailable: 0 }' }, /^pools: max-unavailable is 0 for db/],
])('%j could upgrade no worker, and is refused', (given, message) => {
  expect(() => read(given)).toThrow(message);
});
