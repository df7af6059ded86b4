import { expect } from 'vitest';
import { lagging } from './upgrading.js';

/** A world whose one pool, of two workers a zone, is a minor behind and may double. */
export function surging(inputs = {}, spec = {}, options = {}) {
  const pools = [{ name: 'default', perZone: 2 }];
  const made = lagging({ 'max-surge': '100%', ...inputs }, { pools, ...spec }, options);
  made.cluster.model.watchers.push(() => judgeDrains(made.cluster));
  return made;
}

/** A cordon alone moves no pod. */
function judgeDrains({ promises, kube }) {
  for (const id of promises.cordoned.splice(0)) {
    if (!kube.drains.some((drain) => drain.id === id && drain.endedAt))
      promises.violations.push(`${id} was deleted with a cordon, but no finished drain`);
  }
}

export const resizesOf = ({ cloud }) =>
  cloud.writes
    .filter(({ kind }) => kind === 'pool-size')
    .map(({ pool, size }) => `${pool} ${size}`);

/** Autoscaled pools aside, each has the size that it began with, and no empty place. */
export function expectOriginalSizes(cluster) {
  for (const { name, perZone, zones } of cluster.original.filter((pool) => !pool.autoscale)) {
    expect(cluster.pool(name)).toMatchObject({ perZone, autobalance: true });
    const workers = cluster.workers.filter(({ pool }) => pool === name);
    expect(workers).toHaveLength(perZone * zones.length);
  }
}
