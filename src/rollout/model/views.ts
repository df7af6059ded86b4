import type { ClusterView, Pace, Pool, PoolSetting, Unit } from './cluster.js';
import type { Version } from './version.js';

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
}

export interface PoolUnit extends Unit {
  readonly pace: Pace;
  /** It is busy, but counts no nodes, so the operation may be a resize or an edit. */
  readonly mayBeOtherWork?: boolean;
  /** The cloud pauses its upgrade until then. */
  readonly soaksUntil?: number;
}

export type PoolsRequest =
  | ControlPlaneRequest
  | { readonly kind: 'upgrade-pool'; readonly unit: PoolUnit; readonly version: Version };

/** Terraform's apply upgrades everything. Each node is one unit, which the action only checks. */
export interface VerifyView extends ClusterView {
  readonly strategy: 'verify';
  /** What a person can do about nodes that stay behind. */
  readonly remedy: string;
}

export type ControlPlaneRequest =
  | { readonly kind: 'upgrade-master'; readonly version: Version }
  | { readonly kind: 'set-pool'; readonly setting: PoolSetting };

/** A version in a request may be partial. A cloud that takes none installs its offer. */
export type CloudRequest = NodesRequest | PoolsRequest;

export interface CloudResponse {
  /**
   * `declined` and `busy` certainly had no effect and may be sent again, `busy` any number of
   * times. `unknown` may have had an effect.
   */
  readonly answer: 'accepted' | 'busy' | 'declined' | 'unknown';
  readonly detail: string;
}
