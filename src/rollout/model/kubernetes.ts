import type { Version } from './version.js';

export type Labels = Readonly<Record<string, string>>;

/** By name, such as `cpu`, in cores, bytes or pieces. */
export type Resources = Readonly<Record<string, number>>;

export interface KubeNode {
  readonly name: string;
  readonly providerId: string;
  readonly labels: Labels;
  readonly kubelet: string;
  readonly isReady: boolean;
  /** Its kubelet has stopped reporting. */
  readonly isSilent: boolean;
  /** What its conditions say is wrong, such as `NotReady` or `NetworkUnavailable`. */
  readonly faults: readonly string[];
  /** `ours` while it has the action's mark, even if somebody has lifted the cordon since. */
  readonly cordon?: 'ours' | 'theirs';
  readonly isSchedulable: boolean;
  /** It has the action's taint, which steers pods to other nodes. */
  readonly isTainted: boolean;
  /** A person has labelled it to be kept back. */
  readonly isHeld: boolean;
  readonly taints: readonly Taint[];
  readonly allocatable: Resources;
}

export const HOLD_LABEL = 'terraform-rolling-upgrade/hold';

export interface Taint {
  readonly key: string;
  readonly value?: string;
  readonly effect: string;
}

export interface Requirement {
  readonly key: string;
  readonly operator: string;
  readonly values: readonly string[];
}

/** All of its requirements must hold. */
export type Selector = readonly Requirement[];

/** The key by which a selector asks for a node's name. */
export const NODE_NAME = 'metadata.name';

/** What the scheduler demands of a pod's node. */
export interface Placement {
  readonly requests: Resources;
  /** One of them must match the node. */
  readonly nodeSelectors: readonly Selector[];
  readonly tolerations: readonly (Partial<Taint> & { readonly operator?: string })[];
  /** No pod that a `selector` matches may run on a node with the same value of that label. */
  readonly antiAffinity: readonly { readonly selector: Selector; readonly topologyKey: string }[];
}

export interface Pod {
  readonly uid: string;
  /** With its namespace, as in `default/web-0`. */
  readonly name: string;
  readonly namespace: string;
  readonly labels: Labels;
  /** For a DaemonSet's pod that is not placed yet, the node that it is meant for. */
  readonly node?: string;
  readonly controller?: { readonly kind: string; readonly name: string };
  /** What keeps it running, such as `Deployment default/web`. A pod that runs to its end has none. */
  readonly workload?: string;
  readonly createdAt: number;
  /** Once it is terminating, the end of its grace period. */
  readonly goneBy?: number;
  readonly isFinished: boolean;
  readonly runsToItsEnd: boolean;
  /** The API's copy of a pod that a kubelet runs from a file. */
  readonly isMirror: boolean;
  readonly isReady: boolean;
  /** When it last became ready, or stopped being so. */
  readonly changedAt: number;
  readonly isPending: boolean;
  readonly hasReadinessProbe: boolean;
  /** Its grace period is zero. */
  readonly stopsAtOnce: boolean;
  /** The scheduler has found no node for it. */
  readonly lacksRoom: boolean;
  /** When it last began again, if it has been restarted several times. */
  readonly restartedAt?: number;
  /** Why a container is not running, such as `CrashLoopBackOff`. */
  readonly waitingReason?: string;
  readonly placement: Placement;
  /** Its PersistentVolumeClaims, with their namespace. */
  readonly claims: readonly string[];
}

export interface PodDisruptionBudget {
  /** With its namespace. */
  readonly name: string;
  readonly namespace: string;
  /** Without one, it selects no pod. */
  readonly selector?: Selector;
  readonly hasOwner: boolean;
  readonly evictsUnhealthyPods: boolean;
  readonly disruptionsAllowed: number;
  readonly desiredHealthy: number;
  readonly currentHealthy: number;
  readonly expectedPods: number;
}

/** A Deployment, a StatefulSet or a DaemonSet. */
export interface Controller {
  /** As in a pod's `workload`. */
  readonly name: string;
  readonly replicas: number;
  /** It is replacing its own pods with those of a new template, or is stuck in that. */
  readonly isRollingOut?: boolean;
  /** That has gone past its deadline, and takes no more pods down. */
  readonly isStalled?: boolean;
  /** How many pods its rollout may take down. */
  readonly mostUnavailable?: number;
}

