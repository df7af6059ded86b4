// Four pools that the cloud paces, in virtual time: a whole rollout against plain applies.
import { publish, publishMisses } from './support/page.js';
import { hasUsualSeeds, startPlayers } from './support/players.js';
import { hours, mean, printTable, tableOf, target } from './support/table.js';

/** How many times the provider's time the action may take with all pools at once. */
const TARGETS = {
  GKE: 1.05,
  EKS: 1.05,
  AKS: 1.05,
  'EKS, `max_unavailable` raised to 4': 1,
  'AKS, two minors': 0.7,
};
const ON_THE_PAGE = ['GKE', 'EKS', 'AKS'];
const { PLATFORM } = process.env;
const CHOSEN = PLATFORM
  ? Object.keys(TARGETS).filter((name) => name.startsWith(PLATFORM))
  : ON_THE_PAGE;

const CASES = {
  Provider: undefined,
  Defaults: {},
  'All at once': { 'parallel-pools': 'all', canary: '0' },
};

const timeOf = (runs) => mean(runs.map(({ time }) => time));

const players = startPlayers('pool-rollout');
const measured = CHOSEN.map((platform) =>
  Promise.all(Object.values(CASES).map((inputs) => players.play({ platform, inputs }))),
);

const [rows, targets] = [[], []];
for (const [index, platform] of CHOSEN.entries()) {
  const cases = await measured[index];
  const [provider, ...actions] = cases;
  const ratioOf = (runs) => timeOf(runs) / timeOf(provider);
  const worstOf = (runs) => Math.max(...runs.map(({ time }, at) => time / provider[at].time));
  printTable(
    [platform, 'Time', 'To the provider', 'Worst seed', 'Runs', 'Seeds'],
    cases.map((runs, at) => [
      ...[Object.keys(CASES)[at], hours(timeOf(runs)), ratioOf(runs).toFixed(3)],
      ...[worstOf(runs).toFixed(3), mean(runs.map((run) => run.runs)).toFixed(1), runs.length],
    ]),
  );
  console.log();
  const [ratio, most] = [ratioOf(cases.at(-1)), TARGETS[platform]];
  targets.push(
    target(`${platform} within ${most} times the provider`, ratio.toFixed(3), ratio <= most),
  );
  const cells = actions.map((runs) => `${hours(timeOf(runs))} (${ratioOf(runs).toFixed(2)}×)`);
  rows.push([platform, hours(timeOf(provider)), ...cells]);
}
players.stop();

if (!PLATFORM && hasUsualSeeds) {
  await publish(tableOf(['Platform', ...Object.keys(CASES)], rows));
  await publishMisses('Missed targets for pools', targets);
}
