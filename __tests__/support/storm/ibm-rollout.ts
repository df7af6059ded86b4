import { HOUR, MINUTE } from '../sim/clock.js';
import { SWITCHES as GITHUB_SWITCHES } from '../sim/github/index.js';
import { SWITCHES as IBM_SWITCHES } from '../sim/ibm/index.js';
import { seededRandom } from '../sim/random.js';
import { expectUpgraded } from './expectations.js';
import { duplicateDispatches } from './duplicate-dispatches.js';
import { FAULTS } from './network.js';
import { recover } from './recover.js';
import { SWEPT_ROLLOUTS } from './swept-rollouts.js';

/** Plays one rollout under the faults that the seed picks. It throws if a promise is broken. */
export async function stormyRollout(seed, options = {}) {
  const random = seededRandom(`storm/${seed}`);
  const flip = (switches) =>
    Object.fromEntries(
      Object.entries(switches).map(([name, on]) => [name, random.chance(0.25) !== on]),
    );
  const pools = [
    { name: 'default', perZone: random.between(1, 2) },
    { name: 'batch', perZone: random.between(1, 2), autoscale: true },
  ];
  const { world, cluster, check } = random.pick(Object.values(SWEPT_ROLLOUTS))({
    seed,
    inputs: {
      'max-unavailable': random.pick(['1', '2', '20%', '34%', '50%']),
      'one-zone-at-a-time': String(random.chance(0.5)),
      drain: random.pick(['safe', 'safe', 'off']),
      canary: random.pick(['0', '1', '1', '2']),
      'time-budget': random.pick(['25m', '45m', '2h']),
    },
    spec: { pools, zones: random.between(2, 3) },
    workflow: random.pick([{}, {}, { concurrency: undefined }, { 'run-name': undefined }]),
    ibm: { switches: flip(IBM_SWITCHES) },
    github: { switches: flip(GITHUB_SWITCHES) },
    ...options,
  });
  disturb(world, cluster, random);
  try {
    await world.settle();
    await recover(world, ['cloud-error', 'github-error', 'retrigger-failed', 'preflight-failed']);
    // The autoscaler may have added a worker since.
    await world.settle(() => world.clock.sleep(4 * HOUR));
    expectUpgraded(cluster, '1.32');
    check();
  } catch (error) {
    throw new Error(`Seed ${seed} broke a promise: ${error.message}`, { cause: error });
  }
  return world;
}

function disturb(world, cluster, random) {
  const { github, network, executor, cloud } = world;
  const anyFault = (...request) => random.pick(Object.values(FAULTS))(...request);
  const rate = random.pick([0.01, 0.03, 0.08]);
  network.inject(
    (label) => random.chance(label.startsWith('GET') ? rate : 0.2),
    anyFault,
    Infinity,
  );

  const sometime = () => random.between(0, 3 * HOUR);
  cluster.after(sometime(), () => cloud.revokeTokens());
  cluster.after(sometime(), () => cluster.autoscale('batch', random.pick(cluster.zones), 1));
  cluster.after(sometime(), () => cluster.autoscale('batch', random.pick(cluster.zones), -1));
  function ail(id) {
    const exists = () => cluster.workers.some((worker) => worker.id === id);
    if (exists()) cluster.makeSick(id);
    cluster.after(random.between(2, 20) * MINUTE, () => exists() && cluster.makeHealthy(id));
  }
  cluster.after(sometime(), () => ail(random.pick(cluster.workers).id));
  for (const script of ['before', 'after', 'check']) {
    world.shell.scripts[script] = () => ({
      takes: random.between(1000, 2 * MINUTE),
      code: Number(script === 'check' && random.chance(0.3)),
    });
  }
  cluster.after(sometime(), () => {
    cluster.kube.unreachable = true;
    cluster.after(random.between(1, 8) * MINUTE, () => (cluster.kube.unreachable = false));
  });

  // A shrink would remove a sick new worker in place of an old one.
  if (world.inputs['max-surge'] && random.chance(0.5)) {
    const sicken = ({ kind, worker }) => {
      const newest = cluster.workers.findLast(({ pool }) => pool === 'default');
      if (kind !== 'cordon' || !worker.includes('default') || !random.chance(0.3)) return;
      cluster.after(random.between(0, MINUTE), () => ail(newest.id));
    };
    cluster.model.watchers.push(sicken);
  }

  // A crash hurts most just after a write, while the cloud does not show it yet.
  for (let crashes = random.between(0, 3); crashes > 0; crashes--) {
    executor.crashAfter(({ label }) => random.chance(label.includes('/global/') ? 0.25 : 0.002));
  }
  duplicateDispatches(world, () => random.chance(0.2));
  world.onJobEnd = (job) => {
    if (random.chance(0.2)) github.loseArtifacts(random.pick([job.run, undefined]));
  };
}
