import { memoize } from 'es-toolkit';
import type { CloudResponse, ClusterRef, NodesRequest } from '../../rollout/model/cluster.js';
import { Failure } from '../../rollout/model/failure.js';
import type { Finding } from '../../rollout/model/findings.js';
import type { KubeApi } from '../../rollout/model/kubernetes.js';
import type { IgnoredEdit, Intent, Plan } from '../../rollout/model/plan.js';
import type {
  PlannedUpgrade,
  Platform,
  ReadConfigured,
  ViewSources,
} from '../../rollout/model/platform.js';
import { connectToIbm, type ClusterApi } from './api.js';
import { apiKeyOf, ibmVariable } from './credentials.js';
import { Endpoints, type IbmContext } from './endpoints.js';
import { findIgnoredEditsOf, readConfiguration } from './ignored-edits.js';
import { readLoadBalancers } from './ingress.js';
import { comparesWithMaster, toIntent } from './intent.js';
import { fetchKubeconfig } from './kubeconfig.js';
import { toMaster } from './master.js';
import { UPDATE_RULES, withNodes } from './nodes.js';
import { checkReadiness } from './readiness.js';
import { isProgressing } from './readiness-openshift.js';
import { addOnsReply, type IbmCluster } from './replies.js';
import { sendRequest } from './requests.js';
import { classify, discover, locateCrn, PLATFORM } from './resources.js';
import { toView } from './view.js';

interface ClusterCache {
  /** Requests and readiness checks are built from it. */
  lastRead?: IbmCluster;
  kubeconfig?: string;
  addOns?: readonly { name: string }[];
  updateRules?: Readonly<Record<string, string>>;
}

/** IBM Cloud Kubernetes Service and Red Hat OpenShift on IBM Cloud, classic and VPC. */
export class IbmPlatform implements Platform {
  readonly name = PLATFORM;
  readonly classify = classify;
  readonly discover = discover;
  readonly locate = locateCrn;
  private readonly endpoints: Endpoints;
  private readonly connect;
  private readonly cacheOf = memoize<(id: string) => ClusterCache>(() => ({}));
  private providerComparesWithMaster = false;

  constructor(context: IbmContext) {
    const { env, secrets } = context;
    const given = ['IAM_TOKEN', 'IAM_REFRESH_TOKEN'].map((name) => ibmVariable(env, name));
    for (const secret of [apiKeyOf(env), ...given]) if (secret) secrets.addCredential(secret);
    this.endpoints = new Endpoints(context);
    this.connect = connectToIbm(context, this.endpoints);
  }

  async interpret(plan: Plan, signal: AbortSignal): Promise<Intent[]> {
    this.providerComparesWithMaster = comparesWithMaster(plan);
    const intents: Intent[] = [];
    for (const cluster of discover(plan.resources))
      intents.push(await toIntent(cluster, plan, () => this.connect(cluster, signal)));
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
    for (const cluster of clusters)
      found.push(...(await findIgnoredEditsOf(this.connect(cluster, signal), configuration, plan)));
    return found;
  }

  async kubeconfig(ref: ClusterRef, signal: AbortSignal): Promise<string> {
    const cache = this.cacheOf(ref.id);
    cache.kubeconfig ??= await fetchKubeconfig(this.connect(ref, signal), this.endpoints);
    return cache.kubeconfig;
  }

  async observe(ref: ClusterRef, sources: ViewSources, signal: AbortSignal) {
    const { nodes, kube, drains, ingress } = sources;
    const api = this.connect(ref, signal);
    const cache = this.cacheOf(ref.id);
    const cluster = await api.cluster();
    if (!cluster) return undefined;
    if (cluster.provider === 'satellite') {
      const message = `${cluster.name} is a Satellite cluster, which the action cannot upgrade. Leave it out of clusters.`;
      throw new Failure('preflight-failed', message);
    }

    const { isVpc, runsOpenShift } = cluster;
    const loadBalancers = ingress ? await readLoadBalancers(api, cluster) : undefined;
    const rules =
      nodes && drains && !isVpc ? await readUpdateRules(kube, cache, signal) : undefined;
    const storageAddOn = runsOpenShift && !drains ? await findStorageAddOn(api, cache) : undefined;
    const operatorsAreProgressing =
      runsOpenShift && nodes
        ? await kube.clusterVersionConditions(signal).then(isProgressing, () => undefined)
        : undefined;
    const pools = await api.pools(isVpc);
    // Workers are read last, so that max-unavailable is checked against the freshest data.
    const workers = pools && (await api.workers(isVpc));
    if (!pools || !workers) return undefined;

    cache.lastRead = cluster;
    const view = {
      ...toView(cluster, pools, workers, this.providerComparesWithMaster),
      master: toMaster(cluster, operatorsAreProgressing),
      loadBalancers,
      storageAddOn,
    };
    return nodes ? withNodes(view, nodes, rules) : view;
  }

  checkReadiness(upgrade: PlannedUpgrade, signal: AbortSignal): Promise<Finding[]> {
    const { cluster: ref } = upgrade;
    return checkReadiness(this.connect(ref, signal), this.lastReadOf(ref), upgrade);
  }

  send(ref: ClusterRef, request: NodesRequest, signal: AbortSignal): Promise<CloudResponse> {
    return sendRequest(this.connect(ref, signal), this.lastReadOf(ref), request);
  }

  private lastReadOf(ref: ClusterRef): IbmCluster {
    const { lastRead } = this.cacheOf(ref.id);
    if (!lastRead) throw new Error(`${ref.name} has not been read yet`);
    return lastRead;
  }
}

/** Where the ConfigMap cannot be read, IBM's default is assumed. */
async function readUpdateRules(kube: KubeApi, cache: ClusterCache, signal: AbortSignal) {
  const { namespace, name } = UPDATE_RULES;
  return (cache.updateRules ??= await kube.configMap(namespace, name, signal).catch(() => ({})));
}

/** Portworx is not an IBM add-on, so it can be found only by its pods. */
async function findStorageAddOn(api: ClusterApi, cache: ClusterCache) {
  cache.addOns ??= (await api.read(`${api.v1Path}/addons`, addOnsReply, 'optional')) ?? [];
  const hasStorage = cache.addOns.some(({ name }) => name === 'openshift-data-foundation');
  return hasStorage ? 'OpenShift Data Foundation' : undefined;
}
