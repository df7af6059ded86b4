import { describe, expect, test } from 'vitest';
import { advance } from '../../src/rollout/step/advance.js';
import { decide } from '../../src/rollout/step/decide.js';
import { MINUTE } from '../sim/clock.js';
import { CLUSTER, frozen, IDS, NEW, NOW, stateOf, upgradeOf } from '../support/core.js';

/** A decision in a few words. */
function decided(given) {
  const { end, waitFor, events = [], effects = [] } = decide(frozen(stateOf(given)));
  if (end) return end.problem ? `failed: ${end.problem.reason}` : end.status;
  const nameOf = ({ kind, unit, worker, role }) =>
    [kind, unit?.id ?? unit ?? worker?.id, role !== 'regular' && role].filter(Boolean).join(' ');
  const steps = [...events, ...effects].map((one) =>
    one.task ? `${one.task.name} ${one.task.unit.id}` : nameOf(one.action ?? one.request ?? one),
  );
  return waitFor ? `wait for ${waitFor}` : steps.join(', ') || 'wait';
}

const problem = { reason: 'cloud-error', message: 'No.' };
const planIsDue = { terraform: { next: 'now' } };
const upgraded = { workers: { all: { version: NEW } } };
const masterIsDue = { goal: { master: [1, 33], patches: false, pins: [], settings: [] } };
const underWay = (...upgrades) => ({ roll: { upgrades } });
const requested = (id) => upgradeOf(id, { stage: 'upgrade', answer: 'accepted', seen: true });
const failure = { reason: 'unhealthy', text: 'it is sick' };
const sick = { condition: 'sick', detail: 'critical' };
const lastIsSick = { workers: { ...upgraded.workers, b3: sick } };
const drainOf = (id) => ({ kind: 'task', task: { name: 'drain', upgrade: id } });
const wave = {
  pool: 'default',
  key: 'k',
  base: 3,
  size: 4,
  stage: 'growing',
  originals: IDS,
  added: [],
};
const surging = { roll: { surges: [wave] } };
const closedWindow = { inputs: { window: 'Sun 01:00-05:00 UTC' } };

describe('the rules, in their order', () => {
  test.each([
    ['a cancel, even at the deadline', { cancelled: true, timeIsUp: true }, 'paused'],
    ['the deadline, even with a problem', { timeIsUp: true, problem }, 'unfinished'],
    ['Terraform at work', { running: [{ kind: 'plan' }], problem }, 'wait'],
    ['no claim, even with a problem', { claimed: new Set(), problem }, 'claim'],
    ['a problem, even when paused', { problem, stopRequest: 'pause' }, 'failed: cloud-error'],
    ['expired credentials', { problem: { ...problem, isExpiry: true } }, 'unfinished'],
    ['a pause', { stopRequest: 'pause' }, 'paused'],
    [
      "a pause, with the run's own plan due",
      { stopRequest: 'pause', facts: { approves: true }, ...planIsDue },
      'plan',
    ],
    ['an abandon', { stopRequest: 'abandon' }, 'abandoned'],
    ['a run in the queue', { stopRequest: 'make-way' }, 'unfinished'],
    ['no look at the queue for long', { queueCheckedAt: NOW - 60 * MINUTE }, 'check-for-stop'],
    ['clusters that are not known', { discovered: false, ...planIsDue }, 'discover'],
    ['no read', { readAt: undefined }, 'wait for the cloud to answer'],
    ['a cordon that nothing needs', { workers: { b1: { cordon: 'ours' } } }, 'uncordon'],
    ['a plan that is due', planIsDue, 'plan'],
    [
      'a plan and a busy master',
      { ...planIsDue, master: { state: 'busy' } },
      'wait for the master of prod',
    ],
    ['a plan late in the step', { ...planIsDue, facts: { deadline: NOW + MINUTE } }, 'unfinished'],
    ['a plan during a wave', { ...planIsDue, ...surging }, 'cancel-wave'],
    ['a failed upgrade', underWay({ ...requested('a1'), failure }), 'failed: unhealthy'],
    ['a failure during a wave', { problem, ...surging }, 'rollback-began'],
    ['an abandon during a wave', { stopRequest: 'abandon', ...surging }, 'rollback-began'],
    ['a rollback that has ended', { progress: { rollback: { problem } } }, 'failed: cloud-error'],
    ['outdated workers', {}, 'begin a1, begin a2'],
    ['outdated workers, with max-surge', { inputs: { 'max-surge': '1' } }, 'open-waves'],
    ['a master that is behind', { ...upgraded, roll: masterIsDue }, 'upgrade-master'],
    ['a last plan after the roll', { ...upgraded, terraform: { next: 'after-roll' } }, 'plan'],
    ['nothing left', upgraded, 'complete'],
    ['one sick worker left', lastIsSick, 'wait for workers of prod that are down: b3 (critical)'],
    ['the same, for hours', { ...lastIsSick, progress: { idleSince: 0 } }, 'failed: stalled'],
  ])('%s', (_, given, expected) => expect(decided(given)).toBe(expected));
});

