import type { ClusterRef } from '../../rollout/model/cluster.js';
import type { IgnoredEdit, Intent, Plan, Resource } from '../../rollout/model/plan.js';
import type { Platform, ReadConfigured, ViewSources } from '../../rollout/model/platform.js';
import type { CloudResponse, NodesRequest } from '../../rollout/model/views.js';
import { edits, textOf } from '../common/values.js';
import { ContainerApi } from './api.js';
import type { IbmContext } from './context.js';
import { apiKeyOf, ibmVariable } from './credentials.js';
import {
  findIgnoredDefaultPoolEdits,
  findIgnoredPoolSystem,
  findIgnoredVersion,
  poolsThatStay,
  readConfiguration,
} from './ignored-edits.js';
import { comparesWithMaster, poolIntentOf, toIntent } from './intent.js';
import { ClusterReader } from './reader.js';
import { sendRequest } from './requests.js';
import { classify, isCluster, locateCrn, PLATFORM, toCluster, VPC_CLUSTER } from './resources.js';
import { isOpenShift } from './version.js';

/** IBM Cloud Kubernetes Service and Red Hat OpenShift on IBM Cloud, classic and VPC. */
export class IbmPlatform implements Platform {
  readonly name = PLATFORM;
  readonly classify = classify;
  readonly locate = locateCrn;
  private readonly api: ContainerApi;
  private readonly reader: ClusterReader;

  constructor(context: IbmContext) {
    const { env, secrets } = context;
    const credentials = [
      apiKeyOf(env),
      ibmVariable(env, 'IAM_TOKEN'),
      ibmVariable(env, 'IAM_REFRESH_TOKEN'),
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
        const offered = edits(change, 'kube_version')
          ? await this.offeredMinors(cluster, textOf(change.before, 'kube_version'), signal)
          : [];
        intents.push(toIntent(change, pools, plan, offered));
      } else intents.push(pools);
    }
    return intents;
  }

  async findIgnoredEdits(
    clusters: readonly ClusterRef[],
    plan: Plan,
    readConfigured: ReadConfigured,
    signal: AbortSignal,
  ): Promise<IgnoredEdit[]> {
    const found: IgnoredEdit[] = [];
    const configuration = await readConfiguration(clusters, plan, readConfigured);
    for (const cluster of clusters) {
      const own = configuration.get(cluster.address ?? '');
      const pools = (await this.reader.pools(cluster, own?.type === VPC_CLUSTER, signal)) ?? [];
      if (own) {
        const offered = (live: string) => this.offeredMinors(cluster, live, signal);
        found.push(
          ...(await findIgnoredVersion(cluster, own, plan, offered)),
          ...findIgnoredDefaultPoolEdits(cluster, own, plan, pools),
        );
      }
      for (const { address } of poolsThatStay(cluster, plan)) {
        const pool = configuration.get(address);
        if (pool) found.push(...findIgnoredPoolSystem(cluster, pool, plan, pools));
      }
    }
    return found;
  }

  private offeredMinors(cluster: ClusterRef, live: string, signal: AbortSignal) {
    const family = isOpenShift(live) ? 'openshift' : 'kubernetes';
    return this.reader.offeredMinors(cluster, family, signal);
  }

  kubeconfig(ref: ClusterRef, signal: AbortSignal): Promise<string> {
    return this.reader.kubeconfig(ref, signal);
  }

  observe(ref: ClusterRef, sources: ViewSources, signal: AbortSignal) {
    return this.reader.view(ref, sources, signal);
  }

  send(ref: ClusterRef, request: NodesRequest, signal: AbortSignal): Promise<CloudResponse> {
    return sendRequest(this.api, this.reader, ref, request, signal);
  }
}
