import { expect, test, vi } from 'vitest';
import { createOctokit, GitHubApi, isUnclear } from '../../src/github/api.js';
import { Http, NoAnswer } from '../../src/http/client.js';
import { realClock } from '../sim/clock.js';

const context = { apiUrl: 'https://github.localhost', repository: 'acme/infra' };

function send(fetch, log = console) {
  const http = new Http(fetch, realClock, 1);
  const api = new GitHubApi(context, createOctokit('token', context), http, log);
  return api.send(api.request(api.rest.actions.getWorkflowRun, { run_id: 1 }));
}

const answer = (status, text, headers?) => async () => ({
  status,
  headers: new Headers(headers),
  text: async () => text,
});

test.each([
  [200, '{"id":1}', false],
  [204, '', false],
  [422, '{"message":"No"}', false],
  [200, '<html>', true],
  [200, '{"id":', true],
  [502, '{"message":"No"}', true],
  [999, '', true],
])('a reply of %i with "%s" is unclear: %s', async (status, text, expected) => {
  expect(isUnclear(await send(answer(status, text)))).toBe(expected);
});

test('a lost connection does not pass for a reply', async () => {
  await expect(send(() => Promise.reject(new Error('reset')))).rejects.toThrow(NoAnswer);
});

test('a deprecation header gives no warning', async () => {
  const warn = vi.spyOn(console, 'warn');
  await send(answer(200, '{}', { deprecation: '@1800000000' }));
  expect(warn).not.toHaveBeenCalled();
  warn.mockRestore();
});
