import type { KubeNode } from './kubernetes.js';
import type { Version } from './version.js';

/** Enough to find a cluster again in a later step. */
export interface ClusterRef {
  readonly platform: string;
  /** Unique across platforms. */
  readonly id: string;
  readonly name: string;
  /** Absent for a cluster that is not in the Terraform state. */
  readonly address?: string;
  /** Whatever else the platform needs to reach it. Stored in checkpoints, so never secret. */
  readonly locator: Readonly<Record<string, string>>;
}

/** One read of a live cluster: the part that every strategy has. */
export interface ClusterView<U extends Unit = Unit, P extends Pool = Pool> {
  readonly strategy: 'nodes' | 'pools' | 'verify';
  readonly name: string;
  readonly master: Master;
  readonly pools: readonly P[];
  readonly units: readonly U[];
  /** How many minors a node may trail its master. */
  readonly skew: number;
  /** The smaller skew that the cloud may demand of its own pools before it moves the master. */
  readonly strictSkew?: number;
  /** A pool can be taken to no minor but the master's present one. */
  readonly offersOnlyMasterMinor?: boolean;
  /** Those that the goal names. */
  readonly addOns?: readonly AddOn[];
  readonly otherNodes?: readonly OtherNodes[];
  /** The credentials cannot be renewed, and the environment does not show when they expire. */
  readonly usualExpiry?: UsualExpiry;
  /** Usual durations of a master's and a node's upgrade, for the forecast. */
  readonly usual: { readonly master: number; readonly worker: number };
  /** What stands between a version's patch and its build. */
  readonly buildSeparator: string;
  /** An operation that rules out any other request. */
  readonly busyWith?: string;
  readonly loadBalancers?: readonly LoadBalancer[];
  /** Evidence that this read lacks. The headline names it. */
  readonly caveat?: string;
  /** Why the nodes are unknown, although the read cannot be trusted without them. */
  readonly nodesProblem?: string;
  /** Advice on how an upgrade can add a node before it drains one. */
  readonly howToAddRoom?: string;
  /** By input that has no effect on this platform, what to set instead. */
  readonly substitutes?: Readonly<Record<string, string>>;
}

export interface Master {
  readonly version: Version;
  readonly state: 'ready' | 'busy' | 'failed' | 'unhealthy';
  /** The cloud's own words. */
  readonly detail: string;
  /** The lowest later minor that the cloud offers, which need not be the next. */
  readonly nextOffer?: Version;
  /** Whether its next upgrade has to take every pool along. `maybe` is settled by asking for it alone. */
  readonly takesPools?: 'yes' | 'maybe';
  /** Its running operation may be upgrading pools too. */
  readonly poolWork?: PoolWork;
  /** It shows the version of its failed upgrade, which goes on if that version is asked for again. */
  readonly isResumable?: boolean;
  /** What has to end before its next upgrade. Workers can be upgraded meanwhile. */
  readonly awaits?: string;
  /** The cloud cancelled its last upgrade for a temporary reason, and left it as it was. */
  readonly wasPostponed?: boolean;
  /** Its last upgrade failed, and the cloud blames the pools. */
  readonly blamesPools?: boolean;
  /** Why the cloud upgrades no worker until the master has moved, with the remedy. */
  readonly blocksWorkers?: string;
  /** A fault that does not prevent an upgrade. */
  readonly warning?: string;
  /** The cloud is trying out this version, and takes no other upgrade meanwhile. */
  readonly soak?: { readonly detail: string; readonly until?: number };
}

export interface PoolWork {
  /** The pools that are known to be part of it. */
  readonly pools: readonly string[];
  /** Each new text restarts the master's timeout. */
  readonly progress: string;
  /** What its pools add to that timeout. */
  readonly pauses: number;
}

/** Software that the cloud installs in a cluster, each version of which supports only some masters. */
export interface AddOn {
  readonly name: string;
  readonly version: Version;
  readonly state: 'ready' | 'busy' | 'failed';
  readonly detail: string;
}

export interface UsualExpiry {
  readonly variable: string;
  /** From the job's start. */
  readonly life: number;
  /** Where the token itself tells. */
  readonly at?: number;
}

/** A version that an add-on must have reached while the master is on one minor. */
export interface AddOnStep {
  readonly name: string;
  readonly master: Version;
  /** Empty if Terraform gives the add-on its version for that master. */
  readonly version: Version;
  readonly shown: string;
  /** The version before it does not support that master. */
  readonly isOverdue?: boolean;
  /** What to send, in the platform's own form. */
  readonly request: string;
}

/** Nodes of one kind and minor that are in no pool, so that no request can upgrade them. */
export interface OtherNodes {
  /** As in "3 self-managed nodes". */
  readonly kind: string;
  readonly version: Version;
  readonly count: number;
  /** Something else replaces them once the master has moved. */
  readonly followMaster: boolean;
  readonly remedy: string;
}

