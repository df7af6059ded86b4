import { describe, expect, test } from 'vitest';
import { expectEachOnce, expectUpgraded } from '../support/expectations.js';
import { recover } from '../support/recover.js';
import { SWEPT_ROLLOUTS } from '../support/swept-rollouts.js';

const LOSSES = {
  'with its checkpoints': () => {},
  "without the dead run's checkpoints": (github, job) => github.loseArtifacts(job.run),
  'without any checkpoint': (github) => github.loseArtifacts(),
};

describe.each(Object.entries(SWEPT_ROLLOUTS))('a %s rollout', (_, build) => {
  test.each(Object.entries(LOSSES))(
    'survives a crash after any side effect, %s',
    async (_, lose) => {
      const undisturbed = build({ seed: 1 }).world;
      await undisturbed.settle();
      const { effects } = undisturbed.executor;
      expect(undisturbed.jobs.length).toBeGreaterThanOrEqual(3);

      for (const { n, label } of effects) {
        const { world, cluster, check } = build({ seed: 1 });
        world.executor.crashAfter(n);
        world.onJobEnd = (job) => job.crashed && lose(world.github, job);
        try {
          await world.settle();
          expect(world.jobs.filter((job) => job.crashed)).toHaveLength(1);
          await recover(world);
          expectUpgraded(cluster, '1.32');
          expectEachOnce(world.cloud, cluster.ids);
          check();
        } catch (error) {
          throw new Error(`After a crash at effect ${n}, ${label}`, { cause: error });
        }
      }
      console.info(`${effects.length} crash points`);
    },
  );
});
