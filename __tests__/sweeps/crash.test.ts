import { describe, expect, test } from 'vitest';
import { typesOf } from '../sim/terraform/ibm-arguments.js';
import { expectUpgraded } from '../support/expectations.js';
import { recover } from '../support/recover.js';
import { BRISK_TIMING, SWEPT_ROLLOUTS } from '../support/swept-rollouts.js';

const BRISK = { inputs: { 'time-budget': '20m' }, ibm: { timing: BRISK_TIMING } };

const LOSSES = {
  'with its checkpoints': () => {},
  "without the dead run's checkpoints": (github, job) => github.loseArtifacts(job.run),
  'without any checkpoint': (github) => github.loseArtifacts(),
};

/** A crash after the proxy's start or end is the same as one before it. */
const IS_A_READ = /^(start|exit \d+) kubectl proxy /;

// `STRIDE=1` crashes after every effect. Otherwise each sweep takes another share of them.
const STRIDE = Number(process.env.STRIDE ?? 8);
let sweeps = 0;
function sample(effects) {
  const offset = sweeps++ % STRIDE;
  if (STRIDE === 1) console.info(`${effects.length} crash points`);
  return effects.filter((_, index) => index % STRIDE === offset);
}

/** A wave whose record is lost is drift to Terraform. The action stops, and a person keeps the size. */
function keepGrownSize({ log }, { terraform }, cluster) {
  const address = `${typesOf(cluster).pool}.edge`;
  expect(log).toMatch(new RegExp(`::error::.*${address}`));
  const size = cluster.kind === 'vpc' ? 'worker_count' : 'size_per_zone';
  terraform.edit(address, { [size]: cluster.pool('edge').perZone });
}

describe.each(Object.entries(SWEPT_ROLLOUTS))('a %s rollout', (_, build) => {
  test.each(Object.entries(LOSSES))(
    'survives a crash after any side effect, %s',
    async (_, lose) => {
      const undisturbed = build(BRISK).world;
      await undisturbed.settle();
      const { effects } = undisturbed.executor;
      expect(undisturbed.jobs.length).toBeGreaterThanOrEqual(3);

      for (const { n, label } of sample(effects.filter(({ label }) => !IS_A_READ.test(label)))) {
        const { world, cluster, check, checkUndisturbed } = build(BRISK);
        world.executor.crashAfter(n);
        let hasRecord;
        world.onJobEnd = (job) => {
          if (!job.crashed) return;
          lose(world.github, job);
          hasRecord = world.github.artifacts.all.length > 0;
        };
        try {
          await world.settle();
          expect(world.jobs.filter((job) => job.crashed)).toHaveLength(1);
          const mayStayGrown = world.inputs['max-surge'] && lose !== LOSSES['with its checkpoints'];
          const reasons = mayStayGrown ? ['preflight-failed', 'plan-changed'] : [];
          await recover(world, reasons, (job) => keepGrownSize(job, world, cluster));
          expectUpgraded(cluster, '1.32');
          check();
          checkUndisturbed({ hasRecord });
        } catch (error) {
          throw new Error(`After a crash at effect ${n}, ${label}`, { cause: error });
        }
      }
    },
    2_400_000 / STRIDE,
  );
});
