import { expect } from 'vitest';
import { LOSSES, sweepCrashes } from '../support/crash-sweep.js';
import { expectAllOn, gkeUpgrade, requestsOf } from '../support/gke-world.js';

const POOLS = [
  { name: 'web', nodes: 4 },
  { name: 'batch', nodes: 1 },
  { name: 'cache', nodes: 1 },
  { name: 'system', nodes: 1 },
];

function build({ reachable, atOnce }) {
  const pools = POOLS.slice(0, 2 * atOnce);
  const inputs = { 'poll-interval': '3m', 'time-budget': '30m', 'parallel-pools': `${atOnce}` };
  const switches = { poolsOverlap: atOnce > 1 };
  const setting = gkeUpgrade({ pools, reachable }, { inputs, switches });
  setting.terraform.add('dns_record.www', {});
  setting.cluster.editPool('web', { upgrade_settings: [{ max_surge: 2, max_unavailable: 0 }] });
  return setting;
}

function check({ cluster, google, terraform }) {
  expectAllOn(cluster);
  const pools = cluster.pools.map(({ name }) => name);
  expect(requestsOf(google)).toEqual(['master', 'web settings', ...pools]);
  expect(terraform.stored('dns_record.www')).toBeDefined();
  expect(terraform.stored(cluster.address).min_master_version).toBe(cluster.master.version);
}

const CASES = [
  ...Object.keys(LOSSES).map((loss) => ({ loss, reachable: false, atOnce: 1 })),
  { loss: 'without any checkpoint', reachable: true, atOnce: 1 },
  { loss: "without the dead run's checkpoints", reachable: true, atOnce: 2 },
];

sweepCrashes(
  'a GKE rollout survives a crash after a side effect, $loss (kubelets: $reachable, pools at once: $atOnce)',
  CASES,
  { build, check, isWrite: (label) => label.startsWith('PUT') },
);
