import type { ClusterRef } from '../../rollout/model/cluster.js';
import { formatVersion } from '../../rollout/model/version.js';
import type { CloudResponse, NodesRequest } from '../../rollout/model/views.js';
import type { ContainerApi } from './api.js';
import type { ClusterReader } from './reader.js';
import { isVpc, runsOpenShift } from './view.js';

const RELOAD = `mutation ($input: ReinitializeKubernetesNodeInput!) {
  reinitializeKubernetesNode(input: $input) { node { id } }
}`;

/** Sends one request, about the cluster as it was last read. */
export function sendRequest(
  api: ContainerApi,
  reader: ClusterReader,
  ref: ClusterRef,
  request: NodesRequest,
  signal: AbortSignal,
): Promise<CloudResponse> {
  const cluster = reader.lastRead.get(ref.id);
  if (!cluster) throw new Error(`${ref.name} was not read before a request`);
  const write = (what: string, method: string, path: string, body?: object) =>
    api.write(what, { method, path, body }, ref.locator, signal);
  const path = `/v1/clusters/${encodeURIComponent(cluster.id)}`;

  if (request.kind === 'upgrade-master') {
    const version = formatVersion(request.version) + (runsOpenShift(cluster) ? '_openshift' : '');
    // Unforced, so that IBM checks the workers' skew a second time.
    const body = { action: 'update', force: false, version };
    return write(`upgrade the master of ${cluster.name} to ${version}`, 'PUT', path, body);
  }
  if (request.kind === 'set-pool') {
    const { pool, request: operatingSystem } = request.setting;
    const body = { cluster: cluster.id, workerPool: pool, operatingSystem };
    return write(
      `set the operating system of pool ${pool}`,
      'POST',
      '/v2/setWorkerPoolOperatingSystem',
      body,
    );
  }
  if (request.kind === 'resize-pool') {
    const { pool, size } = request;
    const body = { cluster: cluster.id, workerpool: pool, size };
    return write(`resize pool ${pool} to ${size}`, 'POST', '/v2/resizeWorkerPool', body);
  }
  const { id } = request.unit;
  const workerPath = `${path}/workers/${encodeURIComponent(id)}`;
  if (request.kind === 'delete-worker') return write(`delete worker ${id}`, 'DELETE', workerPath);
  if (request.unit.patchesOnly) {
    const body = { query: RELOAD, variables: { input: { id } } };
    return api.mutate(`reload worker ${id}`, body, ref.locator, signal);
  }
  return isVpc(cluster)
    ? write(`replace worker ${id}`, 'POST', '/v2/vpc/replaceWorker', {
        cluster: cluster.id,
        workerID: id,
        update: true,
      })
    : write(`update worker ${id}`, 'PUT', workerPath, { action: 'update' });
}
