import { expect } from 'vitest';

export const statusesOf = (jobs) => jobs.map((job) => job.outputs.status);

export const workerWrites = (cloud) => cloud.writes.filter(({ kind }) => kind === 'worker');

/** Every job but the last handed over, and the last one says complete. */
export function expectChainToComplete(jobs) {
  const handOvers = jobs.slice(1).map(() => 'in-progress');
  expect(statusesOf(jobs), jobs.at(-1)?.log).toEqual([...handOvers, 'complete']);
}

/** The simulator's own truth: the master and every worker are healthy on that minor. */
export function expectUpgraded(cluster, minor) {
  expect(cluster.master.minor).toBe(minor);
  expect(cluster.down()).toEqual([]);
  const behind = cluster.workers.filter(({ version }) => !version.startsWith(`${minor}.`));
  expect(behind.map(({ id }) => id)).toEqual([]);
}

/** Each of `ids` was asked for exactly once, by the action, and no other worker was. */
export function expectEachOnce(cloud, ids) {
  const writes = workerWrites(cloud).map(({ worker, by }) => `${worker} by ${by}`);
  expect(writes.sort()).toEqual(ids.map((id) => `${id} by client`).sort());
}

export function expectFailure(job, reason, message) {
  expect(job.outputs, job.log).toMatchObject({ status: 'failed', 'failure-reason': reason });
  expect(job.failed).toBe(true);
  expect(job.annotations.filter(({ level }) => level === 'error').at(-1).message).toMatch(message);
  expect(job.log).not.toMatch(/\n\s+at .+:\d+/);
}
