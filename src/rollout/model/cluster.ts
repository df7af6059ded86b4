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

export interface Master {
  readonly version: Version;
  readonly state: 'ready' | 'busy' | 'failed' | 'unhealthy';
  /** The cloud's own words. */
  readonly detail: string;
  /** What has to end before its next upgrade. Workers can be upgraded meanwhile. */
  readonly awaits?: string;
  /** The cloud cancelled its last upgrade for a reason that passes, and left it as it was. */
  readonly wasPostponed?: boolean;
  /** Why the cloud upgrades no worker until the master has moved, with the remedy. */
  readonly blocksWorkers?: string;
  /** Something that is wrong with it, and does not stand in an upgrade's way. */
  readonly warning?: string;
  /** The cloud is trying out this version, and takes no other upgrade meanwhile. */
  readonly soak?: { readonly detail: string; readonly until?: number };
}

/** By name, such as `operating system`. Equal settings have equal text. */
export type PoolSettings = Readonly<Record<string, string>>;

/** How a cloud paces the nodes of a pool. */
export interface Pace {
  readonly atOnce: number;
  /** Time spent on top of the nodes' own, such as a soak. */
  readonly extra: number;
}

/** How a pool grows and shrinks. A resize applies to every zone, and cannot name who goes. */
export interface Resizing {
  /** A few letters and digits that tell the pool from any other, even one of its name. */
  readonly key: string;
  /** For each zone. */
  readonly size: number;
  /** Its workers, in the order in which the cloud would remove them from their zones. */
  readonly removalOrder: readonly string[];
  /** Why its size is not the action's to change. */
  readonly obstacle?: string;
}

export interface Pool {
  readonly name: string;
  /** How many units each zone should have. */
  readonly sizes: Readonly<Record<string, number>>;
  /** By zone, how many of them are missing and will not be made up by the cloud. */
  readonly vacancies?: Readonly<Record<string, number>>;
  readonly settings: PoolSettings;
  readonly pace?: Pace;
  readonly resizing?: Resizing;
  /** Its `sizes` are whatever it has, so no unit ever counts as missing. */
  readonly isAutoscaled?: boolean;
  /** The cloud keeps it up to date, unless the configuration pins its version. */
  readonly upgradesItself?: boolean;
}

/** A value that a pool should have. */
export interface PoolSetting {
  readonly pool: string;
  readonly name: string;
  readonly value: string;
  /** What to send, in the platform's own form. */
  readonly request: string;
  readonly pace?: Pace;
}

/** What gets upgraded by one request: a worker, or a whole pool. */
export interface Unit {
  readonly id: string;
  readonly pool: string;
  readonly zone: string;
  /** `busy` is queued for work or being built; `leaving` is being deleted. */
  readonly condition: 'up' | 'busy' | 'sick' | 'failed' | 'leaving';
  readonly detail: string;
  /** Absent while it runs nothing, or nothing certain. */
  readonly version?: Version;
  /** What an upgrade would install now. */
  readonly offer?: Version;
  /** Those of its pool's settings that reach a unit only through an upgrade. */
  readonly settings: PoolSettings;
  /** Whether the Terraform provider's own loop would upgrade it. */
  readonly providerWouldRoll: boolean;
  /** Why upgrading it would do harm, with the remedy. */
  readonly obstacle?: string;
  /** Why it can be given a patch and nothing more, with the remedy. */
  readonly patchesOnly?: string;
  /** Its Kubernetes node, where that could be read. */
  readonly node?: string;
  readonly cordon?: 'ours' | 'theirs';
  /** Its node takes pods. A cordon still reads as `ours` after somebody else has lifted it. */
  readonly isSchedulable?: boolean;
  /** The cloud's queues that an upgrade would pass through. */
  readonly queues?: readonly string[];
  /** It waits in one of them. */
  readonly isQueued?: boolean;
  /** For a unit of several workers. */
  readonly workers?: { readonly total: number; readonly done: number };
  /** Until then, the cloud means to do nothing to it. */
  readonly restsUntil?: number;
}

/** The cloud starts only so many upgrades of these units at once. */
export interface Queue {
  readonly name: string;
  readonly limit: number;
  readonly howToRaise: string;
}

export interface LoadBalancer {
  readonly id: string;
  readonly kind: string;
  readonly zone?: string;
  readonly state: 'healthy' | 'unhealthy' | 'disabled';
}

/** One read of a live cluster. */
export interface ClusterView {
  readonly name: string;
  readonly master: Master;
  readonly pools: readonly Pool[];
  readonly units: readonly Unit[];
  /**
   * Who decides how many workers go at once. With `cloud`, a unit is a pool, and one goes at a
   * time. With `terraform`, the action cannot upgrade anything, and only checks the result.
   */
  readonly pacedBy: 'action' | 'cloud' | 'terraform';
  /** How many minors a worker may trail its master. */
  readonly skew: number;
  /** Usual durations of a master's and a worker's upgrade, for the forecast. */
  readonly usual: { readonly master: number; readonly worker: number };
  /** What stands between a version's patch and its build. */
  readonly buildSeparator: string;
  /** An operation that rules out any other write. */
  readonly busyWith?: string;
  readonly queues?: readonly Queue[];
  readonly loadBalancers?: readonly LoadBalancer[];
  /** A storage system with data on the workers that the cloud has installed, in unknown pools. */
  readonly storageAddOn?: string;
  /** Evidence that this read lacks, and that `complete` must own up to. */
  readonly caveat?: string;
  /** Why the nodes are unknown, although the read cannot be trusted without them. */
  readonly nodesProblem?: string;
  /** What a person can do about units that stay behind. */
  readonly remedy?: string;
  /** By input that has no effect here, what to set instead. */
  readonly substitutes?: Readonly<Record<string, string>>;
}

export type CloudRequest =
  | { readonly kind: 'master'; readonly version: Version }
  | { readonly kind: 'pool'; readonly setting: PoolSetting }
  | { readonly kind: 'size'; readonly pool: string; readonly size: number }
  /** Deletes one worker by name, and leaves its place empty. */
  | { readonly kind: 'removal'; readonly unit: Unit }
  /** `version` may be partial. Some clouds take none, and install their offer. */
  | { readonly kind: 'unit'; readonly unit: Unit; readonly version: Version };

/**
 * `declined` and `busy` certainly had no effect and may be sent again, `busy` any number of
 * times. `unknown` may have had an effect.
 */
export interface CloudResponse {
  readonly answer: 'accepted' | 'busy' | 'declined' | 'unknown';
  readonly detail: string;
}
