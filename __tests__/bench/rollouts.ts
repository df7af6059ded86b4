// The worker phase in virtual time: the action against the provider, and against the ideal.
import { MINUTE, SECOND } from '../sim/clock.js';
import { drawChart } from './support/chart.js';
import { serial, unwaited } from './support/models.js';
import { publish, publishChart, publishMisses } from './support/page.js';
import { hasUsualSeeds, startPlayers } from './support/players.js';
import { hours, mean, printTable, tableOf, target } from './support/table.js';

const HEADLINE = 48;

/** A rollout's cost grows with its pods, so each case has only the `sizes` that tell most. */
const CASES = {
  defaults: { sizes: [48, 6] },
  'without drains': { sizes: [48, 498], inputs: { drain: 'off' } },
  surge: { sizes: [48, 6], inputs: { 'max-surge': '100%' } },
  scheduled: { sizes: [48], inputs: { 'continue-by': 'schedule' }, hasIdeal: false },
  'fragile ingress': { sizes: [48], fragileIngress: true, hasIdeal: false },
  classic: { sizes: [48, 6], kind: 'classic' },
};

/** SIZES plays every case at those sizes instead. */
const CHOSEN = process.env.SIZES?.split(',').map(Number);
const SIZES = CHOSEN ?? [...new Set(Object.values(CASES).flatMap(({ sizes }) => sizes))];

const MEANS = [
  'time',
  'best',
  'drain',
  'runs',
  'minutes',
  'cloud',
  'github',
  'kubernetes',
  'callsPerPoll',
];
const WORST = ['down', 'etaError'];

function summarise(name, runs) {
  const of = (key) => runs.map((run) => run[key]);
  const means = MEANS.map((key) => [key, mean(of(key))]);
  const worst = WORST.map((key) => [key, Math.max(...of(key))]);
  return { name, seeds: runs.length, ...Object.fromEntries([...means, ...worst]) };
}

/** The provider's models get the durations that the workers had in the action's runs. */
async function measure(size, players) {
  const cases = Object.entries(CASES).filter(([, { sizes }]) => CHOSEN || sizes.includes(size));
  const played = await Promise.all(cases.map(([, setting]) => players.play({ ...setting, size })));
  const rival = (name, runs, model) =>
    summarise(
      `Provider, ${name}`,
      runs.map(({ workers }) => model(workers)),
    );
  const rows = { serial: rival('serial', played[0], serial) };
  // On VPC this takes as long as the slowest worker, at any size.
  if (size === HEADLINE)
    rows.outage = rival('not waiting', played[0], (workers) => unwaited(workers, 'vpc'));
  for (const [index, [name, { kind, hasIdeal = true }]] of cases.entries()) {
    const runs = played[index];
    if (kind)
      rows.queue = rival(`${kind}, not waiting`, runs, (workers) => unwaited(workers, kind));
    rows[name] = { ...summarise(`Action, ${name}`, runs), ...(!hasIdeal && { best: NaN }) };
  }
  return rows;
}

const figure = (value, digits = 0) =>
  Number.isNaN(value)
    ? ''
    : value.toLocaleString('en', { minimumFractionDigits: digits, maximumFractionDigits: digits });

const ON_THE_PAGE = {
  Time: (row) => hours(row.time),
  'Speed-up': (row, rival) => figure(rival.time / row.time, 2),
  'Most down': (row) => row.down,
  'Runner minutes': (row) => figure(row.minutes),
};
const COLUMNS = {
  ...ON_THE_PAGE,
  'To ideal': (row) => figure(row.time / row.best, 3),
  'A drain, in s': (row) => figure(row.drain / SECOND),
  Runs: (row) => figure(row.runs, 1),
  'Cloud calls': (row) => figure(row.cloud),
  'GitHub calls': (row) => figure(row.github),
  'Kubernetes calls': (row) => figure(row.kubernetes),
  Seeds: (row) => row.seeds,
};

const layOut = (size, rows, columns) => [
  [`${size} workers`, ...Object.keys(columns)],
  Object.values(rows).map((row) => [
    row.name,
    ...Object.values(columns).map((cell) => cell(row, rows.serial)),
  ]),
];

function* judge(size, rows) {
  const { serial: rival, defaults, surge, scheduled } = rows;
  const percent = (share) => `${figure(100 * share, 1)}%`;
  const most = size > 100 ? 0.05 : 0.02;
  for (const [name, { time, best }] of Object.entries(rows).filter(([, row]) => row.best)) {
    const excess = time / best - 1;
    yield target(
      `${name} at ${size} workers within ${100 * most}% of the ideal`,
      percent(excess),
      excess <= most,
    );
  }
  if (!defaults) return;
  const { callsPerPoll: calls, etaError } = defaults;
  yield target(`no capacity lost in a surge of ${size}`, surge.down, surge.down === 0);
  yield target(`4 cloud calls a poll at ${size}`, figure(calls, 2), Math.abs(calls - 4) < 0.05);
  yield target(
    `\`eta\` within 15% from a quarter of ${size} on`,
    percent(etaError),
    etaError < 0.15,
  );
  if (size === 6)
    yield target('a surge of 6 in 45 minutes', hours(surge.time), surge.time <= 45 * MINUTE);
  if (size !== HEADLINE) return;
  for (const [name, least] of Object.entries({ defaults: 6, surge: 25 })) {
    const speedUp = rival.time / rows[name].time;
    yield target(
      `${name} at ${size} workers ${least} times as fast`,
      figure(speedUp, 2),
      speedUp >= least,
    );
  }
  const share = scheduled.minutes / rival.minutes;
  yield target("a tenth of serial's runner minutes on a schedule", percent(share), share <= 0.1);
}

function chartOf(rows) {
  const bars = Object.values(rows).map((row) => ({
    ...row,
    text: `${hours(row.time)}, ${row.down} down`,
  }));
  return drawChart(`Upgrading ${HEADLINE} workers (simulated)`, bars);
}

const isForPage = hasUsualSeeds && !CHOSEN;
const players = startPlayers('rollout');
const measured = SIZES.map((size) => measure(size, players));
const targets = [];
for (const [index, size] of SIZES.entries()) {
  const rows = await measured[index];
  printTable(...layOut(size, rows, COLUMNS));
  console.log();
  targets.push(...judge(size, rows));
  if (isForPage) await publish(tableOf(...layOut(size, rows, ON_THE_PAGE)));
  if (isForPage && size === HEADLINE) publishChart(chartOf(rows));
}
players.stop();
if (isForPage) await publishMisses('Missed targets on IBM', targets);