/** The kubelet forgets a container's crashes once it has run for this long. */
export const CRASH_LOOP_RESET = 10 * 60_000;

/** The largest cluster whose pods the action follows. */
export const LIMITS = { nodes: 2000, pods: 50_000 };

/** How many clusters are read at once. Each takes a process. */
export const CLUSTERS_AT_ONCE = 4;

/** How many requests one API server gets at once, however many nodes are being drained. */
export const REQUESTS_AT_ONCE = 48;

/** One read of what runs in a cluster. */
export interface Workloads {
  readonly at: number;
  readonly nodes: readonly KubeNode[];
  readonly pods: readonly Pod[];
  /** Absent if the kubeconfig may not list them. */
  readonly budgets?: readonly PodDisruptionBudget[];
  /** Absent if they were not asked for, or if `denial` says why. */
  readonly controllers?: readonly Controller[];
  readonly denial?: string;
  /** The uid of the pod in which this job runs, if that is in the cluster. */
  readonly runner?: string;
}

export type EvictionAnswer =
  | { readonly answer: 'accepted' | 'gone' }
  /** After `refused` or `unknown` it may be tried again. After `impossible`, that would not help. */
  | { readonly answer: 'refused' | 'unknown' | 'impossible'; readonly detail: string };

/** A pod as a drain finds it. A DaemonSet's pod `isOrphan` if that DaemonSet is gone. */
export type ListedPod = Pod & { readonly isOrphan?: boolean };

/** An API that clients have called, and that a release of Kubernetes removes. */
export interface DeprecatedApi {
  /** Such as `storage.k8s.io/v1alpha1/volumeattributesclasses`. */
  readonly name: string;
  readonly removedIn: Version;
  readonly callers: readonly string[];
}

export interface ApiUsage {
  /** The API server's own version, which on OpenShift is not the master's. */
  readonly serverVersion: Version;
  readonly apis: readonly DeprecatedApi[];
  /** What the count covers. */
  readonly coverage: string;
}

/** An admission webhook that fails closed, and is served by pods of the cluster. */
export interface Webhook {
  readonly name: string;
  readonly namespace: string;
  readonly selector: Selector;
}

export interface Volume {
  /** With its namespace. */
  readonly claim: string;
  /** One of them must match a node that mounts it. */
  readonly nodeSelectors: readonly Selector[];
}

export interface Condition {
  readonly type: string;
  readonly status: string;
  readonly reason?: string;
  readonly message?: string;
}

/**
 * One cluster's Kubernetes API. Failures are thrown as `Outage` where they may be temporary, and
 * among those as `Denied` where RBAC is the cause.
 */
export interface KubeApi {
  kubeconfigPath(signal: AbortSignal): Promise<string>;
  nodes(signal: AbortSignal): Promise<KubeNode[]>;
  /** After the first call, only what has changed is fetched. Throws beyond `mostPods`. */
  workloads(
    wanted: { readonly controllers: boolean; readonly mostPods: number },
    signal: AbortSignal,
  ): Promise<Omit<Workloads, 'at' | 'nodes'>>;
  /** Empty if there is none. */
  configMap(namespace: string, name: string, signal: AbortSignal): Promise<Labels>;
  /** Those of OpenShift's ClusterVersion. */
  clusterVersionConditions(signal: AbortSignal): Promise<Condition[]>;
  apiUsage(signal: AbortSignal): Promise<ApiUsage>;
  webhooks(signal: AbortSignal): Promise<Webhook[]>;
  /** Those that only some nodes can mount. */
  volumes(signal: AbortSignal): Promise<Volume[]>;
  /** Throws if the credentials could not drain. */
  checkDrainRights(signal: AbortSignal): Promise<void>;
  /** A fresh list of the pods on one node. */
  podsOn(node: string, signal: AbortSignal): Promise<ListedPod[]>;
  evict(pod: Pod, signal: AbortSignal): Promise<EvictionAnswer>;
  /** False if the node is gone, or its name has passed to another machine. */
  cordon(node: Pick<KubeNode, 'name' | 'providerId'>, signal: AbortSignal): Promise<boolean>;
  uncordon(node: string, signal: AbortSignal): Promise<void>;
  /** Sets the action's taint in the name of `owner`, or without one removes it. */
  taint(node: string, owner: string | undefined, signal: AbortSignal): Promise<void>;
}

export type DrainMode = 'safe' | 'force' | 'off';
