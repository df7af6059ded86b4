import type { Master } from '../../rollout/model/cluster.js';
import { formatVersion, minorOf } from '../../rollout/model/version.js';
import type { IbmCluster } from './replies.js';
import { isPending, parseVersion } from './version.js';

const STOPPED = /fail|cancel/i;
/** A status begins with the operation that it is about, such as `VPN server configuration update`. */
const ABOUT_VERSION = /^[^.:]*\b(version|master up)/i;
/** IBM cancels an update with this code while OpenShift's operators are still rolling. */
const OPERATORS_NOT_DONE = 'CAE012';

/** `operatorsAreProgressing` is what ClusterVersion says, where it could be read. */
export function toMaster(cluster: IbmCluster, operatorsAreProgressing?: boolean): Master {
  const { name, lifecycle, masterKubeVersion } = cluster;
  const { masterState, masterStatus, masterHealth } = lifecycle?.masterState ? lifecycle : cluster;
  const version = parseVersion(masterKubeVersion) ?? [];
  const status = masterStatus.trim().replace(/\.$/, '');

  const hasStopped = STOPPED.test(`${masterState} ${status}`) && masterState !== 'updating';
  const isDeployed = masterState === 'deployed' || masterState.startsWith('update_');
  const isAboutOther =
    STOPPED.test(status) && !ABOUT_VERSION.test(status) && !isPending(masterKubeVersion);
  const isOtherFailure = hasStopped && isDeployed && isAboutOther;
  const wasPostponed = hasStopped && !isOtherFailure && status.includes(OPERATORS_NOT_DONE);
  // Just after a request, only the status text shows that an update has begun.
  const isMoving =
    isPending(masterKubeVersion) ||
    masterState !== 'deployed' ||
    /requested|in progress/i.test(status);

  let state: Master['state'] = 'ready';
  if (hasStopped && !isOtherFailure && !wasPostponed) state = 'failed';
  else if (!hasStopped && isMoving) state = 'busy';
  else if (['error', 'unavailable'].includes(masterHealth)) state = 'unhealthy';

  const operatorsLag = operatorsAreProgressing ?? /operators are down-level/i.test(cluster.status);
  const isUnsupported = [masterHealth, cluster.state].includes('unsupported');
  return {
    state,
    version,
    wasPostponed,
    detail: [status, masterState, masterHealth].filter(Boolean).join(', '),
    awaits: operatorsLag
      ? `the cluster operators of ${name} to finish their last update (see "oc get clusteroperators")`
      : undefined,
    blocksWorkers: isUnsupported
      ? `The master of ${name} runs ${formatVersion(minorOf(version))}, which IBM no longer supports, so IBM neither adds nor reloads workers. Raise kube_version by one minor, so that the master moves first. If its workers trail too far for that, ask IBM's support.`
      : undefined,
    warning: isOtherFailure
      ? `An operation on the master of ${name} did not succeed. It was no version update, so the rollout goes on. IBM says: ${status}.`
      : undefined,
  };
}
