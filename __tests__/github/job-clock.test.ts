import { expect, test } from 'vitest';
import { readJobClock } from '../../src/github/job-clock.js';
import { HOUR, MINUTE } from '../sim/clock.js';

const jwt = (claims) => `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.e30`;

// GitHub promises nothing about the runtime token, and the runner may omit RUNNER_ENVIRONMENT.
test.each([
  ['is missing', undefined],
  ['is opaque', 'opaque'],
  ['has no expiry', jwt({ scp: 'Actions.Results:1:2' })],
  ['lasts a day', jwt({ exp: 86_400 })],
  ['seems to have expired', jwt({ exp: 1 })],
])('a job is taken to end after six hours if its token %s', (_, ACTIONS_RUNTIME_TOKEN) => {
  const { length, timesOutAt } = readJobClock({
    startedAt: 0,
    timeBudget: HOUR,
    env: { ACTIONS_RUNTIME_TOKEN },
    declaredTimeout: undefined,
  });
  expect(length).toBe(HOUR);
  expect(timesOutAt).toBeGreaterThan(6 * HOUR - 2 * MINUTE);
  expect(timesOutAt).toBeLessThan(6 * HOUR);
});
