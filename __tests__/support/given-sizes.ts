import { expect } from 'vitest';
import { keepsSize } from './judge/records.js';

/**
 * Each pool has the size that people last gave it, and no empty place. It may be larger if the
 * record of its wave was lost or somebody interfered, provided that a job has said so.
 */
export function expectGivenSizes(world, cluster) {
  const { givenSizes, disturbed } = cluster.promises.waves;
  for (const { name, perZone: original, autoscale: wasAutoscaled } of cluster.original) {
    if (wasAutoscaled) continue;
    const { perZone, zones, autoscale, autobalance } = cluster.pool(name);
    const given = givenSizes.get(name) ?? original;
    if (perZone > given && (disturbed.has(name) || hasLostRecords(world, name))) {
      const isTold = world.jobs.some((job) => mentions(job, name, world));
      expect(isTold, `Some job says that pool ${name} is still grown (promise 8)`).toBe(true);
      continue;
    }
    expect(perZone, `The size of pool ${name} (promise 8)`).toBe(given);
    if (autoscale) continue;
    expect(autobalance, `The rebalancing of pool ${name}`).toBe(true);
    const workers = cluster.workers.filter(({ pool }) => pool === name);
    expect(workers).toHaveLength(perZone * zones.length);
  }
}

/** A rollout on another branch does not inherit a wave either. */
function hasLostRecords({ github: { artifacts }, acts }, pool) {
  const growers = acts.filter((act) => act.grows && act.pool === pool && act.job);
  const tookOver = (artifact) =>
    growers.some(({ job }) => job.run.branch !== artifact.run.branch) && keepsSize(artifact, pool);
  return artifacts.history.some((artifact) => artifact.lostAt || tookOver(artifact));
}

function mentions(job, pool, { endings }) {
  const texts = [
    ...job.annotations.filter(({ level }) => level !== 'notice').map(({ message }) => message),
    ...endings.get(job).saved.map(({ omissions }) => JSON.stringify(omissions ?? {})),
  ];
  // A worker's id has its pool's name between hyphens.
  return texts.some((text) => new RegExp(`(?<![\\w-])${pool}(?![\\w-])`).test(text));
}
