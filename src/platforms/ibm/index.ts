import type { ClusterRef, Order, Receipt } from '../../rollout/cluster.js';
import type { IgnoredEdit, Intent, Plan, Resource } from '../../rollout/plan/plan.js';
import type { Platform, Reveal, Sources } from '../../rollout/ports.js';
import { formatVersion } from '../../rollout/version.js';
import { ContainerApi } from './api.js';
import type { CloudContext } from '../common/tokens.js';
import { edits, textOf } from '../common/values.js';
import { apiKeyOf, setting } from './credentials.js';
import { findIgnoredPoolEdits, findIgnoredVersion } from './ignored-edits.js';
import { comparesWithMaster, poolIntentOf, toIntent } from './intent.js';
import { ClusterReader } from './reader.js';
import { findSizes } from './resizing.js';
import { classify, isCluster, locateCrn, PLATFORM, toCluster } from './resources.js';
import { isOpenShift } from './version.js';
import { isVpc, runsOpenShift } from './view.js';

/** IBM Cloud Kubernetes Service and Red Hat OpenShift on IBM Cloud, classic and VPC. */
export class IbmPlatform implements Platform {
  readonly name = PLATFORM;
  readonly classify = classify;
  readonly locate = locateCrn;
  readonly findSizes = findSizes;
  private readonly api: ContainerApi;
  private readonly reader: ClusterReader;

  constructor(context: CloudContext) {
    const { env, secrets } = context;
    const credentials = [
      apiKeyOf(env),
      setting(env, 'IAM_TOKEN'),
      setting(env, 'IAM_REFRESH_TOKEN'),
    ];
    for (const credential of credentials) if (credential) secrets.addCredential(credential);
    this.api = new ContainerApi(context);
    this.reader = new ClusterReader(this.api);
  }

  discover(resources: readonly Resource[]): ClusterRef[] {
    return resources.filter(isCluster).map(toCluster);
  }

  async interpret(plan: Plan, signal: AbortSignal): Promise<Intent[]> {
    this.reader.providerComparesWithMaster = comparesWithMaster(plan);
    const intents: Intent[] = [];
    for (const cluster of this.discover(plan.resources)) {
      const change = plan.changes.find(({ address }) => address === cluster.address);
      const pools = poolIntentOf(cluster, plan);
      if (change && classify(change)?.versioned) {
        const family = isOpenShift(textOf(change.before, 'kube_version'))
          ? 'openshift'
          : 'kubernetes';
        const offered = edits(change, 'kube_version')
          ? await this.reader.offeredMinors(cluster, family, signal)
          : [];
        intents.push(toIntent(change, pools, plan, offered));
      } else intents.push(pools);
    }
    return intents;
  }

  async findIgnoredEdits(
    clusters: readonly ClusterRef[],
    plan: Plan,
    reveal: Reveal,
    signal: AbortSignal,
  ): Promise<IgnoredEdit[]> {
    const found: IgnoredEdit[] = [];
    for (const configured of await reveal(clusters.flatMap(({ address }) => address ?? []))) {
      const cluster = clusters.find(({ address }) => address === configured.address);
      if (!cluster) continue;
      const pools = (await this.reader.pools(cluster, signal)) ?? [];
      found.push(
        ...findIgnoredVersion(configured, plan),
        ...findIgnoredPoolEdits(cluster, configured, plan, pools),
      );
    }
    return found;
  }

  kubeconfig(ref: ClusterRef, signal: AbortSignal): Promise<string> {
    return this.reader.kubeconfig(ref, signal);
  }

  observe(ref: ClusterRef, sources: Sources, signal: AbortSignal) {
    return this.reader.view(ref, sources, signal);
  }

  send(ref: ClusterRef, order: Order, signal: AbortSignal): Promise<Receipt> {
    const cluster = this.reader.lastRead.get(ref.id);
    if (!cluster) throw new Error(`${ref.name} was not read before an order`);
    const write = (what: string, method: string, path: string, body?: object) =>
      this.api.write(what, { method, path, body }, ref.locator, signal);
    const path = `/v1/clusters/${encodeURIComponent(cluster.id)}`;

    if (order.kind === 'master') {
      const version = formatVersion(order.version) + (runsOpenShift(cluster) ? '_openshift' : '');
      // Unforced, so that IBM checks the workers' skew a second time.
      const body = { action: 'update', force: false, version };
      return write(`upgrade the master of ${cluster.name} to ${version}`, 'PUT', path, body);
    }
    if (order.kind === 'pool') {
      const { pool, request } = order.setting;
      const body = { cluster: cluster.id, workerPool: pool, operatingSystem: request };
      return write(
        `set the operating system of pool ${pool}`,
        'POST',
        '/v2/setWorkerPoolOperatingSystem',
        body,
      );
    }
    if (order.kind === 'size') {
      const { pool, size } = order;
      const body = { cluster: cluster.id, workerpool: pool, size };
      return write(`resize pool ${pool} to ${size}`, 'POST', '/v2/resizeWorkerPool', body);
    }
    const { id } = order.unit;
    const workerPath = `${path}/workers/${encodeURIComponent(id)}`;
    if (order.kind === 'removal') return write(`delete worker ${id}`, 'DELETE', workerPath);
    return isVpc(cluster)
      ? write(`replace worker ${id}`, 'POST', '/v2/vpc/replaceWorker', {
          cluster: cluster.id,
          workerID: id,
          update: true,
        })
      : write(`update worker ${id}`, 'PUT', workerPath, { action: 'update' });
  }
}
