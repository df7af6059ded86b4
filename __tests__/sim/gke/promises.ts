import { MINUTE } from '../clock.js';
import { minorOf } from './versions.js';

const ONE_AT_A_TIME = { atOnce: 1, canary: 1 };

/**
 * Judges each request against the truth. The result is live: read it at any time. A request that
 * is refused as busy is excused until the operation in its way has been listed for `grace`.
 * `budget` says how many pools the sender may have upgraded `atOnce`, after how many `canary` pools.
 */
export function watchPromises(handle, { grace = MINUTE, budget = () => ONE_AT_A_TIME } = {}) {
  const cluster = handle.model;
  const report = { violations: [] };

  const upgradesKnownTo = ({ at, refused }) =>
    cluster.running.filter(
      ({ version, listedAt }) => version && (!refused || at - listedAt >= grace),
    );

  function* judgeMaster({ version }) {
    if (version === cluster.version) yield `the master already had ${version}`;
  }

  function* judgePool(write) {
    const { version, by } = write;
    const pool = cluster.pool(write.pool);
    const running = upgradesKnownTo(write).filter((operation) => operation.pool);
    const isDone = pool.settledVersion === version || pool.nodes.length > 0;
    if (by === 'provider') yield `the provider moved ${pool.name} to ${version}`;
    if (!pool.operation && isDone && pool.lagging(version).length === 0) {
      yield `every node of ${pool.name} already had ${version}`;
    }
    if (running.some((other) => other.pool === pool))
      yield `${pool.name} was requested while its upgrade ran`;
    const others = running.filter((other) => other.pool !== pool && other.by === 'client');
    if (by === 'client' && others.length > 0) yield* judgeBudget(pool, others);
  }

  function* judgeBudget(pool, others) {
    const { atOnce, canary } = budget() ?? ONE_AT_A_TIME;
    const beside = `${pool.name} was requested while ${others.map((one) => one.pool.name).join(', ')} upgraded`;
    if (others.length >= atOnce) yield beside;
    else if (provenPools().size < canary) yield `${beside}, before the canary was through`;
  }

  /** Those that the client has upgraded since the master got its minor. */
  function provenPools() {
    const succeeded = cluster.operations.filter(
      ({ version, outcome }) => version && outcome === 'SUCCEEDED',
    );
    const arrival = succeeded.findIndex(
      ({ pool, version }) => !pool && minorOf(version) === minorOf(cluster.version),
    );
    const since = succeeded.slice(arrival + 1);
    return new Set(since.flatMap(({ pool, by }) => (pool && by === 'client' ? pool : [])));
  }

  function* judge(write) {
    if (write.by === 'google') return;
    if (write.refused === 'skew') {
      yield `moving ${write.pool ?? 'the master'} to ${write.version} breaks version skew`;
    } else if (write.kind === 'master') yield* judgeMaster(write);
    else if (write.kind === 'pool') yield* judgePool(write);
  }

  cluster.watchers.push((write) => {
    for (const violation of judge(write)) {
      report.violations.push(`${new Date(write.at).toISOString()}: ${violation}`);
    }
  });
  return report;
}