export interface Pool {
  readonly name: string;
  /** How many units each zone should have. */
  readonly sizes: Readonly<Record<string, number>>;
  readonly settings: PoolSettings;
  /** Its `sizes` are whatever it has, so no unit ever counts as missing. */
  readonly isAutoscaled?: boolean;
  /** The cloud keeps it up to date, unless the configuration pins its version. */
  readonly upgradesItself?: boolean;
  /** How many of its nodes the cloud drains at once without adding others. Absent if it drains none. */
  readonly mostDown?: number;
}

/** What one request upgrades: a worker, or a whole pool. */
export interface Unit {
  readonly id: string;
  readonly pool: string;
  readonly zone: string;
  /** `up` needs evidence that it serves. `busy` is queued or being built, `leaving` being deleted. */
  readonly condition: 'up' | 'busy' | 'sick' | 'failed' | 'leaving';
  readonly detail: string;
  /** Absent while it runs nothing, or more than one version. */
  readonly version?: Version;
  /** What an upgrade would install now. */
  readonly offer?: Version;
  /** Those of its pool's settings that reach a unit only through an upgrade. */
  readonly settings: PoolSettings;
  /** How many nodes it stands for, and how many of them an unfinished upgrade has reached. */
  readonly nodes: { readonly total: number; readonly done: number };
  /** Those of its nodes that could be read. */
  readonly kubeNodes?: readonly KubeNode[];
  /** A person has labelled one of them to be kept back. */
  readonly isHeld?: boolean;
  /** An upgrade may have reached only some of its nodes. */
  readonly mayHaveOldNodes?: boolean;
  /** The version that resumes its failed upgrade, where that need not be the master's. */
  readonly resumesAt?: Version;
  /** The Terraform provider's own loop would upgrade it. */
  readonly providerWouldRoll?: boolean;
  /** Its version comes with an image that its settings name, so it cannot follow the master. */
  readonly hasOwnImage?: boolean;
  /** The setting for which the cloud has a newer value, which an upgrade would install. */
  readonly outdatedSetting?: string;
}

export const ONE_NODE = { total: 1, done: 0 };

/** By name, such as `operating system`. Equal settings have equal text. */
export type PoolSettings = Readonly<Record<string, string>>;

export interface PoolSetting {
  readonly pool: string;
  readonly name: string;
  readonly value: string;
  /** What to send, in the platform's own form. */
  readonly request: string;
  readonly pace?: Pace;
  /** It is part of the request that upgrades the pool: of each, or once the master is at its goal. */
  readonly withUpgrade?: 'each' | 'last';
  /** The only minor that it goes with. */
  readonly minor?: Version;
}

/** How a cloud paces the nodes of a pool. */
export interface Pace {
  readonly atOnce: number;
  /** Time spent on top of the nodes' own, such as a soak. */
  readonly extra: number;
}

/** How an upgrade takes pods down. */
export interface Disruption {
  /** Who evicts them: the action in one of its modes, the cloud, or nobody. */
  readonly drainer: 'safe' | 'force' | 'cloud' | 'none';
  /** Those with no disruption budget lose only a few replicas at a time. */
  readonly caresForWorkloads: boolean;
  /** A hook runs before each drain, and may clear what would block it. */
  readonly isPrepared?: boolean;
  /** The names of the nodes that may be gone together. */
  readonly windows: readonly (readonly string[])[];
  /** Those of them whose successors come first. */
  readonly replacedFirst: readonly string[];
}

export interface LoadBalancer {
  readonly id: string;
  readonly kind: string;
  readonly zone?: string;
  readonly state: 'healthy' | 'unhealthy' | 'disabled';
}

/** The action paces the workers: it drains, upgrades and checks each one. */
export interface NodesView extends ClusterView<Worker, WorkerPool> {
  readonly strategy: 'nodes';
  readonly queues?: readonly Queue[];
  /** A storage system with data on the workers that the cloud has installed, in unknown pools. */
  readonly storageAddOn?: string;
}

export interface Worker extends Unit {
  /** Its Kubernetes node, where that could be read. */
  readonly node?: string;
  readonly cordon?: 'ours' | 'theirs';
  /** Its node takes pods. A cordon still reads as `ours` after somebody else has lifted it. */
  readonly isSchedulable?: boolean;
  /** The cloud's queues that an upgrade would pass through. */
  readonly queues?: readonly string[];
  /** It waits in one of them. */
  readonly isQueued?: boolean;
  /** Why upgrading it would do harm, with the remedy. */
  readonly obstacle?: string;
  /** Why it can be given a patch and nothing more, with the remedy. */
  readonly patchesOnly?: string;
}

