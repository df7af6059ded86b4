export interface KubeNode {
  readonly name: string;
  readonly providerId: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly kubelet: string;
  readonly isReady: boolean;
  /** `ours` while it has the action's mark, even if somebody has lifted the cordon since. */
  readonly cordon?: 'ours' | 'theirs';
  readonly isSchedulable: boolean;
}

/** What a check of the workloads finds before any node is drained. */
export interface Inspection {
  /** Things that will block a drain, with the remedy. */
  readonly hazards: readonly string[];
  /** By node, a storage system that needs steps of its own around an upgrade. Absent if no pod could be read. */
  readonly storage?: Readonly<Record<string, string>>;
}

/** One cluster's Kubernetes API. Failures are thrown as `Outage` where they may be temporary. */
export interface KubeApi {
  kubeconfigPath(signal: AbortSignal): Promise<string>;
  nodes(signal: AbortSignal): Promise<KubeNode[]>;
  /** Empty if there is none. */
  configMap(namespace: string, name: string, signal: AbortSignal): Promise<Record<string, string>>;
  /** Whether OpenShift's ClusterVersion is `Progressing`. */
  operatorsAreProgressing(signal: AbortSignal): Promise<boolean>;
  /** Throws if the credentials could not drain, unless `drain` is `off`. */
  inspect(drain: DrainMode, signal: AbortSignal): Promise<Inspection>;
  /** Cordons and empties the node. Resolves to what blocks it, if it is not empty by `until`. */
  drain(
    node: string,
    drain: DrainMode,
    until: number,
    signal: AbortSignal,
  ): Promise<string | undefined>;
  cordon(node: string, signal: AbortSignal): Promise<void>;
  uncordon(node: string, signal: AbortSignal): Promise<void>;
}

export type DrainMode = 'safe' | 'force' | 'off';
