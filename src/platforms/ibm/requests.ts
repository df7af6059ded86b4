import type { NodesRequest } from '../../rollout/model/cluster.js';
import { formatVersion } from '../../rollout/model/version.js';
import type { ClusterApi } from './api.js';
import type { IbmCluster } from './replies.js';

// For VPC bare metal. It follows the code of IBM's own clients, and no recorded reply shows it.
const RELOAD = `mutation ($input: ReinitializeKubernetesNodeInput!) {
  reinitializeKubernetesNode(input: $input) { node { id } }
}`;

export function sendRequest(api: ClusterApi, cluster: IbmCluster, request: NodesRequest) {
  const path = `v1/clusters/${encodeURIComponent(cluster.id)}`;

  if (request.kind === 'upgrade-master') {
    const version = formatVersion(request.version) + (cluster.runsOpenShift ? '_openshift' : '');
    // Unforced, so that IBM checks the workers' skew a second time.
    const body = { action: 'update', force: false, version };
    return api.write(`upgrade the master of ${cluster.name} to ${version}`, 'PUT', path, body);
  }
  if (request.kind === 'set-pool') {
    const { pool, request: operatingSystem } = request.setting;
    const body = { cluster: cluster.id, workerPool: pool, operatingSystem };
    const what = `set the operating system of pool ${pool}`;
    return api.write(what, 'POST', 'v2/setWorkerPoolOperatingSystem', body);
  }
  if (request.kind === 'resize-pool') {
    const { pool, size } = request;
    const body = { cluster: cluster.id, workerpool: pool, size };
    return api.write(`resize pool ${pool} to ${size}`, 'POST', 'v2/resizeWorkerPool', body);
  }
  const { id } = request.unit;
  const workerPath = `${path}/workers/${encodeURIComponent(id)}`;
  if (request.kind === 'delete-worker')
    return api.write(`delete worker ${id}`, 'DELETE', workerPath);
  if (request.unit.patchesOnly)
    return api.mutate(`reload worker ${id}`, { query: RELOAD, variables: { input: { id } } });
  if (!cluster.isVpc)
    return api.write(`update worker ${id}`, 'PUT', workerPath, { action: 'update' });
  const body = { cluster: cluster.id, workerID: id, update: true };
  return api.write(`replace worker ${id}`, 'POST', 'v2/vpc/replaceWorker', body);
}
