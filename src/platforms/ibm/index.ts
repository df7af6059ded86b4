import type { ClusterRef, ClusterView, Order, Receipt } from '../../rollout/cluster.js';
import { Failure } from '../../rollout/failure.js';
import type { Change, IgnoredEdit, Intent, Plan, Resource } from '../../rollout/plan/plan.js';
import type { Platform } from '../../rollout/ports.js';
import { formatVersion, type Version } from '../../rollout/version.js';
import { ContainerApi } from './api.js';
import { apiKeyOf, setting, type IbmContext } from './credentials.js';
import { findIgnoredPoolEdits, findIgnoredVersion } from './ignored-edits.js';
import { comparesWithMaster, toIntent } from './intent.js';
import * as replies from './replies.js';
import { classify, edits, isCluster, locateCrn, PLATFORM, textOf, toCluster } from './resources.js';
import { isOpenShift, isPending } from './version.js';
import { canonicalSystem, isVpc, runsOpenShift, toView } from './view.js';

/** IBM Cloud Kubernetes Service and Red Hat OpenShift on IBM Cloud, classic and VPC. */
export class IbmPlatform implements Platform {
  readonly name = PLATFORM;
  readonly classify = classify;
  readonly locate = locateCrn;
  private readonly api: ContainerApi;
  /** An order is always about what was last read. */
  private readonly lastRead = new Map<string, [replies.IbmCluster, replies.IbmPool[]]>();
  private providerComparesWithMaster = false;

  constructor(context: IbmContext) {
    const { env, secrets } = context;
    const credentials = [
      apiKeyOf(env),
      setting(env, 'IAM_TOKEN'),
      setting(env, 'IAM_REFRESH_TOKEN'),
    ];
    for (const credential of credentials) if (credential) secrets.addCredential(credential);
    this.api = new ContainerApi(context);
  }

  discover(resources: readonly Resource[]): ClusterRef[] {
    return resources.filter(isCluster).map(toCluster);
  }

  async interpret(plan: Plan, signal: AbortSignal): Promise<Intent[]> {
    this.providerComparesWithMaster = comparesWithMaster(plan);
    const intents: Intent[] = [];
    for (const change of plan.changes.filter((c) => isCluster(c) && classify(c)?.versioned)) {
      const offered = edits(change, 'kube_version') ? await this.offeredMinors(change, signal) : [];
      intents.push(toIntent(change, plan, offered));
    }
    return intents;
  }

  async findIgnoredEdits(
    cluster: ClusterRef,
    configured: Resource,
    plan: Plan,
    signal: AbortSignal,
  ): Promise<IgnoredEdit[]> {
    const pools = (await this.readPools(cluster, signal)) ?? [];
    return [
      ...findIgnoredVersion(configured, plan),
      ...findIgnoredPoolEdits(cluster, configured, plan, pools),
    ];
  }

  async observe(ref: ClusterRef, signal: AbortSignal): Promise<ClusterView | undefined> {
    const query = `cluster=${encodeURIComponent(ref.id)}`;
    const { api } = this;
    const cluster = await api.read(
      `/v2/getCluster?${query}`,
      ref.locator,
      replies.clusterReply,
      signal,
    );
    if (cluster?.provider === 'satellite') {
      const message = `${cluster.name} is a Satellite cluster, which the action cannot upgrade. Leave it out of clusters.`;
      throw new Failure('preflight-failed', message);
    }
    const pools = cluster && (await this.readPools(ref, signal));
    // The workers come last, as the budget rests on their being fresh.
    const workers = pools && (await this.readWorkers(ref, isVpc(cluster), signal));
    if (!cluster || !pools || !workers) return undefined;
    this.lastRead.set(ref.id, [cluster, pools]);
    return toView(cluster, pools, workers, this.providerComparesWithMaster);
  }

  send(ref: ClusterRef, order: Order, signal: AbortSignal): Promise<Receipt> {
    const [cluster, pools] = this.lastRead.get(ref.id) ?? [];
    if (!cluster || !pools) throw new Error(`${ref.name} was not read before an order`);
    const write = (what: string, method: string, path: string, body: object) =>
      this.api.write(what, { method, path, body }, ref.locator, signal);
    const path = `/v1/clusters/${encodeURIComponent(cluster.id)}`;

    if (order.kind === 'master') {
      const version = formatVersion(order.version) + (runsOpenShift(cluster) ? '_openshift' : '');
      // Unforced, so that IBM checks the workers' skew a second time.
      const body = { action: 'update', force: false, version };
      return write(`upgrade the master of ${cluster.name} to ${version}`, 'PUT', path, body);
    }
    if (order.kind === 'pool') {
      const { pool, operatingSystem } = order;
      const body = {
        cluster: cluster.id,
        workerPool: pool,
        operatingSystem: canonicalSystem(operatingSystem),
      };
      const what = `set the operating system of pool ${pool}`;
      return write(what, 'POST', '/v2/setWorkerPoolOperatingSystem', body);
    }
    const { id } = order.unit;
    return isVpc(cluster)
      ? write(`replace worker ${id}`, 'POST', '/v2/vpc/replaceWorker', {
          cluster: cluster.id,
          workerID: id,
          update: true,
        })
      : write(`update worker ${id}`, 'PUT', `${path}/workers/${encodeURIComponent(id)}`, {
          action: 'update',
        });
  }

  /** That a classic worker waits in IBM's queue is known to show only in v1's version. */
  private async readWorkers({ id, locator }: ClusterRef, vpc: boolean, signal: AbortSignal) {
    const { api } = this;
    const cluster = encodeURIComponent(id);
    const older = vpc
      ? []
      : await api.read(`/v1/clusters/${cluster}/workers`, locator, replies.workersV1Reply, signal);
    const queued = new Set(older?.filter((w) => isPending(w.kubeVersion)).map((w) => w.id));
    const path = `/v2/getWorkers?cluster=${cluster}&showDeleted=false`;
    const workers = await api.read(path, locator, replies.workersReply, signal);
    for (const { id: worker, lifecycle } of workers ?? []) {
      if (queued.has(worker)) lifecycle.pendingOperation ||= 'update';
    }
    return workers;
  }

  private readPools({ id, locator }: ClusterRef, signal: AbortSignal) {
    const path = `/v2/getWorkerPools?cluster=${encodeURIComponent(id)}`;
    return this.api.read(path, locator, replies.poolsReply, signal);
  }

  private async offeredMinors(
    { address, before }: Change,
    signal: AbortSignal,
  ): Promise<Version[]> {
    const { locator } = toCluster({ address, values: before });
    const versions = await this.api.read('/v1/versions', locator, replies.versionsReply, signal);
    const family = isOpenShift(textOf(before, 'kube_version')) ? 'openshift' : 'kubernetes';
    return (versions?.[family] ?? []).map(({ major, minor }) => [major, minor]);
  }
}
