import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { transitionNode } from '../../src/rollout/strategies/nodes/worker/node-upgrade.js';
import { MINUTE } from '../sim/clock.js';
import { frozen, NEW, NOW, upgradeOf } from '../support/core.js';
import { describeResult, ended, OVERDUE, read, SETTLED, upgraded } from '../support/transitions.js';

const at = (stage, fields) => upgradeOf('a1', { stage, ...fields });
const sent = (fields) => at('upgrade', { answer: 'accepted', seen: false, ...fields });
const back = (fields, stage = 'verify') => at(stage, { upAt: NOW, ...fields });
const request = { kind: 'requested', answer: 'sending', at: NOW, seen: false, to: NEW };
const busy = read({ condition: 'busy' });
const givenUp = read({ condition: 'failed' });
const withHook = (name) => upgraded({ policy: { hooks: { [name]: './hook' } } });
const soaking = upgraded({ policy: { soak: 10 * MINUTE } });
const gateIsClosed = upgraded({ closedGate: 'ingress is down' });
const surplus = read(null, { isSurplus: true });
const failure = { reason: 'worker-failed', text: '' };

const TABLE = [
  ['its hook ends', at('before-worker'), ended('before-worker'), 'drain'],
  [
    'its hook ends, with nothing to drain',
    at('before-worker'),
    ended('before-worker', undefined, false),
    'ready',
  ],
  [
    'its hook fails',
    at('before-worker'),
    ended('before-worker', 'exited 1'),
    'before-worker, hook-failed',
  ],
  ['somebody upgrades it during its hook', at('before-worker'), busy, 'upgrade, adopted'],
  ['its drain ends', at('drain'), ended('drain'), 'ready'],
  ['its drain is blocked', at('drain'), ended('drain', 'a budget'), 'drain, drain-blocked'],
  ['a task of another stage ends', at('drain'), ended('before-worker'), 'drain'],
  ['it reads as before', at('drain'), read(), 'drain'],
  ['it is gone during its drain', at('drain'), read(null), 'upgrade, adopted'],
  ['it has another version before its request', at('ready'), upgraded(), 'upgrade, adopted'],
  ['a new step finds it drained', at('ready'), { kind: 'resumed' }, 'drain'],
  ['its request is sent', at('ready'), request, 'upgrade'],

  ['its request is declined', sent({ answer: 'sending' }), { kind: 'declined' }, 'ready'],
  [
    'its request has no answer yet',
    sent({ answer: 'sending', at: OVERDUE }),
    upgraded(),
    'upgrade',
  ],
  ['a new step finds it requested', sent(), { kind: 'resumed' }, 'upgrade'],
  ['an unclear request does not show yet', sent({ answer: 'unknown' }), read(), 'upgrade'],
  [
    'an unclear request never shows',
    sent({ answer: 'unknown', at: SETTLED }),
    read(),
    'ready, lost',
  ],
  ['an accepted request does not show', sent({ at: SETTLED }), read(), 'upgrade'],
  ['the cloud works on it', sent({ answer: 'unknown', at: SETTLED }), busy, 'upgrade'],
  ['it takes too long', sent({ at: OVERDUE }), busy, 'upgrade, worker-failed'],
  ['it took long in a queue that moves', sent({ at: OVERDUE, movedAt: NOW }), busy, 'upgrade'],
  ['the cloud gives it up', sent({ seen: true }), givenUp, 'upgrade, worker-failed'],
  ['it reads as failed from before', sent(), givenUp, 'upgrade'],
  ['it is back on the old version', sent({ seen: true }), read(), 'upgrade'],
  [
    'it stays on the old version',
    sent({ seen: true, wrongSince: SETTLED }),
    read(),
    'upgrade, worker-failed',
  ],
  [
    'it is back without its settings',
    sent({ settings: { os: 'new' } }),
    read({ version: NEW, settings: { os: 'old' } }),
    'upgrade',
  ],
  ['it is back, on thin evidence', sent(), upgraded({ isConclusive: false }), 'upgrade'],
  ['it is back', sent(), upgraded(), 'verify, back'],
  ['its successor is up', sent(), read({ id: 'a9', version: NEW }), 'verify, back'],
  ['it is back after it had failed', sent({ failure }), upgraded(), 'verify, back'],
  ['it is back, and has a hook', sent(), withHook('after-worker'), 'after-worker, back'],
  ['its pool seems to want no successor', sent(), surplus, 'upgrade'],
  ['its pool wants no successor', sent({ surplusSince: SETTLED }), surplus, 'upgrade, surplus'],
  ['an added worker is gone', sent({ role: 'added' }), read(null), 'upgrade, gone'],

  ['it is healthy before its hook has run', back({}, 'after-worker'), upgraded(), 'after-worker'],
  ['its last hook ends', back({}, 'after-worker'), ended('after-worker'), 'verify'],
  [
    'its last hook fails',
    back({}, 'after-worker'),
    ended('after-worker', 'exited 1'),
    'after-worker, hook-failed',
  ],
  ['it is healthy', back(), upgraded(), 'verify, passed'],
  ['a gate is closed', back(), gateIsClosed, 'verify'],
  ['a gate stays closed', back({ upAt: OVERDUE }), gateIsClosed, 'verify, unhealthy'],
  ['its health check has not run', back(), withHook('health-check'), 'verify'],
  [
    'its health check has passed',
    back({ check: { at: NOW } }),
    withHook('health-check'),
    'verify, passed',
  ],
  [
    'its health check has failed',
    back({ check: { at: NOW, fault: 'no' } }),
    withHook('health-check'),
    'verify',
  ],
  [
    'it owes a check that this run lacks',
    back({ owesCheck: 'inherited' }),
    upgraded(),
    'verify, unhealthy',
  ],
  ['it soaks', back({ healthySince: NOW - 9 * MINUTE }), soaking, 'verify'],
  ['its soak is over', back({ healthySince: NOW - 10 * MINUTE }), soaking, 'verify, passed'],
];

test.each(TABLE)('%s', (_, upgrade, event, expected) => {
  expect(describeResult(transitionNode(frozen(upgrade), frozen(event), NOW))).toBe(expected);
});

test.each([
  [
    'a closed gate restarts the soak',
    back({ healthySince: 1, check: { at: 1 } }),
    gateIsClosed,
    { healthySince: undefined, check: undefined },
  ],
  [
    'a health check is kept',
    back(),
    ended('health-check', 'exited 1'),
    { check: { at: NOW, fault: 'health-check exited 1' } },
  ],
  [
    'a worker that is listed again is not surplus',
    sent({ surplusSince: SETTLED }),
    busy,
    { surplusSince: undefined },
  ],
  ['an adopted worker has to pass', at('drain'), busy, { role: 'adopted', mustPass: true }],
  [
    'a worker that recovers is no repair',
    at('drain', { role: 'repair' }),
    read(),
    { role: 'regular' },
  ],
])('%s', (_, upgrade, event, expected) => {
  expect(transitionNode(upgrade, event, NOW).upgrade).toMatchObject(expected);
});

test('the manual draws the same changes of stage', () => {
  const page = readFileSync(new URL('../../docs/how-it-works.md', import.meta.url), 'utf8');
  const drawn = page.replaceAll('_', '-').match(/[\w-]+ --> [\w-]+/g);
  const tested = TABLE.map(([, { stage }, , result]) => [stage, result.split(',')[0]])
    .filter(([from, to]) => from !== to)
    .map((pair) => pair.join(' --> '));
  expect(new Set(drawn)).toEqual(new Set(tested));
});