export interface WorkerPool extends Pool {
  /** By zone, how many workers are missing and will not be replaced by the cloud. */
  readonly vacancies?: Readonly<Record<string, number>>;
  readonly resizing?: Resizing;
}

/** A resize applies to every zone. When a pool shrinks, the cloud chooses which workers to delete. */
export interface Resizing {
  /** A few letters and digits that tell the pool from any other, even one of its name. */
  readonly key: string;
  /** For each zone. */
  readonly size: number;
  /** Its workers, in the order in which the cloud would delete them. */
  readonly removalOrder: readonly string[];
  /** Why the action must not change its size. */
  readonly obstacle?: string;
}

/** The cloud starts only so many upgrades of these workers at once. */
export interface Queue {
  readonly name: string;
  readonly limit: number;
  readonly howToRaise: string;
}

export type NodesRequest =
  | ControlPlaneRequest
  | { readonly kind: 'upgrade-worker'; readonly unit: Worker; readonly version: Version }
  | { readonly kind: 'resize-pool'; readonly pool: string; readonly size: number }
  /** Leaves its place in the pool empty. */
  | { readonly kind: 'delete-worker'; readonly unit: Worker };

/** The cloud paces the nodes of a pool. Each pool is one unit, whose id is the pool's name. */
export interface PoolsView extends ClusterView<PoolUnit> {
  readonly strategy: 'pools';
  /** All that `busyWith` stands for is work on pools, so the upgrade of another pool may be asked for. */
  readonly takesMorePools?: boolean;
}

export interface PoolUnit extends Unit {
  readonly pace: Pace;
  /** It starts before the pools that lack this mark. */
  readonly goesFirst?: boolean;
  /** It has failed in a way that no request may mend. Its `detail` has the remedy. */
  readonly needsManualRepair?: boolean;
  /** It may have old nodes left, and any write to it or to its master could replace them. */
  readonly isUnfinished?: boolean;
  /** It is busy, but counts no nodes, so the operation may be a resize or an edit. */
  readonly mayBeOtherWork?: boolean;
  /** Its `version` is the target from the moment that the cloud accepts an upgrade. */
  readonly showsTargetAtOnce?: boolean;
  /** The cloud pauses its upgrade until then. */
  readonly soaksUntil?: number;
  /** Nothing tells how many of its nodes an upgrade has reached. */
  readonly showsNoProgress?: boolean;
  /** The rollout keeps it for later reads, as the cloud shows it only while the upgrade runs. */
  readonly earliestEnd?: EarliestEnd;
}

/** The pool's upgrade has not run its course if this operation ends before `at`. */
export interface EarliestEnd {
  readonly pool: string;
  readonly operation: string;
  readonly at: number;
}

export type PoolsRequest = ControlPlaneRequest | AddOnRequest | PoolRequest;

export interface PoolRequest {
  readonly kind: 'upgrade-pool';
  readonly unit: PoolUnit;
  readonly version: Version;
  /** That version is the configuration's, in its spelling. */
  readonly isPinned: boolean;
  readonly settings: readonly PoolSetting[];
}

export interface AddOnRequest {
  readonly kind: 'upgrade-add-on';
  readonly step: AddOnStep;
}

/** Terraform's apply upgrades everything. Each node is one unit, which the action only checks. */
export interface VerifyView extends ClusterView {
  readonly strategy: 'verify';
  /** What a person can do about nodes that stay behind. */
  readonly remedy: string;
}

export interface MasterRequest {
  readonly kind: 'upgrade-master';
  readonly version: Version;
  /** The pools that get the same version in this request, or whose upgrade it resumes. */
  readonly pools?: readonly { unit: PoolUnit; settings: readonly PoolSetting[] }[];
}

export type ControlPlaneRequest =
  MasterRequest | { readonly kind: 'set-pool'; readonly setting: PoolSetting };

/** A version in a request may be partial. A cloud that takes none installs its offer. */
export type CloudRequest = NodesRequest | PoolsRequest;

export interface CloudResponse {
  /**
   * `declined` and `busy` certainly had no effect and may be sent again, `busy` any number of
   * times. `unknown` may have had an effect.
   */
  readonly answer: 'accepted' | 'busy' | 'declined' | 'unknown';
  readonly detail: string;
  /** The master's upgrade was declined until the pools are within the view's `strictSkew`. */
  readonly demandsStrictSkew?: boolean;
  /** It was declined because it has to take every pool along. */
  readonly demandsPools?: boolean;
}

export function idsOf(items: readonly { readonly id: string }[]): string[] {
  return items.map(({ id }) => id);
}

export function poolOf<P extends Pool>(
  name: string,
  { pools }: ClusterView<Unit, P>,
): P | undefined {
  return pools.find((pool) => pool.name === name);
}

export function isStaying({ condition }: Unit): boolean {
  return condition !== 'leaving';
}
