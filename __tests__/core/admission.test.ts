import { describe, expect, test } from 'vitest';
import { admit } from '../../src/rollout/chain/admission.js';
import { frozen } from '../support/core.js';

const OWNER = { runId: 20, attempt: 1, jobId: 200, workflow: 'deploy.yml' };
const SETTINGS = { all: 'a', terraform: 't' };

/** The second step of the chain that run 10 began has closed, unless `fields` say otherwise. */
function stored({ liveness = 'followed', control, commitIsOld = false, ...fields } = {}) {
  const checkpoint = {
    rollout: '10.1',
    chain: '10.1',
    link: 2,
    commit: 'abc',
    status: 'in-progress',
    owner: OWNER,
    settings: SETTINGS,
    scope: 'apply',
    retiredChains: [],
    completedChains: [],
    progress: { terraform: { applied: false } },
    ...fields,
  };
  return { checkpoint, liveness, control, commitIsOld };
}

const none = (fields) => ({ liveness: 'closed', commitIsOld: false, ...fields });
const closed = (status, fields) => stored({ status, liveness: 'closed', ...fields });
const asks = (request, rollout = '10.1') => ({ control: { request, rollout } });
const failed = closed('failed', { problem: { reason: 'unhealthy', message: 'No.' } });
const died = stored({ status: 'running', liveness: 'died' });
const alive = stored({ status: 'running', liveness: 'alive' });
const applied = stored({ progress: { terraform: { applied: true } } });

function admitted(run, rollout) {
  const owner = { ...OWNER, runId: 30, jobId: 300, ...run.owner };
  const identity = { command: 'apply', settings: SETTINGS, ...run, owner };
  const { kind, status, stopRequest, problem } = admit(frozen(identity), frozen(rollout));
  return [status ?? kind, stopRequest, problem?.reason].filter(Boolean).join(', ');
}

describe("a person's run", () => {
  test.each([
    ['apply', 'no rollout', none(), 'start'],
    ['apply', 'no rollout and a pause', none(asks('pause')), 'start, pause'],
    ['apply', 'no rollout and a later commit', none({ commitIsOld: true }), 'superseded'],
    ['apply', 'a rollout between steps', stored(), 'adopt'],
    ['apply', 'a step at work', alive, 'wait'],
    ['apply', 'a later approved commit', stored({ commitIsOld: true }), 'superseded'],
    ['apply', 'a paused rollout', closed('paused'), 'adopt, pause'],
    ['apply', 'a cancelled step', stored({ liveness: 'cancelled' }), 'adopt, pause'],
    ['apply', "another rollout's pause", stored(asks('pause', '5.1')), 'adopt'],
    ['apply', 'a failed rollout', failed, 'adopt'],
    ['apply', 'a complete rollout', closed('complete'), 'start'],
    ['apply', 'a request to abandon', stored(asks('abandon')), 'start'],
    ['workers', 'changes left to apply', stored(), 'idle'],
    ['workers', 'only workers left', applied, 'adopt'],
    ['resume', 'no rollout', none(), 'idle'],
    ['resume', 'no rollout and a pause', none(asks('pause')), 'start'],
    ['resume', 'a paused rollout', closed('paused'), 'adopt'],
    ['resume', 'a complete rollout', closed('complete'), 'idle'],
    ['abandon', 'no rollout', none(), 'idle'],
    ['abandon', 'a later approved commit', stored({ commitIsOld: true }), 'adopt, abandon'],
    ['abandon', 'a step at work', alive, 'wait'],
  ])('%s meets %s', (command, _, rollout, expected) => {
    expect(admitted({ command }, rollout)).toBe(expected);
  });

  test.each([
    ["a re-run of the chain's first run", { runId: 10, attempt: 2 }, stored(), 'superseded'],
    ['that re-run, once the chain has died', { runId: 10, attempt: 2 }, died, 'adopt'],
    ['a second job beside the first', { runId: 20 }, alive, 'failed, invalid-input'],
  ])('%s', (_, owner, rollout, expected) => expect(admitted({ owner }, rollout)).toBe(expected));
});

describe('a follow-up', () => {
  const next = { chain: '10.1', link: 3, commit: 'abc' };
  const other = { chain: '7.1', link: 5, commit: 'def' };
  test.each([
    ['its turn', next, stored(), 'adopt'],
    ['a step that is still closing', next, alive, 'wait'],
    ['a lost checkpoint', next, none(), 'start'],
    ['a lost checkpoint and a pause', next, none(asks('pause')), 'paused'],
    ['a pause', next, stored(asks('pause')), 'paused'],
    ['a request to abandon', next, stored(asks('abandon')), 'adopt, abandon'],
    ['a failure', next, failed, 'failed, unhealthy'],
    ['the end', next, closed('complete'), 'complete'],
    ['an abandoned rollout', next, closed('abandoned'), 'abandoned'],
    ['a later step', { ...next, link: 1 }, stored(), 'superseded'],
    ['its own step, taken by another run', { ...next, link: 2 }, stored(), 'superseded'],
    ['its own step, which died', { ...next, link: 2 }, died, 'adopt'],
    ['a chain that has replaced its own', other, stored({ retiredChains: ['7.1'] }), 'superseded'],
    ['its own chain, complete earlier', other, stored({ completedChains: ['7.1'] }), 'complete'],
    ['the complete rollout of another chain', other, closed('complete'), 'start'],
    ['the failure of another commit', other, failed, 'adopt'],
  ])('meets %s', (_, token, rollout, expected) =>
    expect(admitted({ token }, rollout)).toBe(expected),
  );

  test('of continue cannot start again without a checkpoint', () => {
    expect(admitted({ command: 'continue', token: next }, none())).toBe('failed, github-error');
  });
});

describe('a watchdog', () => {
  test.each([
    ['no rollout', none(), 'idle'],
    ['a chain that goes on', stored(), 'idle'],
    ['a step at work', alive, 'idle'],
    ['a step that died', died, 'adopt'],
    ['a rollout that waits', closed('waiting'), 'adopt'],
    ['a paused rollout', closed('paused'), 'idle'],
    ['a failed rollout', failed, 'idle'],
    ['a complete rollout', closed('complete'), 'idle'],
  ])('meets %s', (_, rollout, expected) => {
    expect(admitted({ command: 'continue' }, rollout)).toBe(expected);
  });
});
