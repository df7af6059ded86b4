import { expect, test } from 'vitest';
import { transitionPool } from '../../src/rollout/strategies/pools/pool-upgrade.js';
import { MINUTE } from '../sim/clock.js';
import { frozen, NEW, NOW, upgradeOf } from '../support/core.js';
import { describeResult, ended, OVERDUE, read, SETTLED } from '../support/transitions.js';

const sent = (fields) =>
  upgradeOf('a1', { kind: 'pool', stage: 'upgrade', answer: 'accepted', seen: false, ...fields });
const back = (fields) => upgradeOf('a1', { kind: 'pool', stage: 'verify', upAt: NOW, ...fields });
const pool = (fields, rest) => read({ pace: { atOnce: 1, extra: 0 }, ...fields }, rest);
const busy = (fields) => pool({ condition: 'busy', detail: '1 of 3', ...fields });
const done = (rest) => pool({ version: NEW }, rest);
const still = { at: OVERDUE, lastDetail: '1 of 3' };
const checked = done({ policy: { hooks: { 'health-check': './check' } } });

test.each([
  ['its request has no answer yet', sent({ answer: 'sending' }), done(), 'upgrade'],
  [
    'an unclear request never shows',
    sent({ answer: 'unknown', at: SETTLED }),
    pool(),
    'upgrade, lost',
  ],
  ['a node finishes, however late', sent({ at: OVERDUE }), busy(), 'upgrade, progressed'],
  ['no node finishes for too long', sent(still), busy(), 'upgrade, worker-failed'],
  ['the cloud soaks it', sent(still), busy({ soaksUntil: NOW + MINUTE }), 'upgrade'],
  ['its settings ask for a pause', sent(still), busy({ pace: { extra: MINUTE } }), 'upgrade'],
  [
    'the cloud gives it up',
    sent({ seen: true }),
    pool({ condition: 'failed' }),
    'upgrade, worker-failed',
  ],
  ['it is done, on thin evidence', sent(), done({ isConclusive: false }), 'upgrade'],
  ['it is done', sent(), done(), 'verify, back'],
  [
    'it has been deleted',
    sent({ surplusSince: SETTLED }),
    read(null, { isSurplus: true }),
    'upgrade, surplus',
  ],
  ['it is healthy', back(), done(), 'verify, passed'],
  ['its health check has not run', back(), checked, 'verify'],
  ['a gate stays closed', back({ upAt: OVERDUE }), done({ closedGate: 'no' }), 'verify, unhealthy'],
])('%s', (_, upgrade, event, expected) => {
  expect(describeResult(transitionPool(frozen(upgrade), frozen(event), NOW))).toBe(expected);
});

test.each([
  [undefined, 'verify, passed'],
  ['exited 1', 'verify'],
])('a health check with the fault %s leads to: %s', (fault, expected) => {
  const { upgrade } = transitionPool(back(), ended('health-check', fault), NOW);
  expect(describeResult(transitionPool(upgrade, checked, NOW))).toBe(expected);
});
