import { expect, test } from 'vitest';
import { transitionRetirement } from '../../src/rollout/strategies/nodes/worker/retirement.js';
import { frozen, NOW } from '../support/core.js';
import { describeResult, ended } from '../support/transitions.js';

const turn = (stage) => ({ kind: 'drain-started', stage });

test.each([
  ['cordon', 'the cordon ends', ended('cordon'), 'cordoned'],
  ['cordon', 'the cordon fails', ended('cordon', 'no route'), 'cordoned'],
  ['cordoned', 'its turn comes', turn('drain'), 'drain'],
  ['cordoned', 'its turn comes, with a hook', turn('before-worker'), 'before-worker'],
  ['cordoned', 'a task of another stage ends', ended('drain'), 'cordoned'],
  ['cordoned', 'a new step opens', { kind: 'resumed' }, 'cordoned'],
  ['before-worker', 'the hook ends', ended('before-worker'), 'drain'],
  ['before-worker', 'there is nothing to drain', ended('before-worker', undefined, false), 'ready'],
  ['before-worker', 'the hook fails', ended('before-worker', 'no'), 'before-worker, hook-failed'],
  ['drain', 'the drain ends', ended('drain'), 'ready'],
  ['drain', 'the drain is blocked', ended('drain', 'a budget'), 'drain, drain-blocked'],
  ['ready', 'a new step opens', { kind: 'resumed' }, 'drain'],
  ['ready', 'the request is sent', { kind: 'requested', answer: 'sending' }, 'delete'],
  ['delete', 'the request is declined', { kind: 'declined' }, 'ready'],
  ['delete', 'a new step opens', { kind: 'resumed' }, 'delete'],
])('in %s, %s', (stage, _, event, expected) => {
  const retirement = frozen({ kind: 'retirement', unit: 'a1', stage });
  expect(describeResult(transitionRetirement(retirement, event, NOW))).toBe(expected);
});
