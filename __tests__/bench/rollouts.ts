// The worker phase in virtual time: the action against the provider, and against the ideal.
import { writeFileSync } from 'node:fs';
import { MINUTE, SECOND } from '../sim/clock.js';
import { drawChart } from './support/chart.js';
import { idealRoll, idealSurge } from './support/ideal.js';
import { classicQueue, serial, unwaited } from './support/models.js';
import { playRollout } from './support/rollout.js';
import { hours, mean, printTable, target } from './support/table.js';

const ALL_SEEDS = 40;
const SEEDS = Number(process.env.SEEDS ?? ALL_SEEDS);
const SIZES = (process.env.SIZES ?? '6,9,48,498').split(',').map(Number);

const windowOf = (size) => Math.ceil(size / 5);
const rolling = (facts, size) => idealRoll(facts, windowOf(size));
const CASES = {
  defaults: { inputs: {}, ideal: rolling },
  'without drains': { inputs: { drain: 'off' }, ideal: rolling },
  '`max-surge: 100%`': { inputs: { 'max-surge': '100%' }, ideal: idealSurge },
  'on classic': {
    kind: 'classic',
    inputs: {},
    ideal: (facts, size) => idealRoll(facts, Math.min(windowOf(size), classicQueue(size))),
  },
  'on a schedule': { only: 48, inputs: { 'continue-by': 'schedule' } },
  'with load balancers that fail': { only: 48, inputs: {}, fragileIngress: true },
};

/** A rollout takes seconds to play, and a large one minutes, so only the headline gets every seed. */
function seedsFor(size, name) {
  if (size > 100) return 1;
  if (size === 48 && name === 'defaults') return SEEDS;
  return Math.ceil(SEEDS / (/defaults|without drains/.test(name) ? 4 : 10));
}

const MEANS = [
  ...['time', 'best', 'drain', 'bestDrain', 'runs', 'minutes'],
  ...['cloud', 'github', 'kubernetes', 'callsPerPoll', 'kubernetesPerPoll'],
];
const WORST = ['down', 'etaError', 'mostKubernetesPerPoll'];

function summarise(name, runs) {
  const of = (key) => runs.map((run) => run[key]);
  const means = MEANS.map((key) => [key, mean(of(key))]);
  const worst = WORST.map((key) => [key, Math.max(...of(key))]);
  return { name, seeds: runs.length, ...Object.fromEntries([...means, ...worst]) };
}

async function measure(size) {
  const rows = {};
  for (const [name, { only = size, ideal, ...setting }] of Object.entries(CASES)) {
    if (only !== size) continue;
    const runs = [];
    for (let seed = 1; seed <= seedsFor(size, name); seed++) {
      const { facts, ...run } = await playRollout({ size, ...setting }, seed);
      const best = ideal?.(facts, size);
      const bestDrain = best && mean(best.drainTimes);
      runs.push({ ...run, workers: facts.built, best: best?.time, bestDrain });
    }
    const rival = (title, model) =>
      summarise(
        title,
        runs.map(({ workers }) => model(workers)),
      );
    if (name === 'defaults') {
      rows.serial = rival('Provider, serial', serial);
      rows.outage = rival('Provider, not waiting', (workers) => unwaited(workers, 'vpc'));
    }
    if (name === 'on classic') {
      rows.queue = rival('Provider, not waiting, on classic', (workers) =>
        unwaited(workers, 'classic'),
      );
    }
    rows[name] = summarise(`Action, ${name}`, runs);
  }
  return rows;
}

const figure = (value, digits = 0) =>
  Number.isNaN(value)
    ? ''
    : value.toLocaleString('en', { minimumFractionDigits: digits, maximumFractionDigits: digits });

function print(size, rows) {
  const head = [
    'Time',
    'Speed-up',
    'To ideal',
    'A drain, in s',
    'Most down',
    'Runs',
    'Runner minutes',
    'Cloud calls',
    'GitHub calls',
    'Kubernetes calls',
    'Seeds',
  ];
  const cells = (row) => [
    ...[
      row.name,
      hours(row.time),
      figure(rows.serial.time / row.time, 2),
      figure(row.time / row.best, 3),
      figure(row.drain / SECOND),
    ],
    ...[
      row.down,
      figure(row.runs, 1),
      figure(row.minutes),
      figure(row.cloud),
      figure(row.github),
      figure(row.kubernetes),
      row.seeds,
    ],
  ];
  printTable([`${size} workers`, ...head], Object.values(rows).map(cells));
  console.log();
}

function judge(size, rows) {
  const { serial: rival, defaults, '`max-surge: 100%`': surge } = rows;
  for (const { name, time, best } of Object.values(rows).filter((row) => row.best)) {
    const most = size > 100 ? 1.05 : 1.02;
    target(`${name}: at most ${most} times the ideal`, figure(time / best, 3), time / best <= most);
  }
  target('no capacity lost in a surge', surge.down, surge.down === 0);
  target(
    '4 cloud calls a poll',
    figure(defaults.callsPerPoll, 2),
    Math.abs(defaults.callsPerPoll - 4) < 0.05,
  );
  console.log(`worst error of eta from a quarter on: ${figure(100 * defaults.etaError, 1)}%`);
  for (const row of [defaults, surge]) {
    const calls = `${figure(row.kubernetesPerPoll)} in most polls, and ${figure(row.mostKubernetesPerPoll)} at most`;
    console.log(`${row.name}: Kubernetes calls: ${calls}`);
    console.log(`${row.name}: a drain in the ideal: ${figure(row.bestDrain / SECOND)} s`);
  }
  if (size === 6) target('a surge in 45 minutes', hours(surge.time), surge.time <= 45 * MINUTE);
  if (size !== 48) return;
  const speedUp = (row) => rival.time / row.time;
  const share = rows['on a schedule'].minutes / rival.minutes;
  target('6 times as fast as serial', figure(speedUp(defaults), 2), speedUp(defaults) >= 6);
  target('25 times as fast with a surge', figure(speedUp(surge), 2), speedUp(surge) >= 25);
  target("a tenth of serial's runner minutes on a schedule", figure(share, 3), share <= 0.1);
}

for (const size of SIZES) {
  const rows = await measure(size);
  print(size, rows);
  judge(size, rows);
  if (size !== 48 || SEEDS !== ALL_SEEDS) continue;
  const bars = Object.values(rows).map((row) => ({
    ...row,
    text: `${hours(row.time)}, ${row.down} down`,
  }));
  writeFileSync(
    new URL('../../docs/benchmark.svg', import.meta.url),
    drawChart('Upgrading 48 workers (simulated)', bars),
  );
}
