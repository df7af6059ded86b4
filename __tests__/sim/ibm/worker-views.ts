import { machineType, providerOf, subnetOf } from './cluster-views.js';
import { arrow } from './versions.js';

function health(cluster, worker, switches) {
  if (worker.state.endsWith('_failed')) return { state: 'critical', message: 'Failed' };
  if (worker.state !== 'deployed') return { state: worker.version ? 'pending' : '', message: '' };
  // `deployed` comes a little before the node is ready.
  const starting = worker.reimaging || (worker.busy && !worker.requested);
  if (starting) return { state: 'pending', message: '' };
  if (worker.sick) return { state: worker.sick, message: 'NotReady' };
  if (cluster.master.phase === 'updating' && switches.workersUnknownDuringMaster) {
    return { state: 'unknown', message: 'Unknown' };
  }
  if (worker.cordon && switches.cordonShowsInHealth) {
    return { state: 'warning', message: 'Ready,SchedulingDisabled' };
  }
  return { state: 'normal', message: 'Ready' };
}

function pendingOperation(worker, switches) {
  if (!switches.setsPendingOperation || worker.state === 'deleted') return '';
  if (worker.leaving) return 'deleting';
  if (!worker.installing) return '';
  return worker.requested ? 'updating' : 'provisioning';
}

function arrowVersion({ version, installing }) {
  const moving = version && installing && installing.version !== version;
  return moving ? arrow(version, installing.version) : version;
}

export function workerV1(cluster, worker, switches) {
  const { state, message } = health(cluster, worker, switches);
  return {
    id: worker.id,
    state: worker.state === 'deployed' && state !== 'pending' ? state : worker.state,
    status: message,
    statusDetails: '',
    errorMessage: worker.state.endsWith('_failed') ? 'The worker could not be set up.' : '',
    pendingOperation: pendingOperation(worker, switches),
    reasonForDelete: worker.leaving ? 'user_request' : '',
    kubeVersion: arrowVersion(worker),
    targetVersion: cluster.target,
    poolid: worker.pool.id,
    poolName: worker.pool.name,
    location: worker.zone,
    machineType: machineType(worker.pool),
    isolation: 'public',
    privateIP: worker.ip,
    publicIP: '',
    privateVlan: '2001',
    publicVlan: '2002',
  };
}

export function workerV2(cluster, worker, switches) {
  const hidden = worker.state === 'deployed' && !worker.reimaging && !switches.queuedShowsDesired;
  const desired = (hidden ? undefined : worker.installing) ?? worker;
  const subnetID = subnetOf(worker.zone);
  return {
    id: worker.id,
    provider: providerOf(cluster),
    flavor: worker.pool.flavor,
    location: worker.zone,
    poolID: worker.pool.id,
    poolName: worker.pool.name,
    health: health(cluster, worker, switches),
    kubeVersion: {
      actual: switches.arrowInV2Workers ? arrowVersion(worker) : worker.version,
      desired: desired.version,
      target: cluster.target,
      eos: '',
      masterEOS: '',
    },
    lifecycle: {
      actualState: worker.state,
      desiredState: worker.leaving ? 'deleted' : 'deployed',
      pendingOperation: pendingOperation(worker, switches),
      reasonForDelete: worker.leaving ? 'user_request' : '',
      message: worker.state.endsWith('_failed') ? 'The worker could not be set up.' : '',
      messageDate: '',
      messageDetails: '',
      messageDetailsDate: '',
      actualOperatingSystem: worker.version ? worker.os : '',
      desiredOperatingSystem: desired.os,
    },
    ...(cluster.kind === 'vpc'
      ? {
          networkInterfaces: [
            { primary: true, ipAddress: worker.ip, cidr: '10.0.0.0/8', subnetID },
          ],
        }
      : { networkInformation: { privateIP: worker.ip, publicIP: '' } }),
  };
}
