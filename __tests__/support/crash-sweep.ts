import { expect, test } from 'vitest';
import { recover } from './recover.js';

export const LOSSES = {
  'with its checkpoints': () => {},
  "without the dead run's checkpoints": (github, job) => github.loseArtifacts(job.run),
  'without any checkpoint': (github) => github.loseArtifacts(),
};

// A crash after a read leaves the world as the crash before it did.
const isRead = ({ label }) => /kubectl proxy|terraform (show|version|graph|state pull)/.test(label);

const SWEEPS_ALL = process.env.CRASHES === 'all';

/**
 * Declares a test for each case, for a cloud that paces pools. Every case crashes after each request
 * that `isWrite`, and they share out the other side effects. `CRASHES=all` gives them all to every
 * case. `check` gets what `build` made of the case, once its rollout has converged.
 */
export function sweepCrashes(title, cases, { build, isWrite, check, mayFailWith = () => [] }) {
  test.each(cases.map((one, turn) => ({ ...one, turn })))(
    title,
    async ({ loss, turn, ...spec }) => {
      const undisturbed = build(spec);
      const jobs = await undisturbed.world.settle();
      check(undisturbed, spec);
      const effects = undisturbed.world.executor.effects
        .filter((effect) => !isRead(effect))
        .filter(
          ({ label }, index) => SWEEPS_ALL || isWrite(label) || index % cases.length === turn,
        );
      expect(effects.filter(({ label }) => isWrite(label)).length).toBeGreaterThanOrEqual(4);
      expect(jobs.length).toBeGreaterThanOrEqual(2);

      for (const { n, label } of effects) {
        const setting = build(spec);
        const { world } = setting;
        world.executor.crashAfter(n);
        world.onJobEnd = (job) => job.crashed && LOSSES[loss](world.github, job);
        try {
          await world.settle();
          expect(world.jobs.filter((job) => job.crashed)).toHaveLength(1);
          await recover(world, mayFailWith(spec));
          check(setting, spec);
        } catch (error) {
          throw new Error(`After a crash at effect ${n}, ${label}`, { cause: error });
        }
      }
      console.info(`${effects.length} crash points`);
    },
    240_000 * (SWEEPS_ALL ? cases.length : 1),
  );
}
