// Runs dist/ with `command: workers` against servers on loopback, in real time.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { liveWorld } from '../support/live-world.js';
import { median, printTable, target } from './support/table.js';

const REPEATS = 3;
const folder = mkdtempSync(join(tmpdir(), 'bench-'));
const [probe, record] = [join(folder, 'probe.cjs'), join(folder, 'record')];
writeFileSync(
  probe,
  `process.on('exit', () => process.argv[1].includes('dist/main') && require('fs').writeFileSync(${JSON.stringify(record)},
    JSON.stringify({ startedAt: performance.timeOrigin, peak: process.resourceUsage().maxRSS * 1024 })));`,
);

/** Polls a hundred times as often as by default, so that 20 seconds hold the polls of half an hour. */
async function measure(size) {
  const world = await liveWorld({ speed: 100 });
  const pools = [{ name: 'default', perZone: size / 3 }];
  const cluster = world.cloud.addCluster({ pools, master: '1.32', workers: '1.31' });
  const { fetch } = world.cloud;
  let calledAt;
  world.cloud.fetch = (request) => ((calledAt ??= Date.now()), fetch(request));
  const inputs = {
    clusters: cluster.crn,
    command: 'workers',
    drain: 'off',
    'continue-by': 'manual',
  };
  const pace = { 'time-budget': '20s', 'poll-interval': '150ms', 'settle-time': '2s' };
  world.runBundle({
    inputs: { ...inputs, ...pace },
    env: { NODE_OPTIONS: `--require ${probe}` },
    path: folder,
  });
  const [job] = await world.settle();
  await world.close();
  if (job.outputs.status !== 'waiting' || world.cloud.writes.length === 0) throw new Error(job.log);
  const { startedAt, peak } = JSON.parse(readFileSync(record, 'utf8'));
  return { delay: calledAt - startedAt, peak: peak / 1e6 };
}

const rows = [];
for (const size of [48, 498]) {
  const runs = [];
  while (runs.length < REPEATS) runs.push(await measure(size));
  rows.push({
    size,
    delay: median(runs.map(({ delay }) => delay)),
    peak: median(runs.map(({ peak }) => peak)),
  });
}
rmSync(folder, { recursive: true });
printTable(
  ['Workers', 'First cloud call', 'Peak memory'],
  rows.map(({ size, delay, peak }) => [size, `${delay.toFixed(0)} ms`, `${peak.toFixed(0)} MB`]),
);
console.log();
for (const { size, delay, peak } of rows) {
  target(`the first cloud call within 1 s at ${size} workers`, delay.toFixed(0), delay < 1000);
  target(`under 150 MB at ${size} workers`, peak.toFixed(0), peak < 150);
}
