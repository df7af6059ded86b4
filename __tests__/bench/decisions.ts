// Times the pure core, `decide` and `advance`, on large clusters that are a third upgraded.
import { readInputs } from '../../src/inputs/inputs.js';
import { newProgress, newRoll } from '../../src/rollout/model/progress.js';
import { advance } from '../../src/rollout/step/advance.js';
import { decide } from '../../src/rollout/step/decide.js';
import { initialState } from '../../src/rollout/step/state.js';
import { largeView } from '../support/large-view.js';
import { median, printTable, target } from './support/table.js';

const LIMITS = { 500: 5, 5000: 60 };
const REPEATS = 101;
const MAX_TURNS = 20;
const CLUSTER = { platform: 'ibm', id: 'large', name: 'large', locator: {} };

/** Each call gets a read of its own, as at a poll, so that none gains from the one before. */
function time(work, state) {
  const times = Array.from({ length: REPEATS }, () => {
    const fresh = { ...state, views: structuredClone(state.views) };
    const start = performance.now();
    work(fresh);
    return performance.now() - start;
  });
  return median(times);
}

const observed = (views) => ({
  kind: 'observed',
  observation: {
    kind: 'read',
    since: 0,
    views,
    access: new Map(),
    workloads: new Map(),
    unread: new Set(),
  },
  ...{ cancelled: false, timeIsUp: false },
});

/** Follows the rules until they wait, and gives the slowest of the turns on the way. */
function measure(size, inputs) {
  const { policy } = readInputs({ 'INPUT_GITHUB-TOKEN': 'x', INPUT_CANARY: '0', ...inputs });
  const progress = { ...newProgress({}), rolls: [newRoll(CLUSTER)] };
  progress.terraform.next = 'never';
  const facts = { mode: 'workers', approves: false, timeBudget: Infinity, deadline: Infinity };
  const views = new Map([[CLUSTER.id, largeView(size)]]);
  let state = {
    ...initialState(facts, policy, progress, 0),
    discovered: true,
    inspections: new Map([[CLUSTER.id, { findings: [], storage: {} }]]),
    claimed: new Set([CLUSTER.id]),
  };
  const slowest = { decide: 0, advance: 0 };
  for (let turn = 0; turn < MAX_TURNS; turn++) {
    const poll = (from) => advance(from, [observed(from.views.size ? from.views : views)], 0).state;
    state = poll(state);
    slowest.advance = Math.max(slowest.advance, time(poll, state));
    slowest.decide = Math.max(slowest.decide, time(decide, state));
    const { events = [], effects = [], end } = decide(state);
    if (end) throw new Error(JSON.stringify(end));
    if (events.length + effects.length === 0) return slowest;
    const ends = effects.flatMap((effect) => [
      { kind: 'started', effect },
      { kind: 'ended', effect, result: resultOf(effect) },
    ]);
    state = advance(state, [...events, ...ends], 0).state;
  }
  throw new Error(`The rules still have work after ${MAX_TURNS} turns.`);
}

const resultOf = ({ kind }) =>
  kind === 'send' ? { kind: 'answered', response: { answer: 'accepted' } } : { kind: 'done' };

const rows = Object.keys(LIMITS).flatMap((size) =>
  Object.entries({ rolling: {}, surging: { 'INPUT_MAX-SURGE': '100%' } }).map(([name, inputs]) => ({
    ...{ size, name },
    ...measure(Number(size), inputs),
  })),
);
printTable(
  ['Workers', 'One decision', 'Taking in one read'],
  rows.map((row) => [
    `${row.size}, ${row.name}`,
    ...[row.decide, row.advance].map((ms) => `${ms.toFixed(1)} ms`),
  ]),
);
console.log();
for (const { size, name, decide: ms } of rows) {
  target(
    `a decision at ${size} workers, ${name}, under ${LIMITS[size]} ms`,
    ms.toFixed(1),
    ms < LIMITS[size],
  );
}
