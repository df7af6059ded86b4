// What a plain apply does, on which the benchmark's stand-in for the provider relies.
import { expect, onTestFinished, test } from 'vitest';
import { SECOND } from '../sim/clock.js';
import { CLUSTERS_VERSION, importEksCluster } from './support/eks-plain.js';
import { liveAws } from './support/eks-rollout.js';
import { fixed } from './support/ibm-rollout.js';

test('the provider alone rolls all groups at once after the master, and sets their pace last', async () => {
  const timing = { master: fixed(2), scaleUp: fixed(1), node: fixed(1), scaleDown: fixed(0) };
  const aws = liveAws({ timing });
  const groups = [2, 3, 4].map((nodes) => ({ name: `of-${nodes}`, nodes }));
  const cluster = aws.addCluster({ groups });
  const root = await importEksCluster(aws, cluster);
  onTestFinished(root.close);
  root.edit({ version: '1.32' });
  for (const { name } of groups) root.editGroup(name, { version: CLUSTERS_VERSION });
  root.editGroup('of-4', { update_config: [{ max_unavailable: 4 }] });

  await root.run('apply', '-input=false', '-auto-approve');

  const [master] = cluster.model.updates;
  const rolls = cluster.model.groups.flatMap(({ upgrades }) => upgrades);
  const starts = rolls.map(({ createdAt }) => createdAt);
  const ends = rolls.map(({ endedAt }) => endedAt);
  expect(aws.writes.map(({ kind }) => kind).join()).toBe('master,pool,pool,pool,pool-settings');
  expect(Math.min(...starts)).toBeGreaterThanOrEqual(master.endedAt);
  expect(Math.max(...starts)).toBeLessThan(Math.min(...ends));
  expect(aws.writes.at(-1).at).toBeGreaterThanOrEqual(rolls.at(-1).endedAt);
  // The master, and four nodes at the old pace of one at a time.
  expect(aws.writes.at(-1).at - master.createdAt).toBeGreaterThanOrEqual((2 + 1 + 4) * SECOND);
  expect([cluster.outdated('1.32'), cluster.busy, aws.refusals]).toEqual([[], false, []]);
});