describe('a worker that has begun', () => {
  const [draining, ready] = ['drain', 'ready'].map((stage) => underWay(upgradeOf('a1', { stage })));
  const alone = { inputs: { 'max-unavailable': '1' } };
  const othersAreDown = { workers: { b1: sick, b2: sick } };
  const running = [drainOf('a1')];
  test.each([
    ['is drained', draining, 'drain a1'],
    ['is not drained twice', { ...draining, ...alone, running }, 'wait for worker a1 (draining)'],
    ['is sent its upgrade', { ...ready, ...alone }, 'upgrade-worker a1'],
    [
      'is given up in its drain if others go down',
      { ...draining, ...othersAreDown, running },
      'withdraw a1, interrupt',
    ],
    [
      'is given up after its drain if others go down',
      { ...ready, ...othersAreDown },
      'withdraw a1',
    ],
    ['is given up if the window has closed', { ...ready, ...closedWindow }, 'withdraw a1'],
    ['is given up if it is up to date', { ...ready, ...upgraded }, 'withdraw a1'],
  ])('%s', (_, given, expected) => expect(decided(given)).toBe(expected));
});

describe('which workers start', () => {
  const queues = [{ name: 'q', limit: 1 }];
  test.each([
    ['the canary goes alone', { inputs: { canary: '1' } }, 'begin a1 canary'],
    ['one zone at a time', { inputs: { 'max-unavailable': '5' } }, 'begin a1, begin a2, begin a3'],
    [
      'a pool keeps one worker',
      { inputs: { 'max-unavailable': '6', 'one-zone-at-a-time': 'false' } },
      'begin a1, begin a2, begin a3, begin b1, begin b2',
    ],
    ['an upgrade under way takes a slot', underWay(requested('a1')), 'begin a2'],
    ['a sick worker takes a slot', { workers: { b1: { ...sick, version: NEW } } }, 'begin a1'],
    [
      'a full budget',
      underWay(requested('a1'), requested('a2')),
      'wait for worker a1 (upgrading), worker a2 (upgrading)',
    ],
    ["the cloud's queue", { view: { queues }, workers: { all: { queues: ['q'] } } }, 'begin a1'],
    [
      'a worker that has been down for long is first',
      { workers: { b2: sick }, roll: { downSince: { b2: 0 } } },
      'begin b2 repair',
    ],
    [
      'an outage',
      { workers: { all: sick }, roll: { downSince: { a1: 0 } } },
      'wait for the end of an outage: 6 of 6 workers in prod are unhealthy',
    ],
    [
      'a worker whose drain was blocked is last',
      { roll: { blocked: { a1: { tries: 1, why: '' } } } },
      'begin a2, begin a3',
    ],
    ['a worker that failed earlier goes alone', { roll: { failedWorkers: ['b2'] } }, 'begin b2'],
    ['a skipped pool', { inputs: { pools: 'default:\n  skip: true' } }, 'complete'],
    [
      'no offer',
      { workers: { all: { offer: undefined } } },
      "wait for the cloud to offer the master's version to the workers of prod",
    ],
    ['a back-off', { roll: { retryAt: NOW + 1 } }, 'wait for the cloud to take requests for prod'],
    ['a closed window', closedWindow, 'unfinished'],
    [
      'a window that is too short',
      { inputs: { window: 'Mon 12:00-12:05 UTC' } },
      'failed: invalid-input',
    ],
    ['an obstacle', { workers: { b1: { obstacle: 'No.' } } }, 'failed: preflight-failed'],
    ['workloads that are not inspected', { inspections: new Map() }, 'inspect'],
    ['a follow-up that is not checked', { dispatchChecked: false }, 'check-dispatch'],
    ['a claim that is not saved', { saved: { rollback: '[]', rest: '' } }, 'save'],
    [
      'the settle-time',
      { progress: { settleUntil: NOW + 1 } },
      'wait for the settle-time, in case an earlier run left requests that do not show yet',
    ],
    [
      'an old read',
      { readAt: NOW - 30 * MINUTE },
      'wait for a new read of the cloud, as the last one took too long to act on',
    ],
    ['an old check for a pause', { stopCheckedAt: NOW - 30 * MINUTE }, 'check-for-stop'],
  ])('%s', (_, given, expected) => expect(decided(given)).toBe(expected));
});

test('advance takes in a decision, and leaves the state that it was given as it is', () => {
  const before = frozen(stateOf());
  const { state } = advance(before, decide(before).events, NOW);
  expect(state.progress.rolls).toMatchObject([
    { cluster: CLUSTER, upgrades: ['a1', 'a2'].map((unit) => ({ unit, stage: 'drain' })) },
  ]);
  expect(before.progress.rolls[0].upgrades).toEqual([]);
});
