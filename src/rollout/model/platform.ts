import type { ClusterRef, ClusterView, CloudRequest, CloudResponse } from './cluster.js';
import { Failure } from './failure.js';
import type { KubeApi, KubeNode } from './kubernetes.js';
import type { Change, IgnoredEdit, Intent, Pin, Plan, Resource, ChangeTraits } from './plan.js';

/** The values that the configuration would give these resources if they were new. */
export type ReadConfigured = (addresses: readonly string[]) => Promise<Resource[]>;

/** What a read of a cluster may draw on besides the cloud, and what it is wanted for. */
export interface ViewSources {
  /** Absent when they could not be read. */
  readonly nodes?: readonly KubeNode[];
  readonly kube: KubeApi;
  readonly drains: boolean;
  readonly ingress: boolean;
}

export interface Platform {
  readonly name: string;
  discover(resources: readonly Resource[]): ClusterRef[];
  /** Reads an entry of `clusters` that names a cluster without the state's help. */
  locate?(entry: string): ClusterRef | undefined;
  classify(change: Change): ChangeTraits | undefined;
  interpret?(plan: Plan, signal: AbortSignal): Promise<Intent[]>;
  findIgnoredEdits?(
    clusters: readonly ClusterRef[],
    plan: Plan,
    readConfigured: ReadConfigured,
    signal: AbortSignal,
  ): Promise<IgnoredEdit[]>;
  /** The versions that the configuration gives to pools, whether or not the plan changes them. */
  findPins?(
    clusters: readonly ClusterRef[],
    resources: readonly Resource[],
    readConfigured: ReadConfigured,
  ): Promise<Pin[]>;
  /**
   * The text of a kubeconfig with which the nodes can be read, and drained where that applies.
   * A hook cannot renew the token in it, so it asks for a `fresh` one.
   */
  kubeconfig(cluster: ClusterRef, signal: AbortSignal, token?: 'fresh'): Promise<string>;
  /** Resolves to undefined when the cluster does not exist. */
  observe(
    cluster: ClusterRef,
    sources: ViewSources,
    signal: AbortSignal,
  ): Promise<ClusterView | undefined>;
  /** Sends the order once. Throws when the cloud refuses it for good. */
  send?(cluster: ClusterRef, order: CloudRequest, signal: AbortSignal): Promise<CloudResponse>;
}

export function platformOf(cluster: ClusterRef, platforms: readonly Platform[]): Platform {
  const platform = platforms.find(({ name }) => name === cluster.platform);
  if (platform) return platform;
  throw new Failure(
    'preflight-failed',
    `This version of the action does not know the platform "${cluster.platform}" of ${cluster.name}. Use the version that started the rollout.`,
  );
}
