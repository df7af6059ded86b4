import { MINUTE } from '../clock.js';

/**
 * Judges each request against the truth. The result is live: read it at any time. A request that
 * is refused as busy is excused until the operation in its way has been listed for `grace`.
 */
export function watchPromises(handle, { grace = MINUTE } = {}) {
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
    for (const other of running) {
      if (other.pool === pool) yield `${pool.name} was requested while its upgrade ran`;
      else if (by === 'client' && other.by === 'client') {
        yield `${pool.name} was requested while ${other.pool.name} upgraded`;
      }
    }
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
