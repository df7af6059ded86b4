import { expect, test } from 'vitest';
import { expectAllOn, gkeUpgrade, requestsOf } from '../support/gke-world.js';
import { recover } from '../support/recover.js';

const LOSSES = {
  'with its checkpoints': () => {},
  "without the dead run's checkpoints": (github, job) => github.loseArtifacts(job.run),
  'without any checkpoint': (github) => github.loseArtifacts(),
};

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

// A crash after a read leaves the world as the crash before it did.
const isRead = ({ label }) => /kubectl proxy|terraform (show|version|graph|state pull)/.test(label);

const CASES = [
  ...Object.keys(LOSSES).map((loss) => ({ loss, reachable: false, atOnce: 1 })),
  { loss: 'without any checkpoint', reachable: true, atOnce: 1 },
  { loss: "without the dead run's checkpoints", reachable: true, atOnce: 2 },
];

// Every case crashes after each request to GKE, and they share out the other side effects.
// `CRASHES=all` gives them all to every case.
const SWEEPS_ALL = process.env.CRASHES === 'all';
const isSwept =
  (turn) =>
  ({ label }, index) =>
    SWEEPS_ALL || label.startsWith('PUT') || index % CASES.length === turn;

test.each(CASES.map((one, turn) => ({ ...one, turn })))(
  'a GKE rollout survives a crash after a side effect, $loss (kubelets: $reachable, pools at once: $atOnce)',
  async ({ loss, turn, ...spec }) => {
    const {
      world: undisturbed,
      cluster: { pools },
    } = build(spec);
    const requests = ['master', 'web settings', ...pools.map(({ name }) => name)];
    await undisturbed.settle();
    const effects = undisturbed.executor.effects
      .filter((effect) => !isRead(effect))
      .filter(isSwept(turn));
    expect(effects.filter(({ label }) => label.startsWith('PUT'))).toHaveLength(requests.length);
    expect(undisturbed.jobs.length).toBeGreaterThanOrEqual(2);

    for (const { n, label } of effects) {
      const { world, cluster, google, terraform } = build(spec);
      world.executor.crashAfter(n);
      world.onJobEnd = (job) => job.crashed && LOSSES[loss](world.github, job);
      try {
        await world.settle();
        expect(world.jobs.filter((job) => job.crashed)).toHaveLength(1);
        await recover(world);
        expectAllOn(cluster);
        expect(requestsOf(google)).toEqual(requests);
        expect(terraform.stored('dns_record.www')).toBeDefined();
        expect(terraform.stored(cluster.address).min_master_version).toBe(cluster.master.version);
      } catch (error) {
        throw new Error(`After a crash at effect ${n}, ${label}`, { cause: error });
      }
    }
    console.info(`${effects.length} crash points`);
  },
  240_000 * (SWEEPS_ALL ? CASES.length : 1),
);
