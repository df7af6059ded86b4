import { expect, onTestFinished, test } from 'vitest';
import { realClock, SECOND } from '../sim/clock.js';
import { GoogleCloud, scaledTiming } from '../sim/gke/index.js';
import { importGkeCluster } from './support/gke.js';

const NEXT = '1.32.10-gke.1100';
const POOLS = ['web', 'batch', 'cache', 'system'].map((name) => ({ name, nodes: 2 }));

// The benchmark's figure for the provider is the stand-in's, which behaves like this.
test("Google's provider upgrades the master, and then all pools together", async () => {
  const timing = { ...scaledTiming(1 / 600), node: [5 * SECOND, 6 * SECOND] };
  const google = new GoogleCloud({ clock: realClock, timing, switches: { poolsOverlap: true } });
  const cluster = google.addCluster({ pools: POOLS });
  const root = await importGkeCluster(google, cluster);
  onTestFinished(root.close);
  root.edit({ min_master_version: NEXT });
  for (const { name } of POOLS) root.editPool(name, { version: NEXT });

  const began = realClock.now();
  await root.run('apply', '-input=false', '-no-color', '-auto-approve');
  const took = realClock.now() - began;

  const [master, ...pools] = cluster.model.operations;
  const lengthOf = ({ startedAt, endedAt }) => endedAt - startedAt;
  const starts = pools.map(({ startedAt }) => startedAt);
  expect([pools.length, cluster.outdated(NEXT), google.refusals]).toEqual([4, [], []]);
  expect(Math.min(...starts)).toBeGreaterThanOrEqual(master.endedAt);
  expect(Math.max(...starts)).toBeLessThan(Math.min(...pools.map(({ endedAt }) => endedAt)));
  expect(took).toBeGreaterThanOrEqual(lengthOf(master) + Math.max(...pools.map(lengthOf)));
});
