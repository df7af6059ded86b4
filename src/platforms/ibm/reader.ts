import type { ClusterRef } from '../../rollout/model/cluster.js';
import { Failure } from '../../rollout/model/failure.js';
import type { ViewSources } from '../../rollout/model/platform.js';
import type { Version } from '../../rollout/model/version.js';
import type { NodesView } from '../../rollout/model/views.js';
import type { ContainerApi } from './api.js';
import { ingressSourceOf } from './ingress.js';
import { fetchKubeconfig } from './kubeconfig.js';
import { toMaster } from './master.js';
import { UPDATE_RULES, withNodes } from './nodes.js';
import { isPending } from './version.js';
import { isVpc, runsOpenShift, toView } from './view.js';
import * as replies from './replies.js';

/** Reads clusters, and remembers for the length of a step what does not change. */
export class ClusterReader {
  providerComparesWithMaster = false;
  /** By cluster id. Requests are built from it. */
  readonly lastRead = new Map<string, replies.IbmCluster>();
  private readonly kubeconfigs = new Map<string, string>();
  private readonly addOns = new Map<string, readonly string[]>();
  private readonly updateRules = new Map<string, Readonly<Record<string, string>>>();

  constructor(private readonly api: ContainerApi) {}

  async view(
    ref: ClusterRef,
    sources: ViewSources,
    signal: AbortSignal,
  ): Promise<NodesView | undefined> {
    const { api } = this;
    const cluster = await api.read(
      `/v2/getCluster?${queryOf(ref)}`,
      ref.locator,
      replies.clusterReply,
      signal,
    );
    if (!cluster) return undefined;
    if (cluster.provider === 'satellite') {
      const message = `${cluster.name} is a Satellite cluster, which the action cannot upgrade. Leave it out of clusters.`;
      throw new Failure('preflight-failed', message);
    }
    const { path, schema } = ingressSourceOf(cluster);
    const loadBalancers = sources.ingress
      ? await api.read(path, ref.locator, schema, signal, 'optional')
      : undefined;
    const rules =
      sources.nodes && sources.drains && !isVpc(cluster)
        ? await this.rules(ref, sources, signal)
        : undefined;
    const isOpenShift = runsOpenShift(cluster);
    const storageAddOn =
      isOpenShift && !sources.drains ? await this.storageAddOn(ref, signal) : undefined;
    const operatorsAreProgressing =
      isOpenShift && sources.nodes
        ? await sources.kube.operatorsAreProgressing(signal).catch(() => undefined)
        : undefined;
    const pools = await this.pools(ref, isVpc(cluster), signal);
    // Workers are read last, so that max-unavailable is checked against the freshest data.
    const workers = pools && (await this.workers(ref, isVpc(cluster), signal));
    if (!pools || !workers) return undefined;
    this.lastRead.set(ref.id, cluster);
    const view = {
      ...toView(cluster, pools, workers, this.providerComparesWithMaster),
      master: toMaster(cluster, operatorsAreProgressing),
      loadBalancers,
      storageAddOn,
    };
    return sources.nodes ? withNodes(view, sources.nodes, rules) : view;
  }

  pools(ref: ClusterRef, vpc: boolean, signal: AbortSignal) {
    return this.api.read(
      `${listsOf(vpc)}/getWorkerPools?${queryOf(ref)}`,
      ref.locator,
      replies.poolsReply,
      signal,
    );
  }

  async offeredMinors(
    { locator }: ClusterRef,
    family: 'kubernetes' | 'openshift',
    signal: AbortSignal,
  ): Promise<Version[]> {
    const versions = await this.api.read('/v1/versions', locator, replies.versionsReply, signal);
    return (versions?.[family] ?? []).map(({ major, minor }) => [major, minor]);
  }

  async kubeconfig(ref: ClusterRef, signal: AbortSignal): Promise<string> {
    const text = this.kubeconfigs.get(ref.id) ?? (await fetchKubeconfig(this.api, ref, signal));
    this.kubeconfigs.set(ref.id, text);
    return text;
  }

  /** Portworx is not an IBM add-on, so it can be found only by its pods. */
  private async storageAddOn(ref: ClusterRef, signal: AbortSignal) {
    const path = `/v1/clusters/${encodeURIComponent(ref.id)}/addons`;
    const names =
      this.addOns.get(ref.id) ??
      (await this.api.read(path, ref.locator, replies.addOnsReply, signal, 'optional')) ??
      [];
    this.addOns.set(ref.id, names);
    return names.includes('openshift-data-foundation') ? 'OpenShift Data Foundation' : undefined;
  }

  /** Only the v1 API is known to show that a classic worker waits in IBM's queue. */
  private async workers(ref: ClusterRef, vpc: boolean, signal: AbortSignal) {
    const { api } = this;
    const olderPath = `/v1/clusters/${encodeURIComponent(ref.id)}/workers`;
    const older = vpc ? [] : await api.read(olderPath, ref.locator, replies.workersV1Reply, signal);
    const queued = new Set(older?.filter((w) => isPending(w.kubeVersion)).map((w) => w.id));
    const path = `${listsOf(vpc)}/getWorkers?${queryOf(ref)}&showDeleted=false`;
    const workers = await api.read(path, ref.locator, replies.workersReply, signal);
    for (const { id, lifecycle } of workers ?? []) {
      if (queued.has(id)) lifecycle.pendingOperation ||= 'update';
    }
    return workers;
  }

  /** Where the ConfigMap cannot be read, IBM's default is assumed. */
  private async rules({ id }: ClusterRef, { kube }: ViewSources, signal: AbortSignal) {
    const { namespace, name } = UPDATE_RULES;
    const rules =
      this.updateRules.get(id) ??
      (await kube.configMap(namespace, name, signal).catch(() => undefined)) ??
      {};
    this.updateRules.set(id, rules);
    return rules;
  }
}

/** The plain paths serve any cluster, but for VPC only these are known from real replies. */
function listsOf(vpc: boolean): string {
  return vpc ? '/v2/vpc' : '/v2';
}

function queryOf({ id }: ClusterRef): string {
  return `cluster=${encodeURIComponent(id)}`;
}
