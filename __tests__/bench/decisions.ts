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
  reading: { kind: 'read', since: 0, views, access: new Map() },
  ...{ cancelled: false, timeIsUp: false },
});

/** Follows the rules until they wait, and gives the slowest of the turns on the way. */
function measure(size, inputs) {
  const { policy } = readInputs({ 'INPUT_GITHUB-TOKEN': 'x', INPUT_CANARY: '0', ...inputs });
  const progress = { ...newProgress({}), rolls: [newRoll(CLUSTER)] };
  progress.terraform.next = 'never';
  const facts = { mode: 'workers', approves: false, budget: Infinity, deadline: Infinity };
  const views = new Map([[CLUSTER.id, largeView(size)]]);
  let state = {
    ...initialState(facts, progress, 0),
    surveyed: true,
    claimed: new Set([CLUSTER.id]),
  };
  const slowest = { decide: 0, advance: 0 };
  for (let turn = 0; turn < MAX_TURNS; turn++) {
    const poll = (from) =>
      advance(from, [observed(from.views.size ? from.views : views)], policy, 0);
    state = poll(state);
    slowest.advance = Math.max(slowest.advance, time(poll, state));
    slowest.decide = Math.max(
      slowest.decide,
      time((from) => decide(from, policy), state),
    );
    const { start = [], end } = decide(state, policy);
    if (end) throw new Error(JSON.stringify(end));
    if (start.length === 0) return slowest;
    const events = start.flatMap((move) => [
      { kind: 'started', move },
      { kind: 'ended', move, result: resultOf(move) },
    ]);
    state = advance(state, events, policy, 0);
  }
  throw new Error(`The rules still start ${decide(state, policy).start?.[0].kind}.`);
}

const resultOf = ({ kind }) =>
  kind === 'send' ? { kind: 'answered', receipt: { answer: 'accepted' } } : { kind: 'done' };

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
