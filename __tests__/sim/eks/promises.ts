import { MINUTE } from '../clock.js';
import { minorNumber } from './catalog.js';

const SKEW = 3;

/**
 * Judges each request against the truth. The result is live: read it at any time. A test names the
 * `unkeptAddOns`, which the action may not move, and says with `mostGroups` how many go at once.
 */
export function watchPromises(handle, { grace = MINUTE, mostGroups = () => 1 } = {}) {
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
    const running = cluster.groups.filter(
      ({ running }) => running?.target && running.by === 'client',
    );
    if (running.length >= mostGroups())
      yield `${pool} was requested while ${running.map(({ name }) => name)} upgraded`;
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
