import { MINUTE } from '../clock.js';
import { minorNumber } from './catalog.js';

const SKEW = 3;

/**
 * Judges each request against the truth. The result is live: read it at any time. A test names the
 * `unkeptAddOns`, which the action may not move, and `budget` says how many groups go `atOnce`,
 * after how many `canary` groups.
 */
export function watchPromises(handle, { grace = MINUTE, budget = () => undefined } = {}) {
  const cluster = handle.model;
  const report = { violations: [], unkeptAddOns: [] };

  function* judgeMaster({ version, refused }) {
    if (minorNumber(version) < minorNumber(cluster.version)) yield `the master was sent back`;
    if (refused) return;
    const kubelets = handle.nodes().map(({ kubeletVersion }) => minorNumber(kubeletVersion));
    if (kubelets.some((minor) => minorNumber(version) - minor > SKEW))
      yield `moving the master to ${version} breaks version skew`;
    for (const addOn of cluster.addOns) {
      if (!addOn.supports(cluster.version) && !report.unkeptAddOns.includes(addOn.name))
        yield `the master left ${cluster.version} while ${addOn.name} did not support that`;
    }
  }

  function* judgeGroup({ pool, target, refused, blocker, at }) {
    const group = cluster.group(pool);
    if (blocker?.subject === group && blocker.target && at - blocker.listedAt >= grace)
      yield `${pool} was requested while its update ran`;
    if (refused) return;
    const isSound = group.upgrades.at(-1)?.status !== 'Failed';
    const isShown = group.shown.image === target.image && group.shown.template === target.template;
    if (isSound && isShown && group.lagging(target).length === 0)
      yield `every node of ${pool} already had ${target.release}`;
    if (minorNumber(target.kubelet) > minorNumber(cluster.version))
      yield `${pool} was given kubelets ahead of the master`;
    const others = cluster.groups.filter(
      ({ running }) => running?.target && running.by === 'client',
    );
    if (others.length >= mostAtOnce())
      yield `${pool} was requested while ${others.map(({ name }) => name).join(', ')} upgraded`;
  }

  /** Canaries count from the control plane's last move. */
  function mostAtOnce() {
    const { atOnce = 1, canary = 1 } = budget() ?? {};
    const movedAt =
      cluster.updates.findLast((one) => one.params.Version && one.outcome === 'SUCCEEDED')
        ?.endedAt ?? 0;
    const isProof = ({ outcome, by, createdAt }) =>
      outcome === 'SUCCEEDED' && by === 'client' && createdAt >= movedAt;
    return cluster.groups.filter(({ upgrades }) => upgrades.some(isProof)).length < canary
      ? 1
      : atOnce;
  }

  function* judge(write) {
    const { kind, by, force, refused, message } = write;
    if (by === 'somebody' || (by === 'provider' && report.isLeftToProvider)) return;
    if (force) yield `an update of ${write.pool ?? 'the master'} was forced`;
    if (refused === 'invalid') yield `EKS refused a request: ${message}`;
    if (by === 'provider' && ['master', 'pool'].includes(kind))
      yield `the provider sent a version update for ${write.pool ?? 'the master'}`;
    else if (kind === 'master') yield* judgeMaster(write);
    else if (kind === 'pool') yield* judgeGroup(write);
  }

  cluster.watchers.push((write) => {
    for (const violation of judge(write))
      report.violations.push(`${new Date(write.at).toISOString()}: ${violation}`);
  });
  return report;
}
